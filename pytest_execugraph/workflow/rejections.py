"""Keeps code that the user has turned down in a review from being a solution again.

A model may repeat itself in spite of a hint. A single edit, or the trimming of a fix, may also turn
its new code back into the old.
"""

from collections.abc import Set
from pathlib import Path

from pytest_execugraph.base.problem import Candidate
from pytest_execugraph.base.runs import Evaluation
from pytest_execugraph.base.verdict import Verdict

# Bytes and not syntax, since a hint may well ask for no more than a comment.
ChangedFiles = frozenset[tuple[Path, bytes]]
_FEEDBACK = "The user has turned down this very code. Write it in another way."


def changed_files(candidate: Candidate) -> ChangedFiles:
    """Return the new content of each file that a candidate changes."""
    edits = (edit for edit in candidate.edits if edit.content != edit.module.original)
    return frozenset((edit.module.path, edit.content) for edit in edits)


def rejection(rejected: Set[ChangedFiles], candidate: Candidate) -> Evaluation | None:
    """Return the verdict on a candidate that was turned down, or None for any other."""
    if changed_files(candidate) not in rejected:
        return None
    return Evaluation(Verdict("check_failed", feedback=_FEEDBACK))
