"""The first page's files and commands, with a model that writes the diffs which the page shows."""

import io
import re
import shlex
import sys
from pathlib import Path

PAGE = (Path(__file__).parents[2] / "docs/start.md").read_text("utf-8")


def blocks(language):
    return re.findall(rf"^```{language}\n(.*?)^```", PAGE, re.M | re.S)


class TypesYes:
    """A pytest plugin that stands in for a user at a terminal."""

    def pytest_configure(self):
        sys.stdin = io.TextIOWrapper(io.BytesIO(b"y\n"))
        sys.stdin.isatty = sys.stdout.isatty = lambda: True


def test_the_page_leads_from_a_failing_test_to_written_code(execugraph, pytester):
    stub, test = blocks("python")
    execugraph.write({"shipping.py": stub, "test_shipping.py": test})
    first, second = (diff.splitlines()[1].removeprefix("+") for diff in blocks("diff"))
    execugraph.model.says(*(f"def shipping_fee(total):\n{body}\n" for body in (first, second)))
    plain, hinted, reviewed = (shlex.split(command)[1:] for command in blocks("sh"))

    for arguments, diff in zip((plain, hinted), blocks("diff"), strict=True):
        result = execugraph.synthesize(*arguments)
        assert result.exit == 0 and diff in result.output
    assert Path("shipping.py").read_text() == stub

    result = execugraph.synthesize(*reviewed, "--capture=no", plugins=[TypesYes()])
    assert result.exit == 0 and "[y,n,h,q]" in result.output
    assert [hinted[-1] in prompt for prompt in execugraph.model.prompts()] == [False, True]
    assert second in Path("shipping.py").read_text()
    pytester.runpytest_inprocess("-p", "no:langsmith_plugin").assert_outcomes(passed=1)
