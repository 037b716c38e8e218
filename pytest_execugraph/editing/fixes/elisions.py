"""Puts the user's code in the place of a reply's ``...`` or ``# rest unchanged``."""

import ast
import re
from collections.abc import Container, Iterator, Sequence
from typing import NamedTuple

from pytest_execugraph.base.errors import UnusableReplyError
from pytest_execugraph.editing.fixes.alignment import ALIKE, DiffStep, align_lines, line_likeness
from pytest_execugraph.editing.fixes.logical_lines import Line, logical_lines, moved
from pytest_execugraph.replies.fences import mask_strings
from pytest_execugraph.source.text.changes import TextChange, changed_text
from pytest_execugraph.source.text.indentation import UNIT, indent_of
from pytest_execugraph.source.text.snippets import ParsedCode

_COMMENT = re.compile(
    r"# *[(\[]?(?:(?:\.\.\.|…).*|(?:existing|other|rest|same|more)\b.*(?:\.\.\.|…)[)\]]?"
    r"|(?:the )?(?:rest|remainder)(?: of| is| stays| remains| unchanged| as before)\b.*"
    r"|(?:existing|other|remaining|previous) (?:\w+ )?(?:code|logic|\w+s)(?: here)?\W*"
    r"|(?:[\w ]{0,40} )?(?:unchanged|as before|(?:stays?|remains?) the same|omitted\b.*)\W*)",
    re.I,
)
_MARKER = "..."
# The markers that are valid among the items of a list and of a dict.
_ITEM_MARKERS = {"[": "*...,", "{": "**...,"}
_Collection = ast.List | ast.Dict


def with_markers(text: str, own_comments: Container[str]) -> str:
    """Return a reply's code with a marker for each comment that stands for code left out."""
    rows: list[str] = []
    brackets, quote = "", ""
    last = 0  # the last row with code
    for row in text.split("\n"):
        content = row.strip()
        is_elision = _COMMENT.fullmatch(content) and content not in own_comments
        if not quote and not brackets and is_elision and indent_of(row):
            row = indent_of(row) + _MARKER
        elif not quote and brackets[-1:] in _ITEM_MARKERS and (is_elision or _is_dots(content)):
            if not mask_strings(rows[last], "")[0].rstrip().endswith((",", "[", "{")):
                rows[last] = re.sub(r"(\s+#.*)?$", r",\1", rows[last], count=1)
            row = indent_of(row) + _ITEM_MARKERS[brackets[-1]]
        code, quote = mask_strings(row, quote)
        for bracket in re.findall(r"[][(){}]", code):
            brackets = brackets + bracket if bracket in "([{" else brackets[:-1]
        last = len(rows) if content[:1] not in ("", "#") else last
        rows.append(row)
    return "\n".join(rows)


def _is_dots(content: str) -> bool:
    return content.partition("#")[0].strip() in ("...", "...,", "…")


def expanded(old_text: str, new_text: str) -> str:
    """Return a statement's new text with the old's code for its markers. Both are unindented."""
    if _MARKER not in new_text:
        return new_text
    old, new = ParsedCode(old_text), ParsedCode(new_text)
    match new.tree.body[0]:
        case ast.Assign(value=ast.Constant(value=value)) if value is ...:
            return old_text
        case ast.AnnAssign(value=ast.Constant(value=value)) if value is ...:
            return old_text
    new = ParsedCode(changed_text(new_text, _items(old, new)))
    lines = logical_lines(new)[1:-1]
    if not any(map(_is_marker, lines)):
        return new.text
    if len(lines) == 1:  # `def f(): ...`
        return expanded(old_text, f"{new.text.rpartition(_MARKER)[0].rstrip()}\n{UNIT}{_MARKER}")
    return "\n".join(_statements(align_lines(logical_lines(old)[1:-1], lines)))


def _is_marker(line: Line) -> bool:
    return line.code == _MARKER or bool(line.defines and re.search(r":\s*\.\.\.$", line.code))


def is_paired(step: DiffStep) -> bool:
    """Return True if a step's new line is surely its old one, as it was or changed."""
    if step.kind != "changed":
        return step.kind == "same"
    return step.new[0].code != _MARKER and line_likeness(step.old[0], step.new[0]) >= ALIKE


class _Run(NamedTuple):
    """The old and the new lines that lie between two pairs, and the pair after them."""

    old: list[Line]
    new: list[Line]
    pair: DiffStep

    @property
    def markers(self) -> list[int]:
        return [index for index, line in enumerate(self.new) if line.code == _MARKER]

    @property
    def is_unclear(self) -> bool:
        """True if it has new lines between two markers, which could go anywhere."""
        markers = self.markers
        return bool(self.old and markers) and markers[-1] - markers[0] >= len(markers)

    @property
    def oddities(self) -> int:
        """Count the old lines that it repeats, or changes and indents. A lost one counts twice."""
        meanings = {line.meaning for line in self.new}
        repeated = sum(line.meaning in meanings for line in self.old)
        count = repeated if self.markers else 2 * len(self.old)
        pair = self.pair
        return count + (pair.kind == "changed" and pair.new[0].depth > pair.old[0].depth)


def _likeliest_runs(steps: Sequence[DiffStep]) -> list[_Run]:
    """Split steps at their pairs, of which some may be chance, as a new guard's ``return`` is."""
    loose = [step for step in steps if is_paired(step)]
    exact = [step for step in loose if step.kind == "same" or step.new[0].defines]
    headers = [step for step in loose if step.new[0].defines or step.new[0].is_decorator]
    options = []
    for pairs in (loose, exact, headers):
        runs, old, new = [], list[Line](), list[Line]()
        for step in steps:
            if step in pairs:
                runs.append(_Run(old, new, step))
                old, new = [], []
            else:
                old, new = [*old, *step.old], [*new, *step.new]
        runs.append(_Run(old, new, DiffStep("same")))
        if not any(run.is_unclear for run in runs):
            options.append(runs)
    if not options:
        raise UnusableReplyError(
            "It is not clear where the new lines go. Write the whole definition, with no `...`."
        )
    return min(options, key=lambda runs: sum(run.oddities for run in runs))


def _statements(steps: Sequence[DiffStep]) -> Iterator[str]:
    """Yield the new lines, with the old ones that are missing beside a marker in its place."""
    offset = 0  # how much deeper the file's lines are than the reply shows them
    for run in _likeliest_runs(steps):
        old, new, pair = run
        markers = run.markers
        for index, line in enumerate(new):
            if index not in markers:
                yield _text(line, offset)
            elif index == markers[0] and old:
                # Under a new header, the marker stands for lines that move into its block.
                is_wrapped = index > 0 and new[index - 1].is_header
                shift = line.depth + offset - old[0].depth if is_wrapped else 0
                yield from (_text(each, shift) for each in old)
                if pair.old and not is_wrapped:
                    offset = pair.old[0].depth - pair.new[0].depth
        yield from (_text(line, offset) for line in pair.new)


def _text(line: Line, levels: int) -> str:
    """Return a line with its comments, some levels deeper."""
    indent = UNIT * (line.depth + levels)
    comments = [row.strip() for row in line.gap if row.strip()[:1] in ("", "#")]
    above = "".join(f"{indent}{row}\n" if row else "\n" for row in comments)
    return f"{above}{indent}{moved(line.code, line.indent, indent)}{line.tail}"


def _items(old: ParsedCode, new: ParsedCode) -> Iterator[TextChange]:
    """Rewrite each list or dict that has a marker, with the items that it lacks of the old one."""
    done = 0
    for node in sorted(_collections(new), key=new.start):
        items = _texts(new, node)
        markers = [index for index, (key, _) in enumerate(items) if key is None]
        others = [_texts(old, each) for each in _collections(old) if type(each) is type(node)]
        if not (markers and others) or new.start(node) < done:
            continue
        keys = {key for key, _ in items}
        own = max(others, key=lambda other: sum(key in keys for key, _ in other))
        if any(key is None for key, _ in own):  # the user's own `[...]`
            continue
        # The first marker has the items ahead of the first that the reply shows, the last the rest.
        shown = next((index for index, (key, _) in enumerate(own) if key in keys), len(own))
        lacking: dict[int, list[str]] = {index: [] for index in markers}
        for index, (key, text) in enumerate(own):
            if key not in keys:
                lacking[markers[0 if index < shown else -1]].append(text)
        texts = []
        for index, (_, text) in enumerate(items):
            texts += lacking.get(index, [text])
        source, done = new.source(node), new.end(node)
        yield TextChange(new.start(node), done, source[0] + ", ".join(texts) + source[-1])


def _collections(code: ParsedCode) -> list[_Collection]:
    """Return the lists and dicts, the outer ones first."""
    return [node for node in ast.walk(code.tree) if isinstance(node, _Collection)]


def _texts(code: ParsedCode, node: _Collection) -> list[tuple[str | None, str]]:
    """Return what identifies each item, which is None for a marker, and its text."""
    keys = node.keys if isinstance(node, ast.Dict) else [None] * len(node.elts)
    values = node.values if isinstance(node, ast.Dict) else node.elts
    items: list[tuple[str | None, str]] = []
    for key, value in zip(keys, values, strict=True):
        text = code.source(value)
        if key:
            items.append((ast.dump(key), f"{code.source(key)}: {text}"))
        elif text.lstrip("*") == _MARKER:
            items.append((None, text))
        else:
            items.append((ast.dump(value), f"**{text}" if isinstance(node, ast.Dict) else text))
    return items
