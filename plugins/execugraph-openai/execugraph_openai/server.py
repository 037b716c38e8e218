"""HTTP requests to the server that the environment names, and what their failures mean."""

import ipaddress
import json
import os
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from typing import Any

import httpx

from execugraph_openai.masking import masked
from pytest_execugraph import BackendError

_EXAMPLE = "such as http://127.0.0.1:8080/v1"
_PASSING_STATUSES = {408, 429, 500, 502, 503, 504}
_CONNECT_SECONDS = 5.0
_LISTING_SECONDS = 30.0
_LISTING_BYTES = 20_000_000
_ERROR_BYTES = 64_000


class StatusError(BackendError):
    """An HTTP error. ``complaint`` is its body, as JSON or text, and not masked."""

    status: int
    complaint: object


class OpenAIServer:
    """A client for the server. ``address`` is its URL without any secret, for messages."""

    def __init__(self, timeout: float) -> None:
        url = _base_url()
        self.address = str(url.copy_with(userinfo=b"", query=None)).rstrip("/")
        self.key = os.environ.get("OPENAI_API_KEY", "").strip()
        if not (self.key.isascii() and self.key.isprintable()):
            raise BackendError("OPENAI_API_KEY has a character that no key has. Set it again.")
        self.timeout = timeout
        self._answered = False
        self._client = httpx.Client(
            base_url=url,
            headers={"Authorization": f"Bearer {self.key}"} if self.key else None,
            # httpx would send even 127.0.0.1 through HTTP_PROXY.
            trust_env=not _is_loopback(url.host),
        )

    def models(self) -> dict[str, dict[str, Any]]:
        """Return the entries of the server's model list, by their ids. There may be none."""
        with self._request("GET", "models", None, min(self.timeout, _LISTING_SECONDS)) as response:
            try:
                listing = json.loads(read_start(response.iter_bytes(), _LISTING_BYTES))
                return {str(model["id"]): model for model in listing["data"] or []}
            except (KeyError, TypeError, ValueError, RecursionError):
                return {}

    def chat(self, body: dict[str, Any]) -> AbstractContextManager[httpx.Response]:
        """Start a completion. Leaving the block hangs up, which stops the model."""
        return self._request("POST", "chat/completions", body, self.timeout)

    def error(self, what: str, *, passing: bool = False) -> BackendError:
        """Return an error that says ``what`` the server did, with the API key masked."""
        message = masked(f"The server at {self.address} {what}.", self.key)
        return BackendError(message, passing=passing)

    def timeout_error(self, timeout: float) -> BackendError:
        return self.error(f"was silent for {timeout:g} s. Restart it, or raise synth_model_timeout")

    def quote(self, complaint: object) -> str:
        """Return the message in a server's JSON or text, as one short line."""
        match complaint:
            case {"error": inner} | {"message": inner} | {"detail": inner}:
                return self.quote(inner)
            case [only]:
                return self.quote(only)
        # Masked before it is cut, which could leave half a key.
        return " ".join(masked(str(complaint), self.key).split())[:300].rstrip(".")

    def close(self) -> None:
        self._client.close()

    @contextmanager
    def _request(
        self, method: str, path: str, body: object, timeout: float
    ) -> Iterator[httpx.Response]:
        """Yield a successful response, unread. Any HTTP failure becomes a ``BackendError``."""
        limit = httpx.Timeout(timeout, connect=min(timeout, _CONNECT_SECONDS))
        try:
            with self._client.stream(method, path, json=body, timeout=limit) as response:
                self._answered = True
                if not response.is_success:
                    raise self._http_error(response)
                yield response
        except httpx.ReadTimeout:
            raise self.timeout_error(timeout) from None
        except httpx.HTTPError:
            # A server that has answered before may be restarting.
            advice = "Start it, or check OPENAI_BASE_URL"
            raise self.error(f"does not answer. {advice}", passing=self._answered) from None

    def _http_error(self, response: httpx.Response) -> StatusError:
        """Return the error for an unsuccessful status, with the server's message and advice."""
        status = response.status_code
        body = read_start(response.iter_bytes(), _ERROR_BYTES)
        try:
            complaint = json.loads(body)
        except (ValueError, RecursionError):
            complaint = body.decode(errors="replace") or response.reason_phrase
        if status in (401, 403):
            advice = "Check OPENAI_API_KEY"
        elif status == 404 or response.is_redirect:
            advice = f"Check the model's name, and OPENAI_BASE_URL, {_EXAMPLE}"
        elif status == 429:
            advice = "Check your quota, or lower synth_parallel"
        else:
            advice = "See the server's log"
        error = StatusError(
            str(self.error(f"answered with error {status}: {self.quote(complaint)}. {advice}")),
            passing=status in _PASSING_STATUSES,
            retry_after=response.headers.get("Retry-After", ""),
        )
        error.status, error.complaint = status, complaint
        return error


def read_start(chunks: Iterator[bytes], limit: int) -> bytes:
    """Return the first ``limit`` bytes of a body. httpx would read one of any length."""
    body = bytearray()
    for chunk in chunks:
        body += chunk
        if len(body) >= limit:
            break
    return bytes(body[:limit])


def _base_url() -> httpx.URL:
    """Return OPENAI_BASE_URL. It has no default, so that code goes only where it is sent."""
    try:
        url = httpx.URL(os.environ.get("OPENAI_BASE_URL", "").strip())
    except httpx.InvalidURL:
        url = httpx.URL()
    if url.scheme not in ("http", "https") or not url.host:
        raise BackendError(f"OPENAI_BASE_URL names no server. Set it to an address {_EXAMPLE}.")
    return url


def _is_loopback(host: str) -> bool:
    """Return True if a host name or IP address stands for this machine."""
    try:
        address = ipaddress.ip_address(host)
    except ValueError:
        return host == "localhost" or host.endswith(".localhost")
    return address.is_loopback or address.is_unspecified
