"""Runs the graph on a problem: at once if it is small, and otherwise a part at a time."""

from collections import defaultdict
from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from dataclasses import replace

from pytest_execugraph.base.errors import TooLargeError, UnusableReplyError
from pytest_execugraph.base.problem import Target
from pytest_execugraph.base.runs import TestResult
from pytest_execugraph.editing import Proposal
from pytest_execugraph.workflow.fixing.stubs_and_bugs import become_a_fix, may_become_a_fix
from pytest_execugraph.workflow.graph import run_graph
from pytest_execugraph.workflow.history import HistoryEntry
from pytest_execugraph.workflow.job import Job
from pytest_execugraph.workflow.resolution import EVALUATOR
from pytest_execugraph.workflow.splitting import choose_part
from pytest_execugraph.workflow.standing import Standing
from pytest_execugraph.workflow.steps import Steps

# A small model loses track in a longer reply. But a class is best written in one go, so a
# problem is split only if it is clearly larger than a part.
TARGETS_IN_A_PART = 8
MOST_TARGETS_AT_ONCE = 12


class PartSolver:
    """Adds to a draft until the tests pass, or until nothing is left to try.

    After each part, all the tests run with calls watched. Those that get further show what to
    write next. ``save`` is given each new draft.
    """

    def __init__(self, job: Job, draft: Proposal | None, save: Callable[[Proposal], None]) -> None:
        self._job = job
        self._draft = draft
        self._save = save
        self._size = TARGETS_IN_A_PART
        # For each test, the targets that have been asked for again on its account.
        self._mended: dict[str, set[Target]] = defaultdict(set)
        # The targets that had code when the tests last ran.
        self._written: set[Target] = set()

    def solve(self) -> HistoryEntry | None:
        """Return the best code for the whole problem, with its verdict on all visible tests."""
        job = self._job
        if job.is_fix:
            return self._fix()
        best = self._fill_stubs()
        # A problem in one part turns into a fix between its attempts instead.
        may_go_on = job.in_parts and job.seconds_spent < job.allowance
        if best and may_go_on and may_become_a_fix(job, best) and become_a_fix(job, best):
            fixed = self._fix()
            return fixed if fixed and fixed.passed else best
        return best

    def _fix(self) -> HistoryEntry | None:
        """Run the graph on a fix. That is one part, since its suspects are only guesses."""
        job = self._job
        job.begin(job.whole, None)
        try:
            run_graph(job.workflow, Steps(job))
        except TooLargeError as error:
            job.record.error = f"does not fit the model: {error}"
        return job.history.best

    def _fill_stubs(self) -> HistoryEntry | None:
        job = self._job
        if is_unsure := self._is_unsure():
            # A module that only looks missing must not be created, which would hide the real one.
            modules = tuple(job.findings.modules(job.whole.problem.targets))
            job.whole = replace(job.whole, problem=replace(job.whole.problem, modules=modules))
        if job.solutions.by_target or job.workflow.strategy.shows_arguments:
            # Its prompt was made before other problems were solved, and for any strategy.
            job.begin(job.whole, None)
        is_small = len(job.whole.problem.targets) <= MOST_TARGETS_AT_ONCE
        if is_small and not (self._draft or is_unsure):
            entry, is_too_large = self._run_graph()
            if job.is_fix or not (is_too_large or (entry and entry.waits)):
                return entry and replace(entry, proposal=entry.proposal and entry.proposal.whole())
            self._adopt(entry)
        standing = self._take_stock()
        while job.seconds_spent < job.allowance and self._begin_next_part(standing):
            standing = self._solve_part(standing)
        if not self._draft:
            return job.history.best
        if (last := job.history.solution) and last.proposal and not job.checks.can_refuse:
            had_all_tests = standing.results.keys() <= last.evaluation.results.keys()
            if (
                had_all_tests
                and last.proposal.whole().candidate.edits == self._draft.candidate.edits
            ):
                return replace(last, proposal=self._draft)
        return self._judge_whole(self._draft, standing)

    def _judge_whole(self, draft: Proposal, standing: Standing | None = None) -> HistoryEntry:
        """Return the verdict on a draft. Given its ``standing``, a check's refusal is retried."""
        job = self._job
        job.begin(job.whole, None)
        with job.step(EVALUATOR, "evaluate"):
            entry = job.evaluate(draft)
            is_retried = entry.verdict.outcome == "check_failed" and job.workflow.retries > 0
            if not (standing and is_retried and job.seconds_spent < job.allowance):
                job.history.add(entry)
                return entry
            # The refused targets become a last part, whose first attempt this is.
            targets = set(entry.evaluation.refused or draft.written)
            tests = [test for test in standing.passing if standing.ran(test) & targets]
            part = job.findings.narrowed(job.whole, targets, tests or job.whole.problem.tests, {})
            job.begin(replace(part, visible=job.whole.visible), draft)
            refused = draft.moved_to(part.problem.modules, draft.patch)
            job.history.add(replace(entry, proposal=refused))
        self._run_graph()
        self._adopt(job.history.solution)
        return self._judge_whole(self._draft or draft)

    def _is_unsure(self) -> bool:
        """Return True if the problem's missing names may only look so.

        While a stub keeps a package from loading, those that it makes at run time are not there.
        """
        whole, baseline = self._job.whole, self._job.findings.baseline
        files = filter(None, (baseline.get(case.id) for case in whole.needing if case.whole_file))
        has_missing = any(target.kind == "missing" for target in whole.problem.targets)
        has_missing |= any(module.original is None for module in whole.problem.modules)
        return has_missing and any(result.touched_on_import for result in files)

    def _run_graph(self) -> tuple[HistoryEntry | None, bool]:
        """Return the attempt to go on with, and True if the part must be tried in smaller ones."""
        job, is_too_large = self._job, False
        try:
            run_graph(job.workflow, Steps(job))
        except TooLargeError as error:
            count = len(job.discovered.problem.targets)
            if is_too_large := count > 1:
                self._size = min(self._size, count // 2)
            else:
                job.record.error = f"does not fit the model: {error}"
        waiting = [entry for entry in job.history.entries if entry.waits]
        return job.history.solution or next(iter(waiting), job.history.best), is_too_large

    def _adopt(self, entry: HistoryEntry | None) -> None:
        if entry and entry.proposal:
            self._draft = entry.proposal.whole()

    def _solve_part(self, before: Standing) -> Standing:
        """Run the graph on the job's part, keep what it yields, and return the new standing."""
        job, earlier = self._job, self._draft
        entry, is_too_large = self._run_graph()
        self._adopt(entry)
        after = before if self._draft is earlier else self._take_stock()
        if is_too_large:
            for test in job.discovered.problem.tests:
                self._mended[test] -= set(job.discovered.problem.targets)
        elif not (entry and (entry.passed or entry.waits)):
            # A part that failed may still have targets that work, unless it did harm.
            if len(after.passing) < len(before.passing):
                self._draft, after = earlier, before
            job.given_up |= set(job.discovered.problem.targets) - after.working
        job.given_up -= after.working
        if self._draft and self._draft is not earlier:
            self._save(self._draft)
        # What a reply keeps leaving out is not asked for again and again.
        if not is_too_large and after.written <= before.written:
            job.given_up |= set(job.discovered.problem.targets) - after.written
        return after

    def _take_stock(self) -> Standing:
        """Run all the visible tests on the draft, after taking in what others have solved."""
        job = self._job
        while True:
            job.status("seeing how far the tests get")
            written = self._draft.written if self._draft else set()
            results = self._observe(written)
            needed = job.findings.stubs_hit(results, written).needed
            job.needed |= needed
            tests = job.whole.visible.tests
            job.whole = job.findings.widened(job.whole, needed, set())
            if not self._borrow(needed) and job.whole.visible.tests == tests:
                break
        standing = Standing(job.findings, job.whole, results, written)
        job.progress = f"{len(standing.working)}/{len(job.whole.problem.targets)} targets, "
        return standing

    def _observe(self, written: set[Target]) -> dict[str, TestResult]:
        """Return each visible test's result, but do not wait again for one that is still stuck."""
        job, visible = self._job, self._job.whole.visible
        changed = (written & set(job.discovered.problem.targets)) | (written - self._written)
        stuck = {}
        for test, result in job.results.items():
            ran = result.touched | result.touched_on_import
            if result.timed_out and result.touched - written and not ran & changed:
                stuck[test] = result
        # The tests of a file that only the sandbox can list are run by the file's id.
        stuck = {test: stuck[test] for test in visible.tests if test in stuck}
        tests = tuple(test for test in visible.tests if test not in stuck)
        self._written = written
        return job.observe(self._draft, replace(visible, tests=tests)) | stuck

    def _borrow(self, targets: Collection[Target]) -> bool:
        """Add other problems' code for these targets to the draft. Return True if there is any."""
        taken, draft = self._job.solutions.code_for(targets), self._draft
        if taken and taken.written:
            with suppress(UnusableReplyError):
                self._draft = draft.overlaid_with(taken) if draft else taken
        return self._draft is not draft

    def _begin_next_part(self, standing: Standing) -> bool:
        """Give the job the part to work on next. Return False if there is none."""
        job = self._job
        job.results = standing.results
        lacking, suspected = {}, {}
        for test in standing.failing:
            lacks = standing.lacks(test)
            if not lacks:
                if suspects := standing.suspects(test) - job.given_up - self._mended[test]:
                    suspected[test] = suspects
            # No new code is built on something that could not be written.
            elif not (lacks | standing.ran(test)) & job.given_up:
                lacking[test] = lacks
        # Mending comes first, so that no new part is built on code that is known to fail.
        if suspected:
            targets, tests = choose_part(suspected, self._size)
            for test in tests:
                self._mended[test] |= targets
            self._begin(standing, targets, tests)
        elif lacking:
            targets, tests = choose_part(lacking, self._size)
            # The code that led to these stubs has never run to its end, so it may yet be mended.
            untried = {target for test in tests for target in standing.ran(test)} - standing.proven
            untried = untried if len(targets | untried) <= self._size else set()
            self._begin(standing, targets | untried, tests)
            if untried and self._draft:
                job.begun = self._draft.moved_to(job.findings.modules(untried))
        elif standing.passing and (unseen := self._needed_by_other_tests(standing)):
            self._begin(standing, choose_part({"": unseen}, self._size)[0], standing.passing)
        else:
            return False
        return True

    def _needed_by_other_tests(self, standing: Standing) -> set[Target]:
        """Return the unwritten targets of the holdout tests, and of tests that skip until then."""
        whole = self._job.whole
        skipped = [test for test, result in standing.results.items() if result.status == "skipped"]
        tests = [*skipped, *(() if standing.failing else (case.id for case in whole.hidden))]
        needed = {target for test in tests for target in whole.needs.get(test, ())}
        return needed - standing.written - self._job.given_up

    def _begin(self, standing: Standing, targets: set[Target], tests: Sequence[str]) -> None:
        """Begin a part, to be judged by ``tests`` and by the passing tests that run its targets."""
        job, own = self._job, set(tests)
        judges = {}
        for test, result in standing.results.items():
            if test in own or (result.status == "passed" and result.touched & targets):
                judges[test] = result
        job.begin(job.findings.narrowed(job.whole, targets, tests, judges), self._draft)
        job.defers_checks = True
