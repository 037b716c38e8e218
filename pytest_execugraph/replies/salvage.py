"""The statements of a block, even if prose or broken code lies between them."""

import ast
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import takewhile

from pytest_execugraph.replies.fences import TRIPLE_QUOTES, Block, mask_strings
from pytest_execugraph.source.syntax import describe_error, parse
from pytest_execugraph.source.text.indentation import indent_of
from pytest_execugraph.source.text.snippets import ParsedCode, Snippet, snippets_of

_DEFINITION = re.compile(
    r"[ \t]*(?:async +)?(?P<kind>def|class) +(?P<name>\w+) *(?=[(:\[]|$)", re.M
)
_SIGNATURE = re.compile(r"[\w ]+(?:\[[^(]*\])?(?:\(.*\))?(?: *->[^:]*)?:?")
_ASSIGNMENT = re.compile(r"[ \t]*([^\W\d]\w*)(?::[\w.\[\], |]{1,80})? {0,40}=(?!=)")
_STATEMENT = re.compile(
    r"(?:@|(?:from|import|if|for|while|try|with)\b|type \w+ ?[=\[]|[\w.]+[(\[])"
)
_CLAUSE = re.compile(r"(?:else|finally) *:|(?:elif|except)\b.*:|[)\]}]")
# What models write for code that they leave out: "... rest of the class".
_ELISION = re.compile(r"(?:\.\.\.|…|//|[(\[<] ?(?:\.\.\.|rest of|existing|other)).{0,80}", re.I)


@dataclass(frozen=True)
class BrokenDefinition:
    """A definition that does not parse. It matters only if a target turns out to need it.

    ``path`` is its name, after that of its class. ``cut`` means that the reply ends inside it.
    ``above`` are the comments ahead of it.
    """

    path: tuple[str, ...]
    feedback: str
    cut: bool
    above: tuple[str, ...] = ()


@dataclass(frozen=True)
class Statement:
    """A statement with the block that it came in."""

    content: Snippet | BrokenDefinition
    block: Block


def salvage(block: Block) -> Sequence[Snippet | BrokenDefinition]:
    """Return a block's outermost statements. What is neither code nor a definition is skipped."""
    return _statements(block.text, block.closed)


# One reply is read several times: for further targets, and with its extras.
@lru_cache(maxsize=16)
def _statements(text: str, is_closed: bool) -> Sequence[Snippet | BrokenDefinition]:
    parsed = _parse_or_explain(text)
    if isinstance(parsed, str) and (spaced := _indented_with_spaces(text)) != text:
        text, parsed = spaced, _parse_or_explain(spaced)
    if isinstance(parsed, list):
        return parsed
    statements: list[Snippet | BrokenDefinition] = []
    chunks = _chunks(text.split("\n"))
    for chunk in chunks:
        above = tuple(takewhile(_is_blank, chunk))
        for each in _read_chunk(chunk, (), at_end=not is_closed and chunk is chunks[-1]):
            statements.append(each if isinstance(each, Snippet) else replace(each, above=above))
    return statements


def _parse_or_explain(text: str) -> list[Snippet] | str:
    """Return the statements of text at any indentation, or the feedback on why it has none."""
    first = next((line for line in text.split("\n") if not _is_blank(line)), "")
    if indent_of(first):
        text = "if True:\n" + text
    try:
        code = ParsedCode(text)
    except SyntaxError as error:
        return describe_error(error, text)
    if not indent_of(first):
        return list(snippets_of(code, code.tree.body))
    wrapper, *rest = code.tree.body
    assert isinstance(wrapper, ast.If)
    return list(snippets_of(code, [*wrapper.body, *rest], floor=1))


def _indented_with_spaces(text: str) -> str:
    """Replace the tabs and no-break spaces that code is indented with."""
    lines, quote = [], ""
    for line in text.split("\n"):
        width = 0 if quote else len(line) - len(line.lstrip(" \t\xa0"))
        lines.append(line[:width].replace("\xa0", " ").expandtabs(4) + line[width:])
        quote = mask_strings(line, quote)[1]
    return "\n".join(lines)


def _is_blank(line: str) -> bool:
    """Return True for an empty line or a comment."""
    return line.lstrip()[:1] in ("", "#")


def _chunks(lines: list[str]) -> list[list[str]]:
    """Group lines into outermost statements. A line of prose is a group of its own."""
    chunks: list[list[str]] = []
    waiting: list[str] = []  # blank lines and comments, until the next line shows whose they are
    chunk_depth = -1  # the indentation of the last chunk, or -1 if it is prose
    brackets, quote, escaped, decorated = 0, "", False, False  # what that chunk has left open
    for line in lines:
        if not quote and _is_blank(line):
            waiting.append(line)
            continue
        depth, text = len(indent_of(line)), line.strip()
        defines = bool(_DEFINITION.match(line))
        if not (quote or brackets) and _ELISION.fullmatch(text) and text != "...":
            line = indent_of(line) + "..."
        if defines and not quote:  # a bracket that was never closed must not swallow it
            brackets = 0
        continues = quote or brackets or escaped or 0 <= chunk_depth < depth
        if continues or (depth == chunk_depth and (_CLAUSE.match(text) or decorated)):
            chunks[-1] += [*waiting, line]
        else:
            trailing = _indented_under(waiting, depth) if chunks else []
            if trailing:
                chunks[-1] += trailing
            chunks.append([*waiting[len(trailing) :], line])
            is_code = defines or _STATEMENT.match(text) or _ASSIGNMENT.match(text)
            chunk_depth = depth if is_code or text.startswith(TRIPLE_QUOTES) else -1
        waiting = []
        if chunk_depth >= 0:
            if depth == chunk_depth and not (quote or brackets):
                decorated = text.startswith("@")
            code, quote = mask_strings(line, quote)
            opened = sum(map(code.count, "([{")) - sum(map(code.count, ")]}"))
            brackets, escaped = max(0, brackets + opened), code.endswith("\\")
    if chunks:
        chunks[-1] += waiting
    return chunks


def _indented_under(comments: list[str], depth: int) -> list[str]:
    """Return the first comments, as long as they are deep enough to end the statement above."""
    return list(takewhile(lambda line: not line.strip() or len(indent_of(line)) > depth, comments))


def _read_chunk(
    lines: list[str], path: tuple[str, ...], *, at_end: bool
) -> Iterator[Snippet | BrokenDefinition]:
    """Yield a chunk's statements, or else what it was meant to define, inside ``path``."""
    text = "\n".join(lines)
    parsed = _parse_or_explain(text)
    if isinstance(parsed, list):
        yield from parsed
        return
    first, *further = (line for line in lines if not _is_blank(line))
    if assignment := _ASSIGNMENT.match(first):
        yield BrokenDefinition((*path, assignment[1]), parsed, at_end and _is_cut(text))
    find = _DEFINITION.search if first.lstrip().startswith("@") else _DEFINITION.match
    definition = find(text, text.index(first))
    if not definition:
        return
    path = (*path, definition["name"])
    if definition["kind"] == "class" and len(path) == 1:
        # One broken method must not cost the others, which may be all that is wanted.
        body_row = text.count("\n", 0, definition.end()) + 1
        kept, chunks = lines[:body_row], _chunks(lines[body_row:])
        for chunk in chunks:
            members = list(_read_chunk(chunk, path, at_end=at_end and chunk is chunks[-1]))
            yield from (member for member in members if isinstance(member, BrokenDefinition))
            if members and isinstance(members[0], Snippet):
                kept += chunk
            elif not members and not _DEFINITION.search("\n".join(chunk)):
                yield BrokenDefinition((*path, ""), parsed, cut=False)
        rest = _parse_or_explain("\n".join(kept))
        if isinstance(rest, list):
            yield from rest
            return
    is_cut = at_end and _is_cut(text)
    # A signature that is only quoted, or one over an elided body, claims nothing.
    if is_cut or further or not _SIGNATURE.fullmatch(first.strip()):
        yield BrokenDefinition(path, parsed, is_cut)


def _is_cut(text: str) -> bool:
    """Return True if only the end is wrong: something is left open, or the last line is bad."""
    text = text.rstrip()
    try:
        parse(f"if True:\n{text}" if indent_of(text.lstrip("\n")) else text)
    except SyntaxError as error:
        left_open = "never closed" in error.msg or "triple-quoted" in error.msg
        return left_open or (error.lineno or 0) > text.count("\n")
    return False
