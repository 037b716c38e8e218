"""One run over the collected tests: find the problems, solve each, write, and report."""

import warnings
from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from datetime import datetime, timezone
from functools import partial

import pytest

from pytest_execugraph.base.backend import BackendOptions
from pytest_execugraph.base.errors import OutageError
from pytest_execugraph.base.naming import first_few
from pytest_execugraph.base.runs import TestResult
from pytest_execugraph.base.settings import Settings
from pytest_execugraph.base.verdict import Attempt
from pytest_execugraph.discovery import DiscoveryResult, Findings, StaticScan
from pytest_execugraph.discovery.faults.named_code import check_targets
from pytest_execugraph.discovery.ordering import dependencies_first, find_dependencies
from pytest_execugraph.prompts import build_context
from pytest_execugraph.registry import Registry
from pytest_execugraph.reports.model import FORMAT, Report
from pytest_execugraph.reports.summary import summarize
from pytest_execugraph.reports.terminal.results import show_result
from pytest_execugraph.reports.terminal.screen import Terminal
from pytest_execugraph.reports.write_result import WriteResult
from pytest_execugraph.sandbox import detect_confinement
from pytest_execugraph.session.collect.collection import Collection
from pytest_execugraph.session.libraries import library_imports, project_imports
from pytest_execugraph.session.replay.loop import Replay, run_tests, waive_coverage_minimum
from pytest_execugraph.session.replay.plan import (
    fail_stale_marks,
    mended_by_write,
    plan_replays,
    undo_unwritten,
)
from pytest_execugraph.session.review.dialogue import Dialogue
from pytest_execugraph.session.review.offers import Offers
from pytest_execugraph.session.review.revision import Revision
from pytest_execugraph.session.run.budget import RunBudget, expected_effort, limited_to
from pytest_execugraph.session.run.local_solver import LocalSolver
from pytest_execugraph.session.run.setup_record import describe_setup
from pytest_execugraph.session.settings import usage_errors
from pytest_execugraph.session.trials import ProblemResult, Trial, name_fixes, trials_of
from pytest_execugraph.session.write.writer import SolutionWriter
from pytest_execugraph.store import Store
from pytest_execugraph.workflow.fixing.reuse import stored_as
from pytest_execugraph.workflow.resolution import ResolvedWorkflow, resolve_workflow

_LONGEST_LABEL = 30


class SynthesisRun:
    """The state of a run. Call ``discover``, ``solve``, ``conclude`` and ``run_tests`` in turn.

    ``outage`` is why the machinery failed, if it did. ``finished`` means that the tests may run.
    """

    def __init__(
        self,
        session: pytest.Session,
        settings: Settings,
        registry: Registry,
        collection: Collection,
    ) -> None:
        config = session.config
        self._session = session
        self._registry = registry
        self._collection = collection
        self._workflow: ResolvedWorkflow | None = None
        self._trials: dict[str, list[Trial]] = {}
        self._positions: dict[str, int] = {}
        self._label_width = 0
        self.settings = settings
        reporter = config.pluginmanager.get_plugin("terminalreporter")
        self.terminal = Terminal(reporter, config.getoption("verbose", 0))
        self.store = Store(settings.store_in or config.rootpath)
        items = {item.nodeid: item for item in session.items}
        options = BackendOptions(say=self.say, status=self.terminal.status)
        self.solver = LocalSolver(
            config, collection, items, settings, registry, self.store, options
        )
        self.scan = StaticScan(collection.index, [])
        self.sandboxes: set[str] = set()
        self.baseline: dict[str, TestResult] = {}
        self.discovery = DiscoveryResult([], {}, {})
        # By id, the problems that each builds on.
        self.dependencies: dict[str, set[str]] = {}
        self.budget = RunBudget(None, 0)
        self.writing = WriteResult()
        self.replays: dict[str, Replay] = {}
        self.excused: set[str] = set()  # the tests that fail because a problem is unsolved
        self.outage: str | None = None
        self.finished = False

    @property
    def results(self) -> list[ProblemResult]:
        """The first trial of each problem that has ended."""
        firsts = (trials[0] for trials in self._trials.values())
        return [ProblemResult(t.discovered, t.record, t.solution) for t in firsts if t.solution]

    @contextmanager
    def guarded(self) -> Iterator[None]:
        """Run a block of our own code. An outage ends it, and is kept for the summary."""
        try:
            # The user's `filterwarnings = error` is meant for their code, not for our imports.
            with usage_errors(), warnings.catch_warnings(), library_imports():
                warnings.simplefilter("ignore")
                yield
        except OutageError as error:
            self.outage = str(error)

    def discover(self) -> None:
        """Check the settings, run the tests against the stubs, and make each problem's trials."""
        settings, solver = self.settings, self.solver
        # Every conftest is heard here, so a name is refused only if no folder knows it.
        catalog = self._registry.catalog(self._session.config.hook)
        solver.models.check(catalog.backends)
        longest = limited_to(settings, settings.run_budget)
        self._workflow = resolve_workflow(longest, catalog)
        with project_imports():
            cases = self._collection.cases(self._session.items)
            scan = StaticScan(self._collection.index, cases)
            watched, selections = scan.watched(), scan.baseline_tests(everything=settings.fixes)
            check_targets(scan, settings.targets)
        self.sandboxes.add(detect_confinement(settings.sandbox).level)
        for selection in (each for each in selections if each.tests):
            purpose = "to locate the failures" if settings.fixes else "against the stubs"
            self.terminal.status(f"running {len(selection.tests)} tests {purpose}")
            run = solver.evaluator.locate if settings.fixes else solver.evaluator.observe
            self.baseline |= run(watched, selection)
        findings = solver.findings = Findings(
            scan, self.baseline, project_imports, fix=settings.fix, targets=settings.targets
        )
        self.scan, self.discovery = findings.scan, findings.discovery
        discovered_problems = self.discovery.discovered_problems
        self.dependencies = find_dependencies(self.scan, discovered_problems)
        with project_imports():
            for discovered in discovered_problems:
                context = build_context(findings, discovered, settings)
                trials = trials_of(discovered, context, settings.trials)
                self._trials[discovered.problem.id] = trials
        self._label_width = min(max(map(len, self._trials), default=0), _LONGEST_LABEL)
        self.budget = RunBudget(settings.run_budget, len(discovered_problems) * settings.trials)
        solver.check(discovered_problems)

    def plan(self) -> list[list[Trial]]:
        """Choose the model, and return each problem's trials in the order to work on them."""
        settings, models = self.settings, self.solver.models
        why = models.choose() if self._trials else None
        model = f"{models.spec}, " if models.spec else ""
        self.say(f"{model}workflow {settings.workflow}, sandbox {', '.join(self.sandboxes)}")
        if why:
            self.say(why)
        order = list(self._trials)
        if settings.run_budget is not None:
            names = map(stored_as, self.discovery.discovered_problems)
            stored = set() if settings.fresh else self.store.holding(names)
            order.sort(key=lambda problem: expected_effort(self._trials[problem][0], stored))
        order = dependencies_first(order, self.dependencies)
        self._positions = {problem: number for number, problem in enumerate(order, 1)}
        return [self._trials[problem] for problem in order]

    def solve(self) -> None:
        """Solve every trial in this process. Under xdist, a ``Dispatcher`` takes its place."""
        spent = 0.0
        for trial in (trial for trials in self.plan() for trial in trials):
            self.started(trial)
            try:
                status, attempted = partial(self.status, trial), partial(self.attempted, trial)
                allowance = self.budget.allow(spent)
                self.solver.solve(trial, allowance, status, attempted)
            finally:
                self.ended(trial)
            spent += self.budget.charge(trial.record)
            if trial.solution and trial.solution.shared:
                self.solver.share(trial.record.trial, trial.solution.shared)

    def say(self, line: str) -> None:
        self.terminal.paragraph(f"execugraph: {line}")

    def status(self, trial: Trial, text: str) -> None:
        problem = trial.discovered.problem.id
        self.terminal.status(f"[{self._positions[problem]}/{len(self._trials)}] {problem}, {text}")

    def started(self, trial: Trial) -> None:
        self._emit(trial, "problem_start")

    def attempted(self, trial: Trial, attempt: Attempt) -> None:
        self._emit(trial, "attempt", attempt=attempt)

    def ended(self, trial: Trial) -> None:
        record = trial.record
        self._name_fixes()
        self._emit(trial, "problem_end", result=record.model_dump(mode="json"))
        if trial.solution:
            number = f" #{record.trial}" if self.settings.trials > 1 else ""
            show_result(self.terminal, record, record.id.ljust(self._label_width) + number)

    def conclude(self) -> None:
        """Review and write if asked to, and settle which tests are replayed."""
        if self.settings.review:
            self._review()
        elif self.settings.write:
            self._write({})
        results = self.results
        self.replays, self.excused = plan_replays(results, self.baseline, self.discovery.stranded)
        if self.settings.review:
            passed = self.writing.passed.keys()
            self.replays |= undo_unwritten(self.replays, results, self.baseline, passed)
        self.replays = mended_by_write(self.baseline, self.writing.passed) | self.replays
        self.replays |= fail_stale_marks(self.replays, self.writing.stale_marks)
        if self.replays and waive_coverage_minimum(self._session.config):
            self.say("pytest-cov's minimum is not judged: tests ran in the sandbox")
        records = (trial.record for trials in self._trials.values() for trial in trials)
        errors = {record.id: record.error for record in records if record.status == "error"}
        if errors:
            self.outage = _describe_errors(errors)
        self.finished = True

    def _review(self) -> None:
        """Ask about each diff, and write those that are approved."""
        assert self.solver.findings
        order = dependencies_first(list(self._trials), self.dependencies)
        trials = [self._trials[problem][0] for problem in order]
        hint, findings = self.settings.hint, self.solver.findings
        offers = Offers(trials, hint, findings, self.store, self._solve_again)
        try:
            Dialogue(offers, self.terminal, self._session.config, self.settings).run()
        finally:
            # Even after Ctrl-C, which would else lose the answers so far. A second one stops this.
            self._name_fixes()
            self._write(offers.refusals())
            self.writing.reviewed = {o.trial.record.id for o in offers.with_a_diff if o.answer}

    def _solve_again(self, earlier: Trial, revision: Revision) -> Trial:
        """Return a further trial of a problem, solved in this process even if there are workers."""
        [trial] = trials_of(earlier.discovered, earlier.context, 1)
        trial.record.id = earlier.record.id
        status, attempted = partial(self.status, trial), partial(self.attempted, trial)
        self.started(trial)
        try:
            # The record says what went wrong, and the earlier solution is still there to answer.
            with suppress(OutageError):
                self.solver.solve(trial, self.settings.run_budget, status, attempted, revision)
        finally:
            self.ended(trial)
        return trial

    def _write(self, refusals: Mapping[str, str]) -> None:
        """Recheck and write the solutions, but for those that a review has ``refusals`` for."""
        results = self.results
        if not any(result.to_write for result in results):
            return
        self.terminal.status("checking the project's tests with the solutions in place")
        kept = [result for result in results if result.record.id not in refusals]
        unfixed = [each for each in results if not each.solved or each.record.id in refusals]
        near, hanging = self._near(kept), self._hanging(unfixed)
        recheck = self.solver.evaluator.recheck(self.settings.recheck, near, hanging)
        writer = SolutionWriter(recheck, self.solver.commands, self.settings.min_coverage)
        self.writing = writer.write(results, refusals)

    def _near(self, results: list[ProblemResult]) -> frozenset[str]:
        """Return the files of the tests that may load a solved module, selected or not."""
        modules = [edit.module.name for result in results for edit in result.edits]
        with project_imports():
            return self.solver.whole_suite().files_near(modules)

    def _hanging(self, results: list[ProblemResult]) -> list[str]:
        """Return the tests of these fixes that hang, and would each use up a whole timeout."""
        fixes = (each.discovered for each in results if each.discovered.suspects)
        tests = (case.id for found in fixes for case in found.needing)
        return [test for test in tests if test in self.baseline and self.baseline[test].timed_out]

    def run_tests(self, items: list[pytest.Item]) -> None:
        """Replay the problems' tests, and run the others."""
        # With -x, a failure that a gate excuses must not hide one that it does not.
        gated = self.settings.fail_under is not None or self.settings.baseline is not None
        last = self.excused if gated and self._session.config.option.maxfail else set()
        run_tests(self._session, items, self.replays, last)

    def report(self, error: str | None) -> Report:
        problems = [trial.record for trials in self._trials.values() for trial in trials]
        return Report(
            format=FORMAT,
            created=datetime.now(timezone.utc).isoformat(timespec="seconds"),
            setup=describe_setup(self.settings, self._workflow, self.solver.models, self.sandboxes),
            summary=summarize(problems),
            error=error,
            problems=problems,
        )

    def close(self) -> None:
        self.terminal.clear()
        with library_imports():
            self.solver.close()

    def _name_fixes(self) -> None:
        if self.settings.fixes:
            name_fixes(self._trials.values())

    def _emit(self, trial: Trial, event: str, **arguments: object) -> None:
        hooks, problem = self.solver.hooks_for(trial.discovered), trial.discovered.problem
        trial.record.warn(*self._registry.emit(hooks, event, problem=problem, **arguments))


def _describe_errors(errors: Mapping[str, str | None]) -> str:
    """Name the problems that could not be judged, those with the same cause together."""
    by_cause = defaultdict(list)
    for problem, cause in errors.items():
        by_cause[cause].append(problem)
    lines = [f"{first_few(ids)} could not be judged: {cause}" for cause, ids in by_cause.items()]
    return "\n".join(lines)
