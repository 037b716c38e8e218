"""When a candidate runs into another stub, takes that stub's code from where it already is.

That is another problem's solution, or else the reply that the candidate came from.
"""

import ast
from collections.abc import Mapping, Set
from contextlib import suppress
from dataclasses import replace

from pytest_execugraph import patches
from pytest_execugraph.base.errors import UnusableReplyError
from pytest_execugraph.base.problem import Target
from pytest_execugraph.base.runs import TestResult
from pytest_execugraph.editing import Proposal, propose
from pytest_execugraph.workflow.fixing.stubs_and_bugs import changes_existing_code, may_become_a_fix
from pytest_execugraph.workflow.job import Job
from pytest_execugraph.workflow.state import ReplyText


def follow_stubs(job: Job, proposal: Proposal, reply: ReplyText) -> tuple[Proposal, bool]:
    """Return a proposal with all that can be taken for it, and whether it waits for more.

    The job's part grows by what comes from the reply.
    """
    tests = list(job.discovered.visible.tests)
    has_looked_ahead = False
    while tests:
        job.status("looking for stubs that the code runs into")
        known = job.discovered.visible
        results = job.observe(proposal, replace(known, tests=tuple(tests)), patient=False)
        hit = job.findings.stubs_hit(results, proposal.written)
        job.needed |= hit.needed
        found = hit.needed | hit.doubtful
        if found and not has_looked_ahead:
            found |= _look_ahead(job, proposal, found, reply)
            has_looked_ahead = True
        wider = _from_solutions(job, proposal, found) or proposal
        wider = _from_reply(job, wider, found - wider.written, reply) or wider
        if wider is proposal:
            # A reply that leaves out one of its own targets has simply failed.
            return proposal, bool(hit.needed - job.given_up - set(job.discovered.problem.targets))
        proposal = wider
        cut_short = any(result.timed_out for result in results.values())
        unreached = [test for test in tests if cut_short and test not in results]
        # The new targets have brought their own tests.
        tests = [*_failing(results), *unreached, *job.discovered.visible.tests[len(known.tests) :]]
    return proposal, False


def read_otherwise(job: Job, reply: ReplyText) -> Proposal | None:
    """Return what a reply with none of the targets has for the other stubs that the tests ran.

    It may fill a base class's method, where discovery expected a subclass to override it. Or it
    may fix a bug, and then it goes with the best code for the targets so far.
    """
    if job.is_fix:
        return None
    best = job.history.best
    if best and may_become_a_fix(job, best) and changes_existing_code(job, best, reply):
        return best.proposal
    tests = job.discovered.problem.tests
    ran = {test: job.results[test] for test in tests if test in job.results}
    written = patches.written_targets(job.background)
    return _from_reply(job, None, job.findings.stubs_hit(ran, written).doubtful, reply)


def with_revisions(job: Job, proposal: Proposal, reply: ReplyText) -> Proposal | None:
    """Add to the part what the reply changes in the background, if it changes anything.

    A method may need more state in a constructor that an earlier part has written.
    """
    own = job.discovered.problem.targets
    before = {t: fill for part in proposal.background for t, fill in part.fills.items()}
    offered = {target for target in before if target not in own and _offers(reply, target, own)}
    try:
        again = _read_again(job, proposal, offered, reply) if offered else proposal
    except UnusableReplyError:
        return None
    after = {t: fill for part in again.patch for t, fill in part.fills.items() if t in offered}
    changed = {t for t in after if ast.dump(after[t].node) != ast.dump(before[t].node)}
    return _from_reply(job, proposal, changed, reply)


def _failing(results: Mapping[str, TestResult]) -> list[str]:
    return [test for test, result in results.items() if result.status == "failed"]


def _look_ahead(job: Job, proposal: Proposal, found: Set[Target], reply: ReplyText) -> set[Target]:
    """Return the stubs that the tests go on to call once all the code on offer is in place.

    One stub hides the next, so in a long reply this spares a run for each.
    """
    own, known = job.discovered.problem.targets, job.solutions.by_target
    solved = {other for target in found if target in known for other in known[target].solved}
    stubs = {target for module in job.findings.watched for target in module.targets}
    offered = {t for t in stubs.difference(known, own) if _offers(reply, t, own)}
    solved, offered = solved - proposal.written, offered - proposal.written
    if solved | offered <= found:
        return set()
    try:
        everything = _read_again(job, proposal, offered, reply) if offered else proposal
        if taken := job.solutions.code_for(solved):
            everything = everything.overlaid_with(taken)
    except UnusableReplyError:
        return set()
    results = job.observe(everything, job.whole.visible, patient=False)
    # Each test that failed before would have failed on those that it has called now.
    passed = {test for test, result in job.results.items() if result.status == "passed"}
    failed = {t: replace(r, status="failed") for t, r in results.items() if t not in passed}
    needed = job.findings.stubs_hit(failed, proposal.written).needed & everything.written
    job.needed |= needed
    return needed


def _from_solutions(job: Job, proposal: Proposal, found: Set[Target]) -> Proposal | None:
    """Put solved code into the background, so that no model is asked for it."""
    if taken := job.solutions.code_for(found):
        with suppress(UnusableReplyError):
            background = patches.overlay(job.background, taken.patch)
            wider = proposal.moved_to(job.discovered.problem.modules, background)
            job.background = background
            job.whole = job.findings.widened(job.whole, taken.written, set())
            return wider if wider.written != proposal.written else None
    return None


def _from_reply(
    job: Job, proposal: Proposal | None, found: Set[Target], reply: ReplyText
) -> Proposal | None:
    """Add to the part those of the found stubs that the reply defines."""
    own = job.discovered.problem.targets
    offered = {target for target in found if target not in own and _offers(reply, target, own)}
    if not offered:
        return None
    try:
        wider = _read_again(job, proposal, offered, reply)
        if not (taken := offered & wider.written):
            return None
        wider = wider.moved_to(job.findings.with_more(job.discovered, taken), job.background)
    except UnusableReplyError:
        return None
    job.widen(taken, wider.written)
    return wider


def _read_again(
    job: Job, proposal: Proposal | None, more: Set[Target], reply: ReplyText
) -> Proposal:
    """Return the proposal with the reply's code for more targets. Its own stay as they were."""
    modules = job.findings.with_more(job.discovered, more)
    text, prefill = reply.text, reply.prefill
    known = job.context.imports
    wider = propose(
        modules, text, prefill=prefill, base=proposal, background=job.background, known=known
    )
    return wider.overlaid_with(proposal) if proposal else wider


def _offers(reply: ReplyText, target: Target, own: tuple[Target, ...]) -> bool:
    """Return True if a reply defines a target under its own name. No other is mistaken for it."""
    # Only a label can say which module a definition is for.
    has_namesake = any(other.name == target.name and other.module != target.module for other in own)
    is_labelled = target.module in reply.prefill + reply.text
    return reply.defines(target) and (is_labelled or not has_namesake)
