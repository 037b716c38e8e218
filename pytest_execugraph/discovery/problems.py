"""Makes problems of the tests that fail and the targets that they need."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from pytest_execugraph.base.naming import relative_path
from pytest_execugraph.base.problem import Problem, Target
from pytest_execugraph.base.runs import Selection, TestResult
from pytest_execugraph.base.suspects import Suspect
from pytest_execugraph.discovery.collected_tests import CollectedTest
from pytest_execugraph.discovery.evidence import Evidence
from pytest_execugraph.discovery.gc_pause import collector_paused
from pytest_execugraph.discovery.needs import find_needs, group_tests
from pytest_execugraph.discovery.static_scan import StaticScan
from pytest_execugraph.discovery.unwritten import blank_constructor, unused_helpers

ONLY_HOLDOUTS = "only holdout tests fail, so nothing could guide the model"
_STRANDED = "it imports or calls code that is missing, and nothing can be synthesized for it"


@dataclass(frozen=True, kw_only=True, eq=False)
class DiscoveredProblem:
    """A problem with all that is known of its tests. Agents see only ``problem``.

    Attributes:
        needs: By node id, which of ``problem.targets`` each test needs. It has every test that
            uses one, be it failing, passing, skipped or held out. A test that uses a member of a
            class that is written whole needs the class. A target that only comes along, such as
            a private helper that nothing calls yet, is in no entry.
        examples: The tests that a prompt may show.
        hidden: The holdout tests, and the uncollectable files that may hold some.
        needing: The tests that fail without the targets, holdout tests included.
        visible: The tests that judge each candidate: those that need a target, and those that
            must go on passing.
        holdout: The tests that judge only the final candidate, if there are any.
        optional: The targets that were reached only by name, so the tests may not need them.
        vacuous: The node ids of the tests that call a stub and pass.
        suspects: For a fix, all the code that may be at fault, the likeliest first. Their modules
            are editable, and the first few are the problem's targets.
        obstacle: For a fix, what outside the code makes its tests fail, if anything does.
    """

    problem: Problem
    needs: Mapping[str, frozenset[Target]]
    examples: tuple[CollectedTest, ...]
    hidden: tuple[CollectedTest, ...]
    needing: tuple[CollectedTest, ...]
    visible: Selection
    holdout: Selection | None
    optional: tuple[Target, ...]
    vacuous: tuple[str, ...]
    suspects: tuple[Suspect, ...] = ()
    obstacle: str = ""

    @property
    def all_tests(self) -> tuple[str, ...]:
        """The visible tests and then the holdout tests, each once."""
        held_out = self.holdout.tests if self.holdout else ()
        return tuple(dict.fromkeys((*self.visible.tests, *held_out)))


@dataclass(frozen=True)
class DiscoveryResult:
    """The problems, and the reason for everything that is in none."""

    discovered_problems: list[DiscoveredProblem]
    passed_over: dict[str, str]  # stubs, modules, unreadable files and failing tests, by name
    stranded: dict[str, str]  # tests that cannot be imported, by node id


@collector_paused()
def find_problems(scan: StaticScan, baseline: Mapping[str, TestResult]) -> DiscoveryResult:
    """Return the problems. ``baseline`` has the results of the run that the scan asked for."""
    return _ProblemFinder(scan, baseline).find()


class _ProblemFinder:
    """Holds what every problem of one scan is built from."""

    def __init__(self, scan: StaticScan, baseline: Mapping[str, TestResult]) -> None:
        self._scan = scan
        self._baseline = baseline
        self._evidence = evidence = Evidence(scan, baseline)
        # Has every failing test, even one that fails for no target's sake.
        self._causes = {case: evidence.causes(case) for case in scan.cases if evidence.fails(case)}
        self._needs = find_needs(scan, evidence, self._causes)

    def find(self) -> DiscoveryResult:
        scan = self._scan
        problems, passed_over = [], {}
        for users in group_tests(self._needs):
            targets = _without_overlap(scan, self._needed_by(users))
            named = [target for target in targets if target.name]
            problem_id = "+".join(sorted({target.module for target in named or targets}))
            if not named:
                passed_over[problem_id] = "it does not exist, and no test uses a name from it"
            elif all(case.holdout for case in users if case in self._causes):
                passed_over[problem_id] = ONLY_HOLDOUTS
            else:
                problems.append(self._build(problem_id, users, targets))
        passed_over |= self._unused_stubs(problems)
        for path, reason in scan.index.unreadable.items():
            passed_over[relative_path(path, scan.index.layout.root)] = f"cannot be read: {reason}"
        placed = {case for discovered in problems for case in discovered.needing}
        stranded = [c.id for c in scan.cases if c not in placed and scan.uncollectable(c)]
        passed_over = dict(sorted(passed_over.items()))
        return DiscoveryResult(problems, passed_over, dict.fromkeys(stranded, _STRANDED))

    def _needed_by(self, cases: Sequence[CollectedTest]) -> set[Target]:
        return {target for case in cases for target in self._needs[case]}

    def _unused_stubs(self, problems: Sequence[DiscoveredProblem]) -> dict[str, str]:
        """Return the reason for each stub that is not a target, by ``module:name``."""
        # By name, so that a property's setter is not listed when its getter is a target.
        taken = {(t.module, t.name) for each in problems for t in each.problem.targets}
        reasons = {}
        for stub in self._scan.stubs.values():
            target = stub.target
            if (target.module, target.name) not in taken:
                reason = self._evidence.passed_over.get(target) or stub.excuse
                reasons[f"{target.module}:{target.name}"] = reason or "no failing test needs it"
        return reasons

    def _build(
        self, problem_id: str, users: list[CollectedTest], targets: set[Target]
    ) -> DiscoveredProblem:
        """Return the problem of these targets. ``users`` are the tests that need them."""
        scan = self._scan
        targets = targets | self._companions(users, targets)
        failing = [case for case in users if case in self._causes]
        visible = [case for case in failing if not case.holdout]
        problem = Problem(problem_id, tuple(scan.modules(targets)), tuple(c.id for c in visible))
        importers = scan.users(module.name for module in problem.modules)
        cases = scan.in_order([*users, *filter(self._must_not_break, importers)])
        hidden = [case for case in cases if case.holdout or scan.may_hide_holdouts(case)]
        # A passing test may be the only example of a stub that no failing test uses.
        shown = self._needed_by(failing)
        more_examples = [case for case in users if not case.holdout and self._needs[case] - shown]
        return DiscoveredProblem(
            problem=problem,
            needs={case.id: _within(problem, self._needs[case]) for case in users},
            examples=(*visible, *more_examples),
            hidden=tuple(hidden),
            needing=tuple(failing),
            visible=self._select([case for case in cases if not case.holdout], "without"),
            holdout=self._select(hidden, "only") if hidden else None,
            optional=tuple(t for t in problem.targets if self._is_optional(t, users)),
            vacuous=tuple(case.id for case in cases if self._passes_with_stubs(case, targets)),
        )

    def _companions(self, users: Sequence[CollectedTest], targets: set[Target]) -> set[Target]:
        """Return the constants, constructors and private helpers that go with these targets."""
        modules = {target.module for target in targets if target.kind in ("stub", "constant")}
        constants = {target for case in users for target in self._evidence.constants(case)}
        found = {target for target in constants if target.module in modules}
        owners = {_owner(target) for target in targets if target.kind == "stub"}
        for module in modules:
            for helper in unused_helpers(self._scan, self._scan.stubs, module):
                if "." not in helper.name or _owner(helper) in owners:
                    found.add(helper)
        for module, owner in {_owner(t) for t in targets if t.kind in ("stub", "missing")}:
            if owner and (blank := blank_constructor(self._scan, self._scan.stubs, module, owner)):
                found.add(blank)
        return found

    def _must_not_break(self, case: CollectedTest) -> bool:
        """Return True for a test that passed or skipped, which it may do for want of the code."""
        result = self._baseline.get(case.id)
        return result is not None and result.status != "failed" and case not in self._causes

    def _passes_with_stubs(self, case: CollectedTest, targets: set[Target]) -> bool:
        result = self._baseline.get(case.id)
        return bool(result and result.status == "passed" and result.touched & targets)

    def _select(
        self, cases: Sequence[CollectedTest], holdouts: Literal["without", "only"]
    ) -> Selection:
        """Return the tests as a selection, which says what a skip of each would mean."""
        must_pass, may_need_others = set(), set()
        for case in cases:
            result = self._baseline.get(case.id)
            if result and result.ran_its_body:
                must_pass.add(case.id)
            elif case in self._needs:
                may_need_others.add(case.id)
        return Selection(
            tests=tuple(case.id for case in cases),
            must_pass=frozenset(must_pass),
            may_need_others=frozenset(may_need_others),
            holdouts=holdouts,
        )

    def _is_optional(self, target: Target, users: Sequence[CollectedTest]) -> bool:
        """Return True for a stub or a missing method that no test is sure to need."""
        owner, _, name = target.name.rpartition(".")
        guessed = target.kind == "stub" or (target.kind == "missing" and bool(owner))
        return guessed and not any(
            target in self._scan.marked(case)
            or (case in self._causes and name in self._scan.reach(case).named)
            or (case.holdout and target in self._needs[case])
            or self._causes.get(case) == {target}
            for case in users
        )


def _without_overlap(scan: StaticScan, targets: set[Target]) -> set[Target]:
    """Drop members of classes that are written whole, and data that a constructor will set."""
    names = {(target.module, target.name) for target in targets}
    kept = set()
    for target in targets:
        owner, _, name = target.name.rpartition(".")
        classes = scan.definition(target.module, owner) if owner else []
        class_stub = scan.stubs.get(classes[-1]) if classes else None
        class_is_target = owner and (target.module, owner) in names
        is_data = target.kind == "missing" and name not in scan.called
        set_by_constructor = is_data and (target.module, f"{owner}.__init__") in names
        if class_stub and not class_stub.excuse:
            kept.add(class_stub.target)
        elif not class_is_target and not set_by_constructor:
            kept.add(target)
    return kept


def _within(problem: Problem, needed: set[Target]) -> frozenset[Target]:
    """Return the problem's targets that are needed, or that are the class of a needed member."""
    classes = set(map(_owner, needed))
    return frozenset(t for t in problem.targets if (t.module, t.name) in classes or t in needed)


def _owner(target: Target) -> tuple[str, str]:
    """Return a target's module and the name of its class, which is empty if it has none."""
    return target.module, target.name.rpartition(".")[0]
