"""``llamacpp:FILE.gguf`` and ``llamacpp:OWNER/REPO[:QUANT]``: a model run in this process."""

import hashlib
import os
import sys
import warnings
from collections.abc import Callable
from concurrent.futures import Future
from importlib.util import find_spec
from pathlib import Path

from pytest_execugraph import BackendError, BackendOptions, ModelInfo, Reply, Request, UsageError
from pytest_execugraph.backends.batching import BatchingBackend
from pytest_execugraph.backends.llamacpp.hub.cache import HubModel, cache_folder, cached_names
from pytest_execugraph.backends.llamacpp.resources import usable_cpus

_INSTALL = "pip install 'pytest-execugraph[llamacpp]'"
_HUB_MODULES = ("huggingface_hub", "gguf")
# Linux has files that tell of its cores and memory.
_SYSTEM_MODULES = () if sys.platform == "linux" else ("psutil",)
_SAMPLES = 16
_SAMPLE_BYTES = 1 << 20


def require_extra(*modules: str) -> None:
    """Raise unless llama-cpp-python, and these other parts of our extra, are installed."""
    for module in ("llama_cpp", *_SYSTEM_MODULES, *modules):
        if find_spec(module) is None:
            name = "llama-cpp-python" if module == "llama_cpp" else module
            raise BackendError(f"{name} is not installed. Run: {_INSTALL}")


class LlamaCppBackend(BatchingBackend):
    """Fetches and loads a GGUF model when opened, then leaves the work to a ``LlamaEngine``."""

    scheme = "llamacpp"

    def __init__(self, name: str, options: BackendOptions) -> None:
        super().__init__(name, options)
        self._source = _parse(name)

    def open(self) -> ModelInfo:
        path = self._source
        if isinstance(path, HubModel):
            if not path.cached():
                require_extra(*_HUB_MODULES)
            path = path.fetch(self.options)
        digest = _fingerprint(path)
        require_extra()
        self.options.status(f"loading {path.name}")
        try:
            # A user's `filterwarnings = error` would turn a library's warning into our failure.
            with warnings.catch_warnings():
                warnings.simplefilter("ignore")
                from pytest_execugraph.backends.llamacpp.runtime.engine import LlamaEngine
        except (ImportError, OSError, RuntimeError) as error:
            raise BackendError(
                f"llama-cpp-python does not load ({error}). Build it again: "
                f"pip uninstall llama-cpp-python, then {_INSTALL} --no-cache-dir"
            ) from None
        self._engine = LlamaEngine(path, self.options)
        return ModelInfo(
            context_tokens=self._engine.window,
            digest=digest,
            quantization=self._engine.model.quantization,
            parallel=self._engine.slots,
            prefills=True,
        )

    def submit(self, request: Request, more: Callable[[str], bool]) -> Future[Reply]:
        return self._engine.submit(request, more)

    def advance(self) -> None:
        self._engine.advance()

    def count_tokens(self, text: str) -> int:
        return len(self._engine.model.tokenize(text))

    def close(self) -> None:
        self._engine.close()

    @classmethod
    def diagnose(cls) -> str:
        from importlib.metadata import version

        try:
            require_extra(*_HUB_MODULES)
        except BackendError as error:
            return str(error)
        return (
            f"llama-cpp-python {version('llama-cpp-python')}, {usable_cpus()} cores; "
            f"cached in {cache_folder()}: {', '.join(cached_names()) or 'no model yet'}"
        )


def _parse(name: str) -> Path | HubModel:
    """Return the file or the hub model that a name stands for. Raises ``UsageError`` if neither."""
    # Unlike pathlib, these never raise, whatever the name.
    path = os.path.expanduser(name)  # noqa: PTH111
    is_file = os.path.isfile(path) or (name.lower().endswith(".gguf") and ":" not in name)  # noqa: PTH113
    if not is_file and (model := HubModel.parse(name)):
        return model
    if is_file or name.startswith(("/", ".", "~")):
        # Tests may change the working directory before the model is needed.
        return Path(path).absolute()
    raise UsageError(
        f"'llamacpp:{name}' names no model. "
        "Write llamacpp:FILE.gguf, llamacpp:OWNER/REPO or llamacpp:OWNER/REPO:QUANT"
    )


def _fingerprint(path: Path) -> str:
    """Hash a GGUF file's size and evenly spaced samples, since hashing it all would take seconds.

    Raises ``BackendError`` if the file is missing, unreadable or not GGUF.
    """
    if not os.path.isfile(path):  # noqa: PTH113
        raise BackendError(f"There is no model file {path}. Give the path of a GGUF file.")
    try:
        with path.open("rb") as file:
            if file.read(4) != b"GGUF":
                raise BackendError(
                    f"{path} is not a GGUF file. Check that it was downloaded whole, and is "
                    "not a web page or a Git LFS pointer."
                )
            size = file.seek(0, os.SEEK_END)
            digest = hashlib.sha256(str(size).encode())
            for sample in range(_SAMPLES):
                file.seek(size * sample // _SAMPLES)
                digest.update(file.read(_SAMPLE_BYTES))
    except OSError as error:
        raise BackendError(f"Cannot read {path}: {error.strerror}. Check its owner.") from None
    return digest.hexdigest()
