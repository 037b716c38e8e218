import json
import os
import socket
import sys
import threading
import traceback
import warnings
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from importlib import import_module
from itertools import chain, repeat

import pytest
from samples import AREA, RIGHT_AREA

from pytest_execugraph import BackendError, BackendOptions, Reply, Request, Thought, UsageError

# This plugin needs a newer LangChain than the oldest that the product is tested with.
plugin = pytest.importorskip("execugraph_langchain")

KEY = "sk-ant/0123456789abcdef"
REQUEST = Request(prompt="hello")
PING = {"type": "ping"}


def events(*pieces, finish="end_turn"):
    """A reply in Anthropic's protocol."""
    usage = {"input_tokens": 7, "output_tokens": 3}
    message = {"id": "1", "role": "assistant", "model": "coder", "content": [], "usage": usage}
    yield {"type": "message_start", "message": message}
    for piece in pieces:
        kind = "thinking" if isinstance(piece, Thought) else "text"
        delta = {"type": f"{kind}_delta", kind: piece}
        yield {"type": "content_block_delta", "index": int(kind == "text"), "delta": delta}
    if finish:
        yield {"type": "message_delta", "delta": {"stop_reason": finish}, "usage": usage}
        yield {"type": "message_stop"}


def error(message, kind="api_error"):
    return {"type": "error", "error": {"type": kind, "message": message}}


class Provider(BaseHTTPRequestHandler):
    """The server's `reply` takes a request, and returns events or a status and a message."""

    def log_message(self, *arguments):
        pass

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append(body | {"headers": str(self.headers)})
        reply = self.server.reply(body)
        is_refusal = isinstance(reply, tuple)
        self.send_response(reply[0] if is_refusal else 200)
        self.send_header("Retry-After", "1000")
        self.end_headers()
        with suppress(OSError):
            if is_refusal:
                self.wfile.write(json.dumps(error(reply[1])).encode())
                return
            for event in reply:
                self.wfile.write(f"event: {event['type']}\ndata: {json.dumps(event)}\n\n".encode())
                if event is PING and self.server.done.wait(0.01):
                    break
        self.server.hung_up.set()


@pytest.fixture(autouse=True)
def no_settings_from_outside(monkeypatch):
    for name in list(os.environ):
        if name.upper().endswith("_PROXY") or name.startswith(("ANTHROPIC_", "LANGSMITH_")):
            monkeypatch.delenv(name)


@pytest.fixture
def provider(monkeypatch, tmp_path):
    # A run unloads what it has imported, and this takes seconds to load again.
    import_module("langchain_anthropic")
    server = ThreadingHTTPServer(("127.0.0.1", 0), Provider)
    server.reply, server.requests = lambda body: events("a", "b"), []
    server.done, server.hung_up = threading.Event(), threading.Event()
    server.url = f"http://127.0.0.1:{server.server_port}"
    monkeypatch.setenv("ANTHROPIC_BASE_URL", server.url)
    monkeypatch.setenv("ANTHROPIC_API_KEY", KEY)
    monkeypatch.setenv("HOME", str(tmp_path))  # where the client would find a login
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    yield server
    server.done.set()
    server.shutdown()
    server.server_close()


def opened(name="anthropic:coder", **options):
    backend = plugin.LangChainBackend(name, BackendOptions(**options))
    backend.open()
    return backend


def ask(request=REQUEST, more=lambda piece: True, **options):
    return opened(**options).complete(request, more)


def test_a_run_solves_a_problem_and_says_where_prompts_go(provider, execugraph):
    provider.reply = lambda body: events(f"Your key is {KEY}.\n", RIGHT_AREA)
    execugraph.write(AREA)
    result = execugraph.synthesize("--synth-model=langchain:anthropic:coder")
    assert result.problem["status"] == "solved"
    assert "prompts leave this machine" in result.output
    assert "Your key is ***" in json.dumps(result.problem)
    assert KEY not in result.output + json.dumps(result.problem)


def test_a_request_carries_the_settings_and_the_key(provider):
    request = Request(prompt="p", system="s", prefill="x", max_tokens=9, temperature=0.5)
    assert ask(request) == Reply("ab", 7, 3)
    [sent] = provider.requests
    assert (sent["system"], sent["messages"]) == ("s", [{"role": "user", "content": "p"}])
    assert (sent["max_tokens"], sent["temperature"]) == (9, 0.5) and KEY in sent["headers"]


@pytest.mark.filterwarnings("error::UserWarning")
def test_a_providers_warning_is_no_failure(provider, monkeypatch):
    from langchain_anthropic import ChatAnthropic

    def warning_stream(*arguments, stream=ChatAnthropic._stream, **options):
        warnings.warn("This model ignores the temperature.", stacklevel=2)
        return stream(*arguments, **options)

    monkeypatch.setattr(ChatAnthropic, "_stream", warning_stream)
    assert ask().text == "ab"


def test_a_reply_at_its_limit_is_truncated(provider):
    provider.reply = lambda body: events("a", finish="max_tokens")
    assert ask().truncated


def test_a_reply_that_is_no_longer_wanted_is_hung_up(provider):
    [_, text] = events("a", finish=None)
    provider.reply = lambda body: chain(events(finish=None), chain(*repeat([text, PING], 10_000)))
    assert ask(more=lambda piece: False).text == "a"
    assert provider.hung_up.wait(60)


def test_thinking_is_passed_on_apart_from_the_text(provider):
    provider.reply, heard = lambda body: events(Thought("so"), "a"), []
    assert ask(more=lambda piece: not heard.append((type(piece), piece))).text == "a"
    assert heard == [(Thought, "so"), (str, "a")]


def test_many_empty_chunks_are_thinking_but_not_without_end(provider):
    provider.reply, heard = lambda body: events(*[""] * 50, "a"), []
    ask(Request(prompt="p", max_tokens=6), lambda piece: not heard.append(type(piece)))
    assert heard == [Thought] * 3 + [str]


def test_keep_alive_messages_are_silence(provider):
    provider.reply = lambda body: repeat(PING)
    with pytest.raises(BackendError, match="synth_model_timeout") as caught:
        ask(timeout=0.2)
    assert not caught.value.passing


def test_a_refused_setting_is_left_out_from_then_on(provider):
    provider.reply = lambda body: (
        (400, "No `temperature`") if "temperature" in body else events("a")
    )
    said = []
    backend = opened(say=said.append)
    assert [backend.complete(REQUEST, lambda piece: True).text for _ in range(2)] == ["a", "a"]
    assert len(provider.requests) == 3
    assert said[1:] == ["langchain:anthropic:coder refuses the setting temperature: it is left out"]


@pytest.mark.parametrize(
    ("reply", "advice", "passing"),
    [
        ((401, f"Wrong: {KEY}"), "Check ANTHROPIC_API_KEY", False),
        ((400, KEY.replace("/", "%2F")), "limits", False),
        ((404, "x" * 410 + KEY), "the model's name", False),
        ((429, KEY), "quota", True),
        ((529, KEY), "is up", True),
        ([*events("a", finish=None), error(KEY, "overloaded_error")], "is up", True),
        ([*events("a", finish=None)], "is up", True),
        ([], "is up", True),
    ],
)
def test_failures_are_outages_and_never_show_the_key(provider, reply, advice, passing):
    provider.reply = lambda body: reply
    with pytest.raises(BackendError, match=advice) as caught:
        ask()
    assert (caught.value.passing, len(provider.requests)) == (passing, 1)
    assert KEY[:6] not in "".join(traceback.format_exception(caught.value))
    if isinstance(reply, tuple):
        assert caught.value.retry_after == "1000"


def test_a_provider_that_is_down_is_an_outage(provider, monkeypatch):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        monkeypatch.setenv("ANTHROPIC_BASE_URL", f"http://127.0.0.1:{unused.getsockname()[1]}")
        with pytest.raises(BackendError, match="can be reached"):
            ask()


def test_a_missing_key_is_named(provider, monkeypatch):
    monkeypatch.delenv("ANTHROPIC_API_KEY")
    with pytest.raises(BackendError, match="Check ANTHROPIC_API_KEY") as caught:
        ask()
    assert not caught.value.passing and not provider.requests


def test_a_missing_package_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "langchain_groq", None)
    with pytest.raises(BackendError, match="pip install langchain-groq"):
        opened("groq:coder")


def test_an_unknown_provider_lists_the_known_ones():
    with pytest.raises(BackendError, match=r"anthropic, .*google_genai"):
        opened("antropic:coder")


@pytest.mark.parametrize("name", ["claude-haiku-4-5", "anthropic:", ":coder"])
def test_a_provider_is_never_guessed(name):
    with pytest.raises(UsageError, match="PROVIDER:MODEL"):
        plugin.LangChainBackend(name, BackendOptions())


def test_tracing_stays_off(provider, monkeypatch):
    from langsmith import Client
    from langsmith.utils import get_env_var

    uploads = []
    monkeypatch.setattr(Client, "create_run", lambda *args, **run: uploads.append(run))
    monkeypatch.setenv("LANGSMITH_TRACING", "true")
    monkeypatch.setenv("LANGSMITH_ENDPOINT", provider.url)
    get_env_var.cache_clear()
    try:
        assert (ask().text, uploads) == ("ab", [])
    finally:
        get_env_var.cache_clear()


@pytest.mark.real_model
def test_a_real_ollama_answers(ollama_server, monkeypatch):
    monkeypatch.setenv("OLLAMA_HOST", ollama_server.url)
    request = Request(prompt="Write a long story.", max_tokens=5)
    reply = ask(request, name=f"ollama:{ollama_server.model}:latest")
    assert reply.text and reply.truncated and reply.prompt_tokens > reply.completion_tokens == 5
    with pytest.raises(BackendError, match="Check the model's name"):
        ask(name="ollama:absent")
