"""Code that no test runs and all the same depends on: values, class bodies, and what made them."""

import ast
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property

from pytest_execugraph.discovery.faults.code import ProjectCode
from pytest_execugraph.discovery.faults.spectrum import Spectrum, TestSet, union
from pytest_execugraph.source.module import Definition
from pytest_execugraph.source.syntax import DefinitionNode, is_literal

# The weight of a class whose own body the reader seems to make no use of.
_IDLE_CLASS = 0.3


class LoadTimeCode:
    """Follows names to the code that ran while modules loaded. ``on_import`` has its lines."""

    def __init__(self, code: ProjectCode, on_import: Mapping[str, frozenset[int]]) -> None:
        self._code = code
        self._on_import = on_import
        self._read: dict[Definition, dict[Definition, float]] = {}

    def read_by(self, reader: Definition) -> dict[Definition, float]:
        """Return what a definition rests on, each with a weight from 0 to 1."""
        if reader not in self._read:
            found: dict[Definition, float] = defaultdict(float)
            for definition, weight in self._find(reader):
                if definition is not reader and self._code.may_change(definition.outline):
                    found[definition] = max(found[definition], weight)
            self._read[reader] = found
        return self._read[reader]

    def readers(self, spectrum: Spectrum) -> dict[Definition, tuple[TestSet, float]]:
        """Return each value that running code reads, with the tests that got there and a weight."""
        found: dict[Definition, tuple[TestSet, float]] = {}
        for function, lines in spectrum.functions.items():
            for value, weight in self.read_by(function).items():
                tests, known = found.get(value, (0, 0.0))
                found[value] = tests | _tests_reading(value, function, lines), max(known, weight)
        return found

    def lines_of(self, definition: Definition) -> Sequence[int]:
        """Return the first lines of the statements that ran while its module loaded."""
        node = definition.node
        if isinstance(node, ast.ClassDef):
            return [statement.lineno for statement in _own_statements(node)]
        if definition.kind != "function":
            return [node.lineno]
        ran = self._on_import.get(self._code.path(definition.outline), ())
        return sorted(line for line in ran if node.lineno <= line <= (node.end_lineno or 0))

    def _find(self, reader: Definition) -> Iterator[tuple[Definition, float]]:
        names = self._code.scan.names
        links = names.links(reader)
        linked = set(links.definitions)
        # A setting is fetched by its name from an object or a mapping that no import explains.
        for name in self._constants.keys() & {*links.attributes, *reader.references.strings}:
            linked.update(self._constants[name])
        linked.update(member for member in reader.children() if member.kind == "class")
        for definition in sorted(linked, key=lambda d: (d.outline.name, d.node.lineno)):
            if definition.kind == "class":
                for owner in names.lineage(definition):
                    yield owner, 1.0 if self._has_a_say(owner, links.attributes) else _IDLE_CLASS
                    if reader.kind != "function":
                        yield from ((m, 1.0) for m in owner.children() if self.lines_of(m))
            elif self.lines_of(definition):
                yield definition, 1.0

    def _has_a_say(self, owner: Definition, attributes: set[str]) -> bool:
        """Return True if a class body holds what is read, or what a library makes use of."""
        if not attributes.isdisjoint(owner.references.bound):
            return True
        has_fields = bool(self.lines_of(owner)) or any(m.kind == "class" for m in owner.children())
        is_interpreted = bool(owner.decorators) or not self._code.scan.names.is_closed(owner)
        return has_fields and (is_interpreted or owner.parent is not None)

    @cached_property
    def _constants(self) -> dict[str, list[Definition]]:
        """The values and classes that bind each name in capitals."""
        found = defaultdict(list)
        for outline in filter(None, map(self._code.module, sorted(self._on_import))):
            for definition in (each for each in outline.top if each.kind in ("variable", "class")):
                for name in filter(str.isupper, definition.references.bound):
                    found[name].append(definition)
        return found


def _own_statements(owner: ast.ClassDef) -> list[ast.stmt]:
    others = (DefinitionNode, ast.Pass)
    return [node for node in owner.body if not isinstance(node, others) and not is_literal(node)]


def _tests_reading(value: Definition, function: Definition, lines: dict[int, TestSet]) -> TestSet:
    """Return the tests that ran a line which names the value or, with no such line, any line."""
    name = re.compile(rf"\b{re.escape(value.name)}\b")
    naming = [lines[line] for line in lines if name.search(function.outline.text(line, line))]
    return union(naming or lines.values())
