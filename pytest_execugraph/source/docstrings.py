"""The docstrings and headers that say what a problem's targets must do."""

import ast
from collections.abc import Iterator, Sequence

from pytest_execugraph.base.problem import Module
from pytest_execugraph.source.syntax import DefinitionNode, parameter_defaults, parameter_names
from pytest_execugraph.source.target_module import read_module
from pytest_execugraph.source.text.type_parameters import type_brackets


def docstrings_of(modules: Sequence[Module]) -> dict[str, str]:
    """Return the docstrings for each target, by ``module:name``.

    Those of a method include its class's, and those of a class its members'.

    Headers are under ``module:name:header``. Stored code repeats them, and what it has beyond a
    stub's header is added, so it would put back a decorator that the user has since removed.
    """
    found = {}
    for module in modules:
        body = read_module(module).body
        for target in module.targets:
            key, nodes = (
                f"{target.module}:{target.name}",
                list(_along(body, target.name.split("."))),
            )
            found[key] = "\n".join(filter(None, map(ast.get_docstring, nodes)))
            found[f"{key}:header"] = "\n".join(map(_header, nodes))
    return found


def _along(body: Sequence[ast.AST], path: Sequence[str]) -> Iterator[DefinitionNode]:
    """Yield the definitions on ``path``, and all that lie beyond its end."""
    for node in body:
        if not isinstance(node, DefinitionNode):
            yield from _along(list(ast.iter_child_nodes(node)), path)
        elif not path or node.name == path[0]:
            yield node
            yield from _along(node.body, path[1:])


def _header(node: DefinitionNode) -> str:
    """Describe the parts of a header that can be gained. Parameters may be renamed freely."""
    parts = [f"@{ast.unparse(each)}" for each in node.decorator_list]
    if isinstance(node, ast.ClassDef):
        parts += [ast.unparse(each) for each in (*node.bases, *node.keywords)]
    else:
        defaults = parameter_defaults(node)
        parts += ["optional" if name in defaults else "required" for name in parameter_names(node)]
    return f"{node.name}{type_brackets(node)}: {' '.join(parts)}"
