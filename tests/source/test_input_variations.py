import ast
import random

import pytest

from pytest_execugraph.source.input_variations import constants_in, has_negatives, variations


def varied(*seeds, code="", count=400):
    return variations(seeds, constants_in(ast.walk(ast.parse(code))), count)


@pytest.mark.parametrize(
    ("seed", "code", "wanted"),
    [
        ("fee(10)", "total >= 100", ["fee(10)", "fee(99)", "fee(100)", "fee(101)", "fee(-10)"]),
        ("fee(Decimal('9.50'))", "Decimal('20.00')", ["fee(Decimal('20.00'))"]),
        ("clamp(7, 3, 90)", "", ["clamp(3, 3, 90)", "clamp(90, 3, 90)"]),
        ("cost(price=30, count=4)", "total > 250", ["cost(price=250, count=1)"]),
        ("is_long('abc')", "len(text) >= 8", ["is_long('abcabcab')", "is_long('')"]),
        ("split('ab')", "';'", ["split('ab;')"]),
        ("top([3, 5], True)", "", ["top([], True)", "top([5, 3], True)", "top([3, 5], False)"]),
        ("pay({'net': 5})", "", ["pay({})", "pay({'net': 6})"]),
        ("ship(Size.BIG, Size.TINY)", "", ["ship(Size.TINY, Size.TINY)"]),
        ("subject = Cart(3)\nsubject.total()", "", ["subject = Cart(4)\nsubject.total()"]),
    ],
)
def test_the_edges_of_each_kind_of_value_are_tried(seed, code, wanted):
    assert set(wanted) <= set(varied(seed, code=code))


def test_a_call_without_literals_stays_alone():
    assert varied("now()", count=10) == ["now()"]


def test_negatives_are_numbers_and_not_dashes():
    assert has_negatives("f([1, -2.5])") and not has_negatives("f('a-b', 2)")


def test_any_seed_gives_the_same_few_calls_of_the_same_function():
    dice = random.Random(0)

    def value(depth):
        leaves = [None, True, -3, 10**30, 1e-9, -0.0, "", "é'\n\\", "007", "-1.50", b"x"]
        if not depth or dice.random() < 0.4:
            return dice.choice(leaves)
        items = [value(depth - 1) for _ in range(dice.randrange(4))]
        return dice.choice([items, tuple(items), dict(enumerate(items))])

    for _ in range(25):
        seed = f"f({value(2)!r}, {value(2)!r})"
        calls = varied(seed, code="0.5, 12, 'x'", count=20)
        assert seed in calls and len(calls) <= 25
        assert calls == varied(seed, code="0.5, 12, 'x'", count=20)
        for call in calls:
            assert len(eval(call, {"f": lambda *arguments: arguments})) == 2
