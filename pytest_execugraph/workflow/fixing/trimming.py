"""Drops the hunks of a fix that no test needs. No model is asked."""

import math
import time
from collections import deque
from collections.abc import Callable, Mapping, Sequence, Set
from dataclasses import replace

from pytest_execugraph.base.errors import UnusableReplyError
from pytest_execugraph.base.runs import TestResult
from pytest_execugraph.editing import Proposal, hunks, with_hunks
from pytest_execugraph.evaluator.probe.results import ancestry
from pytest_execugraph.source.loose_ends import LooseEnds
from pytest_execugraph.workflow.fixing.outcome import new_texts, old_texts
from pytest_execugraph.workflow.fixing.suspects import has_only_suspects
from pytest_execugraph.workflow.history import HistoryEntry
from pytest_execugraph.workflow.job import Job
from pytest_execugraph.workflow.resolution import EVALUATOR

# When the runs or the time are used up, the hunks that have not been ruled out stay.
MOST_RUNS = 24
# A fix that was found at the end of the budget is still trimmed for this long.
_LEAST_SECONDS = 15.0
# Up to so many hunks are tried one by one, and more by halves.
_FEW = 4

# Runs the tests on a proposal, and returns those that pass.
FindPassing = Callable[[Proposal], Set[str]]


def trim(job: Job, proposal: Proposal) -> Proposal:
    """Return a fix with as few hunks as pass the same tests. That is no verdict on it.

    The holdout tests count too: what only they need is needed. A fix that leaves any of the
    problem's failing tests red is returned as it is.
    """
    found = job.discovered
    if len(hunks(proposal)) < 2 or (proposal.candidate.edits, found.all_tests) in job.trimmed:
        return proposal
    job.status("dropping the changes that no test needs")
    results = job.observe(proposal, found.visible, patient=False)
    if not _mends_all(found.problem.tests, results):
        return proposal
    broken = set(results).intersection(found.visible.must_pass) - _passing(results)
    if found.holdout:
        results |= job.observe(proposal, found.holdout)
    passing = _passing(results)
    job.slowest_test = max([job.slowest_test, *(results[test].seconds for test in passing)])
    tests = tuple(test for test in results if not results[test].timed_out)
    selection = replace(found.visible, tests=tests, holdouts="with")

    def run_tests(smaller: Proposal) -> set[str]:
        return _passing(job.observe(smaller, selection, patient=False))

    trimmer = Trimmer(proposal, passing, run_tests, max(job.seconds_left, _LEAST_SECONDS))
    trimmer.drop_harmful(broken)
    smallest = trimmer.drop_needless()
    job.trimmed.add((smallest.candidate.edits, found.all_tests))
    return smallest


def trimmed(job: Job, best: HistoryEntry) -> HistoryEntry:
    """Return a solution without its needless hunks, if the full verdict accepts it so."""
    assert best.proposal
    job.slowest_test = max(job.slowest_test, *(r.seconds for r in best.evaluation.results.values()))
    smaller = trim(job, best.proposal)
    if smaller is not best.proposal:
        with job.step(EVALUATOR, "trim") as step:
            if (entry := job.evaluate(smaller)).passed:
                step.note = "dropped the changes that no test needs"
                return entry
    return best


def fails_again(job: Job) -> bool:
    """Return False for a fix whose tests need no hunk at all, since they pass when run again."""
    found, baseline = job.whole, job.findings.baseline
    is_bug = job.is_fix and has_only_suspects(found)
    if not is_bug or any(baseline[test].timed_out for test in found.problem.tests):
        return True
    return not _mends_all(found.problem.tests, job.observe(None, found.visible, patient=False))


class Trimmer:
    """Takes hunks from a proposal for as long as the tests in ``passing`` go on passing.

    A hunk never goes without those that would be left dangling: a new parameter goes with its
    last use, and a caller stays for as long as the signature that it was changed for.
    """

    def __init__(
        self, proposal: Proposal, passing: Set[str], run_tests: FindPassing, seconds: float
    ) -> None:
        self._whole = self._best = proposal
        self._hunks = hunks(proposal)
        self._kept = frozenset(range(len(self._hunks)))
        self._goal, self._run_tests = set(passing), run_tests
        self._results = {proposal.candidate.edits: passing}
        self._deadline = time.monotonic() + seconds
        self._before = old_texts(proposal.candidate)
        self._loose_ends = LooseEnds(self._before, new_texts(proposal.candidate))

    def drop_harmful(self, broken: Set[str]) -> None:
        """Drop hunks without which some of the ``broken`` tests pass again.

        This comes first, since either of two hunks may do, and only one of them harmless.
        """
        for number in sorted(self._kept):
            if left := broken - self._goal:
                self._drop({number}, mending=left)

    def drop_needless(self) -> Proposal:
        """Drop hunks by halves, then quarters and so on. Return the proposal with the rest."""
        groups = deque(_split(sorted(self._kept)))
        while groups:
            group = [number for number in groups.popleft() if number in self._kept]
            if group and not self._drop(set(group)):
                groups += _split(group)
        return self._best

    def _drop(self, group: Set[int], mending: Set[str] = frozenset()) -> bool:
        """Drop hunks if the tests allow it and, given ``mending``, one of those then passes."""
        has_runs_left = len(self._results) <= MOST_RUNS and time.monotonic() < self._deadline
        if not (has_runs_left and (found := self._without_loose_ends(self._kept - group))):
            return False
        kept, smaller = found
        edits = smaller.candidate.edits
        if edits not in self._results:
            self._results[edits] = self._run_tests(smaller)
        passing = self._results[edits]
        if not self._goal <= passing or (mending and mending.isdisjoint(passing)):
            return False
        self._kept, self._best = kept, smaller
        self._goal |= mending & passing
        return True

    def _without_loose_ends(self, kept: frozenset[int]) -> tuple[frozenset[int], Proposal] | None:
        """Return these hunks, less any that must go with the dropped ones, and their proposal."""
        proposal, faults = self._assemble(kept)
        while faults and len(kept) > 1 and time.monotonic() < self._deadline:
            for number in sorted(kept):
                smaller, fewer = self._assemble(kept - {number})
                if fewer < faults:
                    kept, proposal, faults = kept - {number}, smaller, fewer
                    break
            else:
                break
        return (kept, proposal) if proposal and not faults else None

    def _assemble(self, kept: Set[int]) -> tuple[Proposal | None, float]:
        """Return the proposal with these hunks, and how many loose ends it has."""
        try:
            proposal = with_hunks(self._whole, [self._hunks[number] for number in sorted(kept)])
        except UnusableReplyError:
            return None, math.inf
        if not hunks(proposal):
            return None, math.inf
        return proposal, len(self._loose_ends.within(self._before | new_texts(proposal.candidate)))


def _split(numbers: Sequence[int]) -> list[Sequence[int]]:
    """Return the smaller groups to try in place of one, the later hunks first."""
    if len(numbers) <= _FEW:
        return [[number] for number in reversed(numbers)] if len(numbers) > 1 else []
    middle = len(numbers) // 2
    return [numbers[middle:], numbers[:middle]]


def _mends_all(failing: Sequence[str], results: Mapping[str, TestResult]) -> bool:
    """Return True if a run came to its end, and none of the tests that were failing still is."""
    # A file that could not be collected is named as a whole, and the results name its tests.
    own = [r for test, r in results.items() if not set(ancestry(test)).isdisjoint(failing)]
    has_hung = any(result.timed_out for result in results.values())
    return bool(own) and not has_hung and all(result.status != "failed" for result in own)


def _passing(results: Mapping[str, TestResult]) -> set[str]:
    return {test for test, result in results.items() if result.status == "passed"}
