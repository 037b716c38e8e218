"""Reads what the user types, which pytest's capturing otherwise keeps from the whole process."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager

import pytest

from pytest_execugraph.base.errors import UsageError


def check_for_a_terminal(config: pytest.Config) -> None:
    """Raise ``UsageError`` unless someone can both see a question and answer it."""
    with _uncaptured(config):
        is_terminal = all(stream and stream.isatty() for stream in (sys.stdin, sys.stdout))
    if not (is_terminal and config.pluginmanager.has_plugin("terminalreporter")):
        raise UsageError(
            "--synth-review needs a terminal for both input and output."
            " To write without being asked, use --synth-write instead"
        )


def read_line(config: pytest.Config) -> str | None:
    """Return the next line without the spaces around it, or None at the end of input."""
    with _uncaptured(config):
        try:
            line = sys.stdin.buffer.readline()
        except OSError:  # the terminal was closed
            return None
        return line.decode(sys.stdin.encoding, errors="replace").strip() if line else None


@contextmanager
def _uncaptured(config: pytest.Config) -> Iterator[None]:
    """Give back standard input. Outside a test, pytest has given back only the output."""
    capture = config.pluginmanager.get_plugin("capturemanager")
    if capture:
        capture.suspend_global_capture(in_=True)
    try:
        yield
    finally:
        if capture:
            capture.resume_global_capture()
            capture.suspend_global_capture()
