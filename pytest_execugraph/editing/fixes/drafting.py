"""Carries a plan out on a module's text. Comments and layout are left to ``layout``."""

import ast
from collections.abc import Iterator, Sequence

from pytest_execugraph.editing.fixes.additions import with_additions
from pytest_execugraph.editing.fixes.alignment import shape
from pytest_execugraph.editing.fixes.counterparts import Counterpart
from pytest_execugraph.editing.fixes.elisions import expanded
from pytest_execugraph.editing.fixes.hunks import module_with
from pytest_execugraph.editing.fixes.members import member_changes
from pytest_execugraph.editing.fixes.omissions import EMPTIED, Doubts, with_omissions
from pytest_execugraph.editing.fixes.plans import Plan
from pytest_execugraph.source.syntax import FunctionNode, is_empty
from pytest_execugraph.source.target_module import TargetModule
from pytest_execugraph.source.text.changes import TextChange
from pytest_execugraph.source.text.indentation import UNIT, reindent
from pytest_execugraph.source.text.snippets import ParsedCode, Snippet


def draft(plan: Plan, doubts: Doubts) -> TargetModule:
    """Return the module with the plan's statements in it, but without new imports."""
    module = plan.module
    changes = [_version(own, snippet, doubts) for own, snippet in plan.versions.items()]
    shown = [snippet.node for snippet in plan.versions.values()]
    # Members of an inner class go ahead of those of the class that it ends.
    for owner in sorted(plan.members, key=lambda owner: -owner.count(".")):
        changes += member_changes(module, owner, plan.members[owner], shown)
    module = module_with(module, list(_outermost([each for each in changes if each])))
    return with_additions(module, plan.additions)


def own_text(code: ParsedCode, node: ast.stmt) -> str:
    """Return a statement without the comments around it, unindented."""
    if hasattr(node, "body"):
        return Snippet(code, node, code.first_row(node)).text
    return reindent(code.indent(node) + code.source(node))


def replacement(module: TargetModule, node: ast.stmt, text: str) -> TextChange:
    """Return the change that puts unindented text in the place of a statement."""
    code = module.code
    text = reindent(text, code.indent(node), module.unit)
    if hasattr(node, "body"):
        start, end = code.starts[code.first_row(node)], code.row_end(code.last_row(node))
        return TextChange(start, end, text)
    return TextChange(code.start(node), code.end(node), text.lstrip())


def _version(own: Counterpart, snippet: Snippet, doubts: Doubts) -> TextChange | None:
    """Return the change that gives a statement its new version, if that differs."""
    module, code, node = own.module, own.module.code, snippet.node
    if isinstance(node, ast.ClassDef) and isinstance(own.node, ast.ClassDef):
        old, new = f"{code.header(own.node)} ...", f"{snippet.code.header(node)} ..."
        text = reindent(with_omissions(old, new, doubts), code.indent(own.node), module.unit)
        start = code.starts[code.first_row(own.node)]
        return TextChange(start, code.colon(own.node), text.removesuffix(" ..."))
    if shape(node) == shape(own.node):
        return None
    old, new = own_text(code, own.node), own_text(snippet.code, node)
    if isinstance(node, FunctionNode) and is_empty(node):
        # Only its header can be meant, unless the tests want it to do nothing.
        is_pass = isinstance(node.body[-1], ast.Pass) and isinstance(own.node, FunctionNode)
        if not (is_pass and doubts.takes(f"{EMPTIED} {node.name}")):
            new = f"{snippet.code.header(node)}\n{UNIT}..."
    return replacement(module, own.node, with_omissions(old, expanded(old, new), doubts))


def _outermost(changes: Sequence[TextChange]) -> Iterator[TextChange]:
    """Leave out each change that is inside another, as an inner function is in the outer one."""
    for change in changes:
        others = (each for each in changes if each is not change)
        if not any(
            each.start < change.end and change.start < each.end and _size(each) > _size(change)
            for each in others
        ):
            yield change


def _size(change: TextChange) -> int:
    return change.end - change.start
