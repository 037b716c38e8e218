"""The model cache: a folder for each repository and quantization, either whole or absent."""

import os
import re
import shutil
import sys
from contextlib import suppress
from pathlib import Path

from pytest_execugraph import BackendError, BackendOptions
from pytest_execugraph.backends.llamacpp.hub.process import run_download

_NAME = re.compile(r"(\w[\w.-]*/\w[\w.-]*)(?::(\w[\w.-]*))?", re.ASCII)
_DEFAULT_QUANTIZATION = "Q4_K_M"
# On a CPU, Q4_0 runs faster, which gives a larger model more attempts within a budget.
# The keys are in lower case, since the hub ignores case.
_QUANTIZATION_BY_REPOSITORY = {"huggingfacetb/smollm3-3b": "Q4_0"}


def cache_folder() -> Path:
    """Return the root of the cache, which need not exist yet."""
    if chosen := os.environ.get("EXECUGRAPH_CACHE"):
        return Path(chosen).expanduser().absolute()
    base = os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache"
    return Path(base, "execugraph", "models").absolute()


def free_disk() -> int:
    """Return the free bytes on the disk that the cache is, or will be, on."""
    cache = cache_folder()
    for folder in (cache, *cache.parents):
        with suppress(OSError):
            return shutil.disk_usage(folder).free
    return 0


def cached_names() -> list[str]:
    """Return the name of every cached model, as ``OWNER/REPO:QUANT``."""
    folders = {path.parent.parts[-3:] for path in cache_folder().glob("*/*/[!.]*/*.gguf")}
    return sorted(f"{owner}/{name}:{quant}" for owner, name, quant in folders)


class HubModel:
    """A model on the hub. Without a quantization, it gets the default one for its repository."""

    def __init__(self, repository: str, quantization: str = "") -> None:
        usual = _QUANTIZATION_BY_REPOSITORY.get(repository.lower(), _DEFAULT_QUANTIZATION)
        self.repository = repository
        self.quantization = quantization or usual

    @classmethod
    def parse(cls, name: str) -> "HubModel | None":
        """Return the model for ``OWNER/REPO[:QUANT]``, or None if the name has another form."""
        found = _NAME.fullmatch(name)
        return cls(found[1], (found[2] or "").upper()) if found else None

    @property
    def folder(self) -> Path:
        return cache_folder() / self.repository / self.quantization

    def cached(self) -> Path | None:
        """Return the model's file (the first part of a split one), or None if it is not cached."""
        return min(self.folder.glob("*.gguf"), default=None)

    def probe(self, timeout: float) -> None:
        """Raise unless the hub offers this model. Nothing is downloaded."""
        self._require_file_locks()
        run_download([self.repository, self.quantization, str(timeout)], BackendOptions())

    def fetch(self, options: BackendOptions) -> Path:
        """Return the model's file, downloading and converting it first if it is not cached."""
        if path := self.cached():
            return path
        self._require_file_locks()
        try:
            self.folder.parent.mkdir(parents=True, exist_ok=True)
            with self.folder.with_name(f".{self.quantization}.lock").open("w") as lock:
                self._acquire(lock.fileno(), options)
                # The run that held the lock may have fetched the model.
                return self.cached() or self._download(options, lock.fileno())
        except OSError as error:
            raise BackendError(
                f"Cannot write to the model cache {cache_folder()}: {error.strerror or error}. "
                "Set EXECUGRAPH_CACHE to a folder that you can write to."
            ) from None

    def _require_file_locks(self) -> None:
        """Raise on Windows, which has neither ``flock`` nor a way to pass the lock to a child."""
        if sys.platform == "win32":
            raise BackendError(
                f"Cannot fetch {self.repository} on Windows. Download a GGUF file yourself and "
                "name it with --synth-model llamacpp:FILE.gguf, or use Ollama or WSL."
            )

    def _download(self, options: BackendOptions, lock: int) -> Path:
        """Prepare the model in a hidden folder, and move it into the cache in one step."""
        work = self.folder.with_name(f".{self.quantization}.partial")
        # Under the lock, this can only be what a crash left behind.
        shutil.rmtree(work, ignore_errors=True)
        try:
            work.mkdir()
            arguments = [self.repository, self.quantization, str(options.timeout), str(work)]
            run_download(arguments, options, [lock])
            shutil.rmtree(self.folder, ignore_errors=True)
            (work / "ready").rename(self.folder)
        finally:
            shutil.rmtree(work, ignore_errors=True)
        return min(self.folder.glob("*.gguf"))

    def _acquire(self, lock: int, options: BackendOptions) -> None:
        """Lock a file descriptor, and tell the user if that means waiting."""
        import fcntl  # not at the top, since Windows has none

        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            options.say(f"waiting for another run that is fetching {self.repository}")
            fcntl.flock(lock, fcntl.LOCK_EX)
