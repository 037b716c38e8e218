import json
import socket
import threading
import traceback
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from importlib.metadata import entry_points
from itertools import count
from types import SimpleNamespace

import pytest
from execugraph_openai import OpenAIBackend

from pytest_execugraph import BackendError, BackendOptions, Reply, Request, Thought

KEY = "sk-test/0123456789abcdef"
FLOOD = object()
REQUEST = Request(prompt="hello")
USAGE = {"choices": [], "usage": {"prompt_tokens": 7, "completion_tokens": 3}}


def stream(*pieces, finish="stop", usage=USAGE):
    deltas = [{"content": piece} if isinstance(piece, str) else piece for piece in pieces]
    events = [{"choices": [{"delta": delta}]} for delta in deltas]
    events += [{"choices": [{"delta": {}, "finish_reason": finish}]}, usage] if finish else []
    lines = [": ping", *(f"data: {json.dumps(event)}" for event in events)]
    return 200, "\n\n".join([*lines, "data: [DONE]" if finish else ""])


class Handler(BaseHTTPRequestHandler):
    def log_message(self, *arguments):
        pass

    def do_GET(self):
        self.answer(*(self.server.listing if self.path == "/v1/models" else (404, "")))

    def do_POST(self):
        self.server.body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.authorization = self.headers["Authorization"]
        self.server.bodies.append(self.server.body)
        reply = self.server.reply if self.path == "/v1/chat/completions" else (404, "")
        if reply is None:
            self.server.released.wait()
        else:
            self.answer(*(reply(self.server.body) if callable(reply) else reply))

    def answer(self, status, text, headers=()):
        self.send_response(status)
        for header in headers:
            self.send_header(*header)
        self.end_headers()
        if text is not FLOOD:
            self.wfile.write(text.encode())
            return
        with suppress(OSError):
            for _ in range(100):
                self.wfile.write(b"x" * 1_000_000)
                self.server.megabytes += 1


@pytest.fixture
def server(monkeypatch):
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.url = f"http://127.0.0.1:{server.server_port}"
        server.reply, server.released = stream("a", "b"), threading.Event()
        models = [{"id": "coder", "max_model_len": 2048}, {"id": "other"}]
        server.listing = 200, json.dumps({"data": models})
        server.bodies, server.megabytes = [], 0
        monkeypatch.setenv("OPENAI_BASE_URL", f"{server.url}/v1/")
        monkeypatch.setenv("OPENAI_API_KEY", KEY)
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.released.set()
        server.shutdown()


@pytest.fixture
def dead_url():
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{unused.getsockname()[1]}"


def ask(request=REQUEST, more=lambda piece: True, name="coder", **options):
    backend = OpenAIBackend(name, BackendOptions(**options))
    backend.open()
    try:
        return backend.complete(request, more)
    finally:
        backend.close()


def test_the_entry_point_provides_the_backend():
    (entry,) = entry_points(group="pytest_execugraph", name="openai")
    assert entry.load().pytest_execugraph_backends() == [OpenAIBackend]


def test_a_request_carries_the_settings_and_the_key(server):
    request = Request(prompt="p", system="s", prefill="x", seed=4, schema={"type": "object"})
    assert ask(request) == Reply("ab", 7, 3)
    assert [message["content"] for message in server.body["messages"]] == ["s", "p"]
    assert (server.body["seed"], server.authorization) == (4, f"Bearer {KEY}")
    assert server.body["response_format"]["json_schema"]["schema"] == {"type": "object"}


@pytest.mark.parametrize(("name", "window"), [("coder", 2048), ("other", 8192)])
def test_the_window_is_the_servers_when_it_says(server, name, window):
    backend = OpenAIBackend(name, BackendOptions())
    assert backend.open().context_tokens == window
    backend.close()


def test_the_ways_a_reply_ends(server):
    assert ask(more=lambda piece: False) == Reply("a", completion_tokens=1)
    server.reply = stream("a", finish="length")
    assert ask().truncated
    server.reply = stream("a", finish=None)
    assert ask().unfinished


@pytest.mark.parametrize(
    ("status", "body", "passing"),
    [
        (401, json.dumps({"error": {"message": f"Wrong key {KEY}"}}), False),
        (400, "x" * 285 + KEY, False),
        (302, KEY.replace("/", "%2F"), False),
        (503, json.dumps({"detail": [KEY]}), True),
        (200, f"data: {json.dumps({'error': KEY})}", True),
        (200, f"data: not json {KEY}", True),
        (200, KEY, True),
    ],
)
def test_failures_are_sorted_and_never_show_the_key(server, status, body, passing):
    server.reply = status, body
    with pytest.raises(BackendError, match=server.url) as caught:
        ask()
    assert caught.value.passing == passing
    assert KEY[:7] not in "".join(traceback.format_exception(caught.value))


def test_a_key_echoed_in_pieces_is_masked(server):
    server.reply = stream("key = ", KEY[:5], KEY[5:], " # sk")
    heard = []
    assert ask(more=lambda piece: not heard.append(piece)).text == "key = *** # sk"
    assert "".join(heard) == "key = *** # "


def test_a_placeholder_key_does_not_damage_code(server, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "EMPTY")
    server.reply = stream("EMPTY = ()")
    assert ask().text == "EMPTY = ()"


def test_a_malformed_key_is_not_shown(server, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", f"{KEY}\nmore")
    with pytest.raises(BackendError, match="OPENAI_API_KEY") as caught:
        ask()
    assert KEY not in str(caught.value)


def test_an_unknown_model_lists_the_known_ones(server):
    with pytest.raises(BackendError, match="Name one of: coder, other"):
        ask(name="absent")
    assert OpenAIBackend.diagnose().endswith("/v1 with coder, other")


@pytest.mark.parametrize("url", ["", "localhost:8080", "http://[", "{dead}/v1"])
def test_a_wrong_address_fails_at_once(server, dead_url, monkeypatch, url):
    monkeypatch.setenv("OPENAI_BASE_URL", url.format(server=server.url, dead=dead_url))
    with pytest.raises(BackendError, match="OPENAI_BASE_URL") as caught:
        ask()
    assert not caught.value.passing
    assert OpenAIBackend.diagnose() == str(caught.value)


def test_a_wrong_path_is_named(server, monkeypatch):
    monkeypatch.setenv("OPENAI_BASE_URL", server.url)
    with pytest.raises(BackendError, match=r"error 404.*OPENAI_BASE_URL"):
        ask()


@pytest.mark.parametrize(
    "listing",
    [
        *((status, "no") for status in (200, 403, 404, 405, 429, 500, 501)),
        (200, '{"data": []}'),
        (200, '["coder"]'),
        (200, FLOOD),
    ],
)
def test_a_server_needs_no_model_list(server, listing):
    server.listing, said = listing, []
    assert ask(say=said.append).text == "ab"
    assert said == [f"{server.url}/v1 lists no models, so the name coder is not checked"]
    assert server.megabytes < 100


def test_a_server_that_is_loading_is_worth_another_try(server):
    server.listing = 503, "Loading model"
    with pytest.raises(BackendError, match="Loading model") as caught:
        ask()
    assert caught.value.passing


def test_a_rate_limit_passes_on_its_wait(server):
    server.reply = 429, "Slow down", [("retry-after", "8")]
    with pytest.raises(BackendError, match="Slow down") as caught:
        ask()
    assert (caught.value.passing, caught.value.retry_after) == (True, "8")


def refusing(*settings):
    def reply(body):
        sent = {*body, *(message["role"] for message in body["messages"])}
        if refused := next((name for name in settings if name in sent), None):
            return 400, json.dumps({"error": {"message": f"'{refused}' is not supported."}})
        if body.get("stream"):
            return stream("a", "b")
        whole = {"message": {"content": "ab"}, "finish_reason": "stop"}
        return 200, json.dumps(USAGE | {"choices": [whole]}, indent=2)

    return reply


@pytest.mark.parametrize(
    ("settings", "limit"),
    [
        (["max_tokens"], 512),
        (["max_tokens", "max_completion_tokens"], None),
        (["temperature", "seed", "max_tokens", "stream_options", "response_format"], 512),
        (["stream"], None),
        (["system"], None),
    ],
)
def test_a_refused_setting_is_left_out_from_then_on(server, settings, limit):
    server.reply, said = refusing(*settings), []
    backend = OpenAIBackend("coder", BackendOptions(say=said.append))
    backend.open()
    for _ in range(2):
        request = Request(prompt="p", system="s", schema={"type": "object"})
        assert backend.complete(request, lambda piece: True) == Reply("ab", 7, 3)
    backend.close()
    assert len(server.bodies) == len(settings) + 2
    assert [line.split()[4] for line in said] == [f"{name}:" for name in sorted(settings)]
    assert server.body.get("max_completion_tokens") == limit
    assert "\n\n".join(message["content"] for message in server.body["messages"]) == "s\n\np"


def test_an_error_that_only_mentions_a_setting_changes_nothing(server):
    server.reply, said = (400, "The prompt and max_tokens exceed the window."), []
    backend = OpenAIBackend("coder", BackendOptions(say=said.append))
    backend.open()
    with pytest.raises(BackendError, match="exceed the window"):
        backend.complete(REQUEST, lambda piece: True)
    server.reply = stream("a")
    backend.complete(REQUEST, lambda piece: True)
    backend.close()
    assert (server.body["max_tokens"], said) == (512, [])


@pytest.mark.parametrize(
    ("delta", "thought"),
    [
        ({"content": "", "reasoning_content": "so"}, "so"),
        ({"content": None, "reasoning": "so"}, "so"),
        ({"reasoning_content": "so", "reasoning": "so"}, "so"),
        ({"content": [{"type": "thinking", "thinking": [{"text": "so"}]}]}, ""),
    ],
)
def test_thinking_is_passed_on_apart_from_the_text(server, delta, thought):
    server.reply, heard = stream(delta, "a"), []
    assert ask(more=lambda piece: not heard.append((type(piece), piece))).text == "a"
    assert heard == [(Thought, thought), (str, "a")]
    assert ask(more=lambda piece: False) == Reply("", completion_tokens=1)


def test_hidden_thinking_shows_in_the_counts(server):
    usage = {"completion_tokens": 512, "completion_tokens_details": {"reasoning_tokens": 512}}
    server.reply, heard = stream(finish="length", usage={"usage": usage}), []
    reply = ask(more=lambda piece: not heard.append(type(piece)))
    assert (reply, heard) == (Reply("", 0, 512, truncated=True), [Thought])


def test_thinking_is_a_sign_of_life_and_an_empty_message_is_none(server, monkeypatch):
    # Each look at this clock takes a second.
    monkeypatch.setattr(
        "execugraph_openai.stream.time", SimpleNamespace(monotonic=count().__next__)
    )
    server.reply = stream(*[{"reasoning": "so"}] * 30, "a")
    assert ask(timeout=20).text == "a"
    server.reply = stream(*[""] * 30, "a")
    with pytest.raises(BackendError, match="silent for 20 s"):
        ask(timeout=20)


def test_silence_ends_at_the_timeout(server):
    server.reply = None
    with pytest.raises(BackendError, match="silent for 1 s"):
        ask(timeout=1)


def test_loopback_bypasses_the_proxy(server, dead_url, monkeypatch):
    monkeypatch.setenv("http_proxy", dead_url)
    monkeypatch.setenv("no_proxy", "")
    assert ask().text == "ab"


@pytest.mark.real_model
def test_a_real_server_answers_and_follows_a_schema(ollama_server, monkeypatch):
    monkeypatch.setenv("OPENAI_BASE_URL", f"{ollama_server.url}/v1")
    monkeypatch.delenv("OPENAI_API_KEY", raising=False)
    reply = ask(Request(prompt="Write a long story.", max_tokens=5), name=ollama_server.model)
    assert reply.text and reply.truncated and reply.prompt_tokens > reply.completion_tokens == 5
    schema = {"type": "object", "properties": {"ok": {"type": "boolean"}}, "required": ["ok"]}
    reply = ask(Request(prompt="Is 2 even?", schema=schema), name=ollama_server.model)
    assert isinstance(json.loads(reply.text)["ok"], bool)


@pytest.mark.parametrize(
    ("status", "message"), [(200, "a line of more than 2,410,000 bytes"), (400, "error 400: xxx")]
)
def test_an_answer_without_an_end_is_cut_off(server, status, message):
    server.reply = status, FLOOD
    with pytest.raises(BackendError, match=message):
        ask()
    assert server.megabytes < 100


def test_lines_end_only_at_cr_or_lf(server):
    status, body = stream("a\u2028b", "c")
    server.reply = status, body.replace("\\u2028", "\u2028").replace("\n", "\r\n")
    assert ask().text == "a\u2028bc"
