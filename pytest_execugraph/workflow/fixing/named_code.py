"""Keeps a fix to the code that ``--synth-target`` names. Imports and helpers may be added."""

from contextlib import suppress

from pytest_execugraph.base.errors import UnusableReplyError
from pytest_execugraph.base.naming import first_few
from pytest_execugraph.base.problem import Candidate, Target
from pytest_execugraph.base.runs import Evaluation
from pytest_execugraph.base.verdict import Verdict
from pytest_execugraph.discovery import Findings
from pytest_execugraph.editing import Proposal
from pytest_execugraph.source.changes import changed_names, code_by_name
from pytest_execugraph.source.text.encoding import decode


def within_named_code(findings: Findings, fix: Proposal) -> Proposal:
    """Return a fix without its changes to other code, where it can be parted from them."""
    if others := [target for target in _off_limits(findings, fix.candidate) if target.name]:
        with suppress(UnusableReplyError):
            smaller = fix.without(others)
            return smaller if smaller.candidate.edits else fix
    return fix


def refusal(findings: Findings, candidate: Candidate) -> Evaluation | None:
    """Return the verdict on a fix that changes other code, or None if it changes none."""
    if not (others := _off_limits(findings, candidate)):
        return None
    names = first_few(
        f"`{each.name}`" if each.name else "the module's statements" for each in others
    )
    feedback = f"Leave {names} unchanged. Only the code that is shown as the task may change."
    return Evaluation(Verdict("sandbox_violation", feedback=feedback))


def _off_limits(findings: Findings, candidate: Candidate) -> list[Target]:
    """Return the existing definitions that a candidate changes, and must not."""
    found = []
    for edit in candidate.edits:
        module = edit.module
        if findings.may_change(Target(module.name, "", "suspect")):
            continue
        before = decode(module.original or b"")
        existing = {"", *code_by_name(before)}
        unwritten = tuple(f"{each.name}." for each in module.targets if each.kind != "suspect")
        for name in changed_names(before, decode(edit.content)):
            target = Target(module.name, name, "suspect")
            is_allowed = findings.may_change(target) or f"{name}.".startswith(unwritten)
            if name in existing and not is_allowed:
                found.append(target)
    return found
