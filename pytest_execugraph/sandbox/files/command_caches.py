"""A cache folder for each of the team's commands, which outlasts the run."""

import contextlib
import hashlib
import shutil
import tempfile
from collections.abc import Iterator
from pathlib import Path


@contextlib.contextmanager
def cache_for(command: str, scratch: Path, kept_in: Path) -> Iterator[Path]:
    """Yield the folder in ``scratch`` that a command may use as its cache.

    No command writes to ``kept_in`` itself. Its first run starts from a copy of the cache there,
    and what that run leaves is copied back. Failing to copy only costs time.
    """
    name = hashlib.sha256(command.encode(errors="replace")).hexdigest()[:16]
    cache, kept = scratch / name, kept_in / name
    if cache.exists():
        yield cache
        return
    cache.mkdir(parents=True)
    with contextlib.suppress(OSError):
        shutil.copytree(kept, cache, symlinks=True, dirs_exist_ok=True)
    yield cache
    with contextlib.suppress(OSError):
        if any(cache.iterdir()):
            _keep(cache, kept)


def _keep(cache: Path, kept: Path) -> None:
    """Replace the kept cache by a rename, since another process may be reading it."""
    kept.parent.mkdir(parents=True, exist_ok=True)
    (kept.parent / ".gitignore").write_text("*\n")
    with tempfile.TemporaryDirectory(dir=kept.parent) as staging:
        shutil.copytree(cache, Path(staging, "new"), symlinks=True)
        if kept.exists():
            kept.rename(Path(staging, "old"))
        Path(staging, "new").rename(kept)
