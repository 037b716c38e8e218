"""One trial of one problem: what it works with, its clock, and the record of its steps."""

import math
import time
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence, Set
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import partial
from statistics import median
from typing import TYPE_CHECKING

from pytest_execugraph.backends import Connection
from pytest_execugraph.base.problem import Candidate, Edit, Target, is_fix
from pytest_execugraph.base.runs import Evaluation, Selection, TestResult
from pytest_execugraph.base.settings import Settings
from pytest_execugraph.discovery import DiscoveredProblem, Findings
from pytest_execugraph.editing import Proposal
from pytest_execugraph.evaluator import Evaluator
from pytest_execugraph.patches import Patch, written_targets
from pytest_execugraph.prompts import PromptContext, build_context
from pytest_execugraph.reports.model import Cost, ProblemRecord, Step
from pytest_execugraph.sandbox.protocol.screening import Screened, ScreenOptions, Variant
from pytest_execugraph.source.target_module import owner_name
from pytest_execugraph.workflow.fixing.named_code import refusal
from pytest_execugraph.workflow.fixing.regressions import RegressionCheck
from pytest_execugraph.workflow.history import History, HistoryEntry
from pytest_execugraph.workflow.rejections import ChangedFiles, rejection
from pytest_execugraph.workflow.resolution import ResolvedWorkflow
from pytest_execugraph.workflow.shared_solutions import SharedSolutions

if TYPE_CHECKING:
    from pytest_execugraph.workflow.team_checks import TeamChecks

_SEEDS_PER_TRIAL = 100_003
_NEIGHBOURS_SHOWN = 3
# The short timeout is this, plus so many times the longest that the tests have taken.
SHORT_TIMEOUT_SECONDS = 2.0
_MARGIN = 4


@dataclass(kw_only=True)
class Job:
    """Shared by every step of the workflow.

    The graph works on one *part* of the problem at a time, and most problems are a single part.
    Both grow when a candidate runs into another stub.
    """

    whole: DiscoveredProblem
    # The part in hand, with its prompt and its attempts.
    discovered: DiscoveredProblem
    context: PromptContext
    history: History
    # The code for the rest of the problem, which every candidate for this part is tested with.
    background: Patch = ()
    # Code for some of this part's targets, with which its first attempt starts.
    begun: Proposal | None = None
    # The team's checks wait for the whole: they would also object to what other parts have to do.
    defers_checks: bool = False
    # Each test's result before this part, with the targets that it called.
    results: Mapping[str, TestResult]
    # The targets that failing tests have run into, and those on which the retries were spent.
    needed: set[Target] = field(default_factory=set)
    given_up: set[Target] = field(default_factory=set)
    # The tests that have used up the whole timeout.
    hanging: set[str] = field(default_factory=set)
    # The fixes that have no hunk to spare, each with the tests that showed it.
    trimmed: set[tuple[tuple[Edit, ...], tuple[str, ...]]] = field(default_factory=set)
    # If the problem has become a fix: what it was, and the best attempt at its stubs alone.
    as_stubs: tuple[DiscoveredProblem, HistoryEntry] | None = None

    findings: Findings
    solutions: SharedSolutions
    # What the user has turned down in a review.
    rejected: Set[ChangedFiles] = frozenset()
    workflow: ResolvedWorkflow
    settings: Settings
    # By the agent's name. Use `model()`, which opens one.
    connections: Mapping[str, Connection]
    evaluator: Evaluator
    regressions: RegressionCheck
    checks: "TeamChecks"
    # In seconds, against the stubs.
    slowest_test: float
    record: ProblemRecord
    # Shows a line of progress.
    status: Callable[[str], None]
    # The start of that line, when there are several parts.
    progress: str = ""
    # The seconds for all parts together. `settings.budget` is for each.
    allowance: float = math.inf
    started: float = field(default_factory=time.monotonic)
    _part_started_after: float = 0.0
    _earlier_entries: list[HistoryEntry] = field(default_factory=list)
    _shown: Mapping[Target, str] = field(default_factory=dict)
    # The steps that have not ended. A check's is within another.
    _running: list[Step] = field(default_factory=list)

    @property
    def seed(self) -> int:
        return self.settings.seed + (self.record.trial - 1) * _SEEDS_PER_TRIAL

    @property
    def seconds_spent(self) -> float:
        return time.monotonic() - self.started

    @property
    def seconds_left(self) -> float:
        """The time for the part in hand. A check is not cut short, which would look like a yes."""
        if self._running and self._running[-1].stage == "check":
            return math.inf
        end = self._part_started_after + (self.settings.budget or math.inf)
        return min(end, self.allowance) - self.seconds_spent

    @property
    def is_fix(self) -> bool:
        return is_fix(self.discovered.problem.modules)

    @property
    def short_timeout(self) -> float:
        """A time limit that only a hang should meet."""
        return min(short_timeout(self.slowest_test), self.settings.sandbox.timeout)

    @property
    def in_parts(self) -> bool:
        return bool(self.progress)

    @property
    def entries(self) -> list[HistoryEntry]:
        """The attempts of all parts."""
        return [*self._earlier_entries, *self.history.entries]

    def begin(self, part: DiscoveredProblem, draft: Proposal | None) -> None:
        """Turn to a part, with the retries and the budget anew. ``draft`` is the code so far."""
        self._earlier_entries, self.history = self.entries, self.history.next_part()
        self._part_started_after = self.seconds_spent
        self.discovered, self.background, self.begun = part, draft.patch if draft else (), None
        self.defers_checks = False
        self._shown = self._neighbours(draft) if draft else {}
        self._rebuild_context()

    def widen(self, targets: Collection[Target], written: Collection[Target]) -> None:
        """Add targets to the part in hand, with the tests that need only them and ``written``."""
        self.whole = self.findings.widened(self.whole, targets, set())
        self.discovered = self.findings.widened(self.discovered, targets, set(written))
        # What earlier parts have made pass must go on passing.
        visible = self.discovered.visible
        passed = (test for test, result in self.results.items() if result.status == "passed")
        guards = [test for test in passed if self.results[test].touched.intersection(targets)]
        tests = tuple(dict.fromkeys([*visible.tests, *(guards if self.in_parts else ())]))
        self.discovered = replace(self.discovered, visible=replace(visible, tests=tests))
        self._rebuild_context()

    def show_suspects(self, count: int) -> None:
        """Make a fix's first ``count`` suspects its targets, if that changes them."""
        wider = self.findings.with_suspects(self.discovered, count)
        if wider.problem.targets != self.discovered.problem.targets:
            self.discovered = wider
            self._rebuild_context()

    def turn_to(self, found: DiscoveredProblem) -> None:
        """Go on with another form of the whole problem, within the same retries and budget."""
        self.whole = self.discovered = found
        self._rebuild_context()

    def checkpoint(self) -> Callable[[], None]:
        """Return a function that undoes any widening of the problem, or turn to a fix, from now."""
        saved = self.whole, self.discovered, self.context, self.background, self.as_stubs

        def roll_back() -> None:
            self.whole, self.discovered, self.context, self.background, self.as_stubs = saved

        return roll_back

    def context_of_first_suspect(self) -> PromptContext:
        """Return a fix's context as if it had only its likeliest suspect, for a short prompt."""
        return self._context_of(self.findings.with_suspects(self.discovered, 1))

    def _rebuild_context(self) -> None:
        self.context = self._context_of(self.discovered)

    def _context_of(self, found: DiscoveredProblem) -> PromptContext:
        in_background = written_targets(self.background)

        def is_written(target: Target) -> bool:
            return target in in_background or target in self.solutions.by_target

        results = self.results if self.workflow.strategy.shows_arguments else None
        return build_context(self.findings, found, self.settings, is_written, self._shown, results)

    def _neighbours(self, draft: Proposal) -> dict[Target, str]:
        """Return the draft's code for a few other methods of the part's classes."""
        targets = self.discovered.problem.targets
        classes = {(t.module, owner_name(t)) for t in targets if "." in t.name}
        others = [t for t in draft.written if (t.module, owner_name(t)) in classes]
        others = [target for target in others if target not in targets]
        others.sort(key=lambda t: (not t.name.endswith(".__init__"), t.module, t.line or 0, t.name))
        shown = others[:_NEIGHBOURS_SHOWN]
        return {t: draft.moved_to(self.findings.modules([t])).candidate.code for t in shown}

    def model(self, agent: str) -> Connection:
        """Return an agent's model, opened. The clock stands still while it loads.

        Nothing else opens a model, so agents that never ask one need none.
        """
        connection, before = self.connections[agent], time.monotonic()
        try:
            connection.info()
        finally:
            self.started += time.monotonic() - before
        return connection

    @contextmanager
    def step(self, agent: str, stage: str) -> Iterator[Step]:
        """Time the block as one step of the record, less the time of any steps within it."""
        step = Step(agent=agent, stage=stage)
        is_part = self.in_parts and not self.is_fix and self.discovered is not self.whole
        if is_part and stage != "audit":  # The audit is of all the code that passes.
            step.part = [f"{each.module}:{each.name}" for each in self.discovered.problem.targets]
        self.record.steps.append(step)
        self._running.append(step)
        self.status(agent)
        before, count = self.seconds_spent, len(self.record.steps)
        try:
            yield step
        finally:
            within = sum(inner.seconds for inner in self.record.steps[count:])
            step.seconds = round(max(self.seconds_spent - before - within, 0.0), 3)
            self.record.add(step)
            self._running.pop()

    def charge(self, step: Step, cost: Cost) -> None:
        """Add a cost to a step. One that is over has been summed up, so the total grows too."""
        step.add(cost)
        if not any(step is running for running in self._running):
            self.record.add(cost)

    def evaluate(self, proposal: Proposal, timeout: float | None = None) -> HistoryEntry:
        """Run the visible tests outside the history. ``timeout`` shortens the limit."""
        timeout = timeout and min(timeout, self.settings.sandbox.timeout)
        return HistoryEntry(proposal, self.judge(proposal.candidate, timeout))

    def judge(
        self, candidate: Candidate, timeout: float | None, trace_above: int = 0
    ) -> Evaluation:
        """Return a candidate's verdict, from the visible tests and the team's checks."""
        if self.is_fix and (refused := refusal(self.findings, candidate)):
            return refused
        run_tests = partial(self._test, timeout=timeout, trace_above=trace_above)
        return self.checks.judge(self, candidate, run_tests)

    def _test(self, candidate: Candidate, timeout: float | None, trace_above: int) -> Evaluation:
        """Run the visible tests. A fix passes only if it breaks no other test either."""
        # Only here is the candidate formatted, as the code that the user saw was.
        if refused := rejection(self.rejected, candidate):
            return refused
        visible = self.discovered.visible
        evaluation = self.evaluator.evaluate(candidate, visible, timeout, trace_above)
        if self.is_fix and evaluation.verdict.outcome == "passed":
            return self.regressions.confirm(self, candidate, evaluation)
        return evaluation

    def screen(
        self,
        candidate: Candidate,
        variants: Sequence[Variant],
        failing: Sequence[str],
        seconds: float,
    ) -> list[Screened]:
        """Try variants of a candidate on the visible tests, the ``failing`` ones first."""
        visible = self.discovered.visible
        results = (self.results[test] for test in visible.tests if test in self.results)
        times = [each.seconds for each in results if each.status == "passed"]
        options = ScreenOptions(variants, failing, seconds, median(times) if times else None)
        return self.evaluator.screen(candidate, visible, options, short_timeout(self.slowest_test))

    def observe(
        self, proposal: Proposal | None, selection: Selection, *, patient: bool = True
    ) -> dict[str, TestResult]:
        """Run tests for what each calls: the proposal's targets, and the project's stubs.

        An empty body easily makes a loop endless, so the timeout is short. If ``patient``, a test
        that meets it for any other reason gets the whole timeout, until it has used that up once.
        Otherwise the run ends at the first hang.
        """
        watched, edits = self.findings.watched, proposal.candidate.edits if proposal else ()
        short = short_timeout(self.slowest_test)
        results = self.evaluator.observe(watched, selection, edits, short, until_a_hang=not patient)
        written = proposal.written if proposal else set()
        slow = [test for test, r in results.items() if r.timed_out and r.touched <= written]
        if patient and (slow := [test for test in slow if test not in self.hanging]):
            again = self.evaluator.observe(watched, replace(selection, tests=tuple(slow)), edits)
            self.hanging.update(test for test in again if again[test].timed_out)
            passed = (each.seconds for each in again.values() if each.status == "passed")
            self.slowest_test = max([self.slowest_test, *passed])
            results |= again
        return results


def short_timeout(slowest: float) -> float:
    """Return a time limit that only a hang should meet, given the tests' longest time so far."""
    return SHORT_TIMEOUT_SECONDS + _MARGIN * slowest
