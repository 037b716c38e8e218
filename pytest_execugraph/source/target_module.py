"""A file that is to be edited: what it has already, and where its targets are."""

import ast
from dataclasses import replace
from functools import cached_property, lru_cache

from pytest_execugraph.base.errors import UnusableReplyError
from pytest_execugraph.base.problem import Module, Target
from pytest_execugraph.source import syntax
from pytest_execugraph.source.imports import Import, imports_of
from pytest_execugraph.source.scopes import bound, stored_attributes, used
from pytest_execugraph.source.stdlib import BUILTINS
from pytest_execugraph.source.syntax import AssignmentNode, DefinitionNode, FunctionNode, ImportNode
from pytest_execugraph.source.text.encoding import decode
from pytest_execugraph.source.text.indentation import UNIT
from pytest_execugraph.source.text.snippets import ParsedCode


class TargetModule:
    """The whole tree of a file with targets. It is shared, so nothing may change it.

    A *position* is the index of a top-level statement in ``body``.

    - ``names``: for each name that exists after an import, the first position that binds it.
    - ``imports``: the imports that run, by the name that they bind.
    - ``typing_only``: the names that are bound under ``if TYPE_CHECKING``.
    - ``classes``: every class by its qualified name, such as ``Outer.Inner``.
    - ``outer_functions``: the functions that have a target inside, by their qualified names. No
      other function is looked into.
    """

    def __init__(self, file: Module) -> None:
        self.file = file
        self.targets = file.targets
        self.target_names = {target.name for target in file.targets}
        try:
            self.code = _parsed(file.original or b"")
        except (SyntaxError, UnicodeError) as error:
            raise UnusableReplyError(
                f"{file.path.name} is not valid Python ({error}), so no code can go into it."
            ) from None
        self.body = self.code.tree.body
        self.names: dict[str, int] = {}
        self.imports: dict[str, list[Import]] = {}
        self.typing_only: set[str] = set()
        self.classes: dict[str, ast.ClassDef] = {}
        self.outer_functions: dict[str, FunctionNode] = {}
        self._owners = {name for target in file.targets for name in _path(owner_name(target))}
        self._definitions: dict[str, list[tuple[ast.stmt, int]]] = {}
        for position, node in enumerate(self.body):
            self._record_names(node, position)
            self._record_definitions([node], "", position)

    def _record_names(self, node: ast.stmt, position: int) -> None:
        running = [node]
        if isinstance(node, ast.If) and syntax.last_name(node.test) == "TYPE_CHECKING":
            self.typing_only |= bound(node.body)
            running = node.orelse
        elif isinstance(node, ast.If) and syntax.is_main_guard(node):
            running = node.orelse
        for name in bound(running):
            self.names.setdefault(name, position)
        for statement in syntax.walk_statements(running):
            if isinstance(statement, ImportNode):
                for entry in imports_of(statement):
                    self.imports.setdefault(entry.alias, []).append(entry)

    def _record_definitions(self, body: list[ast.stmt], prefix: str, position: int) -> None:
        for node in syntax.walk_statements(body):
            if isinstance(node, DefinitionNode | AssignmentNode):
                for name in bound([node]):
                    self._definitions.setdefault(prefix + name, []).append((node, position))
            if not isinstance(node, DefinitionNode):
                continue
            name = prefix + node.name
            if isinstance(node, ast.ClassDef):
                # Of a class that two branches define, new members go where the targets are.
                if not (name in self.classes and self._holds_a_target(self.classes[name])):
                    self.classes[name] = node
            elif name in self._owners:
                if name not in self.outer_functions or self._holds_a_target(node):
                    self.outer_functions[name] = node
            else:
                continue
            self._record_definitions(node.body, f"{name}.", position)

    def _holds_a_target(self, node: ast.stmt) -> bool:
        last = node.end_lineno or node.lineno
        return any(node.lineno < (target.line or 0) <= last for target in self.targets)

    def enclosing_names(self, owner: str) -> set[str]:
        """Return the outer functions' variables and the type parameters that a scope can see."""
        names: set[str] = set()
        for name in _path(owner):
            names.update(*map(syntax.type_parameters, self.definitions(name)))
        for name in filter(self.outer_functions.__contains__, _path(owner)):
            for node in self.definitions(name):
                if isinstance(node, FunctionNode) and self._holds_a_target(node):
                    names.update(bound(node.body), syntax.parameter_names(node))
        return names

    def class_around(self, name: str) -> str:
        """Return ``Stock`` for ``Shop.Stock.low``, and "" for a function that is no method."""
        owner = name.rpartition(".")[0]
        return "" if owner in self.outer_functions else owner.rpartition(".")[2]

    @cached_property
    def all_definitions(self) -> list[tuple[str, DefinitionNode]]:
        """The functions and classes at any depth, by their qualified names, outer ones first."""
        return list(syntax.walk_definitions(self.body))

    @cached_property
    def outer_names(self) -> set[str]:
        """The last part of the name of each of the ``outer_functions``."""
        return {node.name for node in self.outer_functions.values()}

    def node(self, target: Target) -> ast.stmt | None:
        """Return a target's statement, or None if the target is missing."""
        return None if target.kind == "missing" else self.find(target.name, target.line)[0]

    def find(self, name: str, line: int | None = None) -> tuple[ast.stmt, int]:
        """Return a name's definition on that line, or else its last, and the position it is in."""
        found = self._definitions.get(name)
        if not found:
            raise UnusableReplyError(
                f"`{name}` is not a definition in {self.file.path.name}, so it cannot be filled."
            )
        return next((each for each in found if each[0].lineno == line), found[-1])

    def definitions(self, name: str) -> list[ast.stmt]:
        """Return every statement that defines a qualified name, in the order of the file."""
        return [node for node, _ in self._definitions.get(name, [])]

    def twins(self, name: str, node: ast.stmt) -> list[FunctionNode]:
        """Return a name's functions that have this one's role, as under ``if`` and ``else``."""
        functions = (each for each in self.definitions(name) if isinstance(each, FunctionNode))
        return [each for each in functions if syntax.role(each) == syntax.role(node)]

    def is_stub(self, name: str) -> bool:
        """Return True if a name has only an empty body or placeholders, be it a target or not."""
        nodes = [node for node in self.definitions(name) if syntax.role(node) != "overload"]
        return bool(nodes) and all(
            syntax.is_stand_in(node) or syntax.only_sets_placeholders(node) for node in nodes
        )

    def takes_members(self, name: str) -> bool:
        """Return True for a class of the file, unless it is written whole, as or in a target."""
        is_target = any(f"{name}.".startswith(f"{each}.") for each in self.target_names)
        return name in self.classes and not is_target

    def members(self, name: str) -> set[str]:
        """Return the attributes of a class and its instances, with those of bases in this file."""
        found: set[str] = set()
        lineage = [self.classes[name]]
        for node in lineage:  # the list grows as bases are found
            found |= bound(node.body)
            for member in node.body:
                # What a placeholder sets is gone once that is filled.
                if not (syntax.only_sets_placeholders(member) and member in self._target_nodes):
                    found |= stored_attributes(member)
            bases = (self.classes.get(syntax.last_name(base)) for base in node.bases)
            lineage += [base for base in bases if base and base not in lineage]
        return found

    @cached_property
    def _target_nodes(self) -> set[ast.stmt | None]:
        return set(map(self.node, self.targets))

    @cached_property
    def used(self) -> set[str]:
        """The module-level and built-in names that the file's own code uses."""
        return used(self.body)

    def absolute_import(self, entry: Import) -> Import:
        """Return an import that stands in this file, with its leading dots resolved."""
        is_package = self.file.path.name == "__init__.py"
        return replace(entry, module=entry.absolute(self.file.name, is_package=is_package))

    def gets_by_star(self, name: str) -> bool:
        """Return True if the file uses an unbound name, which must be from its star import."""
        return "*" in self.imports and name in self.used and name not in BUILTINS

    def has(self, node: ast.stmt) -> bool:
        """Return True if the file has this very statement, but for what functions do inside."""
        return _outline(node) in self._statements

    @cached_property
    def _statements(self) -> set[object]:
        return set(map(_outline, self.body))

    @cached_property
    def unit(self) -> str:
        """One level of the file's indentation."""
        for node in self.body:
            if isinstance(node, DefinitionNode) and self.code.is_one_liner(node):
                continue
            if isinstance(node, DefinitionNode | ast.If | ast.For | ast.Try | ast.With):
                indent = self.code.indent(node.body[0])
                if indent:
                    return indent
        return UNIT

    def indentation(self, node: DefinitionNode) -> tuple[str, str]:
        """Return the indentation of a definition's body, and one level as it is written there."""
        outer = self.code.indent(node)
        if self.code.is_one_liner(node):
            return outer + self.unit, self.unit
        inner = self.code.indent(node.body[0])
        return inner, inner.removeprefix(outer)


def _path(name: str) -> list[str]:
    """Return ``a``, ``a.b`` and ``a.b.c`` for ``a.b.c``."""
    parts = name.split(".") if name else []
    return [".".join(parts[:depth]) for depth in range(1, len(parts) + 1)]


def _outline(tree: object) -> object:
    """Return a tree as nested tuples, without the bodies of its functions."""
    if isinstance(tree, list):
        return tuple(map(_outline, tree))
    if not isinstance(tree, ast.AST):
        return repr(tree)
    skipped = "body" if isinstance(tree, FunctionNode) else ""
    return type(tree), *(
        _outline(value) for name, value in ast.iter_fields(tree) if name != skipped
    )


@lru_cache(maxsize=64)
def _parsed(content: bytes) -> ParsedCode:
    """Parse a file once for all the sets of targets in it."""
    return ParsedCode(decode(content))


@lru_cache(maxsize=64)
def read_module(file: Module) -> TargetModule:
    """Parse a file once for all the attempts at its problem."""
    return TargetModule(file)


def short_name(target: Target) -> str:
    """Return ``low`` for ``Stock.low``."""
    return target.name.rpartition(".")[2]


def owner_name(target: Target) -> str:
    """Return ``Stock`` for ``Stock.low``, and "" for a target outside any class or function."""
    return target.name.rpartition(".")[0]
