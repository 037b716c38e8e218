"""Landlock: which files a process and its descendants may read and write."""

import contextlib
import os
import stat
import struct
from collections.abc import Iterator, Sequence
from pathlib import Path

from pytest_execugraph.sandbox.confinement import syscalls
from pytest_execugraph.sandbox.protocol.job import ConfinementRules

# Always writable.
DEVICES = ("/dev/null", "/dev/zero", "/dev/full", "/dev/shm")
# Before this version, Landlock refuses every move or link into another folder. No rule allows one.
ABI_REFER = 2
# The versions of Landlock from which it can refuse these.
ABI_TRUNCATE = 3
ABI_SIGNALS = 6

_CREATE_RULESET, _ADD_RULE, _RESTRICT_SELF = 444, 445, 446
_QUERY_VERSION = _PATH_BENEATH = 1
_EXECUTE, _WRITE_FILE, _READ_FILE, _READ_DIR = 1, 2, 4, 8
_REFER, _TRUNCATE = 1 << 13, 1 << 14
_FIRST_RIGHTS = _REFER - 1
_FILE_RIGHTS = _EXECUTE | _WRITE_FILE | _READ_FILE | _TRUNCATE
_SCOPE_ABSTRACT_SOCKETS, _SCOPE_SIGNALS = 1, 2


def abi() -> int:
    """Return the kernel's version of Landlock, or 0 if it has none."""
    try:
        return syscalls.call("syscall", _CREATE_RULESET, None, 0, _QUERY_VERSION)
    except OSError:
        return 0


def restrict(rules: ConfinementRules) -> None:
    """Hold this process and its descendants to the rules, as far as the kernel can."""
    version = abi()
    rights = _FIRST_RIGHTS
    rights |= _REFER if version >= ABI_REFER else 0
    rights |= _TRUNCATE if version >= ABI_TRUNCATE else 0
    scopes = _SCOPE_SIGNALS | (0 if rules.network else _SCOPE_ABSTRACT_SOCKETS)
    attributes = struct.pack("QQQ", rights, 0, scopes if version >= ABI_SIGNALS else 0)
    ruleset = syscalls.call("syscall", _CREATE_RULESET, attributes, len(attributes), 0)
    try:
        # pytest and the import system list the folders above a project.
        _allow(ruleset, "/", _READ_DIR)
        for path in (*_all_but([Path(each) for each in rules.hidden]), *rules.readable):
            _allow(ruleset, path, _EXECUTE | _READ_FILE)
        for path in (*DEVICES, *rules.writable):
            _allow(ruleset, path, rights)
        syscalls.prctl(syscalls.PR_SET_NO_NEW_PRIVS, 1)
        syscalls.call("syscall", _RESTRICT_SELF, ruleset, 0)
    finally:
        os.close(ruleset)


def _all_but(hidden: Sequence[Path]) -> Iterator[str]:
    """Yield paths that together cover everything but the hidden folders.

    Landlock can only allow, so a folder is hidden by allowing everything beside it.
    """
    if not hidden:
        yield "/"
    above = {parent for path in hidden for parent in path.parents}
    closed = {str(path) for path in (*above, *hidden)}
    for directory in above:
        if not any(directory.is_relative_to(path) for path in hidden):
            with contextlib.suppress(OSError), os.scandir(directory) as entries:
                for entry in entries:
                    if entry.path not in closed and not entry.is_symlink():
                        yield entry.path


def _allow(ruleset: int, path: str, rights: int) -> None:
    """Grant rights to a file, or to all that is in a folder, if it exists."""
    try:
        descriptor = os.open(path, os.O_PATH)
    except OSError:
        return
    try:
        if not stat.S_ISDIR(os.fstat(descriptor).st_mode):
            rights &= _FILE_RIGHTS
        rule = struct.pack("=Qi", rights, descriptor)
        syscalls.call("syscall", _ADD_RULE, ruleset, _PATH_BENEATH, rule, 0)
    finally:
        os.close(descriptor)
