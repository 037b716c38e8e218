"""One audit: screen the mutants, look for inputs that tell programs apart, and confirm."""

from collections.abc import Sequence

from pytest_execugraph.base.problem import Candidate
from pytest_execugraph.reports.model import Mutants, Survivor
from pytest_execugraph.workflow.audit.differences import DifferenceSearch, Example, MutantEvidence
from pytest_execugraph.workflow.audit.mutants import FileMutant, mutants_of, screen
from pytest_execugraph.workflow.audit.rivals import rivals_of
from pytest_execugraph.workflow.audit.runs import AuditRuns
from pytest_execugraph.workflow.job import Job

_MOST_SURVIVORS = 8
_MOST_DIFFERENCES = 3
_SHARE_FOR_CONFIRMING = 0.25


def audit(job: Job, solution: Candidate, test_seconds: float, stored: str | None) -> None:
    """Fill in the record's ``mutants`` and ``differences``. ``stored`` is an earlier solution."""
    record, runs = job.record, AuditRuns(job, test_seconds)
    screening = screen(runs, solution, mutants_of(solution, record.gaps))
    tried = {*screening.noticed, *screening.passed}
    unnoticed = [*screening.passed, *screening.undecided]

    search = DifferenceSearch(runs, solution)
    evidence = search.weigh(unnoticed)
    examples = search.compare(rivals_of(job, solution, stored))

    survivors: dict[tuple[str, int], FileMutant] = {}
    runs.ensure(_SHARE_FOR_CONFIRMING)
    for mutant in _worth_showing(unnoticed, evidence):
        if mutant.place in survivors or len(survivors) == _MOST_SURVIVORS:
            continue
        if not runs.has_time():
            break
        tried.add(mutant)
        # A swap of code misses what a fixture, a cache or an import has computed before it.
        if not runs.run(mutant.applied_to(solution)).failure:
            survivors[mutant.place] = mutant

    record.mutants = Mutants(tried=len(tried))
    for (module, line), mutant in sorted(survivors.items()):
        edit = mutant.mutant.description
        record.mutants.survivors.append(Survivor(module=module, line=line, edit=edit))
    own = (evidence.examples[each] for each in survivors.values() if each in evidence.examples)
    examples += sorted(own, key=lambda example: example.awkwardness)
    shown = enumerate(_distinct(examples)[:_MOST_DIFFERENCES], 1)
    record.differences = [example.as_record(number) for number, example in shown]
    if runs.was_hurried:
        record.warn("the audit ran out of time, so the tests may leave more open than it shows")


def _worth_showing(unnoticed: Sequence[FileMutant], evidence: MutantEvidence) -> list[FileMutant]:
    """Return the mutants that an input tells from the solution, then those that likely differ."""
    proven = [each for each in unnoticed if each in evidence.examples]
    others = (each for each in unnoticed if each not in {*proven, *evidence.equivalent})
    return [*proven, *(each for each in others if not each.mutant.needs_proof)]


def _distinct(examples: Sequence[Example]) -> list[Example]:
    """Return the first example for each input, since one test settles them all."""
    by_input: dict[str, Example] = {}
    for example in examples:
        by_input.setdefault(example.source, example)
    return list(by_input.values())
