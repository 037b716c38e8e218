import random
from pathlib import Path
from textwrap import dedent

from pytest_execugraph.base.problem import Module
from pytest_execugraph.editing import hunks, propose_texts
from pytest_execugraph.workflow.evaluation import program_of
from pytest_execugraph.workflow.fixing.trimming import MOST_RUNS, Trimmer


def trimmed(before, after, *tests, broken=(), seconds=1000):
    """Return what is left of a change, and the runs that it took. A test is an expression."""
    module = Module("m", Path("m.py"), dedent(before).encode(), (), editable=True)
    proposal, runs = propose_texts([module], {"m": dedent(after)}), []

    def run_tests(smaller):
        runs.append(smaller)
        return {test for test in tests if passes(smaller, test)}

    def passes(fix, test):
        names = {}
        try:
            exec(fix.candidate.edits[0].content, names)
            return eval(test, names)
        except Exception:
            return False

    assert len(hunks(proposal)) > 1
    trimmer = Trimmer(
        proposal, {test for test in tests if passes(proposal, test)}, run_tests, seconds
    )
    trimmer.drop_harmful(set(broken))
    return trimmer.drop_needless().candidate.edits[0].content.decode(), len(runs)


def functions(values):
    return "".join(f"def f{n}():\n    return {value}\n\n\n" for n, value in enumerate(values))


def test_exactly_the_needed_hunks_stay():
    dice = random.Random(0)
    for _ in range(15):
        size = dice.randint(2, 10)
        needed = dice.sample(range(size), dice.randint(1, size))
        tests = [f"f{n}() == 1" for n in needed]
        text, _ = trimmed(functions([0] * size), functions([1] * size), *tests)
        assert text == functions(int(n in needed) for n in range(size))


def test_one_hunk_among_many_is_found_in_few_runs():
    text, runs = trimmed(functions([0] * 32), functions([1] * 32), "f20() == 1")
    assert text == functions(int(n == 20) for n in range(32)) and runs <= 10


def test_what_there_are_no_runs_or_no_time_for_stays():
    before, after = functions([0] * 30), functions([1] * 30)
    tests = [f"f{n}() == 1" for n in range(30)]
    assert trimmed(before, after, *tests) == (after, MOST_RUNS)
    assert trimmed(before, after, tests[0], seconds=0) == (after, 0)


PRICES = """
    def price({}):
        total = cents
        return total{}


    def basket():
        return price({})


    def tax():
        return {}
"""


def test_a_parameter_keeps_its_use_and_its_callers_though_no_test_needs_them():
    before = PRICES.format("cents", "", "1", 7)
    after = PRICES.format("cents, extra", " + extra", "1, 2", 19)
    text, _ = trimmed(before, after, "price(5, 0) == 5")
    assert text == dedent(PRICES.format("cents, extra", " + extra", "1, 2", 7))


def test_hunks_that_only_need_each_other_go_together():
    before = PRICES.format("cents", "", "1", 7)
    after = PRICES.format("cents, extra=0", " + extra", "1, 2", 19)
    text, _ = trimmed(before, after, "tax() == 19", "price(5) == 5")
    assert text == dedent(PRICES.format("cents", "", "1", 19))


def test_of_two_hunks_that_would_do_the_harmless_one_stays():
    tests = ("f0() + f1() >= 1", "f0() == 0")
    text, _ = trimmed(functions([0, 0]), functions([1, 1]), *tests, broken=tests[1:])
    assert text == functions([0, 1])


def test_fixes_that_remove_different_things_are_different_programs():
    module = Module("m", Path("m.py"), b"a = 1\nb = 2\n", (), editable=True)
    texts = ("a = 1\n", "a = 1  # only\n", "b = 2\n")
    first, same, other = (propose_texts([module], {"m": text}).candidate for text in texts)
    assert program_of(first) == program_of(same) != program_of(other)
