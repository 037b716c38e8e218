"""Which of the project's types each definition names, and which definitions name each type."""

from collections import defaultdict
from collections.abc import Iterator

from pytest_execugraph.source.headers import annotation_names
from pytest_execugraph.source.module import Definition
from pytest_execugraph.source.neighbourhood import Neighbourhood
from pytest_execugraph.source.relations import ReverseRelation, reverse_relations
from pytest_execugraph.source.resolver import NameResolver


class TypeGraph:
    """The links between the top-level definitions of a neighbourhood.

    Attributes:
        definitions: All of those, nearest first.
        gained: The attributes that each model gains from other models' relations.
        users: For each type, the classes and the near functions that name it.
    """

    def __init__(self, names: NameResolver, modules: Neighbourhood) -> None:
        self._names = names
        self.definitions = [each for module in (*modules.near, *modules.far) for each in module.top]
        self._classes: dict[str, list[Definition]] = defaultdict(list)
        for each in self.definitions:
            if each.kind == "class":
                self._classes[each.name].append(each)

        self.gained: dict[Definition, list[ReverseRelation]] = defaultdict(list)
        self.users: dict[Definition, list[Definition]] = defaultdict(list)
        near = set(modules.near)
        for each in self.definitions:
            for relation in reverse_relations(each) if each.kind == "class" else ():
                if model := self._class_named(relation.model, each):
                    self.gained[model].append(relation)
            if each.kind == "class" or (each.kind == "function" and each.outline in near):
                for kind in self.types_in(each):
                    self.users[kind].append(each)

    def types_in(self, each: Definition) -> list[Definition]:
        """Return the classes and aliases that a definition names, also in quotes. Not its bases."""
        found = {other.top_level for other in self._names.links(each).definitions}
        if each.kind == "function":
            # Of all that its body uses, a caller meets what it raises, takes and returns.
            annotated = annotation_names(each.node)
            found = {other for other in found if other.kind == "class" or other.name in annotated}
        found.update(self._quoted_classes(each))
        found.difference_update(self._names.lineage(each) if each.kind == "class" else [each])
        types = (other for other in found if other.kind != "function")
        return sorted(types, key=lambda other: (other.outline.name, other.node.lineno))

    def _quoted_classes(self, each: Definition) -> Iterator[Definition]:
        texts = annotation_names(each.node) if each.kind == "function" else each.references.strings
        for text in texts:
            if found := self._class_named(text.rpartition(".")[2], each):
                yield found

    def _class_named(self, name: str, user: Definition) -> Definition | None:
        """Return the class that a name most likely means to its user."""
        if name not in self._classes:
            return None
        if isinstance(value := self._names.lookup(user.outline, name), Definition):
            return value if value.kind == "class" else None
        if name in user.outline.aliases:
            return None  # It is a library's.
        package = user.outline.name.partition(".")[0]
        return min(self._classes[name], key=lambda c: c.outline.name.partition(".")[0] != package)
