"""Takes from a formatted file the changes to a candidate's new lines, and leaves the others.

A diff of rows would join a new line with an old one beside it that the formatter has changed too.
So the two texts are matched statement by statement, whatever their layout.
"""

import ast
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from difflib import SequenceMatcher

from pytest_execugraph.base.errors import UnusableReplyError
from pytest_execugraph.base.problem import Edit
from pytest_execugraph.editing.fixes.hunks import edit_with, hunks_between, module_in
from pytest_execugraph.editing.proposals import errors_as_feedback
from pytest_execugraph.source.scopes import bound, used
from pytest_execugraph.source.syntax import parse
from pytest_execugraph.source.target_module import read_module
from pytest_execugraph.source.text.encoding import decode
from pytest_execugraph.source.text.indentation import logical_lines, reindent

_CODING = re.compile(r"\A((?:.*\n)??[ \t\f]*#.*?coding[:=][ \t]*)[-\w.]+")
# What a formatter adds, removes or exchanges.
_LAYOUT = re.compile(r"""[\s(),;'"\\]""")
_INDENTED = re.compile(r"^[ \t]+[^\s#]", re.MULTILINE)


@dataclass(frozen=True)
class _Statement:
    """A logical line or a comment, below the blank rows of its ``gap``.

    ``new`` says of each row whether it is the candidate's.
    """

    gap: Sequence[str]
    rows: Sequence[str]
    new: Sequence[bool]

    @property
    def is_new(self) -> bool:
        return all(new for row, new in zip(self.rows, self.new, strict=True) if row.strip())

    @property
    def key(self) -> str:
        return _key("".join(self.rows))


def for_the_formatter(edit: Edit) -> bytes:
    """Return an edit's text in UTF-8 with Unix line ends, which is all that some tools read."""
    return _CODING.sub(r"\1utf-8", decode(edit.content)).encode()


def with_new_lines_formatted(edit: Edit, formatted: bytes | None) -> Edit:
    """Return an edit with its new lines as they are in what became of ``for_the_formatter``.

    The file keeps its encoding, its line ends and its kind of indentation. Raise
    ``UnusableReplyError`` if the formatter has removed it, or has broken its code.
    """
    if formatted == for_the_formatter(edit):
        return edit
    module, text = module_in(edit), decode(edit.content)
    theirs = _read(edit, formatted)
    with errors_as_feedback():
        ours, tail = _statements(text, edit.lines)
        rows, lines = list[str](), set()
        for statement in _merged(ours, _statements(theirs, None)[0]):
            rows += statement.gap
            for row, is_new in zip(statement.rows, statement.new, strict=True):
                rows.append(row)
                if is_new and row.strip():
                    lines.add(len(rows))
        merged = "\n".join([*rows, *tail])
        content = edit_with(module, hunks_between(module, merged)).content
    if _program(merged) != _program(text) == _program(theirs):
        raise UnusableReplyError("its changes to new lines cannot be told from those to old ones")
    # It may have moved a new import into an old line, whose change is not taken.
    if lost := _unbound(merged) - _unbound(text):
        raise UnusableReplyError(f"{min(lost)} would no longer be defined")
    return Edit(edit.module, content, frozenset(lines))


def _read(edit: Edit, formatted: bytes | None) -> str:
    """Return the formatter's text, indented as the user's file is, if that shows how."""
    if formatted is None:
        raise UnusableReplyError("the file is gone")
    try:
        parse(text := decode(formatted))
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        raise UnusableReplyError("it is no longer valid Python") from None
    unit, their_unit = (
        read_module(edit.module).unit,
        module_in(replace(edit, content=formatted)).unit,
    )
    if unit != their_unit and _INDENTED.search(decode(edit.module.original or b"")):
        return reindent(text, "", unit)
    return text


def _program(text: str) -> str:
    """Return what two texts have in common if they differ only in layout, docstrings' included."""
    tree = parse(text)
    for node in ast.walk(tree):
        if isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant):
            node.value = ast.Constant("")
    return ast.dump(tree)


def _unbound(text: str) -> set[str]:
    body = parse(text).body
    return set(used(body) - bound(body))


def _statements(text: str, lines: frozenset[int] | None) -> tuple[list[_Statement], list[str]]:
    """Return a text's statements and the blank rows at its end. Without ``lines``, all are new."""
    rows = text.split("\n")
    ends = {tokens[0].start[0] - 1: tokens[-1].end[0] for tokens in logical_lines(text)}
    found, done = [], 0
    for first, row in enumerate(rows):
        if first >= done and row.strip():
            end = ends.get(first, first + 1)
            new = [lines is None or number + 1 in lines for number in range(first, end)]
            found.append(_Statement(rows[done:first], rows[first:end], new))
            done = end
    return found, rows[done:]


def _merged(ours: list[_Statement], theirs: list[_Statement]) -> list[_Statement]:
    """Return our statements, with theirs in the place of the new ones."""
    matcher = SequenceMatcher(None, [s.key for s in ours], [s.key for s in theirs], autojunk=False)
    pairs = []
    for tag, start, end, first, last in matcher.get_opcodes():
        left, right = ours[start:end], theirs[first:last]
        if tag == "equal":
            pairs += [([one], [other]) for one, other in zip(left, right, strict=True)]
        else:
            pairs.append((left, right))
    # A statement that they have moved, such as an import, follows only if it is new.
    staying, leaving = set[str](), set[str]()
    for left, right in pairs:
        missing = {each.key for each in left} - {each.key for each in right}
        (leaving if all(each.is_new for each in left) else staying).update(missing)

    merged: list[_Statement] = []
    for left, right in pairs:
        follows_new = bool(merged) and merged[-1].is_new
        if all(each.is_new for each in left) and (left or follows_new):
            taken = [each for each in right if each.key not in staying]
            # The blank rows beside an old line are the user's.
            if taken and left and not follows_new:
                taken[0] = replace(taken[0], gap=left[0].gap)
            merged += taken
        elif len(left) == len(right) == 1 and left[0].key == right[0].key:
            merged.append(_with_new_rows(left[0], right[0]))
        else:
            merged += [*left, *(each for each in right if each.key in leaving)]
    return merged


def _with_new_rows(ours: _Statement, theirs: _Statement) -> _Statement:
    """Return an old statement, with those of its new rows formatted that are still one row."""
    rows = list(ours.rows)
    # Half a change of quotes would leave a string open.
    if not any(ours.new) or re.search("'''|\"\"\"", "".join(rows)):
        return ours
    matcher = SequenceMatcher(None, list(map(_key, rows)), list(map(_key, theirs.rows)), False)
    for start, first, size in matcher.get_matching_blocks():
        for row, other in enumerate(theirs.rows[first : first + size], start):
            if ours.new[row] and _depth(other) == _depth(rows[row]):
                rows[row] = rows[row][: -len(rows[row].lstrip())] + other.lstrip()
    return replace(ours, rows=rows)


def _depth(row: str) -> tuple[int, int, bool]:
    """Return what a row must keep for its statement to hold together."""
    return row.count("("), row.count(")"), row.endswith("\\")


def _key(text: str) -> str:
    """Return what a statement or a row has in common with its formatted self."""
    return _LAYOUT.sub("", text).lower()
