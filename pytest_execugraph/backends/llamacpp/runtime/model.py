"""A loaded model: its weights, its description and its tokenizer."""

import ctypes
import os
from pathlib import Path

import llama_cpp

from pytest_execugraph import BackendError
from pytest_execugraph.backends.llamacpp.runtime.native import NativeThread, first_error

# The name of each quantization by its number, as in {"15": "Q4_K_M"}.
_FILE_TYPES = {
    str(getattr(llama_cpp, name)): name.split("_", 3)[3]
    for name in dir(llama_cpp)
    if name.startswith(("LLAMA_FTYPE_MOSTLY_", "LLAMA_FTYPE_ALL_"))
}


class LlamaModel:
    """A GGUF file in memory. Creating it raises ``BackendError`` if llama.cpp cannot load it.

    The last ``gpu_layers`` of its ``layers`` go to the GPU. Without ``weights``, only the metadata
    and the tokenizer are read.
    """

    def __init__(
        self, path: Path, thread: NativeThread, gpu_layers: int = 0, *, weights: bool = True
    ) -> None:
        thread.run(llama_cpp.llama_backend_init)
        settings = llama_cpp.llama_model_default_params()
        settings.n_gpu_layers = gpu_layers
        settings.vocab_only = not weights
        # Returning False stops the loading. ctypes needs a reference to keep the callback alive.
        self._on_progress = llama_cpp.llama_progress_callback(lambda *_: not thread.interrupted)
        settings.progress_callback = self._on_progress
        handle = thread.run(llama_cpp.llama_model_load_from_file, os.fsencode(path), settings)
        vocabulary = handle and llama_cpp.llama_model_get_vocab(handle)
        if not handle or not vocabulary:
            raise BackendError(
                f"llama.cpp cannot load {path} ({first_error()}). If the file is damaged, delete "
                "it and get it again; if the model is new, upgrade llama-cpp-python."
            )
        self.handle: llama_cpp.llama_model_p = handle
        self.vocabulary: llama_cpp.llama_vocab_p = vocabulary
        self.trained_window: int = llama_cpp.llama_model_n_ctx_train(handle)
        # How many tokens the layers with a sliding window see, or 0 if there are none.
        self.sliding_window: int = llama_cpp.llama_model_n_swa(handle)
        kinds = (llama_cpp.llama_model_is_recurrent, llama_cpp.llama_model_is_hybrid)
        self.recurrent: bool = any(is_kind(handle) for is_kind in kinds)
        blocks = self._metadata(f"{self._metadata('general.architecture')}.block_count")
        self.layers = int(blocks or 0) + 1  # llama.cpp counts the output as one
        self.quantization = _FILE_TYPES.get(self._metadata("general.file_type"))
        self.chat_template = self._metadata("tokenizer.chat_template")

    def tokenize(self, text: str, *, special: bool = False) -> list[int]:
        """Tokenize a text. With ``special``, the spelling of a control token becomes that token."""
        data = text.encode()
        # A tokenizer may add a space in front, and spell each space in three bytes.
        tokens = (llama_cpp.llama_token * (3 * len(data) + 4))()
        count = llama_cpp.llama_tokenize(
            self.vocabulary, data, len(data), tokens, len(tokens), False, special
        )
        return list(tokens[:count])

    def tokenize_rest(self, text: str) -> list[int]:
        """Tokenize a text that goes on from another, with ``special`` tokens.

        SentencePiece puts a space before each text. So a newline, which it joins to nothing, goes
        in front to take that space, and both are dropped.
        """
        newline = self.tokenize("\n")
        if not (newline and self.piece(newline[0]).startswith(b" ")):
            return self.tokenize(text, special=True)
        return self.tokenize(f"\n{text}", special=True)[len(newline) :]

    def spelling(self, token: int) -> str:
        """Return a token as a chat template writes it."""
        return self.piece(token, special=True).decode(errors="replace")

    def piece(self, token: int, *, special: bool = False) -> bytes:
        """Return a token's bytes, which may be part of a character, or none for a missing token."""
        if token < 0:
            return b""
        size = -llama_cpp.llama_token_to_piece(self.vocabulary, token, b"", 0, 0, special)
        buffer = ctypes.create_string_buffer(size)
        llama_cpp.llama_token_to_piece(self.vocabulary, token, buffer, size, 0, special)
        return buffer.raw

    def close(self) -> None:
        llama_cpp.llama_model_free(self.handle)

    def _metadata(self, key: str) -> str:
        """Return a value from the file's metadata, or "" if it has none."""
        size = llama_cpp.llama_model_meta_val_str(self.handle, key.encode(), b"", 0) + 1
        buffer = ctypes.create_string_buffer(size)
        llama_cpp.llama_model_meta_val_str(self.handle, key.encode(), buffer, size)
        return buffer.value.decode(errors="replace")
