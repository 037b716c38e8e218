"""The code that ``--synth-target`` names."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from pytest_execugraph.base.errors import UsageError
from pytest_execugraph.base.problem import Target
from pytest_execugraph.base.suspects import Suspect
from pytest_execugraph.discovery.collected_tests import is_dotted_name
from pytest_execugraph.discovery.faults.code import ProjectCode, place_in
from pytest_execugraph.discovery.markers import targets_for_name
from pytest_execugraph.discovery.static_scan import StaticScan
from pytest_execugraph.source.module import SourceModule

_REASON = "--synth-target names it"


@dataclass(frozen=True)
class NamedCode:
    """Whole ``modules``, and the ``names`` in other modules. ``suspects`` has one for each."""

    modules: frozenset[str]
    names: frozenset[tuple[str, str]]
    suspects: tuple[Suspect, ...]

    def __bool__(self) -> bool:
        return bool(self.suspects)

    def covers(self, target: Target) -> bool:
        """Return True for code that was named, or that is in a named module or class."""
        own = (name for module, name in self.names if module == target.module)
        is_named = any(f"{target.name}.".startswith(f"{name}.") for name in own)
        return is_named or target.module in self.modules

    def first_among(self, ranked: Sequence[Suspect], *, alone: bool) -> list[Suspect]:
        """Return a ranking with the named code first, and with no other if that is ``alone``."""
        found = {each.target: each for each in ranked if self.covers(each.target)}
        named = []
        for each in self.suspects:
            if each.target.name or each.target.module not in self.modules:
                lines = found.pop(each.target, each).lines
                named.append(replace(each, lines=lines))
            else:
                found.setdefault(each.target, replace(each, score=0.0))
        others = [] if alone else [each for each in ranked if not self.covers(each.target)]
        return [*named, *found.values(), *others]


def check_targets(scan: StaticScan, specs: Iterable[str]) -> None:
    """Raise ``UsageError`` for a spec that names nothing to change, before any test has run."""
    read_named_code(ProjectCode(scan), specs)


def read_named_code(code: ProjectCode, specs: Iterable[str]) -> NamedCode:
    """Return what the specs name. Raise ``UsageError`` for one that names nothing to change."""
    scan = code.scan
    modules, names, suspects = set(), set(), {}
    for spec in specs:
        where = f"--synth-target {spec}"
        if spec.endswith(".py") or not all(map(is_dotted_name, spec.split(":", 1))):
            raise UsageError(f"{where} is no import name; write pkg.module or pkg.module:name")
        module, _, name = spec.partition(":")
        if module in {target.module for target in scan.missing} and not _exists(code, module):
            continue  # The tests import it, so it is to be written anyway.
        outline = _outline(code, module, where)
        if not name:
            modules.add(module)
            suspects[place_in(outline)] = _REASON
            continue
        names.add((module, name))
        for target in targets_for_name(scan, scan.stubs, module, name, where):
            if target.kind == "missing":
                suspects[place_in(outline)] = f"--synth-target asks for a new `{name}` here"
            else:
                suspects[replace(target, kind="suspect")] = _REASON
    found = tuple(Suspect(target, 1.0, reason) for target, reason in suspects.items())
    return NamedCode(frozenset(modules), frozenset(names), found)


def _exists(code: ProjectCode, module: str) -> bool:
    return isinstance(code.scan.index.module(module), SourceModule)


def _outline(code: ProjectCode, module: str, where: str) -> SourceModule:
    index = code.scan.index
    outline = index.module(module)
    if not isinstance(outline, SourceModule):
        parent, _, name = module.rpartition(".")
        if parent and _exists(code, parent) and code.scan.definition(parent, name):
            raise UsageError(f"{where}: {name} is no module. Write {parent}:{name}")
        raise UsageError(
            f"{where}: the project has no module {module} that can be read. Installed code cannot"
            f" change; a target must be Python source under {index.layout.root}"
        )
    if outline.content is None:
        raise UsageError(f"{where}: {module} is a folder without code. Name a module in it")
    if not code.may_change(outline):
        raise UsageError(f"{where}: {code.path(outline)} is test code, which never changes")
    return outline
