"""Imports inside a snippet's functions: adding one, and correcting those that are there."""

import ast
from collections.abc import Callable

from pytest_execugraph.source.imports import Import, imports_of
from pytest_execugraph.source.scopes import used
from pytest_execugraph.source.syntax import FunctionNode, parameter_names, split_docstring
from pytest_execugraph.source.text.snippets import ParsedCode, Snippet


def import_in_functions(snippet: Snippet, entry: Import) -> Snippet:
    """Start each function or method whose body reads the imported name with that import."""
    code = ParsedCode(snippet.text)
    text = code.text
    for function in reversed(_outermost_functions(code.tree.body)):
        _, body = split_docstring(function)
        if entry.alias in used([function]) & used(body) - set(parameter_names(function)):
            is_alone = not code.lines[body[0].lineno - 1][: body[0].col_offset].strip()
            if is_alone:
                start = code.starts[code.comment_row(body[0])]
                line = f"{code.indent(body[0])}{entry}\n\n"
            else:
                start, line = code.start(body[0]), f"{entry}; "
            text = text[:start] + line + text[start:]
    return snippet if text == code.text else Snippet.of(text)


def correct_imports(snippet: Snippet, correct: Callable[[Import], Import]) -> Snippet:
    """Replace each name of a ``from`` import in a snippet by what ``correct`` makes of it."""
    if not any(isinstance(node, ast.ImportFrom) for node in ast.walk(snippet.node)):
        return snippet
    code = ParsedCode(snippet.text)
    text = code.text
    statements = [node for node in ast.walk(code.tree) if isinstance(node, ast.ImportFrom)]
    for node in sorted(statements, key=code.start, reverse=True):
        entries = imports_of(node)
        if (corrected := list(map(correct, entries))) != entries:
            is_alone = code.start(node) == code.starts[node.lineno - 1] + len(code.indent(node))
            separator = f"\n{code.indent(node)}" if is_alone else "; "
            new = separator.join(map(str, corrected))
            text = text[: code.start(node)] + new + text[code.end(node) :]
    return snippet if text == code.text else Snippet.of(text)


def _outermost_functions(body: list[ast.stmt]) -> list[FunctionNode]:
    found: list[FunctionNode] = []
    for node in body:
        if isinstance(node, FunctionNode):
            found.append(node)
        elif isinstance(node, ast.ClassDef):
            found += _outermost_functions(node.body)
    return found
