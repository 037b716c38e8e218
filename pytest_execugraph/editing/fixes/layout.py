"""Makes hunks of the differences between a file and its draft.

The lines that stay keep their text, their comments and their docstrings, whatever the draft has.
"""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import takewhile

from pytest_execugraph.editing.fixes.alignment import DiffStep, align, shape
from pytest_execugraph.editing.fixes.hunks import Hunk, hunks_between, numbered, text_with
from pytest_execugraph.editing.fixes.logical_lines import Line, moved
from pytest_execugraph.editing.fixes.token_merge import merge_line
from pytest_execugraph.source.syntax import parse
from pytest_execugraph.source.target_module import TargetModule
from pytest_execugraph.source.text.snippets import FILE_COMMENT, ParsedCode

# A comment about the edit, and not about the code.
_CHATTER = re.compile(
    r"#\W*(?:(?:bug ?)?fix(?:e[ds])?|bug|added|changed?|updated|modified|corrected|removed"
    r"|new(?: line| code| field| method| function|\W*$|:)|add (?:this|these)|was|now)\b|#\s*<-",
    re.I,
)
_PRAGMA = re.compile(r"#\s*(?:noqa|type:|pragma|pyright:|pylint:|nosec)")


@dataclass
class _Piece:
    """The rows that a step puts in the place of the file's, from ``start`` up to ``end``."""

    step: DiffStep
    start: int
    end: int
    rows: list[str]
    is_shifted: bool = False

    @property
    def line(self) -> Line:
        return (self.step.new or self.step.old)[0]


def hunks_for(module: TargetModule, draft: str) -> list[Hunk]:
    """Return the hunks that give a module the code of a draft."""
    if draft == module.code.text:
        return []
    wanted, rows = ParsedCode(draft), module.code.lines
    hunks = []
    for group in _groups(_Writer(module, align(module.code, wanted)).pieces()):
        start, end = group[0].start, group[-1].end
        new = [row for piece in group for row in piece.rows]
        while new and start < end and rows[start] == new[0]:
            start, new = start + 1, new[1:]
        while new and start < end and rows[end - 1] == new[-1]:
            end, new = end - 1, new[:-1]
        if new or start < end:
            hunks.append(Hunk(module.file.name, start, end, tuple(new)))
    with suppress(SyntaxError):
        if shape(parse(text_with(module, hunks)).body) == shape(wanted.tree.body):
            return numbered(hunks)
    # The two layouts do not mix, as where a string is all that a block holds.
    return hunks_between(module, draft)


def _groups(pieces: Sequence[_Piece]) -> Iterator[list[_Piece]]:
    """Yield the smallest runs of pieces that can be dropped without the others."""
    group: list[_Piece] = []
    for piece in pieces:
        if group and _is_independent(piece, group):
            yield group
            group = []
        group.append(piece)
    yield group


def _is_independent(piece: _Piece, group: Sequence[_Piece]) -> bool:
    """Return True if a piece starts a change of its own, and does not go on with the group's."""
    last, line = group[-1], piece.line
    if any(each.step.old and each.step.new and not each.is_shifted for each in (last, piece)):
        return True
    if piece.is_shifted or line.is_clause or last.line.is_decorator:
        return False
    depth = min(each.line.depth for each in group)
    is_rewrite = piece.step.kind == last.step.kind == "replaced"
    is_rewrite &= not (last.step.new and (line.defines or line.is_decorator))
    return line.depth < depth or (line.depth == depth and not is_rewrite)


class _Writer:
    """Writes the text for each step, while it goes down the rows of the file."""

    def __init__(self, module: TargetModule, steps: Sequence[DiffStep]) -> None:
        self._steps = steps
        self._rows = module.code.lines
        self._unit = module.unit
        self._row = 0  # the first that no piece has covered
        self._indents = [""]  # of each block that is open
        self._new_definition: int | None = None  # the depth of the one that is being added
        # A line that is removed in one place and added in another takes its comments along.
        removed = {step.old[0].meaning: step.old[0] for step in steps if not step.new}
        self._origins: dict[Line, Line] = {}
        for step in steps:
            if not step.old and step.new[0].meaning in removed:
                self._origins[step.new[0]] = removed.pop(step.new[0].meaning)
        # The comments above the lines that stay, which a draft may have elsewhere.
        self._comments: set[str] = set()
        for step in steps:
            for line in step.old if step.new else ():
                self._comments.update(map(str.strip, line.gap))

    def pieces(self) -> list[_Piece]:
        pieces = []
        for index, step in enumerate(self._steps):
            start, indent = self._row, self._indent(index) if step.new else ""
            if not step.old:
                rows = self._added(index, indent)
            else:
                rows = self._kept(step, indent) if step.new else self._removed(index)
                self._row, self._new_definition = step.old[-1].below, None
            is_shifted = bool(step.old and step.new) and indent != step.old[0].indent
            pieces.append(_Piece(step, start, self._row, rows, is_shifted))
        return pieces

    def _indent(self, index: int) -> str:
        """Return a new line's indentation. A block keeps the one that the user gave it."""
        depth = self._steps[index].new[0].depth
        del self._indents[depth + 1 :]
        while depth >= len(self._indents):
            outer = self._indents[-1]
            indent = outer + self._unit
            for step in self._steps[index:]:
                if step.new and step.new[0].depth < depth:
                    break
                if step.old and step.new and step.old[0].depth == step.new[0].depth == depth:
                    own = step.old[0].indent
                    indent = own if own.startswith(outer) and own != outer else indent
                    break
            self._indents.append(indent)
        return self._indents[depth]

    def _kept(self, step: DiffStep, indent: str) -> list[str]:
        """Return lines that stay or only change, with all that is around them."""
        own = step.old[0].indent
        if step.kind == "same" and own == indent:
            return self._rows[self._row : step.old[-1].below]
        rows = []
        for line in step.old:
            rows += _shifted(self._rows[max(self._row, line.above) : line.first], own, indent)
            code, tail = moved(line.code, own, indent), line.tail
            new = step.new[0]
            if step.kind == "changed" and _is_laid_out(new, line):
                code, tail = new.code, new.tail
            elif step.kind == "changed":
                code = merge_line(code, moved(new.code, new.indent, indent))
                tail = new.tail if _PRAGMA.search(new.tail) and "#" not in tail else tail
            rows += f"{indent}{line.indent.removeprefix(own)}{code}{tail}".split("\n")
            rows += _shifted(self._rows[line.end : line.below], own, indent)
        return rows

    def _removed(self, index: int) -> list[str]:
        """Return the comments above a removed line that are also about what follows it."""
        step, previous = self._steps[index], self._steps[index - 1]
        line, gap = step.old[0], self._rows[self._row : step.old[0].first]
        if line in self._origins.values():
            return gap[: len(gap) - len(_attached(line))]
        if step.kind == "replaced":
            return gap if previous.kind != "replaced" else []
        following = next(each.old[0] for each in self._steps[index + 1 :] if each.old and each.new)
        heads_a_paragraph = following.depth == line.depth and not following.gap
        if not previous.new:
            return []
        if (heads_a_paragraph and not line.is_header) or index == 1:
            return gap
        # Comments that a blank row parts from it are not its own.
        others = gap[: len(gap) - len(_attached(line))]
        return others if heads_a_paragraph else others[: len(others) - _blank_rows(others[::-1])]

    def _added(self, index: int, indent: str) -> list[str]:
        """Return a new line, after those of the file's rows that stay above it."""
        previous, line = self._steps[index - 1], self._steps[index].new[0]
        if self._new_definition is not None and line.depth <= self._new_definition:
            self._new_definition = None
        if self._new_definition is None and (line.defines or line.is_decorator):
            self._new_definition = line.depth
        is_verbatim = self._new_definition is not None and line.depth > self._new_definition
        rows, gap = [], line.gap
        if not previous.new:
            gap = gap[_blank_rows(gap) :] if self._steps[index].kind == "replaced" else gap
        elif previous.old or line.is_import:
            # Among new imports, the file's blank row may end a section that has grown.
            shared = self._shared_gap(index)
            rows, gap = self._rows[self._row : self._row + shared], gap[shared:]
            self._row += shared
        gap = [row for row in gap if is_verbatim or self._is_wanted(row.strip())]
        if origin := None if is_verbatim else self._origins.get(line):
            rows += gap[: _blank_rows(gap)] + _shifted(_attached(origin), origin.indent, indent)
        else:
            rows += _shifted(gap, line.indent, indent)
        source = origin or line
        tail = "" if not origin and _CHATTER.search(line.tail) else source.tail
        if (
            previous.kind == "replaced"
            and previous.old
            and previous.old[0].words[0] == line.words[0]
        ):
            tail = previous.old[0].tail or tail  # as when `if a: b` becomes two lines
        rows += f"{indent}{moved(source.code, source.indent, indent)}{tail}".split("\n")
        below = source.parsed.lines[source.end : source.below]
        return rows + _shifted(below, source.indent, indent) + self._spacing_below(index)

    def _is_wanted(self, row: str) -> bool:
        """Return True for a blank row, or for a new comment that is about the code."""
        if not row.startswith("#"):
            return not row
        return not (row in self._comments or _CHATTER.match(row) or FILE_COMMENT.fullmatch(row))

    def _shared_gap(self, index: int) -> int:
        """Count the rows of the file's gap that the draft has above its new lines, not below."""
        following = next(step for step in self._steps[index:] if step.old)
        if self._row > following.old[0].above:  # An earlier new line has taken them.
            return 0
        own = [row.strip() for row in following.old[0].gap]
        above = [row.strip() for row in self._steps[index].new[0].gap]
        below = [row.strip() for row in following.new[0].gap] if following.new else []
        shared = _common_start(own[: len(own) - _common_start(own[::-1], below[::-1])], above)
        # No blank row goes between a new header and the lines that move under it.
        is_wrapped = following.new and following.new[0].depth > following.old[0].depth
        return max(shared, _blank_rows(own)) if is_wrapped else shared

    def _spacing_below(self, index: int) -> list[str]:
        """Return the blank rows that new definitions and imports lack before the file goes on."""
        line, following = self._steps[index].new[0], self._steps[index + 1]
        if not (following.old and following.new and following.old[0].tokens):
            return []
        next_line = following.new[0]
        is_set_apart = self._new_definition is not None or next_line.depth == 0
        is_set_apart |= line.is_import or bool(next_line.defines)
        own = _blank_rows(self._rows[self._row : following.old[0].first])
        return [""] * (_blank_rows(next_line.gap) - own) if is_set_apart else []


def _is_laid_out(new: Line, old: Line) -> bool:
    """Return True for a top-level import that has gained names, and has all of its comments."""
    comments = re.findall("#.*", old.code + old.tail)
    has_comments = all(comment in new.code + new.tail for comment in comments)
    return new.widens(old) and has_comments and not (old.indent or new.indent)


def _attached(line: Line) -> list[str]:
    """Return the comments directly above a line."""
    comments = takewhile(lambda row: row.startswith(f"{line.indent}#"), reversed(line.gap))
    return list(comments)[::-1]


def _shifted(rows: Sequence[str], old: str, new: str) -> list[str]:
    """Move comments or a docstring from one indentation to another."""
    return [new + row[len(old) :] if row.strip() and row.startswith(old) else row for row in rows]


def _blank_rows(rows: Sequence[str]) -> int:
    return len(list(takewhile(lambda row: not row.strip(), rows)))


def _common_start(one: Sequence[str], other: Sequence[str]) -> int:
    return len(list(takewhile(lambda pair: pair[0] == pair[1], zip(one, other, strict=False))))
