"""Moving code to another depth and style of indentation without changing what it means."""

import io
import tokenize
from collections.abc import Iterator

UNIT = "    "
_LAYOUT = {tokenize.NL, tokenize.COMMENT, tokenize.INDENT, tokenize.DEDENT, tokenize.ENDMARKER}


def indent_of(line: str) -> str:
    """Return the blanks that a line is indented with."""
    # Python starts counting again after a form feed.
    return line[: len(line) - len(line.lstrip(" \t\f"))].rpartition("\f")[2]


def tokens(text: str) -> Iterator[tokenize.TokenInfo]:
    return tokenize.generate_tokens(io.StringIO(text).readline)


def reindent(text: str, prefix: str = "", unit: str = UNIT) -> str:
    """Return valid statements with ``prefix`` before the outermost, and ``unit`` for each level."""
    lines = text.split("\n")
    result = list(lines)
    stack: list[str] = []  # the old indentation of each block that is open
    step = unit  # one level in the old style
    done = 0

    def place_comments(until: int, upcoming: str) -> None:
        """Indent the rows between two statements, each like the block that it lines up with."""
        for row in range(done, until):
            own = indent_of(lines[row])
            widths = {len(level) for level in [*stack, upcoming] if len(level) <= len(own)}
            beyond = own[max(widths, default=len(own)) :]
            indent = prefix + unit * max(0, len(widths) - 1) + beyond
            result[row] = indent + lines[row].lstrip(" \t\f") if lines[row].strip() else ""

    for statement in logical_lines(text):
        first, last = statement[0].start[0] - 1, statement[-1].end[0] - 1
        old = indent_of(lines[first])
        place_comments(first, old)
        while stack and len(stack[-1]) >= len(old):
            stack.pop()
        if stack:
            step = old[len(stack[-1]) :]
        elif old:
            step = old if len(old) <= len(UNIT) else UNIT
        new = prefix + unit * len(stack)
        stack.append(old)
        result[first] = new + lines[first].lstrip(" \t\f")

        # The statement's further rows move with it, unless that would change a string's value.
        rows = [row for row in range(first + 1, last + 1) if lines[row]]
        is_docstring = len(statement) == 1 and all(lines[row].startswith(old) for row in rows)
        literal = set() if is_docstring else rows_inside_strings(statement)
        # Lines aligned with an opening bracket keep their distance; hanging ones are levels.
        hanging = lines[first].rstrip().endswith(("(", "[", "{")) and not is_docstring
        for row in rows:
            if row not in literal and lines[row].startswith(old):
                rest = lines[row][len(old) :]
                levels = len(indent_of(rest)) // len(step) if hanging else 0
                if rest.startswith(step * levels):
                    rest = unit * levels + rest[len(step) * levels :]
                result[row] = new + rest
        done = last + 1
    place_comments(len(lines), stack[0] if stack else "")
    return "\n".join(result)


def logical_lines(text: str) -> Iterator[list[tokenize.TokenInfo]]:
    """Yield the tokens of each logical line, without comments and layout."""
    statement: list[tokenize.TokenInfo] = []
    for token in tokens(text + "\n"):
        if token.type == tokenize.NEWLINE:
            if statement:
                yield statement
            statement = []
        elif token.type not in _LAYOUT:
            statement.append(token)


def rows_inside_strings(statement: list[tokenize.TokenInfo]) -> set[int]:
    """Return the rows, counted from 0, that begin inside a string literal."""
    rows: set[int] = set()
    opened = []
    for token in statement:
        # From Python 3.12 an f-string is many tokens.
        kind = tokenize.tok_name[token.type]
        if kind.endswith("STRING_START"):
            opened.append(token.start[0])
        start = opened.pop() if kind.endswith("STRING_END") else token.start[0]
        rows.update(range(start, token.end[0]))
    return rows
