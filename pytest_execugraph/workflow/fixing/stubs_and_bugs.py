"""Lets one problem have both stubs and bugs, since each can hide the other from a test.

A problem with stubs becomes a fix when its tests run existing code and keep failing. A fix gains
the stubs that its candidates run into.
"""

import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from pytest_execugraph.base.errors import UnusableReplyError
from pytest_execugraph.base.problem import Target, joined
from pytest_execugraph.base.runs import Evaluation
from pytest_execugraph.discovery import DiscoveredProblem
from pytest_execugraph.editing import Proposal, propose
from pytest_execugraph.workflow.fixing.outcome import changed_targets
from pytest_execugraph.workflow.history import HistoryEntry
from pytest_execugraph.workflow.job import Job
from pytest_execugraph.workflow.state import ReplyText

# The start of a unified diff's hunk, or of a SEARCH/REPLACE block.
_PATCH = re.compile(r"^(@@|<{5,} ?SEARCH)", re.MULTILINE)


def may_become_a_fix(job: Job, attempt: HistoryEntry) -> bool:
    """Return True if a bug may be why an attempt at the stubs has failed, and may be fixed."""
    has_run = attempt.verdict.outcome in ("runtime", "wrong_answer", "timeout")
    return job.settings.fix and not job.is_fix and has_run and not attempt.waits


def changes_existing_code(job: Job, attempt: HistoryEntry, reply: ReplyText) -> bool:
    """Return True if a reply seems to have a version of working code that the tests loaded."""
    if attempt.evaluation.loaded is None or _PATCH.search(reply.text):
        return True
    index = job.findings.scan.index
    own = {(target.module, target.name) for target in job.whole.problem.targets}
    paths = (path for path in map(Path, attempt.evaluation.loaded) if not index.is_test_code(path))
    for outline in filter(None, map(index.file, paths)):
        for name in (each.qualified for each in outline.definitions if each.name):
            if (outline.name, name) not in own and reply.defines(Target("", name, "suspect")):
                return True
    return False


def has_had_its_half(job: Job) -> bool:
    """Return True if the stubs alone have had half of the attempts, or of the budget."""
    attempts = len(job.history.entries) + 1
    return 2 * attempts > job.workflow.retries or 2 * job.seconds_left < (job.settings.budget or 0)


def become_a_fix(job: Job, attempt: HistoryEntry) -> bool:
    """Make the job a fix of the code that fails with an attempt in place, if there is such code.

    Its stubs stay targets, and their code in that attempt stands until a reply has another.
    """
    assert attempt.proposal
    job.status("looking for a bug behind the stubs")
    edits, findings = attempt.proposal.candidate.edits, job.findings
    results = job.evaluator.locate(findings.watched, job.whole.visible, edits, job.short_timeout)
    if not (found := findings.located(job.whole, results, edits)):
        return False
    job.as_stubs = job.whole, replace(attempt, proposal=attempt.proposal.whole())
    job.background = ()
    job.turn_to(found)
    return True


def as_stubs_again(job: Job, solution: HistoryEntry) -> HistoryEntry | None:
    """Undo ``become_a_fix``, if the fix has turned out to change nothing but the stubs.

    Other problems can then build on the code, and a run without ``--synth-fix`` reuse it.
    """
    if not (job.as_stubs and solution.candidate):
        return None
    found = job.as_stubs[0]
    try:
        proposal = propose(found.problem.modules, solution.candidate.code)
    except UnusableReplyError:
        return None
    if set(changed_targets(proposal.candidate)) != set(changed_targets(solution.candidate)):
        return None
    if not (entry := job.evaluate(proposal)).passed:
        return None
    job.as_stubs = None
    job.turn_to(replace(found, visible=job.whole.visible, holdout=job.whole.holdout))
    return entry


def read_as_a_fix(job: Job, base: Proposal, reply: ReplyText) -> Proposal | None:
    """Return a proposal with all that a reply changes in the job's modules, if that is more."""
    modules, known = job.discovered.problem.modules, job.context.imports
    try:
        fix = propose(modules, reply.text, prefill=reply.prefill, base=base, known=known)
    except UnusableReplyError:
        return None
    return (
        None if set(changed_targets(fix.candidate)) <= set(changed_targets(base.candidate)) else fix
    )


def with_uncovered_stubs(
    job: Job, fix: Proposal, evaluation: Evaluation, reply: ReplyText
) -> Proposal | None:
    """Make targets of the stubs that a failed fix runs into. Return it with their code, if any.

    That comes from another problem's solution, or else from the reply.
    """
    findings, changed = job.findings, changed_targets(fix.candidate)
    stubs = (target for module in findings.watched for target in module.targets)
    filled = {target for target in stubs if f"{target.module}:{target.name}" in changed}
    if not (job.settings.fix and findings.may_hide_stubs(evaluation, filled)):
        return None
    job.status("looking for stubs that the code runs into")
    hit = findings.stubs_hit(job.observe(fix, job.discovered.visible, patient=False), filled)
    if not (found := hit.needed | set(filter(reply.defines, hit.doubtful))):
        return None
    if new := found.difference(job.discovered.problem.targets):
        job.widen(new, filled)
        make_editable(job, {target.module for target in new})
    wider = (read_as_a_fix(job, fix, reply) if new else None) or fix
    if solved := job.solutions.code_for(found):
        with suppress(UnusableReplyError):
            wider = fix.overlaid_with(solved) if found <= solved.written else wider
    return None if wider.candidate.edits == fix.candidate.edits else wider


def make_editable(job: Job, modules: Iterable[str]) -> bool:
    """Let a fix change these modules too. Return False, and do nothing, if one must not change."""
    # The part in hand may have fewer than the whole, once its suspects have been widened.
    names = set(modules) - {m.name for m in job.discovered.problem.modules if m.editable}
    if not names:
        return True
    index = job.findings.scan.index
    more = job.findings.modules(Target(name, "", "suspect") for name in names)
    is_source = all(index.owns(each.path) and not index.is_test_code(each.path) for each in more)
    if not (job.settings.fix and is_source):
        return False

    def with_more(found: DiscoveredProblem) -> DiscoveredProblem:
        every = joined([*found.problem.modules, *more])
        editable = (
            replace(m, editable=m.editable or bool(m.targets) or m.name in names) for m in every
        )
        return replace(found, problem=replace(found.problem, modules=tuple(editable)))

    job.whole, job.discovered = with_more(job.whole), with_more(job.discovered)
    return True
