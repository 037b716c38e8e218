"""Makes problems of the failing tests that no missing code explains."""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace

from pytest_execugraph.base.problem import Module, Problem, Target, joined
from pytest_execugraph.base.runs import Selection, TestResult
from pytest_execugraph.base.suspects import Suspect
from pytest_execugraph.discovery.collected_tests import CollectedTest
from pytest_execugraph.discovery.faults.clues import FailingTest
from pytest_execugraph.discovery.faults.code import ProjectCode
from pytest_execugraph.discovery.faults.named_code import read_named_code
from pytest_execugraph.discovery.faults.ranking import FaultLocator
from pytest_execugraph.discovery.gc_pause import collector_paused
from pytest_execugraph.discovery.problems import ONLY_HOLDOUTS, DiscoveredProblem, DiscoveryResult
from pytest_execugraph.discovery.static_scan import StaticScan

FIRST_SUSPECTS = 3
MOST_SUSPECTS = 30
_NO_SUSPECT = "it fails without running or naming any code that may change"
_STALE_MARK = "it passes, and only its xfail mark makes it fail"
_UNEXPECTED_PASS = re.compile(r"\[XPASS\(strict\)\]|(Failed: )?Unexpected success")

Group = tuple[list[CollectedTest], list[Suspect]]


class FixFinder:
    """Finds the fixes in one scan. Creating one raises ``UsageError`` for a bad target.

    ``targets`` are the values of ``--synth-target``. Unless code may change ``anywhere``, they are
    the only suspects.
    """

    def __init__(self, scan: StaticScan, *, anywhere: bool, targets: Sequence[str]) -> None:
        self._scan = scan
        self._code = ProjectCode(scan)
        self._anywhere = anywhere
        self._named = read_named_code(self._code, targets)

    @collector_paused()
    def added_to(
        self, found: DiscoveryResult, baseline: Mapping[str, TestResult]
    ) -> DiscoveryResult:
        """Return the problems of missing code, followed by a fix for each other cause."""
        if not (self._anywhere or self._named):
            return found
        problems = [p for p in found.discovered_problems if not self._may_be_a_slip(p, baseline)]
        problems = [self._with_named_code(problem, baseline) for problem in problems]
        placed = {case for problem in problems for case in problem.needing}
        passed_over = dict(found.passed_over)
        failing = []
        for case in self._scan.cases:
            if case not in placed and case.id in baseline and baseline[case.id].status == "failed":
                if _UNEXPECTED_PASS.match(baseline[case.id].message):
                    passed_over[case.id] = _STALE_MARK
                else:
                    failing.append(case)
        fixes = self._find(failing, baseline, passed_over)
        placed.update(case for fix in fixes for case in fix.needing)
        ids = {case.id for case in placed}
        stranded = {test: why for test, why in found.stranded.items() if test not in ids}
        # For a file that has failed in the sandbox, its own error says more.
        stranded |= {t: baseline[t].message for t in stranded.keys() & {c.id for c in failing}}
        return DiscoveryResult([*problems, *_with_ids(fixes, problems)], passed_over, stranded)

    def may_change(self, target: Target) -> bool:
        return self._anywhere or self._named.covers(target)

    def located(
        self, found: DiscoveredProblem, results: Mapping[str, TestResult]
    ) -> DiscoveredProblem | None:
        """Return a problem with the suspects of its visible tests that fail in ``results``."""
        visible = set(found.visible.tests)
        guiding, failing = self._guiding(results), []
        for test, result in guiding.items():
            is_visible = test in visible or test.partition("::")[0] in visible
            if is_visible and result.status == "failed" and (case := self._scan.case(test)):
                failing.append(case)
        if not failing:
            return None
        ranked = FaultLocator(self._code, guiding, failing).suspects(failing)
        stubs = {(t.module, t.name) for t in found.problem.targets if t.kind != "suspect"}
        suspects = [
            s for s in self._allowed(ranked) if (s.target.module, s.target.name) not in stubs
        ]
        return (
            self._with_guards(replace(found, suspects=tuple(suspects)), results)
            if suspects
            else None
        )

    def with_suspects(self, found: DiscoveredProblem, count: int) -> DiscoveredProblem:
        """Return a problem whose first ``count`` suspects are targets, beside any missing code."""
        modules = []
        for module in found.problem.modules:
            kept = tuple(target for target in module.targets if target.kind != "suspect")
            if kept or not module.editable:
                modules.append(
                    replace(module, targets=kept, editable=module.editable or bool(kept))
                )
        shown = [suspect.target for suspect in found.suspects[:count] if suspect.target.name]
        for name in dict.fromkeys(suspect.target.module for suspect in found.suspects):
            modules.append(self._editable(name, [t for t in shown if t.module == name]))
        problem = replace(found.problem, modules=tuple(joined(modules)))
        needs = {}
        for test, needed in found.needs.items():
            needs[test] = frozenset([*(t for t in needed if t.kind != "suspect"), *shown])
        return replace(found, problem=problem, needs=needs)

    def _editable(self, name: str, targets: Sequence[Target]) -> Module:
        found = self._scan.modules([Target(name, "", "suspect"), *targets])
        return replace(next(module for module in found if module.name == name), editable=True)

    def _may_be_a_slip(self, found: DiscoveredProblem, baseline: Mapping[str, TestResult]) -> bool:
        """Return True if only the project's own code misses names, which may be misspelled.

        A fix can correct those, and define them too.
        """
        modules, scan = found.problem.modules, self._scan
        if not self._anywhere or any(module.original is None for module in modules):
            return False
        if any(target.kind != "missing" for target in found.problem.targets):
            return False
        results = [baseline.get(case.id) for case in found.needing]
        if not all(result and result.status == "failed" for result in results):
            return False
        spelled: set[str | None] = set()
        for outline in scan.test_code:
            spelled.update(entry.name for entry, _ in outline.imports)
        spelled.update(name for case in found.needing for name in scan.reach(case).named)
        is_marked = any(scan.marked(case) for case in found.needing)
        names = {target.name.rpartition(".")[2] for target in found.problem.targets}
        return not is_marked and names.isdisjoint(spelled)

    def _with_named_code(
        self, found: DiscoveredProblem, baseline: Mapping[str, TestResult]
    ) -> DiscoveredProblem:
        """Let a problem of missing code change what ``--synth-target`` names as well."""
        own = {(target.module, target.name) for target in found.problem.targets}
        own |= {(module, "") for module, name in own & self._named.names}
        suspects = [s for s in self._named.suspects if (s.target.module, s.target.name) not in own]
        return (
            self._with_guards(replace(found, suspects=tuple(suspects)), baseline)
            if suspects
            else found
        )

    def _find(
        self,
        failing: Sequence[CollectedTest],
        baseline: Mapping[str, TestResult],
        passed_over: dict[str, str],
    ) -> list[DiscoveredProblem]:
        """Return the fixes, and enter the reason for each test that is in none."""
        guiding = self._guiding(baseline)
        visible = [case for case in failing if not case.holdout]
        obstacles = {case: why for case in visible if (why := self._obstacle(case, baseline))}
        locator = FaultLocator(self._code, guiding, [c for c in visible if c not in obstacles])
        groups = []
        for cases, suspects in self._groups(locator, [c for c in visible if c not in obstacles]):
            if suspects:
                groups.append((cases, suspects))
            else:
                passed_over.update(dict.fromkeys((case.id for case in cases), _NO_SUSPECT))
        for case in (case for case in failing if case.holdout):
            if group := self._judged_by(case, groups, guiding | {case.id: baseline[case.id]}):
                group[0].append(case)
            else:
                passed_over[case.id] = ONLY_HOLDOUTS
        fixes = [self._build(cases, suspects, baseline) for cases, suspects in groups]
        for cases in _by_obstacle(obstacles):
            suspects = self._allowed(FaultLocator(self._code, guiding, cases).suspects(cases))
            # Nothing will change, so no other test has to be watched.
            fix = self._build(cases, suspects[:1], {})
            fixes.append(replace(fix, obstacle=obstacles[cases[0]]))
        return fixes

    def _obstacle(self, case: CollectedTest, baseline: Mapping[str, TestResult]) -> str:
        """Say why no change to the code would make a test pass, or return "" if one may."""
        result = baseline[case.id]
        if result.obstacle or not result.obstructed or result.lines or case.whole_file:
            return result.obstacle
        # A fixture has raised. That is the code's doing only if the code had a part in it.
        if FailingTest(self._code, case, result).involves_the_code:
            return ""
        error = result.message.partition("\n")[0].rstrip(".")
        return f"{case.id} fails for a reason outside the code: {error}. Mend that, and run again."

    def _groups(self, locator: FaultLocator, failing: list[CollectedTest]) -> list[Group]:
        """Return the tests of each cause with its suspects. No two have the same first suspect."""
        if not self._anywhere:
            return [(failing, self._allowed(locator.suspects(failing)))] if failing else []
        groups = locator.groups()
        while True:
            ranked = [(cases, self._allowed(locator.suspects(cases))) for cases in groups]
            by_first: dict[object, list[CollectedTest]] = {}
            for cases, suspects in ranked:
                by_first.setdefault(suspects[0].target if suspects else cases[0], []).extend(cases)
            if len(by_first) == len(groups):
                return ranked
            groups = [self._scan.in_order(cases) for cases in by_first.values()]

    def _allowed(self, ranked: Sequence[Suspect]) -> list[Suspect]:
        return self._named.first_among(ranked, alone=not self._anywhere)[:MOST_SUSPECTS]

    def _guiding(self, results: Mapping[str, TestResult]) -> dict[str, TestResult]:
        """Return the results that may bear on a ranking, which those of holdout tests may not."""
        guiding = {}
        for test, result in results.items():
            case = self._scan.case(test)
            # In a file that only the sandbox can list, any test may be a holdout.
            if (
                case
                and not case.holdout
                and (case.id == test or not self._scan.may_hide_holdouts(case))
            ):
                guiding[test] = result
        return guiding

    def _judged_by(
        self, holdout: CollectedTest, groups: Sequence[Group], results: Mapping[str, TestResult]
    ) -> Group | None:
        """Return the group whose cause a failing holdout test shares, if there is one."""
        if not self._anywhere:
            return groups[0] if groups else None
        own = FaultLocator(self._code, results, [holdout]).suspects([holdout])
        scores = {suspect.target: suspect.score for suspect in own[:MOST_SUSPECTS]}

        def likeness(group: Group) -> float:
            return max(s.score * scores.get(s.target, 0.0) for s in group[1][:FIRST_SUSPECTS])

        alike = list(filter(likeness, groups))
        # Shared code makes many groups look alike, and a holdout is written beside its own tests.
        beside = [group for group in alike if any(case.path == holdout.path for case in group[0])]
        return max(beside or alike, key=likeness, default=None)

    def _build(
        self,
        failing: Sequence[CollectedTest],
        suspects: Sequence[Suspect],
        baseline: Mapping[str, TestResult],
    ) -> DiscoveredProblem:
        failing = self._scan.in_order(failing)
        visible = [case for case in failing if not case.holdout]
        # With no suspect at all, as when a fixture's server is down, only the tests give a name.
        name = suspects[0].target.module if suspects else visible[0].path.stem
        found = DiscoveredProblem(
            problem=Problem(name, (), tuple(case.id for case in visible)),
            needs={case.id: frozenset() for case in failing},
            examples=tuple(visible),
            hidden=(),
            needing=tuple(failing),
            visible=Selection(tests=()),
            holdout=None,
            optional=(),
            vacuous=(),
            suspects=tuple(suspects),
        )
        return self._with_guards(found, baseline)

    def _with_guards(
        self, found: DiscoveredProblem, results: Mapping[str, TestResult]
    ) -> DiscoveredProblem:
        """Return a problem with its suspects' modules, and the passing tests that use those."""
        scan = self._scan
        found = self.with_suspects(found, FIRST_SUSPECTS)
        modules = [module for module in found.problem.modules if module.editable]
        root = scan.index.layout.root
        paths = {module.path.relative_to(root).as_posix() for module in modules}
        importers = set(scan.users(module.name for module in modules))
        known = {*found.all_tests, *(case.id for case in found.needing)}
        cases = []
        for case in scan.cases:
            result = results.get(case.id)
            uses_them = result and (case in importers or not paths.isdisjoint(result.lines))
            if case.id in known or (result and uses_them and result.status != "failed"):
                cases.append(case)
        hidden = [case for case in cases if case.holdout or scan.may_hide_holdouts(case)]
        shown = [case for case in cases if not case.holdout]
        holdout = found.holdout or Selection(tests=(), holdouts="only")
        return replace(
            found,
            hidden=tuple(hidden),
            visible=_extended(found.visible, shown, results),
            holdout=_extended(holdout, hidden, results) if hidden else None,
        )


def _extended(
    selection: Selection, cases: Sequence[CollectedTest], results: Mapping[str, TestResult]
) -> Selection:
    """Return a selection of these tests. Those that have run their bodies must not skip."""
    tests = tuple(case.id for case in cases)
    ran = (test for test in tests if test in results and results[test].ran_its_body)
    return replace(selection, tests=tests, must_pass=selection.must_pass.union(ran))


def _by_obstacle(obstacles: Mapping[CollectedTest, str]) -> Iterable[list[CollectedTest]]:
    """Return the tests that each obstacle stops. Its description starts with a test's own id."""
    groups: dict[str, list[CollectedTest]] = {}
    for case, text in obstacles.items():
        groups.setdefault(text.removeprefix(case.id), []).append(case)
    return groups.values()


def _with_ids(
    fixes: Sequence[DiscoveredProblem], others: Collection[DiscoveredProblem]
) -> list[DiscoveredProblem]:
    """Add the first suspect's name to the id of each fix that shares its module with a problem."""
    modules = [each.problem.id for each in (*others, *fixes)]
    taken, found = {each.problem.id for each in others}, []
    for fix in fixes:
        name = fix.problem.id
        if modules.count(name) > 1 and fix.suspects and fix.suspects[0].target.name:
            name += f":{fix.suspects[0].target.name}"
        unique, number = name, 1
        while unique in taken:
            number += 1
            unique = f"{name}:{number}"
        taken.add(unique)
        found.append(replace(fix, problem=replace(fix.problem, id=unique)))
    return found
