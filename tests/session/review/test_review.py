"""Reviews with the real sandbox. The answers are typed ahead into a pseudo-terminal."""

import os
import sys

import pytest
from fix_fixtures import RATES
from samples import AREA, RIGHT_AREA, RIGHT_SHOUT, SHOUT, by_problem, wrong_area

from pytest_execugraph import BackendError

QUESTION = "[y,n,h,q]"
END_OF_INPUT = "\x04"
SWAPPED_AREA = RIGHT_AREA.replace("width * height", "height * width")
# `volume` runs into the stub of `area`, so its solution holds the code of both.
VOLUME = {
    "solids.py": "import shapes\n\ndef volume(side):\n    ...\n",
    "test_solids.py": "import solids\ndef test_volume():\n    assert solids.volume(2) == 8\n",
}
RIGHT_VOLUME = "def volume(side):\n    return shapes.area(side, side) * side\n"


class InATerminal:
    """Replaces pytester's streams, before the run's own capturing starts."""

    def __init__(self, stdin):
        self._stdin = stdin

    def pytest_addoption(self):
        sys.stdin, sys.stdout.isatty = self._stdin, lambda: True


@pytest.fixture
def review(execugraph, monkeypatch):
    monkeypatch.setenv("COLUMNS", "200")

    def review(answers, *args):
        keyboard, terminal = os.openpty()
        with os.fdopen(keyboard, "wb", 0) as keys, os.fdopen(terminal) as stdin:
            # The end of input comes last, so that an unexpected question cannot hang the test.
            keys.write("".join(f"{each}\n" for each in answers).encode() + END_OF_INPUT.encode())
            return execugraph.synthesize("--synth-review", *args, plugins=[InATerminal(stdin)])

    return review


def written(result):
    return [problem["id"] for problem in result.report["problems"] if problem["written"]]


def stored(project):
    return "".join(path.read_text() for path in project.path.glob(".execugraph/solutions/*"))


def text(project, name):
    return (project.path / name).read_text()


def test_without_a_terminal_nothing_is_asked_of_the_model(execugraph):
    execugraph.write(AREA)
    result = execugraph.synthesize("--synth-review")
    assert (result.exit, execugraph.model.requests) == (4, []) and "terminal" in result.output


def test_only_what_is_approved_is_written_and_passes(execugraph, review):
    execugraph.write(AREA | SHOUT)
    area = RIGHT_AREA.replace("height\n", "height  # \x1b[2J\n")
    execugraph.model.says(by_problem(shapes=area, voice=RIGHT_SHOUT))
    result = review(["", "maybe", "n", " Y"], "--synth-write", "--color=yes")
    assert (result.exit, written(result), result.output.count(QUESTION)) == (1, ["voice"], 4)
    assert "NotImplementedError" in text(execugraph, "shapes.py")
    assert "def area" not in stored(execugraph)
    first = result.output.partition(QUESTION)[0]
    assert "coverage 100%" in first and "\x1b[32m+    return width * height  # \\x1b[2J" in first
    assert "2 failed" in result.output and "1 passed" in result.output


def test_a_hint_gives_a_new_solution_and_a_failed_try_keeps_the_last(execugraph, review):
    execugraph.write(AREA)
    outage = BackendError("the server is on fire")
    execugraph.model.says(RIGHT_AREA, outage, RIGHT_AREA, SWAPPED_AREA, wrong_area())
    answers = ["h", "", "h", "lost", "h", "height first", "h", "in vain", "y"]
    result = review(answers, "--synth-hint=no loop", "--synth-retries=1", "-s")
    assert (result.exit, written(result)) == (0, ["shapes"]), result
    assert "on fire" in result.output and "height * width" in text(execugraph, "shapes.py")
    assert result.problem["code"] == SWAPPED_AREA and "height * width" in stored(execugraph)
    assert result.outcomes == ["passed", "check_failed", "passed", "wrong_answer", "wrong_answer"]
    assert result.problem["calls"] == 5
    prompts = execugraph.model.prompts()
    assert "no loop; height first\n" in prompts[2] and "turned down" in prompts[3]


@pytest.mark.parametrize(("ending", "code"), [([], 1), (["q"], 1), (["h", "more"], 2)])
def test_an_early_end_writes_what_was_approved_and_keeps_the_rest(execugraph, review, ending, code):
    execugraph.write(AREA | SHOUT)
    execugraph.model.says(RIGHT_AREA, RIGHT_SHOUT, KeyboardInterrupt())
    result = review(["y", *ending])
    assert (result.exit, written(result)) == (code, ["shapes"]), result
    assert text(execugraph, "voice.py") == SHOUT["voice.py"] and "upper()" in stored(execugraph)
    assert result.report["summary"]["solved"] == 2


def test_skipped_code_does_not_get_in_with_a_problem_that_builds_on_it(execugraph, review):
    execugraph.write(AREA | VOLUME)
    execugraph.model.says(by_problem(shapes=RIGHT_AREA, solids=RIGHT_VOLUME))
    result = review("ny")
    assert written(result) == [] and "code for shapes that you turned down" in result.output
    assert "def volume" in stored(execugraph) and "def area" not in stored(execugraph)


def test_a_problem_is_rebuilt_on_the_code_that_a_hint_brings(execugraph, review):
    execugraph.write(AREA | VOLUME)
    execugraph.model.says(RIGHT_AREA, RIGHT_VOLUME, SWAPPED_AREA)
    result = review(["h", "height first", "y", "y"])
    assert (result.exit, written(result)) == (0, ["shapes", "solids"]), result
    assert len(execugraph.model.requests) == 3
    assert all("height * width" in problem["diff"] for problem in result.report["problems"])


def test_each_fix_in_a_file_has_its_own_answer(execugraph, review):
    tests = """
        from rates import insured, postage
        def test_postage(): assert [postage(4999), postage(5000), postage(5001)] == [490, 0, 0]
        def test_insured(): assert [insured(20000), insured(20001)] == [False, True]
    """
    execugraph.write({"rates.py": RATES, "test_rates.py": tests})
    execugraph.model.says("def postage(cents):\n    return 490 * (cents < FREE_FROM)\n")
    result = review(["h", "no branch", "y", "n"], "--synth-fix")
    assert written(result) == ["rates:postage"], result
    source = text(execugraph, "rates.py")
    assert "cents < FREE_FROM" in source and "cents >= 20000" in source
    assert "insured" not in stored(execugraph)


def test_a_part_that_was_turned_down_is_not_offered_again(execugraph, review):
    tests = """
        from rules import first, second
        def test_first(): assert first(1) == 2
        def test_second(): assert second(1) == 1000
    """
    stubs = "def first(x):\n    ...\n\ndef second(x):\n    ...\n"
    execugraph.write({"rules.py": stubs, "test_rules.py": tests})
    execugraph.model.says("def first(x):\n    return x + 1\n\ndef second(x):\n    return x\n")
    result = review(["h", "double it", "y"], "--synth-partial", "--synth-retries=0")
    assert "The diff above stands" in result.output, result
    assert "return x + 1" in text(execugraph, "rules.py")
