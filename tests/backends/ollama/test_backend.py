import json
import os
import subprocess
import sys
from itertools import count
from types import SimpleNamespace

import pytest

from pytest_execugraph import BackendOptions, Thought
from pytest_execugraph.backends.ollama import host, server
from pytest_execugraph.backends.ollama.backend import OllamaBackend
from pytest_execugraph.backends.ollama.server import OllamaServer
from pytest_execugraph.base.backend import ModelInfo, Reply, Request
from pytest_execugraph.base.errors import BackendError, UsageError

END = {"done": True, "done_reason": "stop", "prompt_eval_count": 7, "eval_count": 3}
REQUEST = Request(prompt="hello")
STUB = 'def is_even(n):\n    """Whether n is even."""\n'


@pytest.fixture
def ollama(fake_ollama, connect):
    return connect("ollama:coder")


def test_requests_carry_the_settings_and_one_window(ollama, fake_ollama):
    fake_ollama.script = [["a", "b", END]]
    assert ollama.ask(Request(prompt="p", system="s", seed=4), bool) == Reply("ab", 7, 3)
    ollama.ask(Request(prompt="p" * 900, temperature=0.5, schema={"type": "object"}), bool)
    first, second = fake_ollama.requests
    assert ollama.info() == ModelInfo(context_tokens=4096, digest="abc", quantization="Q4_K_M")
    assert [message["content"] for message in first["messages"]] == ["s", "p"]
    assert first["options"]["num_ctx"] == second["options"]["num_ctx"] == 4096
    assert (first["options"]["seed"], second["options"]["temperature"]) == (4, 0.5)
    assert (first["think"], second["format"]) == (False, {"type": "object"})


@pytest.mark.parametrize(
    ("tokenizer", "template", "sent"),
    [
        ("smollm", "{{ .Prompt }}{{ .Response }}", ["def f():"]),
        ("qwen2", "{{ range $i, $_ := .Messages }}{{ len (slice $.Messages $i) }}", ["def f():\n"]),
        ("qwen2", "{{ range .Messages }}{{ .Content }}<|im_end|>{{ end }}", []),
    ],
)
def test_the_prefill_suits_the_model(ollama, fake_ollama, tokenizer, template, sent):
    fake_ollama.shown["model_info"]["tokenizer.ggml.pre"] = tokenizer
    fake_ollama.shown["template"] = template
    ollama.ask(Request(prompt="p", prefill="def f():\n"), bool)
    assert [message["content"] for message in fake_ollama.requests[0]["messages"][1:]] == sent


def rendered(ending):
    return [{"_debug_info": {"rendered_template": f"<user>Write a function.<model>{ending}"}}]


@pytest.mark.parametrize(
    ("answer", "sent"),
    [
        (rendered("<think></think>def sample():\n"), ["def f():\n"]),
        (rendered("def sample():"), ["def f():"]),
        (rendered("<think>def sample():\n"), []),
        pytest.param(["return", END], [], id="a server that cannot show a prompt"),
        pytest.param(500, [], id="a template that refuses a prefill"),
    ],
)
def test_a_thinking_model_gets_a_prefill_only_where_it_works(ollama, fake_ollama, answer, sent):
    fake_ollama.shown["capabilities"] = ["completion", "thinking"]
    fake_ollama.script = [answer, ["a", END]]
    ollama.ask(Request(prompt="p", prefill="def f():\n"), bool)
    probe, request = fake_ollama.requests
    assert [message["content"] for message in request["messages"][1:]] == sent
    assert probe["_debug_render_only"] and "_debug_render_only" not in request
    assert probe["options"]["num_ctx"] == request["options"]["num_ctx"]


def test_a_model_that_must_think_is_asked_to_think_little(ollama, fake_ollama):
    fake_ollama.shown["capabilities"] = ["completion", "thinking"]
    fake_ollama.shown["model_info"]["general.architecture"] = "gptoss"
    ollama.ask(REQUEST, bool)
    assert fake_ollama.requests[-1]["think"] == "low"


def thought(text):
    return {"message": {"content": "", "thinking": text}}


def test_thinking_is_passed_on_and_can_be_ended(ollama, fake_ollama):
    fake_ollama.script, seen = [[thought("so "), thought("then"), "a", END]], []
    assert ollama.ask(REQUEST, lambda text: not seen.append(text)) == Reply("a", 7, 3)
    assert seen == ["so ", "so then", "a"] and isinstance(seen[1], Thought)
    assert ollama.ask(REQUEST, lambda text: text == "so ") == Reply("", 2, 2)


def test_thinking_is_a_sign_of_life_and_empty_messages_are_not(fake_ollama, connect, monkeypatch):
    monkeypatch.setattr(host, "time", SimpleNamespace(monotonic=count(step=10).__next__))
    model = connect("ollama:coder", timeout=30)
    fake_ollama.script = [[thought("so"), ""] * 9 + ["a", END], [""] * 9 + ["a", END]]
    assert model.ask(REQUEST, bool).text == "a"
    with pytest.raises(BackendError, match="silent for 30 s"):
        model.ask(REQUEST, bool)


def test_a_modelfile_does_not_change_the_sampling(ollama, fake_ollama):
    fake_ollama.shown["parameters"] = "min_p      0.5\ntypical_p  0.5"
    ollama.ask(REQUEST, bool)
    options = fake_ollama.requests[0]["options"]
    assert [options[name] for name in ("presence_penalty", "frequency_penalty", "min_p")] == [0] * 3
    assert options["repeat_penalty"] == options["typical_p"] == 1 and "mirostat" not in options


def test_only_a_newline_ends_a_line_of_the_stream(ollama, fake_ollama):
    fake_ollama.script = [["a\x85b\u2028c", END]]
    assert ollama.ask(REQUEST, bool).text == "a\x85b\u2028c"


@pytest.mark.parametrize(
    ("address", "key", "secret"),
    [
        ("gpu.example", "k3y", "OLLAMA_API_KEY"),
        ("http://me:k3y@gpu.example", "", "The login"),
        ("gpu.example", " ", None),
        ("https://gpu.example", "k3y", None),
        ("localhost", "k3y", None),
    ],
)
def test_a_secret_over_plain_http_is_warned_of(monkeypatch, address, key, secret):
    monkeypatch.setenv("OLLAMA_API_KEY", key)
    said = []
    OllamaServer.all_of(BackendOptions(hosts=("127.0.0.1", address), say=said.append))
    assert [secret in line and "k3y" not in line for line in said] == [True] * bool(secret)


def test_the_warning_comes_before_the_key_is_sent(fake_ollama, connect, monkeypatch):
    monkeypatch.setenv("OLLAMA_API_KEY", "k3y\n")
    monkeypatch.setenv("no_proxy", "*")
    monkeypatch.setattr(server, "is_loopback", lambda host: False)
    connect("ollama:coder", say=fake_ollama.logins.append).ask(REQUEST, bool)
    warning, *logins = fake_ollama.logins
    assert "OLLAMA_API_KEY is sent unencrypted" in warning and logins == ["Bearer k3y"] * 3
    assert warning in OllamaBackend.diagnose()


@pytest.mark.parametrize("key", ["k3y\N{HORIZONTAL ELLIPSIS}", "k3y\nk3y"])
def test_a_damaged_key_is_explained(ollama, monkeypatch, key):
    monkeypatch.setenv("OLLAMA_API_KEY", key)
    with pytest.raises(BackendError, match="OLLAMA_API_KEY has characters"):
        ollama.info()


@pytest.mark.parametrize("fault", [503, 429, b'{"mess', ["cut"], [], ["a", {"error": "crashed"}]])
def test_a_passing_fault_is_retried(ollama, fake_ollama, fault):
    fake_ollama.script = [fault, ["whole", END]]
    assert ollama.ask(REQUEST, bool) == Reply("whole", 7, 3)


@pytest.mark.parametrize("fault", [500, 400, b'{"mess', b"[1]\n", [], ["a", {"error": "crashed"}]])
def test_a_lasting_fault_is_an_outage(ollama, fake_ollama, fault):
    fake_ollama.script = [fault]
    with pytest.raises(BackendError, match=fake_ollama.url):
        ollama.ask(REQUEST, bool)


@pytest.mark.parametrize("script", [["aa"], ["aa", END | {"done_reason": "length"}]])
def test_a_reply_without_an_end_is_truncated(ollama, fake_ollama, script):
    fake_ollama.script = [script]
    reply = ollama.ask(REQUEST, bool)
    assert (reply.text, reply.truncated) == ("aa", True)


def test_ending_early_keeps_counts(ollama, fake_ollama):
    fake_ollama.script = [["a", "b", "c", END]]
    assert ollama.ask(REQUEST, lambda text: text != "ab") == Reply("ab", 2, 2)


def test_silence_is_not_retried(fake_ollama, connect):
    fake_ollama.script = [None]
    with pytest.raises(BackendError, match="silent for 1 s"):
        connect("ollama:coder", timeout=1).ask(REQUEST, bool)
    assert len(fake_ollama.requests) == 1


def test_a_server_that_is_down_is_named_without_its_password(connect, dead_address, monkeypatch):
    monkeypatch.setenv("OLLAMA_HOST", f"me:secret@{dead_address}")
    with pytest.raises(BackendError, match=f"http://{dead_address}.*ollama serve"):
        connect("ollama:coder").info()
    assert "ollama serve" in OllamaBackend.diagnose()


def test_unusable_models_and_servers_are_explained(fake_ollama, connect):
    assert "coder:latest" in OllamaBackend.diagnose()
    with pytest.raises(UsageError, match="names no model"):
        connect("ollama:")
    with pytest.raises(BackendError, match="ollama pull absent:7b"):
        connect("ollama:absent:7b").info()
    fake_ollama.shown["capabilities"] = ["embedding"]
    with pytest.raises(BackendError, match="cannot write text"):
        connect("ollama:coder").info()
    fake_ollama.tags = b"<html>"
    with pytest.raises(BackendError, match="does not answer like Ollama"):
        connect("ollama:coder").info()


def test_a_cloud_model_is_announced(fake_ollama, connect):
    fake_ollama.tags["models"][0]["remote_host"] = "https://cloud.example"
    said = []
    connect("ollama:coder", say=said.append).info()
    assert "prompts leave this machine" in said[0]


@pytest.mark.parametrize(
    ("host", "address", "loopback"),
    [
        ("", "http://127.0.0.1:11434", True),
        (":99", "http://127.0.0.1:99", True),
        ("0.0.0.0", "http://0.0.0.0:11434", True),
        ("[::1]:5", "http://[::1]:5", True),
        ("http://gpu.example", "http://gpu.example:80", False),
        ("https://gpu.example/llm/", "https://gpu.example:443/llm", False),
    ],
)
def test_the_host_is_read_as_ollama_reads_it(monkeypatch, host, address, loopback):
    monkeypatch.setenv("OLLAMA_HOST", host)
    server = OllamaServer.from_environment()
    assert (server.address, server.loopback) == (address, loopback)


@pytest.mark.parametrize("host", ["localhost:port", "ftp://localhost:1", "[::1"])
def test_a_malformed_host_is_explained(monkeypatch, host):
    monkeypatch.setenv("OLLAMA_HOST", host)
    with pytest.raises(BackendError, match="OLLAMA_HOST is not an address"):
        OllamaServer.from_environment()


def test_proxies_and_strict_warnings_change_nothing(fake_ollama, dead_address):
    code = """if True:
        import sys
        from pytest_execugraph import BackendOptions, Request
        from pytest_execugraph.backends import BUILT_IN, Connection
        model = Connection(BUILT_IN[0]("coder", BackendOptions()))
        print(model.ask(Request(prompt="p"), bool).text)
        model.close()
    """
    environment = {k: v for k, v in os.environ.items() if k.lower() != "no_proxy"} | {
        "http_proxy": f"http://{dead_address}",
        "all_proxy": f"socks5://{dead_address}",
    }
    command = [sys.executable, "-W", "error", "-c", code]
    done = subprocess.run(command, env=environment, capture_output=True, text=True)
    assert (done.stdout, done.stderr) == ("ok\n", "")


@pytest.mark.real_model
def test_a_real_server_continues_a_prefill_and_follows_a_schema(
    ollama_server, connect, monkeypatch
):
    monkeypatch.setenv("OLLAMA_HOST", ollama_server.url)
    model = connect(f"ollama:{ollama_server.model}", context_tokens=1024)
    assert model.info().quantization == "Q4_K_M" and model.info().digest
    request = Request(prompt="Write is_even.", prefill=f"```python\n{STUB}", max_tokens=12)
    reply = model.ask(request, lambda text: "return" not in text)
    assert reply.text.startswith("    ") and reply.prompt_tokens and reply.completion_tokens
    schema = {"type": "object", "properties": {"ok": {"type": "boolean"}}, "required": ["ok"]}
    reply = model.ask(Request(prompt="Is 2 even?", schema=schema), bool)
    assert isinstance(json.loads(reply.text)["ok"], bool)
    with pytest.raises(BackendError, match="ollama pull absent"):
        connect("ollama:absent").info()


@pytest.mark.parametrize(
    ("path", "status", "message"),
    [
        ("/api/chat", 200, "a line of more than 2,410,000 bytes"),
        ("/api/chat", 400, "error 400: xxx"),
        ("/api/show", 400, "error 400"),
        ("/api/tags", 200, "an answer of more than 20,000,000 bytes"),
    ],
)
def test_an_answer_without_an_end_is_cut_off(ollama, fake_ollama, path, status, message):
    fake_ollama.floods = {path: status}
    with pytest.raises(BackendError, match=message):
        ollama.ask(REQUEST, bool)
    assert fake_ollama.megabytes < 100


def test_the_limit_is_for_each_line_and_has_room_for_the_longest_reply(ollama, fake_ollama):
    text = "\N{GRINNING FACE}" * 199_999
    fake_ollama.script = [[{"padding": "x" * 1_000_000}] * 3 + [text, END]]
    assert ollama.ask(REQUEST, bool).text == text
