"""Which tests ran each line, which is called the program's spectrum."""

import math
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping

from pytest_execugraph.base.runs import TestResult
from pytest_execugraph.discovery.faults.code import ProjectCode
from pytest_execugraph.source.module import Definition

TestSet = int
"""A set of tests, with one bit for each. There is one for every line, so it has to be small."""

# What can be wrong in a line: a call, an index, a number, an operator or a word of logic.
_CHOICE = re.compile(r"[(\[]|\b\d|[-+*/%<>|&^]+|[=!]=|\b(?:and|or|not|in|is|True|False)\b")
_MOST_CHOICES = 4
_PLAIN_LINE = 0.2
_STORES_AN_ARGUMENT = re.compile(r"\s*self\._*(\w+) = \1\s*")


class Spectrum:
    """The lines that failing tests ran, each with all the tests that ran it.

    Attributes:
        failing: The tests to be explained.
        passing: The tests that speak for the lines that they ran.
        functions: For each function, its statements' first lines and their tests.
    """

    def __init__(
        self, code: ProjectCode, results: Mapping[str, TestResult], failing: Iterable[str]
    ) -> None:
        passing = [test for test, result in results.items() if result.status == "passed"]
        failing = list(failing)
        self._tests = [*failing, *passing]
        self._bits = {test: 1 << position for position, test in enumerate(self._tests)}
        self.failing, self.passing = self.set_of(failing), self.set_of(passing)
        self.functions: dict[Definition, dict[int, TestSet]] = {}
        for path in sorted({path for test in failing for path in results[test].lines}):
            if outline := code.module(path):
                for line, tests in sorted(self._by_line(results, path).items()):
                    if tests & self.failing and (function := code.definition_at(outline, line)):
                        self.functions.setdefault(function, {})[line] = tests

    def set_of(self, tests: Iterable[str]) -> TestSet:
        return union(self._bits[test] for test in tests)

    def tests_in(self, tests: TestSet) -> list[str]:
        return [self._tests[bit.bit_length() - 1] for bit in each_test(tests)]

    def ochiai(self, tests: TestSet, group: TestSet) -> float:
        """Return how well code that these tests ran fits a group of failures, from 0 to 1."""
        failed, passed = (tests & group).bit_count(), (tests & self.passing).bit_count()
        return failed / math.sqrt(group.bit_count() * (failed + passed)) if failed else 0.0

    def describe(self, tests: TestSet, group: TestSet) -> str:
        """Return the likes of "2 of 2 failing and 1 of 9 passing tests"."""
        failed, passed = (tests & group).bit_count(), (tests & self.passing).bit_count()
        failing, passing = group.bit_count(), self.passing.bit_count()
        return f"{failed} of {failing} failing and {passed} of {passing} passing tests"

    def _by_line(self, results: Mapping[str, TestResult], path: str) -> dict[int, TestSet]:
        # Many tests run the very same lines of a file.
        alike: dict[frozenset[int], TestSet] = defaultdict(int)
        for test, bit in self._bits.items():
            if lines := results[test].lines.get(path):
                alike[lines] |= bit
        by_line: dict[int, TestSet] = defaultdict(int)
        for lines, tests in alike.items():
            for line in lines:
                by_line[line] |= tests
        return by_line


def room_for_error(function: Definition, line: int) -> float:
    """Return how many things a line can get wrong. ``self.name = name`` has almost none."""
    text = function.outline.text(line, line).partition("  #")[0]
    if _STORES_AN_ARGUMENT.fullmatch(text):
        return _PLAIN_LINE / 20
    return min(len(_CHOICE.findall(text)), _MOST_CHOICES) or _PLAIN_LINE


def union(sets: Iterable[TestSet]) -> TestSet:
    found = 0
    for each in sets:
        found |= each
    return found


def each_test(tests: TestSet) -> Iterator[TestSet]:
    """Yield a set's tests in order, each as a set of one."""
    while tests:
        lowest = tests & -tests
        yield lowest
        tests ^= lowest
