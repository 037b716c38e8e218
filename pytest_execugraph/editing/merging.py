"""Joins several edits of one file, line by line."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import combinations
from pathlib import Path

from pytest_execugraph.base.errors import UnusableReplyError
from pytest_execugraph.base.problem import Edit, joined
from pytest_execugraph.editing.fixes.hunks import (
    Hunk,
    edit_with,
    hunks_between,
    module_in,
    numbered,
)
from pytest_execugraph.editing.fixes.new_imports import with_imports, without_new_imports
from pytest_execugraph.source.imports import Import
from pytest_execugraph.source.target_module import read_module


def merge(edits: Iterable[Edit]) -> list[Edit]:
    """Return one edit for each file. A change that two of them make is made once.

    Raise ``UnusableReplyError`` if two change the same line in different ways.
    """
    by_path: dict[Path, list[Edit]] = {}
    for edit in edits:
        by_path.setdefault(edit.module.path, []).append(edit)
    return [same[0] if len(same) == 1 else _merged(same) for same in by_path.values()]


def _merged(edits: Sequence[Edit]) -> Edit:
    (file,) = joined(edit.module for edit in edits)
    module, found, imports = read_module(file), list[Hunk](), list[Import]()
    for edit in edits:
        # Two edits may add names to one import, so the imports are placed again at the end.
        draft, added = without_new_imports(module_in(edit), module)
        imports += added
        for hunk in hunks_between(module, draft.code.text):
            found += (part for part in _by_line(hunk) if part not in found)
    kept = [hunk for hunk in found if not any(_is_part_of(hunk, other) for other in found)]
    for one, other in combinations(kept, 2):
        if one.overlaps(other):
            line = max(one.start, other.start) + 1
            raise UnusableReplyError(f"both change line {line} of {file.name}")
    draft = with_imports(module_in(edit_with(module, numbered(kept))), imports, module)
    return edit_with(module, hunks_between(module, draft.code.text))


def _by_line(hunk: Hunk) -> Iterator[Hunk]:
    """Split a hunk that replaces line for line, since another edit may make only part of it."""
    if hunk.end - hunk.start != len(hunk.rows):
        yield replace(hunk, number=0)
        return
    for row, text in enumerate(hunk.rows, hunk.start):
        yield Hunk(hunk.module, row, row + 1, (text,))


def _is_part_of(hunk: Hunk, other: Hunk) -> bool:
    """Return True if both add lines at one place, and the other's begin or end with these."""
    size = len(hunk.rows)
    same_place = hunk.start == hunk.end == other.start == other.end
    return same_place and hunk != other and hunk.rows in (other.rows[:size], other.rows[-size:])
