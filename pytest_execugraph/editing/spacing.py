"""Sets new text between a module's statements, with the blank lines that a reader expects."""

import re
from collections.abc import Iterable
from itertools import takewhile

from pytest_execugraph.source.syntax import DefinitionNode, split_docstring
from pytest_execugraph.source.target_module import TargetModule
from pytest_execugraph.source.text.changes import TextChange

# A shebang or a coding line, which must stay at the top.
_PINNED = re.compile(r"#!|[ \t\f]*#.*coding[:=]")
_LICENCE = re.compile(r"\bcopyright\b|\bSPDX-|\blicen[sc]ed? (under|to)\b", re.IGNORECASE)


def join_statements(statements: Iterable[tuple[str, bool]], blank_lines: int) -> str:
    """Join texts, with blank lines around each that is marked True, as a definition."""
    pieces: list[str] = []
    was_definition = False
    for text, is_definition in statements:
        if pieces:
            pieces.append("\n" * (1 + blank_lines * (is_definition or was_definition)))
        pieces.append(text)
        was_definition = is_definition
    return "".join(pieces)


def after_statement(module: TargetModule, position: int, text: str) -> TextChange:
    """Insert text at the end of a top-level statement's last line."""
    code, body = module.code, module.body
    while position + 1 < len(body) and code.follows(code.end(body[position]), body[position + 1]):
        position += 1
    at = code.row_end(code.last_row(body[position]))
    return TextChange.insert(at, text)


def between_statements(
    module: TargetModule, slot: int, text: str, above: int, below: int
) -> TextChange:
    """Insert text ahead of the statement at ``slot``, with at least so many blank lines around."""
    code, body = module.code, module.body
    # Statements that share a line are not parted.
    while 0 < slot < len(body) and code.follows(code.end(body[slot - 1]), body[slot]):
        slot -= 1
    if not slot and split_docstring(code.tree)[0]:
        return after_statement(module, 0, "\n" * (above + 1) + text)
    if slot < len(body) and isinstance(body[slot], DefinitionNode):
        below = 2
    if slot and isinstance(body[slot - 1], DefinitionNode):
        above = 2
    row, blank = _opening(module, slot)
    is_last = row + blank == len(code.lines)
    return _at_row(module, row, text, above, 0 if is_last else max(0, below - blank))


def import_block(module: TargetModule, slot: int, text: str) -> TextChange:
    """Insert imports ahead of the statement at ``slot``, with just the blank lines of isort."""
    code, body = module.code, module.body
    if slot == len(body) or (slot and code.follows(code.end(body[slot - 1]), body[slot])):
        return between_statements(module, slot, text, 1, 1)
    row, blank = _opening(module, slot)
    # A comment that stands apart from a definition counts as a statement of its own.
    is_next = code.comment_row(body[slot], row) == row + blank
    below = 2 if is_next and isinstance(body[slot], DefinitionNode) else 1
    spare = max(0, blank - below)
    return _at_row(module, row + spare, text, int(not spare), max(0, below - blank))


def _opening(module: TargetModule, slot: int) -> tuple[int, int]:
    """Return the first row that is free for text at a slot, and the blank rows from there on."""
    code = module.code
    row = code.last_row(module.body[slot - 1]) + 1 if slot else _heading_rows(module)
    return row, len(list(takewhile(lambda line: not line.strip(), code.lines[row:])))


def _at_row(module: TargetModule, row: int, text: str, above: int, below: int) -> TextChange:
    """Insert text ahead of a row, between new blank lines. A file starts with none."""
    text += "\n" * below
    if not row:
        return TextChange.insert(0, text + "\n")
    return TextChange.insert(module.code.row_end(row - 1), "\n" * (above + 1) + text)


def _heading_rows(module: TargetModule) -> int:
    """Count the first rows that belong to no statement: a shebang, coding line or licence."""
    code = module.code
    first = code.first_row(module.body[0]) if module.body else len(code.lines)
    rows = code.comment_row(module.body[0]) if module.body else first
    if _LICENCE.search("\n".join(code.lines[rows:first])):
        rows = first
    for row, line in enumerate(code.lines[: min(2, first)]):
        if _PINNED.match(line):
            rows = max(rows, row + 1)
    while rows and not code.lines[rows - 1].strip():
        rows -= 1
    return rows
