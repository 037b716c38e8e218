"""Answers requests with one loaded model, several at a time.

Writing a token means reading all the weights, so one batch for four replies costs far less than
four batches.
"""

import codecs
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import ExitStack, closing
from pathlib import Path

import llama_cpp

from pytest_execugraph.backends.cpus import share_of_cpus
from pytest_execugraph.backends.llama.chat import ChatFormat
from pytest_execugraph.backends.llama.context import Context
from pytest_execugraph.backends.llama.model import Model
from pytest_execugraph.backends.llama.native import NativeThread
from pytest_execugraph.backends.llama.sampler import Sampler
from pytest_execugraph.backends.prefill import Continuation
from pytest_execugraph.base.backend import BackendOptions, Reply, Request
from pytest_execugraph.base.errors import TooLargeError

_SLOTS = 16


class _Writer:
    """One reply in the making. ``token`` is its latest, which the model has yet to read."""

    def __init__(
        self, model: Model, request: Request, prompt: list[int], text: Continuation, room: int
    ) -> None:
        self._model = model
        self._text = text
        self._room = room
        self._count = 0
        self._decoder = codecs.getincrementaldecoder("utf-8")("replace")
        self.sampler = Sampler(model, request)
        self.prompt = prompt
        self.token = prompt[-1]
        self.future: Future[Reply] = Future()

    def take(self, token: int) -> None:
        self.token = token
        self._count += 1
        ended = llama_cpp.llama_vocab_is_eog(self._model.vocabulary, token)
        ended = ended or not self._text.add(self._decoder.decode(self._model.piece(token)))
        if ended or self._count >= self._room:
            reply = Reply(self._text.text, len(self.prompt), self._count, truncated=not ended)
            self.future.set_result(reply)


class Engine:
    def __init__(self, path: Path, options: BackendOptions) -> None:
        self._options = options
        self._waiting: deque[_Writer] = deque()
        self._active: dict[int, _Writer] = {}
        with ExitStack() as stack:
            thread = stack.enter_context(closing(NativeThread()))
            self.model = stack.enter_context(closing(Model(path, thread)))
            self.window = min(options.context_tokens, self.model.trained_window)
            # A recurrent state cannot be shared up to a given token.
            self.slots = 1 if self.model.recurrent else options.parallel or _SLOTS
            self._chat = ChatFormat(self.model)
            threads = share_of_cpus(options.worker, options.workers)
            context = Context(self.model, self.slots, threads, thread)
            self._context = stack.enter_context(closing(context))
            self._resources = stack.pop_all()
        if not self.model.chat_template:
            options.say(f"{path.name} has no chat template, so prompts go in as plain text")

    def submit(self, request: Request, more: Callable[[str], bool]) -> Future[Reply]:
        prefill = request.prefill if request.schema is None else ""
        text = Continuation(prefill, more, hold_back=self._chat.ends_inside_token(prefill))
        prompt = self._chat.tokens(request.system, request.prompt, text.sent)
        if len(prompt) >= self.window:
            raise TooLargeError(
                f"The prompt has {len(prompt):,} tokens, and the model's window {self.window:,}. "
                "Raise synth_context_tokens, or split the module."
            )
        room = min(request.max_tokens, self.window - len(prompt))
        self._waiting.append(_Writer(self.model, request, prompt, text, room))
        return self._waiting[-1].future

    def advance(self) -> None:
        for slot, writer in list(self._active.items()):
            if writer.future.done():
                self._active.pop(slot).sampler.close()
        while self._waiting and (idle := set(range(self.slots)) - set(self._active)):
            writer = self._waiting[0]
            if writer.future.done():
                writer.sampler.close()
            else:
                slot = self._context.read(writer.prompt[:-1], idle, self._options.status)
                self._active[slot] = writer
            self._waiting.popleft()
        if writers := sorted(self._active.items()):
            self._context.extend([(slot, writer.token) for slot, writer in writers])
        for row, (_, writer) in enumerate(writers):
            writer.take(writer.sampler.pick(self._context, row))

    def close(self) -> None:
        for writer in (*self._waiting, *self._active.values()):
            writer.sampler.close()
        self._resources.close()
