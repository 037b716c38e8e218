"""A copy of the project in scratch, where a candidate can be put in place of a real file.

A bind mount does that without copying, but it needs namespaces, and a file to mount over.

The copy stands at the project's full path below the mirror's folder. The folders above it hold
links to their real contents, so ``../shared/data`` leads where it should. Source files are copied
and not linked, because ``Path(__file__).resolve()`` would lead out of the mirror, to the stub.
"""

import contextlib
import os
import shutil
import stat
import time
from collections import deque
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path

from pytest_execugraph.base.problem import Edit

# Past these limits, files and whole folders are linked. The shallowest are copied first.
_LARGEST_FILE_BYTES = 1 << 20
_MOST_BYTES = 512 << 20
_MOST_ENTRIES = 50_000
_TOOL_FOLDERS = ("node_modules", "site-packages")


class Mirror:
    """Copies the project at ``root`` into ``folder``, which must not exist yet.

    The paths in ``linked`` stay the real ones: tests write to them, or they hold secrets.
    """

    def __init__(self, folder: Path, root: Path, linked: Collection[str]) -> None:
        self.folder = folder
        self._linked = set(linked)
        self._entries_left = _MOST_ENTRIES
        self._bytes_left = _MOST_BYTES
        root = root.resolve()
        folder.mkdir()
        self._fill(Path(root.anchor), copy=False)
        self._open_up(root.parent)
        pending = deque([root])
        while pending and self._entries_left > 0:
            pending += self._fill(pending.popleft(), copy=True)

    def locate(self, path: Path) -> Path:
        """Return the place in the mirror that stands for an absolute path."""
        return self.folder / path.relative_to(path.anchor)

    @contextlib.contextmanager
    def holding(self, edits: Sequence[Edit]) -> Iterator[None]:
        """Put the edits' bytes in place of their files, and afterwards put those back."""
        with contextlib.ExitStack() as undo:
            self._place(edits, undo)
            yield

    def _place(self, edits: Sequence[Edit], undo: contextlib.ExitStack) -> None:
        for edit in edits:
            real = edit.module.path.resolve()
            self._open_up(real.parent)
            self._make_folders(self.locate(real.parent), undo)
            copy = self.locate(real)
            with _writable(copy.parent):
                copy.unlink(missing_ok=True)
                write_candidate(edit, copy)
            undo.callback(self._restore, real)

    def _restore(self, real: Path) -> None:
        """Put a copy of the real file back in place of an edit, or nothing if it is new."""
        mirrored = self.locate(real)
        with _writable(mirrored.parent):
            mirrored.unlink()
            if real.exists():
                shutil.copy2(real, mirrored)

    def _make_folders(self, mirrored: Path, undo: contextlib.ExitStack) -> None:
        """Make a folder and its missing parents, for ``undo`` to remove."""
        if not mirrored.exists():
            self._make_folders(mirrored.parent, undo)
            mirrored.mkdir()
            undo.callback(shutil.rmtree, mirrored, ignore_errors=True)

    def _open_up(self, directory: Path) -> None:
        """Turn each link on the way to a folder into a folder of links.

        Nothing is then written through a link, which would change the user's own files.
        """
        for each in (*reversed(directory.parents), directory):
            if self.locate(each).is_symlink():
                self._fill(each, copy=False)

    def _fill(self, directory: Path, *, copy: bool) -> list[Path]:
        """Mirror one folder, with an entry for each of its own. Return the folders to copy."""
        mirrored = self.locate(directory)
        if mirrored.is_symlink():
            with _writable(mirrored.parent):
                mirrored.unlink()
                mirrored.mkdir()
        try:
            entries = list(os.scandir(directory))
        except OSError:
            entries = []
        subfolders = []
        for entry in entries:
            target = mirrored / entry.name
            if entry.is_symlink():
                self._copy_link(Path(entry.path), target)
            elif self._is_left_out(entry):
                continue
            elif not (copy and self._copy_file(entry, target)):
                target.symlink_to(entry.path)
                if copy and self._is_worth_copying(entry):
                    subfolders.append(Path(entry.path))
        if copy:
            self._entries_left -= len(entries)
            shutil.copymode(directory, mirrored)
        return subfolders

    def _is_left_out(self, entry: os.DirEntry[str]) -> bool:
        """pytest's cached bytecode names the real file, which would show in every report."""
        return entry.name.endswith(".pyc") and "-pytest-" in entry.name

    def _is_private(self, folder: os.DirEntry[str]) -> bool:
        """Return True for a folder that, by its name, is some tool's own."""
        return folder.name.startswith(".")

    def _copy_link(self, link: Path, target: Path) -> None:
        """Copy a symbolic link so that it stays inside the mirror."""
        with contextlib.suppress(OSError):
            destination = link.readlink()
            located = self.locate(destination) if destination.is_absolute() else destination
            target.symlink_to(located)

    def _copy_file(self, entry: os.DirEntry[str], target: Path) -> bool:
        """Copy a file, or return False if it is to be linked instead."""
        if entry.path in self._linked or entry.name.endswith(".pyc") or not entry.is_file():
            return False
        try:
            size = entry.stat().st_size
            if size > min(_LARGEST_FILE_BYTES, self._bytes_left):
                return False
            # With its time, so that the cached bytecode still counts as fresh.
            shutil.copy2(entry.path, target)
        except (PermissionError, FileNotFoundError):
            target.unlink(missing_ok=True)
            return False
        self._bytes_left -= size
        return True

    def _is_worth_copying(self, entry: os.DirEntry[str]) -> bool:
        """Return True for a folder that may hold the project's own source."""
        if not entry.is_dir() or entry.path in self._linked or entry.name in _TOOL_FOLDERS:
            return False
        # The temporary folder, and with it this mirror, may be inside the project.
        if self._is_private(entry) or self.folder.is_relative_to(entry.path):
            return False
        return os.access(entry.path, os.R_OK | os.X_OK) and not is_environment(entry.path)


def is_environment(folder: str) -> bool:
    """Return True for a virtual environment, or one of conda's."""
    return any(Path(folder, name).exists() for name in ("pyvenv.cfg", "conda-meta"))


def write_candidate(edit: Edit, path: Path) -> None:
    """Write the bytes of an edit to a new file that is to stand for the module's own."""
    path.write_bytes(edit.content)
    modified = time.time()
    with contextlib.suppress(FileNotFoundError):
        original = edit.module.path.stat()
        path.chmod(stat.S_IMODE(original.st_mode))
        modified = max(modified, original.st_mtime)
    # Cached bytecode counts as fresh if the size and the second match. The stub's must not.
    os.utime(path, (modified + 1, modified + 1))


@contextlib.contextmanager
def _writable(folder: Path) -> Iterator[None]:
    """Make a folder writable for a while. It has the real one's mode, which may be read-only."""
    mode = stat.S_IMODE(folder.stat().st_mode)
    folder.chmod(mode | stat.S_IRWXU)
    try:
        yield
    finally:
        folder.chmod(mode)
