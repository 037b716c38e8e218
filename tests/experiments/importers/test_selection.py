import pytest

from pytest_execugraph.base.errors import UsageError


@pytest.fixture
def load(suite, humaneval):
    def load(**options):
        records = [humaneval | {"task_id": f"HumanEval/{number}"} for number in range(8, 15)]
        records[1]["canonical_solution"] = ""
        return suite.load("humaneval", *records, **options)

    return load


@pytest.mark.parametrize(
    ("options", "numbers"),
    [
        ({"every": 3}, [8, 11, 14]),
        ({"every": 99}, [8]),
        ({"only": ["HumanEval/13", "humaneval_8, 10,", "10"]}, [8, 10, 13]),
        ({"only": ["14,13,12,10"], "every": 2}, [10, 13]),
    ],
)
def test_what_is_kept(suite, load, options, numbers):
    imported = load(**options)
    assert list(suite.references()) == [f"humaneval_{number}" for number in numbers]
    assert imported.problems == len(list(suite.out.glob("test_*"))) == len(numbers)
    assert imported.notes == ()  # Problem 9 has no reference, but is not imported.


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"every": 0}, "--every must be 1 or more, not 0"),
        ({"every": -1}, "--every must be 1 or more, not -1"),
        ({"only": ["8,140", "Mbpp/9"]}, "names '140', 'Mbpp/9', but .* is humaneval_14"),
        ({"only": [" , "]}, "nothing is left"),
    ],
)
def test_a_bad_choice_writes_nothing(suite, load, options, message):
    with pytest.raises(UsageError, match=message):
        load(**options)
    assert not suite.out.exists()


def test_naming_a_problem_that_was_passed_over(suite, apps):
    with pytest.raises(UsageError, match=r"no such problem.*without test cases: line 2"):
        suite.load("apps", apps, apps | {"problem_id": 8, "input_output": ""}, only=["8"])
