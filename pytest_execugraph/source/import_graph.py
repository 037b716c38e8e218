"""Who imports whom, among the project's own modules."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import TypeVar

from pytest_execugraph.base.problem import Target
from pytest_execugraph.source.module import SourceModule
from pytest_execugraph.source.project import ProjectIndex
from pytest_execugraph.source.resolver import NameResolver

_Node = TypeVar("_Node")


class ImportGraph:
    """Everything that the ``roots`` import, directly or not.

    ``blockers`` has, for each file that cannot be imported, the missing names that are the cause.
    """

    def __init__(
        self, index: ProjectIndex, names: NameResolver, roots: Iterable[SourceModule]
    ) -> None:
        self.outlines = list(dict.fromkeys(roots))
        self._importers: dict[str, set[SourceModule]] = defaultdict(set)
        self._eager_importers: dict[str, set[SourceModule]] = defaultdict(set)
        lacking: dict[Target, set[SourceModule]] = defaultdict(set)
        self._loads: dict[SourceModule, set[SourceModule]] = defaultdict(set)
        seen = set(self.outlines)
        for outline in self.outlines:  # the list grows as modules are found
            for entry, where in outline.imports:
                # An eager import runs when the file is imported, and must succeed.
                eager = where.kind != "function" and not entry.optional
                for name in loaded_by(outline.absolute(entry), entry.name):
                    module = index.module(name)
                    if module:
                        self._importers[name].add(outline)
                    if module and eager:
                        self._eager_importers[name].add(outline)
                    if isinstance(module, SourceModule) and eager:
                        self._loads[outline].add(module)
                    if isinstance(module, SourceModule) and module not in seen:
                        seen.add(module)
                        self.outlines.append(module)
                for target in names.needs(outline, entry) if eager else ():
                    lacking[target].add(outline)
        self.blockers: dict[SourceModule, set[Target]] = {}
        for target, outlines in lacking.items():
            for outline in reachable(outlines, lambda o: self._eager_importers.get(o.name, ())):
                self.blockers.setdefault(outline, set()).add(target)

    def importers(self, modules: Iterable[str]) -> set[SourceModule]:
        """Return the files that may load any of these modules."""
        direct = {outline for name in modules for outline in self._importers.get(name, ())}
        return reachable(direct, lambda outline: self._importers.get(outline.name, ()))

    def imported_by(self, outline: SourceModule) -> set[SourceModule]:
        """Return the files that run when this one is imported."""
        return reachable(self._loads[outline], self._loads.__getitem__)


def loaded_by(module: str, name: str | None) -> list[str]:
    """Return the modules that ``from a.b import c`` may load: ``a``, ``a.b`` and ``a.b.c``."""
    parts = [*module.split("."), *([name] if name and name != "*" else [])]
    return [".".join(parts[: count + 1]) for count in range(len(parts))]


def reachable(start: Iterable[_Node], neighbours: Callable[[_Node], Iterable[_Node]]) -> set[_Node]:
    """Return the nodes of a graph that can be reached from ``start``, those included."""
    found = set(start)
    stack = list(found)
    while stack:
        fresh = set(neighbours(stack.pop())) - found
        found |= fresh
        stack += fresh
    return found
