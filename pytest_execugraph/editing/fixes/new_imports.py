"""Takes the new imports out of a changed module, and puts imports where they belong."""

import ast
from collections.abc import Collection, Iterable
from itertools import dropwhile, takewhile

from pytest_execugraph.base.problem import Module
from pytest_execugraph.editing import imports
from pytest_execugraph.editing.fixes.hunks import module_with
from pytest_execugraph.editing.spacing import import_block
from pytest_execugraph.source.imports import Import, imports_of
from pytest_execugraph.source.scopes import used
from pytest_execugraph.source.syntax import DefinitionNode, ImportNode, is_literal
from pytest_execugraph.source.target_module import TargetModule
from pytest_execugraph.source.text.changes import TextChange


def without_new_imports(
    draft: TargetModule, original: TargetModule
) -> tuple[TargetModule, list[Import]]:
    """Return a draft with the original's opening imports, and those that it had added to them.

    A draft that does anything else to those imports stays as it is.
    """
    own, theirs = _opening_imports(original), _opening_imports(draft)
    before, after = ([e for node in each for e in imports_of(node)] for each in (own, theirs))
    added = [entry for entry in after if entry not in before]
    only_adds = added and [entry for entry in after if entry in before] == before
    # What a star import brings depends on where it stands.
    if not only_adds or any(entry.name == "*" for entry in added):
        return draft, []
    start, end = _span(draft, theirs)
    text = original.code.text[slice(*_span(original, own))] if own else ""
    if not own:
        end = len(draft.code.text) - len(draft.code.text[end:].lstrip("\n"))
    return module_with(draft, [TextChange(start, end, text)]), added


def with_imports(
    draft: TargetModule,
    entries: Collection[Import],
    original: TargetModule,
    beside: Iterable[Module] = (),
) -> TargetModule:
    """Add imports among a draft's own, ahead of the first statement that uses one."""
    if not entries:
        return draft
    names, before = {e.alias for e in entries}, imports.last_position(entries, draft, original)
    for position, node in enumerate(draft.body[:before]):
        if isinstance(node, DefinitionNode) or used([node]) & names:
            before = position
            break
    changes, blocks = imports.place(entries, draft, before, beside)
    changes += (import_block(draft, slot, text) for slot, text in blocks.items())
    return module_with(draft, changes)


def _opening_imports(module: TargetModule) -> list[ImportNode]:
    """Return the imports ahead of all code. There are none if one shares its line with code."""
    code, body = module.code, list(dropwhile(is_literal, module.body))
    run = takewhile(lambda node: isinstance(node, ImportNode), body)
    found = [node for node in run if isinstance(node, ImportNode)]
    rest: list[ast.stmt] = body[len(found) :]
    if found and rest and code.follows(code.end(found[-1]), rest[0]):
        return []
    return found


def _span(module: TargetModule, nodes: list[ImportNode]) -> tuple[int, int]:
    code = module.code
    return code.start(nodes[0]), code.row_end(code.last_row(nodes[-1]))
