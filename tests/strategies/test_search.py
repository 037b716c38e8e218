from random import Random

from samples import AREA, RIGHT_AREA, wrong_area

from pytest_execugraph import Attempt, Candidate, Progress, Verdict
from pytest_execugraph.strategies.search import choose


def attempt(passed, parent=None, repeated=False):
    return Attempt(Candidate("", ()), Verdict("wrong_answer", passed, 10), parent, repeated)


def repairs_chosen(*attempts, cost=1):
    moves = (choose(Progress(attempts, Random(seed), cost)) for seed in range(200))
    return [move.repair for move in moves if move.repair is not None]


def test_it_repairs_as_much_as_repairs_have_paid_off():
    rising = repairs_chosen(attempt(1), *(attempt(n + 2, parent=n) for n in range(5)))
    flat = repairs_chosen(attempt(1), *(attempt(1, parent=n) for n in range(5)))
    assert len(rising) > 140 and len(flat) < 40
    assert set(rising) == {5}


def test_a_dear_repair_is_chosen_less_often_and_after_more_repeats():
    fresh, copy = attempt(1), attempt(1, repeated=True)
    cheap, dear = (repairs_chosen(fresh, fresh, cost=cost) for cost in (1, 4))
    assert 0 < len(dear) < len(cheap) / 3
    assert len(repairs_chosen(fresh, fresh, copy, cost=2)) < 100
    assert len(repairs_chosen(fresh, copy, copy, cost=2)) == 200


def test_it_returns_to_an_earlier_and_better_candidate():
    assert set(repairs_chosen(attempt(1), attempt(9), attempt(2))) == {1}


def test_problems_do_not_share_their_dice(execugraph):
    for n in range(8):
        test = f"from p{n} import f\ndef test_f(): assert f() == 1\n"
        execugraph.write({f"p{n}.py": "def f(): ...\n", f"test_p{n}.py": test})
    execugraph.model.says("def f(): return {}['a']")
    execugraph.synthesize("--synth-workflow=search", "--synth-retries=1")
    assert {"Your last attempt" in p for p in execugraph.model.prompts()[1::2]} == {True, False}


def test_it_changes_course_whenever_the_model_repeats_itself(execugraph):
    execugraph.write(AREA)
    execugraph.model.says(*[wrong_area()] * 5, RIGHT_AREA)
    result = execugraph.synthesize("--synth-workflow=search", "--synth-retries=5")
    assert result.exit == 0, result
    repairs = ["Your last attempt" in prompt for prompt in execugraph.model.prompts()]
    assert repairs[1:] in ([True, False, True, False, True], [False, True, False, True, False])
    assert sum(attempt["seconds"] > 0 for attempt in result.problem["attempts"]) == 2
