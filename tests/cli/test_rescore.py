from pathlib import Path

from reports.samples import report_of, run

from pytest_execugraph.reports import files
from pytest_execugraph.reports.model import ProblemRecord

NAMES = ("first", "second", "silent", "fresh", "cut", "unselected")
INI = """
    [pytest]
    addopts = --synth-write --synth-report=mine.md --junitxml=mine.xml
    synth_model = missing:model
    synth_agent_models = generator = missing:model
    synth_with = planner, no-fours
    synth_trials = 5
    synth_baseline = missing.json
"""
CHECK = """
from pytest_execugraph import Agent
def pytest_execugraph_agents():
    return [Agent("no-fours", "check", lambda turn: "No." * ("4" in turn.candidate.code))]
"""


def row(name, status, *values, final=None, trial=1):
    def code(value):
        return value and f"def {name}():\n    return {value}\n"

    attempts = [{"outcome": "wrong_answer", "code": code(value)} for value in values]
    if status == "solved":
        attempts[-1]["outcome"] = "passed"
    best = code(final or values[-1]) if values else None
    return ProblemRecord(id=name, status=status, trial=trial, attempts=attempts, code=best, calls=9)


def test_stored_candidates_meet_todays_tests(execugraph, command):
    project = {"pytest.ini": INI, "conftest.py": CHECK}
    for name in NAMES:
        project[f"{name}.py"] = f"def {name}(): ..."
        project[f"test_{name}.py"] = f"import {name}\ndef test_it(): assert {name}.{name}() == 1"
    execugraph.write(project)
    rows = [
        row("first", "unsolved", None, 1, 3),
        row("first", "solved", 1, final=2, trial=2),
        row("second", "solved", "4 - 3", 1),
        row("silent", "unsolved", None),
        row("cut", "error"),
        row("unselected", "solved", 1),
    ]
    files.save(report_of(rows, setup={"trials": 2}), Path("old.json"))

    code, out, err = command("rescore", "old.json", "--out", "new.json", "-k", "not unselected")
    assert code == 0, err
    new = files.load(Path("new.json"))
    assert [(p.id, p.trial, p.status, [a.outcome for a in p.attempts]) for p in new.problems] == [
        ("first", 1, "solved", ["syntax", "passed"]),
        ("first", 2, "unsolved", ["wrong_answer"]),
        ("second", 1, "solved", ["check_failed", "passed"]),
        ("silent", 1, "unsolved", ["syntax"]),
        ("cut", 1, "error", []),
    ]
    assert (new.setup.replayed, new.setup.model.spec) == (True, "replay:old.json")
    assert (new.summary.calls, new.gates) == (0, [])
    assert "| first #1 | unsolved | solved   | attempt 2 passes" in out
    assert "| first #2 | solved   | unsolved | test_it: wrong_answer" in out
    assert "needs them now: unselected" in out and "no code for them: fresh" in out
    assert "not judged: cut" in out
    assert Path("second.py").read_text() == project["second.py"]
    assert {p.name for p in Path().iterdir()} <= {*project, "old.json", "new.json", "__pycache__"}


def test_a_report_from_another_project_is_refused(command):
    files.save(report_of([row("first", "solved", 1)]), Path("old.json"))
    code, _, err = command("rescore", "old.json")
    assert code == 4 and "Start where that run started" in err


def test_a_report_without_code_is_refused(command):
    files.save(run("- !"), Path("old.json"))
    code, _, err = command("rescore", "old.json")
    assert code == 4 and "holds no candidate" in err


def test_the_old_report_is_never_replaced(command):
    files.save(report_of([row("first", "solved", 1)]), Path("old.json"))
    code, _, err = command("rescore", "old.json", "--out", "./old.json")
    assert code == 4 and "would replace" in err
