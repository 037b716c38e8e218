"""The model's KV cache: a sequence of tokens for each slot, kept from one request to the next.

Slots share one pool of cells, so a prompt that several of them start with is held and read once.
"""

import ctypes
from collections.abc import Callable, Collection, Sequence
from functools import partial

import llama_cpp
import numpy

from pytest_execugraph import BackendError
from pytest_execugraph.backends.llamacpp.runtime.model import LlamaModel
from pytest_execugraph.backends.llamacpp.runtime.native import NativeThread, first_error

_BATCH = 128
# The cache is allocated and zeroed up front, at 192 KiB a token for SmolLM2-1.7B.
_FIRST_CAPACITY = 2048
_NO_ROOM = 1  # what llama_process returns if the cache is full


class LlamaContext:
    """A llama.cpp context with a slot for each parallel reply. It grows when it is full."""

    def __init__(self, model: LlamaModel, slots: int, threads: int, thread: NativeThread) -> None:
        self._model = model
        self._threads = threads
        self._thread = thread
        self._abort = llama_cpp.ggml_abort_callback(lambda data: thread.interrupted)
        self._tokens: list[list[int]] = [[] for _ in range(slots)]
        self.slots = slots
        self._capacity = _FIRST_CAPACITY
        self.handle = self._create(self._capacity)

    def read_prompt(
        self, prompt: Sequence[int], idle: Collection[int], status: Callable[[str], None]
    ) -> int:
        """Put a prompt into an idle slot, evaluating only what no slot has yet. Return the slot.

        The other idle slots are emptied, since every cell in use slows every later token.
        """
        lengths = [self._reusable_length(slot, prompt) for slot in range(self.slots)]
        shared, source = max((length, slot) for slot, length in enumerate(lengths))
        slot = source if source in idle else min(idle)
        for other in idle:
            self._truncate(other, shared if other == source else 0)
        if shared and slot != source:
            # Some kinds of cache can only copy a whole sequence.
            memory = llama_cpp.llama_get_memory(self.handle)
            llama_cpp.llama_memory_seq_cp(memory, source, slot, -1, -1)
            self._tokens[slot] = list(self._tokens[source])
            self._truncate(slot, shared)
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

    def _reusable_length(self, slot: int, prompt: Sequence[int]) -> int:
        """Return how many of a prompt's first tokens the model can go on from in a slot.

        Layers with a sliding window give up the cells of old tokens, and recurrent ones keep only
        the state after the last. llama.cpp rewinds past a lost cell without complaint.
        """
        shared = _common_prefix_length(self._tokens[slot], prompt)
        # A window includes the next token itself.
        looks_back = max(self._model.sliding_window - 1, 1)
        oldest = llama_cpp.llama_memory_seq_pos_min(llama_cpp.llama_get_memory(self.handle), slot)
        return shared if 0 <= oldest <= max(shared - looks_back, 0) else 0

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
        # The callback runs after every operation, which only a long batch is worth.
        abort = llama_cpp.ggml_abort_callback() if logits else self._abort
        while True:
            llama_cpp.llama_set_abort_callback(self.handle, abort, None)
            code = self._thread.run(self._process, tokens, logits)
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

    def _process(self, tokens: Sequence[tuple[int, int]], logits: bool) -> int:
        """Have llama.cpp evaluate ``(slot, token)`` pairs, and return its result code."""
        # A batch belongs to one context, so it would not outlast `_grow`.
        batch = llama_cpp.llama_batch_ext_init(self.handle)
        assert batch
        try:
            positions = [len(sequence) for sequence in self._tokens]
            for slot, token in tokens:
                row = llama_cpp.llama_batch_ext_add_token(batch, slot, token)
                position = ctypes.pointer(llama_cpp.llama_pos(positions[slot]))
                llama_cpp.llama_batch_ext_set_pos(batch, row, position)
                llama_cpp.llama_batch_ext_set_output_logits(batch, row, logits)
                positions[slot] += 1
            kind = llama_cpp.LLAMA_PROCESS_TYPE_DECODE
            return int(llama_cpp.llama_process(self.handle, kind, batch))
        finally:
            llama_cpp.llama_batch_ext_free(batch)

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
        settings.n_seq_max = self.slots
        settings.kv_unified = True
        settings.n_batch = settings.n_ubatch = _BATCH
        settings.n_threads = settings.n_threads_batch = self._threads
        if not llama_cpp.llama_supports_gpu_offload():
            # On a CPU it reads no faster, and writes up to a third slower.
            settings.flash_attn_type = llama_cpp.LLAMA_FLASH_ATTN_TYPE_DISABLED
        create = partial(self._thread.run, llama_cpp.llama_init_from_model, self._model.handle)
        handle: llama_cpp.llama_context_p | None = create(settings)
        if not handle and llama_cpp.llama_supports_gpu_offload():
            # The GPU may be full, so the cache goes into main memory.
            settings.offload_kqv = settings.op_offload = False
            handle = create(settings)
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
