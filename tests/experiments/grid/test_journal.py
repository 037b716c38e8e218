from pytest_execugraph.experiments.grid.journal import first_results
from pytest_execugraph.reports.model import ProblemRecord


def merged(*rows):
    records = [ProblemRecord(id=name, tests=[test], trial=trial) for name, test, trial in rows]
    return [(record.id, *record.tests, record.trial) for record in first_results(records)]


def test_two_fixes_that_got_one_id_in_separate_runs_are_both_kept():
    rows = ("rates", "test_a", 1), ("rates", "test_b", 1)
    assert merged(*rows) == [("rates", "test_a", 1), ("rates:2", "test_b", 1)]


def test_a_fix_whose_id_changed_stays_one_problem():
    rows = ("rates", "test_a", 1), ("tax", "test_a", 1), ("tax", "test_a", 2)
    assert merged(*rows) == [("rates", "test_a", 1), ("rates", "test_a", 2)]
