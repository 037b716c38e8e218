"""Reads a chat completion, streamed or whole, into a reply."""

import json
import time
from collections.abc import Callable, Iterator
from itertools import chain
from typing import Any

import httpx

from execugraph_openai.masking import MaskedStream
from execugraph_openai.server import OpenAIServer, read_start
from pytest_execugraph import Reply, Thought

# A reply of 200,000 characters may come on one line, and JSON takes up to 12 bytes for each.
_LINE_BYTES = 2_410_000


def read_reply(
    server: OpenAIServer, response: httpx.Response, more: Callable[[str], bool]
) -> Reply:
    """Pass on each piece of text or thought, until ``more`` returns False or the stream ends."""
    mask = MaskedStream(server.key)
    text, count = "", 0
    usage: dict[str, Any] = {}
    finish = None
    last_piece_at = time.monotonic()
    for event in _events(server, response):
        usage = event.get("usage") or usage
        for choice in event.get("choices") or []:
            finish = choice.get("finish_reason") or finish
            for piece in _pieces(choice.get("delta") or choice.get("message") or {}):
                count, last_piece_at = count + 1, time.monotonic()
                if not isinstance(piece, Thought):
                    piece = mask.feed(piece)
                    text += piece
                if not more(piece):
                    # A reply that was not streamed is one piece, and has come with its counts.
                    return Reply(text, *_counts(usage, count))
        # The client's timeout is per read, and keep-alive messages would reset it forever.
        if time.monotonic() - last_piece_at > server.timeout:
            raise server.timeout_error(server.timeout)
    if not count and not finish:
        raise server.error("streamed no reply. See its log", passing=True)
    if (usage.get("completion_tokens_details") or {}).get("reasoning_tokens"):
        more(Thought())  # OpenAI's own models show their thinking only in this count.
    return Reply(
        text + mask.held,
        *_counts(usage, count),
        truncated=finish in ("length", "content_filter"),
        unfinished=not finish,
    )


def _counts(usage: dict[str, Any], pieces: int) -> tuple[int, int]:
    """Return the tokens of the prompt and of the reply. A piece is about a token."""
    return usage.get("prompt_tokens") or 0, usage.get("completion_tokens") or pieces


def _pieces(message: dict[str, Any]) -> Iterator[str]:
    """Yield the thought and the text in a message, or in a part of one."""
    # Servers differ in the name, and some send the same thought under both.
    if thought := message.get("reasoning_content") or message.get("reasoning"):
        yield Thought(thought)
    content = message.get("content")
    # Mistral's thinking models send a list of typed parts.
    for part in content if isinstance(content, list) else [{"text": content}]:
        if text := part.get("text"):
            yield text
        elif part.get("type") == "thinking":
            yield Thought()


def _events(server: OpenAIServer, response: httpx.Response) -> Iterator[dict[str, Any]]:
    """Yield the JSON object of each server-sent event, and an empty one for any other line.

    A response that is not streamed is one event. Raises ``BackendError`` for an error.
    """
    chunks = response.iter_bytes()
    first = next(chunks, b"")
    chunks = chain([first], chunks)
    if first.lstrip().startswith(b"{"):
        yield _event(server, read_start(chunks, _LINE_BYTES).decode(errors="replace"))
        return
    for line in _lines(server, chunks):
        field, _, data = line.partition(":")
        if data.strip() == "[DONE]":
            return
        is_event = field in ("data", "error") and data.strip()
        yield _event(server, data, failed=field == "error") if is_event else {}


def _event(server: OpenAIServer, data: str, *, failed: bool = False) -> dict[str, Any]:
    try:
        event = json.loads(data)
    except (ValueError, RecursionError):
        event = data
    if failed or not isinstance(event, dict) or event.get("error"):
        raise server.error(f"broke off with: {server.quote(event)}. See its log", passing=True)
    return event


def _lines(server: OpenAIServer, chunks: Iterator[bytes]) -> Iterator[str]:
    """Yield the lines of an event stream. Each CR or LF ends one, and nothing else does.

    httpx's own ``iter_lines`` would also split at U+2028, and hold a line of any length.
    """
    rest = b""
    for chunk in chunks:
        *lines, rest = (rest + chunk.replace(b"\r", b"\n")).split(b"\n")
        yield from (line.decode(errors="replace") for line in lines)
        if len(rest) > _LINE_BYTES:
            raise server.error(
                f"sent a line of more than {_LINE_BYTES:,} bytes, so it was cut off."
                " Check OPENAI_BASE_URL, and see its log"
            )
    yield rest.decode(errors="replace")
