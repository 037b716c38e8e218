"""The one list of a part's attempts. Agents, strategies and the report all see views of it."""

import copy
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

from pytest_execugraph.base.errors import SandboxError
from pytest_execugraph.base.problem import Candidate
from pytest_execugraph.base.runs import Evaluation
from pytest_execugraph.base.verdict import Attempt, Verdict
from pytest_execugraph.editing import Proposal
from pytest_execugraph.reports.model import AttemptRecord


@dataclass(frozen=True)
class HistoryEntry:
    """An ``Attempt`` with its patch and its tests' results, which plugins are not shown.

    One that ``waits`` has run into stubs that are still to be written, so it may well be right.
    ``single_edits`` describes those that turned the model's code into this.
    """

    proposal: Proposal | None
    evaluation: Evaluation
    parent: int | None = None
    repeated: bool = False
    waits: bool = False
    single_edits: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        # Code that has passed keeps the bytes that were judged. Its patch alone would give the
        # unformatted ones, each time that the proposal is rearranged.
        if self.proposal and (edits := self.evaluation.formatted):
            candidate = replace(self.proposal.candidate, edits=edits)
            object.__setattr__(self, "proposal", replace(self.proposal, candidate=candidate))

    @property
    def candidate(self) -> Candidate | None:
        return self.proposal.candidate if self.proposal else None

    @property
    def verdict(self) -> Verdict:
        return self.evaluation.verdict

    @property
    def passed(self) -> bool:
        return self.verdict.outcome == "passed"

    @cached_property
    def attempt(self) -> Attempt:
        """A copy for plugins, since even a frozen object can be changed by force."""
        return copy.deepcopy(Attempt(self.candidate, self.verdict, self.parent, self.repeated))

    def as_record(self) -> AttemptRecord:
        verdict, candidate = self.verdict, self.candidate
        return AttemptRecord(
            outcome=verdict.outcome,
            code=candidate.code if candidate else None,
            repairs=list(candidate.repairs) if candidate else [],
            single_edits=list(self.single_edits),
            passed=verdict.passed,
            total=verdict.total,
            test=verdict.test,
            feedback=verdict.feedback,
            seconds=round(verdict.seconds, 3),
        )


class History:
    """It is kept outside the graph's state, so that it outlasts an outage or a Ctrl-C.

    ``improved`` is a rewrite that has replaced the solution. That is no attempt.
    """

    def __init__(self, problem: str, on_attempt: Callable[[Attempt], None]) -> None:
        self._problem = problem
        self._on_attempt = on_attempt
        self.entries: list[HistoryEntry] = []
        self.improved: HistoryEntry | None = None

    def next_part(self) -> "History":
        """Return an empty history that tells the same listeners."""
        return History(self._problem, self._on_attempt)

    @property
    def attempts(self) -> tuple[Attempt, ...]:
        return tuple(entry.attempt for entry in self.entries)

    @property
    def best(self) -> HistoryEntry | None:
        """The solution or, failing that, the latest program of those that passed most tests."""
        programs = (entry for entry in reversed(self.entries) if not entry.repeated)
        return self.improved or max(programs, key=_merit, default=None)

    @property
    def solution(self) -> HistoryEntry | None:
        best = self.best
        return best if best and best.passed else None

    def add(self, entry: HistoryEntry, *, replacing: int | None = None) -> None:
        """Record a new attempt, or a new verdict on an old one, and tell the listeners."""
        if replacing is None:
            self.entries.append(entry)
        else:
            self.entries[replacing] = entry
        if entry.verdict.outcome == "harness_error":
            raise SandboxError(
                f"the evaluator could not judge {self._problem}: {entry.verdict.feedback}"
            )
        self._on_attempt(entry.attempt)


def _merit(entry: HistoryEntry) -> tuple[bool, int, bool]:
    return entry.passed, entry.verdict.passed, entry.proposal is not None
