"""The check before a write: the project's suite with the final bytes, against the same without."""

from collections.abc import Collection, Sequence, Set
from dataclasses import dataclass, replace

from pytest_execugraph.base.errors import SandboxError
from pytest_execugraph.base.failure import Failure
from pytest_execugraph.base.problem import Edit, is_fix
from pytest_execugraph.base.runs import Selection, TestResult
from pytest_execugraph.evaluator.obstacles import describe_hidden
from pytest_execugraph.evaluator.probe.results import ancestry
from pytest_execugraph.evaluator.run import SuiteRun, run_suite, unchanged
from pytest_execugraph.sandbox.protocol.job import SuiteOptions
from pytest_execugraph.sandbox.runner import RunRequest, Sandbox


@dataclass(frozen=True, kw_only=True)
class RecheckResult:
    """What the whole suite says about a write."""

    # The error of each test that stands against the write.
    broken: dict[str, str]
    # The tests that pass with it.
    passed: dict[str, TestResult]
    # The tests that are red in the sandbox with and without it.
    failing_anyway: list[str]
    # The tests that pass under a strict xfail.
    stale_marks: list[str]
    # How many tests had not run when the budget was spent.
    unreached: int
    # What the sandbox hid from the tests, if anything.
    hidden: str | None


class Recheck:
    """Runs the project's suite on the edits that are about to be written.

    All its runs share ``seconds`` for the tests that are not in ``near``, by file or by id. The
    tests in ``hanging`` are left out: they hang as the files are, and are nobody's fault.
    """

    def __init__(
        self,
        sandbox: Sandbox,
        timeout: float,
        seconds: float,
        near: Collection[str],
        hanging: Collection[str] = (),
    ) -> None:
        self._sandbox = sandbox
        self._timeout = timeout
        self._seconds = seconds
        self._near = set(near)
        self._hanging = sorted(hanging)

    def run(
        self, edits: Sequence[Edit], passed: Sequence[str], waiting: Set[str] = frozenset()
    ) -> RecheckResult:
        """Return the tests that the edits break.

        Those in ``passed`` have no excuse for failing. The tests and files in ``waiting`` failed
        before, and need other code than this.
        """
        selection = Selection(tests=tuple(passed), holdouts="with")
        request = RunRequest(edits=edits, selection=selection, timeout=self._timeout)
        after = self._run_suite(request, self._near)
        failed = {test: result.failure for test, result in after.results.items() if result.failure}
        for test in failed.keys() - set(passed):
            if not waiting.isdisjoint(ancestry(test)):
                del failed[test]
        # A later run, with fewer solutions, must get as far as these whatever time is left.
        self._near.update(failed)
        broken = failed.keys() & set(passed)
        if others := failed.keys() - broken:
            before = self._run_unchanged(request, others)
            # A fix may well change how a test fails that has another bug to run into.
            in_any_way = is_fix(edit.module for edit in edits)
            for test in others:
                if not _failed_before(test, None if in_any_way else failed[test], before):
                    broken.add(test)
        results = {test: result.to_test_result() for test, result in after.results.items()}
        return RecheckResult(
            broken={test: results[test].message for test in failed if test in broken},
            passed={test: each for test, each in results.items() if each.status == "passed"},
            failing_anyway=[test for test in failed if test not in broken],
            stale_marks=[test for test in results if results[test].stale_mark],
            unreached=len(after.unreached),
            hidden=describe_hidden(after.hidden, self._sandbox.root) if after.hidden else None,
        )

    def _run_unchanged(self, request: RunRequest, failed: Collection[str]) -> SuiteRun:
        """Run the suite on the files as they are, up to the last test that failed."""
        edits = unchanged([edit.module for edit in request.edits])
        no_tests = Selection(tests=())
        request = replace(request, edits=edits, selection=no_tests, instruments=["calls"])
        try:
            return self._run_suite(request, failed, end_with_near=True)
        except SandboxError:
            # pytest may not even start without the new code, and then nothing is excused.
            return SuiteRun(self._seconds)

    def _run_suite(
        self, request: RunRequest, near: Collection[str], *, end_with_near: bool = False
    ) -> SuiteRun:
        """Run the suite, and take its time off the budget."""
        seconds = self._seconds
        options = SuiteOptions(seconds=seconds, near=sorted(near), end_with_near=end_with_near)
        run = run_suite(self._sandbox, request, replace(options, done=self._hanging))
        self._seconds = run.seconds_left
        return run


def _failed_before(test: str, failure: Failure | None, before: SuiteRun) -> bool:
    """Return True if a test failed without the edits, and called no stub or marked target.

    Given a ``failure``, it must have failed in that way.
    """
    # A test that could not be collected has the result of the collector above it.
    for node in ancestry(test):
        if result := before.results.get(node):
            if result.failure is None or result.log.called:
                return False
            return failure is None or _kind(result.failure) == _kind(failure)
    return False


def _kind(failure: Failure) -> str:
    """Return what two failures have in common if they differ only in their values."""
    if failure.error.type_name and failure.outcome != "sandbox_violation":
        return failure.error.type_name
    # Our own words for a refusal, a hang, a crash or a doctest. Any values follow a colon.
    return failure.text.partition(":")[0]
