"""Keeps a fix whole when some of its hunks are dropped.

The tests do not run every line, so their passing does not show that.
"""

import ast
import re
import textwrap
from collections.abc import Container, Sequence
from dataclasses import replace
from functools import lru_cache

from pytest_execugraph.base.errors import UnusableReplyError
from pytest_execugraph.editing.fixes.counterparts import registries
from pytest_execugraph.editing.fixes.hunks import Hunk, text_with
from pytest_execugraph.source import syntax
from pytest_execugraph.source.imports import is_standard
from pytest_execugraph.source.scopes import bound, used
from pytest_execugraph.source.stdlib import BUILTINS
from pytest_execugraph.source.target_module import TargetModule
from pytest_execugraph.source.text.indentation import indent_of


def subset(
    modules: Sequence[TargetModule], hunks: Sequence[Hunk], wanted: Container[Hunk]
) -> list[Hunk]:
    """Return the wanted hunks, less the imports and helpers that only the others used.

    Raise ``UnusableReplyError`` if they need one of the others.
    """
    by_name = {module.file.name: module for module in modules}
    kept = [hunk for hunk in hunks if hunk in wanted]
    while unused := [each for each in kept if _is_unused(each, by_name[each.module], hunks, kept)]:
        kept = [hunk for hunk in kept if hunk not in unused]
    for hunk in hunks:
        needed = set() if hunk in kept else _used_names(hunk, kept)
        if needed := needed - _words(by_name[hunk.module].code.text):
            raise UnusableReplyError(f"The other changes need `{min(needed)}`.")
    result = [_tidied(hunk, by_name[hunk.module], hunks, kept) for hunk in kept]
    for name in {hunk.module for hunk in kept} & {h.module for h in hunks if h not in kept}:
        part, whole = (
            text_with(by_name[name], [hunk for hunk in each if hunk.module == name])
            for each in (result, hunks)
        )
        if lacking := _undefined(part) - _undefined(whole) - _undefined(by_name[name].code.text):
            raise UnusableReplyError(f"The other changes need `{min(lacking)}`.")
    return result


@lru_cache(maxsize=256)
def _addition(hunk: Hunk) -> ast.stmt | None:
    """Return the import, the definition or the constant that is all that a hunk adds."""
    text = "\n".join(hunk.rows).strip("\n")
    try:
        body = syntax.parse(textwrap.dedent(text)).body
    except SyntaxError:
        return None
    if hunk.start < hunk.end or len(body) != 1:
        return None
    is_constant = isinstance(body[0], syntax.AssignmentNode) and not indent_of(text)
    is_named = isinstance(body[0], syntax.ImportNode | syntax.DefinitionNode)
    return body[0] if is_constant or is_named else None


@lru_cache(maxsize=256)
def _words(text: str) -> frozenset[str]:
    return frozenset(re.findall(r"\w+", re.sub(r"(?m)^\s*#.*", "", text)))


def _used_names(hunk: Hunk, among: Sequence[Hunk]) -> set[str]:
    """Return the names that a hunk adds, and that others mention."""
    node, found = _addition(hunk), set[str]()
    for other in among if node else ():
        is_in_reach = other.module == hunk.module or not isinstance(node, syntax.ImportNode)
        if node and other != hunk and is_in_reach:
            found |= bound([node]) & _words("\n".join(other.rows))
    return found


def _joined_names(hunk: Hunk, module: TargetModule) -> frozenset[str]:
    """Return the names, new to a module, that a hunk adds to one of its ``from`` imports."""
    for node in module.body:
        if isinstance(node, ast.ImportFrom):
            first, end = node.lineno - 1, module.code.last_row(node) + 1
            if first <= hunk.start < end and first < hunk.end <= end:
                return _words("\n".join(hunk.rows)) - _words(module.code.text)
    return frozenset()


def _mentions(hunk: Hunk, among: Sequence[Hunk]) -> set[str]:
    """Return the words of the other hunks in a hunk's module."""
    others = (each for each in among if each.module == hunk.module and each != hunk)
    return set[str]().union(*(_words("\n".join(each.rows)) for each in others))


def _is_unused(
    hunk: Hunk, module: TargetModule, hunks: Sequence[Hunk], kept: Sequence[Hunk]
) -> bool:
    """Return True for an import or a helper that has lost its last user."""
    if joined := _joined_names(hunk, module):
        mentioned = joined & _mentions(hunk, hunks)
        return bool(mentioned) and not mentioned & _mentions(hunk, kept)
    node = _addition(hunk)
    if not node or not _used_names(hunk, hunks) or _used_names(hunk, kept):
        return False
    names = bound([node])
    if names & (_words(module.code.text) | {n.rpartition(".")[2] for n in module.target_names}):
        return False
    if not isinstance(node, syntax.DefinitionNode):
        return True
    # A framework may call a route, or a public method, that no code names.
    is_registered = not all(map(is_standard, registries(node)))
    return not is_registered and (not syntax.is_method(node) or node.name.startswith("_"))


def _tidied(hunk: Hunk, module: TargetModule, hunks: Sequence[Hunk], kept: Sequence[Hunk]) -> Hunk:
    """Return a hunk without the imported names that lost their users, and with its blank rows."""
    above, rows, below = _split_blank_rows(hunk)
    node, names = _addition(hunk), _joined_names(hunk, module)
    if isinstance(node, ast.ImportFrom) and not indent_of(rows[0]):
        names = frozenset(bound([node]) - _words(module.code.text))
    for name in names & _mentions(hunk, hunks) - _mentions(hunk, kept):
        item = rf"(?m)^\s+{name},$\n?|(?<!as )\b{name}, |, {name}\b(?! as)"
        rows = re.sub(item, "", "\n".join(rows), count=1).removesuffix("\n").split("\n")
    if hunk.start < hunk.end:
        return replace(hunk, rows=(*[""] * above, *rows, *[""] * below)) if names else hunk
    # Of the additions at one place, the first and the last have the blank rows around them all.
    place = (hunk.module, hunk.start, hunk.end)
    together = [each for each in hunks if (each.module, each.start, each.end) == place]
    staying = [each for each in together if each in kept]
    at = together.index(hunk)
    if hunk == staying[0] != together[0]:
        first = _split_blank_rows(together[0])[0]
        is_apart = not hunk.start or not module.code.lines[hunk.start - 1].strip()
        above = first if is_apart else max(above, first, _section_breaks(together[:at]))
    elif hunk != staying[0]:
        previous = together.index(staying[staying.index(hunk) - 1])
        above = max(above, _section_breaks(together[previous + 1 : at]))
    if hunk == staying[-1]:
        below = _split_blank_rows(together[-1])[2]
        if "".join(module.code.lines[hunk.start : hunk.start + 1]).strip():
            below = max(below, _section_breaks(together[at + 1 :]))
    return replace(hunk, rows=(*[""] * above, *rows, *[""] * below))


def _section_breaks(dropped: Sequence[Hunk]) -> int:
    """Return 1 if a dropped import had a blank row above, which its neighbours still need."""
    return int(any(isinstance(_addition(h), syntax.ImportNode) and not h.rows[0] for h in dropped))


def _split_blank_rows(hunk: Hunk) -> tuple[int, list[str], int]:
    """Return a hunk's rows between the counts of the empty ones at its two ends."""
    text = "\n".join(hunk.rows)
    above = len(text) - len(text.lstrip("\n"))
    rows = text.strip("\n").split("\n")
    return above, rows, len(hunk.rows) - above - len(rows)


@lru_cache(maxsize=16)
def _undefined(text: str) -> frozenset[str]:
    """Return the names that a module reads and never sets."""
    try:
        body = syntax.parse(text).body
    except SyntaxError as error:
        raise UnusableReplyError(syntax.describe_error(error, text)) from None
    return frozenset(used(body) - bound(body) - BUILTINS)
