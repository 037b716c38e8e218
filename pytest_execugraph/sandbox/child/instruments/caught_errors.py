"""Reports an error that left the candidate's code and never reached the test.

A web framework turns such an error into a 500, and a job queue into a line in its log.
"""

import sys
import threading
from collections.abc import Generator
from dataclasses import asdict
from types import FrameType
from typing import Any

import pytest

from pytest_execugraph.sandbox.child.failures.explainer import FailureExplainer
from pytest_execugraph.sandbox.child.origins import CodeOrigins
from pytest_execugraph.sandbox.child.running.report_serialization import json_safe
from pytest_execugraph.sandbox.protocol.events import EventWriter

_REMEMBERED = 50
# These end loops, and are no errors.
_SIGNALS = (StopIteration, StopAsyncIteration)
# What these catch, the test has expected or has failed on.
_TEST_RUNNERS = ("_pytest", "pluggy", "unittest", "doctest")


class CaughtErrorTracer:
    """A pytest plugin that traces the exceptions on synthesized lines, and nothing else.

    If there are none, it traces those of the whole project.
    """

    def __init__(
        self, origins: CodeOrigins, events: EventWriter, explainer: FailureExplainer
    ) -> None:
        self._origins = origins
        self._events = events
        self._explainer = explainer
        self._errors: list[Exception] = []
        self._has_candidate = any(source.lines for source in origins.sources)

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_logstart(self) -> None:
        # Before the fixtures, which may start the thread of a server.
        self._errors.clear()
        threading.settrace(self._enter)
        sys.settrace(self._enter)

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_makereport(
        self, item: pytest.Item
    ) -> Generator[None, pytest.TestReport, pytest.TestReport]:
        report = yield
        test_file = str(item.path)
        for error in reversed(self._errors) if report.failed else ():
            if self._was_swallowed(error, test_file):
                failure = self._explainer.explain(error, test_file)
                self._events.send("caught", failure=json_safe(asdict(failure)))
                break
        return report

    def _enter(self, frame: FrameType, event: str, argument: object) -> Any:
        is_ours = self._origins.module_at if self._has_candidate else self._origins.is_in_project
        if not is_ours(frame.f_code.co_filename):
            return None
        frame.f_trace_lines = False
        return self._inside

    def _inside(self, frame: FrameType, event: str, argument: Any) -> Any:
        if event == "exception":
            error = argument[1]
            is_error = isinstance(error, Exception) and not isinstance(error, _SIGNALS)
            is_synthesized = self._origins.is_synthesized(frame.f_code.co_filename, frame.f_lineno)
            if is_error and (is_synthesized or not self._has_candidate):
                self._errors = [*self._errors[-_REMEMBERED:], error]
        return self._inside

    def _was_swallowed(self, error: Exception, test_file: str) -> bool:
        """Return True if neither the candidate nor the test caught an error."""
        # A traceback starts at the outermost frame that the error has reached.
        if (outermost := error.__traceback__) is None:
            return False
        frame = outermost.tb_frame
        filename, package = frame.f_code.co_filename, str(frame.f_globals.get("__name__"))
        if filename == test_file or package.partition(".")[0] in _TEST_RUNNERS:
            return False
        return not self._origins.is_synthesized(filename, outermost.tb_lineno)
