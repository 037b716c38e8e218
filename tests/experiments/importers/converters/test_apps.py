import json

import pytest

from pytest_execugraph.experiments.importers.suite_files import judge_apps


def row(apps, solutions, starter="", **cases):
    return apps | {
        "solutions": json.dumps(solutions),
        "input_output": json.dumps(cases),
        "starter_code": starter,
    }


def test_a_script_is_wrapped_to_run_as_it_was_written(suite, apps):
    script = '''from math import *
total = 0
def add(n):
    global total
    total += n
if __name__ == "__main__":
    for word in open(0).read().split():
        add(int(word))
    print("""sum\n""" + str(total))
    exit()
'''
    inputs, outputs = ["1 2\r\n", ["3", "4"]], ["sum \n3 \n", ["sum", "7"]]
    suite.load("apps", row(apps, ["print 'Python 2'", script], inputs=inputs, outputs=outputs))
    assert suite.read("apps_7.py").startswith("def main() -> None:")
    assert suite.run() == {"apps_7_1": "PASSED", "apps_7_2": "PASSED"}


def test_cases_after_the_first_three_are_a_holdout(suite, apps):
    numbers = ["1", "2", "3", "404"]
    suite.load("apps", row(apps, ["print(input())"], inputs=numbers, outputs=numbers))
    assert "404" not in suite.read("test_apps_7.py")
    assert suite.failures(apps_7="def main(): print(input()[0])") == ["apps_7_extra_cases"]
    assert r"given '404\n', printed '4\n', expected '404\n'" in suite.output


def test_long_cases_are_never_written_into_the_tests(suite, apps):
    suite.load("apps", row(apps, ["print(len(input()))"], inputs=["x" * 999], outputs=["999"]))
    assert "xxx" not in suite.read("test_apps_7.py")
    assert suite.run() == {"apps_7_1": "PASSED", "apps_7_extra_cases": "PASSED"}


def test_a_crash_fails_even_after_the_right_output(suite, apps):
    suite.load("apps", apps)
    assert suite.failures(apps_7="def main(): print(3); 1 / 0") == ["apps_7_1"]
    assert "ZeroDivisionError" in suite.output


def test_functions_and_methods(suite, apps):
    function = row(
        apps,
        ["pair = lambda table, key: (key, table[key])"],
        "def pair(mapping, key):\n\t",
        fn_name="pair",
        inputs=[[{"1": "a"}, 1]] * 4,
        outputs=[[[1, "a"]]] * 4,
    )
    method = row(
        apps | {"problem_id": 8},
        ["class Solution:\n    def modes(self, xs: List[int]):\n        return [*Counter(xs)]"],
        "class Solution:\n    def modes(self, nums: List[int]) -> List[int]:\n        ",
        fn_name="modes",
        inputs=[[[5, 5]]],
        outputs=[[5]],
    )
    suite.load("apps", function, method)
    assert "def pair(mapping, key):" in suite.read("apps_7.py")
    assert "assert same(pair({1: 'a'}, 1), [1, 'a'])" in suite.read("test_apps_7.py")
    assert "assert same(Solution().modes([5, 5]), [5])" in suite.read("test_apps_8.py")
    assert suite.failures() == []
    assert "apps_7_extra_cases" in suite.failures(apps_7="def pair(mapping, key): return key")


def test_what_is_passed_over_is_reported(suite, apps):
    imported = suite.load(
        "apps",
        apps | {"solutions": ""},
        apps | {"problem_id": 8, "input_output": ""},
        apps | {"problem_id": 9, "difficulty": "competition"},
        difficulties=["introductory"],
    )
    assert imported.problems == 1
    assert imported.notes == (
        "Imported 1 problem without a reference solution: apps_7.",
        "Passed over 1 problem without test cases: line 2.",
        "Passed over 1 problem of another difficulty: line 3.",
    )
    assert "pytest.mark.introductory" in suite.read("test_apps_7.py")


@pytest.mark.parametrize(
    ("printed", "expected", "same"),
    [
        ("1 2\n3", "1  2 \r\n3\n\n", True),
        ("0.3333333333", "0.3333333", True),
        ("2", "2.000000", True),
        ("1\n2", "1 2", False),
        ("1", "1\n2", False),
        ("1000000001", "1000000000", False),
        ("yes", "1.5", False),
    ],
)
def test_output_is_compared_by_words(printed, expected, same):
    assert judge_apps.same_output(printed, expected) is same


def test_an_unknown_difficulty_is_reported(suite, apps):
    (note,) = suite.load("apps", apps | {"difficulty": "hard"}).notes
    assert note == "Imported 1 problem of unknown difficulty, without a marker: apps_7."


def test_a_solution_has_the_imports_of_the_benchmarks_harness(suite, apps):
    pytest.importorskip("numpy")
    script = "print(nsmallest(1, [3, 2])[0], fractions.Fraction(2, 4), time.gmtime(0)[0], np.e > 2)"
    suite.load("apps", row(apps, [script], inputs=[""], outputs=["2 1/2 1970 True"]))
    assert suite.failures() == []
