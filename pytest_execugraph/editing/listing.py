"""A patch as compact Python, which reads back as the same patch."""

import os
from typing import NamedTuple

from pytest_execugraph.editing.headers import header_text
from pytest_execugraph.editing.ordering import arrange
from pytest_execugraph.editing.spacing import join_statements
from pytest_execugraph.patches import ModulePatch, Patch
from pytest_execugraph.patches.extras import as_comment
from pytest_execugraph.source.import_style import ImportStyle
from pytest_execugraph.source.syntax import DefinitionNode, FunctionNode
from pytest_execugraph.source.target_module import owner_name
from pytest_execugraph.source.text.indentation import UNIT, reindent


class _Entry(NamedTuple):
    """One statement of a listing. ``place`` is its top-level position, then its line."""

    place: tuple[int, int]
    owner: str
    text: str
    is_definition: bool


def listing(patch: Patch) -> str:
    """Return the new code in the order of the files, with a label if there are several."""
    parts = [part for part in patch if part.module.targets]
    texts = []
    for part in parts:
        if text := _module_listing(part):
            texts.append(f"# module: {part.module.file.name}\n{text}" if len(parts) > 1 else text)
    return "\n\n\n".join(texts) + "\n" if texts else ""


def _module_listing(patch: ModulePatch) -> str:
    """Return the imports, then the statements, each under the headers of the scopes around it."""
    statements: list[tuple[str, bool]] = []
    open_scopes: list[str] = []
    for _, owner, text, is_definition in sorted(_entries(patch), key=lambda entry: entry.place):
        owners = owner.split(".") if owner else []
        shared = len(os.path.commonprefix([owners, open_scopes]))  # noqa: RUF071 (lists)
        headers = [_scope_line(patch, owners[: depth + 1]) for depth in range(shared, len(owners))]
        text = "\n".join([*headers, reindent(text, UNIT * len(owners)) if owners else text])
        if shared:
            statements[-1] = (f"{statements[-1][0]}\n\n{text}", True)
        else:
            statements.append((text, bool(owners) or is_definition))
        open_scopes = owners
    style = ImportStyle()
    head = [as_comment(patch.extras.kept), style.text(style.statements(patch.imports))]
    return "\n\n".join(filter(None, [*head, join_statements(statements, blank_lines=1)]))


def _scope_line(patch: ModulePatch, path: list[str]) -> str:
    """Return an outer function's header, or a class's, which is bare unless it has gained some."""
    name, text = ".".join(path), f"class {path[-1]}:"
    if name in patch.module.outer_functions:
        text = patch.module.code.header(patch.module.outer_functions[name])
    elif name in patch.class_headers:
        text = header_text(patch.module, patch.module.classes[name], patch.class_headers[name])
    return reindent(text, UNIT * (len(path) - 1))


def _entries(patch: ModulePatch) -> list[_Entry]:
    module = patch.module
    placed = arrange(patch)
    entries = [_Entry((p.slot, 0), "", p.snippet.text, p.snippet.is_definition) for p in placed]
    for target, fill in patch.fills.items():
        stub, position = module.find(target.name, target.line)
        place, owner = (position, stub.lineno), owner_name(target)
        if isinstance(stub, DefinitionNode):
            text = f"{header_text(module, stub, fill)}\n{reindent(fill.body(), UNIT)}"
            entries.append(_Entry(place, owner, text, True))
        elif owner:  # A top-level constant is among those that were arranged.
            entries.append(_Entry(place, owner, fill.text, False))
    for twin, name in _unfilled_twins(patch).items():
        place = (module.find(name, twin.lineno)[1], twin.lineno)
        text = f"{module.code.header(twin)} ..."
        entries.append(_Entry(place, name.rpartition(".")[0], text, True))
    for owner, members in patch.members.items():
        place = (module.find(owner)[1], (module.classes[owner].end_lineno or 0) + 1)
        entries += [_Entry(place, owner, each.text, each.is_definition) for each in members]
    return entries


def _unfilled_twins(patch: ModulePatch) -> dict[FunctionNode, str]:
    """Return the other functions of a filled one's name. Their order shows which is which."""
    module = patch.module
    filled = {module.node(target): target.name for target in patch.fills}
    found = {}
    for stub, name in filled.items():
        for twin in module.twins(name, stub) if isinstance(stub, FunctionNode) else ():
            if twin not in filled:
                found[twin] = name
    return found
