"""Makes, fills and removes scratch folders, whatever a candidate has left in them."""

import contextlib
import os
import stat
import tempfile
from collections.abc import Collection, Iterable
from pathlib import Path

from pytest_execugraph.sandbox.processes.interpreter import PACKAGE
from pytest_execugraph.sandbox.protocol.job import EXTRA_TESTS, SCRATCH_PREFIX, ScratchFolder

# Any interpreter that a test starts imports this, wherever its working directory is.
_SITECUSTOMIZE = """\
import sys

if sys.version_info >= (3, 10):
    sys.path.append({library!a})
    from pytest_execugraph.sandbox.child.descendant import main

    sys.path.pop()
    main({folder!a})
"""


def create() -> ScratchFolder:
    return ScratchFolder(Path(tempfile.mkdtemp(prefix=SCRATCH_PREFIX)).resolve())


def furnish(folder: ScratchFolder, extra_tests: str | None) -> None:
    """Make the folders and files that a child expects, in an empty scratch folder."""
    for path in (folder.sources, folder.site, folder.results, folder.home, folder.work / "tmp"):
        path.mkdir(parents=True)
    for path in (folder.events, folder.clock, folder.output):
        path.touch()
    code = _SITECUSTOMIZE.format(library=str(PACKAGE.parent), folder=str(folder.path))
    (folder.site / "sitecustomize.py").write_text(code)
    if extra_tests is not None:
        (folder.sources / EXTRA_TESTS).write_text(extra_tests, "utf-8", "replace")


def link_into_home(folder: ScratchFolder, paths: Iterable[Path]) -> None:
    """Link the paths that are in the user's home into the child's, where ``~/.pgpass`` leads."""
    home = os.path.expanduser("~")  # noqa: PTH111 (Path.home raises if there is none)
    # Outer folders first, so that nothing is made through the link to one.
    for path in sorted(paths):
        if path.is_relative_to(home) and path.exists():
            link = folder.home / path.relative_to(home)
            if not link.exists() and ".." not in path.parts:
                link.parent.mkdir(parents=True, exist_ok=True)
                link.symlink_to(path)


def empty(folder: ScratchFolder, keep: Collection[Path] = ()) -> None:
    """Remove all that is in a scratch folder, but for the entries to ``keep``.

    Unlike ``shutil.rmtree``, this copes with unreadable folders and with any depth.
    """
    pending = [folder.path]
    moved = 0
    while pending:
        directory = pending.pop()
        with contextlib.suppress(OSError):
            for entry in list(os.scandir(directory)):
                path = Path(entry.path)
                if path in keep:
                    continue
                if entry.is_dir(follow_symlinks=False):
                    path.chmod(stat.S_IRWXU)
                    moved += 1
                    # Lifted to the top, no path grows past the system's limit.
                    pending.append(path.rename(folder.path / f"removing-{moved}"))
                else:
                    path.unlink()
            if directory != folder.path:
                directory.rmdir()


def remove(folder: ScratchFolder) -> None:
    empty(folder)
    with contextlib.suppress(OSError):
        folder.path.rmdir()
