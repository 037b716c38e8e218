"""Tells which problems of two runs are the same, if the runs have fixes.

A fix's id depends on whether it is solved, and how. Only its tests stay the same.
"""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence

from pytest_execugraph.reports.model import ProblemRecord, Report


def pair_by_tests(these: Sequence[ProblemRecord], those: Sequence[ProblemRecord]) -> dict[str, str]:
    """Return for each of these ids the one of those with most of its tests, and none twice."""
    owners = defaultdict(set)
    for record in those:
        for test in record.tests:
            owners[test].add(record.id)
    pairs: dict[str, str] = {}
    for record in (record for record in these if record.id not in pairs):
        shared = Counter(other for test in record.tests for other in sorted(owners[test]))
        free = [other for other, _ in shared.most_common() if other not in pairs.values()]
        if free:
            pairs[record.id] = free[0]
    return pairs


def with_ids_of_the_first(runs: Mapping[str, Report]) -> dict[str, Report]:
    """Return the runs with each problem under the id that it has in the first of them."""
    base = next(iter(runs.values()))
    base_ids, renamed = {record.id for record in base.problems}, dict(runs)
    for label, report in runs.items():
        if report is not base and (report.setup.fix or base.setup.fix):
            ids = {r.id: f"{r.id} ({label})" for r in report.problems if r.id in base_ids}
            ids |= pair_by_tests(report.problems, base.problems)
            problems = [r.model_copy(update={"id": ids.get(r.id, r.id)}) for r in report.problems]
            renamed[label] = report.model_copy(update={"problems": problems})
    return renamed
