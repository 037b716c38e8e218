"""What the source alone tells: the stubs, the missing names, and which tests can meet them."""

from collections.abc import Iterable, Sequence
from functools import cached_property

from pytest_execugraph.base.problem import Module, Target
from pytest_execugraph.base.runs import Selection
from pytest_execugraph.discovery import unwritten
from pytest_execugraph.discovery.collected_tests import CollectedTest
from pytest_execugraph.discovery.gc_pause import collector_paused
from pytest_execugraph.discovery.markers import resolve_markers
from pytest_execugraph.discovery.reach import Reach, ReachFinder
from pytest_execugraph.discovery.suite_index import SuiteIndex
from pytest_execugraph.source.module import Definition, SourceModule
from pytest_execugraph.source.project import ProjectIndex
from pytest_execugraph.source.stubs import Stub


class StaticScan(SuiteIndex):
    """An index of the suite that also knows what is unwritten, and what each test reaches.

    ``stubs``, ``missing``, ``owed`` and ``placeholders`` are described where they are found, in
    ``unwritten.py``. Creating a scan raises UsageError if a marker cannot be followed.
    """

    @collector_paused()
    def __init__(
        self, index: ProjectIndex, cases: Sequence[CollectedTest], others: Sequence[str] = ()
    ) -> None:
        super().__init__(index, cases, others)
        self._reach_finder = ReachFinder(self)
        self._reaches: dict[object, Reach] = {}
        self.stubs = unwritten.find_stubs(self)
        self.missing = unwritten.find_missing(self)
        self.owed = unwritten.find_owed(self, self.stubs)
        self.placeholders = unwritten.find_placeholders(self)
        # `NAME = None` is ordinary code, unless its module has stubs too.
        plain = (stub for stub in self.stubs.values() if not stub.definition.container)
        self._unfinished = {stub.target.module for stub in plain if stub.looks_unfinished}
        marked = [case for case in cases if case.marks]
        self._marked = {c: resolve_markers(self, self.stubs, self.missing, c) for c in marked}

    def including(self, targets: Iterable[Target]) -> "StaticScan":
        """Return a scan that also covers the modules of these targets, which a run has led to."""
        covered = {outline.name for outline in self.graph.outlines}
        new = {t.module for t in targets if t.kind == "stub"}.difference(covered, self.others)
        return StaticScan(self.index, self.cases, sorted([*self.others, *new])) if new else self

    @cached_property
    @collector_paused()
    def _fillable(self) -> list[Stub]:
        """The functions that may be filled, in the files that are covered and in all others."""
        stubs = [*self.stubs.values(), *unwritten.find_stubs_elsewhere(self)]
        return [stub for stub in stubs if stub.may_be_filled and stub.definition.kind == "function"]

    @cached_property
    def nested_stubs(self) -> dict[Target, Definition]:
        """The stubs inside functions and blocks, which ``definition`` does not find by name."""
        return {stub.target: each for each, stub in self.stubs.items() if each.container}

    def watched(self) -> list[Module]:
        """Return the stubs whose calls a run should report."""
        inherited = [stub for methods in self.owed.values() for stub in methods.values()]
        return self.modules(stub.target for stub in (*self._fillable, *inherited))

    def baseline_tests(self, *, everything: bool = False) -> list[Selection]:
        """Return the tests to run against the stubs, to learn which fail and why.

        Those that import unwritten code run apart from the rest, as they will with a candidate.
        To locate bugs takes ``everything``, even a file that the project's own imports block.
        """
        needed = [s.target for s in self.stubs.values() if unwritten.may_be_needed(self, s)]
        suspects = {target.module for target in self.missing.union(needed, *self._marked.values())}
        suspects |= self._unfinished & {target.module for target in self.placeholders.values()}
        suspects |= {subclass.outline.name for subclass in self.owed}
        near, far = self.in_order([*self.users(suspects), *self._marked]), []
        unfinished = (s.looks_unfinished or s.loud or s.promises_work for s in self._fillable)
        if everything or any(unfinished):
            # Only running a test shows whether a URL, a setting or a subprocess leads it there.
            far = self.in_order(set(self.cases).difference(near))
        selections = []
        for cases in (near, far):
            tests = tuple(case.id for case in cases if case.skipped or not self.blockers(case))
            selections.append(Selection(tests=tests, holdouts="with"))
        if everything:
            blocked = (case for case in self.cases if not case.skipped and self.blockers(case))
            tests = tuple(case.id for case in blocked if not self._imports_a_blocker(case))
            selections.append(Selection(tests=tests, holdouts="with"))
        return selections

    def _imports_a_blocker(self, case: CollectedTest) -> bool:
        """Return True if a test's own file or a conftest imports something that is missing."""
        imports = ((each, entry) for each in self.outlines[case] for entry, _ in each.imports)
        return any(any(self.names.needs(outline, entry)) for outline, entry in imports)

    def marked(self, case: CollectedTest) -> set[Target]:
        """Return the targets that the test's ``synthesize`` markers name."""
        return self._marked.get(case, set())

    def seeds(self, case: CollectedTest) -> list[Definition]:
        """Return what pytest calls for a test: its own function, then its set-up and fixtures."""
        return self._reach_finder.seeds(case)

    def reach(self, case: CollectedTest) -> Reach:
        """Return all that a test can get to by name. Parametrized tests share the result."""
        key = (*self.outlines[case][:1], case.function, case.fixtures)
        if key not in self._reaches:
            self._reaches[key] = self.reach_from(self.seeds(case))
        return self._reaches[key]

    def reach_from(self, seeds: Iterable[Definition]) -> Reach:
        """Return all that these definitions can get to by name."""
        found = self._reach_finder.walk(seeds)
        found.missing &= self.missing
        return found

    def constants(self, outline: SourceModule, reach: Reach) -> set[Target]:
        """Return the placeholder constants in ``reach`` that a test file imports or names."""
        found = set()
        for definition in self.placeholders.keys() & reach.definitions:
            target = self.placeholders[definition]
            if target.module in self._unfinished and (
                definition.name in reach.named or target in self.imported_constants(outline)
            ):
                found.add(target)
        return found

    def imported_constants(self, outline: SourceModule) -> set[Target]:
        """Return the placeholder constants that a file imports."""
        values = (self.names.imported(outline, entry) for entry, _ in outline.imports)
        found = (self.placeholders.get(v) for v in values if isinstance(v, Definition))
        return set(filter(None, found))
