"""Loads a model with its context, on the GPU as far as they fit."""

from collections.abc import Iterator
from contextlib import ExitStack, closing, suppress
from pathlib import Path

import llama_cpp

from pytest_execugraph import BackendError, BackendOptions
from pytest_execugraph.backends.llamacpp.resources import share_of_threads
from pytest_execugraph.backends.llamacpp.runtime.context import LlamaContext
from pytest_execugraph.backends.llamacpp.runtime.model import LlamaModel
from pytest_execugraph.backends.llamacpp.runtime.native import NativeThread

_DEFAULT_SLOTS = 16


def load(
    path: Path, options: BackendOptions, thread: NativeThread
) -> tuple[LlamaModel, LlamaContext]:
    """Return a model and a context, which the caller must close. Raises ``BackendError``.

    llama.cpp's own fitting to the GPU's memory is not in its C API, so this tries fewer and fewer
    layers. A failure is quick, since the memory is allocated before the weights are read.
    """
    if not llama_cpp.llama_supports_gpu_offload():
        return _load(path, options, thread, gpu_layers=0)
    with closing(LlamaModel(path, thread, weights=False)) as description:
        layers = description.layers
    for gpu_layers in _shrinking(layers):
        with suppress(BackendError):
            loaded = _load(path, options, thread, gpu_layers)
            break
    else:
        gpu_layers = 0
        loaded = _load(path, options, thread, gpu_layers)
    if gpu_layers < layers:
        options.say(f"the GPU takes {gpu_layers} of the {layers} layers of {path.name}")
    return loaded


def _shrinking(layers: int) -> Iterator[int]:
    """Yield a number of layers, and then a quarter fewer each time, down to one."""
    while layers:
        yield layers
        layers = layers * 3 // 4


def _load(
    path: Path, options: BackendOptions, thread: NativeThread, gpu_layers: int
) -> tuple[LlamaModel, LlamaContext]:
    with ExitStack() as on_failure:
        model = on_failure.enter_context(closing(LlamaModel(path, thread, gpu_layers)))
        # A recurrent state cannot be shared up to a given token.
        slots = 1 if model.recurrent else options.parallel or _DEFAULT_SLOTS
        context = LlamaContext(model, slots, share_of_threads(options), thread)
        on_failure.pop_all()
    return model, context
