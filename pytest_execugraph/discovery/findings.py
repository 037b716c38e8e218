"""What discovery has found, kept so that solving can go on discovering."""

import os
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence, Set
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field, replace
from functools import cached_property

from pytest_execugraph.base.problem import Edit, Module, Problem, Target, joined
from pytest_execugraph.base.runs import Evaluation, Selection, TestResult
from pytest_execugraph.discovery.collected_tests import CollectedTest
from pytest_execugraph.discovery.evidence import Evidence
from pytest_execugraph.discovery.faults.code import ProjectCode
from pytest_execugraph.discovery.faults.fixes import FixFinder
from pytest_execugraph.discovery.faults.moved_lines import in_original_lines
from pytest_execugraph.discovery.problems import DiscoveredProblem, find_problems
from pytest_execugraph.discovery.static_scan import StaticScan
from pytest_execugraph.source.module import SourceModule


@dataclass
class StubsHit:
    """The unwritten code that failing tests ran into.

    What is ``needed`` explains a failure. What is ``doubtful`` may be empty on purpose, so no model
    is asked for it.
    """

    needed: set[Target] = field(default_factory=set)
    doubtful: set[Target] = field(default_factory=set)


class Findings:
    """The problems of one run, with the scan and the baseline that they were found in.

    Inside ``project_imports``, a module's name means the project's, and no library of ours.
    ``fix`` and ``targets`` are the settings of those names. With either, the baseline must have
    the project's lines.
    """

    def __init__(
        self,
        scan: StaticScan,
        baseline: Mapping[str, TestResult],
        project_imports: Callable[[], AbstractContextManager[None]] = nullcontext,
        *,
        fix: bool = False,
        targets: Sequence[str] = (),
    ) -> None:
        self.project_imports = project_imports
        self.baseline = baseline
        with project_imports():
            self.watched = scan.watched()
            self.scan = scan.including(_hit_by_failures(baseline))
            self._fixes = FixFinder(self.scan, anywhere=fix, targets=targets)
            self.discovery = self._fixes.added_to(find_problems(self.scan, baseline), baseline)

    def with_suspects(self, found: DiscoveredProblem, count: int) -> DiscoveredProblem:
        """Return a fix whose first ``count`` suspects are its targets."""
        with self.project_imports():
            return self._fixes.with_suspects(found, count)

    def may_change(self, target: Target) -> bool:
        """Return False for existing code that ``--synth-target`` keeps a fix away from."""
        return self._fixes.may_change(target)

    @cached_property
    def loaded_code(self) -> list[SourceModule]:
        """The project's modules that the tests have loaded, but for test code."""
        paths: set[str] = set()
        for result in self.baseline.values():
            paths.update(result.lines, result.lines_on_import)
        with self.project_imports():
            return list(filter(None, map(ProjectCode(self.scan).module, sorted(paths))))

    def located(
        self, found: DiscoveredProblem, results: Mapping[str, TestResult], edits: Sequence[Edit]
    ) -> DiscoveredProblem | None:
        """Return a problem as a fix for the tests that still fail with a candidate in place.

        ``results`` come from ``Evaluator.locate`` with the candidate's ``edits``. The problem keeps
        its stubs and missing names as targets, and the suspects' lines are those of the files
        without the edits. Return None if nothing fails, or if there is no suspect.
        """
        moved = in_original_lines(results, edits, self.scan.index.layout.root)
        with self.project_imports():
            return self._fixes.located(found, {**self.baseline, **moved})

    def modules(self, targets: Iterable[Target]) -> list[Module]:
        """Return the files that hold these targets."""
        with self.project_imports():
            return self.scan.modules(targets)

    def with_more(self, found: DiscoveredProblem, targets: Iterable[Target]) -> list[Module]:
        """Return a problem's files with more targets, and any further files that those are in."""
        return joined([*found.problem.modules, *self.modules(targets)])

    def may_hide_stubs(self, evaluation: Evaluation, written: Set[Target]) -> bool:
        """Return False if a run has passed, or cannot have met unwritten code."""
        results = evaluation.results.values()
        not_found = {name for result in results for name in result.error.missing_names}
        if any(target not in written for name in not_found for target in self._missing[name]):
            return True
        if evaluation.loaded is None:
            modules = self.watched
        else:
            files = map(os.path.realpath, evaluation.loaded)
            modules = [self._watched_by_file[f] for f in files if f in self._watched_by_file]
        return any(target not in written for module in modules for target in module.targets)

    def stubs_hit(self, results: Mapping[str, TestResult], written: Set[Target]) -> StubsHit:
        """Return what the failing ones of these tests ran into, other than the ``written``."""
        hit = StubsHit()
        with self.project_imports():
            self._cover(_hit_by_failures(results) - written)
            for test, result in results.items():
                if result.status == "failed" and (case := self.scan.case(test)):
                    ran = result.touched | result.touched_on_import
                    causes = self._evidence.causes_in(case, result, written)
                    for target in causes:
                        was_called = target in ran or target.name in result.error.miscalled
                        if was_called or target not in self._functions:
                            hit.needed.add(target)
                    hit.doubtful |= ran & self._fillable
        hit.doubtful -= hit.needed | written
        return hit

    def named_by(self, test: str, whole: DiscoveredProblem) -> set[Target]:
        """Return the targets that a test needs for sure: those that it imports or spells out."""
        case = self.scan.case(test)
        with self.project_imports():
            named = self.scan.reach(case).named if case and not case.whole_file else set()
        found = set()
        for target in self.reached_by(test, whole):
            is_guess = target.kind == "stub" or (target.kind == "missing" and "." in target.name)
            if not is_guess or target.name.rpartition(".")[2] in named:
                found.add(target)
        return found

    def reached_by(self, test: str, whole: DiscoveredProblem) -> frozenset[Target]:
        """Return all the targets that a test may need, going by the source and the baseline."""
        return whole.needs.get(test) or whole.needs.get(test.partition("::")[0], frozenset())

    def is_function_stub(self, target: Target) -> bool:
        return target in self._functions

    def narrowed(
        self,
        whole: DiscoveredProblem,
        targets: Collection[Target],
        failing: Sequence[str],
        results: Mapping[str, TestResult],
    ) -> DiscoveredProblem:
        """Return a part of a problem: some targets, to be judged by the tests in ``results``."""
        ran = {test for test, result in results.items() if result.ran_its_body}
        visible = replace(whole.visible, tests=tuple(results), must_pass=frozenset(ran))
        examples = dict.fromkeys(filter(None, map(self.scan.case, failing)))
        # A module without targets only has to exist, and that holds for every part.
        empty = (module for module in whole.problem.modules if not module.targets)
        modules = joined([*self.modules(targets), *empty])
        problem = Problem(whole.problem.id, tuple(modules), tuple(failing))
        return replace(whole, problem=problem, visible=visible, examples=tuple(examples))

    def widened(
        self, found: DiscoveredProblem, targets: Collection[Target], available: Set[Target]
    ) -> DiscoveredProblem:
        """Return a problem with more targets, which are optional, and with their own tests.

        Those are the tests that use one, and need nothing beyond what is ``available`` as well.
        """
        new = [target for target in targets if target not in found.problem.targets]
        if not new:
            return found
        everything = {*found.problem.targets, *new}
        needs = {}
        for target in new:
            for case, needed in self._users[target].items():
                if case.id not in found.needs and needed <= everything | available:
                    needs[case] = needed
        hidden = [case for case in needs if case.holdout]
        shown = [case for case in needs if not case.holdout and not case.whole_file]
        return replace(
            found,
            problem=replace(found.problem, modules=tuple(self.with_more(found, new))),
            needs={**found.needs, **{case.id: needed for case, needed in needs.items()}},
            examples=(*found.examples, *shown),
            hidden=(*found.hidden, *hidden),
            visible=self._with_tests(found.visible, shown) or found.visible,
            holdout=self._with_tests(found.holdout, hidden),
            optional=(*found.optional, *new),
        )

    def _with_tests(
        self, selection: Selection | None, cases: Sequence[CollectedTest]
    ) -> Selection | None:
        if not cases:
            return selection
        selection = selection or Selection(tests=(), holdouts="only")
        tests = [case.id for case in cases]
        ran = {t for t in tests if t in self.baseline and self.baseline[t].ran_its_body}
        return replace(
            selection,
            tests=tuple(dict.fromkeys([*selection.tests, *tests])),
            must_pass=selection.must_pass | ran,
            may_need_others=selection.may_need_others | (set(tests) - ran),
        )

    def _cover(self, targets: Iterable[Target]) -> None:
        """Scan the modules of stubs that no import had led to."""
        if (scan := self.scan.including(targets)) is not self.scan:
            self.scan = scan
            for cached in ("_evidence", "_fillable"):
                vars(self).pop(cached, None)

    @cached_property
    def _evidence(self) -> Evidence:
        return Evidence(self.scan, self.baseline)

    @cached_property
    def _users(self) -> dict[Target, dict[CollectedTest, frozenset[Target]]]:
        """For each stub, the tests that use it, with all that they need."""
        users: dict[Target, dict[CollectedTest, frozenset[Target]]] = defaultdict(dict)
        problems = self.discovery.discovered_problems
        needs = {test: needed for each in problems for test, needed in each.needs.items()}
        for case in self.scan.cases:
            result = self.baseline.get(case.id)
            is_passing = result is not None and result.status == "passed"
            needed = needs.get(case.id, frozenset())
            for target in needed | (result.touched if result and is_passing else set()):
                users[target][case] = needed
        return users

    @cached_property
    def _fillable(self) -> set[Target]:
        return {stub.target for stub in self.scan.stubs.values() if stub.may_be_filled}

    @cached_property
    def _functions(self) -> set[Target]:
        return {target for module in self.watched for target in module.targets}

    @cached_property
    def _missing(self) -> dict[str, list[Target]]:
        by_name = defaultdict(list)
        for target in self.scan.missing:
            by_name[target.name.rpartition(".")[2]].append(target)
        return by_name

    @cached_property
    def _watched_by_file(self) -> dict[str, Module]:
        return {os.path.realpath(module.path): module for module in self.watched}


def _hit_by_failures(results: Mapping[str, TestResult]) -> set[Target]:
    failed = (result for result in results.values() if result.status == "failed")
    return set().union(*(result.touched | result.touched_on_import for result in failed))
