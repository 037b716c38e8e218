"""Joins the edits of problems that change the same file.

That happens when one has run into a stub in another's module, or both into a third, and
when a fix is in a file with another fix or with stubs.
"""

from collections.abc import Sequence
from itertools import chain
from pathlib import Path

from pytest_execugraph.base.problem import Edit, Module
from pytest_execugraph.editing import Proposal, merge, propose
from pytest_execugraph.evaluator.commands import TeamCommands
from pytest_execugraph.session.trials import ProblemResult


def sharing_files(problems: Sequence[ProblemResult]) -> list[list[ProblemResult]]:
    """Return the problems in groups, such that no two groups write code into the same file."""
    group_of: dict[Path, list[ProblemResult]] = {}
    for problem in problems:
        met = {id(group_of[p]): group_of[p] for p in _paths(problem) if p in group_of}
        group = [*(member for earlier in met.values() for member in earlier), problem]
        for member in group:
            group_of.update(dict.fromkeys(_paths(member), group))
    return list({id(group): group for group in group_of.values()}.values())


def merged_edits(group: Sequence[ProblemResult], commands: TeamCommands) -> list[Edit]:
    """Return one edit for each file of a group. Raise ``UnusableReplyError`` if they clash.

    Where two have code for a target, that of the problem which it was found for is taken.
    """
    if len(group) == 1:
        return list(group[0].edits)
    if fixes := [problem for problem in group if problem.solution.is_fix]:
        stubs = merged_edits(
            [problem for problem in group if not problem.solution.is_fix], commands
        )
        return merge([*stubs, *(edit for problem in fixes for edit in problem.edits)])
    merged: Proposal | None = None
    for problem in group:
        merged = _added(merged, problem, [edit.module for edit in problem.edits])
    for problem in group:
        others = (each.record.solved_targets for each in group if each is not problem)
        if set(problem.record.solved_targets).intersection(chain(*others)):
            merged = _added(merged, problem, problem.discovered.problem.modules)
    # These bytes are made from the problems' code, which is as the model wrote it.
    return list(commands.format(merged.candidate.edits)[0]) if merged else []


def _added(merged: Proposal | None, problem: ProblemResult, files: Sequence[Module]) -> Proposal:
    """Add a problem's code for some files. A helper whose name is taken gets another."""
    assert problem.to_write and problem.to_write.candidate
    code = problem.to_write.candidate.code
    return propose(files, code, background=merged.patch if merged else ()).whole()


def has_code(edit: Edit) -> bool:
    """Return False for the empty ``__init__.py`` of a new package."""
    return bool(edit.module.targets) or edit.module.editable


def _paths(problem: ProblemResult) -> list[Path]:
    return [edit.module.path for edit in problem.edits if has_code(edit)]
