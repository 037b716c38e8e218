"""The BigCodeBench importer, on made-up records with the same fields."""

import pytest

from pytest_execugraph.base.errors import UsageError

PROMPT = '''\
from random import randint

SIDES = 6

def task_func(name):
    """Write a throw of a die to a file, and return the path."""
'''
SOLUTION = """\
    with open(name, "w") as file:
        file.write(str(randint(1, SIDES)))
    return os.path.abspath(name)
"""
TEST = """\
import os
import unittest
from unittest.mock import patch
class TestCases(unittest.TestCase):
    @patch(__name__ + ".randint", return_value=4)
    def test_throw(self, throw):
        with open(task_func("throw.txt")) as file:
            self.assertEqual(file.read(), "4")
        throw.assert_called_with(1, SIDES)
class DraftCases(unittest.TestCase):
    def test_never_run(self):
        self.fail()
if __name__ == "__main__":
    unittest.main()
"""


def record(number=1, before="", solution=SOLUTION, test=TEST):
    return {
        "task_id": f"BigCodeBench/{number}",
        "complete_prompt": before + PROMPT,
        "canonical_solution": solution,
        "test": test,
        "entry_point": "task_func",
    }


def test_tests_run_as_in_the_benchmarks_own_harness(suite):
    suite.load("bigcodebench", record(1), record(2))
    wrong = PROMPT + "    return name\n"
    assert suite.run(bigcodebench_2=wrong) == {
        "bigcodebench_1.py::TestCases::test_throw": "PASSED",
        "bigcodebench_2.py::TestCases::test_throw": "FAILED",
    }
    assert not (suite.out / "throw.txt").exists()


def test_a_task_that_lacks_a_library_is_no_problem(execugraph, suite):
    suite.out = execugraph.path / "suite"
    imported = suite.load(
        "bigcodebench",
        record(1),
        record(2, before="import absent_library\n"),
        record(3, solution="    import absent_library\n"),
        record(4, test=TEST.replace('__name__ + ".randint"', '"absent_library.get"')),
        record(5, before="from os import absent_in_this_version\n"),
    )
    assert "3 problems whose tests will be skipped" in imported.notes[0]
    model = "--synth-model=replay:suite/references.jsonl"
    run = execugraph.synthesize(model, "--synth-workflow=one-shot", "suite")
    assert [(problem["id"], problem["status"]) for problem in run.report["problems"]] == [
        ("bigcodebench_1", "solved")
    ]
    assert run.exit == 0 and "1 passed, 4 skipped" in run.output
    assert "judge_bigcodebench" not in str(run.problem["steps"])
    assert "require(" not in str(run.problem["steps"])


@pytest.mark.parametrize(
    ("change", "statement", "required"),
    [
        ({"solution": "    return frame.to_excel(name)\n"}, "import openpyxl", True),
        ({"solution": "    return frame.plot.bar()\n"}, "import matplotlib", True),
        (
            {"before": "try:\n    import fast\nexcept ImportError:\n    pass\n"},
            "import fast",
            False,
        ),
    ],
)
def test_which_libraries_are_required(suite, change, statement, required):
    suite.load("bigcodebench", record(**change))
    assert (repr(statement) in suite.read("test_bigcodebench_1.py")) is required


def test_what_cannot_run_in_the_sandbox_is_passed_over(suite):
    imported = suite.load(
        "bigcodebench",
        record(1),
        record(2, before="import nltk\nnltk.download('words')\n"),
        record(3, before="import logging\nlogging.basicConfig(filename='log')\n"),
        record(4, test=f"{TEST}os.makedirs('output')\n"),
    )
    assert imported.problems == 1
    assert "NLTK's data" in imported.notes[0] and "line 3, line 4" in imported.notes[1]


@pytest.mark.parametrize(
    ("kind", "change", "message"),
    [
        ("bigcodebench", {"test": "x = 1"}, "does not define the class TestCases"),
        ("bigcodebench", {"complete_prompt": "x = 1"}, "'complete_prompt' does not end with"),
        ("humaneval", {}, "holds bigcodebench records"),
    ],
)
def test_a_bad_record(suite, kind, change, message):
    with pytest.raises(UsageError, match=message):
        suite.load(kind, record() | change)
