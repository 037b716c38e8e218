"""The rules that hold for every backend: open once, retry, fit the window, check the answer."""

import threading
import time
from collections.abc import Callable, Collection
from concurrent.futures import FIRST_COMPLETED, Future, InvalidStateError, wait
from contextlib import suppress
from dataclasses import replace
from types import UnionType
from typing import TypeVar

from pytest_execugraph.backends.batching import Batching
from pytest_execugraph.backends.listener import Listener
from pytest_execugraph.base import limits
from pytest_execugraph.base.backend import Backend, ModelInfo, Reply, Request
from pytest_execugraph.base.errors import (
    BackendError,
    ExecuGraphError,
    PluginError,
    TooLargeError,
)

T = TypeVar("T")

PAUSES = (0.25, 0.5, 1.0, 2.0)
# What a chat template adds around the messages, its default system prompt included.
TEMPLATE_TOKENS = 64
SHORTEST_REPLY_TOKENS = 32


class Connection:
    """A backend that is opened when first needed, and whose faults become our errors."""

    def __init__(self, backend: Backend) -> None:
        self._backend = backend
        self._failure: ExecuGraphError | None = None
        self.spec = f"{backend.scheme}:{backend.name}"
        self.opened: ModelInfo | None = None
        self.batches = isinstance(backend, Batching)

    def info(self) -> ModelInfo:
        # Opening can mean a download, so a failure is remembered instead of repeated.
        if self._failure:
            raise self._failure
        if self.opened is None:
            try:
                self.opened = self._with_retries(self._open)
            except ExecuGraphError as error:
                self._failure = error
                raise
        return self.opened

    def count_tokens(self, text: str) -> int:
        self.info()
        return self._call("count_tokens", int, _encodable(text))

    def ask(self, request: Request, more: Callable[[str], bool]) -> Reply:
        """Get one reply. ``more`` sees the whole text of the current try after each piece."""
        request, used = self._fit(request)
        reply = self._with_retries(lambda: self._try(request, more, used))
        if reply.unfinished:
            # Servers also drop the end when a model loops, and that happens again.
            time.sleep(PAUSES[0])
            reply = self._with_retries(lambda: self._try(request, more, used))
        return reply

    def start(self, request: Request, more: Callable[[str], bool]) -> Future[Reply]:
        """Like ``ask``, but beside other requests, if the model has room for several.

        Only ``wait`` is sure to bring the reply on. Cancel the future if it is no longer wanted.
        """
        future: Future[Reply] = Future()
        if self.info().parallel <= 1:
            future.set_result(self.ask(request, more))
        elif self.batches:
            self._start_in_batch(request, more, future)
        else:
            # A daemon, since a silent server must not hold up the exit.
            threading.Thread(target=self._answer, args=(request, more, future), daemon=True).start()
        return future

    def wait(self, futures: Collection[Future[Reply]], seconds: float) -> None:
        """Return once one of the replies is there, or after about that long."""
        end = time.monotonic() + seconds
        if not self.batches:
            wait(futures, seconds, FIRST_COMPLETED)
            return
        while not any(future.done() for future in futures) and time.monotonic() < end:
            self._call("advance", object)

    def close(self) -> None:
        if self.opened is not None and self._failure is None:
            self._failure = BackendError(f"{self.spec} is closed. Make a new connection.")
            self._call("close", object)

    def _open(self) -> ModelInfo:
        info = self._call("open", ModelInfo)
        self._check("open", info, context_tokens=int, parallel=int)
        self._check("open", info, digest=str | None, quantization=str | None)
        return info

    def _answer(self, request: Request, more: Callable[[str], bool], future: Future[Reply]) -> None:
        with suppress(InvalidStateError):  # cancelled meanwhile
            try:
                reply = self.ask(request, lambda text: not future.cancelled() and more(text))
            except BaseException as error:
                future.set_exception(error)
            else:
                future.set_result(reply)

    def _start_in_batch(
        self, request: Request, more: Callable[[str], bool], future: Future[Reply]
    ) -> None:
        request, used = self._fit(request)
        listener = Listener(more)
        inner = self._call("submit", Future, request, listener)

        def pass_on(done: Future[Reply]) -> None:
            if listener.error:
                future.set_exception(listener.error)
            elif not done.cancelled():
                future.set_result(self._tidy(done.result(), listener, used))

        inner.add_done_callback(pass_on)
        future.add_done_callback(lambda _: inner.cancel())

    def _fit(self, request: Request) -> tuple[Request, int]:
        """The request as it can be sent, and the tokens that it takes."""
        request = replace(
            request,
            system=_encodable(request.system),
            prompt=_encodable(request.prompt),
            prefill=_encodable(request.prefill),
        )
        used = sum(map(self.count_tokens, (request.system, request.prompt, request.prefill)))
        window = self.info().context_tokens
        left = window - used - TEMPLATE_TOKENS
        if left < min(request.max_tokens, SHORTEST_REPLY_TOKENS):
            advice = (
                "Use a model with a larger window"
                if window < self._backend.options.context_tokens
                else "Raise synth_context_tokens"
            )
            raise TooLargeError(
                f"The prompt has about {used:,} tokens, which leaves no room for a reply in the "
                f"{window:,}-token window of {self.spec}. {advice}, or split the module."
            )
        return replace(request, max_tokens=min(request.max_tokens, left)), used

    def _try(self, request: Request, more: Callable[[str], bool], prompt_tokens: int) -> Reply:
        listener = Listener(more)
        try:
            reply = self._call("complete", Reply, request, listener)
        finally:
            if listener.error:
                raise listener.error
        self._check("complete", reply, text=str, prompt_tokens=int, completion_tokens=int)
        return self._tidy(reply, listener, prompt_tokens)

    def _tidy(self, reply: Reply, listener: Listener, prompt_tokens: int) -> Reply:
        text = _encodable(reply.text[: limits.REPLY_CHARACTERS])
        if listener.ended or reply.unfinished:
            # A server sends its counts last, so a reply that ends early has none.
            reply = replace(
                reply,
                prompt_tokens=reply.prompt_tokens or prompt_tokens,
                completion_tokens=reply.completion_tokens or self.count_tokens(text),
            )
        too_long = len(reply.text) >= limits.REPLY_CHARACTERS
        return replace(reply, text=text, truncated=reply.truncated or reply.unfinished or too_long)

    def _with_retries(self, action: Callable[[], T]) -> T:
        pauses = iter(PAUSES)
        while True:
            try:
                return action()
            except BackendError as error:
                if not error.passing:
                    raise
                pause = next(pauses, None)
                if pause is None:
                    raise BackendError(f"{error} (Tried {len(PAUSES) + 1} times.)") from error
                self._backend.options.status(f"{self.spec} failed; trying again in {pause:g} s")
                time.sleep(pause)

    def _call(self, method: str, expected: type[T], *arguments: object) -> T:
        try:
            result = getattr(self._backend, method)(*arguments)
        except ExecuGraphError:
            raise
        except (Exception, SystemExit) as error:
            raise self._blame(method, f"raised {type(error).__name__}: {error}") from error
        if not isinstance(result, expected):
            raise self._blame(method, f"returned {type(result).__name__}, not {expected.__name__}")
        return result

    def _check(self, method: str, result: object, **fields: type | UnionType) -> None:
        for field, expected in fields.items():
            if not isinstance(value := getattr(result, field), expected):
                found = f"{type(result).__name__} whose {field} is {type(value).__name__}"
                raise self._blame(method, f"returned a {found}")

    def _blame(self, method: str, what: str) -> PluginError:
        kind = type(self._backend)
        return PluginError(
            f"The backend {kind.__qualname__} from {kind.__module__} failed: {method}() {what}. "
            "Report it to the backend's author, or choose another model with --synth-model."
        )


def _encodable(text: str) -> str:
    """Lone surrogates, from file names or JSON escapes, cannot be sent or saved."""
    return text.encode(errors="replace").decode()
