"""`--synth-write`: the last checks on each solution, then the write."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from pytest_execugraph.base.errors import WriteRefusedError
from pytest_execugraph.base.naming import first_few
from pytest_execugraph.base.problem import Candidate, Edit
from pytest_execugraph.base.runs import Selection
from pytest_execugraph.discovery import Case, Survey
from pytest_execugraph.editing import write
from pytest_execugraph.evaluator import Evaluator
from pytest_execugraph.session.outcomes import Outcome

_NAMED = 10


@dataclass(frozen=True)
class Applier:
    """``survey`` covers the selected tests, and ``others`` those left out of the run."""

    evaluator: Evaluator
    survey: Survey
    others: Survey
    min_coverage: float

    def apply(self, outcomes: Sequence[Outcome]) -> dict[str, str]:
        """Write what may be written. Returns the reason for each problem that was refused."""
        refusals: dict[str, str] = {}
        ready: list[Outcome] = []
        for outcome in (outcome for outcome in outcomes if outcome.solved):
            if reason := self._too_little_coverage(outcome):
                refusals[outcome.record.id] = reason
            else:
                ready.append(outcome)
        # A refusal changes what the rest would be written with, so they are checked again.
        while found := dict(self._objections(ready)):
            refusals |= found
            ready = [outcome for outcome in ready if outcome.record.id not in found]
        made = set()
        for outcome in ready:
            # Two problems can both bring the `__init__.py` of a new package.
            edits = [e for e in _edits([outcome]) if e.module.targets or e.module.path not in made]
            try:
                write(edits)
            except WriteRefusedError as error:
                refusals[outcome.record.id] = str(error)
            else:
                made |= {edit.module.path for edit in edits}
                outcome.record.written = True
        return refusals

    def _too_little_coverage(self, outcome: Outcome) -> str | None:
        coverage = outcome.record.coverage
        if not self.min_coverage or (coverage or 0) >= self.min_coverage:
            return None
        measured = "could not be measured" if coverage is None else f"is {coverage:.4g}%"
        return (
            f"coverage {measured}, and synth_min_coverage asks for {self.min_coverage:g}%."
            " Add tests for the lines that are marked in the diff"
        )

    def _objections(self, ready: Sequence[Outcome]) -> Iterator[tuple[str, str]]:
        """Run what has not yet run against the files as they would be after the write."""
        together = Candidate("", tuple(_edits(ready)))
        users = {outcome.record.id: _users(self.survey, outcome) for outcome in ready}
        shared = Counter(case.id for cases in users.values() for case in cases)
        for outcome in ready:
            passing = {t for t, r in outcome.solution.results.items() if r.status == "passed"}
            mixed = [c.id for c in users[outcome.record.id] if shared[c.id] > 1 and c.id in passing]
            unselected = _users(self.others, outcome)
            tests = (*mixed, *(case.id for case in unselected))
            if not tests:
                continue
            results = self.evaluator.survey(together, Selection(tests=tests, holdouts="with"))
            failed = [test for test, result in results.items() if result.status == "failed"]
            if failed:
                reason = f"other tests of the module do not pass: {first_few(failed, _NAMED)}"
                yield outcome.record.id, f"{reason}. Run again with them selected"


def _users(survey: Survey, outcome: Outcome) -> list[Case]:
    return survey.users(module.name for module in outcome.assignment.problem.modules)


def _edits(outcomes: Sequence[Outcome]) -> list[Edit]:
    candidates = filter(None, (outcome.solution.candidate for outcome in outcomes))
    edits = sorted((e for c in candidates for e in c.edits), key=lambda e: bool(e.module.targets))
    return list({edit.module.path: edit for edit in edits}.values())
