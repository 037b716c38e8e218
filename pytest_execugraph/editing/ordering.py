"""Decides where each new top-level statement goes, so that the module still imports.

A statement goes ahead of its first user, and after all that it needs while it runs.
"""

import ast
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from pytest_execugraph.base.problem import Target
from pytest_execugraph.patches import ModulePatch
from pytest_execugraph.source.import_graph import reachable
from pytest_execugraph.source.scopes import annotations, bound, contains, free_uses, used
from pytest_execugraph.source.syntax import DefinitionNode, decorator_names, is_main_guard
from pytest_execugraph.source.text.snippets import Snippet


@dataclass(eq=False)
class Placement:
    """A statement that goes ahead of the module's statement at the position ``slot``.

    With ``target``, it is that constant's value, and takes the placeholder's place.
    """

    snippet: Snippet
    names: set[str]
    slot: int
    target: Target | None = None
    needs: list["Placement"] = field(default_factory=list)


def arrange(patch: ModulePatch, slots: Mapping[Snippet, int] | None = None) -> list[Placement]:
    """Return the additions and the values of top-level constants, in the order they will run.

    ``slots`` are the places that some additions should have instead of the usual ones.
    """
    placements = _usual_places(patch)
    for each in placements:
        each.slot = (slots or {}).get(each.snippet, each.slot)
    if not placements:
        return []
    graph = _NameGraph(patch, placements)
    providers = defaultdict(list)
    for each in placements:
        for name in each.names:
            providers[name].append(each)

    seen: set[str] = set()
    for position, names in graph.demands():
        for name in graph.closure(names, seen):
            seen.add(name)
            _move_up(providers[name], position)

    order = {each: number for number, each in enumerate(placements)}
    at_import = {each: graph.needed_at_import(each.snippet.node) for each in placements}
    floors = {}  # the first slot that comes after the module's own names that a statement needs
    for each in placements:
        names = at_import[each] | (set() if each.target else each.names)
        for name in sorted(names):
            others = [other for other in providers[name] if other is not each]
            earlier = [other for other in others if order[other] < order[each]]
            # Where two statements seem to need each other, the reply's order decides.
            later = [other for other in others if not each.names & at_import[other]]
            each.needs += earlier if earlier or name in each.names else later
        names -= each.names if each.target else set()
        floors[each] = max((patch.module.names.get(name, -1) + 1 for name in names), default=0)

    ordered = _dependencies_first(placements)
    for each in reversed(ordered):
        _move_up(each.needs, each.slot)
    for each in ordered:
        floor = max([floors[each], *(other.slot + bool(other.target) for other in each.needs)])
        if floor > each.slot:
            # A constant that has to move is assigned a second time, below its placeholder.
            each.slot, each.target = floor, None
    return sorted(ordered, key=lambda each: (each.slot, bool(each.target)))


def _usual_places(patch: ModulePatch) -> list[Placement]:
    """Put definitions at the end, ahead of a main guard, and the rest ahead of all definitions."""
    body = patch.module.body
    last = next((at for at, node in enumerate(body) if is_main_guard(node)), len(body))
    first = next((at for at in range(last) if isinstance(body[at], DefinitionNode)), last)
    placements = []
    for target, fill in patch.fills.items():
        if "." not in target.name and not fill.is_definition:
            slot = patch.module.find(target.name, target.line)[1]
            placements.append(Placement(fill, {target.name}, slot, target))
    for snippet, names in patch.additions.items():
        placements.append(Placement(snippet, names, last if snippet.is_definition else first))
    return placements


def _move_up(placements: Iterable[Placement], slot: int) -> None:
    for each in placements:
        if not each.target:
            each.slot = min(each.slot, slot)


class _NameGraph:
    """Which top-level names the code of each top-level name uses, once the patch is applied."""

    def __init__(self, patch: ModulePatch, placements: list[Placement]) -> None:
        self._patch = patch
        # The code that goes inside the module's own definitions, by their top-level names.
        inside = [(target.name, fill) for target, fill in patch.fills.items()]
        inside += [(owner, each) for owner, members in patch.members.items() for each in members]
        inside += patch.class_headers.items()
        self._inside = [(name.partition(".")[0], snippet.node) for name, snippet in inside]

        parts = [(bound([node]), node) for node in patch.module.body]
        parts += [(each.names, each.snippet.node) for each in placements]
        parts += [({name}, node) for name, node in self._inside]
        self._uses: dict[str, set[str]] = defaultdict(set)
        for names, node in parts:
            needed = used([node])
            for name in names:
                self._uses[name] |= needed

    def closure(self, names: set[str], skipped: set[str]) -> set[str]:
        """Return the names with all that they use, directly or not, other than ``skipped``."""
        return reachable(names - skipped, lambda name: self._uses[name] - skipped)

    def demands(self) -> list[tuple[int, set[str]]]:
        """Return positions in order, each with the names that should be defined ahead of it."""
        module = self._patch.module
        # Overloads come first under a name, and nothing may part them from their implementation.
        demands = [(module.names.get(name, 0), used([node])) for name, node in self._inside]
        if any(each.kind == "missing" and each.name in module.used for each in module.targets):
            demands += enumerate(map(self.needed_at_import, module.body))
        return sorted(demands, key=lambda demand: demand[0])

    def needed_at_import(self, node: ast.stmt) -> set[str]:
        """Return the names that must exist when a statement runs."""
        postponed = annotations(node) if self._patch.lazy_annotations else []
        skipped = {use.node for use in free_uses(postponed)}
        reads = [use.node for use in free_uses([node]) if use.eager and use.node not in skipped]
        names = {name.id for name in reads if isinstance(name.ctx, ast.Load)}
        # A call or a decorator runs the code of what it names.
        calls = contains(node.body if isinstance(node, ast.ClassDef) else [node], ast.Call)
        return self.closure(names, set()) if calls or decorator_names(node) else names


def _dependencies_first(placements: list[Placement]) -> list[Placement]:
    """Keep the reply's order, but for what is needed sooner. A cycle is cut where it is met."""
    ordered, seen = [], set()
    stack = [(each, False) for each in reversed(placements)]
    while stack:
        each, is_ready = stack.pop()
        if is_ready:
            ordered.append(each)
        elif each not in seen:
            seen.add(each)
            stack += [(each, True), *((other, False) for other in reversed(each.needs))]
    return ordered
