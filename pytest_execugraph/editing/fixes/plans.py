"""What a reply has for one module, before any text is changed."""

import ast
from dataclasses import dataclass, field
from functools import lru_cache

from pytest_execugraph.editing.fixes.counterparts import Counterpart
from pytest_execugraph.source import syntax
from pytest_execugraph.source.imports import Import
from pytest_execugraph.source.scopes import bound, quoted_names, used
from pytest_execugraph.source.syntax import FunctionNode
from pytest_execugraph.source.target_module import TargetModule
from pytest_execugraph.source.text.snippets import Snippet


@dataclass
class Plan:
    """What a reply has for one module."""

    module: TargetModule
    # The new version of each statement. Of a class, only the header is used.
    versions: dict[Counterpart, Snippet] = field(default_factory=dict)
    # New statements for a class, or for a function that sets routes up, by its qualified name.
    members: dict[str, list[Snippet]] = field(default_factory=dict)
    additions: list[Snippet] = field(default_factory=list)
    imports: list[Import] = field(default_factory=list)
    # Those of the imports that the reply gives under this module's label.
    own_imports: list[Import] = field(default_factory=list)

    @property
    def snippets(self) -> list[Snippet]:
        members = [each for added in self.members.values() for each in added]
        return [*self.versions.values(), *members, *self.additions]

    def add_member(self, owner: str, member: Snippet) -> None:
        """Add a statement to a definition, in the place of an earlier version from the reply."""
        node = member.node
        if is_outline(node) and not syntax.decorator_names(node):
            return
        members = self.members.setdefault(owner, [])
        key = bound([node]), syntax.role(node)
        if key[1] != "overload":
            members[:] = [m for m in members if (bound([m.node]), syntax.role(m.node)) != key]
        members.append(member)


@lru_cache(maxsize=1024)
def names_used(snippet: Snippet) -> frozenset[str]:
    """Return the outer names that a statement reads, those in quoted annotations included."""
    return frozenset(used([snippet.node]) | quoted_names(snippet.node))


def is_outline(node: ast.stmt) -> bool:
    """Return True for a function that a reply shows without a body."""
    is_function = isinstance(node, FunctionNode) and syntax.role(node) != "overload"
    return is_function and syntax.is_stand_in(node)
