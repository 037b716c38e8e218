"""Notices operations that the sandbox refuses, even where the code catches the error.

The kernel does the refusing. An audit hook only sees the attempt, and so can name it.
"""

import errno
import os
import socket
import stat
import sys
import sysconfig
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from types import FrameType
from typing import Any
from urllib.parse import unquote, urlsplit

from pytest_execugraph.base.failure import Failure
from pytest_execugraph.sandbox.child.instruments import audit
from pytest_execugraph.sandbox.child.origins import CodeOrigins
from pytest_execugraph.sandbox.confinement import landlock
from pytest_execugraph.sandbox.protocol.events import EventWriter
from pytest_execugraph.sandbox.protocol.job import ChildJob
from pytest_execugraph.sandbox.protocol.value_text import encodable

# For each audit event: a verb, and the positions of each path and of the folder it is relative to.
_CHANGES: dict[str, tuple[str, list[tuple[int, int | None]]]] = {
    "open": ("write to", [(0, None)]),
    "sqlite3.connect": ("create", [(0, None)]),
    "os.mkdir": ("create", [(0, 2)]),
    "os.symlink": ("create", [(1, 2)]),
    "os.link": ("create", [(1, 3)]),
    "os.remove": ("delete", [(0, 1)]),
    "os.rmdir": ("delete", [(0, 1)]),
    "os.rename": ("write to", [(0, 2), (1, 3)]),
    "os.truncate": ("change", [(0, None)]),
    "os.chmod": ("change", [(0, 2)]),
    "os.chown": ("change", [(0, 3)]),
    "os.utime": ("change", [(0, 3)]),
}
_WRITING = os.O_WRONLY | os.O_RDWR | os.O_CREAT | os.O_TRUNC
_REFUSED = (errno.EACCES, errno.EPERM, errno.EROFS, errno.EXDEV)
_LIBRARY = sysconfig.get_path("stdlib")
_OPEN_NETWORK = "`synth_network = true` opens the host's network to tests."
_NO_MOVES = Failure(
    "sandbox_violation",
    "On this kernel the sandbox cannot rename or link a file into another folder. "
    "`shutil.move` works, and so does a rename within one folder.",
    advice="Use Linux 5.19 or later, or accept the risk with `synth_sandbox = unprotected`.",
    cause="environment",
)


class ViolationWatcher:
    """A pytest plugin that remembers the latest refusal in each test."""

    def __init__(self, job: ChildJob, origins: CodeOrigins, events: EventWriter) -> None:
        self._job = job
        self._rules = rules = job.rules
        self._origins = origins
        self._events = events
        self._confined = rules.level != "unprotected"
        self._offline = not rules.network and rules.level in ("landlock+namespaces", "sandbox-exec")
        self._writable = [*rules.writable, *landlock.DEVICES, "/dev/fd", "/dev/tty", "/proc"]
        self._latest: Failure | None = None
        self._database: str | None = None
        self._last_connected: object = None
        self._reported = False

    def watch(self) -> None:
        if self._confined:
            audit.listen(_CHANGES, self._audit)

    def pytest_runtest_logstart(self) -> None:
        self._latest, self._reported = None, False

    def refusal_behind(self, error: BaseException) -> Failure | None:
        """Return the refusal that caused an error, if one did."""
        if not self._confined:
            return None
        if type(error).__module__ == "sqlite3" and self._database:
            refused = "readonly database" in str(error)
            if refused or ("unable to open" in str(error) and self._latest):
                return self._refusal("write to", self._database)
        if not isinstance(error, OSError):
            return None
        if self._offline and (
            isinstance(error, socket.gaierror) or error.errno == errno.ENETUNREACH
        ):
            text = "The sandbox has no network."
            return Failure("sandbox_violation", text, advice=_OPEN_NETWORK, cause="connection")
        if error.errno not in _REFUSED:
            return None
        if error.errno == errno.EXDEV and error.filename2 and self._refuses_every_move():
            return _NO_MOVES
        path = _absolute(error.filename, None)
        if self._latest is None and path and not self._is_writable(path):
            if error.errno == errno.EROFS:
                return self._refusal("write to", path)
            if _is_under(path, self._rules.hidden) and not _is_under(path, self._rules.readable):
                return self._refusal("read", path)
        return self._latest

    def missing_database(self, error: BaseException) -> str | None:
        """Return the SQLite file that could not be opened, if no code could create it.

        SQLite's error does not name it.
        """
        if type(error).__module__ != "sqlite3" or "unable to open" not in str(error):
            return None
        given = self._last_connected
        if isinstance(given, str) and given.startswith("file:"):
            given = unquote(urlsplit(given).path)
        path = _absolute(given, None)
        return path if path and not (Path(path).exists() or self._is_writable(path)) else None

    def advice_on_connections(self) -> str:
        if self._offline:
            return f"Servers on this machine are out of the sandbox's reach. {_OPEN_NETWORK}"
        return ""

    def _audit(self, event: str, arguments: tuple[Any, ...]) -> None:
        """Note a change that the kernel will refuse, and fail the test if the candidate asked."""
        if event == "open" and (not arguments[2] & _WRITING or arguments[0] in self._events.files):
            return
        if event == "sqlite3.connect":
            self._last_connected = arguments[0]
        try:
            verb, closed = _CHANGES[event][0], list(self._unwritable_paths(event, arguments))
            errors = {path: _error_anywhere(verb, Path(path)) for path in closed}
        except Exception:
            # Bad arguments, or a test's mock of os: the call itself will say so.
            return
        if not closed:
            return
        # The event leaves out os.open's dir_fd, so a relative path may lead somewhere else.
        certain = event != "open" or arguments[1] or Path(os.fsdecode(arguments[0])).is_absolute()
        refused = next((path for path in closed if not errors[path]), None)
        if refused is None:
            code = errors[closed[0]]
            # A read-only mount would give another error than the one that the code handles.
            masked = code == errno.EACCES or (code, verb) == (errno.ENOENT, "delete")
            if masked and certain and event != "sqlite3.connect":
                raise OSError(code, os.strerror(code), arguments[_CHANGES[event][1][0][0]])
            return
        self._latest = self._refusal(verb, refused)
        if certain and not self._reported and (frame := self._requesting_frame(sys._getframe(2))):
            self._reported = True
            location = self._origins.locate(frame, frame.f_lineno, variables=False)
            self._events.send("failure", failure=replace(self._latest, in_candidate=location))
        if verb == "change":
            # Landlock alone lets modes, owners and times be changed.
            raise PermissionError(errno.EACCES, os.strerror(errno.EACCES), refused)

    def _unwritable_paths(self, event: str, arguments: tuple[Any, ...]) -> Iterator[str]:
        """Yield the paths that an audit event would change, and that the sandbox protects."""
        verb, positions = _CHANGES[event]
        for position, folder in positions:
            given = arguments[position]
            if event == "sqlite3.connect" and str(given).startswith((":memory:", "file:")):
                return
            follow = event in ("open", "sqlite3.connect") or verb == "change"
            path = _absolute(given, None if folder is None else arguments[folder], follow=follow)
            if path is None or self._is_writable(path):
                continue
            if event == "sqlite3.connect":
                self._database = path
            yield path

    def _refuses_every_move(self) -> bool:
        """Return True if the kernel's age, and no rule, is why a file could not change folders."""
        is_landlock = self._rules.level.startswith("landlock")
        return is_landlock and self._latest is None and landlock.abi() < landlock.ABI_REFER

    def _is_writable(self, path: str) -> bool:
        return _is_under(path, self._writable)

    def _requesting_frame(self, frame: FrameType | None) -> FrameType | None:
        """Return the synthesized frame behind a call, looking only through the standard library.

        Another library that tries to write a cache, and goes on without, is not the candidate's
        fault.
        """
        while frame:
            filename = frame.f_code.co_filename
            if self._origins.is_synthesized(filename, frame.f_lineno):
                return frame
            standard = filename.startswith((_LIBRARY, "<frozen")) and "-packages" not in filename
            if "importlib" in filename or not standard:
                return None
            frame = frame.f_back
        return None

    def _refusal(self, verb: str, path: str) -> Failure:
        """Describe a refusal, with the ini setting that would allow the operation."""
        key, needed = "synth_readable" if verb == "read" else "synth_writable", Path(path)
        # A name can be made or removed only in a writable folder. SQLite makes a journal.
        if verb in ("create", "delete") or path == self._database or not os.path.lexists(path):
            needed = needed.parent
        for root in (self._job.root, self._job.root.removeprefix(self._job.mirror)):
            needed = needed.relative_to(root) if needed.is_relative_to(root) else needed
        advice = encodable(f"If tests need that path, add `{key} = {needed}` to the ini file.")
        text = encodable(f"The sandbox refused to {verb} {path}")
        return Failure("sandbox_violation", text, advice=advice, cause="environment")


def _is_under(path: str, folders: list[str]) -> bool:
    return any(path == folder or path.startswith(folder + os.sep) for folder in folders)


def _absolute(given: object, folder: int | None, *, follow: bool = True) -> str | None:
    if not given or not isinstance(given, (str, bytes, os.PathLike)):
        return None
    path = Path(os.fsdecode(given))
    if folder is not None and folder >= 0 and not path.is_absolute():
        path = Path(f"/proc/self/fd/{folder}").readlink() / path
    if follow or path.name in ("", ".."):
        return os.path.realpath(path)
    return str(Path(os.path.realpath(path.parent), path.name))


def _error_anywhere(verb: str, path: Path) -> int:
    """Return the errno that a change would meet outside the sandbox too, or 0.

    Tests provoke such errors on purpose, so they are no violation.
    """
    exists = os.path.lexists(path)
    if verb == "create" and exists:
        return errno.EEXIST
    if verb == "write to" and path.is_dir() and not path.is_symlink():
        return errno.EISDIR
    holder = path if exists and verb != "delete" else path.parent
    if not holder.exists() or (verb in ("delete", "change") and not exists):
        return errno.ENOENT
    status = holder.stat()
    if os.geteuid() == 0 or (os.geteuid() == status.st_uid and verb == "change"):
        return 0
    bit = stat.S_IWOTH
    bit = stat.S_IWGRP if status.st_gid == os.getegid() else bit
    bit = stat.S_IWUSR if status.st_uid == os.geteuid() else bit
    return 0 if status.st_mode & bit else errno.EACCES
