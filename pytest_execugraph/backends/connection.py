"""What holds for every backend: open once, retry, fit the window, and check the answer."""

import math
import time
from collections.abc import Callable, Collection
from concurrent.futures import FIRST_COMPLETED, Future, InvalidStateError, wait
from contextlib import suppress
from dataclasses import replace
from functools import partial
from threading import Thread
from types import UnionType
from typing import TypeVar

from pytest_execugraph.backends.batching import BatchingBackend
from pytest_execugraph.backends.reading_speed import ReadingSpeed
from pytest_execugraph.backends.retry_after import seconds_to_wait
from pytest_execugraph.backends.thinking import starts_with_thinking
from pytest_execugraph.base import limits
from pytest_execugraph.base.backend import Backend, ModelInfo, Reply, Request, Thought
from pytest_execugraph.base.errors import BackendError, ExecuGraphError, PluginError, TooLargeError

T = TypeVar("T")
# Takes the whole text of a reply so far, and returns False to stop the reply there.
# While the model thinks apart from the text, it gets the whole `Thought` so far instead.
_WantsMore = Callable[[str], bool]

# The seconds to wait before each new try, after a temporary failure.
RETRY_PAUSES = (0.25, 0.5, 1.0, 2.0)
_SHORTEST_REPLY_TOKENS = 32
_SAMPLE_PROMPT = "Go on counting: " + ", ".join(map(str, range(40)))


class _ReplyListener:
    """The callback that a backend passes each piece of a reply to, during one try.

    It gives the caller's ``more`` the whole text so far, and stops a reply that is too long.
    """

    def __init__(self, more: _WantsMore, on_first_piece: Callable[[], None]) -> None:
        self._more = more
        self._on_first_piece = on_first_piece
        self._text = ""
        # None if the model has sent no thought, not even an empty one.
        self.thought: Thought | None = None
        self.stopped = False
        self.error: Exception | None = None

    def __call__(self, piece: str) -> bool:
        if self.stopped or not (piece or isinstance(piece, Thought)):
            return not self.stopped
        if not self._text and self.thought is None:
            self._on_first_piece()
        so_far: str
        if isinstance(piece, Thought):
            so_far = self.thought = Thought((self.thought or "") + piece)
        else:
            so_far = self._text = self._text + piece
        try:
            self.stopped = len(so_far) >= limits.REPLY_CHARACTERS or not self._more(so_far)
        except Exception as error:
            # Kept aside, or the backend would be blamed for the caller's exception.
            self.error, self.stopped = error, True
        return not self.stopped


class Connection:
    """A backend that is opened when first needed.

    Any method may raise ``BackendError`` for an outage, and ``PluginError`` if the backend
    misbehaves.

    ``spec`` is the model's ``SCHEME:NAME``, and ``opened`` its description once it is open.
    ``batches`` is True if parallel replies are generated together, and only during ``wait``.
    """

    def __init__(self, backend: Backend) -> None:
        self._backend = backend
        self._failure: ExecuGraphError | None = None
        self._speed = ReadingSpeed()
        self._thinks = False  # True once a reply has shown it
        self.spec = f"{backend.scheme}:{backend.name}"
        self.opened: ModelInfo | None = None
        self.batches = isinstance(backend, BatchingBackend)

    def info(self) -> ModelInfo:
        """Open the backend if necessary, and return the model's description."""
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
        """Return the length of a text in tokens. This opens the backend."""
        self.info()
        return self._call("count_tokens", int, _encodable(text))

    @property
    def measured_speed(self) -> float | None:
        """Like ``reading_speed``, but from the requests so far alone."""
        return self._speed.tokens_per_second

    def reading_speed(self) -> float | None:
        """Return the tokens of a prompt that the model reads in a second, if that is known.

        A model in this process is asked a question to find out. A server is sent nothing extra.
        """
        if self._speed.tokens_per_second is None and self.batches:
            self.ask(Request(prompt=_SAMPLE_PROMPT, max_tokens=1), lambda text: False)
        return self._speed.tokens_per_second

    def ask(self, request: Request, more: _WantsMore, deadline: float = math.inf) -> Reply:
        """Return one reply, trying again after a temporary failure.

        After each piece, ``more`` gets the whole text of the current try, and may return False to
        stop it. Raises ``TooLargeError`` if the prompt leaves no room for a reply.

        A server that asks for a wait past ``deadline``, a ``time.monotonic()``, is an outage.
        """
        request, prompt_tokens = self._fit(request)
        complete = partial(self._complete, request, more, prompt_tokens)
        reply = self._with_retries(complete, deadline)
        if reply.unfinished:
            # Only one more try: servers also drop the end when a model loops, which would recur.
            time.sleep(RETRY_PAUSES[0])
            reply = self._with_retries(complete, deadline)
        return reply

    def start(
        self, request: Request, more: _WantsMore, deadline: float = math.inf
    ) -> Future[Reply]:
        """Like ``ask``, but in parallel with other requests if the model supports that.

        The reply may make no progress until ``wait`` is called. Cancel the future if it is no
        longer wanted.
        """
        future: Future[Reply] = Future()
        if self.info().parallel <= 1:
            future.set_result(self.ask(request, more, deadline))
        elif self.batches:
            self._start_in_batch(request, more, future)
        else:
            # A daemon, since a silent server must not hold up the exit.
            arguments = request, more, deadline, future
            Thread(target=self._ask_in_thread, args=arguments, daemon=True).start()
        return future

    def wait(self, futures: Collection[Future[Reply]], seconds: float) -> None:
        """Return once one of the replies is finished, or after about ``seconds``."""
        if not self.batches:
            wait(futures, seconds, FIRST_COMPLETED)
            return
        deadline = time.monotonic() + seconds
        while not any(future.done() for future in futures) and time.monotonic() < deadline:
            self._call("advance", object)

    def close(self) -> None:
        """Close the backend if it is open. After that, any use of it raises."""
        if self.opened is not None and self._failure is None:
            self._failure = BackendError(f"{self.spec} is closed. Make a new connection.")
            self._call("close", object)

    def _open(self) -> ModelInfo:
        info = self._call("open", ModelInfo)
        self._check_fields("open", info, context_tokens=int, parallel=int)
        self._check_fields("open", info, digest=str | None, quantization=str | None)
        return info

    def _ask_in_thread(
        self, request: Request, more: _WantsMore, deadline: float, future: Future[Reply]
    ) -> None:
        with suppress(InvalidStateError):  # cancelled meanwhile
            try:
                reply = self.ask(
                    request, lambda text: not future.cancelled() and more(text), deadline
                )
            except BaseException as error:
                future.set_exception(error)
            else:
                future.set_result(reply)

    def _start_in_batch(self, request: Request, more: _WantsMore, future: Future[Reply]) -> None:
        """Submit a request to a batching backend, and tie its future to the caller's."""
        request, prompt_tokens = self._fit(request)
        listener = _ReplyListener(more, self._speed.stopwatch(request, prompt_tokens))
        submitted = self._call("submit", Future, request, listener)

        def pass_on(done: Future[Reply]) -> None:
            if listener.error:
                future.set_exception(listener.error)
            elif not done.cancelled():
                future.set_result(self._finish(done.result(), listener, prompt_tokens))

        submitted.add_done_callback(pass_on)
        future.add_done_callback(lambda _: submitted.cancel())

    def _fit(self, request: Request) -> tuple[Request, int]:
        """Return the request with ``max_tokens`` cut to fit the window, and its prompt's tokens."""
        request = replace(
            request,
            system=_encodable(request.system),
            prompt=_encodable(request.prompt),
            prefill=_encodable(request.prefill),
        )
        used = sum(map(self.count_tokens, (request.system, request.prompt, request.prefill)))
        window = self.info().context_tokens
        left = window - used - limits.CHAT_TEMPLATE_TOKENS
        if left < min(request.max_tokens, _SHORTEST_REPLY_TOKENS):
            advice = "Raise synth_context_tokens"
            if window < self._backend.options.context_tokens:
                advice = "Use a model with a larger window"
            raise TooLargeError(
                f"The prompt has about {used:,} tokens, which leaves no room for a reply in the "
                f"{window:,}-token window of {self.spec}. {advice}, or split the module."
            )
        # Servers count thinking against the same limit as the answer.
        wanted = request.max_tokens + (limits.THINKING_TOKENS if self._thinks else 0)
        return replace(request, max_tokens=min(wanted, left)), used

    def _complete(self, request: Request, more: _WantsMore, prompt_tokens: int) -> Reply:
        """Ask the backend once. An exception from ``more`` takes precedence over its result."""
        listener = _ReplyListener(more, self._speed.stopwatch(request, prompt_tokens))
        try:
            reply = self._call("complete", Reply, request, listener)
        finally:
            if listener.error:
                raise listener.error
        self._check_fields("complete", reply, text=str, prompt_tokens=int, completion_tokens=int)
        return self._finish(reply, listener, prompt_tokens)

    def _finish(self, reply: Reply, listener: _ReplyListener, prompt_tokens: int) -> Reply:
        """Cut a reply to the length limit, fill in missing counts, and set ``truncated``."""
        text = _encodable(reply.text[: limits.REPLY_CHARACTERS])
        thought = _encodable(listener.thought or "")
        if listener.thought is not None or starts_with_thinking(text):
            self._thinks = True
        if listener.stopped or reply.unfinished:
            # A server sends its counts last, so a reply that ends early has none.
            reply = replace(
                reply,
                prompt_tokens=reply.prompt_tokens or prompt_tokens,
                completion_tokens=reply.completion_tokens or self.count_tokens(thought + text),
            )
        too_long = max(len(reply.text), len(thought)) >= limits.REPLY_CHARACTERS
        return replace(reply, text=text, truncated=reply.truncated or reply.unfinished or too_long)

    def _with_retries(self, action: Callable[[], T], deadline: float = math.inf) -> T:
        """Call ``action``, and again after each pause while it fails with a temporary error."""
        pauses = iter(RETRY_PAUSES)
        while True:
            try:
                return action()
            except BackendError as error:
                if not error.passing:
                    raise
                pause = next(pauses, None)
                if pause is None:
                    raise BackendError(f"{error} (Tried {len(RETRY_PAUSES) + 1} times.)") from error
                pause = max(pause, self._requested_pause(error, deadline))
                self._backend.options.status(f"{self.spec} failed; trying again in {pause:g} s")
                time.sleep(pause)

    def _requested_pause(self, error: BackendError, deadline: float) -> float:
        """Return the seconds that a server wants to be left alone. Raise if they are too many."""
        seconds = seconds_to_wait(error.retry_after)
        if not seconds:
            return 0.0
        shown = f"{math.ceil(seconds):,} s"
        allowed = {
            "synth_model_timeout": self._backend.options.timeout,
            "--synth-budget": deadline - time.monotonic(),
        }
        for setting, most in allowed.items():
            if seconds > most:
                raise BackendError(
                    f"{error} It asks for a wait of {shown}, which is more than {setting} allows."
                    " Raise that, or try again later."
                ) from error
        self._backend.options.say(f"{self.spec} is busy, and asks for a wait of {shown}")
        return seconds

    def _call(self, method: str, expected: type[T], *arguments: object) -> T:
        """Call a backend's method. A stray exception or a wrong type becomes a ``PluginError``."""
        try:
            result = getattr(self._backend, method)(*arguments)
        except ExecuGraphError:
            raise
        except (Exception, SystemExit) as error:
            raise self._plugin_error(method, f"raised {type(error).__name__}: {error}") from error
        if not isinstance(result, expected):
            what = f"returned {type(result).__name__}, not {expected.__name__}"
            raise self._plugin_error(method, what)
        return result

    def _check_fields(self, method: str, result: object, **fields: type | UnionType) -> None:
        """Raise ``PluginError`` unless each named field of ``result`` has the given type."""
        for field, expected in fields.items():
            value = getattr(result, field)
            if not isinstance(value, expected):
                found = f"{type(result).__name__} whose {field} is {type(value).__name__}"
                raise self._plugin_error(method, f"returned a {found}")

    def _plugin_error(self, method: str, what: str) -> PluginError:
        """Return an error that names the backend, and says ``what`` its method did wrong."""
        kind = type(self._backend)
        return PluginError(
            f"The backend {kind.__qualname__} from {kind.__module__} failed: {method}() {what}. "
            "Report it to the backend's author, or choose another model with --synth-model."
        )


def _encodable(text: str) -> str:
    """Replace lone surrogates (from file names or JSON escapes), which cannot be sent or saved."""
    return text.encode(errors="replace").decode()
