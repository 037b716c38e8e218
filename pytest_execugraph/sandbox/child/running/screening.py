"""Tries many variants of a candidate in one run of pytest, by swapping its functions' code.

The variants share one process, so one may leave state behind that misleads the next. A screening
therefore only says which variant is worth a verdict.
"""

import contextlib
import gc
import time
from collections.abc import Generator, Iterator
from dataclasses import replace
from types import TracebackType

import pytest

from pytest_execugraph.sandbox.child.origins import CodeOrigins
from pytest_execugraph.sandbox.child.running.live_functions import LiveFunctions
from pytest_execugraph.sandbox.child.running.selection import JobSelector
from pytest_execugraph.sandbox.child.running.watching import lines_run, processor_limit
from pytest_execugraph.sandbox.protocol.events import EventWriter
from pytest_execugraph.sandbox.protocol.job import ChildJob
from pytest_execugraph.sandbox.protocol.screening import Screened, ScreenOptions, Variant
from pytest_execugraph.sandbox.protocol.value_text import clip

# A variant hangs if the first test takes this much processor time, plus a multiple of its own.
_HANG_SECONDS = 0.05
_MARGIN = 3
_HANG_SECONDS_IF_UNKNOWN = 0.5
_ERROR_CHARACTERS = 1000


class Screener:
    """A pytest plugin that runs the tests on each variant, until one fails. It stops at a pass."""

    def __init__(
        self,
        job: ChildJob,
        options: ScreenOptions,
        origins: CodeOrigins,
        events: EventWriter,
        selector: JobSelector,
        reporter: object,
    ) -> None:
        self._job, self._options, self._origins = job, options, origins
        self._events, self._selector, self._reporter = events, selector, reporter
        # Bound now, since tests freeze the clock.
        self._now = time.monotonic
        self._limit = job.timeout
        # Of the test that ran last.
        self._error: BaseException | None = None
        self._call_seconds = 0.0

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtestloop(self, session: pytest.Session) -> bool:
        items = sorted(session.items, key=self._place)
        if not items:
            return True
        # Describing a failure takes many times as long as a small test.
        session.config.pluginmanager.unregister(self._reporter)
        session.config.option.tbstyle = "native"
        for item in items:
            vars(item)["repr_failure"] = lambda *_, **__: "failed"
        # pytest tears down what the next test does not share. Any may be next, even the same one.
        chains = zip(*(item.listchain()[:-1] for item in items), strict=False)
        shared = [nodes[0] for nodes in chains if len(set(nodes)) == 1][-1]
        self._screen(items, shared)
        return True

    def _screen(self, items: list[pytest.Item], shared: object) -> None:
        with lines_run(self._origins) as ran:
            unchanged = self._try(items[:1], shared, None)
        self._events.send("screened", result=unchanged)
        if unchanged.test is None:
            return  # The failure does not show here, so every variant would seem to mend it.
        hang_seconds = self._hang_seconds(unchanged)
        functions, end = LiveFunctions(self._origins), self._now() + self._options.seconds
        gc.freeze()  # A full collection of a framework's objects would look like a hang.
        for number, variant in self._worth_trying(ran):
            if self._now() > end or items[0].session.shouldstop:
                break
            with functions.swapped(variant):
                result = self._try(items, shared, hang_seconds)
            self._events.send("screened", result=replace(result, variant=number))
            if result.test is None:
                break

    @pytest.hookimpl(wrapper=True, trylast=True)
    def pytest_runtest_call(self) -> Generator[None]:
        with processor_limit(self._limit, self._origins, pytest.fail.Exception):
            return (yield)

    pytest_runtest_setup = pytest_runtest_call

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_runtest_makereport(
        self, call: pytest.CallInfo[None]
    ) -> Generator[None, pytest.TestReport, pytest.TestReport]:
        report = yield
        if report.when == "call":
            self._call_seconds = report.duration
        # Without an error it is a strict xfail that passes, which the verdict allows.
        if report.failed and call.excinfo and self._error is None:
            self._error = call.excinfo.value
        return report

    def _hang_seconds(self, unchanged: Screened) -> float:
        """Return the processor time after which the first test counts as hanging."""
        if not unchanged.offsets:
            return hang_seconds_after(self._call_seconds)
        # It crashed or hung, which shows nothing of the time that it needs.
        usual = self._options.usual_seconds
        return _HANG_SECONDS_IF_UNKNOWN if usual is None else hang_seconds_after(usual)

    def _place(self, item: pytest.Item) -> int:
        failing, test = self._options.failing, self._selector.job_id(item.nodeid)
        return failing.index(test) if test in failing else len(failing)

    def _worth_trying(self, ran: set[tuple[str, int]]) -> list[tuple[int, Variant]]:
        """Return the variants that the first test can notice, those in its traceback first."""
        blamed = {(module, entry.tb_lineno) for module, entry in self._own_frames()}
        found = []
        for number, variant in enumerate(self._options.variants):
            if lines := ran.intersection((variant.module, line) for line in variant.lines):
                found.append((lines.isdisjoint(blamed), number, variant))
        return [(number, variant) for _, number, variant in sorted(found)]

    def _try(
        self, tests: list[pytest.Item], shared: object, hang_seconds: float | None
    ) -> Screened:
        """Run tests up to the first that fails. The fixtures of the collector ``shared`` stay."""
        for passed, item in enumerate(tests):
            self._limit = hang_seconds if hang_seconds and not passed else self._job.timeout / 2
            self._error = None
            # On a busy machine, the limit on processor time must still be met first.
            self._events.restart_clock(2 * self._job.timeout)
            with _keeping_globals(item):
                item.config.hook.pytest_runtest_protocol(item=item, nextitem=shared)
            if self._error is not None:
                test = self._selector.job_id(item.nodeid)
                offsets = [entry.tb_lasti for _, entry in self._own_frames()]
                return Screened(None, passed, test, _describe(self._error), offsets)
        return Screened(None, len(tests))

    def _own_frames(self) -> Iterator[tuple[str, TracebackType]]:
        """Yield the module and the traceback entry of each synthesized line in the last error."""
        entry = self._error.__traceback__ if self._error is not None else None
        while entry:
            filename = entry.tb_frame.f_code.co_filename
            if (source := self._origins.module_at(filename)) and entry.tb_lineno in source.lines:
                yield source.name, entry
            entry = entry.tb_next


def hang_seconds_after(seconds: float) -> float:
    """Return the processor time after which a test that took ``seconds`` counts as hanging."""
    return _HANG_SECONDS + _MARGIN * seconds


@contextlib.contextmanager
def _keeping_globals(item: pytest.Item) -> Iterator[None]:
    """Let a doctest run again, though it empties its namespace at its end."""
    namespace = item.dtest.globs if isinstance(item, pytest.DoctestItem) else {}
    before = dict(namespace)
    yield
    namespace.update(before)


def _describe(error: BaseException) -> str:
    try:
        return clip(f"{type(error).__name__}: {error}", _ERROR_CHARACTERS)
    except Exception:  # an error's own __str__ may raise
        return type(error).__name__
