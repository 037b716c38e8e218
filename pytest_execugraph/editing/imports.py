"""Writes new imports as statements, and places them among a module's own as isort would."""

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from pytest_execugraph.editing.spacing import after_statement
from pytest_execugraph.editing.text_changes import TextChange
from pytest_execugraph.source.imports import Import, imports_of, is_standard
from pytest_execugraph.source.syntax import DefinitionNode, ImportNode, split_docstring
from pytest_execugraph.source.target_module import TargetModule
from pytest_execugraph.source.text.indentation import UNIT

WIDTH = 88


class _SortKey(NamedTuple):
    group: int  # 0 for `__future__`, 1 for the standard library, 2 for the rest
    is_from: bool
    module: str


_Statements = list[tuple[_SortKey, str]]


def as_statements(entries: Iterable[Import]) -> _Statements:
    """Return import statements in the usual order, with one ``from`` for each module."""
    found = set()
    names = defaultdict(set)
    for entry in entries:
        if entry.name is None:
            found.add((_sort_key(entry), str(entry)))
        else:
            names[entry.module].add(str(entry).partition(" import ")[2])
    for module, imported in names.items():
        text = f"from {module} import {', '.join(sorted(imported))}"
        if len(text) > WIDTH:
            listed = "".join(f"{UNIT}{name},\n" for name in sorted(imported))
            text = f"from {module} import (\n{listed})"
        found.add((_sort_key(Import(module, "")), text))
    return sorted(found)


def join_groups(statements: _Statements) -> str:
    """Join sorted statements, with a blank line between the standard library's and the others."""
    groups = defaultdict(list)
    for key, text in statements:
        groups[key.group].append(text)
    return "\n\n".join(map("\n".join, groups.values()))


def place(
    entries: Iterable[Import], module: TargetModule, before: int
) -> tuple[list[TextChange], int, str]:
    """Return changes that set imports beside their like, ahead of the position ``before``.

    Those that belong after all of the module's own are returned too: a position, and the text.
    """
    own: dict[int, _SortKey] = {}  # the imports at the top, by position
    star = len(module.body)
    for position, node in enumerate(module.body[:before]):
        if isinstance(node, DefinitionNode):
            break
        if isinstance(node, ImportNode):
            own[position] = _sort_key(imports_of(node)[0])
            star = min(star, position) if node.names[0].name == "*" else star

    changes, last = [], []
    new_groups = defaultdict(list)  # by the position that they go above
    for key, text in as_statements(entries):
        text = text.replace(f"\n{UNIT}", f"\n{module.unit}")
        # Ahead of a star import, a new name cannot replace one that the star brings.
        alike = [at for at in own if own[at].group == key.group and at <= star]
        if earlier := [at for at in alike if own[at] <= key and at < star]:
            changes.append(after_statement(module, earlier[-1], "\n" + text))
        elif alike:
            changes.append(_above(module, alike[0], text + "\n"))
        elif later := [at for at in own if own[at].group > key.group or at == star]:
            new_groups[later[0]].append((key, text))
        else:
            last.append((key, text))
    changes += [_above(module, at, join_groups(group) + "\n\n") for at, group in new_groups.items()]
    has_docstring = split_docstring(module.code.tree)[0] is not None
    return changes, max(own) + 1 if own else int(has_docstring), join_groups(last)


def _above(module: TargetModule, position: int, text: str) -> TextChange:
    """Insert text above a top-level statement, or after it if it shares a line with the last."""
    code, node = module.code, module.body[position]
    if position and code.follows(code.end(module.body[position - 1]), node):
        return after_statement(module, position, "\n" + text.rstrip())
    return TextChange.insert(code.starts[node.lineno - 1], text)


def _sort_key(entry: Import) -> _SortKey:
    group = 0 if entry.module == "__future__" else 1 if is_standard(entry.module) else 2
    name = entry.module.lower()
    # Relative imports come last.
    return _SortKey(group, entry.name is not None, f"~{name[1:]}" if name[:1] == "." else name)
