"""Watches the candidate's code for the time of a block: which lines it runs, and for how long."""

import contextlib
import signal
import sys
import threading
import traceback
from collections.abc import Callable, Iterator
from types import FrameType
from typing import Any

from pytest_execugraph.sandbox.child.origins import CodeOrigins

# Code that catches the error is interrupted again after this much processor time.
_INSIST_SECONDS = 0.05


@contextlib.contextmanager
def processor_limit(
    seconds: float, origins: CodeOrigins, error: Callable[[str], BaseException]
) -> Iterator[None]:
    """Raise ``error`` in a hang. Processor time counts, which a busy machine does not stretch."""
    if sys.platform == "win32":
        yield
        return

    def interrupt(number: int, current: FrameType | None) -> None:
        for frame, _ in traceback.walk_stack(current):
            if origins.module_at(frame.f_code.co_filename):
                raise error("Timeout")

    signal.signal(signal.SIGPROF, interrupt)
    signal.setitimer(signal.ITIMER_PROF, seconds, _INSIST_SECONDS)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)


@contextlib.contextmanager
def lines_run(origins: CodeOrigins) -> Iterator[set[tuple[str, int]]]:
    """Collect the module and number of each line of the candidate's files that runs."""
    ran: set[tuple[str, int]] = set()
    is_on = True

    def trace(frame: FrameType, event: str, argument: object) -> Any:
        if not is_on:
            sys.settrace(None)  # Each thread has to do this for itself.
        elif source := origins.module_at(frame.f_code.co_filename):
            ran.add((source.name, frame.f_lineno))
            return trace
        return None

    threading.settrace(trace)
    sys.settrace(trace)
    try:
        yield ran
    finally:
        is_on = False
