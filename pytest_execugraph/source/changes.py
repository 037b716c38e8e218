"""Compares two versions of a module, definition by definition."""

import ast
from collections import defaultdict
from collections.abc import Iterator, Sequence

from pytest_execugraph.source.scopes import bound
from pytest_execugraph.source.syntax import (
    AssignmentNode,
    DefinitionNode,
    FunctionNode,
    ImportNode,
    alias_name,
    parse,
    type_parameters,
    walk_definitions,
)


def code_by_name(text: str) -> dict[str, str]:
    """Return the code of each function, method, class and module-level value, in normal form.

    A class is its header and what it holds beside definitions. All other statements of the module,
    imports aside, are under the name "".
    """
    found: dict[str, str] = defaultdict(str)
    for name, node in _named(parse(text).body, ""):
        found[name] += ast.unparse(node) + "\n"
    return dict(found)


def changed_names(before: str, after: str) -> list[str]:
    """Return the names, as ``code_by_name`` has them, of what is changed, added or removed."""
    old, new = code_by_name(before), code_by_name(after)
    names = [name for name in {**new, **old} if old.get(name) != new.get(name)]
    # A class that comes or goes as a whole stands for its members.
    whole = tuple(f"{name}." for name in names if (name in old) != (name in new))
    return [name for name in names if not name.startswith(whole)]


def functions_by_name(text: str) -> dict[str, list[FunctionNode]]:
    """Return the functions at any depth. A name has several if, say, a property has a setter."""
    found = defaultdict(list)
    for name, node in walk_definitions(parse(text).body):
        if isinstance(node, FunctionNode):
            found[name].append(node)
    return dict(found)


def _named(body: Sequence[ast.stmt], owner: str) -> Iterator[tuple[str, ast.AST]]:
    """Yield the parts of a module or of the class ``owner``, each with the name it counts for."""
    prefix = owner and f"{owner}."
    for node in body:
        if isinstance(node, ast.ClassDef):
            header = [ast.Name(node.name), *node.decorator_list, *node.bases, *node.keywords]
            header += type_parameters(node).values()
            yield from ((prefix + node.name, part) for part in header)
            yield from _named(node.body, prefix + node.name)
        elif isinstance(node, DefinitionNode):
            yield prefix + node.name, node
        elif (isinstance(node, AssignmentNode) or alias_name(node)) and not owner:
            yield min(bound([node]), default=""), node
        elif not isinstance(node, ImportNode):
            yield owner, node
