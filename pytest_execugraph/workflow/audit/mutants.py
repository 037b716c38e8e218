"""The mutants of a solution's new lines, and the screening that drops those that tests notice."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass, replace

from pytest_execugraph.base.problem import Candidate, Edit
from pytest_execugraph.reports.model import GapRecord
from pytest_execugraph.sandbox.protocol.screening import Variant
from pytest_execugraph.source.module import SourceModule
from pytest_execugraph.source.single_edits import Vocabulary
from pytest_execugraph.source.single_edits.mutants import Mutant, mutants
from pytest_execugraph.source.text.encoding import decode, encoding_of
from pytest_execugraph.workflow.audit.runs import AuditRuns

_MOST_MUTANTS = 200
_SHARE_OF_THE_TIME = 0.4


@dataclass(frozen=True, eq=False)
class FileMutant:
    """A mutant with the file that it changes."""

    edit: Edit
    mutant: Mutant

    @property
    def place(self) -> tuple[str, int]:
        return self.edit.module.name, self.mutant.line

    def as_variant(self) -> Variant:
        """Return it for a swap of code. What runs on import cannot be swapped, so has no lines."""
        mutant = self.mutant
        lines = [] if mutant.on_import else list(mutant.lines)
        return Variant(self.edit.module.name, [(mutant.line, mutant.text)], lines)

    def applied_to(self, candidate: Candidate) -> list[Edit]:
        """Return the candidate's files with this change."""
        lines = decode(self.edit.content).split("\n")
        lines[self.mutant.line - 1] = self.mutant.text
        content = "\n".join(lines).encode(encoding_of(self.edit.content))
        return [replace(e, content=content) if e is self.edit else e for e in candidate.edits]


@dataclass(frozen=True)
class Screening:
    """The mutants that a test ``noticed``, that ``passed`` all, and that it could not tell."""

    noticed: list[FileMutant]
    passed: list[FileMutant]
    undecided: list[FileMutant]


def mutants_of(candidate: Candidate, gaps: Sequence[GapRecord]) -> list[FileMutant]:
    """Return the mutants of the new lines. One that no test ran has a mark in the diff already."""
    never_run = {(gap.module, gap.line) for gap in gaps if not gap.branch}
    edits = [edit for edit in candidate.edits if edit.lines]
    sources = [
        SourceModule(e.module.name, e.module.path, e.content, decode(e.content)) for e in edits
    ]
    vocabulary, found = Vocabulary(sources), []
    for edit in edits:
        every = mutants(decode(edit.content), edit.lines, vocabulary)
        ran = (each for each in every if (edit.module.name, each.lines.start) not in never_run)
        found += [FileMutant(edit, each) for each in itertools.islice(ran, _MOST_MUTANTS)]
    return sorted(found, key=lambda each: each.mutant.needs_proof)[:_MOST_MUTANTS]


def screen(runs: AuditRuns, candidate: Candidate, every: Sequence[FileMutant]) -> Screening:
    """Screen mutants in order. Those that there is no time for are left out."""
    found, left = Screening([], [], []), list(every)
    while left and runs.has_time(_SHARE_OF_THE_TIME):
        seconds = runs.seconds_left(_SHARE_OF_THE_TIME)
        results = runs.job.screen(candidate, [each.as_variant() for each in left], (), seconds)
        if not results:  # The run ended before it got to any mutant.
            found.undecided.extend(left)
            break
        for result in results[1:]:
            unnoticed = found.passed if result.passed else found.undecided
            (found.noticed if result.test else unnoticed).append(left.pop(0))
        if left and runs.has_time(_SHARE_OF_THE_TIME):
            # It crashed the run or kept it waiting, which nobody could overlook.
            found.noticed.append(left.pop(0))
    return found
