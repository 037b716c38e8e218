"""Notices a reply whose program has been tried, whatever its comments, layout or prompt."""

import ast
from collections.abc import Container, Sequence

from pytest_execugraph.base.problem import Target
from pytest_execugraph.replies import always_returns, code_so_far, undefined_names
from pytest_execugraph.source.syntax import FunctionNode, parse
from pytest_execugraph.source.target_module import short_name


class RepeatFilter:
    """A ``ReplyFilter`` for the replies that write the same targets beside the same kept code.

    ``known`` are the names that a reply need not define: the modules' own, and importable ones.
    """

    def __init__(self, prefill: str, targets: Sequence[Target], *known: Container[str]) -> None:
        self._prefill = prefill
        self._targets = targets
        self._known = known
        self._tried: set[str] = set()

    def add(self, text: str) -> None:
        """Record a reply that has been handed on to be evaluated."""
        if tree := _parsed(code_so_far(self._prefill + text)):
            self._tried.add(ast.dump(tree))

    def __call__(self, text: str, finished: bool) -> int | None:
        """Return 0 for a repeat, since any of its tokens may be the one to change."""
        if not self._tried or not (finished or text.rstrip(" ").endswith("\n")):
            return None
        code = code_so_far(self._prefill + text)
        tree = _parsed(code)
        if tree is None or ast.dump(tree) not in self._tried:
            return None
        # A model is unsure what to put after its code. Refusing the code before that point rules
        # out all those endings at once.
        return 0 if finished or self._is_complete(tree, code) else None

    def _is_known(self, name: str) -> bool:
        return any(name in names for names in self._known)

    def _is_complete(self, tree: ast.Module, code: str) -> bool:
        """Return True if the only target has reached its last line, and needs no helper."""
        last: ast.AST = tree
        while isinstance(last, ast.Module | ast.ClassDef) and last.body:
            last = last.body[-1]
        return (
            isinstance(last, FunctionNode)
            and [last.name] == [short_name(target) for target in self._targets]
            and always_returns(last.body)
            and all(map(self._is_known, undefined_names(code)))
        )


def _parsed(code: str) -> ast.Module | None:
    """Return the syntax of a reply's code, without the examples that follow it, or None."""
    try:
        tree = parse(code)
    except SyntaxError:
        return None
    tree.body = [each for each in tree.body if not isinstance(each, ast.Expr | ast.Assert)]
    # A tool call in JSON parses as one expression. Two of them are not the same empty program.
    return tree if tree.body else None
