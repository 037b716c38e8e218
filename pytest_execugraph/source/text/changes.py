"""Changes to a file's text, applied to its bytes with its own encoding and line ends."""

import bisect
import codecs
import itertools
import re
from collections.abc import Iterable
from dataclasses import dataclass

from pytest_execugraph.source.text.encoding import decode, encoding_of


@dataclass(frozen=True)
class TextChange:
    """Replaces the characters from ``start`` to ``end``. ``moved`` text is the user's own."""

    start: int
    end: int
    text: str
    moved: bool = False

    @classmethod
    def insert(cls, offset: int, text: str) -> "TextChange":
        return cls(offset, offset, text)


def changed_text(text: str, changes: Iterable[TextChange]) -> str:
    """Return a text with changes. Insertions at one place keep their order."""
    pieces, done = [], 0
    for change in sorted(changes, key=lambda change: (change.start, change.end)):
        pieces += [text[done : change.start], change.text]
        done = change.end
    return "".join(pieces) + text[done:]


def apply(content: bytes, changes: Iterable[TextChange]) -> tuple[bytes, str, frozenset[int]]:
    """Return the new bytes, the text that they should mean, and the lines that hold new text.

    Bytes outside the changes are copied, never encoded again. Characters that the encoding
    lacks become escapes. Insertions at one place keep their order.
    """
    text, encoding = decode(content), encoding_of(content)
    raw = content.removeprefix(codecs.BOM_UTF8)
    rows = [*raw.splitlines(keepends=True), b""]
    byte_starts = [0, *itertools.accumulate(map(len, rows))]
    starts = [0, *(match.end() for match in re.finditer("\n", text))]

    def row_at(offset: int) -> int:
        return bisect.bisect_right(starts, offset) - 1

    def byte_at(offset: int) -> int:
        row = row_at(offset)
        return byte_starts[row] + len(text[starts[row] : offset].encode(encoding))

    def newline_at(offset: int) -> str:
        row = row_at(offset)
        for line in rows[row], rows[row - 1]:
            if ending := line[len(line.rstrip(b"\r\n")) :]:
                return ending.decode()
        return "\n"

    pieces, meant = [content[: len(content) - len(raw)]], []
    lines: set[int] = set()
    done, line = 0, 1
    for change in sorted(changes, key=lambda change: (change.start, change.end)):
        kept = text[done : change.start]
        line += kept.count("\n")
        if not change.moved:
            lines.update(n for n, new in enumerate(change.text.split("\n"), line) if new.strip())
        line += change.text.count("\n")
        saved = change.text.replace("\n", newline_at(change.start))
        pieces.append(raw[byte_at(done) : byte_at(change.start)])
        pieces.append(saved.encode(encoding, "backslashreplace"))
        meant += [kept, change.text]
        done = change.end
    pieces.append(raw[byte_at(done) :])
    return b"".join(pieces), "".join(meant) + text[done:], frozenset(lines)
