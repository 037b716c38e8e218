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
