"""Adds a fix's new top-level statements, each after its like if the order of the module allows."""

import ast
import re
from collections.abc import Sequence
from dataclasses import replace

from pytest_execugraph.base.problem import Target
from pytest_execugraph.editing.fixes.counterparts import registries
from pytest_execugraph.editing.fixes.examples import subjects
from pytest_execugraph.editing.fixes.hunks import module_with
from pytest_execugraph.editing.ordering import arrange
from pytest_execugraph.editing.spacing import after_statement
from pytest_execugraph.editing.splice import top_level_changes
from pytest_execugraph.patches import ModulePatch
from pytest_execugraph.source.imports import is_standard
from pytest_execugraph.source.scopes import bound
from pytest_execugraph.source.syntax import (
    AssignmentNode,
    ImportNode,
    is_main_guard,
)
from pytest_execugraph.source.target_module import TargetModule, read_module
from pytest_execugraph.source.text.indentation import reindent
from pytest_execugraph.source.text.snippets import Snippet

_PLACEHOLDER = re.compile(r"\{\w+\}")


def with_additions(module: TargetModule, additions: Sequence[Snippet]) -> TargetModule:
    """Return the module with new statements, each ahead of its first use at import time."""
    if not additions:
        return module
    names = {each: bound([each.node]) for each in additions}
    # To the module, a new name is like one that was missing.
    new = sorted(set[str]().union(*names.values()) - module.names.keys())
    missing = tuple(Target(module.file.name, name, "missing") for name in new)
    for each in additions:
        # Only what sets a new value up moves with it.
        names[each] = (names[each] | subjects(each.node)).intersection(new)
    patch = ModulePatch(read_module(replace(module.file, targets=missing)), additions=names)
    slots = {each: slot for each in additions if (slot := _slot(each, module, new)) is not None}
    joining, apart = [], []
    taken = {0}  # the slots in which a statement can no longer follow one of the module's own
    for placement in arrange(patch, slots):
        slot, snippet = placement.slot, placement.snippet
        if slot not in taken and _goes_on(module.body[slot - 1], snippet.node):
            text = reindent(snippet.text, "", module.unit)
            joining.append(after_statement(module, slot - 1, f"\n{text}"))
        else:
            apart.append(placement)
            taken.add(slot)
    return module_with(module, [*joining, *top_level_changes(patch, apart)])


def _goes_on(previous: ast.stmt, node: ast.stmt) -> bool:
    """Return True if a statement is more of what the one before does, and needs no blank row."""
    if isinstance(previous, AssignmentNode) and isinstance(node, AssignmentNode):
        return True
    is_simple = not (hasattr(previous, "body") or hasattr(node, "body")) and not isinstance(
        previous, ImportNode
    )
    return is_simple and bool(subjects(node) & (subjects(previous) | bound([previous])))


def _slot(snippet: Snippet, module: TargetModule, new: Sequence[str]) -> int | None:
    """Return the position for a route or a registration, or None for the usual one."""
    node, body = snippet.node, module.body
    if snippet.is_definition:
        # `@functools.cache` registers nothing, but `@app.route` does, even if `app` is imported.
        objects = {name for name in registries(node) if not is_standard(name)}
        alike = [at for at, other in enumerate(body) if objects & registries(other)]
        hiding = [at for at in alike if _hides(body[at], node)]
        return hiding[0] if hiding else max(alike) + 1 if alike else None
    changed = (subjects(node) | bound([node])).difference(new)
    if not changed:
        return None
    alike = [at for at, other in enumerate(body) if changed & subjects(other)]
    alike = [at for at in alike if not is_main_guard(body[at])]
    # `urlpatterns = router.urls` comes after the routes are registered, and is not their like.
    alike += [
        at for at, other in enumerate(body) if changed & bound([other]) - module.imports.keys()
    ]
    end = next((at for at, other in enumerate(body) if is_main_guard(other)), len(body))
    return max(alike) + 1 if alike else end


def _hides(earlier: ast.stmt, node: ast.stmt) -> bool:
    """Return True if a route such as ``/{id}`` would take the requests for one such as ``/me``."""
    for method, pattern in _paths(earlier):
        regex = "[^/]+".join(map(re.escape, _PLACEHOLDER.split(pattern)))
        for other, path in _paths(node):
            if method == other and not _PLACEHOLDER.search(path) and re.fullmatch(regex, path):
                return path != pattern
    return False


def _paths(node: ast.stmt) -> list[tuple[str, str]]:
    found = []
    for decorator in getattr(node, "decorator_list", ()):
        match decorator:
            case ast.Call(ast.Attribute(_, method), [ast.Constant(str(path)), *_]):
                found.append((method, path))
    return found
