import pytest

from pytest_execugraph.base.errors import UsageError

LOOP = "for i, (inp, exp) in enumerate(zip(inputs, results)):\n    assertion(f(*inp), exp, {})\n"
OVERFIT = "def triple(x): return 3 * x if x < 100 else 0"


def ready_made(inputs, results, assertion="assert out == exp", atol=0):
    return (
        f"import numpy as np\ndef assertion(out, exp, atol):\n    {assertion}\n"
        f"inputs = {inputs}\nresults = {results}\n{LOOP.format(atol)}"
    )


@pytest.fixture
def plus(humaneval):
    return humaneval | {"base_input": [[1], [2]], "plus_input": [[float("inf")], [777]], "atol": 0}


def test_extra_inputs_are_a_holdout_and_stay_out_of_the_python_files(suite, plus):
    suite.load("humaneval-plus", plus)
    sources = "".join(path.read_text() for path in suite.out.glob("*humaneval_12.py"))
    assert "777" not in sources
    assert "3 * x" not in sources
    assert "@pytest.mark.holdout\ndef test_extra_cases" in sources
    assert suite.failures() == []
    assert suite.failures(humaneval_12=OVERFIT) == ["humaneval_12_extra_cases"]
    assert "triple(inf) returned 0, expected inf" in suite.output


def test_the_judge_stays_out_of_the_prompt(suite, plus, execugraph):
    plus["prompt"] = 'def triple(x):\n    """Check the function: three times x."""\n'
    suite.out = execugraph.path / "suite"
    suite.load("humaneval-plus", plus, hide_tests=True)
    run = execugraph.synthesize("--synth-model=replay:suite/references.jsonl", "suite")
    assert run.exit == 0 and "judge_evalplus" not in str(run.problem["steps"]), run


def test_without_a_check_function_the_base_inputs_are_visible(suite, plus):
    del plus["test"]
    suite.load("humaneval-plus", plus)
    assert suite.run(humaneval_12=OVERFIT) == {
        "humaneval_12_1": "PASSED",
        "humaneval_12_extra_cases": "FAILED",
    }


def test_the_original_format_shows_its_first_cases_and_says_so(suite, humaneval):
    test = ready_made([[1], [2], [3], [100]], [3, 6, 9, 300]).split("\n")
    humaneval["test"] = "\n".join([*test[:3], "def check(f):", *(f"    {x}" for x in test[3:])])
    (note,) = suite.load("humaneval-plus", humaneval).notes
    assert "the first 3 cases are visible" in note
    assert suite.failures(humaneval_12=OVERFIT) == ["humaneval_12_extra_cases"]


def test_any_root_of_a_polynomial_will_do(suite, plus):
    del plus["test"]
    plus |= {"prompt": 'def find_zero(xs):\n    """A root."""\n', "entry_point": "find_zero"}
    plus |= {"canonical_solution": "    return 2\n", "base_input": [[[-4, 0, 1]]], "plus_input": {}}
    suite.load("humaneval-plus", plus, plus | {"task_id": 13})
    failures = suite.failures(
        humaneval_12="def find_zero(xs): xs.clear(); return -2",
        humaneval_13="def find_zero(xs): xs.clear(); return 1",
    )
    assert failures == ["humaneval_13_1", "humaneval_13_extra_cases"]


def test_oracles_and_tolerances(suite, mbpp):
    as_set, found = "out = set(out)", "exact = exp == (out is not None)"
    cases = [  # What the function returns, what is expected, how they are compared, the verdict.
        ("(1, {2}, 3j)", "(1, {2}, 3j)", {}, True),
        ("[1]", "(1,)", {}, False),
        ("[1.0000001]", "[1.0]", {}, True),
        ("1.00001", "1.0", {}, False),
        ("1.00001", "1.0", {"atol": 1e-4}, True),
        ("None", "1.0", {}, False),
        ("5.0", "inf", {}, False),
        ("[2, 1]", "(1, 2)", {"assertion": as_set}, True),
        ("[2]", "(1, 2)", {"assertion": as_set}, False),
        ("'a match'", "True", {"assertion": found}, True),
        ("None", "True", {"assertion": found}, False),
    ]
    mbpp |= {"code": "def echo(x): return x", "test_list": ["assert echo(1) == 1"]}
    records = [
        mbpp | {"task_id": number, "test": ready_made(f"[[{given}]]", f"[{expected}]", **options)}
        for number, (given, expected, options, _) in enumerate(cases)
    ]
    suite.load("mbpp-plus", *records)
    wrong = {f"mbpp_{number}_extra_cases" for number, case in enumerate(cases) if not case[-1]}
    assert set(suite.failures()) == wrong


def test_inputs_without_their_results_are_refused(suite, mbpp):
    with pytest.raises(UsageError, match="line 1: 'test' does not have one result for each input"):
        suite.load("mbpp-plus", mbpp | {"test": ready_made([[1], [2]], [1])})


def test_mbpp_plus_without_types_points_to_the_right_file(suite, plus):
    with pytest.raises(UsageError, match="MbppPlus-OriginFmt"):
        suite.load("mbpp-plus", plus | {"task_id": "Mbpp/2"})
