"""Converts a Llama or SmolLM3 safetensors checkpoint to GGUF, one tensor at a time."""

import ctypes
import json
import math
import os
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import gguf
import numpy as np
from numpy.typing import NDArray

from pytest_execugraph import BackendError
from pytest_execugraph.backends.llamacpp.hub.vocabulary import TokenVocabulary
from pytest_execugraph.backends.llamacpp.resources import usable_cpus

# NumPy has no bfloat16, so those values travel as their bits.
_DTYPES = {"BF16": "<u2", "F16": "<f2", "F32": "<f4"}
# Transformers and llama.cpp have the same names for these.
_ARCHITECTURES = ("llama", "smollm3")
# SmolLM3 is a Llama in which every fourth layer has no rotary position encoding (RoPE).
_NO_ROPE_INTERVAL = 4
_ROPE_TENSOR = "rope_freqs.weight"


@dataclass(frozen=True)
class _Tensor:
    """A tensor in a safetensors file. ``kind`` is its number format, such as "BF16"."""

    name: str
    kind: str
    shape: tuple[int, ...]
    path: Path
    offset: int

    @property
    def written_kind(self) -> str:
        """The format in the GGUF file: llama.cpp wants norms and biases in full precision."""
        return "F32" if len(self.shape) == 1 else self.kind

    def read(self) -> NDArray[Any]:
        """Load the values, in the format that is written."""
        count = math.prod(self.shape)
        values = np.fromfile(self.path, _DTYPES[self.kind], count, offset=self.offset)
        if self.kind != self.written_kind:
            # A bfloat16 is the upper half of a float32.
            widened = (values.astype("<u4") << 16).view("<f4") if self.kind == "BF16" else values
            values = widened.astype("<f4")
        return values.reshape(self.shape)


class Checkpoint:
    """A model in Transformers' layout, read from its configuration files in ``folder``.

    Raises ``BackendError`` if it cannot be converted, so that no weights are downloaded in vain.
    """

    def __init__(self, name: str, folder: Path) -> None:
        self._name = name
        with self._refusing():
            self._config = config = json.loads((folder / "config.json").read_bytes())
            self._architecture = config.get("model_type")
            if self._architecture not in _ARCHITECTURES:
                known = " or ".join(_ARCHITECTURES)
                raise ValueError(f"its architecture is {self._architecture}, not {known}")
            if config.get("quantization_config"):
                raise ValueError("its weights are quantized already")
            self._heads = config["num_attention_heads"]
            self._key_heads = config.get("num_key_value_heads") or self._heads
            self._head_size = config.get("head_dim") or config["hidden_size"] // self._heads
            # Releases of Transformers spell the RoPE settings in different ways.
            self._rope = config.get("rope_parameters") or config.get("rope_scaling") or {}
            self._theta = config.get("rope_theta") or self._rope.get("rope_theta", 10_000)
            self._scaling = self._rope.get("rope_type") or self._rope.get("type") or "default"
            if self._scaling not in ("default", "linear", "llama3"):
                raise ValueError(f"it scales positions by the method {self._scaling}")
            if self._architecture == "smollm3":
                self._check_smollm3()
            self._vocabulary = TokenVocabulary(folder, config)

    def write_gguf(self, weights: Sequence[Path], target: Path) -> None:
        """Write the safetensors files ``weights`` as one unquantized GGUF file."""
        with self._refusing(), closing(gguf.GGUFWriter(target, self._architecture)) as writer:
            self._add_metadata(writer)
            self._vocabulary.write(writer)
            tensors = []
            for path in weights:
                tensors += _list_tensors(path)
            self._declare_tensors(writer, tensors)
            factors = self._rope_factors() if self._scaling == "llama3" else None
            if factors is not None:
                writer.add_tensor_info(_ROPE_TENSOR, factors.shape, factors.dtype, factors.nbytes)
            writer.write_header_to_file()
            writer.write_kv_data_to_file()
            writer.write_ti_data_to_file()
            for tensor in tensors:
                writer.write_tensor_data(self._reordered(tensor))
            if factors is not None:
                writer.write_tensor_data(factors)

    def _check_smollm3(self) -> None:
        """Refuse settings that llama.cpp has no key for, and would silently get wrong."""
        config = self._config
        layers = range(1, config["num_hidden_layers"] + 1)
        interval = config.get("no_rope_layer_interval") or _NO_ROPE_INTERVAL
        # Despite its name, this list has a 1 for each layer that does use RoPE.
        uses_rope = config.get("no_rope_layers") or [n % interval != 0 for n in layers]
        if uses_rope != [n % _NO_ROPE_INTERVAL != 0 for n in layers]:
            raise ValueError("its layers without position encoding are not every fourth one")
        if config.get("use_sliding_window"):
            raise ValueError("it uses sliding-window attention")
        if self._scaling == "llama3":
            raise ValueError("it scales positions by the method llama3")

    def _add_metadata(self, writer: gguf.GGUFWriter) -> None:
        config = self._config
        writer.add_name(self._name)
        writer.add_vocab_size(config["vocab_size"])
        writer.add_context_length(config["max_position_embeddings"])
        writer.add_embedding_length(config["hidden_size"])
        writer.add_feed_forward_length(config["intermediate_size"])
        writer.add_block_count(config["num_hidden_layers"])
        writer.add_head_count(self._heads)
        writer.add_head_count_kv(self._key_heads)
        writer.add_key_length(self._head_size)
        writer.add_value_length(self._head_size)
        writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
        writer.add_rope_dimension_count(self._head_size)
        writer.add_rope_freq_base(self._theta)
        if self._scaling == "linear":
            writer.add_rope_scaling_type(gguf.RopeScalingType.LINEAR)
            writer.add_rope_scaling_factor(self._rope["factor"])

    def _declare_tensors(self, writer: gguf.GGUFWriter, tensors: Sequence[_Tensor]) -> None:
        """Give the writer each tensor's name, shape and format, which come before any data."""
        # SmolLM3's tensors have Llama's names, and older releases of gguf know only the latter.
        names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, self._config["num_hidden_layers"])
        for tensor in tensors:
            name = names.get_name(tensor.name, try_suffixes=(".weight", ".bias"))
            if name is None or tensor.kind not in _DTYPES:
                raise ValueError(f"it has an unknown tensor, {tensor.name} of type {tensor.kind}")
            dtype = np.dtype(_DTYPES[tensor.written_kind])
            size = math.prod(tensor.shape) * dtype.itemsize
            kind = gguf.GGMLQuantizationType[tensor.written_kind]
            writer.add_tensor_info(name, tensor.shape, dtype, size, kind)

    def _reordered(self, tensor: _Tensor) -> NDArray[Any]:
        """Load a tensor, with the rows of queries and keys in llama.cpp's order.

        For RoPE, Transformers rotates the two halves of a head together, and llama.cpp adjacent
        pairs.
        """
        values = tensor.read()
        heads = {"q_proj": self._heads, "k_proj": self._key_heads}.get(tensor.name.split(".")[-2])
        if heads is None:
            return values
        halves = values.reshape(heads, 2, self._head_size // 2, -1)
        return halves.swapaxes(1, 2).reshape(values.shape)

    def _rope_factors(self) -> NDArray[np.float32]:
        """Return Llama 3's factor for each RoPE frequency.

        It slows long waves by a factor, leaves short ones alone, and blends between the two.
        """
        rope = self._rope
        frequencies = self._theta ** -(np.arange(0, self._head_size, 2) / self._head_size)
        turns = rope["original_max_position_embeddings"] * frequencies / (2 * math.pi)
        low, high = rope["low_freq_factor"], rope["high_freq_factor"]
        kept = np.clip((turns - low) / (high - low), 0, 1)
        return np.asarray(1 / (kept + (1 - kept) / rope["factor"]), np.float32)

    @contextmanager
    def _refusing(self) -> Iterator[None]:
        """Turn an error from an unsupported or malformed checkpoint into a ``BackendError``."""
        try:
            yield
        except (AttributeError, KeyError, TypeError, ValueError) as error:
            reason = f"its description lacks {error}" if isinstance(error, KeyError) else error
            raise BackendError(
                f"{self._name} cannot be converted: {reason}. "
                "Name a repository that has this model as GGUF."
            ) from None


def quantize(source: Path, target: Path, quantization: str) -> None:
    """Write a copy of a GGUF file at a quantization such as Q4_K_M. Raises ``BackendError``."""
    import llama_cpp

    settings = llama_cpp.llama_model_quantize_default_params()
    settings.ftype = getattr(llama_cpp, f"LLAMA_FTYPE_MOSTLY_{quantization}")
    settings.nthread = usable_cpus()
    paths = os.fsencode(source), os.fsencode(target)
    if llama_cpp.llama_model_quantize(*paths, ctypes.pointer(settings)) != 0:
        raise BackendError(
            f"llama.cpp could not write {target.name}. "
            "Check the free disk space, or name a repository that has this model as GGUF."
        )


def _list_tensors(path: Path) -> list[_Tensor]:
    """Read the header of a safetensors file: its length in 8 bytes, then that much JSON."""
    with path.open("rb") as file:
        length = int.from_bytes(file.read(8), "little")
        if length > path.stat().st_size:
            raise ValueError(f"{path.name} is no safetensors file")
        header = json.loads(file.read(length))
    tensors = []
    for name, entry in header.items():
        # llama.cpp computes the RoPE frequencies itself.
        if name != "__metadata__" and not name.endswith(".inv_freq"):
            offset = 8 + length + entry["data_offsets"][0]
            tensors.append(_Tensor(name, entry["dtype"], tuple(entry["shape"]), path, offset))
    return tensors
