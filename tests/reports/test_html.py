import re

from reports.samples import FORMAT_1, HOSTILE, report_of, run, saying

from pytest_execugraph.reports import files, overview
from pytest_execugraph.reports.html import plots, render, timeline
from pytest_execugraph.reports.model import ProblemRecord


def test_foreign_text_adds_no_element():
    page = render(saying(HOSTILE))
    tags = set(re.findall(r"<(\w+)", page))
    assert tags == set(re.findall(r"<(\w+)", render(saying("zebra"))))
    assert "zebra" in page and "{{ 7 }}" in page and ' onclick="' not in page
    assert "\u202e" not in page and r"\u202e" in page


def test_a_runaway_reply_is_cut():
    assert len(render(saying("x" * 200_000, problems=1))) < 1_000_000


def test_the_curves_reach_the_pass_rate():
    report = run("+ + - - !")
    for problem, tries in zip(report.problems, (1, 2, 2, 2, 0), strict=True):
        problem.attempts = [{"outcome": "runtime"}] * tries
    attempts, seconds = plots.solved_curves(report)
    assert attempts.path == "M0 150H200.0V112.5H400.0V75.0H400"
    assert [text for _, text in attempts.ticks] == ["0", "1", "2"]
    assert seconds.description == "50% solved, seconds up to 2"


def test_the_timeline_pairs_each_verdict_with_its_step():
    clamp, _, square = files.load(FORMAT_1).problems
    assert [(e.step.agent, e.title) for e in timeline.entries(clamp) if e.attempt] == [
        ("evaluator", "attempt 1"),
        ("evaluator", "attempt 2"),
        ("evaluator", "rewrite dropped: it fails the tests"),
    ]
    assert [e.step.agent for e in timeline.entries(square) if e.attempt][-1] == "optimizer"


def test_a_stored_solution_that_failed_takes_no_attempts_place():
    steps = [{"agent": "evaluator", "stage": stage} for stage in ("reuse", "evaluate")]
    problem = ProblemRecord(id="p", steps=steps, attempts=[{"outcome": "passed"}])
    assert [entry.title for entry in timeline.entries(problem)] == ["", "attempt 1"]


def test_a_repeated_candidate_is_called_so():
    problem = ProblemRecord(id="p", attempts=[{"outcome": "runtime", "code": "x = 1"}] * 2)
    assert render(report_of([problem])).count("The code is the same as before") == 1


def words_of(*problems):
    """The text of the page, without its tags."""
    return " ".join(re.sub(r"<[^>]*>", "", render(report_of(list(problems)))).split())


def test_a_fix_says_what_it_changes_or_suspects():
    fix = ProblemRecord(id="m", fix=True, status="solved", targets=["m:f"], diff="+x")
    assert "Changes: m:f Fix" in words_of(fix)
    assert "Suspects: m:f" in words_of(fix.model_copy(update={"status": "unsolved", "diff": ""}))


def test_each_part_has_a_heading_and_its_own_diffs():
    parts = [["m:f", "m:A.g"], ["m:f", "m:A.g"], ["m:h"], []]
    problem = ProblemRecord(
        id="m",
        status="unsolved",
        targets=["m:f", "m:A.g", "m:h"],
        solved_targets=["m:f", "m:A.g"],
        steps=[{"agent": "evaluator", "stage": "evaluate", "part": part} for part in parts],
        attempts=[{"outcome": "runtime", "code": f"x = {n}"} for n in range(4)],
    )
    assert [(entry.heading, bool(entry.change)) for entry in timeline.entries(problem)] == [
        ("Part 1: f, A.g", False),
        ("", True),
        ("Part 2: h", False),
        ("All parts together", False),
    ]
    words = words_of(problem)
    assert "2/3 targets" in words and "Pass their tests: m:f, m:A.g Left: m:h" in words


def test_checks_show_their_refusals():
    steps = [{"agent": "ruff", "stage": "check", "note": note} for note in ("S307 eval", None)]
    problem = ProblemRecord(id="m", steps=steps)
    assert overview.checks(report_of([problem])) == [("ruff", 2, 1)]
    assert re.search("ruff refused.*S307 eval.*ruff satisfied", words_of(problem))


def test_what_the_tests_leave_open_is_shown():
    problem = ProblemRecord(id="m")
    problem.mutants = {"tried": 9}
    assert "9 edits tried, 0 unnoticed" in words_of(problem) and "other code" not in words_of(
        problem
    )
    problem.mutants = {"tried": 9, "survivors": [{"module": "m", "line": 3, "edit": "`1` to `2`"}]}
    problem.differences = [
        {"other": "another sample", "result": "1", "other_result": "2", "test": "f(7)"}
    ]
    words = words_of(problem)
    assert (
        "other code in 1 problem" in words
        and "also pass with the change from 1 to 2 at m:3" in words
    )
    assert "add these tests: f(7)" in words
