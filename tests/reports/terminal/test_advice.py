import shlex

import pytest
from samples import AREA, RIGHT_AREA, SHOUT, wrong_area

from pytest_execugraph.base.settings import Settings
from pytest_execugraph.reports.terminal.advice import for_unsolved, to_apply


def test_the_printed_command_writes_the_diff_that_was_shown(execugraph):
    execugraph.write(AREA | SHOUT)
    execugraph.model.says(RIGHT_AREA, wrong_area())
    shown = execugraph.synthesize("--synth-workflow", "search", "--synth-fresh", "-k", "not voice")
    command = shown.output.partition("To apply: pytest ")[2].partition("\n")[0]
    applied = execugraph.synthesize(*shlex.split(command))
    assert applied.problem["reused"] and applied.problem["written"], applied


def test_values_go_with_their_flags_and_a_long_command_is_described():
    assert to_apply(["--synth-trials", "3", "a b.py"]).endswith("--synth-write 'a b.py'")
    assert "same command" in to_apply(["test_many.py"] * 50)


@pytest.mark.parametrize(
    ("settings", "hint"),
    [
        ({}, "--synth-workflow search"),
        ({"workflow": "one-shot", "budget": 9, "retries": 3}, "--synth-workflow search"),
        ({"retries": 20, "budget": 9}, "more --synth-retries"),
        ({"budget": 9}, "larger --synth-budget"),
        ({"run_budget": 9}, "larger synth_run_budget"),
        ({"fix": True}, "--synth-target"),
    ],
)
def test_the_advice_lifts_the_limit_that_was_in_force(settings, hint):
    assert hint in for_unsolved(Settings(**settings))
