"""Searches the project's suite for tests that pass as the files are, and not with some edits."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence, Set
from dataclasses import dataclass, field, replace

from pytest_execugraph.base.errors import SandboxError
from pytest_execugraph.base.problem import Edit
from pytest_execugraph.base.runs import Selection, TestResult
from pytest_execugraph.evaluator.probe.results import NodeResult, ancestry
from pytest_execugraph.evaluator.run import SuiteRun, run_suite, unchanged
from pytest_execugraph.sandbox.protocol.job import SuiteOptions
from pytest_execugraph.sandbox.runner import RunRequest, Sandbox

# A suite with other bugs in it may have many tests that hang. So at first a test gets only this
# long, plus so many times what the slowest one is known to take.
_PATIENCE_SECONDS = 5.0
_MARGIN = 4
_HANGS_IN_A_FILE = 2


@dataclass
class Regressions:
    """What one search found."""

    # What is left of the time for tests far from the change.
    seconds_left: float
    # The tests that the edits break, with their results.
    broken: dict[str, TestResult] = field(default_factory=dict)
    # The tests that there was no time for.
    unreached: set[str] = field(default_factory=set)


class RegressionSearch:
    """Remembers how tests fare on the unchanged files, so that it never runs a failing one twice.

    ``baseline`` has the results that are known already. ``holdouts`` are those that it has met.
    """

    def __init__(
        self, sandbox: Sandbox, timeout: float, baseline: Mapping[str, TestResult]
    ) -> None:
        self._sandbox = sandbox
        self._timeout = timeout
        self._before = dict(baseline)
        # The tests that took too long, somewhere else than in the code that was changed.
        self._slow: set[str] = set()
        # What any run has collected. A later one may not, if it skips a file or breaks its import.
        self._tests: set[str] = set()
        self.holdouts: set[str] = set()

    def run(
        self, edits: Sequence[Edit], near: Set[str], apart: Set[str], seconds: float
    ) -> Regressions:
        """Run the suite with the edits, in the order of plain pytest.

        The files in ``near`` always run, those in ``apart`` never do, and the others share
        ``seconds``. The search ends at a test that the edits make hang.
        """
        found = Regressions(seconds)
        done = {*self._failing(), *apart}
        slowest = max((r.seconds for r in self._before.values() if r.status == "passed"), default=0)
        limit = min(self._timeout, _PATIENCE_SECONDS + _MARGIN * slowest)
        while True:
            set_aside = self._set_aside(near)
            options = SuiteOptions(seconds=0, near=sorted(near), done=sorted(done | set_aside))
            after = self._run_suite(edits, options, limit, found, until_a_hang=True)
            results, hung = after.results, after.hung
            if hung is not None and limit < self._timeout:
                if _is_elsewhere(after, edits, near):
                    self._slow.add(hung)
                    del results[hung]
                elif self._may_be_slow(hung, results[hung], edits, limit, found):
                    limit = self._timeout
                    del results[hung]
            self._compare(results, edits, found)
            done |= results.keys()
            found.unreached |= after.unreached
            # "" is the session itself. If that hung for the whole timeout, so would the next one.
            if hung is None or "" in results or found.broken.keys() - self.holdouts:
                found.unreached.update(
                    t for t in self._tests if set_aside.intersection(ancestry(t))
                )
                found.unreached -= done
                return found

    def _failing(self) -> list[str]:
        """Return the tests and files that fail as the code is. No change is to blame for them."""
        return [node for node, each in self._before.items() if node and each.status == "failed"]

    def _set_aside(self, near: Set[str]) -> set[str]:
        """Return the slow tests that are far from the change, and the files that have several."""
        tests = {test for test in self._slow if _file_of(test) not in near}
        files = Counter(map(_file_of, tests))
        return tests | {file for file, hangs in files.items() if hangs >= _HANGS_IN_A_FILE}

    def _may_be_slow(
        self, test: str, result: NodeResult, edits: Sequence[Edit], limit: float, found: Regressions
    ) -> bool:
        """Return True if a test that met the short limit deserves the whole timeout."""
        if "setup" not in result.log.passed_phases:
            return True  # The first test of a process may have a database to create.
        self._run_unchanged([test], edits, found)
        before = self._before[test]
        return before.status == "passed" and _MARGIN * before.seconds > limit

    def _compare(
        self, results: Mapping[str, NodeResult], edits: Sequence[Edit], found: Regressions
    ) -> None:
        """Enter the tests that did not pass, and that do without the edits."""
        worse = {}
        for node, result in results.items():
            if result.failure or result.log.remark == "skipped while running":
                worse[node] = result.to_test_result()
        self._run_unchanged(worse, edits, found)
        for test, before in self._before.items() if worse else ():
            # A test that could not be collected has the result of the collector above it.
            nodes = [test] if test in results else ancestry(test)
            failures = [worse[node] for node in nodes if node in worse]
            if before.status == "passed" and failures:
                found.broken[test] = failures[0]

    def _run_unchanged(
        self, nodes: Collection[str], edits: Sequence[Edit], found: Regressions
    ) -> None:
        """Learn how those tests and collectors fare without the edits, unless that is known."""
        if not (unknown := [node for node in nodes if node not in self._before]):
            return
        # Nothing can name a folder's tests, so for one the run goes on to the end.
        is_named = all("::" in node or node.endswith(".py") for node in unknown)
        done = [*self._failing(), *self._set_aside(set(map(_file_of, unknown)))]
        options = SuiteOptions(seconds=0, near=unknown, done=done, end_with_near=is_named)
        try:
            as_found = unchanged([edit.module for edit in edits])
            results = self._run_suite(as_found, options, self._timeout, found).results
        except SandboxError:
            results = {}  # Without the new code pytest does not even start, so nothing passes.
        self._before = {n: each.to_test_result() for n, each in results.items()} | self._before
        for node in unknown:
            self._before.setdefault(node, TestResult(status="skipped"))

    def _run_suite(
        self,
        edits: Sequence[Edit],
        options: SuiteOptions,
        timeout: float,
        found: Regressions,
        *,
        until_a_hang: bool = False,
    ) -> SuiteRun:
        """Run the suite, and take its time off what is left."""
        request = RunRequest(edits=edits, selection=Selection(tests=()), timeout=timeout)
        options = replace(options, seconds=found.seconds_left)
        run = run_suite(self._sandbox, request, options, until_a_hang=until_a_hang)
        found.seconds_left = run.seconds_left
        self._tests.update(run.results, run.unreached)
        self.holdouts |= run.holdouts
        return run


def _is_elsewhere(run: SuiteRun, edits: Sequence[Edit], near: Set[str]) -> bool:
    """Return True if the test that ran out of time is far from the edits, and was not in them."""
    assert run.hung is not None
    paths = {str(edit.module.path) for edit in edits}
    is_in_its_body = "setup" in run.results[run.hung].log.passed_phases
    return is_in_its_body and _file_of(run.hung) not in near and paths.isdisjoint(run.stuck_in)


def _file_of(test: str) -> str:
    return test.partition("::")[0]
