"""Changes a logical line token by token, so that its quotes, wrapping and comments stay."""

import re
import tokenize
from collections.abc import Sequence
from contextlib import suppress
from difflib import SequenceMatcher
from typing import NamedTuple

from pytest_execugraph.editing.fixes.logical_lines import meaning_of, spelling, tokens_of
from pytest_execugraph.source.text.indentation import indent_of

# Below this share of common tokens, a line is written anew.
_ALIKE = 0.4
_OPENERS = ("(", "[", "{")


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
    own, theirs = _Tokens(old), _Tokens(new)
    matcher = SequenceMatcher(None, own.words, theirs.words, autojunk=False)
    if matcher.ratio() < _ALIKE and "#" not in old:
        return new
    differences = _differences(own, theirs, matcher)
    wanted = meaning_of(new)
    # Brackets and commas that make no difference stay as the user has them.
    for optional in ({"(", ")", ","}, {","}, {"(", ")"}, set()):
        needed = [_trimmed(each, own, theirs, optional) for each in differences]
        with suppress(SyntaxError, tokenize.TokenError):
            merged = _applied(own, theirs, [each for each in needed if each.old or each.new])
            if meaning_of(merged) == wanted:
                return merged
    return new


def _differences(own: _Tokens, theirs: _Tokens, matcher: SequenceMatcher[str]) -> list[_Difference]:
    """Return the differences, each moved so that it covers whole items of a list, if it can."""
    found = []
    for tag, old_start, old_end, new_start, new_end in matcher.get_opcodes():
        if tag != "equal":
            found.append(_Difference(range(old_start, old_end), range(new_start, new_end)))
    for index, (old, new) in enumerate(found):
        if not (old and new):
            side, span = (own, old) if old else (theirs, new)
            floor = found[index - 1].old.stop + 1 if index else 0
            ceiling = found[index + 1].old.start - 1 if index + 1 < len(found) else len(own.words)
            step = _slide(side, span, old.start - floor, ceiling - old.stop)
            found[index] = _Difference(*(range(r.start + step, r.stop + step) for r in (old, new)))
    return found


def _slide(side: _Tokens, span: range, room_before: int, room_after: int) -> int:
    """Return how far to move a run of tokens that could as well lie a little earlier or later."""
    words, steps = side.words, [0]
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
            depth += (word in _OPENERS) - (word in (")", "]", "}"))
            lowest = min(lowest, depth)
        return lowest == 0, "\n" in side.gap(start), words[start - 1] in (",", *_OPENERS)

    return max(steps, key=fit)


def _trimmed(each: _Difference, own: _Tokens, theirs: _Tokens, optional: set[str]) -> _Difference:
    """Leave out the optional tokens that a difference would only remove, or only add."""
    old, new = each
    if not old and all(theirs.words[index] in optional for index in new):
        return _Difference(old, new[:0])
    while old and own.words[old[-1]] in optional - {"("}:
        # The comma after an item goes with the item.
        if not new and not all(own.words[index] in optional for index in old):
            break
        old = old[:-1]
    while old and own.words[old[0]] in optional - {","}:
        old = old[1:]
    return _Difference(old, new)


def _applied(own: _Tokens, theirs: _Tokens, differences: Sequence[_Difference]) -> str:
    pieces, done = [], 0
    for old, new in differences:
        pieces += [own.text(range(done, old.start)), _in_place(own, old, theirs, new)]
        done = old.stop
    return "".join(pieces) + own.text(range(done, len(own.words)))


def _in_place(own: _Tokens, old: range, theirs: _Tokens, new: range) -> str:
    """Return new tokens with the gaps on both sides. The user's row ends and comments stay."""
    before, after, text = own.gap(old.start), own.gap(old.stop), theirs.text(new)
    ahead, behind = (re.sub(r"[ \t]*#.*", "", theirs.gap(at)) for at in (new.start, new.stop))
    if not new:
        if "\n" in before and "\n" in after:  # whole rows go
            return before.partition("\n")[0] + "\n" + after.partition("\n")[2]
        return after if "\n" in after else before if "\n" in before else ahead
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
