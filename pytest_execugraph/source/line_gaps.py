"""The places in a function at which a model can write one line again.

A *line* is a logical one: a simple statement, or the header of a block, however it is wrapped.
"""

import ast
import re
import tokenize
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass

from pytest_execugraph.base.problem import Target
from pytest_execugraph.source.secrets import mask_secrets
from pytest_execugraph.source.syntax import (
    FunctionNode,
    ImportNode,
    is_python,
    split_docstring,
)
from pytest_execugraph.source.target_module import TargetModule, owner_name
from pytest_execugraph.source.text.indentation import indent_of, logical_lines, tokens
from pytest_execugraph.source.text.type_parameters import class_header

# For each line's number: its new text, or None to remove it.
Changes = tuple[tuple[int, str | None], ...]
_MOST_IMPORTS = 8
_ASSIGNMENT = re.compile(r"\s*[\w.]+(, *[\w.]+)* *=(?!=)")
_JUMPS = {"return", "raise", "break", "continue"}


@dataclass(frozen=True)
class LineGap:
    """The rows from ``first`` to ``last``, counted from 1. At a function's end there are none.

    ``before`` is what a reader needs up to there, with secrets masked: the module's imports, the
    classes' headers and the function so far.
    """

    before: str
    first: int
    last: int
    # A test that runs none of these rows cannot notice what is written here.
    lines: tuple[int, ...]
    # All of the file's rows, and the first and last of the function's.
    rows: tuple[str, ...]
    function: tuple[int, int]

    @property
    def assigned(self) -> str:
        """The line up to its `=` if it assigns a plain name or attribute, and otherwise ""."""
        found = _ASSIGNMENT.match(self._old)
        return found[0] if found else ""

    def end_of_sample(self, text: str, head: str = "") -> int | None:
        """Return the offset at which a reply's first line of code ends, or None if it goes on.

        ``head`` is the start of the line, if the model was given that. A block that opens where
        there was none, such as a new guard, takes its first line too.
        """
        end = self._end_of_line(head + text)
        return None if end is None else end - len(head)

    def _end_of_line(self, text: str) -> int | None:
        code, fence, _ = text.partition("```")
        was_header, previous = _words(self._old)[-1:] == [":"], ""
        with suppress(tokenize.TokenError, SyntaxError):  # A bracket or a string is still open.
            for token in tokens(code):
                is_end = token.type == tokenize.NEWLINE and token.string
                if is_end and (was_header or previous != ":"):
                    return len("\n".join(code.split("\n")[: token.start[0]]))
                previous = previous if token.type == tokenize.COMMENT else token.string
        return len(code) if fence else None

    def is_as_before(self, sample: str) -> bool:
        """Return True if a sample is the line that is there, but for comments and layout."""
        new = _without_comments(sample)
        return indent_of(new) == indent_of(self._old) and _words(new) == _words(self._old)

    def fillings(self, sample: str) -> Iterator[Changes]:
        """Yield the ways to use a sample that are valid Python: as the line, or above it."""
        new = _without_comments(sample)
        if not new.strip() or len(indent_of(new)) <= len(indent_of(self._row(self.function[0]))):
            return
        if self.first <= self.last:
            ways = self._ways_at_a_line(new)
        else:
            ways = [((self.last, f"{self._row(self.last)}\n{new}"),)]
        yield from filter(self._parses, ways)

    def _ways_at_a_line(self, new: str) -> list[Changes]:
        """Return the changes that put new code in place of the line or above it, the safer first.

        Weak tests accept either, so a line is rather kept than replaced by one that is unlike it.
        """
        old = _tokens(self._old)
        comment = self._row(self.last)[old[-1].end[1] :].rstrip() if old else ""
        removed = [(number, None) for number in range(self.first + 1, self.last + 1)]
        in_place: Changes = ((self.first, new + comment), *removed)
        above: Changes = ((self.first, f"{new}\n{self._row(self.first)}"),)
        old_start, new_start = old[0].string if old else "", _words(new)[0]
        if new_start in _JUMPS and indent_of(new) == indent_of(self._row(self.first)):
            return [in_place]  # Below it, the old line would be dead code.
        if old_start in _JUMPS and _JUMPS.isdisjoint(_words(new)):
            return [above]  # Without it, the function would lose its result or its check.
        return [in_place, above] if new_start == old_start else [above, in_place]

    @property
    def _old(self) -> str:
        return "\n".join(self.rows[self.first - 1 : self.last])

    def _row(self, number: int) -> str:
        return self.rows[number - 1]

    def _parses(self, changes: Changes) -> bool:
        first, last = self.function
        changed = dict(changes)
        rows = (changed.get(number, self._row(number)) for number in range(first, last + 1))
        header = "if True:\n" if indent_of(self._row(first)) else ""
        return is_python(header + "\n".join(row for row in rows if row is not None))


def line_gaps(module: TargetModule, target: Target) -> list[LineGap]:
    """Return a gap for each line of a function's body, and one at its end. Other code has none."""
    node, _ = module.find(target.name, target.line)
    code = module.code
    if not isinstance(node, FunctionNode) or code.is_one_liner(node):
        return []
    docstring, body = split_docstring(node)
    if not body:
        return []
    rows, masked = tuple(code.lines), mask_secrets(code.text).split("\n")
    top, end = code.first_row(node), node.end_lineno or node.lineno
    lead = _lead(module, target, node, masked)
    start = code.first_row(body[0]) + 1

    def gap(first: int, last: int, lines: range) -> LineGap:
        before = "\n".join([*lead, *masked[top : first - 1], ""])
        return LineGap(before, first, last, tuple(lines), rows, (node.lineno, end))

    gaps = []
    for line in logical_lines("\n".join(rows[top:end])):
        first, last = top + line[0].start[0], top + line[-1].end[0]
        # Nobody would write `else:` otherwise, and an inner function's header cannot be screened.
        is_fixed = line[0].string in ("else", "try", "finally", "def", "class", "@")
        if first >= start and not is_fixed and not (docstring and first == docstring.end_lineno):
            gaps.append(gap(first, last, range(first, last + 1)))
    if not isinstance(body[-1], ast.Return | ast.Raise):
        gaps.append(gap(end + 1, end, range(body[-1].lineno, end + 1)))
    return gaps


def _lead(module: TargetModule, target: Target, node: FunctionNode, rows: list[str]) -> list[str]:
    """Return the rows to show above a function: the imports that it uses, and its classes."""
    names = {each.id for each in ast.walk(node) if isinstance(each, ast.Name)}
    imports = []
    for statement in module.body:
        if isinstance(statement, ImportNode):
            aliases = {(each.asname or each.name).partition(".")[0] for each in statement.names}
            if aliases & names:
                imports.append("\n".join(rows[statement.lineno - 1 : statement.end_lineno]))
    lead = [*imports[:_MOST_IMPORTS], "", ""] if imports else []
    headers, owner = [], owner_name(target)
    while owner in module.classes:
        outer = module.classes[owner]
        headers.append(module.code.indent(outer) + class_header(outer))
        owner = owner.rpartition(".")[0]
    return [*lead, *reversed(headers)]


def _without_comments(text: str) -> str:
    """Return a line's code, without the comments and blank rows above it or the comment after."""
    found = _tokens(text)
    if not found:
        return ""
    rows = text.split("\n")[found[0].start[0] - 1 : found[-1].end[0]]
    rows[-1] = rows[-1][: found[-1].end[1]]
    return "\n".join(rows)


def _words(text: str) -> list[str]:
    return [token.string.replace("'", '"') for token in _tokens(text)]


def _tokens(text: str) -> list[tokenize.TokenInfo]:
    """Return the tokens of a text's code, or none if it is broken."""
    try:
        return [token for line in logical_lines(text) for token in line]
    except (tokenize.TokenError, SyntaxError):
        return []
