"""Solving a problem again during a review, so that its earlier solution survives a failure."""

from collections.abc import Mapping, Set
from dataclasses import dataclass
from pathlib import Path

from pytest_execugraph.reports.model import ProblemRecord
from pytest_execugraph.store import Storage
from pytest_execugraph.workflow.rejections import ChangedFiles
from pytest_execugraph.workflow.shared_solutions import SharedSolutions


class DeferredStore:
    """A ``Storage`` that has no solution to offer, and saves none until ``commit``."""

    def __init__(self, store: Storage) -> None:
        self._store = store
        self._saved: list[tuple[str, str, Mapping[str, str], str]] = []

    def load(self, problem: str, setup: str, inputs: Mapping[str, str]) -> None:
        return None

    def save(self, problem: str, setup: str, inputs: Mapping[str, str], code: str) -> None:
        self._saved.append((problem, setup, inputs, code))

    def keep_unsolved(self, problem: str, code: str) -> Path:
        return self._store.keep_unsolved(problem, code)

    def commit(self) -> None:
        """Pass on what was saved. Raises ``StoreError`` if that cannot be written."""
        for arguments in self._saved:
            self._store.save(*arguments)


@dataclass(frozen=True)
class Revision:
    """What a further try has in place of the run's hint, store and shared solutions.

    No candidate passes whose files are among the ``rejected``.
    """

    hint: str
    store: DeferredStore
    solutions: SharedSolutions
    rejected: Set[ChangedFiles]


def join_records(earlier: ProblemRecord, later: ProblemRecord, *, keep_later: bool) -> None:
    """Give the record that is kept the attempts, the steps and the cost of both tries."""
    kept, dropped = (later, earlier) if keep_later else (earlier, later)
    # The views take these to be about the final code.
    for attempt in dropped.attempts:
        attempt.single_edits = []
    for step in dropped.explanations:
        step.note = None
    kept.attempts = [*earlier.attempts, *later.attempts]
    kept.steps = [*earlier.steps, *later.steps]
    kept.add(dropped)
