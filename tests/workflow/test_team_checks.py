"""No way to a solution leads past the checks."""

import pytest
from samples import AREA, RIGHT_AREA, RIGHT_SHOUT, SHOUT, by_problem, wrong_area
from workflow.test_parts import answering, asked, names, rules
from workflow.test_widening import BILLING, GROSS, VAT, VAT_TEST

from pytest_execugraph import Agent

# Like a linter, it names each line, and a comment silences it.
LINT = {"lint.sh": "! grep -Hn 'eval(' \"$@\" | grep -v allowed\n"}
CHECKED = ("-o", "synth_checks=sh lint.sh {files}")
EVAL_AREA = "def area(width, height):\n    return eval('width * height')\n"


def formatter(script):
    return "-o", f"synth_format=sed -i.old '{script}' {{files}}"


class Checker:
    def __init__(self, check):
        self.agent = Agent("style", "check", check)

    def pytest_execugraph_agents(self):
        return [self.agent]


def test_stored_code_is_checked_and_a_comment_can_answer_a_finding(execugraph):
    execugraph.write(AREA | LINT)
    execugraph.model.says(EVAL_AREA, EVAL_AREA, EVAL_AREA.replace("')", "')  # allowed"))
    assert execugraph.synthesize().exit == 0
    result = execugraph.synthesize(*CHECKED, "--synth-report=report.md")
    assert (result.exit, result.outcomes) == (0, ["check_failed", "passed"]), result
    assert (
        "The tests pass, but `sh lint.sh` reports:\nshapes.py:3:" in execugraph.model.prompts()[2]
    )
    notes = [step["note"] for step in result.problem["steps"] if step["stage"] == "check"]
    assert list(map(bool, notes)) == [True, False]
    assert "| check_failed | 1 |" in (execugraph.path / "report.md").read_text()


@pytest.mark.parametrize("line", ["synth_checks=lint 'a", "synth_format=no-such-tool {files}"])
def test_a_bad_command_is_refused_before_any_call(execugraph, line):
    execugraph.write(AREA)
    result = execugraph.synthesize("-o", line)
    assert (result.exit, execugraph.model.requests) == (4, [])
    assert line.partition("=")[0] in result.output


def test_a_check_agent_sees_only_passing_code_and_its_crash_is_no_pass(execugraph):
    execugraph.write(AREA)
    execugraph.model.says(wrong_area(), EVAL_AREA, RIGHT_AREA)
    seen = []

    def check(turn):
        seen.append(turn.verdict.outcome)
        return "No eval." if "eval" in turn.candidate.code else None

    result = execugraph.synthesize("--synth-with=style", plugins=(Checker(check),))
    assert result.outcomes == ["wrong_answer", "check_failed", "passed"], result
    assert seen == ["passed"] * 2 and "No eval." in execugraph.model.prompts()[2]
    crashing = Checker(lambda turn: 1 / 0)
    result = execugraph.synthesize("--synth-with=style", "--synth-write", plugins=(crashing,))
    assert (result.exit, result.problem["status"], result.problem["calls"]) == (3, "error", 0)


def test_parts_are_checked_together_and_only_refused_targets_are_asked_for_again(execugraph):
    execugraph.write(rules(13) | LINT)

    def careless(request):
        return answering()(request).replace("x + 3\n", "eval('x + 3')\n")

    execugraph.model.says(careless, careless, answering())
    result = execugraph.synthesize(*CHECKED, "--synth-write")
    assert (result.exit, asked(execugraph.model.prompts()[2])) == (0, ["rule_3"]), result
    assert "lint.sh` reports" in execugraph.model.prompts()[2]
    assert "eval" not in (execugraph.path / "rules.py").read_text()


def test_a_partial_write_leaves_a_refused_target_out_and_is_formatted(execugraph):
    execugraph.write(rules(2) | LINT)
    execugraph.model.says("def rule_0(x):\n    return x+0\ndef rule_1(x):\n    return eval('x+1')")
    options = ("--synth-write", "--synth-partial", "--synth-retries=0", *formatter("s/+/ + /"))
    result = execugraph.synthesize(*CHECKED, *options)
    assert (result.exit, result.problem["solved_targets"]) == (1, names(0)), result
    written = (execugraph.path / "rules.py").read_text()
    assert "return x + 0\n" in written and "eval" not in written


def test_a_fix_by_a_single_edit_is_checked_and_a_models_is_formatted(execugraph):
    old = "SIDES=4\ndef area(width, height):\n    return width + height\n"
    execugraph.write(AREA | {"shapes.py": old})
    execugraph.write({"lint.sh": "! grep -q 'width [*] height' shapes.py\n"})
    execugraph.model.says("def area(width, height):\n    return height*width\n")
    options = ("--synth-fix", "--synth-write", *formatter("s/\\([=*]\\)\\([^ ]\\)/ \\1 \\2/"))
    result = execugraph.synthesize(*CHECKED, *options)
    assert (result.exit, result.problem["calls"]) == (0, 1), result
    written = (execugraph.path / "shapes.py").read_text()
    assert written == old.replace("width + height", "height * width")


def test_the_model_is_not_blamed_for_a_formatter_that_changes_the_result(execugraph):
    execugraph.write(AREA)
    execugraph.model.says(RIGHT_AREA)
    result = execugraph.synthesize(*formatter("s/[*]/+/"))
    assert result.outcomes == ["passed"] and "width * height" in result.problem["diff"], result
    assert "left unformatted" in result.problem["warnings"][0]


def test_solutions_that_share_a_file_are_written_formatted(execugraph):
    execugraph.write(BILLING | VAT_TEST)
    execugraph.model.says(f"# module: tax\n{VAT}\n# module: billing\n{GROSS}")
    assert execugraph.synthesize("--synth-write", *formatter("s,// 5,// (5),")).exit == 0
    assert (execugraph.path / "tax.py").read_text() == VAT.replace("5", "(5)")


def test_solutions_that_fail_a_check_only_together_are_not_both_written(execugraph):
    execugraph.write(AREA | SHOUT | {"lint.sh": "grep -q '[.][.][.]\\|raise' shapes.py voice.py\n"})
    execugraph.model.says(by_problem(shapes=RIGHT_AREA, voice=RIGHT_SHOUT))
    result = execugraph.synthesize(*CHECKED, "--synth-write")
    assert (result.exit, [p["written"] for p in result.report["problems"]]) == (1, [True, False])
    assert "with it and shapes in place" in result.report["problems"][1]["warnings"][0]
