"""Reconciles the type parameters of a reply's definitions with those of the user's."""

import ast
from collections.abc import Container

from pytest_execugraph.source.syntax import DefinitionNode, type_parameters, walk_definitions
from pytest_execugraph.source.target_module import TargetModule
from pytest_execugraph.source.text.snippets import Snippet
from pytest_execugraph.source.text.type_parameters import (
    generic_base,
    type_variables,
    with_type_names,
)


def with_own_type_names(snippet: Snippet, module: TargetModule) -> Snippet:
    """Return a statement whose definitions call their type parameters as the user's do."""
    for index, (name, node) in enumerate(walk_definitions([snippet.node])):
        if not type_parameters(node):
            continue
        # A method may have come without its class.
        found = [own for each, own in module.all_definitions if f".{each}".endswith(f".{name}")]
        own = module.definitions(name) or found
        if own and type_variables(own[-1]) not in ([], list(type_parameters(node))):
            # Each renaming moves the text, so the definition is looked up anew.
            snippet = Snippet.of(snippet.text)
            _, node = list(walk_definitions([snippet.node]))[index]
            snippet = Snippet.of(with_type_names(snippet.code, node, own[-1]))
    return snippet


def new_type_parameters(
    node: ast.stmt, stub: DefinitionNode, known: Container[str]
) -> dict[str, str]:
    """Return the text of each type parameter that only the reply's header has, by its name.

    ``known`` are the names that the stub can see already, which a parameter would hide.
    """
    if generic_base(stub):
        return {}
    own = type_parameters(stub)
    theirs = type_parameters(node).items()
    return {name: ast.unparse(each) for name, each in theirs if not (name in own or name in known)}
