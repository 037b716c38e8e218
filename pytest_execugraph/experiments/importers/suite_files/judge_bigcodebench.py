"""Gives the tests of a BigCodeBench problem the surroundings that its own harness has."""

import contextlib
import os
import sys
import tempfile
import time
import unittest
from unittest import mock

_cleanup = contextlib.ExitStack()


def require(*imports: str) -> None:
    """Skip the test file unless each of these import statements works."""
    __tracebackhide__ = True
    for statement in imports:
        try:
            exec(statement, {})
        except Exception as error:  # A library of the wrong version can raise anything.
            raise unittest.SkipTest(f"needs `{statement}`: {error}") from None


def setUpModule() -> None:
    """Run a file's tests in an empty folder, where many of them write, and in UTC."""
    _cleanup.callback(time.tzset)
    _cleanup.enter_context(mock.patch.dict(os.environ, TZ="UTC"))
    time.tzset()
    folder = _cleanup.enter_context(tempfile.TemporaryDirectory(ignore_cleanup_errors=True))
    _cleanup.callback(os.chdir, os.getcwd())  # noqa: PTH109
    os.chdir(folder)


def tearDownModule() -> None:
    """Undo that, and what the tests left behind: the harness has a process for each problem."""
    mock.patch.stopall()
    if pyplot := sys.modules.get("matplotlib.pyplot"):
        pyplot.close("all")
    _cleanup.close()
