"""Nothing that a candidate or an agent writes acts on a terminal or a CI runner."""

import re

import pytest
from samples import AREA, RIGHT_AREA

from pytest_execugraph import Agent, Note
from pytest_execugraph.reports.wording import for_terminal

NOISE = "\x1b[2J\x1b]0;title\x07\r::error::one\n  ::warning::two\nsee ##[group]three"


def assert_inert(output):
    plain = re.sub(r"\x1b\[[0-9;]*m", "", output)
    assert not re.findall(r"[\x1b\x07]|^\s*::.*|##\[.*", plain, re.MULTILINE)
    assert "\\::warning::two" in plain and "##\\[group]three" in plain


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("::error::a\n\t\xa0::b", "\\::error::a\n\t\xa0\\::b"),
        ("wraps before ::error", "wraps before \\::error"),
        ("a\r::error", "a\\r::error"),
        ("a ##[error] ##vso[task] ##teamcity[b]", "a ##\\[error] ##vso\\[task] ##teamcity\\[b]"),
        ("test_a.py::test_b[::2] ## [link]", "test_a.py::test_b[::2] ## [link]"),
    ],
)
def test_commands_are_disarmed_and_other_text_stays(text, shown):
    assert for_terminal(text) == shown == for_terminal(shown)


@pytest.mark.parametrize(
    ("statement", "args"),
    [
        ("raise ValueError(noise)", ("--color=yes",)),
        pytest.param(
            *("raise ValueError(noise)", ("--tb=line",)),
            marks=pytest.mark.skipif(pytest.version_tuple < (9,), reason="it shows only one line"),
        ),
        ("raise ValueError(noise)", ("--tb=native", "-vv")),
        ("print(noise); return 0", ()),
        ("__import__('logging').warning(noise); return width * height", ("-rA",)),
    ],
)
def test_replayed_results(execugraph, statement, args):
    execugraph.write(AREA)
    execugraph.model.says(f"def area(width, height):\n    noise = {NOISE!r}\n    {statement}\n")
    output = execugraph.synthesize("--synth-retries=0", *args).output
    assert_inert(output)
    assert ("\x1b[31mFAILED\x1b[0m" in output) == ("--color=yes" in args)


def test_skip_reasons_and_test_ids(execugraph):
    tests = """
        import pytest
        from texts import text

        @pytest.mark.parametrize("value", [text()])
        def test_text(value):
            assert value

        @pytest.mark.skip(reason=text())
        def test_skipped():
            assert False
    """
    stub = "def text():\n    raise NotImplementedError\n"
    execugraph.write({"texts.py": stub, "test_texts.py": tests})
    execugraph.model.says(f"def text():\n    return {NOISE!r}\n")
    result = execugraph.synthesize("-v", "-rA")
    assert "1 passed, 1 skipped" in result.output, result
    assert_inert(result.output)


def test_a_plugins_colours_are_dropped_from_a_failure(execugraph):
    hook = "def pytest_assertrepr_compare():\n    return ['\\x1b[38;5;1mthey differ\\x1b[0m']\n"
    execugraph.write(AREA | {"conftest.py": hook})
    execugraph.model.says("def area(width, height):\n    return 0\n")
    assert "E       assert they differ\n" in execugraph.synthesize("--synth-retries=0").output


def test_notes_diffs_and_transcripts(execugraph):
    class Plugin:
        def pytest_execugraph_agents(self):
            return [Agent("noisy", "explain", lambda turn: Note(NOISE))]

    execugraph.write(AREA)
    execugraph.model.says(RIGHT_AREA.rstrip() + "  # ##[error] \x1b[2J\n")
    result = execugraph.synthesize("-vv", "--synth-with=noisy", plugins=(Plugin(),))
    assert result.exit == 0 and "+    return width * height  # ##\\[error]" in result.output
    assert_inert(result.output)
