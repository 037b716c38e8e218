"""The places in the code that an edit may change, and changes to their text."""

import ast
import sys
from collections.abc import Iterator
from dataclasses import dataclass, replace

from pytest_execugraph.source.scopes import bound
from pytest_execugraph.source.syntax import (
    FunctionNode,
    parameter_defaults,
    parameter_nodes,
    split_docstring,
)
from pytest_execugraph.source.text.snippets import Located, ParsedCode

# The start and end of some text, and what replaces it.
Replacement = tuple[int, int, str]
_COMPREHENSIONS = (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)
# Before Python 3.12, positions inside an f-string can be wrong.
_OPAQUE = (ast.pattern,) if sys.version_info >= (3, 12) else (ast.pattern, ast.JoinedStr)
_DESCRIBED_CHARACTERS = 60


@dataclass(frozen=True)
class Site:
    """An expression, a keyword argument or a statement, with what surrounds it."""

    code: ParsedCode
    node: Located
    parent: ast.AST
    # The parameters and variables in scope.
    variables: tuple[str, ...]
    # The lines of the statement that it is in or, if that has a body, of its header.
    lines: range
    # It is outside any function's body.
    on_import: bool = False

    @property
    def text(self) -> str:
        return self.code.source(self.node)

    @property
    def is_read(self) -> bool:
        return isinstance(getattr(self.node, "ctx", None), ast.Load)

    @property
    def is_called(self) -> bool:
        return isinstance(self.parent, ast.Call) and self.parent.func is self.node

    @property
    def is_receiver(self) -> bool:
        """True for ``a`` in ``a.b``, ``a[0]`` and ``a()``."""
        has_member = isinstance(self.parent, ast.Attribute | ast.Subscript)
        return self.is_called or (has_member and vars(self.parent)["value"] is self.node)

    def replaced(self, text: str, node: Located | None = None) -> "Change":
        """Return the change that puts a text in place of this node, or of one inside it."""
        node = node or self.node
        return Change(self, ((self.code.start(node), self.code.end(node), text),))

    def renamed(self, name: str) -> "Change":
        """Return the change to another variable, or to another attribute of the same object."""
        if not isinstance(self.node, ast.Attribute):
            return self.replaced(name)
        end = self.code.end(self.node)
        return Change(self, ((end - len(self.node.attr), end, name),))


@dataclass(frozen=True)
class Change:
    """Replacements that do not overlap. The first is inside ``site``."""

    site: Site
    replacements: tuple[Replacement, ...]

    def apply(self) -> str:
        """Return the whole text of the code, changed."""
        return self._applied(0, len(self.site.code.text))

    def describe(self, *, briefly: bool = False) -> str:
        """Return the text before and after, with as much around it as is short.

        ``briefly`` leaves out what is around anything but a single name or number.
        """
        code, site = self.site.code, self.site
        stands_alone = briefly and not isinstance(site.node, ast.Name | ast.Constant)
        spans = []
        for node in (site.node,) if stands_alone else (site.parent, site.node):
            if isinstance(node, Located) and not hasattr(node, "body"):
                spans.append((code.start(node), code.end(node)))
        short = (span for span in spans if span[1] - span[0] <= _DESCRIBED_CHARACTERS)
        start, end = next(short, self.replacements[0][:2])
        texts = code.text[start:end], self._applied(start, end)
        return " to ".join(f"`{' '.join(text.split())}`" for text in texts)

    def _applied(self, first: int, last: int) -> str:
        text, pieces, done = self.site.code.text, [], first
        for start, end, new in sorted(self.replacements):
            if first <= start and end <= last:
                pieces += [text[done:start], new]
                done = end
        return "".join(pieces) + text[done:last]


def sites_of(code: ParsedCode) -> Iterator[Site]:
    """Yield the sites in functions' bodies, and in the defaults and values outside them."""

    def visit(
        node: ast.AST, parent: ast.AST, variables: tuple[str, ...] | None, lines: range
    ) -> Iterator[Site]:
        """Yield a node and those inside it. ``variables`` is None outside any function."""
        children: list[ast.AST] = list(ast.iter_child_nodes(node))
        if variables is None:
            for holder, value in _values_in(node):
                inside = visit(value, holder, (), range(value.lineno, (value.end_lineno or 0) + 1))
                yield from (replace(site, on_import=True) for site in inside)
        if isinstance(node, FunctionNode):
            children = list(split_docstring(node)[1])
            variables = _with(variables, node.args, bound(node.body))
        elif isinstance(node, ast.Lambda) and variables is not None:
            children, variables = [node.body], _with(variables, node.args, set())
        elif isinstance(node, _COMPREHENSIONS) and variables is not None:
            variables = _with(variables, None, bound(each.target for each in node.generators))
        elif isinstance(node, ast.AnnAssign):
            children.remove(node.annotation)
        if isinstance(node, ast.stmt | ast.ExceptHandler):
            body = getattr(node, "body", None)
            last = body[0].lineno - 1 if body else node.end_lineno or 0
            lines = range(node.lineno, max(last, node.lineno) + 1)
        if variables is not None and isinstance(node, Located):
            yield Site(code, node, parent, variables, lines)
        for child in children:
            if not isinstance(child, _OPAQUE):
                yield from visit(child, node, variables, lines)

    return visit(code.tree, code.tree, None, range(0))


def _values_in(node: ast.AST) -> list[tuple[ast.AST, ast.expr]]:
    """Return a function's defaults or an assignment's value, each with the node that holds it."""
    if isinstance(node, FunctionNode):
        return [(node.args, value) for value in parameter_defaults(node).values()]
    if isinstance(node, ast.Assign | ast.AnnAssign) and node.value:
        return [(node, node.value)]
    return []


def _with(
    outer: tuple[str, ...] | None, arguments: ast.arguments | None, assigned: set[str]
) -> tuple[str, ...]:
    """Return the variables of a scope, followed by those of the scopes around it."""
    parameters = [each.arg for each in parameter_nodes(arguments)] if arguments else []
    return tuple(dict.fromkeys([*parameters, *sorted(assigned), *(outer or ())]))
