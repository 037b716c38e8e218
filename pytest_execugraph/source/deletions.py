"""Finds what a change takes from functions: statements with nothing in their place, and checks."""

import ast
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Set
from dataclasses import dataclass

from pytest_execugraph.source import scopes, syntax
from pytest_execugraph.source.changes import functions_by_name
from pytest_execugraph.source.syntax import FunctionNode

_OPPOSITES: dict[type[ast.cmpop], type[ast.cmpop]] = {
    ast.Eq: ast.NotEq,
    ast.Is: ast.IsNot,
    ast.In: ast.NotIn,
    ast.Lt: ast.GtE,
    ast.Gt: ast.LtE,
}


@dataclass(frozen=True)
class Deletion:
    """A statement of a function's old text that the new one lacks.

    A *check* is a ``raise`` or an ``assert``. An *effect* is a call for its own sake, or an
    assignment, that reaches beyond the function's variables. ``is_alone`` means that the function
    has gained nothing, so that the deletion is all that happened to it.
    """

    module: str
    function: str
    line: int
    text: str
    is_check: bool
    is_effect: bool
    is_alone: bool


def deletions(
    before: Mapping[str, str], after: Mapping[str, str], ran: Set[tuple[str, int]] = frozenset()
) -> Iterator[Deletion]:
    """Yield what is gone from the texts of some modules, by name. What has only moved is not.

    A new statement is taken to replace an old one of its kind, and first one that ``ran``.
    """
    old, new = _functions(before), _functions(after)
    gained = {key: _not_in(_actions(new[key]), _actions(old.get(key, []))) for key in new}
    moved = {ast.unparse(node) for nodes in gained.values() for node in nodes}
    for (module, name), functions in old.items():
        actions = sorted(_actions(functions), key=lambda node: (module, node.lineno) not in ran)
        additions = gained.get((module, name), [])
        replacements = Counter(map(_kind, additions))
        variables = {each for function in functions for each in scopes.bound(function.body)}
        for node in _not_in(actions, _actions(new.get((module, name), []))):
            text = ast.unparse(node)
            if replacements[_kind(node)]:
                replacements[_kind(node)] -= 1
            elif text not in moved:
                is_check = isinstance(node, ast.Raise | ast.Assert)
                is_effect = _subject(node) not in ("", *variables)
                yield Deletion(module, name, node.lineno, text, is_check, is_effect, not additions)


def reversed_checks(before: str, after: str) -> Iterator[tuple[str, ast.If]]:
    """Yield each old ``if`` around a ``raise`` that has become its opposite, with its function."""
    new = functions_by_name(after)
    for name, functions in functions_by_name(before).items():
        conditions = {_condition(each.test) for each in _checks(new.get(name, []))}
        for check in _checks(functions):
            text, holds = _condition(check.test)
            if (text, not holds) in conditions and (text, holds) not in conditions:
                yield name, check


def _checks(functions: Iterable[FunctionNode]) -> Iterator[ast.If]:
    for function in functions:
        for node in syntax.walk_statements(function.body):
            if isinstance(node, ast.If) and isinstance(node.body[-1], ast.Raise):
                yield node


def _condition(test: ast.expr) -> tuple[str, bool]:
    """Return a text that a condition shares with its opposite, and which of the two it is."""
    match test:
        case ast.UnaryOp(ast.Not(), operand):
            text, holds = _condition(operand)
            return text, not holds
        case ast.Compare(left, [operator], right) if type(operator) in _OPPOSITES:
            return ast.dump(ast.Compare(left, [_OPPOSITES[type(operator)]()], right)), False
    return ast.dump(test), True


def _functions(texts: Mapping[str, str]) -> dict[tuple[str, str], list[FunctionNode]]:
    found: dict[tuple[str, str], list[FunctionNode]] = {}
    for module, text in texts.items():
        found |= {(module, name): nodes for name, nodes in functions_by_name(text).items()}
    return found


def _actions(functions: Iterable[FunctionNode]) -> list[ast.stmt]:
    """Return the statements that do something themselves. A branch or a loop has its own."""
    found = []
    for function in functions:
        for node in syntax.walk_statements(function.body):
            is_block = hasattr(node, "body") or isinstance(node, ast.Match)
            is_idle = syntax.is_literal(node) or syntax.is_filler([node])
            if not (is_block or is_idle or isinstance(node, syntax.ImportNode)):
                found.append(node)
    return found


def _not_in(these: Iterable[ast.stmt], those: Iterable[ast.stmt]) -> list[ast.stmt]:
    """Return those of ``these`` that are left once each of ``those`` has taken one like it."""
    unmatched, left = Counter(map(ast.unparse, those)), []
    for node in these:
        if unmatched[text := ast.unparse(node)]:
            unmatched[text] -= 1
        else:
            left.append(node)
    return left


def _kind(node: ast.stmt) -> type[ast.stmt]:
    """Return what two statements have in common if one can stand for the other."""
    if isinstance(node, ast.AugAssign | ast.AnnAssign):
        return ast.Assign
    return ast.Raise if isinstance(node, ast.Assert) else type(node)


def _subject(node: ast.stmt) -> str:
    """Return the name through which a statement calls or changes something, or ""."""
    match node:
        case ast.Expr(ast.Call() as call) | ast.Expr(ast.Await(ast.Call() as call)):
            return syntax.root_name(call)
        case ast.Assign([target, *_]) | ast.AugAssign(target) | ast.Delete([target, *_]):
            return syntax.root_name(target)
    return ""
