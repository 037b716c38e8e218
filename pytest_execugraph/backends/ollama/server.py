"""An Ollama server: its address, its list of models, and the errors for its failures."""

import os
from dataclasses import dataclass, field
from functools import partial
from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit

from pytest_execugraph import BackendError, BackendOptions
from pytest_execugraph.backends.loopback import is_loopback
from pytest_execugraph.backends.ollama.response_limit import limit_response

if TYPE_CHECKING:
    import httpx

RECOMMENDED = "qwen2.5-coder:7b"
PULL_ADVICE = f"Run: ollama pull {RECOMMENDED}"
_DEFAULT_PORTS = {"": 11434, "http": 80, "https": 443}
_PASSING_STATUSES = {408, 429, 500, 502, 503, 504}
_CONNECT_SECONDS = 5.0


@dataclass(frozen=True)
class InstalledModel:
    """A model in the server's list. A ``remote`` one runs in Ollama's cloud."""

    name: str
    digest: str | None
    size: int
    remote: bool


@dataclass(frozen=True)
class OllamaServer:
    """Where a server is. ``url`` may hold a password, so messages show ``address``."""

    url: str = field(repr=False)
    address: str
    loopback: bool

    @classmethod
    def from_environment(cls) -> "OllamaServer":
        """Return the server that OLLAMA_HOST names, or Ollama's default one."""
        return cls.parse(os.environ.get("OLLAMA_HOST", ""), "OLLAMA_HOST")

    @classmethod
    def all_of(cls, options: BackendOptions) -> list["OllamaServer"]:
        """Return the servers of ``synth_hosts``, or else the one of OLLAMA_HOST.

        Each worker's list starts at another one, so that they do not all queue at the first.
        The user is warned here of each ``exposure``, before anything is sent.
        """
        servers = []
        for number, host in enumerate(options.hosts, 1):
            servers.append(cls.parse(host, f"Host {number} of synth_hosts"))
        servers = list(dict.fromkeys(servers)) or [cls.from_environment()]
        for server in servers:
            if server.exposure:
                options.say(server.exposure)
        first = options.worker % len(servers)
        return servers[first:] + servers[:first]

    @classmethod
    def parse(cls, text: str, source: str) -> "OllamaServer":
        """Read an address by the rules of Ollama's own clients. ``source`` names it in errors."""
        scheme, _, rest = text.strip(" \"'").rpartition("://")
        try:
            parts = urlsplit(f"//{rest}")
            default_port = _DEFAULT_PORTS[scheme]  # also refuses an unknown scheme
            port = parts.port or default_port
        except (ValueError, KeyError):
            raise BackendError(
                f"{source} is not an address. Set it to HOST:PORT or http://HOST:PORT."
            ) from None
        host = parts.hostname or "127.0.0.1"
        place = f"[{host}]" if ":" in host else host
        place += f":{port}{parts.path.rstrip('/')}"
        login, at, _ = parts.netloc.rpartition("@")
        scheme = scheme or "http"
        return cls(f"{scheme}://{login}{at}{place}", f"{scheme}://{place}", is_loopback(host))

    @property
    def exposure(self) -> str:
        """A warning if a secret would cross the network unencrypted, and otherwise ""."""
        if self.loopback or self.url.startswith("https:"):
            return ""
        # httpx sends a login from the address in place of the key.
        if self.url != self.address:
            secret = "The login in the address"
        elif _api_key():
            secret = "OLLAMA_API_KEY"
        else:
            return ""
        return (
            f"warning: {secret} is sent unencrypted to {self.address}. "
            "Use an https:// address, or do without it."
        )

    def client(self, timeout: float, *, streamed: bool) -> "httpx.Client":
        """Return an httpx client for this server, which the caller closes."""
        import httpx

        key = _api_key()
        if not (key.isascii() and key.isprintable()):
            raise BackendError("OLLAMA_API_KEY has characters that no key has. Copy it again.")
        limit = partial(limit_response, streamed=streamed, server=self.address)
        return httpx.Client(
            headers={"Authorization": f"Bearer {key}"} if key else None,
            # httpx drops the key at a redirect to another host, or from HTTPS to HTTP.
            follow_redirects=True,
            timeout=httpx.Timeout(timeout, connect=min(timeout, _CONNECT_SECONDS)),
            # httpx would send even 127.0.0.1 through HTTP_PROXY, and the user's code with it.
            trust_env=not self.loopback,
            event_hooks={"response": [limit]},
        )

    def models(self, timeout: float) -> list[InstalledModel]:
        """Return the models that the server has. Raises ``BackendError``."""
        models = []
        try:
            for entry in self.request("/api/tags", timeout)["models"] or []:
                name, size = str(entry.get("model") or entry["name"]), int(entry.get("size") or 0)
                remote = bool(entry.get("remote_host"))
                models.append(InstalledModel(name, entry.get("digest"), size, remote))
        except (AttributeError, KeyError, TypeError, ValueError):
            raise self.protocol_error() from None
        return models

    def http_error(self, status: int, detail: object, model: str | None) -> BackendError:
        """Return the error for an HTTP status, or for -1, which is an error line in a stream."""
        if status == 404 and model is None:
            return self.protocol_error()
        if status == 404:
            advice = f"Run: ollama pull {model}"
            return BackendError(f"Ollama at {self.address} has no model {model}. {advice}")
        code = f" {status}" if status > 0 else ""
        advice = "Check OLLAMA_API_KEY" if status in (401, 403) else "See the server's log"
        return BackendError(
            f"Ollama at {self.address} answered with error{code}: "
            f"{' '.join(str(detail).split())[:300].rstrip('.')}. {advice}.",
            passing=status in _PASSING_STATUSES or status < 0,
        )

    def timeout_error(self, timeout: float) -> BackendError:
        """Return the error for a server that sent no text for ``timeout`` seconds."""
        return BackendError(
            f"Ollama at {self.address} was silent for {timeout:g} s. "
            "Restart it. On a slow machine, raise synth_model_timeout or lower synth_prompt_tokens."
        )

    def disconnect_error(self) -> BackendError:
        """Return the error for a stream that broke off."""
        return BackendError(
            f"Ollama at {self.address} stopped answering. "
            "Check that it is still running, and see its log.",
            passing=True,
        )

    def protocol_error(self, *, passing: bool = False) -> BackendError:
        """Return the error for an answer that Ollama would not give."""
        message = f"The server at {self.address} does not answer like Ollama. Check OLLAMA_HOST."
        return BackendError(message, passing=passing)

    def request(self, path: str, timeout: float, model: str | None = None) -> dict[str, Any]:
        """GET a JSON object or, given a model, POST its name for one. Raises ``BackendError``."""
        import httpx

        try:
            with self.client(timeout, streamed=False) as client:
                method, body = ("POST", {"model": model}) if model else ("GET", None)
                response = client.request(method, self.url + path, json=body)
        except (httpx.ConnectError, httpx.ConnectTimeout, httpx.InvalidURL, httpx.ProxyError):
            raise BackendError(
                f"No Ollama server answers at {self.address}. "
                "Start one with `ollama serve`, or set OLLAMA_HOST."
            ) from None
        except httpx.TimeoutException:
            raise self.timeout_error(timeout) from None
        except httpx.HTTPError:
            raise self.protocol_error(passing=True) from None
        self.check_status(response, model)
        if (answer := _json_object(response)) is None:
            raise self.protocol_error()
        return answer

    def check_status(self, response: "httpx.Response", model: str | None) -> None:
        """Raise ``BackendError`` if a response is an HTTP error."""
        if not response.is_error:
            return
        text = response.read().decode(errors="replace")
        detail = (_json_object(response) or {}).get("error") or text or response.reason_phrase
        raise self.http_error(response.status_code, detail, model)


def _api_key() -> str:
    return os.environ.get("OLLAMA_API_KEY", "").strip()


def _json_object(response: "httpx.Response") -> dict[str, Any] | None:
    try:
        body = response.json()
    except (ValueError, RecursionError):
        return None
    return body if isinstance(body, dict) else None
