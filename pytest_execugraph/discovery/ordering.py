"""Puts problems after those that they build on."""

from collections.abc import Mapping, Sequence, Set

from pytest_execugraph.discovery.problems import DiscoveredProblem
from pytest_execugraph.discovery.static_scan import StaticScan


def find_dependencies(
    scan: StaticScan, problems: Sequence[DiscoveredProblem]
) -> dict[str, set[str]]:
    """Return, by id, the problems whose modules each imports, directly or not.

    Of two that import each other, neither has to wait.
    """
    owners = {}
    for each in problems:
        # A fix may change many modules, and most of them will stay as they are.
        own = (module for module in each.problem.modules if module.targets or not module.editable)
        owners.update({module.name: each.problem.id for module in own})
    imported: dict[str, set[str]] = {each.problem.id: set() for each in problems}
    for each in problems:
        modules = [module.name for module in each.problem.modules if module.targets]
        for outline in scan.graph.importers(modules):
            if outline.name in owners:
                imported[owners[outline.name]].add(each.problem.id)
    return {
        problem: {other for other in others if problem not in imported[other]}
        for problem, others in imported.items()
    }


def dependencies_first(problems: Sequence[str], dependencies: Mapping[str, Set[str]]) -> list[str]:
    """Return the ids in their order, but with each problem's dependencies moved before it."""
    position = {problem: number for number, problem in enumerate(problems)}
    ordered: list[str] = []
    seen: set[str] = set()
    stack = [(problem, False) for problem in reversed(problems)]
    while stack:
        problem, is_ready = stack.pop()
        if is_ready:
            ordered.append(problem)
        elif problem not in seen:
            seen.add(problem)
            first = sorted(dependencies[problem], key=position.__getitem__, reverse=True)
            stack += [(problem, True), *((other, False) for other in first)]
    return ordered
