"""Sorts failing tests into groups that have one cause each.

Two groups are joined if one bug, in code that all their tests ran, is likelier than a bug for each.
Code that many passing tests run explains little, so tests that only share a fixture stay apart.
"""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence

from pytest_execugraph.discovery.faults.spectrum import Spectrum, TestSet, each_test, union

# Where a single bug could explain every failure, the chance that there is a further one.
_ANOTHER_BUG = 0.2
# Where there are several bugs for sure, the chance that one shows in a further test file.
_ANOTHER_FILE = 0.05


def group_failures(
    spectrum: Spectrum,
    code: Iterable[tuple[TestSet, float]],
    linked: Iterable[TestSet],
    settled: TestSet,
    files: Sequence[TestSet],
) -> list[TestSet]:
    """Return the groups, in the order of their first tests.

    ``code`` has, for each line or value, the tests that used it and its room for error. The tests
    in each of ``linked`` belong together for sure. What the ``settled`` ones ran says nothing of
    their cause, so they join no others. ``files`` has the tests of each test file.
    """
    groups = list(each_test(spectrum.failing))
    for tests in linked:
        groups = _joined(groups, [group for group in groups if group & tests])
    odds = _Odds(spectrum, code, settled, files)
    # The smallest sets first, so that shared code has to beat whole groups and not single tests.
    for tests in sorted(odds.candidates, key=lambda tests: (tests.bit_count(), tests)):
        inside = [group for group in groups if group & tests == group]
        if len(inside) > 1 and odds.of(union(inside)) > sum(map(odds.of, inside)):
            groups = _joined(groups, inside)
    return sorted(groups, key=lambda group: group & -group)


def _joined(groups: list[TestSet], some: list[TestSet]) -> list[TestSet]:
    whole = union(some)
    return [*(group for group in groups if not group & whole), whole] if whole else groups


class _Odds:
    """How likely it is that one bug makes just the tests of a group fail."""

    def __init__(
        self,
        spectrum: Spectrum,
        code: Iterable[tuple[TestSet, float]],
        settled: TestSet,
        files: Sequence[TestSet],
    ) -> None:
        # By the failing tests that ran some code, and then by how many passing ones did: its size.
        self.candidates: dict[TestSet, dict[int, float]] = defaultdict(lambda: defaultdict(float))
        total = 0.0
        for tests, room in code:
            if failing := tests & spectrum.failing & ~settled:
                self.candidates[failing][(tests & spectrum.passing).bit_count()] += room
                total += room
        # The more bugs there must be anyway, the less a further one surprises.
        further = _fewest_bugs(list(self.candidates)) - 1
        self._bugs_per_room = (further + _ANOTHER_BUG) / total if total else 0.0
        self._files = files if further else ()
        self._known: dict[TestSet, float] = {}

    def of(self, group: TestSet) -> float:
        """Return the logarithm of the chance, summed over the code that all of the group ran."""
        if group not in self._known:
            terms = []
            for failing, rooms in self.candidates.items():
                for passed, room in rooms.items() if failing & group == group else ():
                    fit = _log_likelihood(group.bit_count(), passed)
                    terms.append(math.log(self._bugs_per_room * room) + fit)
            largest = max(terms)
            total = largest + math.log(sum(math.exp(term - largest) for term in terms))
            files = sum(1 for tests in self._files if tests & group)
            self._known[group] = total + max(files - 1, 0) * math.log(_ANOTHER_FILE)
        return self._known[group]


def _log_likelihood(failed: int, passed: int) -> float:
    """Return how well a bug that shows in a fixed share of the tests that run it fits them."""
    ran = failed + passed
    return sum(count * math.log(count / ran) for count in (failed, passed) if count)


def _fewest_bugs(candidates: list[TestSet]) -> int:
    """Return about how many of these sets it takes to cover them all."""
    count = 0
    while candidates:
        largest = max(candidates, key=int.bit_count)
        candidates = [left for tests in candidates if (left := tests & ~largest)]
        count += 1
    return count
