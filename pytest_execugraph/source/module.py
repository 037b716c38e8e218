"""Any source file of the project, as a tree of definitions and what each refers to."""

import ast
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Literal

from pytest_execugraph.source import references as refs
from pytest_execugraph.source.imports import Import
from pytest_execugraph.source.secrets import mask_secrets
from pytest_execugraph.source.syntax import (
    AssignmentNode,
    DefinitionNode,
    FunctionNode,
    alias_name,
    is_literal,
    walk_statements,
)

Kind = Literal["function", "class", "variable", "statement"]


@dataclass(eq=False)
class Definition:
    """A statement at the top of a module, or a function or class within a class.

    Of what lies deeper, only possible stubs have one, and the scopes around those.
    The ``node`` of a working function may have lost its body. Use ``references`` or ``text``.
    """

    outline: "SourceModule"  # the file that it is in
    parent: "Definition | None"  # the class that it is in, or the function
    kind: Kind
    name: str  # "" for a mere statement
    node: ast.stmt
    references: refs.References
    # A class's functions and classes. A name has several if, say, a property has a setter.
    members: "dict[str, list[Definition]]" = field(default_factory=dict)
    # If it is nested: the outermost function or block, such as an `if`, that holds it.
    container: "Definition | None" = None

    @property
    def qualified(self) -> str:
        """The name within its module, such as ``Stock.low``."""
        return f"{self.parent.qualified}.{self.name}" if self.parent else self.name

    @property
    def top_level(self) -> "Definition":
        """The statement of the module that it is, or lies in."""
        return self.parent.top_level if self.parent else self

    @property
    def decorators(self) -> list[ast.expr]:
        return list(getattr(self.node, "decorator_list", ()))

    @cached_property
    def decorator_words(self) -> set[str]:
        """Every part of every decorator's dotted name."""
        return {word for decorator in self.decorators for word in refs.chain_of(decorator)}

    @property
    def bases(self) -> tuple[refs.Chain, ...]:
        return refs.bases_of(self.node)

    @property
    def first_line(self) -> int:
        return self.decorators[0].lineno if self.decorators else self.node.lineno

    @property
    def text(self) -> str:
        return self.outline.text(self.first_line, self.node.end_lineno or self.node.lineno)

    @property
    def masked_text(self) -> str:
        """The text with stars in place of secrets, for a prompt."""
        return self.outline.masked_text(self.first_line, self.node.end_lineno or self.node.lineno)

    def children(self) -> "list[Definition]":
        """Return a class's members as one list."""
        return [member for same_name in self.members.values() for member in same_name]


class SourceModule:
    """The outline of a file, light enough to keep for a whole project.

    For a file that is to be edited, ``TargetModule`` has the whole tree, with exact scopes.

    - ``content``: the file's bytes, or None for a namespace package.
    - ``folders``: where a package's submodules live.
    - ``top``: the top-level statements. ``definitions`` adds the members of classes.
    - ``members``: the top-level statements by the names that they bind, imports aside.
    - ``imports``: every import, with the definition that it stands in.
    - ``aliases`` and ``stars``: the top-level imports by the name they bind, and those of ``*``.
    """

    def __init__(
        self,
        name: str,
        path: Path,
        content: bytes | None,
        source: str,
        folders: tuple[Path, ...] = (),
    ) -> None:
        self.name = name
        self.path = path
        self.content = content
        self.folders = folders
        self.tree = ast.parse(source, str(path))
        self._lines = source.split("\n")
        self.top = [self._define(node, None) for node in self.tree.body]
        self.members: dict[str, list[Definition]] = {}
        for definition in self.top:
            named = definition.kind in ("function", "class")
            # An alias binds its type parameters only for itself.
            own = definition.name if named else alias_name(definition.node)
            for bound in [own] if own else definition.references.bound:
                self.members.setdefault(bound, []).append(definition)
        self.definitions = list(walk(self.top))
        self.imports: list[tuple[Import, Definition]] = []
        for definition in self.definitions:
            self.imports += [(entry, definition) for entry in definition.references.imports]
        at_top = [entry for entry, where in self.imports if where.kind == "statement"]
        self.aliases = {entry.alias: entry for entry in at_top}
        self.stars = [entry for entry in at_top if entry.name == "*"]

    @cached_property
    def nested(self) -> list[Definition]:
        """The possible stubs inside functions and blocks, which ``definitions`` does not have."""
        found: list[Definition] = []
        for each in self.definitions:
            if not each.references.may_hold_stubs:
                continue
            if isinstance(each.node, ast.ClassDef):
                for node in each.node.body:
                    if not isinstance(node, DefinitionNode):
                        block = self._define(node, each)
                        found += self._nested_in([node], each, block)
            elif isinstance(each.node, FunctionNode):
                found += self._nested_in(each.node.body, each, each)
            else:
                found += self._nested_in([each.node], None, each)
        return found

    def _nested_in(
        self, body: list[ast.stmt], parent: Definition | None, container: Definition
    ) -> Iterator[Definition]:
        """Yield the possible stubs in the scope ``parent``, and in the scopes within it."""
        for node in walk_statements(body):
            if isinstance(node, DefinitionNode):
                kind: Kind = "function" if isinstance(node, FunctionNode) else "class"
                references = refs.find_references(refs.children(node))
                inner = Definition(self, parent, kind, node.name, node, references, {}, container)
                if isinstance(node, FunctionNode) and refs.ends_like_a_stub(node):
                    yield inner
                if references.may_hold_stubs:
                    yield from self._nested_in(node.body, inner, container)

    def text(self, first: int, last: int) -> str:
        """Return the lines from ``first`` to ``last``, counted from 1."""
        return "\n".join(self._lines[first - 1 : last])

    def masked_text(self, first: int, last: int) -> str:
        """Like ``text``, with stars in place of secrets."""
        return "\n".join(self._masked_lines[first - 1 : last])

    @cached_property
    def _masked_lines(self) -> list[str]:
        return mask_secrets("\n".join(self._lines)).split("\n")

    def absolute(self, entry: Import) -> str:
        """Return the module that an import names, with leading dots resolved."""
        return entry.absolute(self.name, is_package=bool(self.folders))

    def _define(self, node: ast.stmt, parent: Definition | None) -> Definition:
        """Make the definition for a statement, and those of its members."""
        if isinstance(node, FunctionNode):
            references = refs.find_references(refs.children(node))
            if not references.may_hold_stubs:
                _drop_working_body(node)
            return Definition(self, parent, "function", node.name, node, references)
        if isinstance(node, ast.ClassDef):
            inner = [n for n in node.body if isinstance(n, DefinitionNode)]
            references = refs.find_references(n for n in refs.children(node) if n not in inner)
            owner = Definition(self, parent, "class", node.name, node, references)
            for member in inner:
                owner.members.setdefault(member.name, []).append(self._define(member, owner))
            return owner
        references = refs.find_references([node])
        if isinstance(node, AssignmentNode):
            target = node.targets[0] if isinstance(node, ast.Assign) else node.target
            if isinstance(target, ast.Name) and not references.imports:
                return Definition(self, parent, "variable", target.id, node, references)
        return Definition(self, parent, "statement", "", node, references)


def _drop_working_body(function: FunctionNode) -> None:
    """Keep only the docstring and where the body starts: ``references`` has the rest.

    Bodies are most of a tree, and Python's cycle collector would scan them again and again.
    A possible stub is kept, and so is a body that may have to be told from its decorators.
    """
    if function.decorator_list or refs.ends_like_a_stub(function):
        return
    first = function.body[0]
    kept = [first] if is_literal(first) or getattr(first, "decorator_list", None) else []
    function.body = [*kept, ast.copy_location(ast.Return(), first)]


def walk(definitions: Iterable[Definition]) -> Iterator[Definition]:
    """Yield the definitions, each followed by its members."""
    for definition in definitions:
        yield definition
        if definition.members:
            yield from walk(definition.children())
