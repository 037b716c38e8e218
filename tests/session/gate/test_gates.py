import json

import pytest
from samples import (
    AREA,
    RIGHT_AREA,
    RIGHT_SHOUT,
    SHOUT,
    UNRELATED_FAILURE,
    WRONG_SHOUT,
    by_problem,
    wrong_area,
)

from pytest_execugraph import BackendError
from pytest_execugraph.base.settings import Settings
from pytest_execugraph.reports.model import ProblemRecord, Report
from pytest_execugraph.reports.summary import summarize
from pytest_execugraph.session.gate.gates import judge


@pytest.fixture
def half(execugraph):
    execugraph.write(AREA | SHOUT)
    execugraph.model.says(by_problem(shapes=RIGHT_AREA, voice=WRONG_SHOUT))
    return execugraph


@pytest.mark.parametrize(
    ("args", "code"), [((), 1), (("--synth-fail-under=50",), 0), (("--synth-fail-under=50.1",), 1)]
)
def test_the_gate_counts_problems(half, args, code):
    assert half.synthesize(*args).exit == code


def test_a_gate_hides_no_ordinary_failure(half):
    half.write(UNRELATED_FAILURE)
    assert half.synthesize("--synth-fail-under=0").exit == 1


def test_stopping_early_hides_no_ordinary_failure_and_fails_no_met_gate(half):
    assert half.synthesize("--synth-fail-under=50", "-x").exit == 0
    half.write({"test_z.py": UNRELATED_FAILURE["test_other.py"]})
    assert half.synthesize("--synth-fail-under=50", "-x").exit == 1


def test_a_gate_needs_problems_and_leaves_other_codes_alone(execugraph):
    assert execugraph.synthesize("--synth-fail-under=0").exit == 5
    execugraph.write({"test_fine.py": "def test_fine(): assert 1 < 2\n"})
    assert execugraph.synthesize().exit == 0
    assert execugraph.synthesize("--synth-fail-under=0").exit == 1


def test_a_baseline_needs_problems_too(half):
    half.write({"before.json": json.dumps(half.synthesize().report)})
    half.write({"test_fine.py": "def test_fine(): assert 1 < 2\n"})
    assert half.synthesize("--synth-baseline=before.json", "test_fine.py").exit == 1


def test_half_of_the_trials_is_a_loss(half):
    half.write({"before.json": json.dumps(half.synthesize().report)})
    half.model.says(RIGHT_AREA, wrong_area())
    gate = ("--synth-baseline=before.json", "--synth-trials=2", "--synth-retries=0")
    result = half.synthesize(*gate, "test_shapes.py")
    assert result.exit == 1 and "no longer solved: shapes" in result.output


def test_a_gate_hides_no_failure_from_another_plugin(execugraph):
    hook = "def pytest_runtest_logfinish(): SESSION[0].testsfailed = 1\n"
    keep = "SESSION = []\ndef pytest_sessionstart(session): SESSION.append(session)\n"
    execugraph.write(AREA | {"conftest.py": keep + hook})
    execugraph.model.says(RIGHT_AREA)
    result = execugraph.synthesize("--synth-fail-under=0")
    assert (result.exit, result.problem["status"]) == (1, "solved"), result


def test_no_gate_is_judged_after_an_outage(half):
    half.model.says(RIGHT_AREA, BackendError("the server is gone"))
    result = half.synthesize("--synth-fail-under=50")
    assert (result.exit, result.report["summary"]["solved"], result.report["gates"]) == (3, 1, [])


def test_a_baseline_catches_a_loss_that_the_rate_hides(half):
    half.write({"before.json": json.dumps(half.synthesize().report).encode("utf-16")})
    gate = ("--synth-fresh", "--synth-baseline=before.json")
    half.model.says(by_problem(shapes=wrong_area(), voice=RIGHT_SHOUT))
    result = half.synthesize(*gate)
    assert result.exit == 1 and "no longer solved: shapes" in result.output
    assert half.synthesize(*gate, "-k", "voice").exit == 0


LABEL = """
    from shapes import area
    from voice import shout

    def test_label():
        assert shout(str(area(1, 2))) == "2!"
"""


def test_a_baseline_follows_targets_into_a_merged_problem(half):
    half.write({"before.json": json.dumps(half.synthesize().report), "test_label.py": LABEL})
    half.model.says(RIGHT_AREA + WRONG_SHOUT, RIGHT_AREA + RIGHT_SHOUT)
    gate = ("--synth-baseline=before.json", "--synth-retries=0")
    result = half.synthesize(*gate)
    assert result.exit == 1 and "no longer solved: shapes (now in shapes+voice)" in result.output
    result = half.synthesize(*gate)
    assert result.exit == 0 and "1 solved there and selected, none lost" in result.output


def test_a_baseline_follows_targets_out_of_a_split_problem(half):
    half.write({"test_label.py": LABEL})
    half.model.says(RIGHT_AREA + RIGHT_SHOUT)
    half.write({"before.json": json.dumps(half.synthesize().report)})
    half.model.says(by_problem(shapes=RIGHT_AREA, voice=WRONG_SHOUT))
    result = half.synthesize("--synth-baseline=before.json", "--ignore=test_label.py")
    assert result.exit == 1 and "no longer solved: shapes+voice (now in voice)" in result.output


@pytest.mark.parametrize(
    ("before", "now", "met"),
    [
        (["m:Stock"], ["m:Stock.low"], False),
        (["m:Stock.low"], ["m:Stock"], False),
        (["m:Stock"], ["m:Stocking"], True),
        (["m:written"], ["m:new"], True),
        ([], ["m:any"], False),
    ],
)
def test_a_target_is_lost_only_if_the_baseline_solved_it(before, now, met):
    def report(targets, status):
        problems = [ProblemRecord(id="m", targets=targets, status=status)]
        return Report(format=1, summary=summarize(problems), problems=problems)

    (gate,) = judge(report(now, "unsolved"), Settings(), report(before, "solved"))
    assert gate.met == met


@pytest.mark.parametrize(
    ("error", "status", "cause"),
    [("the server is gone", "solved", "the server is gone"), (None, "error", "error for shapes")],
)
def test_an_unfinished_baseline_is_refused_before_any_work(half, error, status, cause):
    problems = [ProblemRecord(id="shapes", status=status)]
    report = Report(format=1, summary=summarize(problems), problems=problems, error=error)
    half.write({"before.json": report.model_dump_json()})
    result = half.synthesize("--synth-baseline=before.json")
    assert result.exit == 4 and "unfinished run" in result.output and cause in result.output
    assert half.model.requests == []


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ('{"format": 1, "summ', "not valid JSON"),
        ("[]", "no format number"),
        ('{"format": 99}', "upgrade"),
        ('{"format": 1, "problems": []}', "damaged at summary"),
    ],
)
def test_a_damaged_baseline_is_refused_before_any_work(half, content, cause):
    half.write({"before.json": content})
    result = half.synthesize("--synth-baseline=before.json")
    assert result.exit == 4 and cause in result.output, result
    assert half.model.requests == []


@pytest.mark.parametrize(
    ("name", "status", "test", "message"),
    [
        ("cart", "unsolved", "t::limit", "no longer solved: rates (now in cart)"),
        ("cart", "solved", "t::limit", "1 solved there and selected, none lost"),
        ("rates", "unsolved", "t::new", "no test that is solved there is selected now"),
    ],
)
def test_a_baseline_follows_a_fix_by_its_tests(name, status, test, message):
    def report(name, status, test):
        problems = [ProblemRecord(id=name, status=status, targets=[f"{name}:f"], tests=[test])]
        return Report(format=1, setup={"fix": True}, summary=summarize(problems), problems=problems)

    (gate,) = judge(report(name, status, test), Settings(), report("rates", "solved", "t::limit"))
    assert gate.message.startswith(message) and gate.met == ("longer" not in message)
