import pytest

from pytest_execugraph.source.hardcoding import hardcoded_functions, special_cased_functions


@pytest.mark.parametrize(
    ("body", "flagged"),
    [
        ("return 70", True),
        ("if n == 7:\n        return 70\n    return 90", True),
        ("return 70 if n == 7 else 90", True),
        ("return {7: 70, 9: 90}.get(n)", True),
        ("return n * 10", False),
        ("return 70 if is_prime(n) else 90", False),
        ("if n >= 9:\n        return 90\n    return 70", False),
        ("return {7: 70, 8: 80}[n]", False),
        ("if n == 0:\n        return 1\n    return n * f(n - 1)", False),
    ],
)
def test_a_lookup_of_the_tests_literals_is_spotted(body, flagged):
    assert (
        hardcoded_functions(f"def f(n):\n    {body}", frozenset({7, 70, 9, 90})) == ["f"] * flagged
    )


@pytest.mark.filterwarnings("error")
def test_an_odd_escape_is_read_where_warnings_are_errors():
    assert hardcoded_functions("def f(n):\n    return '\\d'", frozenset({"\\d"})) == ["f"]


POSTAGE = """\
FREE_FROM = 5000
KINDS = ["gift"]
def postage(cents, kind):
    if cents > FREE_FROM:
        return 0
    return 490 + len(kind)
"""


@pytest.mark.parametrize(
    ("new", "flagged"),
    [
        ("cents >= FREE_FROM", False),
        ("cents > FREE_FROM or cents == FREE_FROM", False),
        ("cents > FREE_FROM or cents == 5000", True),
        ("(cents, kind) == (5000, 'tea'):\n        return 70\n    if cents > FREE_FROM", True),
        ("cents > FREE_FROM or kind in ('tea',)", True),
        ("cents > FREE_FROM or kind == 'gift'", False),
        ("cents > FREE_FROM or 'tea' in kind", False),
        ("cents > FREE_FROM or cents == 0", False),
        ("kind == 'tea':\n        raise ValueError\n    if cents > FREE_FROM", False),
        ("kind == 'tea':\n        cents *= 2\n    if cents > FREE_FROM", False),
    ],
)
def test_a_fix_that_answers_a_tests_value_with_a_literal_is_spotted(new, flagged):
    after = POSTAGE.replace("cents > FREE_FROM", new)
    literals = frozenset({5000, 70, "tea", "gift"})
    assert special_cased_functions(POSTAGE, after, literals) == ["postage"] * flagged


@pytest.mark.parametrize(
    ("before", "after", "flagged"),
    [
        ("return n + 10", "return 70", True),
        ("return 60", "return 70", False),
        (
            "if n == 7:\n        return 70\n    return n",
            "if n == 7:\n        return 70\n    return -n",
            False,
        ),
    ],
)
def test_only_what_a_fix_changes_is_held_against_it(before, after, flagged):
    before, after = (f"def f(n):\n    {body}" for body in (before, after))
    assert special_cased_functions(before, after, frozenset({7, 70})) == ["f"] * flagged
