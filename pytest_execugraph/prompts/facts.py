"""What a prompt section can draw on."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import cached_property

from pytest_execugraph.base.problem import Target
from pytest_execugraph.base.runs import TestResult
from pytest_execugraph.base.suspects import Suspect
from pytest_execugraph.discovery import DiscoveredProblem, StaticScan
from pytest_execugraph.source.known_imports import KnownImports
from pytest_execugraph.source.module import Definition, SourceModule
from pytest_execugraph.source.neighbourhood import Neighbourhood


class ProblemFacts:
    """One problem, and the scan of the project that it was found in.

    Attributes:
        root: pytest's root directory.
        scan: The project's source, and which tests reach what in it.
        problem: The modules and their targets. Of a fix, only the modules of the ``suspects``.
        suspects: Those of a fix's suspects that are shown, the likeliest first.
        examples: The tests that a prompt may show, if ``shows_tests``.
        hidden: The holdout tests. Nothing of them may reach a prompt.
        markers: The ``synthesize`` markers of the examples.
        definitions: The source of each target. A missing name has none.
        is_written: Says if an earlier part or another problem has filled a stub.
        earlier_code: The code that earlier parts have put next to the targets.
        results: Each test's result before the targets were written, with the calls that it made.
            It is empty unless the strategy ``shows_arguments``.
    """

    def __init__(
        self,
        scan: StaticScan,
        discovered: DiscoveredProblem,
        is_written: Callable[[Target], bool],
        earlier_code: Mapping[Target, str],
        results: Mapping[str, TestResult],
    ) -> None:
        self.scan = scan
        self.results = results
        self.is_written = is_written
        self.earlier_code = earlier_code
        self.root = scan.index.layout.root
        self.suspects = _shown_suspects(discovered)
        shown = {suspect.target.module for suspect in self.suspects}
        modules = discovered.problem.modules
        modules = tuple(m for m in modules if m.targets or not m.editable or m.name in shown)
        self.problem = replace(discovered.problem, modules=modules)
        self.examples = discovered.examples
        self.hidden = discovered.hidden
        self.markers = [marker for case in self.examples for marker in case.marks]
        self.shows_tests = all(marker.show_tests for marker in self.markers)
        self.definitions: dict[Target, Definition] = {}
        for target in self.problem.targets:
            nested = scan.nested_stubs.get(target)
            for definition in [nested] if nested else scan.definition(target.module, target.name):
                if definition.node.lineno == target.line:
                    self.definitions[target] = definition

    @cached_property
    def reached(self) -> set[Definition]:
        """All that the examples can get to by name, in test code and in the project."""
        return {each for case in self.examples for each in self.scan.reach(case).definitions}

    @cached_property
    def test_files(self) -> list[SourceModule]:
        """The examples' own files, their conftests, and the helpers that they use."""
        own = [outline for case in self.examples for outline in self.scan.outlines[case]]
        helpers = {each.outline for each in self.reached} & self.scan.test_code
        return list(dict.fromkeys([*own, *sorted(helpers, key=lambda outline: outline.path)]))

    @cached_property
    def neighbourhood(self) -> Neighbourhood:
        """The project's modules that a solution could use."""
        homes = [module.name for module in self.problem.modules]
        used = {each.outline for each in self.reached} - self.scan.test_code
        return Neighbourhood(self.scan.index, homes, sorted(used, key=lambda outline: outline.path))

    @cached_property
    def imports(self) -> KnownImports:
        """How a solution gets each of the project's names."""
        return KnownImports(self.scan.index, self.scan.names, self.neighbourhood, self.test_files)

    def is_unwritten(self, definition: Definition) -> bool:
        """Return True for a stub that has no code yet, and does not look empty on purpose."""
        stub = self.scan.stubs.get(definition)
        if stub is None or self.is_written(stub.target):
            return False
        return stub.looks_unfinished or (stub.loud and stub.may_be_filled)


def _shown_suspects(discovered: DiscoveredProblem) -> list[Suspect]:
    """Return the suspects that are targets, and the places for new code that rank among them."""
    targets, suspects = discovered.problem.targets, discovered.suspects
    last = max((i for i, each in enumerate(suspects) if each.target in targets), default=1)
    ranked = suspects[: last + 1]
    return [each for each in ranked if each.target in targets or not each.target.name]
