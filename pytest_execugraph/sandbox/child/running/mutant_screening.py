"""Tries variants of a candidate that passes, to see which of them the tests notice."""

import gc
from dataclasses import dataclass, replace

import pytest

from pytest_execugraph.sandbox.child.running.live_functions import LiveFunctions
from pytest_execugraph.sandbox.child.running.screening import Screener, hang_seconds_after
from pytest_execugraph.sandbox.child.running.watching import lines_run
from pytest_execugraph.sandbox.protocol.screening import Screened, Variant


@dataclass(frozen=True)
class _Test:
    """A test with the lines that it ran on the candidate, and the time after which it hangs."""

    item: pytest.Item
    lines: set[tuple[str, int]]
    hang_seconds: float


class MutantScreener(Screener):
    """Gives each variant a result, in order, until the time is up.

    A result in which no test passed and none failed says that this run cannot tell.
    """

    def _screen(self, items: list[pytest.Item], shared: object) -> None:
        end = self._now() + self._options.seconds
        tests, is_reliable = [], True
        for item in items:
            started = self._now()
            with lines_run(self._origins) as ran:
                is_reliable = self._try([item], shared, None).test is None
            seconds = min(hang_seconds_after(self._now() - started), self._job.timeout / 2)
            tests.append(_Test(item, ran, seconds))
            if not is_reliable or self._now() > end:
                is_reliable = False
                break
        self._events.send("screened", result=Screened(None, len(tests)))
        functions = LiveFunctions(self._origins)
        gc.freeze()  # A full collection of a framework's objects would look like a hang.
        for number, variant in enumerate(self._options.variants):
            result = Screened(None, 0)
            if is_reliable:
                if self._now() > end:
                    break
                with functions.swapped(variant):
                    passed, failing = self._first_failing(variant, tests, shared)
                # It may fail for what an earlier run has left behind, whatever the code.
                if failing and self._try([failing.item], shared, failing.hang_seconds).test:
                    is_reliable = False
                else:
                    result = Screened(None, passed, failing.item.nodeid if failing else None)
            self._events.send("screened", result=replace(result, variant=number))

    def _first_failing(
        self, variant: Variant, tests: list[_Test], shared: object
    ) -> tuple[int, _Test | None]:
        """Run the tests that reach a variant's lines. Return how many pass, and one that fails."""
        own = {(variant.module, line) for line in variant.lines}
        reaching = [test for test in tests if not own.isdisjoint(test.lines)]
        for passed, test in enumerate(reaching):
            if self._try([test.item], shared, test.hang_seconds).test:
                return passed, test
        return len(reaching), None
