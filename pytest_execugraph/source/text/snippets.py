"""Parsed text: where each node lies in it, and its statements as text that can be moved."""

import ast
import itertools
import re
import tokenize
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property

from pytest_execugraph.source.scopes import used_eagerly
from pytest_execugraph.source.syntax import DefinitionNode, is_python, parse, split_docstring
from pytest_execugraph.source.text.indentation import indent_of, reindent

# A comment that says which file the code below is for: "# module: a.b" or "# File: a/b.py".
FILE_COMMENT = re.compile(r"#+ *(?:module: *[\w.]+|(?:[\w ]{1,12}:)?[-= ]*\S+\.py[-= ]*) *", re.I)
MODULE_COMMENT = re.compile(r"^#+ *module: *([\w.]+) *$", re.I | re.M)
# The comment in which a listing names its extras.
EXTRAS_COMMENT = re.compile(r"^# also needed: (.*)$", re.M)
_BRACKETS = {"(": 1, "[": 1, "{": 1, ")": -1, "]": -1, "}": -1}
_SAME_LINE = re.compile(r"(?:[ \t\f;]|\\\n)*")

# A node that has a place in the text.
Located = ast.stmt | ast.expr | ast.arg | ast.keyword


class ParsedCode:
    """A text with its syntax tree. Offsets count characters; rows count lines from 0."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.tree = parse(text)
        self.lines = text.split("\n")
        self.starts = [0, *itertools.accumulate(len(line) + 1 for line in self.lines)]

    def _offset(self, lineno: int, column: int) -> int:
        line = self.lines[lineno - 1]
        if not line.isascii():  # ast counts columns in bytes of UTF-8
            column = len(line.encode()[:column].decode(errors="ignore"))
        return self.starts[lineno - 1] + column

    def start(self, node: Located | ast.alias) -> int:
        return self._offset(node.lineno, node.col_offset)

    def end(self, node: Located | ast.alias) -> int:
        return self._offset(node.end_lineno or node.lineno, node.end_col_offset or 0)

    def row_end(self, row: int) -> int:
        """Return the offset of a row's newline."""
        return self.starts[row + 1] - 1

    def source(self, node: Located) -> str:
        return self.text[self.start(node) : self.end(node)]

    def expression(self, node: ast.expr) -> str:
        """Return an expression's source, in brackets if it cannot stand without them."""
        source = self.source(node)
        return source if is_python(f"_ = {source}") else f"({source})"

    def indent(self, node: ast.stmt) -> str:
        return indent_of(self.lines[node.lineno - 1])

    def skip_separators(self, offset: int) -> int:
        """Return the offset after any blanks, semicolons and escaped newlines."""
        match = _SAME_LINE.match(self.text, offset)
        return match.end() if match else offset

    def follows(self, offset: int, node: ast.stmt) -> bool:
        """Return True if a statement is next on the logical line that reaches ``offset``."""
        return self.skip_separators(offset) == self.start(node)

    def first_row(self, node: ast.stmt) -> int:
        """Return the first row of a statement, decorators included."""
        if not (isinstance(node, DefinitionNode) and node.decorator_list):
            return node.lineno - 1
        return self.decorator_row(node.decorator_list[0])

    def decorator_row(self, decorator: ast.expr) -> int:
        """Return the row of a decorator's ``@``."""
        row = decorator.lineno - 1
        while not self.lines[row].lstrip().startswith("@"):
            row -= 1
        return row

    def comment_row(self, node: ast.stmt, floor: int = 0) -> int:
        """Return the first row of the comments directly above a statement, or its own."""
        row, lead = self.first_row(node), self.indent(node) + "#"
        while row > floor and self.lines[row - 1].startswith(lead):
            row -= 1
        return row

    def last_row(self, node: ast.stmt) -> int:
        """Return the last row of a statement, or of the comments indented under it."""
        last = (node.end_lineno or node.lineno) - 1
        end = self.end(node)
        last += self.text.count("\n", end, self.skip_separators(end))
        depth = len(self.indent(node))
        for row in range(last + 1, len(self.lines) if hasattr(node, "body") else 0):
            line = self.lines[row]
            if line.lstrip().startswith("#") and len(indent_of(line)) > depth:
                last = row
            elif line.strip():
                break
        return last

    def header_tokens(self, node: DefinitionNode) -> Iterator[tuple[tokenize.TokenInfo, int, int]]:
        """Yield each token up to a header's colon, with its offset and the brackets around it."""
        first, depth = node.lineno - 1, 0
        rows = (self.lines[row] + "\n" for row in range(first, len(self.lines)))
        for token in tokenize.generate_tokens(rows.__next__):
            step = _BRACKETS.get(token.string, 0) if token.type == tokenize.OP else 0
            offset = self.starts[first + token.start[0] - 1] + token.start[1]
            yield token, offset, min(depth, depth + step)
            depth += step
            if token.type == tokenize.OP and token.string == ":" and not depth:
                return

    def colon(self, node: DefinitionNode) -> int:
        """Return the offset just after the colon that ends a header."""
        *_, (_, offset, _) = self.header_tokens(node)
        return offset + 1

    def is_one_liner(self, node: DefinitionNode) -> bool:
        """Return True if a definition's body starts on the line of its header."""
        return self.follows(self.colon(node), node.body[0])

    def header(self, node: DefinitionNode) -> str:
        """Return a definition's decorators and signature, unindented."""
        text = self.text[self.starts[self.first_row(node)] : self.colon(node)]
        return reindent(text)


@dataclass(frozen=True, eq=False)
class Snippet:
    """One statement, in the code that it came from. Snippets compare by identity.

    ``floor`` is the first row that its comments may come from.
    """

    code: ParsedCode
    node: ast.stmt
    floor: int = 0

    @classmethod
    def of(cls, text: str) -> "Snippet":
        """Parse a text, and return its first statement."""
        code = ParsedCode(text)
        return cls(code, code.tree.body[0])

    @cached_property
    def text(self) -> str:
        """The statement with its comments, unindented."""
        code, node = self.code, self.node
        before = code.text[code.starts[node.lineno - 1] : code.start(node)]
        after = code.skip_separators(code.end(node))
        if before.strip() or code.text[after : after + 1] not in ("", "\n", "#"):
            return reindent(code.source(node))  # it shares its line with another statement
        first = code.comment_row(node, self.floor)
        above = []
        for line in code.lines[first : code.first_row(node)]:
            # Comments about the reply's file would be wrong in the user's.
            is_label = FILE_COMMENT.fullmatch(line.strip()) or EXTRAS_COMMENT.match(line)
            if not is_label and not re.search(r"^#!|coding[:=]", line):
                above.append(line)
        own = code.lines[code.first_row(node) : code.last_row(node) + 1]
        return reindent("\n".join(above + own))

    @cached_property
    def eager_uses(self) -> set[str]:
        """The outer names that the statement reads as it runs."""
        return used_eagerly([self.node])

    @property
    def is_definition(self) -> bool:
        """True for a function or a class."""
        return isinstance(self.node, DefinitionNode)

    def body(self) -> str:
        """Return what a definition holds after its docstring, unindented."""
        code, node = self.code, self.node
        assert isinstance(node, DefinitionNode)
        docstring, rest = split_docstring(node)
        if not rest:
            return "pass"
        start = code.end(docstring) if docstring else code.colon(node)
        end = code.row_end(code.last_row(node))
        if not code.follows(start, rest[0]):
            text = code.text[code.text.index("\n", start) + 1 : end]
        elif code.is_one_liner(node):
            text = code.text[code.start(rest[0]) : code.row_end(code.last_row(rest[-1]))]
        else:  # on the docstring's line, after a semicolon
            text = code.indent(node.body[0]) + code.text[code.start(rest[0]) : end]
        return reindent(text).strip("\n")


def snippets_of(code: ParsedCode, body: Iterable[ast.stmt], floor: int = 0) -> Iterator[Snippet]:
    """Yield a snippet for each statement of a block, which starts at the row ``floor``."""
    for node in body:
        yield Snippet(code, node, floor)
        floor = node.end_lineno or node.lineno
