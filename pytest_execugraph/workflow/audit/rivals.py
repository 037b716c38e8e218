"""The other programs that a run has for a problem. No model is asked for more."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass

from pytest_execugraph.base.errors import UnusableReplyError
from pytest_execugraph.base.problem import Candidate
from pytest_execugraph.editing import propose
from pytest_execugraph.workflow.evaluation import program_of
from pytest_execugraph.workflow.job import Job


@dataclass(frozen=True)
class Rival:
    """A program that may pass the tests too. ``name`` tells the user where it is from."""

    name: str
    candidate: Candidate


def rivals_of(job: Job, solution: Candidate, stored: str | None) -> Iterator[Rival]:
    """Yield each program once, but for the solution and those that are known to fail."""
    modules, base = [edit.module for edit in solution.edits], None
    if job.is_fix:
        modules = list(job.whole.problem.modules)
    else:
        with suppress(UnusableReplyError):  # A reply may have been for one part alone.
            base = propose(modules, solution.code)
    seen = {program_of(each) for each in (solution, base.candidate if base else solution)}
    seen |= {
        program_of(each.candidate) for each in job.entries if each.candidate and not each.passed
    }
    for name, text, prefill in _texts(job, stored):
        with suppress(UnusableReplyError):
            known = job.context.imports
            candidate = propose(modules, text, prefill=prefill, base=base, known=known).candidate
            if (program := program_of(candidate)) not in seen:
                seen.add(program)
                yield Rival(name, candidate)


def _texts(job: Job, stored: str | None) -> Iterator[tuple[str, str, str]]:
    """Yield a name, a text and its prefill for each program, the likeliest to pass first."""
    for rewrite in job.record.improvements:
        if rewrite.outcome == "passed" and rewrite.code:
            yield f"the {rewrite.agent}'s rewrite", rewrite.code, ""
    for entry in job.entries:
        if entry.passed and entry.candidate:
            yield "an earlier attempt", entry.candidate.code, ""
    if stored:
        yield "the stored solution", stored, ""
    # The samples that were written beside the solution are here too, though none was evaluated.
    calls = [
        call for step in job.record.steps if step.stage == "generate" for call in step.exchanges
    ]
    for call in reversed(calls):
        if not call.truncated:
            yield "another sample", call.reply, call.prefill
