import pytest
from samples import AREA

pytestmark = pytest.mark.real_model


@pytest.mark.parametrize(
    "likelier",
    ["    # Multiply them.\n    return 0", "    size = width * height  # the area\n    return 0"],
)
def test_search_goes_on_without_a_comment(execugraph, steered, likelier):
    execugraph.write(AREA)
    other = "    size = width * height\n    return size"
    result = steered({likelier: 1, other: 0.01}, "--synth-retries=0")
    assert (result.outcomes, result.problem["calls"]) == (["passed"], 1), result


def test_search_ends_a_lone_function_at_its_last_return(execugraph, steered):
    execugraph.write(AREA)
    result = steered({"    return width * height\n\n\ndef _unused():\n    return 1": 1})
    [exchange] = result.problem["steps"][0]["exchanges"]
    assert (result.exit, exchange["reply"].strip()) == (0, "return width * height"), result


def test_a_hint_may_ask_for_comments(execugraph, steered):
    execugraph.write(AREA)
    result = steered({"    # Multiply.\n    return width * height": 1}, "--synth-hint=Explain it")
    assert "# Multiply." in result.problem["diff"], result


def test_a_refused_program_may_come_again_in_another_layout(execugraph, steered):
    execugraph.write(AREA)
    replies = {"    return width*height": 1, "    return width * height": 0.1, "    return 0": 0.01}
    check = "synth_checks=grep -qE 'NotImplementedError| [*] ' {files}"
    result = steered(replies, "--synth-retries=3", "-o", check)
    assert result.exit == 0 and "wrong_answer" not in result.outcomes, result
