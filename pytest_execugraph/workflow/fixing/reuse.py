"""Fixes that exist already: in the store, or as the solutions of other problems."""

from collections.abc import Iterator
from contextlib import suppress

from pytest_execugraph.base.errors import UnusableReplyError
from pytest_execugraph.discovery import DiscoveredProblem
from pytest_execugraph.editing import Proposal, propose, stored_modules
from pytest_execugraph.workflow.fixing.stubs_and_bugs import make_editable
from pytest_execugraph.workflow.fixing.suspects import has_only_suspects
from pytest_execugraph.workflow.job import Job


def stored_as(found: DiscoveredProblem) -> str:
    """Return a problem's name in the store.

    A fix's id depends on what else is selected, so it goes by its first suspect.
    """
    if found.suspects and has_only_suspects(found):
        first = found.suspects[0].target
        return f"{first.module}:{first.name}"
    return found.problem.id


def read_stored_fix(job: Job, stored: str) -> Proposal | None:
    """Return a stored fix as a proposal, if it still applies and may change what it does.

    The job is a fix of those modules afterwards, even if it was found as a problem with stubs.
    """
    with suppress(UnusableReplyError):
        if make_editable(job, stored_modules(stored)):
            return propose(job.whole.problem.modules, stored)
    return None


def fixes_of_others(job: Job) -> Iterator[str]:
    """Yield the fixes of this run that change a suspect or a target of the job's problem.

    Tests that fail in different ways may have one cause all the same.
    """
    own = [*job.whole.problem.targets, *(suspect.target for suspect in job.whole.suspects)]
    names = {f"{target.module}:{target.name}" for target in own}
    yield from (fix.code for fix in job.solutions.fixes if names.intersection(fix.changed))
