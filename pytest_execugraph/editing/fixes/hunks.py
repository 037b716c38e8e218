"""A fix as data: rows of the user's files, and the rows that take their place."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from difflib import SequenceMatcher

from pytest_execugraph.base.problem import Edit
from pytest_execugraph.editing.splice import checked_edit
from pytest_execugraph.source.target_module import TargetModule, read_module
from pytest_execugraph.source.text.changes import TextChange


@dataclass(frozen=True)
class Hunk:
    """Puts ``rows`` in the place of a module's own, from ``start`` up to ``end``, counted from 0.

    ``number`` is its place among the module's hunks. It stays when others are dropped.
    """

    module: str
    start: int
    end: int
    rows: tuple[str, ...]
    number: int = 0

    def overlaps(self, other: "Hunk") -> bool:
        """Return True if both change one row, or one adds rows among those that the other does."""
        return self.module == other.module and self.start < other.end and other.start < self.end


def numbered(hunks: Iterable[Hunk]) -> list[Hunk]:
    """Sort hunks by their place, and number them. Additions at one place keep their order."""
    ordered = sorted(hunks, key=lambda hunk: (hunk.module, hunk.start, hunk.end))
    return [replace(hunk, number=number) for number, hunk in enumerate(ordered)]


def hunks_between(module: TargetModule, text: str) -> list[Hunk]:
    """Return the hunks that give a module exactly this text."""
    return numbered(_differences(module.file.name, module.code.lines, text.split("\n")))


def text_with(module: TargetModule, hunks: Iterable[Hunk]) -> str:
    """Return a module's text with its hunks, which are in order, in place."""
    rows: list[str] = []
    done = 0
    for hunk in hunks:
        rows += [*module.code.lines[done : hunk.start], *hunk.rows]
        done = hunk.end
    return "\n".join([*rows, *module.code.lines[done:]])


def edit_with(module: TargetModule, hunks: Iterable[Hunk]) -> Edit:
    """Return the file with its hunks. Raise ``UnusableReplyError`` if it would not compile."""
    code, changes = module.code, []
    # Only rows that differ are written, so the others keep even their line ends.
    for hunk in hunks_between(module, text_with(module, hunks)):
        text = "\n".join(hunk.rows)
        if hunk.rows and hunk.start < hunk.end:
            changes.append(TextChange(code.starts[hunk.start], code.row_end(hunk.end - 1), text))
        elif hunk.start:
            start, end = code.row_end(hunk.start - 1), code.row_end(hunk.end - 1)
            changes.append(TextChange(start, end, f"\n{text}" if hunk.rows else ""))
        else:
            changes.append(TextChange(0, code.starts[hunk.end], f"{text}\n" if hunk.rows else ""))
    return checked_edit(module, changes)


def module_in(edit: Edit) -> TargetModule:
    """Return a module as it is with an edit in place."""
    return read_module(replace(edit.module, original=edit.content))


def module_with(module: TargetModule, changes: Sequence[TextChange]) -> TargetModule:
    """Return a module with changes to its text. Raise ``UnusableReplyError`` if they break it."""
    return module_in(checked_edit(module, changes)) if changes else module


def _differences(module: str, old: Sequence[str], new: Sequence[str]) -> Iterator[Hunk]:
    # Most of a file is the same, and difflib is slow on many rows.
    head, tail, shorter = 0, 0, min(len(old), len(new))
    while head < shorter and old[head] == new[head]:
        head += 1
    while tail < shorter - head and old[-1 - tail] == new[-1 - tail]:
        tail += 1
    old, new = old[head : len(old) - tail], new[head : len(new) - tail]
    for tag, start, end, first, last in SequenceMatcher(None, old, new).get_opcodes():
        if tag != "equal":
            yield Hunk(module, head + start, head + end, tuple(new[first:last]))
