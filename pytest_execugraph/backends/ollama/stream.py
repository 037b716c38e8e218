"""Reads the answer to a chat request, which is a JSON object on each line.

Ollama's Python client is not used: it cannot ask for the rendered prompt, and it also splits lines
at U+0085, which the server leaves unescaped in a string.
"""

import json
from collections.abc import Generator, Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from pytest_execugraph.backends.ollama.server import OllamaServer

if TYPE_CHECKING:
    import httpx


@dataclass(frozen=True, kw_only=True)
class Chunk:
    """One line of an answer. The last is ``done``, and ``at_limit`` if the tokens ran out."""

    text: str = ""
    thinking: str = ""
    done: bool = False
    at_limit: bool = False
    prompt_tokens: int = 0
    completion_tokens: int = 0
    rendered_prompt: str = ""


def stream_chat(
    server: OllamaServer, client: "httpx.Client", body: dict[str, Any], timeout: float
) -> Generator[Chunk]:
    """Send a chat request and yield its chunks. Any failure becomes a ``BackendError``."""
    import httpx

    try:
        with client.stream("POST", f"{server.url}/api/chat", json=body) as response:
            server.check_status(response, body["model"])
            for line in filter(bytes.strip, _lines(response)):
                fields = json.loads(line.decode(errors="replace"))
                if fields.get("error"):
                    raise server.http_error(-1, fields["error"], body["model"])
                yield _chunk(fields)
    except httpx.ReadTimeout:
        raise server.timeout_error(timeout) from None
    except (httpx.HTTPError, ValueError):
        # A line that is cut in the middle arrives as invalid JSON.
        raise server.disconnect_error() from None
    except (AttributeError, TypeError, RecursionError):
        raise server.protocol_error() from None


def _lines(response: "httpx.Response") -> Iterator[bytes]:
    rest = b""
    for data in response.iter_bytes():
        *lines, rest = (rest + data).split(b"\n")
        yield from lines
    yield rest


def _chunk(fields: dict[str, Any]) -> Chunk:
    message = fields.get("message") or {}
    return Chunk(
        text=str(message.get("content") or ""),
        thinking=str(message.get("thinking") or ""),
        done=bool(fields.get("done")),
        at_limit=fields.get("done_reason") == "length",
        prompt_tokens=int(fields.get("prompt_eval_count") or 0),
        completion_tokens=int(fields.get("eval_count") or 0),
        rendered_prompt=str((fields.get("_debug_info") or {}).get("rendered_template") or ""),
    )
