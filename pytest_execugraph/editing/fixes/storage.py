"""A fix as text for the store, which applies again after edits elsewhere in its files.

A hunk is found by the definition that it is in and the rows that it replaces, never by line
numbers. It has only as many rows of context as tell it from the like rows of that definition.
"""

import json
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from itertools import pairwise

from pytest_execugraph.base.errors import UnusableReplyError
from pytest_execugraph.editing.fixes.hunks import Hunk, numbered
from pytest_execugraph.source.target_module import TargetModule

_START = '{"execugraph_fix": '
# These stand above a file's first row and below its last, as context. No row has a newline.
_TOP, _BOTTOM = "\ntop", "\nbottom"


@dataclass(frozen=True)
class _StoredHunk:
    """Each of ``contexts`` is the rows above ``old`` and those below. Any one finds the place."""

    module: str
    scope: str
    old: list[str]
    new: list[str]
    contexts: list[tuple[list[str], list[str]]]


def is_stored_fix(text: str) -> bool:
    return text.startswith(_START)


def stored_modules(text: str) -> set[str]:
    """Return the names of the modules that a stored fix changes."""
    try:
        return {str(entry["module"]) for entry in json.loads(text)["execugraph_fix"]}
    except (ValueError, TypeError, KeyError):
        raise UnusableReplyError("The stored fix is damaged.") from None


def dump(modules: Sequence[TargetModule], hunks: Sequence[Hunk]) -> str:
    """Return the text that ``load`` reads the hunks from."""
    by_name = {module.file.name: module for module in modules}
    entries = [asdict(_stored(by_name[hunk.module], hunk)) for hunk in hunks]
    return json.dumps({"execugraph_fix": entries}) + "\n"


def load(modules: Sequence[TargetModule], text: str) -> list[Hunk]:
    """Return the hunks for the files as they are now. Raise if one has lost its place."""
    by_name = {module.file.name: module for module in modules}
    try:
        entries = [_StoredHunk(**entry) for entry in json.loads(text)["execugraph_fix"]]
        hunks = numbered(_found(by_name.get(entry.module), entry) for entry in entries)
        is_sound = all(isinstance(row, str) for hunk in hunks for row in hunk.rows)
    except (ValueError, TypeError):
        is_sound = False
    if not is_sound or any(one.overlaps(other) for one, other in pairwise(hunks)):
        raise UnusableReplyError("The stored fix is damaged.")
    return hunks


def _stored(module: TargetModule, hunk: Hunk) -> _StoredHunk:
    rows, scope = [_TOP, *module.code.lines, _BOTTOM], ""
    for name, first, end in _scopes(module):
        if (
            first <= hunk.start
            and hunk.end <= end
            and (hunk.start < hunk.end or first < hunk.start)
        ):
            # Rows that are added just after a definition are part of it only if they are deeper.
            depth = min((len(row) - len(row.lstrip()) for row in hunk.rows if row), default=0)
            own = module.code.lines[first]
            if hunk.start < end or depth > len(own) - len(own.lstrip()):
                scope = name
    start, end = hunk.start + 1, hunk.end + 1
    old, contexts = rows[start:end], []
    # An addition has no rows of its own to be found by, so either neighbour will do.
    for upwards, downwards in [(1, 1)] if old else [(1, 0), (0, 1)]:
        for size in range(len(rows)):
            above = rows[max(0, start - size * upwards) : start]
            below = rows[end : end + size * downwards]
            has_text = "".join([*above, *old, *below]).strip()
            if has_text and len(_places(module, scope, above, old, below)) == 1:
                contexts.append((above, below))
                break
    return _StoredHunk(hunk.module, scope, old, list(hunk.rows), contexts)


def _found(module: TargetModule | None, entry: _StoredHunk) -> Hunk:
    if module is None:
        raise UnusableReplyError(f"The stored fix changes {entry.module}, which may not change.")
    for above, below in entry.contexts:
        places = _places(module, entry.scope, above, entry.old, below)
        if len(places) == 1:
            return Hunk(entry.module, places[0], places[0] + len(entry.old), tuple(entry.new))
    raise UnusableReplyError(
        f"The stored fix is for lines of {entry.scope or entry.module} that have changed since."
    )


def _places(
    module: TargetModule, scope: str, above: list[str], old: list[str], below: list[str]
) -> list[int]:
    """Return the rows of a scope at which ``old`` starts, with this context."""
    rows, pattern = [_TOP, *module.code.lines, _BOTTOM], [*above, *old, *below]
    spans = [(first, end) for name, first, end in _scopes(module) if name == scope]
    found = set()
    for first, end in spans if scope else [(0, len(module.code.lines))]:
        for row in range(first, end - len(old) + 1):
            start = row + 1 - len(above)
            if start >= 0 and rows[start : start + len(pattern)] == pattern:
                found.add(row)
    return sorted(found)


def _scopes(module: TargetModule) -> Iterator[tuple[str, int, int]]:
    """Yield each definition's name, first row and the row after its last, the outer ones first."""
    for name, node in module.all_definitions:
        yield name, module.code.first_row(node), module.code.last_row(node) + 1
