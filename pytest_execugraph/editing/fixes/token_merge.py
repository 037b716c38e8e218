"""Changes a logical line token by token, so that its quotes, wrapping and comments stay."""

import re
from collections.abc import Sequence
from difflib import SequenceMatcher
from itertools import pairwise
from keyword import iskeyword
from typing import NamedTuple

from pytest_execugraph.editing.fixes.alignment import likeness
from pytest_execugraph.editing.fixes.logical_lines import meaning_of, spelling, tokens_of
from pytest_execugraph.source.text.changes import TextChange, changed_text
from pytest_execugraph.source.text.indentation import indent_of

# Below this share of common tokens, a line is written anew.
_ALIKE = 0.4
_MOST_TOKENS = 2_000
_OPENERS = ("(", "[", "{")
_BRACKETS = {"(": 1, "[": 1, "{": 1, ")": -1, "]": -1, "}": -1}
_PLAIN_STRING = re.compile(r"""(\w*)(["'])([^"']*)\2""")
_TRAILING_COMMA = re.compile(r",(?:\s|#.*\n)*[])}]")


class _Difference(NamedTuple):
    """The old tokens that some new ones replace, by their indexes."""

    old: range
    new: range


class _Tokens:
    """A line's tokens, and the gaps between them."""

    def __init__(self, code: str) -> None:
        self.code = code
        self._tokens = tokens_of(code)
        self.words = [spelling(code, token) for token in self._tokens]
        self.indexes = range(len(self.words))

    def essential(self) -> list[int]:
        """Return the indexes of all tokens but the round brackets that could be left out."""
        meaning, opened, optional = meaning_of(self.code), [], set()
        for index, word in enumerate(self.words):
            if word == "(":
                opened.append(index)
            elif word == ")":
                first = opened.pop()
                before = self.words[first - 1] if first else ""
                if before.isidentifier() and not iskeyword(before):  # a call
                    continue
                rest = (
                    self.text(range(at, at + 1)) for at in self.indexes if at not in (first, index)
                )
                if meaning_of(" ".join(rest)) == meaning:
                    optional |= {first, index}
        return [index for index in self.indexes if index not in optional]

    def span(self, indexes: Sequence[int], start: int, end: int) -> range:
        """Return all the tokens from one of ``indexes`` up to another."""
        if start < end:
            return range(indexes[start], indexes[end - 1] + 1)
        # An insertion goes outside the brackets of both its neighbours.
        at = indexes[start - 1] + 1 if start else 0
        while at not in indexes and self.words[at : at + 1] == [")"]:
            at += 1
        return range(at, at)

    def text(self, indexes: range) -> str:
        if not indexes:
            return ""
        return self.code[self._tokens[indexes[0]].start : self._tokens[indexes[-1]].end]

    def gap(self, index: int) -> str:
        """Return the blanks and comments ahead of a token."""
        if not 0 < index < len(self._tokens):
            return ""
        return self.code[self._tokens[index - 1].end : self._tokens[index].start]

    def row_indent(self, index: int) -> str:
        """Return the indentation of a token's row, or "" for the first row."""
        before = self.code[: self._tokens[index].start]
        return indent_of(before.rpartition("\n")[2]) if "\n" in before else ""


def merge_line(old: str, new: str) -> str:
    """Return a line that means the same as ``new``, with as much as possible of ``old``'s text."""
    own, wanted = _Tokens(old), meaning_of(new)
    if len(own.words) > _MOST_TOKENS:
        return new
    options = []
    versions = _with_trailing_commas(new) if _TRAILING_COMMA.search(old) else [new]
    for theirs in map(_Tokens, versions):
        if likeness(own.words, theirs.words) < _ALIKE and "#" not in old:
            continue
        # Brackets and commas that make no difference stay as the user has them.
        for indexes in (own.essential(), theirs.essential()), (own.indexes, theirs.indexes):
            found = _differences(own, theirs, *indexes)
            needed = []
            for each in found:
                if {own.text(each.old), theirs.text(each.new)} != {",", ""}:
                    needed.append(each)
            options += [(theirs, needed), (theirs, found)]
    options.sort(key=lambda option: sum(len(each.old) + len(each.new) for each in option[1]))
    for theirs, differences in options:
        if meaning_of(merged := _applied(own, theirs, differences)) == wanted:
            return merged
    return new


def _with_trailing_commas(code: str) -> list[str]:
    """Return a line as it is, with a comma that ends its outermost lists, and one that ends all."""
    tokens, meaning = tokens_of(code), meaning_of(code)
    depths = {}  # by the offset at which a comma can go
    depth = 0
    for previous, token in pairwise(tokens):
        depth += _BRACKETS.get(code[previous.start : previous.end], 0)
        is_closer = _BRACKETS.get(code[token.start : token.end]) == -1
        if is_closer and meaning_of(f"{code[: previous.end]},{code[previous.end :]}") == meaning:
            depths[previous.end] = depth
    outermost = [offset for offset in depths if depths[offset] == 1]
    texts = [
        changed_text(code, [TextChange.insert(at, ",") for at in each])
        for each in (outermost, depths)
    ]
    return list(dict.fromkeys([code, *texts]))


def _differences(
    own: _Tokens, theirs: _Tokens, old: Sequence[int], new: Sequence[int]
) -> list[_Difference]:
    """Compare some of the tokens. A difference covers whole items of a list, if it can."""
    words = [own.words[index] for index in old], [theirs.words[index] for index in new]
    opcodes = SequenceMatcher(None, *words, autojunk=False).get_opcodes()
    # A difference may move into the equal tokens beside it, but not as far as its neighbour can.
    room = [0, *((end - start - 1) // 2 for _, start, end, _, _ in opcodes), 0]
    room[1], room[-2] = 2 * room[1], 2 * room[-2]  # The two ends are not shared.
    found = []
    for at, (tag, start, end, first, last) in enumerate(opcodes):
        step = 0
        if tag == "delete":
            step = _slide(own, old, range(start, end), room[at], room[at + 2])
        elif tag == "insert":
            step = _slide(theirs, new, range(first, last), room[at], room[at + 2])
        if tag != "equal":
            removed = own.span(old, start + step, end + step)
            found.append(_Difference(removed, theirs.span(new, first + step, last + step)))
    return found


def _slide(
    side: _Tokens, indexes: Sequence[int], span: range, room_before: int, room_after: int
) -> int:
    """Return how far to move a run of tokens that could as well lie a little earlier or later."""
    words, steps = [side.words[index] for index in indexes], [0]
    for step in range(1, room_before + 1):
        if words[span.start - step] != words[span.stop - step]:
            break
        steps.append(-step)
    for step in range(min(room_after, len(words) - span.stop)):
        if words[span.start + step] != words[span.stop + step]:
            break
        steps.append(step + 1)

    def fit(step: int) -> tuple[bool, bool, bool]:
        start, depth, lowest = span.start + step, 0, 0
        for word in words[start : span.stop + step]:
            depth += _BRACKETS.get(word, 0)
            lowest = min(lowest, depth)
        return lowest == 0, "\n" in side.gap(indexes[start]), words[start - 1] in (",", *_OPENERS)

    return max(steps, key=fit)


def _applied(own: _Tokens, theirs: _Tokens, differences: Sequence[_Difference]) -> str:
    pieces, done = [], 0
    for old, new in differences:
        pieces += [own.text(range(done, old.start)), _in_place(own, old, theirs, new)]
        done = old.stop
    return "".join(pieces) + own.text(range(done, len(own.words)))


def _requoted(new: str, old: str) -> str:
    """Give a string the quotes of the one that it replaces, unless it has quotes inside."""
    own, theirs = _PLAIN_STRING.fullmatch(old), _PLAIN_STRING.fullmatch(new)
    return f"{theirs[1]}{own[2]}{theirs[3]}{own[2]}" if own and theirs else new


def _in_place(own: _Tokens, old: range, theirs: _Tokens, new: range) -> str:
    """Return new tokens with the gaps on both sides. The user's row ends and comments stay."""
    before, after, text = own.gap(old.start), own.gap(old.stop), theirs.text(new)
    text = _requoted(text, own.text(old))
    ahead, behind = (re.sub(r"[ \t]*#.*", "", theirs.gap(at)) for at in (new.start, new.stop))
    if not new:
        if "\n" in before and "\n" in after:  # whole rows go
            return before.partition("\n")[0] + "\n" + after.partition("\n")[2]
        return after if "\n" in after else before if "\n" in before else ahead
    if len(old) == len(new) == 1 and text[-1].isalnum() == own.text(old)[-1].isalnum():
        return before + text + after
    if old:
        return (before if "\n" in before else ahead) + text + (after if "\n" in after else behind)
    if "\n" not in before:
        return ahead + text + behind
    comment, _, rest = before.partition("\n")
    previous, is_last = own.words[old.start - 1], own.words[old.start] in (")", "]", "}")
    if previous in (",", *_OPENERS) and (text.endswith(",") or is_last):  # a new item
        indent = own.row_indent(old.start - 1 if is_last else old.start)
        if "\n" in ahead and not indent:
            indent = ahead.rpartition("\n")[2]
        comma = "," if previous == "," and not text.endswith(",") else ""
        return f"{comment}\n{indent}{text}{comma}\n{rest}"
    if "\n" in ahead:
        return comment + ahead + text + (f"\n{rest}" if "\n" in behind else behind)
    if previous in (",", *_OPENERS):
        return before + text + behind
    return ahead + text + before
