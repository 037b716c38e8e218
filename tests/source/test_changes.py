from textwrap import dedent

import pytest

from pytest_execugraph.source.changes import changed_names
from pytest_execugraph.source.deletions import deletions, reversed_checks
from pytest_execugraph.source.loose_ends import LooseEnds

STOCK = dedent("""
    import os

    LOW = 5


    class Stock:
        unit = "kg"

        def take(self, count):
            if count < 0:
                raise ValueError(count)
            self.log.append(count)
            left = self.left - count
            return left


    register(Stock)
""")


@pytest.mark.parametrize(
    ("old", "new", "names"),
    [
        ("LOW = 5", "LOW = 6", ["LOW"]),
        ("LOW = 5", "LOW  =  5  # few", []),
        ("import os", "import re", []),
        ('"kg"', '"g"', ["Stock"]),
        ("Stock:", "Stock(Base):", ["Stock"]),
        ("count < 0", "count <= 0", ["Stock.take"]),
        ("def take", "def give", ["Stock.give", "Stock.take"]),
        ("register(Stock)", "class Bin:\n    def f(self): ...", ["Bin", ""]),
    ],
)
def test_a_change_has_the_name_of_what_it_is_in(old, new, names):
    assert changed_names(STOCK, STOCK.replace(old, new)) == names


CHECK = "        if count < 0:\n            raise ValueError(count)\n"


@pytest.mark.parametrize(
    ("old", "new", "gone"),
    [
        (CHECK, "", [("raise ValueError(count)", True, False)]),
        ("        self.log.append(count)\n", "", [("self.log.append(count)", False, True)]),
        (
            "left = self.left - count\n        return left",
            "return self.left - count",
            [("left = self.left - count", False, False)],
        ),
        ("raise ValueError(count)", "raise KeyError(count)", []),
        (CHECK, "        assert count >= 0\n", []),
        ("count < 0", "count <= 0", []),
    ],
)
def test_a_statement_is_deleted_if_nothing_replaces_it(old, new, gone):
    found = deletions({"m": STOCK}, {"m": STOCK.replace(old, new)})
    assert [(each.text, each.is_check, each.is_effect) for each in found] == gone


@pytest.mark.parametrize(
    ("condition", "is_reversed"),
    [("count >= 0", True), ("not count < 0", True), ("count <= 0", False), ("count < 0", False)],
)
def test_a_check_is_reversed_if_it_becomes_its_opposite(condition, is_reversed):
    found = reversed_checks(STOCK, STOCK.replace("count < 0", condition))
    assert [name for name, _ in found] == ["Stock.take"] * is_reversed


def test_a_statement_that_moves_to_another_module_is_not_deleted():
    helper = "def check(count):\n    if count < 0:\n        raise ValueError(count)\n"
    after = {"m": STOCK.replace(CHECK, "        check(count)\n"), "n": helper}
    assert not list(deletions({"m": STOCK, "n": ""}, after))


def test_a_new_statement_replaces_the_one_that_ran():
    before = "def f(n):\n    if n:\n        return 1\n    return 2\n"
    after = "def f(n):\n    return 3\n"
    for ran, gone in ((3, 4), (4, 3)):
        found = deletions({"m": before}, {"m": after}, {("m", ran)})
        assert [each.line for each in found] == [gone]


@pytest.mark.parametrize(
    ("template", "first", "second"),
    [
        pytest.param("def f(a{}):\n    return a{}", ("", ", b=0"), ("", " + b"), id="parameter"),
        pytest.param(
            "def f({}):\n    return 1\ndef g():\n    return f({})",
            ("", "a"),
            ("", "2"),
            id="caller",
        ),
        pytest.param(
            "class C:\n    def {}(self): ...\n    def g(self):\n        self.{}()",
            ("old", "new"),
            ("old", "new"),
            id="renamed method",
        ),
        pytest.param("{}\ndef f():\n    return {}", ("", "import re"), ("1", "re"), id="import"),
        pytest.param(
            "def f():\n    return {}\n{}", ("_g()", "1"), ("def _g(): ...", ""), id="dead helper"
        ),
        pytest.param(
            "def f(a):\n    if a:\n        {}\n    else:\n        {}\n    return x",
            ("pass", "x = 1"),
            ("pass", "x = 2"),
            id="unset variable",
        ),
        pytest.param(
            "x = 0\ndef f():\n    {1}\n    {0}\n    return x",
            ("pass", "x = 1"),
            ("pass", "global x"),
            id="undeclared variable",
        ),
        pytest.param(
            "class C:\n    def f(self):\n        {}\n    def __init__(self):\n        {}",
            ("pass", "self.x = 1; return self.x"),
            ("pass", "self.x = 0"),
            id="unset attribute",
        ),
        pytest.param(
            "class C:\n    def f(self):\n        {}\n    {}",
            ("pass", "self.x = 1; return self.x"),
            ("pass", "x = 0"),
            id="attribute without its default",
        ),
    ],
)
def test_half_of_a_change_leaves_a_loose_end(template, first, second):
    before, after = ({"m": template.format(first[n], second[n])} for n in (0, 1))
    loose_ends = LooseEnds(before, after)
    assert loose_ends.within({"m": template.format(first[1], second[0])})
    assert not loose_ends.within(before) and not loose_ends.within(after)


def test_independent_changes_leave_none():
    template = "def f(a):\n    return a {} 1\ndef g(b):\n    return f(b) {} 2\n"
    loose_ends = LooseEnds({"m": template.format("+", "+")}, {"m": template.format("-", "*")})
    assert not loose_ends.within({"m": template.format("-", "+")})
