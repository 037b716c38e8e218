"""The model's memory: a sequence of tokens for each slot, kept from one request to the next.

Slots share one pool of cells, so a prompt that several of them start with is held and read once.
"""

import ctypes
from collections.abc import Callable, Collection, Sequence

import llama_cpp

from pytest_execugraph.backends.llama.model import Model
from pytest_execugraph.backends.llama.native import NativeThread, first_error
from pytest_execugraph.base.errors import BackendError

_BATCH = 128
# The cache is allocated and zeroed up front, at 192 KiB a token for SmolLM2-1.7B.
_FIRST_CAPACITY = 2048
_NO_ROOM = 1


class Context:
    def __init__(self, model: Model, slots: int, threads: int, thread: NativeThread) -> None:
        self._model = model
        self._threads = threads
        self._thread = thread
        self._abort = llama_cpp.ggml_abort_callback(lambda data: thread.interrupted)
        self._batch = llama_cpp.llama_batch_init(_BATCH, 0, 1)
        self._tokens: list[list[int]] = [[] for _ in range(slots)]
        self._capacity = _FIRST_CAPACITY
        self.handle = self._create(self._capacity)

    def read(
        self, prompt: Sequence[int], idle: Collection[int], status: Callable[[str], None]
    ) -> int:
        """Put a prompt into an idle slot, evaluating only what no slot has yet. Returns the slot.

        The other idle slots are emptied, since every cell in use slows every later token.
        """
        shared, source = max((_common(old, prompt), slot) for slot, old in enumerate(self._tokens))
        slot = source if source in idle else min(idle)
        for other in idle:
            self._keep(other, shared if other == source else 0)
        if slot != source:
            memory = llama_cpp.llama_get_memory(self.handle)
            llama_cpp.llama_memory_seq_cp(memory, source, slot, 0, shared)
            self._tokens[slot] = list(prompt[:shared])
        known = len(self._tokens[slot])
        for start in range(known, len(prompt), _BATCH):
            if start > known:
                status(f"reading the prompt: {start} of {len(prompt)} tokens")
            self._decode([(slot, token) for token in prompt[start : start + _BATCH]], odds=False)
        return slot

    def extend(self, tokens: Sequence[tuple[int, int]]) -> None:
        """Add a token to each of some slots. The odds of their next ones come in the same order."""
        self._decode(tokens, odds=True)

    def close(self) -> None:
        # In turn, since a second Ctrl-C can leave a batch running.
        self._thread.run(llama_cpp.llama_free, self.handle)
        llama_cpp.llama_batch_free(self._batch)

    def _keep(self, slot: int, count: int) -> None:
        memory = llama_cpp.llama_get_memory(self.handle)
        if not llama_cpp.llama_memory_seq_rm(memory, slot, count, -1):
            # A recurrent model cannot forget just the end.
            llama_cpp.llama_memory_seq_rm(memory, slot, -1, -1)
            count = 0
        del self._tokens[slot][count:]

    def _decode(self, tokens: Sequence[tuple[int, int]], *, odds: bool) -> None:
        batch, positions = self._batch, [len(each) for each in self._tokens]
        batch.n_tokens = len(tokens)
        for row, (slot, token) in enumerate(tokens):
            batch.token[row], batch.pos[row], batch.logits[row] = token, positions[slot], odds
            batch.n_seq_id[row], batch.seq_id[row][0] = 1, slot
            positions[slot] += 1
        # The callback runs after every operation, which only a long batch is worth.
        abort = llama_cpp.ggml_abort_callback() if odds else self._abort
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


def _common(old: Sequence[int], new: Sequence[int]) -> int:
    differences = (index for index, (a, b) in enumerate(zip(old, new, strict=False)) if a != b)
    return next(differences, min(len(old), len(new)))
