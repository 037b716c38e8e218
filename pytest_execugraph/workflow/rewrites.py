"""Decides whether a rewrite that passes is measurably better than the code it would replace."""

import ast
from collections.abc import Callable
from functools import partial
from statistics import median

from pytest_execugraph.base.problem import Candidate
from pytest_execugraph.editing import Proposal, diff
from pytest_execugraph.reports.wording import count
from pytest_execugraph.source.syntax import parse
from pytest_execugraph.workflow.evaluation import program_of
from pytest_execugraph.workflow.history import HistoryEntry
from pytest_execugraph.workflow.job import Job

_ROUNDS = 5
# A fifth less, and for time also more than a scheduler's jitter.
_CLEAR_RATIO = 0.8
_JITTER_SECONDS = 0.005


def judge_rewrite(
    job: Job, solution: HistoryEntry, rewrite: Proposal
) -> tuple[HistoryEntry, bool, str]:
    """Return the rewrite with its verdict, whether to keep it, and why."""
    assert solution.candidate
    if program_of(rewrite.candidate) == program_of(solution.candidate):
        return solution, False, "it is the same code"
    entry = job.evaluate(rewrite)
    if not entry.passed:
        return (
            entry,
            False,
            "it fails a check" if entry.evaluation.tests_pass else "it fails the tests",
        )
    assert entry.candidate
    if job.is_fix:
        # The code around a bug is the user's, and stays as it is however it could be improved.
        old, new = _changed_lines(solution.candidate), _changed_lines(entry.candidate)
        return entry, new < old, f"it changes {count(new, 'line')}, and the fix {old}"
    time = partial(job.evaluator.time, selection=job.discovered.visible)
    return entry, *weigh(solution.candidate, rewrite.candidate, time)


def weigh(
    old: Candidate, new: Candidate, time: Callable[[Candidate], float | None]
) -> tuple[bool, str]:
    """Return whether to keep a rewrite that passes, and why. ``time`` runs the tests once."""
    before: list[float] = []
    after: list[float] = []
    # Runs alternate so that a busy spell slows both, and end once the two sets overlap.
    while not before or (
        len(before) < _ROUNDS and (_beats(after, before) or _beats(before, after))
    ):
        first, second = time(old), time(new)
        if first is None or second is None:
            return False, "a timing run failed"
        before.append(first)
        after.append(second)
    timing = f"the tests take {median(after) * 1000:.0f} ms, from {median(before) * 1000:.0f} ms"
    if _beats(after, before):
        return True, f"faster: {timing}"
    if _beats(before, after):
        return False, f"slower: {timing}"
    if _size(new) <= _CLEAR_RATIO * _size(old):
        return True, f"simpler: {_size(new)} syntax nodes, from {_size(old)}"
    return False, "neither faster beyond noise nor plainly simpler"


def _beats(these: list[float], those: list[float]) -> bool:
    """Return True if every one of these times is clearly less than all of those."""
    return max(these) < min(_CLEAR_RATIO * min(those), min(those) - _JITTER_SECONDS)


def _size(candidate: Candidate) -> int:
    nodes = ast.walk(parse(candidate.code))
    return sum(isinstance(node, (ast.stmt, ast.expr)) for node in nodes)


def _changed_lines(candidate: Candidate) -> int:
    """Return how many lines a candidate removes, and how many it adds, together."""
    diffs = (diff(edit, edit.module.path.parent).split("\n")[2:] for edit in candidate.edits)
    return sum(line.startswith(("+", "-")) for lines in diffs for line in lines)
