"""The names that an edit may bring into the code, read from the project's source."""

import ast
import difflib
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from pytest_execugraph.source.module import Definition, SourceModule
from pytest_execugraph.source.relations import reverse_relations
from pytest_execugraph.source.scopes import bound
from pytest_execugraph.source.syntax import FunctionNode, named_parameters

_COMMON_EXCEPTIONS = ("ValueError", "TypeError", "KeyError", "IndexError", "PermissionError")
_EXCEPTION_WORDS = ("error", "exception")


@dataclass
class Members:
    """The public names in a class or a module: those that are read, and those that are called."""

    fields: set[str] = field(default_factory=set)
    callables: set[str] = field(default_factory=set)

    def of_kind(self, *, called: bool) -> set[str]:
        return self.callables if called else self.fields

    def add(self, names: Iterable[str], *, called: bool = False) -> None:
        self.of_kind(called=called).update(name for name in names if not name.startswith("__"))


class Vocabulary:
    """What the ``edited`` modules have in scope, and what the classes of ``others`` hold too.

    - ``names``: the top-level names of the edited modules.
    - ``exceptions``: those of them that look like exception classes, and the commonest built-ins.
    - ``owners``: the members of each class and module, by its last name.
    - ``parameters``: those of each function, by its name. A constructor's are under its class.
    """

    def __init__(self, edited: Sequence[SourceModule], others: Sequence[SourceModule] = ()) -> None:
        self.owners: dict[str, Members] = defaultdict(Members)
        self.parameters: dict[str, set[str]] = defaultdict(set)
        self._bases: dict[str, set[str]] = defaultdict(set)
        for module in (*edited, *others):
            for definition in module.definitions:
                self._add(definition)
        for name, bases in self._bases.items():
            for base in bases & self.owners.keys():
                self.owners[name].add(self.owners[base].fields)
                self.owners[name].add(self.owners[base].callables, called=True)
        self.names = {name for module in edited for name in (*module.members, *module.aliases)}
        exceptions = {name for name in self.names if self._is_exception(name)}
        for module in edited:
            for alias, entry in module.aliases.items():
                if alias[0].isupper() and _mentions_errors(entry.module):
                    exceptions.add(alias)
        self.exceptions = list(dict.fromkeys([*sorted(exceptions), *_COMMON_EXCEPTIONS]))

    def siblings(self, name: str, used_with: set[str], *, called: bool) -> set[str]:
        """Return the other members of the likeliest owners of ``name``.

        Those have the most of ``used_with``, the attributes that are read from the same object.
        """
        fits: dict[int, set[str]] = defaultdict(set)
        for owner in self.owners.values():
            if name in (members := owner.of_kind(called=called)):
                fits[len(used_with & (owner.fields | owner.callables))] |= members
        return fits[max(fits, default=0)] - {name}

    def all_members(self, *, called: bool) -> set[str]:
        return set().union(*(owner.of_kind(called=called) for owner in self.owners.values()))

    def _add(self, definition: Definition) -> None:
        node, parent = definition.node, definition.parent
        name = parent.name if parent else definition.outline.name.rpartition(".")[2]
        owner = self.owners[name]
        if isinstance(node, FunctionNode):
            is_property = any("property" in word for word in definition.decorator_words)
            owner.add([node.name], called=not is_property)
            callee = name if node.name == "__init__" else node.name
            self.parameters[callee].update(set(named_parameters(node)) - {"self", "cls"})
            if node.name == "__init__":
                owner.add(definition.references.shared)
        elif isinstance(node, ast.ClassDef):
            owner.add([node.name], called=True)
            self._bases[node.name].update(base[-1] for base in definition.bases)
            for statement in node.body:
                if isinstance(statement, ast.Assign | ast.AnnAssign):
                    self.owners[node.name].add(bound([statement]))
            for relation in reverse_relations(definition):
                self.owners[relation.model].add([relation.name])
        elif definition.kind == "variable":
            owner.add([definition.name])

    def _is_exception(self, name: str) -> bool:
        lineage = [name]
        # The list grows as it is walked.
        for each in lineage:
            lineage += self._bases.get(each, set()).difference(lineage)
        return name[0].isupper() and any(map(_mentions_errors, lineage))


def closest(name: str, others: Iterable[str]) -> list[str]:
    """Return the other names, those that are spelled most like ``name`` first."""
    matcher = difflib.SequenceMatcher(b=name.lower())

    def distance(other: str) -> tuple[float, str]:
        matcher.set_seq1(other.lower())
        return -matcher.ratio(), other

    return sorted(set(others) - {name}, key=distance)


def _mentions_errors(name: str) -> bool:
    return any(word in name.lower() for word in _EXCEPTION_WORDS)
