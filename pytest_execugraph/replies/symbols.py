"""A reply's statements by the names that they provide, with later versions replacing earlier."""

import ast
from collections.abc import Iterable
from typing import NamedTuple

from pytest_execugraph.replies.fences import Block
from pytest_execugraph.replies.salvage import BrokenDefinition, Statement
from pytest_execugraph.source import syntax
from pytest_execugraph.source.imports import LAZY_ANNOTATIONS, Import, imports_of
from pytest_execugraph.source.scopes import bound, contains, own_scope, used
from pytest_execugraph.source.stdlib import BUILTINS
from pytest_execugraph.source.syntax import (
    ROLES,
    AssignmentNode,
    DefinitionNode,
    is_stand_in,
    last_name,
    role,
    root_name,
)
from pytest_execugraph.source.target_module import TargetModule
from pytest_execugraph.source.text.snippets import Snippet, snippets_of

_SETTINGS = {"setrecursionlimit", "set_int_max_str_digits"}
_CONSOLE = {"print", "input", "exit", "quit"}


class Binding(NamedTuple):
    """A definition or an assignment, inside the classes and functions that ``owners`` names."""

    snippet: Snippet
    owners: tuple[str, ...] = ()


class SymbolTable:
    """What a reply offers one module.

    - ``versions``: every binding of each name, in classes too, oldest first.
    - ``providers``: the statements that give each top-level name its final value: its latest
      definition, then those that set it up, such as ``memo[0] = 1``.
    - ``imports``: the imports by the name that they bind.
    - ``settings``: statements such as ``sys.setrecursionlimit(...)``, by what they set.
    - ``order``: where each snippet came in the reply.
    - ``broken``: the definitions that do not parse, each with its place in that order.
    - ``dropped``: whether some statement only tried the code out, or defined nothing.
    """

    def __init__(self, statements: list[Statement], module: TargetModule) -> None:
        self.statements = statements
        self.versions: dict[str, list[Binding]] = {}
        self.providers: dict[str, list[Snippet]] = {}
        self.imports: dict[str, list[Import]] = {}
        self.settings: dict[str, Snippet] = {}
        self.order: dict[Snippet, int] = {}
        self.broken: list[tuple[int, BrokenDefinition]] = []
        self.lazy_annotations = self.dropped = False
        self._module = module
        self._targets = module.target_names
        self._target_classes = {n.partition(".")[0] for n in self._targets} & module.classes.keys()
        self._defined_targets: set[str] = set()  # as top-level functions or classes
        self._defining_blocks: set[Block] = set()  # the others are likely to be examples
        self._bound_in: dict[str, Block] = {}
        self._changed_by: dict[Snippet, set[str]] = {}
        for each in statements:
            if isinstance(each.content, Snippet) and isinstance(each.content.node, DefinitionNode):
                self._defining_blocks.add(each.block)
                self._defined_targets |= {each.content.node.name} & self._targets
        for each in statements:
            if isinstance(each.content, BrokenDefinition):
                self.broken.append((len(self.order), each.content))
            else:
                self._add_top_level(each.content, each.block)

    def members(self, owner: str, name: str) -> list[Snippet]:
        """Return the latest member of a class with its setter, or else a method with no class."""
        versions = self.versions.get(name, [])
        found = [snippet for snippet, owners in versions if owners[-1:] == (owner,)]
        if not found:
            loose = (each for each, owners in versions if not owners)
            found = [each for each in loose if syntax.is_method(each.node)]
        latest = {role(each.node): each for each in found if role(each.node) != "overload"}
        return list(latest.values())

    def add_statement(
        self, snippet: Snippet, owners: tuple[str, ...], names: Iterable[str] = ()
    ) -> None:
        """Add a statement that is known to be wanted. It provides what it binds, and ``names``."""
        self._record(snippet, owners)
        if setting := _setting(snippet.node):
            self.settings[setting] = snippet
        elif not owners:
            for name in bound([snippet.node]).union(names):
                self.providers.setdefault(name, []).append(snippet)

    def add_import(self, entry: Import) -> None:
        """Add an import. It replaces earlier ones of its name, unless they can stand together."""
        self.lazy_annotations |= entry == LAZY_ANNOTATIONS
        adds_up = entry.is_plain or entry.name == "*"
        earlier = self.imports.get(entry.alias, []) if adds_up else []
        self.imports[entry.alias] = [*earlier, entry]

    def update(self, newer: "SymbolTable") -> None:
        """Take another table's version of every name, unless it only stands in for the real one."""
        for name in newer.imports.keys() - self._targets:
            self.providers.pop(name, None)
        for name, providers in newer.providers.items():
            if name not in self.providers or not all(is_stand_in(each.node) for each in providers):
                self.providers[name] = providers
        for name, versions in newer.versions.items():
            older = self.versions.get(name, [])
            known = {each.owners for each in older}
            real = [v for v in versions if v.owners not in known or not is_stand_in(v.snippet.node)]
            self.versions[name] = older + real
        offset = len(self.order)
        self.order |= {snippet: offset + place for snippet, place in newer.order.items()}
        self.broken = [(offset + place, broken) for place, broken in newer.broken]
        self.imports |= newer.imports
        self.settings |= newer.settings
        self.lazy_annotations |= newer.lazy_annotations
        self.dropped = newer.dropped

    def _record(self, snippet: Snippet, owners: tuple[str, ...]) -> None:
        """Note a statement's place, and the versions that it and its members are."""
        node = snippet.node
        self.order[snippet] = len(self.order)
        if isinstance(node, DefinitionNode | AssignmentNode) or syntax.alias_name(node):
            for name in bound([node]):
                self.versions.setdefault(name, []).append(Binding(snippet, owners))
        if isinstance(node, ast.ClassDef):
            for member in snippets_of(snippet.code, node.body, node.lineno):
                self._record(member, (*owners, node.name))
        elif isinstance(node, syntax.FunctionNode) and node.name in self._module.outer_names:
            for inner in syntax.walk_statements(node.body):
                if isinstance(inner, DefinitionNode):
                    self._record(Snippet(snippet.code, inner, node.lineno), (*owners, node.name))
        elif not isinstance(node, DefinitionNode) and not syntax.is_main_guard(node):
            # What is defined under `if` or `try` may be a target, which is under the same.
            for inner in syntax.walk_statements([node]):
                if isinstance(inner, DefinitionNode):
                    self._record(Snippet(snippet.code, inner, node.lineno), owners)

    def _add_top_level(self, snippet: Snippet, block: Block) -> None:
        node = snippet.node
        if isinstance(node, syntax.ImportNode):
            for entry in imports_of(node):
                self.add_import(entry)
            return
        self._record(snippet, ())
        if role(node) == "overload":
            return
        if syntax.is_main_guard(node) or isinstance(node, ast.Delete):
            self._drop(node)
        elif setting := _setting(node):
            self.settings[setting] = snippet
        elif not (isinstance(node, ast.AnnAssign) and node.value is None):
            self._add_provider(snippet, block)

    def _add_provider(self, snippet: Snippet, block: Block) -> None:
        """File a statement under the names that it binds or changes."""
        node = snippet.node
        names, reads = bound([node]), snippet.eager_uses
        is_example = self._is_example(node, reads)
        if is_example and reads & _CONSOLE and not isinstance(node, ast.Try):
            names = set()
        elif not snippet.is_definition and self._defined_targets & self.providers.keys():
            # An example's `list = [1, 2]` would break the function above it.
            names -= BUILTINS - self._targets
        for name in sorted(names):
            is_target = name in self._targets
            if name not in self.providers:
                self.providers[name] = [snippet]
            elif snippet.is_definition or syntax.alias_name(node):
                self._replace(name, snippet)
            elif is_example or not (is_target or block in self._defining_blocks):
                continue
            elif is_target and isinstance(node, AssignmentNode) and name not in reads:
                self._replace(name, snippet)
            elif self._bound_in[name] is block or name in reads or isinstance(node, ast.AugAssign):
                self.providers[name].append(snippet)  # it builds on the value so far
            else:
                self.providers[name] = [snippet]
            self._bound_in[name] = block
        if is_example or not names:
            self._drop(node)
        if not is_example:
            for name in sorted(self._changed_in_place(node, reads) - names):
                if self._bound_in.get(name) is block:
                    self.providers[name].append(snippet)

    def _drop(self, node: ast.stmt) -> None:
        """Note that a statement is left out, unless it only repeats the module."""
        self.dropped = self.dropped or not self._module.has(node)

    def _replace(self, name: str, snippet: Snippet) -> None:
        if not is_stand_in(snippet.node):
            self.providers[name] = [snippet]

    def _is_example(self, node: ast.stmt, reads: set[str]) -> bool:
        """Return True if a statement tries the code out, as opposed to setting it up."""
        if isinstance(node, DefinitionNode):
            return False
        if reads & _CONSOLE or contains([node], ast.Assert):
            return True
        if isinstance(node, ast.Assign):
            # "Stock.EMPTY = Stock()" and "fib = memoize(fib)" belong to the definition.
            if all(root_name(each) in self._defined_targets for each in node.targets):
                return False
        elif isinstance(node, ast.Expr) and reads & self._defined_targets:
            return True
        called = {root_name(each) for each in own_scope([node]) if isinstance(each, ast.Call)}
        return bool(called & (self._defined_targets | self._target_classes))

    def _changed_in_place(self, node: ast.stmt, reads: set[str]) -> set[str]:
        """Return the names whose values a statement may change, itself or through a helper."""
        if isinstance(node, DefinitionNode):
            changed = {root_name(each) for each in node.decorator_list if last_name(each) in ROLES}
        else:
            changed = _mutated(own_scope([node]))
        providers = {name: self.providers[name][0] for name in reads & self.providers.keys()}
        helpers = {n: s for n, s in providers.items() if isinstance(s.node, syntax.FunctionNode)}
        if isinstance(node, ast.Expr):  # passing a function to another does not change it
            changed -= helpers.keys()
        if not isinstance(node, AssignmentNode):
            for helper in helpers.values():
                if helper not in self._changed_by:
                    self._changed_by[helper] = _mutated(ast.walk(helper.node)) & used([helper.node])
                changed |= self._changed_by[helper] - self._defined_targets
        return changed


def _setting(node: ast.stmt) -> str:
    """Return which of the interpreter's or ``decimal``'s settings a statement makes, or ""."""
    match node:
        case ast.Expr(value) if last_name(value) in _SETTINGS:
            return last_name(value)
        case ast.Assign([ast.Attribute(context, name), *_]) if last_name(context) == "getcontext":
            return name
    return ""


def _mutated(nodes: Iterable[ast.AST]) -> set[str]:
    """Return the names that are stored into, declared global, or used in a call for its effect."""
    changed = set()
    for node in nodes:
        if isinstance(node, ast.Attribute | ast.Subscript) and not isinstance(node.ctx, ast.Load):
            changed.add(root_name(node))
        elif isinstance(node, ast.Global):
            changed.update(node.names)
        elif isinstance(node, ast.Expr) and isinstance(node.value, ast.Call):
            changed.update(each.id for each in node.value.args[:1] if isinstance(each, ast.Name))
            if isinstance(node.value.func, ast.Attribute):
                changed.add(root_name(node.value.func))
    return changed
