"""A nested stub within its function or block, whose names its body may use."""

import ast
from collections.abc import Iterator, Sequence
from dataclasses import replace

from pytest_execugraph.prompts import definition_text
from pytest_execugraph.prompts.excerpt import Priority
from pytest_execugraph.source.module import Definition
from pytest_execugraph.source.syntax import FunctionNode

_LONGEST_NEIGHBOUR = 400  # characters. A longer function is cut down to its signature.

# A line number, and the text that starts there.
Piece = tuple[int, Priority, str]


def pieces(statement: Definition, targets: Sequence[Definition]) -> Iterator[Piece]:
    """Yield a statement that may hold some of the targets, in pieces.

    The headers that lead to a target are part of the task. What stands beside it is shown if the
    window has room.
    """
    node, first = statement.node, statement.first_line
    last = node.end_lineno or first
    inside = [target for target in targets if first <= target.node.lineno <= last]
    if not inside:
        is_long = isinstance(node, FunctionNode) and len(statement.text) > _LONGEST_NEIGHBOUR
        text = definition_text.signature(statement) if is_long else statement.masked_text
        yield first, Priority.ESSENTIAL, definition_text.clip(text)
    elif inside[0].node is node:
        yield first, Priority.TASK, definition_text.as_task(inside[0])
    else:
        headers = set(range(first, last + 1))  # the lines that belong to no inner statement
        for child in _statements_in(node):
            inner = replace(statement, node=child)
            headers -= set(range(inner.first_line, (child.end_lineno or 0) + 1))
            yield from pieces(inner, inside)
        for line in sorted(headers):
            if (text := statement.outline.masked_text(line, line)).strip():
                yield line, Priority.TASK, text


def _statements_in(node: ast.AST) -> Iterator[ast.stmt]:
    """Yield the statements of each of a node's branches."""
    for child in ast.iter_child_nodes(node):
        if isinstance(child, ast.stmt):
            yield child
        elif isinstance(child, ast.ExceptHandler | ast.match_case):
            yield from child.body
