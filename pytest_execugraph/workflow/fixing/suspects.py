"""A fix's suspects: their source, the failure that they cause, and how many a prompt shows."""

from collections.abc import Iterator
from dataclasses import replace

from pytest_execugraph.base.problem import Candidate, Edit, Module
from pytest_execugraph.base.suspects import Suspect
from pytest_execugraph.discovery import DiscoveredProblem
from pytest_execugraph.source.imports import line_range
from pytest_execugraph.source.target_module import read_module
from pytest_execugraph.workflow.job import Job

# After so many failed attempts, a prompt shows twice as many suspects. Each time, the model has to
# read it again.
_WIDENING_AFTER = (2, 4, 8, 16)
_FIRST_SUSPECTS = 3


def has_only_suspects(found: DiscoveredProblem) -> bool:
    """Return True if no stub, constant or missing name is among a problem's targets."""
    return all(target.kind == "suspect" for target in found.problem.targets)


def suspects_to_edit(job: Job) -> Iterator[tuple[Suspect, Module]]:
    """Yield the suspects that are definitions, with their files, the likeliest first.

    There are none while a stub is among the targets, since no edit of a line would fill that.
    """
    if has_only_suspects(job.discovered):
        modules = {module.name: module for module in job.discovered.problem.modules}
        for suspect in job.discovered.suspects:
            if suspect.target.name and suspect.target.module in modules:
                yield suspect, modules[suspect.target.module]


def as_found(job: Job) -> Candidate:
    """Return the unchanged code as a candidate, with the suspects' lines as its own."""
    lines: dict[Module, set[int]] = {}
    for suspect, module in suspects_to_edit(job):
        node, _ = read_module(module).find(suspect.target.name, suspect.target.line)
        lines.setdefault(module, set()).update(line_range(node))
    edits = (Edit(each, each.original or b"", frozenset(lines[each])) for each in lines)
    return Candidate("", tuple(edits))


def describe_failure(job: Job) -> str:
    """Return how a fix's first test fails today, with the values at the lines concerned."""
    found = job.discovered
    if not (found.suspects and has_only_suspects(found)):
        return ""
    selection = replace(found.visible, tests=found.problem.tests[:1], must_pass=frozenset())
    return job.evaluator.evaluate(as_found(job), selection, job.short_timeout).verdict.feedback


def show_more_suspects(job: Job, *, is_last: bool) -> None:
    """Widen a fix's targets if enough attempts have failed, or only one more is allowed."""
    failures = len(job.history.entries)
    if not (job.discovered.suspects and failures):
        return
    doublings = max(sum(failures >= count for count in _WIDENING_AFTER), is_last)
    if doublings:
        job.show_suspects(_FIRST_SUSPECTS * 2**doublings)
