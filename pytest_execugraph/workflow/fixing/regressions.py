"""Every test that passed must still pass with a fix in place, be it selected or not."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from pytest_execugraph.base.problem import Candidate, Edit
from pytest_execugraph.base.runs import Evaluation, Selection, TestResult
from pytest_execugraph.base.verdict import Outcome, Verdict
from pytest_execugraph.discovery import DiscoveredProblem
from pytest_execugraph.discovery.whole_suite import TestFiles, WholeSuite
from pytest_execugraph.evaluator.regressions import Regressions, RegressionSearch
from pytest_execugraph.sandbox.protocol.value_text import clip

if TYPE_CHECKING:
    from pytest_execugraph.workflow.job import Job

# So many of the tests that one candidate breaks go on to judge the later ones.
_MOST_JOINING = 10
_ERROR_CHARACTERS = 600
_PASSED_BEFORE = "That change breaks a test that passed before."


class RegressionCheck:
    """The last step for each candidate of one trial that passes its own tests.

    ``suite`` is only called if there is such a candidate. All of them share ``seconds`` for the
    tests that are far from the change.
    """

    def __init__(
        self, suite: Callable[[], WholeSuite], search: RegressionSearch, seconds: float
    ) -> None:
        self._suite, self._search, self._seconds = suite, search, seconds
        self._found: dict[tuple[Edit, ...], Regressions] = {}

    def unreached(self, candidate: Candidate) -> int:
        """Return how many tests there was no time to run on a candidate."""
        found = self._found.get(candidate.edits)
        return len(found.unreached) if found else 0

    def confirm(self, job: "Job", candidate: Candidate, passed: Evaluation) -> Evaluation:
        """Return the passing evaluation, or else the failure of a test that the candidate breaks.

        Such a test joins the job's own, where later candidates meet it without a run of the suite.
        A holdout joins the holdouts, so it gives no feedback and judges only the final candidate.
        """
        found = self._run(job, candidate)
        holdouts = self._search.holdouts | {c.id for c in job.findings.scan.cases if c.holdout}
        held_out = _passing_alone(job, [test for test in found.broken if test in holdouts])
        broken = {test: found.broken[test] for test in found.broken if test not in holdouts}
        visible = _passing_alone(job, list(broken))
        job.whole = _with_tests(job.whole, visible, held_out)
        job.discovered = _with_tests(job.discovered, visible, held_out)
        if not broken:
            return passed
        if visible:
            selection = job.discovered.visible
            evaluation = job.evaluator.evaluate(candidate, selection, _timeout(job, broken))
            if evaluation.verdict.outcome != "passed":
                feedback = f"{_PASSED_BEFORE}\n{evaluation.verdict.feedback}"
                return replace(evaluation, verdict=replace(evaluation.verdict, feedback=feedback))
        # It fails only after other tests, or by chance. A second time tells which.
        del self._found[candidate.edits]
        again = [test for test in self._run(job, candidate).broken if test in broken]
        return _refusal(passed, again[0], broken[again[0]]) if again else passed

    def _run(self, job: "Job", candidate: Candidate) -> Regressions:
        if candidate.edits not in self._found:
            suite = self._suite()
            with job.findings.project_imports():
                files = suite.files_around([edit.module.name for edit in candidate.edits])
            found = Regressions(self._seconds)
            if not suite.is_all_selected or _may_affect_others(job, files):
                job.status("checking the project's other tests")
                found = self._search.run(candidate.edits, files.near, files.apart, self._seconds)
            self._found[candidate.edits], self._seconds = found, found.seconds_left
        return self._found[candidate.edits]


def _may_affect_others(job: "Job", files: TestFiles) -> bool:
    """Return True if a selected test that does not judge the candidate could notice it."""
    own = set(job.discovered.all_tests)
    for case in job.findings.scan.cases:
        before = job.findings.baseline.get(case.id)
        has_failed = before is not None and before.status == "failed"
        if not (case.id in own or has_failed or case.id.partition("::")[0] in files.apart):
            return True
    return False


def _passing_alone(job: "Job", tests: Sequence[str]) -> list[str]:
    """Return those of the first tests that pass on the unchanged code, even on their own."""
    selection = Selection(tests=tuple(tests[:_MOST_JOINING]), holdouts="with")
    results = job.evaluator.observe([], selection)
    passed = [test for test in results if results[test].status == "passed"]
    job.slowest_test = max([job.slowest_test, *(results[test].seconds for test in passed)])
    return passed


def _with_tests(
    found: DiscoveredProblem, visible: Sequence[str], held_out: Sequence[str]
) -> DiscoveredProblem:
    """Return a problem with more tests that must go on passing."""
    if held_out:
        holdout = found.holdout or Selection(tests=(), holdouts="only")
        found = replace(found, holdout=_extended(holdout, held_out))
    return replace(found, visible=_extended(found.visible, visible)) if visible else found


def _extended(selection: Selection, tests: Sequence[str]) -> Selection:
    every = tuple(dict.fromkeys([*selection.tests, *tests]))
    return replace(selection, tests=every, must_pass=selection.must_pass.union(tests))


def _timeout(job: "Job", broken: dict[str, TestResult]) -> float | None:
    """Return a short limit if a test is known to hang, so that it is not waited for twice."""
    return job.short_timeout if any(result.timed_out for result in broken.values()) else None


def _refusal(passed: Evaluation, test: str, result: TestResult) -> Evaluation:
    """Return the verdict on a candidate that fails a test only within the whole suite."""
    name, count = test.partition("::")[2], passed.verdict.passed
    error = clip(result.message, _ERROR_CHARACTERS)
    feedback = f"{_PASSED_BEFORE}\n{name} failed, after the tests that come before it:\n{error}"
    outcome: Outcome = "timeout" if result.timed_out else "runtime"
    verdict = Verdict(outcome, count, count + 1, test, feedback, seconds=passed.verdict.seconds)
    return Evaluation(verdict, {**passed.results, test: result})
