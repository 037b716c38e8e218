"""Groups the failing tests of one run, and ranks the suspects of each group."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from pytest_execugraph.base.problem import Target
from pytest_execugraph.base.runs import TestResult
from pytest_execugraph.base.suspects import Suspect
from pytest_execugraph.discovery.collected_tests import CollectedTest
from pytest_execugraph.discovery.faults.clues import DECISIVE, Clue, FailingTest, clue
from pytest_execugraph.discovery.faults.code import ProjectCode, target_of
from pytest_execugraph.discovery.faults.grouping import group_failures
from pytest_execugraph.discovery.faults.places import PlaceFinder
from pytest_execugraph.discovery.faults.spectrum import Spectrum, TestSet, room_for_error, union
from pytest_execugraph.discovery.faults.values import LoadTimeCode
from pytest_execugraph.source.module import Definition
from pytest_execugraph.source.words import stems

# The weights of the function and of the value that fit the spectrum best.
_RAN, _READ = 0.85, 0.55
_PRINTED = 0.7
# What a value passes on to those that it is made from, and for how many steps.
_PASSED_ON, _STEPS = 0.7, 3
_LIKE_THE_TEST, _HOLDS_THE_VALUE = 0.4, 0.6
_VALUE_ROOM = 0.2
# A large group is judged by the clues of so many of its tests.
_MOST_TESTS = 25
_MOST_REASONS = 2


class FaultLocator:
    """Explains the ``failing`` tests. ``results`` has theirs, and those of the passing tests."""

    def __init__(
        self, code: ProjectCode, results: Mapping[str, TestResult], failing: Sequence[CollectedTest]
    ) -> None:
        self._tests = {case.id: FailingTest(code, case, results[case.id]) for case in failing}
        self._spectrum = Spectrum(code, results, self._tests)
        self._places = PlaceFinder(code, results)
        self._load_time = LoadTimeCode(code, _on_import([results[test] for test in self._tests]))
        self._values = self._load_time.readers(self._spectrum)
        self._clues: dict[str, list[Clue]] = {}

    def groups(self) -> list[list[CollectedTest]]:
        """Return the failing tests by cause."""
        spectrum = self._spectrum
        linked: dict[object, TestSet] = defaultdict(int)
        files: dict[object, TestSet] = defaultdict(int)
        settled = 0
        for name, test in self._tests.items():
            bit = spectrum.set_of([name])
            files[test.case.path] |= bit
            for cause in test.causes():
                linked[cause] |= bit
            if not test.result.lines or self._is_explained(test):
                settled |= bit
                for best in self.suspects([test.case])[:1]:
                    linked[best.target] |= bit
        for test in self._tests.values():
            # The tests of one feature may call its function themselves, or reach it from outside.
            for each in test.clues:
                if each.weight >= DECISIVE and each.definition in spectrum.functions:
                    runners = union(spectrum.functions[each.definition].values())
                    linked[each.target] |= runners & files[test.case.path]
        code = [(tests, _VALUE_ROOM * weight) for tests, weight in self._values.values()]
        for function, lines in spectrum.functions.items():
            code += [(tests, room_for_error(function, line)) for line, tests in lines.items()]
        groups = group_failures(spectrum, code, linked.values(), settled, list(files.values()))
        return [[self._tests[name].case for name in spectrum.tests_in(group)] for group in groups]

    def suspects(self, cases: Sequence[CollectedTest]) -> list[Suspect]:
        """Return all the code that may be why these tests fail, the likeliest first."""
        group = self._spectrum.set_of(case.id for case in cases)
        sample = cases[:: math.ceil(len(cases) / _MOST_TESTS)]
        # Code need only fit better than other code, unless the tests failed before their cause ran.
        is_explained = all(self._is_explained(self._tests[case.id]) for case in sample)
        best = 1.0 if is_explained else self._best_fit(group)
        ran = list(self._functions_run(group, best))
        clues = [*ran, *self._values_read(group, best), *self._shared_clues(sample)]
        clues += [*self._made_from(clues), *_named_alike(ran, sample)]
        clues += _holding_wrong_values(clues, [self._tests[case.id] for case in sample])
        by_target = defaultdict(list)
        for each in clues:
            by_target[each.target].append(each)
        found = [self._suspect(target, own) for target, own in by_target.items()]
        return sorted(found, key=lambda s: (-s.score, s.target.module, s.target.line or 0))

    def _is_explained(self, test: FailingTest) -> bool:
        """Return True if a test's error says what is lacking, so that its lines mean little."""
        is_decided = any(each.weight >= DECISIVE for each in test.clues)
        return is_decided or self._places.asks_for_something_new(test)

    def _best_fit(self, group: TestSet) -> float:
        """Return the highest Ochiai score of any line or value."""
        spectrum = self._spectrum
        users = {tests for lines in spectrum.functions.values() for tests in lines.values()}
        users.update(tests for tests, _ in self._values.values())
        return max((spectrum.ochiai(tests, group) for tests in users), default=0.0) or 1.0

    def _functions_run(self, group: TestSet, best: float) -> Iterator[Clue]:
        """Yield a clue for each function that the group ran, by the Ochiai scores of its lines."""
        spectrum = self._spectrum
        for function, lines in spectrum.functions.items():
            ran = [line for line, tests in lines.items() if tests & group]
            if not ran:
                continue
            fits = {line: spectrum.ochiai(lines[line], group) / best for line in ran}
            ran.sort(key=lambda line: (-fits[line], -room_for_error(function, line)))
            # A failing assertion prints its values, so only failing tests may run a `__repr__`.
            weight = _RAN * (_PRINTED if function.name in ("__repr__", "__str__") else 1)
            reason = f"line {ran[0]} was run by {spectrum.describe(lines[ran[0]], group)}"
            yield clue(function, weight * fits[ran[0]], reason, *ran)

    def _values_read(self, group: TestSet, best: float) -> Iterator[Clue]:
        spectrum = self._spectrum
        for value, (tests, weight) in self._values.items():
            # A function that ran in the tests as well has its own lines to be judged by.
            if tests & group and not union(spectrum.functions.get(value, {}).values()) & group:
                reason = f"used by code that {spectrum.describe(tests, group)} ran"
                yield clue(value, _READ * weight * spectrum.ochiai(tests, group) / best, reason)

    def _shared_clues(self, cases: Sequence[CollectedTest]) -> Iterator[Clue]:
        """Yield the tests' own clues, each weighed by the share of the tests that have it."""
        found: dict[tuple[Target, str], Clue] = {}
        for case in cases:
            if case.id not in self._clues:
                test = self._tests[case.id]
                self._clues[case.id] = [*test.clues, *self._places.clues(test)]
            for key, each in {(c.target, c.reason): c for c in self._clues[case.id]}.items():
                so_far = found[key].weight if key in found else 0.0
                found[key] = replace(each, weight=so_far + each.weight / len(cases))
        return iter(found.values())

    def _made_from(self, clues: Sequence[Clue]) -> Iterator[Clue]:
        """Yield what the suspected values are made from, and so on for a few steps."""
        weights: dict[Definition, float] = defaultdict(float)
        for each in clues:
            if each.definition:
                weights[each.definition] = max(weights[each.definition], each.weight)
        frontier = [each for each in weights if each not in self._spectrum.functions]
        for _ in range(_STEPS):
            readers, frontier = frontier, []
            for reader in readers:
                for value, weight in self._load_time.read_by(reader).items():
                    weight *= weights[reader] * _PASSED_ON
                    if weight > weights[value]:
                        # Only the gain, since the clues to one suspect add up.
                        reason = f"{reader.qualified or reader.outline.name} uses it"
                        yield clue(value, weight - weights[value], reason)
                        weights[value] = weight
                        frontier.append(value)

    def _suspect(self, target: Target, clues: list[Clue]) -> Suspect:
        """Add up the clues to one suspect, as the chances of independent events add up."""
        score = 1 - math.prod(1 - each.weight for each in clues)
        strongest = sorted(clues, key=lambda each: -each.weight)
        reasons = list(dict.fromkeys(each.reason for each in strongest))[:_MOST_REASONS]
        # A line that a traceback points to comes before those that only the spectrum does.
        lines = [line for each in strongest if len(each.lines) == 1 for line in each.lines]
        lines += (line for each in strongest for line in each.lines)
        for each in strongest:
            if each.definition and each.definition not in self._spectrum.functions:
                lines += self._load_time.lines_of(each.definition)
        return Suspect(target, round(score, 4), "; ".join(reasons), tuple(dict.fromkeys(lines)))


def _named_alike(ran: Sequence[Clue], cases: Sequence[CollectedTest]) -> Iterator[Clue]:
    """Yield a clue for each function that ran, and has the words of the tests' names."""
    names = [stems(" ".join([case.path.stem, *case.function])) for case in cases]
    for function in filter(None, (each.definition for each in ran)):
        own = stems(function.qualified)
        if shared := sum(len(own & name) for name in names):
            weight = _LIKE_THE_TEST * shared / len(own) / len(names)
            yield Clue(target_of(function), weight, "it is named like the test", function)


def _holding_wrong_values(clues: Sequence[Clue], tests: Sequence[FailingTest]) -> list[Clue]:
    """Return a clue for each suspect in which a value that the tests did not expect is written."""
    suspects = dict.fromkeys(each.definition for each in clues if each.definition)
    found = []
    for value, count in Counter(v for test in tests for v in test.unexpected_values).items():
        holders = [each for each in suspects if value in map(str, each.references.literals)]
        for holder in holders:
            weight = _HOLDS_THE_VALUE * count / len(tests) / len(holders)
            found.append(clue(holder, weight, "it holds a value that the test did not expect"))
    return found


def _on_import(results: Sequence[TestResult]) -> dict[str, frozenset[int]]:
    found: dict[str, frozenset[int]] = defaultdict(frozenset)
    # The results of one run share their mapping.
    for lines in {id(each.lines_on_import): each.lines_on_import for each in results}.values():
        for path in lines:
            found[path] |= lines[path]
    return dict(found)
