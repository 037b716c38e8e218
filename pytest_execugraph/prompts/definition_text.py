"""A definition as text for a prompt, at several lengths. Secrets are masked."""

import ast

from pytest_execugraph.source.module import Definition
from pytest_execugraph.source.stubs import empty_body
from pytest_execugraph.source.syntax import AssignmentNode, FunctionNode, alias_name

_LONGEST_EXCERPT = 1_600  # characters


def as_task(definition: Definition) -> str:
    """Return a target with ``...`` for its ``raise NotImplementedError``, which models copy."""
    text = definition.masked_text
    for filler in empty_body(definition) or ():
        if isinstance(filler, ast.Raise):
            # Columns count bytes.
            statement = _lines(definition, filler).encode()[filler.col_offset :].decode()
            head, found, tail = text.rpartition(statement)
            text = f"{head}...{tail}" if found else text
    return text


def whole(definition: Definition, *, decorated: bool) -> str:
    """Return all of a definition, with or without its decorators."""
    return definition.masked_text if decorated else _lines(definition, definition.node)


def header(definition: Definition) -> str:
    """Return the decorators, and the ``def`` or ``class`` statement up to its colon."""
    node = definition.node
    assert isinstance(node, (FunctionNode, ast.ClassDef))
    first = node.body[0]
    body_line = min(each.lineno for each in [first, *getattr(first, "decorator_list", ())])
    lines = definition.outline.masked_text(definition.first_line, body_line).split("\n")
    # What precedes the body on its own line is either the end of the header or indentation.
    lines[-1] = lines[-1].encode()[: first.col_offset].decode(errors="ignore")
    while len(lines) > 1 and (not lines[-1].strip() or lines[-1].lstrip().startswith(("#", "@"))):
        lines.pop()
    return "\n".join(lines).rstrip()


def opening(definition: Definition) -> str:
    """Return the header and the docstring."""
    node = definition.node
    assert isinstance(node, (FunctionNode, ast.ClassDef))
    if ast.get_docstring(node) is None or node.body[0].lineno == node.lineno:
        return header(definition)
    return definition.outline.masked_text(definition.first_line, node.body[0].end_lineno or 0)


def signature(definition: Definition) -> str:
    """Return a function's header, with the first line of its docstring as a comment."""
    node = definition.node
    assert isinstance(node, FunctionNode)
    summary = (ast.get_docstring(node) or "").partition("\n")[0]
    return f"{header(definition)} ..." + (f"  # {summary}" if summary else "")


def class_summary(definition: Definition) -> str:
    """Return a class's header, docstring and fields, clipped."""
    if not (definition.members or definition.references.may_hold_stubs):
        return clip(definition.masked_text)
    fields = []
    for statement in getattr(definition.node, "body", ()):
        if isinstance(statement, AssignmentNode) or alias_name(statement):
            fields.append(_lines(definition, statement))
    return clip("\n".join([opening(definition), *fields]))


def clip(text: str, limit: int = _LONGEST_EXCERPT) -> str:
    """Cut text to ``limit`` characters, at a line's end if one is near, and say so."""
    if len(text) <= limit:
        return text
    line_end = text.rfind("\n", limit // 2, limit)
    return f"{text[: limit if line_end < 0 else line_end].rstrip()} ...  # cut short"


def enclosing_classes(definition: Definition) -> list[Definition]:
    """Return the classes around a definition, outermost first."""
    return [*enclosing_classes(definition.parent), definition.parent] if definition.parent else []


def _lines(definition: Definition, node: ast.stmt) -> str:
    return definition.outline.masked_text(node.lineno, node.end_lineno or 0)
