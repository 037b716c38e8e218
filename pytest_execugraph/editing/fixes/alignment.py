"""Pairs the logical lines of a file with those of its draft.

Statements whose syntax trees are equal are paired first, however they are written. Between them,
lines are paired if they mean the same at any depth, and then if they look alike.
"""

import ast
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from typing import Literal

from pytest_execugraph.editing.fixes.logical_lines import Line, logical_lines
from pytest_execugraph.source.syntax import DefinitionNode
from pytest_execugraph.source.text.snippets import ParsedCode

# The share of their tokens that two lines have in common if one is the other, changed.
ALIKE = 0.5
# Beyond this many pairs of lines, none is looked at for a likeness.
_MOST_PAIRS = 2_500
_FILLERS = ("pass", "...", "raise NotImplementedError")

# A range of old lines, and the range of new lines that says the same. Empty ones mark a border.
_Anchor = tuple[slice, slice]


@dataclass(frozen=True)
class DiffStep:
    """Old lines, and the new lines that take their place. Only ``same`` has several on a side.

    ``replaced`` is a removal or an addition in a run that has both.
    """

    kind: Literal["same", "changed", "added", "removed", "replaced"]
    old: Sequence[Line] = ()
    new: Sequence[Line] = ()


def align(old: ParsedCode, new: ParsedCode) -> list[DiffStep]:
    """Return the steps from one text to the other. The first and the last are their two ends."""
    before, after = _Side(old), _Side(new)
    anchors = [(slice(0, 1), slice(0, 1)), *_anchors(before, old.tree.body, after, new.tree.body)]
    anchors.append((slice(-1, None), slice(-1, None)))
    steps: list[DiffStep] = []
    done = anchors[0]
    for own, theirs in anchors:
        steps += align_lines(
            before.lines[done[0].stop : own.start], after.lines[done[1].stop : theirs.start]
        )
        if before.lines[own]:
            steps.append(DiffStep("same", before.lines[own], after.lines[theirs]))
        done = own, theirs
    return steps


def shape(tree: object) -> Hashable:
    """Return a syntax tree as nested tuples, without docstrings and other lone strings."""
    if isinstance(tree, list):
        return tuple(shape(each) for each in tree if not _is_lone_string(each))
    if not isinstance(tree, ast.AST):
        return repr(tree)
    return type(tree), *(shape(value) for name, value in ast.iter_fields(tree) if name != "kind")


def likeness(one: Sequence[Hashable], other: Sequence[Hashable]) -> float:
    """Return the share of their items that two sequences have in common."""
    return SequenceMatcher(None, one, other, autojunk=False).ratio()


def _is_lone_string(node: object) -> bool:
    match node:
        case ast.Expr(ast.Constant(str() | bytes())):
            return True
    return False


class _Side:
    """One of the two texts: its lines, and which of them a statement covers."""

    def __init__(self, code: ParsedCode) -> None:
        self.code = code
        self.lines = logical_lines(code)
        self._index = {}  # by row
        for index, line in enumerate(self.lines):
            self._index.update(dict.fromkeys(range(line.first, line.below), index))

    def span(self, first: ast.stmt, last: ast.stmt) -> slice:
        row = (last.end_lineno or last.lineno) - 1
        while row not in self._index:  # a lone string ends it
            row -= 1
        return slice(self._index[self.code.first_row(first)], self._index[row] + 1)

    def starts_line(self, node: ast.stmt) -> bool:
        """Return True if a statement has its first line to itself, and is no ``elif``."""
        line = self.lines[self.span(node, node).start]
        is_first = line.is_decorator or line.tokens[0].start == self.code.start(node)
        return is_first and not line.is_clause

    def ends_line(self, block: Sequence[ast.stmt], index: int) -> bool:
        """Return True unless a semicolon joins a statement to the next."""
        end = self.code.end(block[index])
        return index + 1 == len(block) or not self.code.follows(end, block[index + 1])


def _anchors(
    before: _Side, old: Sequence[ast.stmt], after: _Side, new: Sequence[ast.stmt]
) -> Iterator[_Anchor]:
    """Yield the equal statements of two blocks, and those inside the compound ones that differ."""
    old, new = ([each for each in block if not _is_lone_string(each)] for block in (old, new))
    matcher = SequenceMatcher(None, list(map(shape, old)), list(map(shape, new)), autojunk=False)
    for tag, old_start, old_end, new_start, new_end in matcher.get_opcodes():
        if tag != "equal":
            yield from _inside(before, old[old_start:old_end], after, new[new_start:new_end])
            continue
        opening = None  # the first statements of lines that are still open
        for own, theirs in zip(range(old_start, old_end), range(new_start, new_end), strict=True):
            if not opening and before.starts_line(old[own]) and after.starts_line(new[theirs]):
                opening = old[own], new[theirs]
            if not opening:
                yield from _inside(before, [old[own]], after, [new[theirs]])
            elif before.ends_line(old, own) and after.ends_line(new, theirs):
                yield before.span(opening[0], old[own]), after.span(opening[1], new[theirs])
                opening = None


def _inside(
    before: _Side, old: Sequence[ast.stmt], after: _Side, new: Sequence[ast.stmt]
) -> Iterator[_Anchor]:
    """Yield the anchors inside the statements that are of one kind, or have one name."""
    kinds = [[getattr(each, "name", type(each)) for each in side] for side in (old, new)]
    matcher = SequenceMatcher(None, kinds[0], kinds[1], autojunk=False)
    for start, other, size in matcher.get_matching_blocks():
        for own, theirs in zip(old[start : start + size], new[other : other + size], strict=True):
            spans = before.span(own, own), after.span(theirs, theirs)
            # No line of a definition is paired with one of its neighbour's.
            has_borders = isinstance(own, DefinitionNode) and isinstance(theirs, DefinitionNode)
            if has_borders:
                yield slice(spans[0].start, spans[0].start), slice(spans[1].start, spans[1].start)
            for blocks in zip(_blocks(own), _blocks(theirs), strict=False):
                yield from _anchors(before, blocks[0], after, blocks[1])
            if has_borders:
                yield slice(spans[0].stop, spans[0].stop), slice(spans[1].stop, spans[1].stop)


def _blocks(node: ast.stmt) -> list[list[ast.stmt]]:
    """Return the blocks of a compound statement, in the order of the text."""
    clauses = [*getattr(node, "handlers", ()), *getattr(node, "cases", ())]
    blocks = [getattr(node, "body", []), *(clause.body for clause in clauses)]
    return [*blocks, getattr(node, "orelse", []), getattr(node, "finalbody", [])]


def align_lines(old: Sequence[Line], new: Sequence[Line]) -> list[DiffStep]:
    """Return the steps between two runs of lines, which are compared one by one."""
    steps: list[DiffStep] = []
    meanings = [[line.meaning for line in side] for side in (old, new)]
    matcher = SequenceMatcher(None, meanings[0], meanings[1], autojunk=False)
    for tag, old_start, old_end, new_start, new_end in matcher.get_opcodes():
        own, theirs = old[old_start:old_end], new[new_start:new_end]
        if tag == "equal":
            steps += [DiffStep("same", [a], [b]) for a, b in zip(own, theirs, strict=True)]
        else:
            steps += _pair_alike(own, theirs)
    return steps


def _pair_alike(old: Sequence[Line], new: Sequence[Line]) -> list[DiffStep]:
    """Pair the two lines that are most alike, and then those on either side of them."""
    if not (old and new):
        removed = [DiffStep("removed", [line]) for line in old]
        return removed + [DiffStep("added", (), [line]) for line in new]
    best, pair = ALIKE - 1e-9, None
    for own, line in enumerate(old if len(old) * len(new) <= _MOST_PAIRS else ()):
        for theirs, other in enumerate(new):
            if (score := line_likeness(line, other)) > best:
                best, pair = score, (own, theirs)
    if pair:
        own, theirs = pair
        return [
            *_pair_alike(old[:own], new[:theirs]),
            DiffStep("changed", [old[own]], [new[theirs]]),
            *_pair_alike(old[own + 1 :], new[theirs + 1 :]),
        ]
    if new[0].is_import and not old[0].is_import:
        return [DiffStep("added", (), new[:1]), *_pair_alike(old, new[1:])]
    pairs = list(zip(old, new, strict=False))
    if len(old) == len(new) and all(_may_pair(a, b) and a.depth == b.depth for a, b in pairs):
        return [DiffStep("changed", [a], [b]) for a, b in pairs]
    removed = [DiffStep("replaced", [line]) for line in old]
    return removed + [DiffStep("replaced", (), [line]) for line in new]


def line_likeness(old: Line, new: Line) -> float:
    """Return how much a new line looks like an old one that was changed, from 0 to 1."""
    if not _may_pair(old, new):
        return 0
    if old.defines or new.widens(old):
        return 1
    has_one_subject = old.words[:2] == new.words[:2] and old.words[1:2] in (["="], [":"])
    return max(likeness(old.words, new.words), ALIKE * has_one_subject)


def _may_pair(old: Line, new: Line) -> bool:
    roles = [(line.is_header, line.is_decorator, line.defines) for line in (old, new)]
    return roles[0] == roles[1] and not old.code.startswith(_FILLERS)
