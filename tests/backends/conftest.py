"""Loopback stand-ins for Ollama and the Hugging Face hub."""

import hashlib
import json
import socket
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from pytest_execugraph.backends import BUILT_IN, Connection, connection
from pytest_execugraph.base.backend import BackendOptions

COMMIT = "c0" * 20


class Handler(BaseHTTPRequestHandler):
    def log_message(self, *arguments):
        pass

    def answer(self, status, body, headers=()):
        body = body if isinstance(body, bytes) else json.dumps(body).encode()
        self.send_response(status)
        for name, value in ({"Content-Length": len(body)} | dict(headers)).items():
            self.send_header(name, value)
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(body)


class Loopback(ThreadingHTTPServer):
    def __init__(self, handler):
        super().__init__(("127.0.0.1", 0), handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.released = threading.Event()
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def handle_error(self, request, address):
        """Clients hang up on purpose."""

    def __exit__(self, *error):
        self.released.set()
        self.shutdown()
        self.server_close()


class OllamaHandler(Handler):
    """A scripted reply is a status, raw bytes, None for silence, or a list of messages."""

    def do_GET(self):
        self.server.logins.append(self.headers["Authorization"])
        if self.path in self.server.floods:
            return self.flood()
        return self.answer(200, self.server.tags)

    def do_POST(self):
        server = self.server
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        server.logins.append(self.headers["Authorization"])
        if self.path in server.floods:
            return self.flood()
        if self.path == "/api/show" and request["model"] in server.shown_by_name:
            return self.answer(200, server.shown_by_name[request["model"]])
        if request["model"] != "coder":
            return self.answer(404, {"error": "not found"})
        if self.path == "/api/show":
            return self.answer(200, server.shown)
        server.requests.append(request)
        match server.script.pop(0) if len(server.script) > 1 else server.script[0]:
            case None:
                return server.released.wait()
            case int(status):
                return self.answer(status, {"error": "scripted"})
            case bytes(raw):
                return self.answer(200, raw, {"Content-Length": len(raw) + 100})
            case messages:
                lines = (
                    json.dumps(self.line(each), ensure_ascii=False) + "\n" for each in messages
                )
                return self.answer(200, "".join(lines).encode())

    def flood(self):
        """Send 100 MB with no line end, counting what the client lets through."""
        self.send_response(self.server.floods[self.path])
        self.end_headers()
        for _ in range(100):
            self.wfile.write(b"x" * 1_000_000)
            self.server.megabytes += 1

    def line(self, message):
        text, rest = (message, {}) if isinstance(message, str) else ("", message)
        return {"message": {"role": "assistant", "content": text}, "done": False} | rest


class HubHandler(Handler):
    def do_GET(self):
        server, path = self.server, self.path.partition("?")[0]
        name, _, file = (
            path.removeprefix("/api/models").lstrip("/").partition(f"/resolve/{COMMIT}/")
        )
        files = server.repositories.get(name)
        if files is None:
            return self.answer(403, {"error": "refused"})
        if not file:
            siblings = [{"rfilename": file} for file in files]
            return self.answer(200, {"id": name, "sha": COMMIT, "siblings": siblings})
        if self.command == "GET":
            server.downloads.append(file)
            if server.stalls:
                server.stalled.set()
                server.released.wait()
        etag = hashlib.sha256(files[file]).hexdigest()
        return self.answer(200, files[file], {"ETag": f'"{etag}"', "X-Repo-Commit": COMMIT})

    do_HEAD = do_GET


@pytest.fixture(autouse=True)
def no_pauses(monkeypatch):
    monkeypatch.setattr(connection, "RETRY_PAUSES", (0,) * len(connection.RETRY_PAUSES))


@pytest.fixture
def dead_address():
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        yield f"127.0.0.1:{unused.getsockname()[1]}"


@contextmanager
def ollama_stand_in():
    with Loopback(OllamaHandler) as server:
        server.tags = {"models": [{"model": "coder:latest", "digest": "abc"}]}
        server.shown = {
            "details": {"quantization_level": "Q4_K_M"},
            "model_info": {"general.architecture": "llama", "llama.context_length": 4096},
        }
        server.script, server.requests = [["ok", {"done": True}]], []
        server.shown_by_name, server.logins = {}, []
        server.floods, server.megabytes = {}, 0
        yield server


@pytest.fixture
def fake_ollama(monkeypatch):
    with ollama_stand_in() as server:
        monkeypatch.setenv("OLLAMA_HOST", server.url)
        monkeypatch.delenv("OLLAMA_API_KEY", raising=False)
        yield server


@pytest.fixture
def second_ollama():
    with ollama_stand_in() as server:
        yield server


@pytest.fixture
def fake_hub(monkeypatch, tmp_path):
    with Loopback(HubHandler) as server:
        server.repositories, server.downloads = {}, []
        server.stalls, server.stalled = False, threading.Event()
        server.cache = tmp_path / "cache"
        monkeypatch.setenv("HF_ENDPOINT", server.url)
        monkeypatch.setenv("HF_HOME", str(tmp_path / "hub home"))
        monkeypatch.setenv("EXECUGRAPH_CACHE", str(server.cache))
        monkeypatch.delenv("HF_TOKEN", raising=False)
        monkeypatch.delenv("HF_HUB_OFFLINE", raising=False)
        yield server


@pytest.fixture
def connect():
    """Makes connections to built-in backends from a spec, and closes them afterwards."""
    made = []

    def make(spec, **options):
        scheme, _, name = spec.partition(":")
        kind = next(kind for kind in BUILT_IN if kind.scheme == scheme)
        made.append(Connection(kind(name, BackendOptions(**options))))
        return made[-1]

    yield make
    for each in made:
        each.close()
