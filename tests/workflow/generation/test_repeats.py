import pytest
from samples import AREA, wrong_area

from pytest_execugraph import Target
from pytest_execugraph.workflow.generation.repeats import RepeatFilter

PREFILL = "```python\nclass Box:\n    def area(self):\n"
TARGET = Target("shapes", "Box.area", "stub")
BODY = "        return self.a + self.b\n"
BRANCHES = f"        if self.a:\n    {BODY}        else:\n            return 0\n"


@pytest.mark.parametrize(
    ("tried", "text", "finished", "refused"),
    [
        (BODY, "        # Add.\n        return (self.a+self.b)", True, True),
        (BODY, BODY, False, True),
        (BODY, f"{BODY}\nprint(Box().area())\n", True, True),
        (BRANCHES, BRANCHES, False, True),
        (BODY, BODY.rstrip(), False, False),
        (BODY, "        return self.a * self.b\n", True, False),
        (BODY, "        return (\n", True, False),
        ("        size = 1\n", "        size = 1\n", False, False),
        ("        return helper()\n", "        return helper()\n", False, False),
        (BODY, f"{BODY}```\nAnd:\n```python\nX = 1\n", True, False),
    ],
)
def test_a_repeat_is_refused_once_nothing_can_follow(tried, text, finished, refused):
    repeats = RepeatFilter(PREFILL, [TARGET], set())
    repeats.add(tried)
    assert repeats(text, finished) == (0 if refused else None)


def test_tool_calls_are_not_repeats_of_each_other():
    repeats = RepeatFilter("", [TARGET], set())
    repeats.add('{"name": "write_file", "arguments": {"content": "x = 1"}}')
    assert repeats('{"name": "write_file", "arguments": {"content": "x = 2"}}', True) is None


def test_a_reply_may_go_on_to_a_target_that_the_last_one_forgot():
    repeats = RepeatFilter(PREFILL, [TARGET, Target("shapes", "Box.side", "stub")], set())
    repeats.add(BODY)
    assert (repeats(BODY, False), repeats(BODY, True)) == (None, 0)


@pytest.mark.parametrize(
    ("options", "temperatures"),
    [
        (["--synth-workflow=search"], [0, 0.8, 0.9, 1.0, 1.1, 1.2, 1.2]),
        (["--synth-workflow=search", "--synth-temperature=0.3"], [0.3] * 7),
        (["--synth-workflow=best-of-n"], [0, *[0.8] * 6]),
    ],
)
def test_a_model_that_cannot_be_steered_gets_warmer(execugraph, options, temperatures):
    execugraph.write(AREA)
    execugraph.model.says(wrong_area())
    execugraph.synthesize(*options, "--synth-retries=6")
    assert [request.temperature for request in execugraph.model.requests] == temperatures


@pytest.mark.real_model
class TestInLlamaCpp:
    REPLIES = {  # noqa: RUF012
        "    return width + height": 1,
        "    return width + height\n\n": 0.5,
        "    # Add the sides.\n    return width + height": 0.5,
        "    return wi|dth + height": 0.5,
        "    return width * height": 0.001,
    }

    @pytest.mark.parametrize("parallel", [1, 4])
    def test_no_attempt_is_spent_on_another_spelling(self, execugraph, steered, parallel):
        execugraph.write(AREA)
        result = steered(self.REPLIES, "--synth-retries=3", "-o", f"synth_parallel={parallel}")
        assert result.outcomes == ["wrong_answer", "passed"], result

    def test_trials_know_nothing_of_each_other(self, execugraph, steered):
        execugraph.write(AREA)
        replies = {"    return width * height": 1, "    return 0": 1e-6}
        result = steered(replies, "--synth-retries=0", "--synth-trials=3")
        assert [each["status"] for each in result.report["problems"]] == ["solved"] * 3, result

    def test_a_model_with_one_reply_still_gets_to_the_end(self, execugraph, steered):
        execugraph.write(AREA)
        result = steered({"    return 0": 1}, "--synth-retries=2")
        assert (result.outcomes, result.problem["calls"]) == (["wrong_answer"] * 3, 3), result
