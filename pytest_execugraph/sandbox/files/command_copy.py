"""The copy of the project on which the team's commands run, and which they may write to."""

import contextlib
import os
import stat
import zlib
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path

from pytest_execugraph.base.limits import SOURCE_BYTES
from pytest_execugraph.base.problem import Edit
from pytest_execugraph.sandbox.files.mirror import Mirror, is_environment

# Other hidden folders are copied: a script in `.ci/` finds the project from its own real path.
_LINKED_FOLDERS = (".git", ".hg", ".jj", ".svn", ".tox", ".nox", ".direnv", ".execugraph")
_EARLIEST_TIME = 1_000_000_000


class CommandCopy(Mirror):
    """A mirror that is used again only while ``is_intact``: no command has changed other files."""

    def __init__(self, folder: Path, root: Path, linked: Collection[str]) -> None:
        super().__init__(folder, root, linked)
        self.is_intact = True

    @contextlib.contextmanager
    def lent(self, edits: Sequence[Edit]) -> Iterator[dict[Path, bytes]]:
        """Hold the edits while a command runs.

        Afterwards the dictionary has what the command left in their files, by the modules' paths.
        """
        copies = {edit.module.path: self.locate(edit.module.path.resolve()) for edit in edits}
        contents: dict[Path, bytes] = {}
        self.is_intact, undo = False, contextlib.ExitStack()
        self._place(edits, undo)
        for edit in edits:
            # mypy takes a file of the same size and second for unchanged, as two candidates may be.
            time = _EARLIEST_TIME + zlib.crc32(edit.content) // 16
            os.utime(copies[edit.module.path], (time, time))
        before = self._survey(copies.values())
        yield contents
        after = self._survey(copies.values())
        for path, copy in copies.items():
            # The survey follows no link, so this reads nothing outside the copy.
            if stat.S_ISREG(after.get(str(copy), (0,))[0]):
                with contextlib.suppress(PermissionError), copy.open("rb") as file:
                    contents[path] = file.read(2 * SOURCE_BYTES)
        # Otherwise a folder may have become a link, and undoing would write through it.
        if after == before:
            undo.close()
            self.is_intact = True

    def _survey(self, edited: Collection[Path]) -> dict[str, tuple[int, ...]]:
        """Return the state of each entry but the caches. An edited file has only its kind."""
        found: dict[str, tuple[int, ...]] = {}
        pending, free = [str(self.folder)], set(map(str, edited))
        while pending:
            with contextlib.suppress(OSError):
                for entry in list(os.scandir(pending.pop())):
                    state = entry.stat(follow_symlinks=False)
                    if entry.path in free:
                        found[entry.path] = (stat.S_IFMT(state.st_mode),)
                    elif not stat.S_ISDIR(state.st_mode):
                        found[entry.path] = state.st_mode, state.st_mtime_ns, state.st_ctime_ns
                    elif not _is_cache(entry):
                        found[entry.path] = (state.st_mode,)
                        pending.append(entry.path)
        return found

    def _is_left_out(self, entry: os.DirEntry[str]) -> bool:
        """The user's caches could not be written through a link, so tools start their own."""
        return super()._is_left_out(entry) or _is_cache(entry)

    def _is_private(self, folder: os.DirEntry[str]) -> bool:
        return folder.name in _LINKED_FOLDERS


def _is_cache(entry: os.DirEntry[str]) -> bool:
    """Return True for a folder such as ``.mypy_cache``. uv gives environments the same tag."""
    is_tagged = entry.name.startswith(".") and os.path.lexists(Path(entry.path, "CACHEDIR.TAG"))
    return is_tagged and entry.name not in _LINKED_FOLDERS and not is_environment(entry.path)
