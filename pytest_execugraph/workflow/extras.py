"""Finds out which of a reply's extras the tests need, by running them. No model is asked.

Extras are what the targets' own code does not use, such as a new ``__radd__`` or a default for a
parameter. A reply is read without them first, so that the user's files gain no more than they must.
"""

import re
from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import replace

from pytest_execugraph.base.errors import UnusableReplyError
from pytest_execugraph.base.runs import Evaluation
from pytest_execugraph.editing import Proposal

# When these runs are used up, the extras that have not been ruled out stay.
MOST_PARING_RUNS = 16
# No extra is likely to cure these, and a second timeout would take as long as the first.
_FINAL = ("passed", "timeout", "sandbox_violation", "harness_error")

Evaluate = Callable[[Proposal], Evaluation]
Evaluated = tuple[Proposal, Evaluation]


def with_needed_extras(proposal: Proposal, evaluation: Evaluation, evaluate: Evaluate) -> Evaluated:
    """Return the reading of a reply that gets furthest, with as few extras as that takes.

    ``evaluation`` is that of ``proposal``. ``evaluate`` is called only if it failed and has extras.
    """
    lean = proposal, evaluation
    if evaluation.verdict.outcome in _FINAL or not proposal.extras:
        return lean
    readings = _Readings(proposal, evaluation, evaluate)
    # One harmful extra can hide a needed one, so those that the failure names get a second chance.
    for labels in (proposal.extras, _named_by(evaluation, proposal.extras)):
        if readings.progress(labels) > readings.progress(()):
            return readings.result(_pared(labels, readings))
    return lean


def with_notes(proposal: Proposal, evaluation: Evaluation) -> Evaluation:
    """Tell the model, after a failure, what was not used as it meant it."""
    verdict = evaluation.verdict
    if verdict.outcome == "passed" or not proposal.notes:
        return evaluation
    feedback = f"{verdict.feedback}\nWhen the reply was put in: {'; '.join(proposal.notes)}."
    return replace(evaluation, verdict=replace(verdict, feedback=feedback.lstrip()))


class _Readings:
    """Evaluates one reply with different sets of its extras, and each program only once."""

    def __init__(self, proposal: Proposal, evaluation: Evaluation, evaluate: Evaluate) -> None:
        self._lean, self._evaluate = proposal, evaluate
        self._proposals = {frozenset[str](): proposal}
        self._evaluations = {proposal.candidate.edits: evaluation}

    def result(self, labels: Sequence[str]) -> Evaluated:
        key = frozenset(labels)
        if key not in self._proposals:
            try:
                self._proposals[key] = self._lean.with_extras(key)
            except UnusableReplyError:
                self._proposals[key] = self._lean
        proposal = self._proposals[key]
        edits = proposal.candidate.edits
        if edits not in self._evaluations:
            self._evaluations[edits] = self._evaluate(proposal)
        return proposal, self._evaluations[edits]

    def progress(self, labels: Sequence[str]) -> tuple[bool, int, int]:
        """Return how far the tests get with some extras. More is better."""
        proposal, evaluation = self.result(labels)
        verdict = evaluation.verdict
        # "No attribute 'area'" would mislead a model that did write `area`.
        complaints = len(_named_by(evaluation, proposal.extras))
        return verdict.outcome == "passed", verdict.passed, -complaints


def _pared(labels: Sequence[str], readings: _Readings) -> list[str]:
    """Drop extras by halves, then quarters and so on, for as long as the tests get as far."""
    kept, goal = list(labels), readings.progress(labels)
    groups = deque(_halves(labels))
    for _ in range(MOST_PARING_RUNS):
        if not groups:
            break
        group = groups.popleft()
        rest = [label for label in kept if label not in group]
        if readings.progress(rest) >= goal:
            kept, goal = rest, readings.progress(rest)
        else:
            groups += _halves(group)
    return kept


def _halves(labels: Sequence[str]) -> list[Sequence[str]]:
    middle = len(labels) // 2
    return [labels[middle:], labels[:middle]] if middle else []


def _named_by(evaluation: Evaluation, labels: Sequence[str]) -> list[str]:
    """Return the extras whose names an exception quotes, as Python's own errors do."""
    if evaluation.verdict.outcome != "runtime":
        return []
    quoted = set(re.findall(r"'(\w+)'", evaluation.verdict.feedback))
    return [label for label in labels if re.findall(r"\w+", label)[-1] in quoted]
