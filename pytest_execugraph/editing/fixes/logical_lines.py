"""A text as logical lines, each with the comments and the docstring that belong to it."""

import ast
import re
import tokenize
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

from pytest_execugraph.source.syntax import parse
from pytest_execugraph.source.text.indentation import indent_of, rows_inside_strings, tokens
from pytest_execugraph.source.text.snippets import ParsedCode

# What a line needs around it in order to parse, by its first word.
_SURROUNDINGS = {
    "elif": "if 0: pass\n{}",
    "else": "if 0: pass\n{}",
    "try": "{}\nfinally: pass",
    "except": "try: pass\n{}",
    "finally": "try: pass\n{}",
    "@": "{}\ndef _(): pass",
}
_DEFINITION = re.compile(r"(?:async\s+def|def|class)\s+(\w+)")
_SPACING = {tokenize.NL, tokenize.COMMENT, tokenize.ENDMARKER}


@dataclass(frozen=True)
class Token:
    """A token, by its offsets. Adjacent strings are one, and so is an f-string."""

    start: int
    end: int
    is_string: bool


@dataclass(eq=False)
class Line:
    """A simple statement, a decorator, or the header of a block.

    Its own rows go from ``first`` up to ``end``. Comments and blank rows lie between ``above`` and
    ``first``, and its docstring between ``end`` and ``below``.
    """

    parsed: ParsedCode
    tokens: list[Token]
    depth: int
    above: int
    first: int
    end: int
    below: int

    @cached_property
    def code(self) -> str:
        """The text from its first token to its last."""
        return self.parsed.text[self.tokens[0].start : self.tokens[-1].end] if self.tokens else ""

    @property
    def tail(self) -> str:
        """What follows its last token: a comment, with the blanks before it."""
        return self.parsed.text[self.tokens[-1].end : self.parsed.row_end(self.end - 1)]

    @property
    def indent(self) -> str:
        return indent_of(self.parsed.lines[self.first]) if self.tokens else ""

    @property
    def gap(self) -> list[str]:
        """The rows between the line before and this one."""
        return self.parsed.lines[self.above : self.first]

    @cached_property
    def words(self) -> list[str]:
        """Its tokens, with one spelling for each string."""
        return [spelling(self.parsed.text, token) for token in self.tokens]

    @cached_property
    def meaning(self) -> str:
        """What two lines have in common if they differ only in layout."""
        return meaning_of(self.code)

    @property
    def defines(self) -> str:
        """The name after ``def`` or ``class``, or ""."""
        found = _DEFINITION.match(self.code)
        return found[1] if found else ""

    @property
    def is_header(self) -> bool:
        return self.code.endswith(":")

    @property
    def is_decorator(self) -> bool:
        return self.code.startswith("@")

    @property
    def is_import(self) -> bool:
        return self.words[:1] in (["import"], ["from"])

    def widens(self, other: "Line") -> bool:
        """Return True if this is another line's ``from`` import, with more names."""
        if not self.words[:1] == other.words[:1] == ["from"]:
            return False
        source = other.words[: other.words.index("import") + 1]
        return self.words[: len(source)] == source and set(other.words) < set(self.words)

    @property
    def is_clause(self) -> bool:
        """True if it goes on with a compound statement, as ``else:`` does."""
        return bool(re.match(r"(?:elif|else|except|finally)\b", self.code))


def logical_lines(parsed: ParsedCode) -> list[Line]:
    """Return the lines between two empty ones, which stand for the start and the end of the text.

    A string that is a statement of its own counts as a comment.
    """
    lines = [Line(parsed, [], 0, 0, 0, 0, 0)]
    for found, depth, first, end in _scan(parsed.text):
        previous = lines[-1]
        text = parsed.text[found[0].start : found[0].end]
        if len(found) > 1 or not found[0].is_string or re.match(r"r?f", text, re.I):
            lines.append(Line(parsed, found, depth, previous.below, first, end, end))
        elif depth >= previous.depth:
            previous.below = end
    last = max(lines[-1].below, len(parsed.lines) - (not parsed.lines[-1]))
    return [*lines, Line(parsed, [], 0, lines[-1].below, last, last, last)]


def tokens_of(code: str) -> list[Token]:
    """Return the tokens of one logical line, without its comments."""
    return [token for found, *_ in _scan(code) for token in found]


def _scan(text: str) -> Iterator[tuple[list[Token], int, int, int]]:
    """Yield each logical line's tokens, its depth, its first row, and the row after its last."""
    starts = [0, *(match.end() for match in re.finditer("\n", text + "\n"))]
    found: list[Token] = []
    depth = first = open_strings = 0
    for token in tokens(text + "\n"):
        kind = tokenize.tok_name[token.type]
        if token.type in (tokenize.INDENT, tokenize.DEDENT):
            depth += 1 if token.type == tokenize.INDENT else -1
        elif token.type == tokenize.NEWLINE:
            if found:
                yield found, depth, first, token.start[0]
            found = []
        elif token.type not in _SPACING:
            # From Python 3.12 an f-string is many tokens.
            open_strings += kind.endswith("STRING_START")
            is_string = token.type == tokenize.STRING or open_strings > 0
            open_strings -= kind.endswith("STRING_END")
            start = starts[token.start[0] - 1] + token.start[1]
            if not found:
                first = token.start[0] - 1
            elif is_string and found[-1].is_string:
                start = found.pop().start
            found.append(Token(start, starts[token.end[0] - 1] + token.end[1], is_string))


def spelling(text: str, token: Token) -> str:
    """Return a token's text, which for a string or a number does not show how it was written."""
    word = text[token.start : token.end]
    if token.is_string or word[0].isdigit():
        with suppress(SyntaxError):
            return ast.dump(parse(f"({word})"))
    return word


def meaning_of(code: str) -> str:
    """Return the syntax tree of one logical line as text, or the line if it has none."""
    word = re.match(r"@|\w*", code)
    statement = f"{code} pass" if code.endswith(":") else code
    usual = _SURROUNDINGS.get(word[0] if word else "", "{}").format(statement)
    for text in (usual, f"match _:\n {statement}", f"{code}\n case _: pass"):
        with suppress(SyntaxError):
            return ast.dump(parse(text))
    return code


def moved(code: str, old: str, new: str) -> str:
    """Return a logical line with its further rows moved from one indentation to another."""
    if old == new or "\n" not in code:
        return code
    in_strings = rows_inside_strings(list(tokens(code + "\n")))
    rows = code.split("\n")
    for number, row in enumerate(rows):
        if number and number not in in_strings and row.strip() and row.startswith(old):
            rows[number] = new + row[len(old) :]
    return "\n".join(rows)
