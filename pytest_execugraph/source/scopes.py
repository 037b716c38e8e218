"""Which names code binds and uses, by Python's rules of scope."""

import ast
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from pytest_execugraph.source import syntax
from pytest_execugraph.source.imports import imports_of
from pytest_execugraph.source.syntax import DefinitionNode, FunctionNode, ImportNode

_Comprehension = ast.ListComp | ast.SetComp | ast.DictComp | ast.GeneratorExp


class NameUse(NamedTuple):
    """A name that no inner scope claims. An ``eager`` one is looked up as the statement runs."""

    node: ast.Name
    eager: bool


def own_scope(nodes: Iterable[ast.AST]) -> Iterator[ast.AST]:
    """Yield every node that is not inside a further function or class."""
    stack = list(nodes)
    while stack:
        node = stack.pop()
        yield node
        if isinstance(node, ast.comprehension):  # its variable is its own
            stack += [node.iter, *node.ifs]
        elif not isinstance(node, DefinitionNode | ast.Lambda):
            stack += ast.iter_child_nodes(node)


def contains(nodes: Iterable[ast.AST], *kinds: type[ast.AST]) -> bool:
    """Return True if the nodes' own scope has a node of any of these kinds."""
    return any(isinstance(node, kinds) for node in own_scope(nodes))


def bound(nodes: Iterable[ast.AST]) -> set[str]:
    """Return the names that statements bind in their own scope."""
    names, outer = set(), set()
    for node in own_scope(nodes):
        if isinstance(node, ast.Name) and not isinstance(node.ctx, ast.Load):
            names.add(node.id)
        elif isinstance(node, ImportNode):
            names.update(entry.alias for entry in imports_of(node))
        elif isinstance(node, ast.Global | ast.Nonlocal):
            outer.update(node.names)
        elif isinstance(node, DefinitionNode | ast.ExceptHandler | ast.MatchAs | ast.MatchStar):
            names.add(node.name or "")
        elif isinstance(node, ast.MatchMapping):
            names.add(node.rest or "")
    return names - outer - {"", "*"}


def free_uses(nodes: Iterable[ast.AST]) -> Iterator[NameUse]:
    """Yield each occurrence of a name that belongs to the scope around the nodes, or beyond."""
    nothing: frozenset[str] = frozenset()
    # Each entry: a node, the locals of the functions around it, those of its class, eagerness.
    stack = [(node, nothing, nothing, True) for node in nodes]
    while stack:
        node, local, members, eager = stack.pop()
        if isinstance(node, ast.Name):
            if node.id not in local and node.id not in members:
                yield NameUse(node, eager)
            continue
        outer: Iterable[ast.AST | None]  # the children that run in the node's own surroundings
        surroundings = local
        if generics := syntax.type_parameters(node):
            # They have a scope of their own, and their bounds are evaluated only on demand.
            local = local.union(generics)
            stack += [(each, local, members, False) for each in generics.values()]
        stack += [(d, surroundings, members, eager) for d in getattr(node, "decorator_list", ())]
        if isinstance(node, FunctionNode | ast.Lambda):
            body: Sequence[ast.AST] = [node.body] if isinstance(node, ast.Lambda) else node.body
            inner = local | bound(body) | {each.arg for each in syntax.parameter_nodes(node.args)}
            stack += [(child, inner, nothing, False) for child in body]
            outer = [node.args, getattr(node, "returns", None)]
        elif isinstance(node, ast.ClassDef):
            own = frozenset(bound(node.body))
            earlier: set[str] = set()
            for child in node.body:
                # In "LOW = LOW" or "def date(self) -> date", the class reads the outer name.
                outside = (_read_at_once(child) & own) - earlier
                stack.append((child, local, own - outside if outside else own, eager))
                earlier |= bound([child])
            outer = [*node.bases, *node.keywords]
        elif syntax.alias_name(node):
            name, *_, value = ast.iter_child_nodes(node)
            stack.append((value, local, members, False))
            outer = [name]
        elif isinstance(node, _Comprehension):
            inner = local | bound(each.target for each in node.generators)
            first = node.generators[0]
            children = [child for child in ast.iter_child_nodes(node) if child is not first]
            stack += [(child, inner, nothing, eager) for child in [*children, *first.ifs]]
            outer = [first.iter]
        else:
            outer = ast.iter_child_nodes(node)
        stack += [(child, local, members, eager) for child in outer if child]


def _read_at_once(node: ast.AST) -> set[str]:
    """Return the names that a class's member reads while the class is being built."""
    parts = [node.args, *filter(None, [node.returns])] if isinstance(node, FunctionNode) else [node]
    names = (each for each in own_scope(parts) if isinstance(each, ast.Name))
    return {name.id for name in names if isinstance(name.ctx, ast.Load)}


def used(nodes: Iterable[ast.AST]) -> set[str]:
    """Return the outer names that code reads, or that its functions set through ``global``."""
    uses = free_uses(nodes)
    return {node.id for node, eager in uses if not eager or isinstance(node.ctx, ast.Load)}


def used_eagerly(nodes: Iterable[ast.AST]) -> set[str]:
    """Return the outer names that statements read as they run, and not only when called."""
    return {node.id for node, eager in free_uses(nodes) if eager and isinstance(node.ctx, ast.Load)}


def stored_attributes(node: ast.AST) -> set[str]:
    """Return the attributes that are assigned anywhere inside a node, on any object."""
    attributes = (each for each in ast.walk(node) if isinstance(each, ast.Attribute))
    return {each.attr for each in attributes if isinstance(each.ctx, ast.Store)}


def annotations(node: ast.stmt) -> list[ast.expr]:
    """Return the annotations that are evaluated when a statement runs, unless it postpones them."""
    return [getattr(holder, field) for holder, field in annotation_slots(node)]


def annotation_slots(node: ast.stmt) -> Iterator[tuple[ast.AST, str]]:
    """Yield the node and the field that hold each of a statement's ``annotations``."""
    if isinstance(node, ast.ClassDef):
        for member in node.body:
            yield from annotation_slots(member)
    elif isinstance(node, FunctionNode):
        parameters = syntax.parameter_nodes(node.args)
        yield from ((each, "annotation") for each in parameters if each.annotation)
        if node.returns:
            yield node, "returns"
    elif isinstance(node, ast.AnnAssign):
        yield node, "annotation"


def quoted_names(node: ast.stmt) -> set[str]:
    """Return the names in those of a statement's annotations that are a string."""
    found = set()
    for each in annotations(node):
        if isinstance(each, ast.Constant) and isinstance(each.value, str):
            with suppress(SyntaxError):
                found |= used(syntax.parse(each.value).body)
    return found.difference(*map(syntax.type_parameters, ast.walk(node))) if found else found
