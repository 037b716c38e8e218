"""Answers requests with one loaded model, several at a time.

Writing a token means reading all the weights, so one batch for four replies costs far less than
four batches.
"""

import abc
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import ExitStack, closing
from dataclasses import replace
from pathlib import Path

import llama_cpp

from pytest_execugraph.backends import sampling
from pytest_execugraph.backends.batching import DistinctRequest
from pytest_execugraph.backends.llamacpp.runtime.chat import ChatFormat
from pytest_execugraph.backends.llamacpp.runtime.context import LlamaContext
from pytest_execugraph.backends.llamacpp.runtime.loading import load
from pytest_execugraph.backends.llamacpp.runtime.model import LlamaModel
from pytest_execugraph.backends.llamacpp.runtime.native import NativeThread
from pytest_execugraph.backends.llamacpp.runtime.reasoning import ReplyDecoder
from pytest_execugraph.backends.llamacpp.runtime.sampler import TokenSampler
from pytest_execugraph.backends.llamacpp.trie import Node, ReplyTrie, TrieCache
from pytest_execugraph.backends.prefill import Continuation
from pytest_execugraph.base.backend import BackendOptions, Reply, Request
from pytest_execugraph.base.errors import TooLargeError

# How many finished replies of a series stay in the cache, for the next ones to branch off from.
_KEPT_REPLIES = 4


class _Generation(abc.ABC):
    """One reply being generated. The model has yet to read the last of its ``tokens``."""

    def __init__(
        self, model: LlamaModel, request: Request, prompt: list[int], text: ReplyDecoder
    ) -> None:
        self._model = model
        self._text = text
        self._max_tokens = request.max_tokens
        self._prompt_tokens = len(prompt)
        # The tokens that were not known beforehand, which are what the reply has cost.
        self._sampled = 0
        self.tokens = list(prompt)
        self.series = request.series if isinstance(request, DistinctRequest) else None
        self.future: Future[Reply] = Future()

    def begin(self) -> bool:
        """Add the tokens that need no model. Return False if it is too early to start."""
        return True

    @abc.abstractmethod
    def sample(self, context: LlamaContext, row: int) -> None:
        """Add the next token. ``row`` is the reply's place in the last batch."""

    @abc.abstractmethod
    def close(self) -> None:
        """Release what the reply holds, once it is finished or cancelled."""

    def _append(self, token: int) -> None:
        """Add a token, and resolve the future if that ends the reply."""
        self.tokens.append(token)
        ended = llama_cpp.llama_vocab_is_eog(self._model.vocabulary, token)
        ended = ended or not self._text.add(token)
        if ended or len(self.tokens) - self._prompt_tokens >= self._max_tokens:
            # A count of 0 would be taken for a missing one.
            counts = self._prompt_tokens, max(self._sampled, 1)
            self.future.set_result(Reply(self._text.text, *counts, truncated=not ended))


class _IndependentGeneration(_Generation):
    """A reply that is sampled by llama.cpp, with no regard to others."""

    def __init__(
        self, model: LlamaModel, request: Request, prompt: list[int], text: ReplyDecoder
    ) -> None:
        super().__init__(model, request, prompt, text)
        self._sampler = TokenSampler(model, request)

    def sample(self, context: LlamaContext, row: int) -> None:
        self._sampled += 1
        self._append(self._sampler.pick(context, row))

    def close(self) -> None:
        self._sampler.close()


class _DistinctGeneration(_Generation):
    """A reply that differs from the others in a trie.

    The tokens that it shares with them are drawn from the trie. The model then reads those like a
    prompt, which is several times faster than writing them, and free if a slot still has them.
    """

    def __init__(
        self,
        model: LlamaModel,
        request: DistinctRequest,
        prompt: list[int],
        text: ReplyDecoder,
        trie: ReplyTrie,
    ) -> None:
        super().__init__(model, request, prompt, text)
        self._trie = trie
        self._resume = request.resume
        self._random = trie.random(request.seed) if request.temperature > 0 else None
        self._leaf: Node | None = None

    def begin(self) -> bool:
        if self._leaf is None:
            self._leaf = self._trie.claim_leaf(self._resume, self._random)
            for node in self._leaf.path() if self._leaf else ():
                if not self.future.done():
                    self._visit(node)
        return self._leaf is not None

    def sample(self, context: LlamaContext, row: int) -> None:
        assert self._leaf
        self._sampled += 1
        logits = context.top_logits(row, sampling.TOP_K)
        self._leaf = self._trie.extend(self._leaf, logits, self._random)
        self._visit(self._leaf)

    def close(self) -> None:
        if self._leaf:
            self._leaf.claimed = False

    def _visit(self, node: Node) -> None:
        length = len(self._text.text)
        self._append(node.token)
        node.piece = self._text.text[length:]
        if self.future.done():
            node.remove()


class LlamaEngine:
    """A loaded model. ``window`` is its size in tokens, and ``slots`` its most replies at once."""

    def __init__(self, path: Path, options: BackendOptions) -> None:
        self._options = options
        # Replies wait until a slot is free, and are then active under the slot's number.
        self._waiting: list[_Generation] = []
        self._active: dict[int, _Generation] = {}
        # The idle slots that still hold a finished reply, oldest first, each with its series.
        self._finished: dict[int, int] = {}
        self._tries = TrieCache()
        with ExitStack() as stack:
            thread = stack.enter_context(closing(NativeThread()))
            self.model, self._context = load(path, options, thread)
            stack.callback(self.model.close)
            stack.callback(self._context.close)
            self.window = min(options.context_tokens, self.model.trained_window)
            self.slots = self._context.slots
            self._chat = ChatFormat(self.model)
            self._resources = stack.pop_all()
        if not self.model.chat_template:
            options.say(f"{path.name} has no chat template, so prompts go in as plain text")

    def submit(self, request: Request, more: Callable[[str], bool]) -> Future[Reply]:
        """Queue a request. Raises ``TooLargeError`` if its prompt fills the window."""
        prefill = request.prefill if request.schema is None else ""
        answer = Continuation(prefill, more, hold_back=self._chat.ends_inside_token(prefill))
        prompt = self._chat.tokens(request.system, request.prompt, answer.sent)
        text = ReplyDecoder(self.model, answer, more)
        if len(prompt) >= self.window:
            raise TooLargeError(
                f"The prompt has {len(prompt):,} tokens, and the model's window {self.window:,}. "
                "Raise synth_context_tokens, or split the module."
            )
        request = replace(request, max_tokens=min(request.max_tokens, self.window - len(prompt)))
        if isinstance(request, DistinctRequest):
            trie = self._tries.get((request.series, *prompt), request.temperature)
            self._waiting.append(_DistinctGeneration(self.model, request, prompt, text, trie))
        else:
            self._waiting.append(_IndependentGeneration(self.model, request, prompt, text))
        return self._waiting[-1].future

    def advance(self) -> None:
        """Free the slots of finished replies, start waiting ones, and add a token to each."""
        for slot, generation in list(self._active.items()):
            if generation.future.done():
                self._active.pop(slot).close()
                if generation.series is not None:
                    self._finished[slot] = generation.series
        for generation in list(self._waiting):
            idle = set(range(self.slots)) - set(self._active)
            if not generation.future.done() and not (idle and generation.begin()):
                continue
            if generation.future.done():  # cancelled while it waited, or ended without the model
                generation.close()
            else:
                self._start(generation, idle)
            self._waiting.remove(generation)
        batch = [(slot, self._active[slot].tokens[-1]) for slot in sorted(self._active)]
        if batch:
            self._context.decode(batch, logits=True)
        for row, (slot, _) in enumerate(batch):
            self._active[slot].sample(self._context, row)

    def _start(self, generation: _Generation, idle: set[int]) -> None:
        """Give a reply one of the idle slots, and empty the others that are of no more use."""
        same = [slot for slot, series in self._finished.items() if series == generation.series]
        kept = same[-_KEPT_REPLIES:]
        if idle <= set(kept):
            del kept[0]
        self._finished = {slot: self._finished[slot] for slot in kept}
        # The last token goes into the next batch, which yields logits.
        known = generation.tokens[:-1]
        slot = self._context.read_prompt(known, idle - set(kept), self._options.status)
        self._active[slot] = generation

    def close(self) -> None:
        for generation in (*self._waiting, *self._active.values()):
            generation.close()
        self._resources.close()
