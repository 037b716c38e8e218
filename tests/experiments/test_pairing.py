from pytest_execugraph.experiments.pairing import pair_by_tests, with_ids_of_the_first
from pytest_execugraph.reports.model import ProblemRecord, Report, Setup
from pytest_execugraph.reports.summary import summarize


def records(**tests):
    return [ProblemRecord(id=name, tests=list(letters)) for name, letters in tests.items()]


def test_a_problem_is_paired_with_the_one_that_has_most_of_its_tests():
    pairs = pair_by_tests(records(a="123", b="4", c="5"), records(x="1", y="234"))
    assert pairs == {"a": "y"}


def test_runs_with_fixes_are_compared_by_tests_and_others_by_id():
    def renamed(fix):
        runs = {}
        for label, problems in (("A", records(a="1", b="2")), ("B", records(c="1", b="3"))):
            setup, summary = Setup(fix=fix), summarize(problems)
            runs[label] = Report(format=1, setup=setup, summary=summary, problems=problems)
        return [record.id for record in with_ids_of_the_first(runs)["B"].problems]

    assert (renamed(fix=True), renamed(fix=False)) == (["a", "b (B)"], ["c", "b"])
