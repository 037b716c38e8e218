"""Gives a reply's version of a statement what models leave out without meaning to.

That is decorators, type parameters, annotations, a class's bases, an object's arguments, and the
secrets that the prompt masked.
"""

import ast
from collections.abc import Iterator, Set
from dataclasses import dataclass, field

from pytest_execugraph.editing.fixes.alignment import likeness
from pytest_execugraph.patches.decorators import DESCRIPTORS
from pytest_execugraph.source.scopes import bound
from pytest_execugraph.source.syntax import (
    DefinitionNode,
    FunctionNode,
    last_name,
    parameter_defaults,
    parameter_nodes,
    root_name,
    type_parameters,
)
from pytest_execugraph.source.text.changes import TextChange, changed_text
from pytest_execugraph.source.text.snippets import ParsedCode
from pytest_execugraph.source.text.type_parameters import (
    after_name,
    generic_base,
    type_brackets,
    type_variables,
)

# How the label starts of a function that the reply has with `pass` for its body.
EMPTIED = "an empty"


@dataclass
class Doubts:
    """Changes that a reply more likely makes by accident. They are the extras of a fix."""

    wanted: Set[str] = frozenset()
    offered: list[str] = field(default_factory=list)

    def takes(self, label: str) -> bool:
        """Return True if a change is wanted. Otherwise put it on offer."""
        if label not in self.wanted and label not in self.offered:
            self.offered.append(label)
        return label in self.wanted


def with_omissions(old_text: str, new_text: str, doubts: Doubts) -> str:
    """Return a statement's new text with what it lacks of the old. Both are unindented."""
    old, new = ParsedCode(old_text), ParsedCode(new_text)
    own, node = old.tree.body[0], new.tree.body[0]
    if _lacks_arguments(own, node) and not doubts.takes(f"fewer arguments for {min(bound([own]))}"):
        return old_text
    changes = list(_secrets(old, new))
    if isinstance(own, DefinitionNode) and isinstance(node, DefinitionNode):
        changes += _decorators(old, own, new, node, doubts)
        if type_parameters(own) and not type_variables(node):
            changes.append(TextChange.insert(after_name(new, node), type_brackets(own)))
    match own, node:
        case ast.ClassDef(), ast.ClassDef(bases=[], keywords=[]) if own.bases or own.keywords:
            # `class Box[T]` is the new way to write `class Box(Generic[T])`.
            if not (type_parameters(node) and generic_base(own)):
                bases = old.text[_bases_start(old, own) : old.colon(own)]
                changes.append(TextChange(_bases_start(new, node), new.colon(node), bases))
        case ast.AnnAssign(), ast.Assign([ast.Name() as name]):
            changes.append(TextChange.insert(new.end(name), f": {old.expression(own.annotation)}"))
    if isinstance(own, FunctionNode) and isinstance(node, FunctionNode):
        changes += _annotations(old, own, new, node)
    return changed_text(new_text, changes)


def _bases_start(code: ParsedCode, node: DefinitionNode) -> int:
    """Return the offset of the bracket before a class's bases, or else of its colon."""
    tokens = code.header_tokens(node)
    return next(at for token, at, depth in tokens if token.string in ("(", ":") and not depth)


def _lacks_arguments(own: ast.stmt, node: ast.stmt) -> bool:
    """Return True for ``router = Router()`` in the place of ``router = Router(prefix="/a")``."""
    old, new = getattr(own, "value", None), getattr(node, "value", None)
    if not (bound([own]) and isinstance(old, ast.Call) and isinstance(new, ast.Call)):
        return False
    parts = [set(map(ast.dump, [call.func, *call.args, *call.keywords])) for call in (old, new)]
    return parts[1] < parts[0]


def _decorators(
    old: ParsedCode, own: DefinitionNode, new: ParsedCode, node: DefinitionNode, doubts: Doubts
) -> Iterator[TextChange]:
    """Put back each decorator that the reply neither has nor replaces with a like one."""
    unpaired = list(node.decorator_list)
    partners = {}
    for is_partner in (_are_equal, _have_one_name, _are_alternatives):
        for decorator in own.decorator_list:
            found = next((each for each in unpaired if is_partner(decorator, each)), None)
            if found and decorator not in partners:
                partners[decorator] = found
                unpaired.remove(found)
    for index, decorator in enumerate(own.decorator_list):
        if decorator in partners or doubts.takes(f"no @{last_name(decorator)} on {own.name}"):
            continue
        below = next((partners[d] for d in own.decorator_list[index:] if d in partners), None)
        if below:
            row = new.decorator_row(below)
        else:  # New decorators go below the user's, as they do for a stub.
            above = [node.decorator_list.index(partner) + 1 for partner in partners.values()]
            rest = node.decorator_list[max(above, default=0) :]
            row = new.decorator_row(rest[0]) if rest else node.lineno - 1
        yield TextChange.insert(new.starts[row], f"@{old.expression(decorator)}\n")


def _are_equal(one: ast.expr, other: ast.expr) -> bool:
    return ast.dump(one) == ast.dump(other)


def _have_one_name(one: ast.expr, other: ast.expr) -> bool:
    return last_name(one) == last_name(other)


def _are_alternatives(one: ast.expr, other: ast.expr) -> bool:
    """Return True for ``router.get`` and ``router.post``, or ``cache`` and ``lru_cache``."""
    names = last_name(one), last_name(other)
    is_alike = likeness(*names) > 0.7 or DESCRIPTORS.issuperset(names)
    return is_alike or root_name(one) == root_name(other)


def _annotations(
    old: ParsedCode, own: FunctionNode, new: ParsedCode, node: FunctionNode
) -> Iterator[TextChange]:
    annotations = {each.arg: each.annotation for each in parameter_nodes(own.args)}
    defaults = parameter_defaults(node)
    for each in parameter_nodes(node.args):
        if not each.annotation and (annotation := annotations.get(each.arg)):
            start, text = new.end(each), f": {old.expression(annotation)}"
            if each.arg in defaults and new.text[start] == "=":
                yield TextChange(start, start + 1, f"{text} = ")
            else:
                yield TextChange.insert(start, text)
    if own.returns and not node.returns:
        yield TextChange.insert(new.colon(node) - 1, f" -> {old.expression(own.returns)}")


def _secrets(old: ParsedCode, new: ParsedCode) -> Iterator[TextChange]:
    """Replace each string of stars with the string that the reply lacks in its place."""
    own, theirs = _strings(old), _strings(new)
    masked = [each for each, text in theirs.items() if set(text) == {"*"}]
    masked = [each for each in masked if theirs[each] not in own.values()]
    lacking = [each for each, text in own.items() if text not in theirs.values()]
    is_one_each = len(masked) == len(lacking)
    for node in masked:
        fitting = [each for each in lacking if is_one_each or len(own[each]) == len(theirs[node])]
        if fitting:
            lacking.remove(fitting[0])
            yield TextChange(new.start(node), new.end(node), old.expression(fitting[0]))


def _strings(code: ParsedCode) -> dict[ast.expr, str]:
    """Return the string literals in order, but for docstrings and the parts of f-strings."""
    found: dict[ast.expr, str] = {}
    for parent in ast.walk(code.tree):
        if not isinstance(parent, ast.Expr | ast.JoinedStr):
            for node in ast.iter_child_nodes(parent):
                if isinstance(node, ast.Constant) and isinstance(node.value, str | bytes):
                    value = node.value
                    found[node] = value if isinstance(value, str) else value.decode("latin-1")
    return dict(sorted(found.items(), key=lambda item: code.start(item[0])))
