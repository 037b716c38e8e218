"""Writes a suite into a folder, touching only files that an earlier import left as they are."""

import hashlib
import json
import re
from collections.abc import Callable, Collection, Mapping
from contextlib import suppress
from pathlib import Path

from pytest_execugraph.base.errors import UsageError
from pytest_execugraph.base.naming import first_few

# Has the digest of each file as an import wrote it.
MANIFEST = ".execugraph-import.json"
# A file of a suite: at its top, or in the folder of one problem.
_FILE_NAME = re.compile(r"([a-z0-9-]+/)?\w[\w.-]*")


def write_files(
    out: Path,
    files: Mapping[str, bytes],
    optional: Collection[str],
    problem_of: Callable[[str], str | None],
) -> list[str]:
    """Write ``files``, and return notes on what was kept or removed.

    A stranger's file of the same name stops the import, unless the name is in ``optional``.
    A problem that only an earlier import had is removed, unless one of its files was edited.
    ``problem_of`` gives a file's problem, or None if the file is not of this benchmark.
    """
    written = _read_manifest(out / MANIFEST)
    stale = [name for name in written if name not in files and problem_of(name)]
    kept = []
    for name in [*files, *stale]:
        folder = (out / name).parent
        is_linked = folder != out and folder.is_symlink()
        if is_linked or not _may_replace(out / name, files.get(name), written.get(name)):
            kept.append(name)
    if in_the_way := [name for name in kept if name not in written and name not in optional]:
        raise UsageError(
            f"{out} already has {first_few(in_the_way)}, which no import wrote. "
            "Move that away, or choose another folder. Nothing was written."
        )
    out.mkdir(parents=True, exist_ok=True)
    edited = {problem_of(name) for name in stale if name in kept}
    removed = [name for name in stale if problem_of(name) not in edited]
    for name in removed:
        (out / name).unlink(missing_ok=True)
        del written[name]
        if "/" in name:
            with suppress(OSError):  # It still has other files.
                (out / name).parent.rmdir()
    try:
        for name, content in files.items():
            if name not in kept:
                (out / name).parent.mkdir(exist_ok=True)
                (out / name).write_bytes(content)
                written[name] = _digest(content)
    finally:  # Even after a failure, the next import must know which files are its own.
        (out / MANIFEST).write_text(json.dumps(written, indent=1, sort_keys=True) + "\n", "utf-8")
    notes = []
    if kept:
        notes.append(f"Kept your own {first_few(kept)}. Delete a file to have it written again.")
    if removed:
        notes.append(f"Removed what only the earlier import had: {first_few(removed)}.")
    return notes


def imported_files(out: Path) -> list[str]:
    """Return the names of the files that earlier imports wrote to a folder."""
    return list(_read_manifest(out / MANIFEST))


def _may_replace(path: Path, content: bytes | None, recorded: str | None) -> bool:
    """Return True if nothing is at ``path``, or a file with this content or recorded digest."""
    if path.is_symlink() or not path.is_file():
        return not (path.is_symlink() or path.exists())
    found = path.read_bytes()
    return found == content or _digest(found) == recorded


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def _read_manifest(path: Path) -> dict[str, str]:
    """Return the digest of each file that earlier imports wrote, by its name."""
    if not (path.exists() or path.is_symlink()):
        return {}
    try:
        written = None if path.is_symlink() else json.loads(path.read_bytes())
    except ValueError:
        written = None
    # Any other name could have a file elsewhere removed.
    if not isinstance(written, dict) or not all(map(_FILE_NAME.fullmatch, written)):
        raise UsageError(f"{path} is damaged. Delete it, or choose another folder.")
    return written
