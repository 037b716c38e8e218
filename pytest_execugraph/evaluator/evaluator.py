"""The runs that the rest of the plugin can ask for."""

import time
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace

from pytest_execugraph.base.errors import ObstacleError
from pytest_execugraph.base.problem import Candidate, Edit, Module
from pytest_execugraph.base.runs import Evaluation, Invocation, Selection, TestResult
from pytest_execugraph.base.settings import SandboxSettings, Settings
from pytest_execugraph.base.verdict import TestRun, TraceEvent
from pytest_execugraph.evaluator import checks, feedback
from pytest_execugraph.evaluator.caught_errors import with_caught_errors
from pytest_execugraph.evaluator.checks.context import CheckContext
from pytest_execugraph.evaluator.commands import TeamCommands
from pytest_execugraph.evaluator.obstacles import find_obstacle, with_stand_ins
from pytest_execugraph.evaluator.probe.coverage import coverage_of
from pytest_execugraph.evaluator.probe.judged_run import JudgedRun
from pytest_execugraph.evaluator.probe.project_lines import ProjectLines, disturbed_tests
from pytest_execugraph.evaluator.probe.recorded_calls import recorded_calls
from pytest_execugraph.evaluator.recheck import Recheck
from pytest_execugraph.evaluator.regressions import RegressionSearch
from pytest_execugraph.evaluator.run import run_and_judge, run_to_the_end, with_calls_watched
from pytest_execugraph.evaluator.verdict import reach_verdict
from pytest_execugraph.sandbox.protocol.job import EXTRA_TESTS, Instrument
from pytest_execugraph.sandbox.protocol.screening import Screened, ScreenOptions
from pytest_execugraph.sandbox.runner import RunRequest, Sandbox

_TRACE_SECONDS = 6.0


class Evaluator:
    """Runs a project's tests in the sandbox, on its unchanged source or on a candidate.

    Creating one is free: processes start with the first run, and ``close`` ends them. Any method
    raises ``SandboxError`` if a child cannot be run at all.
    """

    def __init__(self, invocation: Invocation, settings: SandboxSettings) -> None:
        self._settings = settings
        self._sandbox = Sandbox(invocation, settings)

    def close(self) -> None:
        """End the sandbox's processes, and remove its files."""
        self._sandbox.close()

    def refresh(self) -> None:
        """Have later runs see the changes that were made to the project's files."""
        self._sandbox.refresh()

    def observe(
        self,
        watched: Sequence[Module],
        selection: Selection,
        edits: Sequence[Edit] = (),
        timeout: float | None = None,
        *,
        until_a_hang: bool = False,
        project_lines: bool = False,
    ) -> dict[str, TestResult]:
        """Return each selected test's result, with the targets that it called.

        Those are the targets of ``watched`` and of the ``edits``. With no edits, the run is the
        baseline. ``timeout`` shortens the usual one for each test. ``project_lines`` adds the lines
        that each test ran in the whole project, and the traceback of each failure.
        """
        edits, targets = with_calls_watched(edits, watched)
        instruments: list[Instrument] = ["calls", "project-lines"] if project_lines else ["calls"]
        request = replace(self._request(edits, selection), instruments=instruments)
        request = replace(request, timeout=min(request.timeout, timeout or request.timeout))
        results = {}
        for probe in run_to_the_end(self._sandbox, request):
            # What one test's import read in vain, the others go without too.
            misled = bool(probe.log.hidden)
            collectors = probe.log.collectors.values()
            on_import = frozenset(targets[line] for node in collectors for line in node.called)
            lines = ProjectLines(probe, self._sandbox.root) if project_lines else None
            for test, node in probe.tests.items():
                result = node.to_test_result()
                result = lines.added_to(result, test) if lines else result
                results[test] = replace(
                    result,
                    touched=frozenset(targets[line] for line in node.log.called),
                    touched_in_body=frozenset(targets[line] for line in node.log.called_in_body),
                    touched_on_import=on_import,
                    calls=recorded_calls(node.log, targets, self._sandbox.root),
                    obstructed=result.obstructed or (misled and result.status == "failed"),
                )
            if until_a_hang and probe.log.ending == "timeout":
                break
        return results

    def locate(
        self,
        watched: Sequence[Module],
        selection: Selection,
        edits: Sequence[Edit] = (),
        timeout: float | None = None,
    ) -> dict[str, TestResult]:
        """Like ``observe``, with all that tells where in the existing code a bug may be."""
        results = self.observe(watched, selection, edits, timeout, project_lines=True)
        if disturbed := disturbed_tests(results):
            results |= self.observe(watched, replace(selection, tests=disturbed), edits, timeout)
        return results | with_caught_errors(self._sandbox, self._request(edits, selection), results)

    def check_for_obstacles(self, modules: Sequence[Module], selection: Selection) -> None:
        """Raise ``ObstacleError`` if the tests cannot run, whatever is written into the modules."""
        edits = [with_stand_ins(module) for module in modules]
        request = self._request(edits, replace(selection, must_pass=frozenset()))
        probes = run_to_the_end(self._sandbox, replace(request, instruments=["calls"]))
        if obstacle := find_obstacle(probes, modules, self._sandbox.root):
            raise ObstacleError(obstacle)

    def evaluate(
        self,
        candidate: Candidate,
        selection: Selection,
        timeout: float | None = None,
        trace_above: int = 0,
    ) -> Evaluation:
        """Put a candidate through the checks, and return its verdict.

        ``timeout`` replaces the usual one in the first run. A failure is traced for its suspect
        lines only if more than ``trace_above`` tests passed. Raises ``ObstacleError`` if the tests
        cannot run for a reason outside the candidate.
        """
        started = time.monotonic()
        request = self._request(candidate.edits, selection)
        context = CheckContext(self._sandbox, self._settings, request, timeout)
        evaluation = reach_verdict(context, trace_above)
        if any(each.obstructed and each.status == "failed" for each in evaluation.results.values()):
            # A database that went down since the start is not this candidate's fault.
            self.check_for_obstacles([edit.module for edit in candidate.edits], selection)
        verdict = replace(evaluation.verdict, seconds=time.monotonic() - started)
        return replace(evaluation, verdict=verdict)

    def screen(
        self,
        candidate: Candidate,
        selection: Selection,
        options: ScreenOptions,
        timeout: float,
    ) -> list[Screened]:
        """Try variants of a candidate in one run, until one mends its failure or time is up.

        The first result is the candidate's own. Variants that the first of the failing tests
        cannot notice have none. ``timeout`` is for each test. A pass here is no verdict.
        """
        request = self._request(candidate.edits, selection)
        timeout = min(timeout, request.timeout)
        return self._sandbox.run(replace(request, screen=options, timeout=timeout)).screened

    def run_once(self, request: RunRequest) -> JudgedRun:
        """Run the tests in one child, with none of a verdict's other checks."""
        return run_and_judge(self._sandbox, request)

    def recheck(
        self, seconds: float, near: Collection[str], hanging: Collection[str] = ()
    ) -> Recheck:
        """Return the check before a write, on the project's files as they are now."""
        self.refresh()
        return Recheck(self._sandbox, self._settings.timeout, seconds, near, hanging)

    def regression_search(self, baseline: Mapping[str, TestResult]) -> RegressionSearch:
        """Return the check that a fix breaks no other test. One serves all problems of a run."""
        return RegressionSearch(self._sandbox, self._settings.timeout, baseline)

    def team_commands(self, settings: Settings) -> TeamCommands:
        """Return the commands that the settings name. They serve all problems of a run."""
        return TeamCommands(self._sandbox, settings)

    def trace(self, candidate: Candidate, test: str) -> tuple[TraceEvent, ...]:
        """Return the first and last synthesized lines that one test runs, with their variables."""
        request = self._request(candidate.edits, Selection(tests=(test,)))
        if not self._may_run(request):
            return ()
        timeout = min(request.timeout, _TRACE_SECONDS)
        log = self._sandbox.run(replace(request, instruments=["trace"], timeout=timeout))
        return tuple(feedback.scrub_event(event, self._sandbox.root) for event in log.trace)

    def time(self, candidate: Candidate, selection: Selection) -> float | None:
        """Return the seconds in the tests' call phases in one plain run, or None if it failed."""
        request = self._request(candidate.edits, selection)
        if not self._may_run(request):
            return None
        run = run_and_judge(self._sandbox, request)
        return None if run.failure else sum(node.call_seconds for node in run.log.tests.values())

    def try_tests(self, candidate: Candidate, selection: Selection, source: str) -> TestRun:
        """Run ``source`` as one more test file, with the conftests of the first selected test."""
        request = self._request(candidate.edits, selection)
        if not self._may_run(request):
            return TestRun((), (), None)
        request = replace(request, instruments=["coverage"], extra_tests=source)
        run = run_and_judge(self._sandbox, request)
        # By function: one that is parametrized passes only if all of its cases do.
        passed: dict[str, bool] = {}
        for test in run.log.selected:
            file, _, name = test.partition("::")
            if file == EXTRA_TESTS:
                function = name.partition("[")[0].rpartition("::")[2]
                case_passed = test in run.tests and run.tests[test].status == "passed"
                passed[function] = passed.get(function, True) and case_passed
        return TestRun(
            passed=tuple(name for name in passed if passed[name]),
            failed=tuple(name for name in passed if not passed[name]),
            coverage=coverage_of(candidate.edits, run),
        )

    def _request(self, edits: Sequence[Edit], selection: Selection) -> RunRequest:
        return RunRequest(edits=edits, selection=selection, timeout=self._settings.timeout)

    def _may_run(self, request: RunRequest) -> bool:
        """Return True if the edits pass the checks that come before any run."""
        context = CheckContext(self._sandbox, self._settings, request)
        return checks.first_failure(context, run_tests=False) is None
