import subprocess
import sys
import time

import pytest

from pytest_execugraph import Thought
from pytest_execugraph.backends import Connection
from pytest_execugraph.base import limits
from pytest_execugraph.base.backend import Backend, BackendOptions, ModelInfo, Reply, Request
from pytest_execugraph.base.errors import BackendError, PluginError, TooLargeError

REQUEST = Request(prompt="one two")
BUSY = BackendError("Busy.", passing=True)


class Scripted(Backend):
    """Streams a text letter by letter, raises an exception, and returns anything else."""

    scheme = "scripted"

    def __init__(self, *script, window=8192):
        super().__init__("model", BackendOptions(context_tokens=window))
        self.script, self.requests, self.events = list(script), [], []

    def open(self):
        self.events.append("open")
        return super().open()

    def complete(self, request, more):
        self.requests.append(request)
        step = self.script.pop(0) if len(self.script) > 1 else self.script[0]
        if isinstance(step, BaseException):
            raise step
        if isinstance(step, str):
            ends = (n for n, letter in enumerate(step, 1) if not more(letter))
            return Reply(step[: next(ends, None)])
        return step(more) if callable(step) else step

    def close(self):
        self.events.append("close")


def ask(backend, request=REQUEST, more=lambda text: True):
    return Connection(backend).ask(request, more)


def test_opens_once_when_needed_and_closes_once():
    backend = Scripted("a")
    Connection(backend).close()
    connection = Connection(backend)
    assert (connection.spec, connection.opened, backend.events) == ("scripted:model", None, [])
    connection.ask(REQUEST, bool)
    assert connection.info() == connection.opened == ModelInfo(context_tokens=8192)
    connection.close()
    connection.close()
    assert backend.events == ["open", "close"]
    with pytest.raises(BackendError, match="closed"):
        connection.ask(REQUEST, bool)


def test_a_failure_to_open_is_remembered():
    class Down(Scripted):
        def open(self):
            super().open()
            raise BackendError("Down.")

    connection = Connection(backend := Down())
    for _ in range(2):
        with pytest.raises(BackendError, match="Down"):
            connection.info()
    assert backend.events == ["open"]


def test_more_sees_the_whole_text_of_the_current_try():
    def fails_midway(more):
        more("x")
        raise BUSY

    seen = []
    reply = ask(Scripted(fails_midway, "abc"), more=lambda text: not seen.append(text))
    assert (seen, reply.text) == (["x", "a", "ab", "abc"], "abc")


def test_a_reply_ended_early_is_whole_and_counted():
    reply = ask(Scripted("ab;cd"), more=lambda text: ";" not in text)
    assert reply == Reply("ab;", prompt_tokens=2, completion_tokens=2)


@pytest.mark.parametrize(("error", "calls"), [(BUSY, 5), (BackendError("Busy."), 1)])
def test_only_passing_faults_are_retried_and_not_forever(error, calls):
    with pytest.raises(BackendError, match="Busy") as caught:
        ask(backend := Scripted(error))
    assert (len(backend.requests), caught.value.passing) == (calls, False)


def test_a_pause_lasts_as_long_as_the_server_asks(monkeypatch):
    pauses, said = [], []
    monkeypatch.setattr(time, "sleep", pauses.append)
    backend = Scripted(BackendError("Busy.", passing=True, retry_after="8"), "a")
    backend.options = BackendOptions(say=said.append)
    assert (ask(backend).text, pauses) == ("a", [8])
    assert said == ["scripted:model is busy, and asks for a wait of 8 s"]


@pytest.mark.parametrize("parallel", [1, 2])
@pytest.mark.parametrize(("wait", "limit"), [(61, "--synth-budget"), (301, "synth_model_timeout")])
def test_a_wait_that_is_too_long_is_an_outage_at_once(wait, limit, parallel):
    backend = Scripted(BackendError("Busy.", passing=True, retry_after=str(wait)), "a")
    backend.open = lambda: ModelInfo(context_tokens=8192, parallel=parallel)
    with pytest.raises(BackendError, match=f"wait of {wait} s, which is more than {limit}"):
        Connection(backend).start(REQUEST, bool, time.monotonic() + 60).result()
    assert len(backend.requests) == 1


def test_one_cut_is_retried_and_two_are_a_truncated_reply():
    cut = Reply("ab", unfinished=True)
    assert ask(Scripted(cut, "abc")) == Reply("abc")
    reply = ask(backend := Scripted(cut))
    assert (reply.text, reply.truncated, len(backend.requests)) == ("ab", True, 2)


@pytest.mark.parametrize("step", ["a" * 500, Reply("a" * 500)])
def test_an_endless_reply_is_truncated(step, monkeypatch):
    monkeypatch.setattr(limits, "REPLY_CHARACTERS", 100)
    reply = ask(Scripted(step))
    assert (len(reply.text), reply.truncated) == (100, True)


def test_the_reply_gets_what_is_left_of_the_window():
    ask(backend := Scripted("a", window=332), Request(prompt="1" * 100, system="2" * 36))
    assert backend.requests[0].max_tokens == 332 - 136 - limits.CHAT_TEMPLATE_TOKENS == 100


def thinks(more):
    return Reply("a" if more(Thought("so ")) and more(Thought("then")) and more("a") else "")


def test_more_sees_the_thought_so_far_apart_from_the_text():
    seen = []
    reply = ask(Scripted(thinks), more=lambda text: not seen.append((type(text), text)))
    assert (seen, reply.text) == ([(Thought, "so "), (Thought, "so then"), (str, "a")], "a")


def test_a_thought_that_is_ended_early_is_counted():
    assert ask(Scripted(thinks), more=lambda text: text == "so ") == Reply("", 2, 2)


def test_an_endless_thought_is_truncated(monkeypatch):
    monkeypatch.setattr(limits, "REPLY_CHARACTERS", 5)
    assert ask(Scripted(thinks)) == Reply("", 2, 2, truncated=True)


@pytest.mark.parametrize(
    ("step", "room"),
    [
        (thinks, limits.THINKING_TOKENS),
        (lambda more: Reply("a" * more(Thought())), limits.THINKING_TOKENS),
        ("\n<think>so</think>a", limits.THINKING_TOKENS),
        ("<think>\n\n</think>a", 0),
        ("tag = '<think>so'", 0),
    ],
)
def test_a_model_that_has_thought_gets_room_for_it(step, room):
    connection = Connection(backend := Scripted(step))
    for _ in range(2):
        connection.ask(REQUEST, lambda text: True)
    assert [request.max_tokens for request in backend.requests] == [512, 512 + room]


def test_a_prompt_that_does_not_fit_is_never_sent():
    with pytest.raises(TooLargeError, match="300-token window"):
        ask(backend := Scripted("a", window=300), Request(prompt="1" * 200, prefill="2" * 30))
    assert backend.requests == []


@pytest.mark.parametrize(
    ("step", "what"),
    [
        (KeyError("k"), "raised KeyError"),
        (SystemExit(0), "raised SystemExit"),
        (None, "returned NoneType, not Reply"),
        (Reply(b"a"), "text is bytes"),
        (Reply("a", None), "prompt_tokens is NoneType"),
    ],
)
def test_a_faulty_backend_is_named(step, what):
    with pytest.raises(PluginError, match=f"Scripted from {__name__} .*{what}"):
        ask(Scripted(step))


def test_the_callers_exceptions_are_not_blamed_on_the_backend():
    with pytest.raises(ZeroDivisionError):
        ask(Scripted("a"), more=lambda text: 1 / 0)
    with pytest.raises(KeyboardInterrupt):
        ask(Scripted(KeyboardInterrupt()))


def test_lone_surrogates_are_replaced_both_ways():
    reply = ask(backend := Scripted(Reply("a\ud800")), Request(prompt="b\udcff"))
    assert (reply.text, backend.requests[0].prompt) == ("a?", "b?")


def test_importing_the_package_loads_nothing_heavy():
    code = "import sys, pytest_execugraph.backends; print(*sys.modules)"
    loaded = set(subprocess.check_output([sys.executable, "-c", code], text=True).split())
    heavy = {"httpx", "huggingface_hub", "langchain_core", "llama_cpp", "numpy", "pytest"}
    assert not heavy & loaded
