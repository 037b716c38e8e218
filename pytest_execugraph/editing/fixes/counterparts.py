"""Finds the statement of the user's that one of a reply's is a new version of."""

import ast
import re
from collections import defaultdict
from collections.abc import Container, Hashable, Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple

from pytest_execugraph.editing.fixes.alignment import likeness, shape
from pytest_execugraph.source import syntax
from pytest_execugraph.source.scopes import bound, used, used_eagerly
from pytest_execugraph.source.syntax import AssignmentNode, DefinitionNode, FunctionNode
from pytest_execugraph.source.target_module import TargetModule
from pytest_execugraph.source.text.rewriting import rename
from pytest_execugraph.source.text.snippets import Snippet

# Added to the likeness, from 0 to 1, of a version that is a target or part of one.
_TARGET_BONUS = 0.5
_WORDS_COMPARED = 400
_VERSION_AFFIX = re.compile(r"^(?:fixed|corrected)_|_(?:fixed|corrected|correct)$")


class Counterpart(NamedTuple):
    """A statement of a module, inside the class or function that ``owner`` names, if any."""

    module: TargetModule
    owner: str
    node: ast.stmt

    @property
    def names(self) -> list[str]:
        """The qualified names that it binds."""
        return [f"{self.owner}.{name}".lstrip(".") for name in sorted(bound([self.node]))]

    @property
    def is_in_target(self) -> bool:
        names = [f"{name}." for name in (*self.names, self.owner)]
        targets = self.module.target_names
        return any(name.startswith(f"{target}.") for name in names for target in targets)


def at_top_level(
    snippet: Snippet, modules: Sequence[TargetModule], taken: Container[ast.stmt]
) -> Counterpart | None:
    """Return the counterpart of an outermost statement of a reply, which may lack its class."""
    node = snippet.node
    identity = _identity(node)
    found = [each for module in modules for each in _by_identity(module).get(identity, ())]
    top = [each for each in found if not each.owner]
    inner = [each for each in found if each.owner and _may_come_alone(snippet, each)]
    # A method and a function may have one name.
    if syntax.is_method(node) or snippet.code.indent(node):
        return best(snippet, inner, taken) or best(snippet, top, taken)
    return best(snippet, top, taken) or best(snippet, inner, taken)


def with_name_restored(snippet: Snippet, modules: Sequence[TargetModule]) -> Snippet:
    """Return a function such as ``gcd_fixed`` under the name of the one that it is to replace."""
    name = snippet.node.name if isinstance(snippet.node, FunctionNode) else ""
    own = _VERSION_AFFIX.sub("", name)
    is_wanted = any(name in each.names or name in each.target_names for each in modules)
    if own == name or is_wanted or not any(own in each.target_names for each in modules):
        return snippet
    return snippet if own in used([snippet.node]) else rename(snippet, {name: own}, scope="module")


def registries(node: ast.stmt) -> set[str]:
    """Return the objects whose methods decorate a definition: ``router`` for ``@router.get()``."""
    functions = [getattr(each, "func", each) for each in getattr(node, "decorator_list", ())]
    return {syntax.root_name(each) for each in functions if isinstance(each, ast.Attribute)}


def members_of(module: TargetModule, owner: str, body: Iterable[ast.stmt]) -> list[Counterpart]:
    """Return the statements of a scope, those under ``if`` and the like included."""
    statements = syntax.walk_statements(each for each in body if not syntax.is_main_guard(each))
    return [Counterpart(module, owner, node) for node in statements]


def best(
    snippet: Snippet, options: Sequence[Counterpart], taken: Container[ast.stmt]
) -> Counterpart | None:
    """Return the option that a statement is a version of. Those already ``taken`` come last."""
    node, identity = snippet.node, _identity(snippet.node)
    found = [each for each in options if _is_version(node, identity, each.node)]
    if len(found) < 2:
        return found[0] if found else None
    words = _words(snippet.code.source(node))
    reads = used([node]) - bound([node])
    is_property = any(syntax.role(each.node) == "setter" for each in found)

    def rank(each: Counterpart) -> tuple[bool, bool, float]:
        alike = likeness(words, _words(each.module.code.source(each.node)))
        # A setter that has lost its decorator is known by its parameters.
        alike += is_property and _parameters(each.node) == _parameters(node)
        alike += (syntax.role(each.node) == syntax.role(node)) / 2
        # Of namesakes in several modules, the one beside what it is made from.
        alike += any(each.module.definitions(name) for name in reads)
        is_copy = shape(each.node) == shape(node)
        return each.node not in taken, is_copy, alike + _TARGET_BONUS * each.is_in_target

    # Of equals, the last is the one that counts when the module runs.
    return max(reversed(found), key=rank)


def _parameters(node: ast.stmt) -> int:
    return len(syntax.parameter_names(node)) if isinstance(node, FunctionNode) else 0


def _words(source: str) -> list[str]:
    return re.findall(r"\w+", source)[:_WORDS_COMPARED]


@lru_cache(maxsize=64)  # Each statement of each reply asks.
def _by_identity(module: TargetModule) -> dict[Hashable, list[Counterpart]]:
    """Return the statements of a module and of its classes, and its inner definitions."""
    found = defaultdict(list)
    for name, node in [("", module.code.tree), *module.all_definitions]:
        for each in members_of(module, name, node.body):
            if not isinstance(node, FunctionNode) or isinstance(each.node, DefinitionNode):
                found[_identity(each.node)].append(each)
    return found


def _may_come_alone(snippet: Snippet, inner: Counterpart) -> bool:
    """Return True if an outermost statement could be meant for the inside of a definition."""
    node, own = snippet.node, inner.node
    if isinstance(node, FunctionNode) and isinstance(own, FunctionNode):
        if inner.owner in inner.module.classes:
            return syntax.is_method(node) or "staticmethod" in syntax.decorator_names(own)
        is_alike = syntax.parameter_names(node) == syntax.parameter_names(own)
        return inner.is_in_target or is_alike or bool(own.decorator_list)
    holds_target = any(name.startswith(f"{inner.owner}.") for name in inner.module.target_names)
    return inner.is_in_target or holds_target or bool(snippet.code.indent(node))


def _is_version(node: ast.stmt, identity: Hashable, own: ast.stmt) -> bool:
    if isinstance(node, DefinitionNode):
        if not (isinstance(own, DefinitionNode) and node.name == own.name):
            # A function may take the place of `double = lambda x: 2 * x`.
            return isinstance(own, AssignmentNode) and identity == _identity(own)
        role = syntax.role(node)
        if role in ("register", "overload") or syntax.role(own) == "overload":
            return shape([node.decorator_list, getattr(node, "args", None)]) == shape(
                [own.decorator_list, getattr(own, "args", None)]
            )
        return not role or role == syntax.role(own)
    if isinstance(own, DefinitionNode):
        return False
    return identity == _identity(own)


def _identity(node: ast.stmt) -> Hashable:
    """Return what all the versions of a statement have in common."""
    if alias := syntax.alias_name(node):
        return (alias,)
    match node:
        case ast.FunctionDef(name) | ast.AsyncFunctionDef(name) | ast.ClassDef(name):
            return (name,)
        case ast.Assign([target, *_], value) | ast.AnnAssign(target, _, value):
            names = tuple(sorted(bound([node])))
            # `paths = paths + [...]` and `f = cache(f)` build on the definition.
            if value and used_eagerly([value]).intersection(names):
                return names, shape(value)
            return names or shape(target)
        case ast.AugAssign(target, _, ast.List([first, *_])):
            return shape(target), _leading(first)
        case ast.Expr(ast.Call() as call):
            return _leading(call)
        case ast.If(test) | ast.While(test):
            return type(node).__name__, shape(test)
        case ast.For(target, iterable):
            return shape([target, iterable])
        case ast.Try():
            return type(node), *sorted(bound([node]))
    return shape(node)


def _leading(value: ast.expr) -> Hashable:
    """Return a call's function and first argument, which say what it registers."""
    return shape([value.func, *value.args[:1]] if isinstance(value, ast.Call) else value)
