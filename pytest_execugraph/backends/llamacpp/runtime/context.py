"""The model's KV cache: a sequence of tokens for each slot, kept from one request to the next.

Slots share one pool of cells, so a prompt that several of them start with is held and read once.
"""

import ctypes
from collections.abc import Callable, Collection, Sequence

import llama_cpp
import numpy

from pytest_execugraph import BackendError
from pytest_execugraph.backends.llamacpp.runtime.model import LlamaModel
from pytest_execugraph.backends.llamacpp.runtime.native import NativeThread, first_error

_BATCH = 128
# The cache is allocated and zeroed up front, at 192 KiB a token for SmolLM2-1.7B.
_FIRST_CAPACITY = 2048
_NO_ROOM = 1  # what llama_decode returns if the cache is full


class LlamaContext:
    """A llama.cpp context with a slot for each parallel reply. It grows when it is full."""

    def __init__(self, model: LlamaModel, slots: int, threads: int, thread: NativeThread) -> None:
        self._model = model
        self._threads = threads
        self._thread = thread
        self._abort = llama_cpp.ggml_abort_callback(lambda data: thread.interrupted)
        self._batch = llama_cpp.llama_batch_init(_BATCH, 0, 1)
        self._tokens: list[list[int]] = [[] for _ in range(slots)]
        self._capacity = _FIRST_CAPACITY
        self.handle = self._create(self._capacity)

    def read_prompt(
        self, prompt: Sequence[int], idle: Collection[int], status: Callable[[str], None]
    ) -> int:
        """Put a prompt into an idle slot, evaluating only what no slot has yet. Return the slot.

        The other idle slots are emptied, since every cell in use slows every later token.
        """
        lengths = [_common_prefix_length(tokens, prompt) for tokens in self._tokens]
        shared, source = max((length, slot) for slot, length in enumerate(lengths))
        slot = source if source in idle else min(idle)
        for other in idle:
            self._truncate(other, shared if other == source else 0)
        if slot != source:
            memory = llama_cpp.llama_get_memory(self.handle)
            llama_cpp.llama_memory_seq_cp(memory, source, slot, 0, shared)
            self._tokens[slot] = list(prompt[:shared])
        known = len(self._tokens[slot])
        for start in range(known, len(prompt), _BATCH):
            if start > known:
                status(f"reading the prompt: {start} of {len(prompt)} tokens")
            self.decode([(slot, token) for token in prompt[start : start + _BATCH]], logits=False)
        return slot

    def top_logits(self, row: int, count: int) -> list[tuple[int, float]]:
        """Return the likeliest next tokens for a row of the last batch, best first, with logits."""
        size = llama_cpp.llama_vocab_n_tokens(self._model.vocabulary)
        logits = numpy.ctypeslib.as_array(llama_cpp.llama_get_logits_ith(self.handle, row), (size,))
        best = numpy.argpartition(logits, -min(count, size))[-count:]
        pairs = zip(best.tolist(), logits[best].tolist(), strict=True)
        return sorted(pairs, key=lambda pair: (-pair[1], pair[0]))

    def close(self) -> None:
        # On the native thread, since a second Ctrl-C can leave a batch running.
        self._thread.run(llama_cpp.llama_free, self.handle)
        llama_cpp.llama_batch_free(self._batch)

    def _truncate(self, slot: int, count: int) -> None:
        """Keep only the first ``count`` tokens of a slot."""
        memory = llama_cpp.llama_get_memory(self.handle)
        if not llama_cpp.llama_memory_seq_rm(memory, slot, count, -1):
            # A recurrent model cannot forget just the end.
            llama_cpp.llama_memory_seq_rm(memory, slot, -1, -1)
            count = 0
        del self._tokens[slot][count:]

    def decode(self, tokens: Sequence[tuple[int, int]], *, logits: bool) -> None:
        """Evaluate one batch of ``(slot, token)`` pairs, and append each token to its slot.

        With ``logits``, a next token can then be sampled for each pair, by its row in the batch.
        """
        batch = self._batch
        positions = [len(sequence) for sequence in self._tokens]
        batch.n_tokens = len(tokens)
        for row, (slot, token) in enumerate(tokens):
            batch.token[row], batch.pos[row], batch.logits[row] = token, positions[slot], logits
            batch.n_seq_id[row], batch.seq_id[row][0] = 1, slot
            positions[slot] += 1
        # The callback runs after every operation, which only a long batch is worth.
        abort = llama_cpp.ggml_abort_callback() if logits else self._abort
        while True:
            llama_cpp.llama_set_abort_callback(self.handle, abort, None)
            code = self._thread.run(llama_cpp.llama_decode, self.handle, batch)
            if code != _NO_ROOM:
                break
            self._grow()
        if code:
            raise BackendError(
                f"llama.cpp failed with code {code} ({first_error()}). "
                "Free some memory, or use a smaller model."
            )
        for slot, token in tokens:
            self._tokens[slot].append(token)

    def _grow(self) -> None:
        """Move to a context of twice the size. Copying the cells beats reading them again."""
        state = (ctypes.c_uint8 * llama_cpp.llama_state_get_size(self.handle))()
        size = llama_cpp.llama_state_get_data(self.handle, state, len(state))
        old, self.handle = self.handle, self._create(2 * self._capacity)
        self._capacity *= 2
        self._thread.run(llama_cpp.llama_free, old)
        if not llama_cpp.llama_state_set_data(self.handle, state, size):
            raise BackendError(
                f"llama.cpp cannot enlarge its memory ({first_error()}). Upgrade llama-cpp-python."
            )

    def _create(self, capacity: int) -> llama_cpp.llama_context_p:
        """Allocate a context with room for ``capacity`` tokens, in all slots together."""
        settings = llama_cpp.llama_context_default_params()
        settings.n_ctx = capacity
        settings.n_seq_max = len(self._tokens)
        settings.kv_unified = True
        settings.n_batch = settings.n_ubatch = _BATCH
        settings.n_threads = settings.n_threads_batch = self._threads
        if not llama_cpp.llama_supports_gpu_offload():
            # On a CPU it reads no faster, and writes up to a third slower.
            settings.flash_attn_type = llama_cpp.LLAMA_FLASH_ATTN_TYPE_DISABLED
        handle: llama_cpp.llama_context_p | None = self._thread.run(
            llama_cpp.llama_init_from_model, self._model.handle, settings
        )
        if not handle:
            raise BackendError(
                f"llama.cpp cannot make room for {capacity} tokens ({first_error()}). "
                "Lower synth_parallel or synth_context_tokens, or use a smaller model."
            )
        return handle


def _common_prefix_length(old: Sequence[int], new: Sequence[int]) -> int:
    for index, (old_token, new_token) in enumerate(zip(old, new, strict=False)):
        if old_token != new_token:
            return index
    return min(len(old), len(new))
