"""Compares a remote worker's copy of the project with the controller's, and maps their paths."""

import hashlib
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import TypeVar

from pytest_execugraph.base.problem import Module, Target
from pytest_execugraph.base.settings import Settings
from pytest_execugraph.base.verdict import Attempt
from pytest_execugraph.discovery import DiscoveredProblem, StaticScan
from pytest_execugraph.workflow.solver import Solution

Digests = Mapping[str, str | None]
_Holder = TypeVar("_Holder", Attempt, Solution)


def fingerprint(
    scan: StaticScan,
    ini: Path | None,
    discovered_problems: Iterable[DiscoveredProblem],
    watched: Iterable[Module],
) -> Digests:
    """Return a digest of each test file, conftest and module that the tests load or need."""
    root = scan.index.layout.root
    paths = {outline.path for outline in scan.graph.outlines}
    paths |= {path for case in scan.cases for path in (case.path, *case.plugins)}
    paths |= {module.path for a in discovered_problems for module in a.problem.modules}
    paths |= {module.path for module in watched}
    paths |= {ini} if ini else set()
    inside = sorted(path for path in paths if path.is_relative_to(root))
    return {path.relative_to(root).as_posix(): _digest(path) for path in inside}


def differences(digests: Digests, root: Path) -> list[str]:
    """Return the files that have other contents under ``root``."""
    return [name for name, digest in digests.items() if _digest(root / name) != digest]


def outline_of(discovered: DiscoveredProblem) -> list[list[str]]:
    """Return what a verdict rests on, in a form that is the same on every machine."""
    return [
        sorted(f"{target.module}:{target.name}" for target in discovered.problem.targets),
        list(discovered.visible.tests),
        list(discovered.holdout.tests if discovered.holdout else ()),
    ]


def moved(settings: Settings, old: Path, new: Path) -> Settings:
    """Return the settings for the same project under another root."""

    def path(given: Path) -> Path:
        return new / given.relative_to(old) if given.is_relative_to(old) else given

    def spec(given: str) -> str:
        scheme, _, name = given.partition(":")
        return f"{scheme}:{path(Path(name))}" if Path(name).is_relative_to(old) else given

    return replace(
        settings,
        model=settings.model and spec(settings.model),
        agent_models={agent: spec(given) for agent, given in settings.agent_models.items()},
        sandbox=replace(
            settings.sandbox,
            readable=tuple(map(path, settings.sandbox.readable)),
            writable=tuple(map(path, settings.sandbox.writable)),
        ),
    )


def _digest(path: Path) -> str | None:
    try:
        return hashlib.sha256(path.read_bytes()).hexdigest()
    except OSError:
        return None


def with_own_modules(holder: _Holder, find: Callable[[list[Target]], list[Module]]) -> _Holder:
    """Return a worker's attempt or solution with its edits tied to this machine's files."""
    if (candidate := holder.candidate) is None:
        return holder
    # A target without a name stands for a module that only has to exist.
    targets = [Target(edit.module.name, "", "missing") for edit in candidate.edits]
    targets += [target for edit in candidate.edits for target in edit.module.targets]
    modules = {module.name: module for module in find(targets)}
    edits = []
    for edit in candidate.edits:
        own = replace(modules[edit.module.name], editable=edit.module.editable)
        edits.append(replace(edit, module=own))
    return replace(holder, candidate=replace(candidate, edits=tuple(edits)))
