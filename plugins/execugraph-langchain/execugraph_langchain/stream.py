"""Reads a chat model's chunks into a reply."""

import time
from collections.abc import Callable, Generator
from contextlib import closing
from queue import Empty, Queue
from threading import Event, Thread
from typing import TYPE_CHECKING

from execugraph_langchain.masking import masked
from pytest_execugraph import Reply, Request, Thought

if TYPE_CHECKING:
    from langchain_core.language_models import BaseChatModel
    from langchain_core.messages import AIMessageChunk

# Where providers say why a reply ended, and their words for one that was cut off.
_FINISH_KEYS = ("normalized_finish_reason", "finish_reason", "stop_reason", "done_reason")
_CUT_OFF = {"length", "max_tokens", "content_filter"}
# Any stream may open with a few empty chunks. More are thinking, whose text LangChain has dropped.
_OPENING_CHUNKS = 3


class SilenceError(Exception):
    """The model sent no text and no thought for too long."""


def read_reply(
    model: "BaseChatModel", request: Request, more: Callable[[str], bool], timeout: float
) -> Reply:
    """Pass on each piece of text or thought, until ``more`` returns False or the stream ends.

    Raises ``SilenceError`` after ``timeout`` seconds without one, or whatever the provider does.
    """
    text, finish = "", ""
    pieces = empty = prompt_tokens = completion_tokens = 0
    deadline = time.monotonic() + timeout
    with closing(_chunks(model, request, lambda: deadline - time.monotonic())) as chunks:
        for chunk in chunks:
            reasons = filter(None, map(chunk.response_metadata.get, _FINISH_KEYS))
            finish = str(next(reasons, finish)).lower()
            if usage := chunk.usage_metadata:
                prompt_tokens += usage["input_tokens"]
                completion_tokens += usage["output_tokens"]
            piece = _piece(chunk)
            if piece is None and not (text or finish):
                empty += 1
                if _OPENING_CHUNKS < empty <= request.max_tokens:
                    piece = Thought()
            if piece is None:
                continue
            pieces, deadline = pieces + 1, time.monotonic() + timeout
            if not isinstance(piece, Thought):
                text += piece
            if not more(piece):
                return Reply(masked(text), prompt_tokens)
    if not pieces and not finish:
        raise ConnectionError("the stream ended with no reply")
    truncated = finish in _CUT_OFF
    return Reply(masked(text), prompt_tokens, completion_tokens or pieces, truncated, not finish)


def _piece(chunk: "AIMessageChunk") -> str | None:
    """Return the text or the thought in a chunk, or None if it has neither."""
    if chunk.text:
        return str(chunk.text)
    for block in chunk.content_blocks:
        if block["type"] == "reasoning":
            return Thought(block.get("reasoning") or "")
    # Some models show their thinking only in this count.
    if chunk.usage_metadata and chunk.usage_metadata.get("output_token_details", {}).get(
        "reasoning"
    ):
        return Thought()
    return None


def _chunks(
    model: "BaseChatModel", request: Request, seconds_left: Callable[[], float]
) -> "Generator[AIMessageChunk]":
    """Yield the model's chunks. Closing the generator hangs up at the next one.

    A thread reads them, since a provider's own timeout is per read, if it has one, and keep-alive
    messages would reset it forever.
    """
    from langsmith import tracing_context

    messages = [("system", request.system)] if request.system else []
    messages.append(("user", request.prompt))
    queue: Queue[AIMessageChunk | Exception | None] = Queue()
    unwanted = Event()

    def read() -> None:
        try:
            # LangSmith would upload the user's code.
            with tracing_context(enabled=False):
                for chunk in model.stream(messages):
                    if unwanted.is_set():
                        break
                    queue.put(chunk)
        except Exception as error:
            queue.put(error)
        queue.put(None)

    # A daemon, since a silent provider must not hold up the exit.
    Thread(target=read, daemon=True).start()
    try:
        while (seconds := seconds_left()) > 0:
            item = queue.get(timeout=seconds)
            if item is None:
                return
            if isinstance(item, Exception):
                raise item
            yield item
    except Empty:
        pass
    finally:
        unwanted.set()
    raise SilenceError
