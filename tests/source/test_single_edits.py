import ast
import difflib
import inspect
import io
import random
import textwrap
import tokenize
from itertools import islice
from pathlib import Path

import pytest

from pytest_execugraph.source.module import SourceModule
from pytest_execugraph.source.single_edits import Vocabulary, single_edits

SHOP = """
from enum import Enum
from web.exceptions import Forbidden

class ShopError(Exception): ...
class TooLate(ShopError): ...

class State(Enum):
    OPEN = 1
    PAID = 2

class Order:
    state: State
    def is_paid(self): ...

class Line:
    order = ForeignKey(Order, related_name="positions")
    qty = Field()
    paid_cents = Field()

def refund(order, *, reason): ...
"""
VOCABULARY = Vocabulary([SourceModule("shop", Path("shop.py"), SHOP.encode(), SHOP)])


def bodies(body, error=""):
    code = f"def f(a, b):\n    {body}\n"
    return [e.code.partition("\n")[2].strip() for e in single_edits(code, VOCABULARY, error)]


@pytest.mark.parametrize(
    ("wrong", "right"),
    [
        ("return a < b", "return a <= b"),
        ("return (a) is not None", "return (a) is None"),
        ("return a and b", "return a or b"),
        ("return (a  # or so\n    + b)", "return (a  # or so\n    - b)"),
        ("a += b", "a -= b"),
        ("return a * b", "return (a - 1) * b"),
        ("a |= b", "a &= b"),
        ("return not a", "return a"),
        ("if a.ok: return 1", "if not a.ok: return 1"),
        ("return range(1, a)", "return range(1, a + 1)"),
        ("return a[:b - 1]", "return a[:b]"),
        ("return ((a or b) + 1) * b", "return ((a or b)) * b"),
        ("return pow(a, b)", "return pow(b, a)"),
        ("return a + [b]", "return [b] + a"),
        ("return f(a, b)", "return f(a - 1, b)"),
        ("return len(a)", "return len(a) + 1"),
        ("return min(a)", "return max(a)"),
        ("return 'é', a", "return 'é', b"),
        ("return [a for x in a]", "return [x for x in a]"),
        ("return a.qty", "return a.paid_cents"),
        ("return State.OPEN", "return State.PAID"),
        ("raise ValueError(a)", "raise TooLate(a)"),
        ("raise ValueError", "raise Forbidden"),
        ("if a.is_paid: return 1", "if a.is_paid(): return 1"),
        ("return sum(x.qty for x in a)", "return sum(x.qty * x.paid_cents for x in a)"),
    ],
)
def test_a_usual_slip_is_undone(wrong, right):
    assert right in bodies(wrong)


@pytest.mark.parametrize(
    ("wrong", "error", "right"),
    [
        ("return aa + aa", "NameError: name 'aa' is not defined", "return a + a"),
        ("refnd(a)", "NameError: name 'refnd' is not defined", "refund(a)"),
        (
            "return a.position_set, b.position_set",
            "AttributeError: 'Order' object has no attribute 'position_set'",
            "return a.positions, b.position_set",
        ),
        ("return State.PAYED", "AttributeError: PAYED", "return State.PAID"),
        ("a.apend(b)", "AttributeError: 'list' object has no attribute 'apend'", "a.append(b)"),
        (
            "refund(a, reasons=b)",
            "TypeError: refund() got an unexpected keyword argument 'reasons'",
            "refund(a, reason=b)",
        ),
        (
            "a.filter(due__lt=b).order_by('-due')",
            "FieldError: Cannot resolve keyword 'due' into field. Choices are: id, due_on",
            "a.filter(due_on__lt=b).order_by('-due_on')",
        ),
        ("return a.qty()", "TypeError: 'int' object is not callable", "return a.qty"),
        ("return len(a.x)", "TypeError: object of type 'method' has no len()", "return len(a.x())"),
        (
            "for x in a.lines: pass",
            "TypeError: 'Manager' object is not iterable",
            "for x in a.lines.all(): pass",
        ),
    ],
)
def test_the_first_edit_answers_the_error(wrong, error, right):
    assert bodies(wrong, error)[0] == right


def test_nothing_is_taken_from_an_assertion():
    error = "AssertionError: assert 'draft' == 'sent, paid'"
    assert bodies("return 'draft', 400", error) == ["return 400, 'draft'"]


def test_an_error_that_quotes_data_is_not_taken_for_a_wrong_name():
    code = "def f(a):\n    raise Forbidden('status')\n"
    edits = list(single_edits(code, VOCABULARY, "Forbidden: you may not change 'status'"))
    assert edits and not any(edit.mends for edit in edits)


def test_only_bodies_are_edited():
    code = '@cache(1)\ndef f(a=1 + 1) -> A | B:\n    """a < b"""\n    x: A | B\nLIMIT = 1 + 1\n'
    assert list(single_edits(code, VOCABULARY)) == []


def test_defaults_and_values_are_edited_on_request():
    code = "def f(a=True) -> A | B:\n    return not a\nclass C:\n    day: X | Y = 60 + 24\n"
    edits = single_edits(code, VOCABULARY, on_import=True)
    found = {edit.description: edit.on_import for edit in edits}
    assert found["`True` to `False`"]
    assert found["`day: X | Y = 60 + 24` to `day: X | Y = 60 * 24`"]
    assert not found["`return not a` to `return a`"]
    assert not any("&" in description for description in found)


def comments(code):
    tokens = tokenize.generate_tokens(io.StringIO(code).readline)
    return sorted(token.string for token in tokens if token.type == tokenize.COMMENT)


@pytest.mark.parametrize("seed", range(12))
def test_each_edit_is_a_new_program_that_differs_in_one_statement(seed):
    dice = random.Random(seed)
    functions = []
    for owner in (difflib, textwrap.TextWrapper, tokenize, difflib.SequenceMatcher):
        functions += [each for each in vars(owner).values() if inspect.isfunction(each)]
    sources = (textwrap.dedent(inspect.getsource(each)) for each in dice.sample(functions, 30))
    code = next(each for each in sources if " if " in each and len(each) < 3000)
    edits = list(islice(single_edits(code, VOCABULARY), 150))
    assert edits and len({code, *(edit.code for edit in edits)}) == len(edits) + 1
    for edit in dice.sample(edits, min(len(edits), 25)):
        assert ast.dump(ast.parse(edit.code)) != ast.dump(ast.parse(code))
        pairs = zip(code.split("\n"), edit.code.split("\n"), strict=True)
        assert {n for n, (old, new) in enumerate(pairs, 1) if old != new} <= set(edit.lines)
        assert comments(edit.code) == comments(code)
