"""Imports inside a snippet's functions: adding one, and correcting those that are there."""

import ast
import textwrap
from collections.abc import Callable, Collection
from dataclasses import replace

from pytest_execugraph.source.import_style import ImportStyle
from pytest_execugraph.source.imports import Import, imports_of
from pytest_execugraph.source.scopes import used
from pytest_execugraph.source.syntax import FunctionNode, parameter_names, split_docstring
from pytest_execugraph.source.text.changes import TextChange, changed_text
from pytest_execugraph.source.text.snippets import ParsedCode, Snippet


def import_in_functions(snippet: Snippet, entries: Collection[Import]) -> Snippet:
    """Start each function or method with those of the project's imports that its body reads."""
    if not entries:
        return snippet
    code, changes = ParsedCode(snippet.text), []
    for function in _outermost_functions(code.tree.body):
        _, body = split_docstring(function)
        read = used([function]) & used(body) - set(parameter_names(function))
        if not (needed := [entry for entry in entries if entry.alias in read]):
            continue
        if code.lines[body[0].lineno - 1][: body[0].col_offset].strip():
            text = "".join(f"{entry}; " for entry in dict.fromkeys(needed))
            changes.append(TextChange.insert(code.start(body[0]), text))
        else:
            indent, style = code.indent(body[0]), ImportStyle()
            style = replace(style, width=style.width - len(indent))
            text = textwrap.indent(style.text(style.statements(needed)), indent)
            changes.append(TextChange.insert(code.starts[code.comment_row(body[0])], f"{text}\n\n"))
    return Snippet.of(changed_text(code.text, changes)) if changes else snippet


def correct_imports(snippet: Snippet, correct: Callable[[Import], Import]) -> Snippet:
    """Replace each name of a ``from`` import in a snippet by what ``correct`` makes of it."""
    if not any(isinstance(node, ast.ImportFrom) for node in ast.walk(snippet.node)):
        return snippet
    code, changes = ParsedCode(snippet.text), []
    statements = [node for node in ast.walk(code.tree) if isinstance(node, ast.ImportFrom)]
    for node in statements:
        entries = imports_of(node)
        if (corrected := list(map(correct, entries))) != entries:
            is_alone = code.start(node) == code.starts[node.lineno - 1] + len(code.indent(node))
            separator = f"\n{code.indent(node)}" if is_alone else "; "
            new = separator.join(map(str, corrected))
            changes.append(TextChange(code.start(node), code.end(node), new))
    return Snippet.of(changed_text(code.text, changes)) if changes else snippet


def _outermost_functions(body: list[ast.stmt]) -> list[FunctionNode]:
    found: list[FunctionNode] = []
    for node in body:
        if isinstance(node, FunctionNode):
            found.append(node)
        elif isinstance(node, ast.ClassDef):
            found += _outermost_functions(node.body)
    return found
