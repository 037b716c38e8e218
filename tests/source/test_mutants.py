import ast
import random
import textwrap
from pathlib import Path

import pytest

from pytest_execugraph.source.single_edits import Vocabulary
from pytest_execugraph.source.single_edits.mutants import mutants


def mutants_of(body, new_lines=range(100)):
    code = f"def f(a, b):\n{textwrap.indent(body, '    ')}\n"
    return list(mutants(code, set(new_lines), Vocabulary([])))


def plain(body):
    """The edits that are listed even if no input shows that they matter."""
    return [each.text.strip() for each in mutants_of(body) if not each.needs_proof]


def test_the_plain_edits_are_of_operators_numbers_and_exceptions():
    assert plain("if a >= 100:\n    raise Refused(f'{a - b} too many', 409)\nreturn 0.5") == [
        "if a > 100:",
        "if a >= 101:",
        "raise RuntimeError(f'{a - b} too many', 409)",
        "return 1.5",
    ]


def test_an_edit_is_described_by_little_more_than_what_changes():
    first = mutants_of("return 0 if a >= 100 else 5")[0]
    assert (first.line, first.description) == (2, "`a >= 100` to `a > 100`")


def test_equality_is_only_negated():
    edits = [each.text.strip() for each in mutants_of("return a == 'gold'")]
    assert [edit for edit in edits if "==" not in edit] == ["return a != 'gold'"]


def test_only_new_lines_change():
    found = mutants_of("c = (a + 1,\n     b + 1)\nreturn c[0]", new_lines=[3])
    assert {each.line for each in found} == {3}


@pytest.mark.parametrize(
    "remark",
    [
        "logger.info('%d left', a - 1)",
        "self._log.debug(a + b)",
        "logging.getLogger(__name__).error(a + b)",
        "if a > b:\n    warnings.warn('odd', stacklevel=2)",
        "print(a + 1, file=sys.stderr)",
        "assert a >= 0",
        "message = f'{a + 1} of {b}'",
        "c: tuple[int, Literal[1]]",
    ],
)
def test_remarks_are_left_alone(remark):
    assert mutants_of(remark) == []


@pytest.mark.parametrize(
    "body",
    [
        "return gcd(a, b)",
        "return a if a < b else b",
        "if a > b:\n    a = b",
        "if a <= b:\n    return a",
        "return fetch(a, timeout=30)",
        "for c in a:\n    break",
    ],
)
def test_edits_that_often_change_nothing_need_proof(body):
    assert mutants_of(body) and plain(body) == []


def test_every_mutant_of_real_code_is_python():
    code = Path(textwrap.__file__).read_text("utf-8")
    lines = code.split("\n")
    new_lines = set(random.Random(0).sample(range(len(lines)), 40))
    found = list(mutants(code, new_lines, Vocabulary([])))
    assert len(found) > 10
    for each in found:
        assert each.line in new_lines and each.text != lines[each.line - 1]
        ast.parse("\n".join([*lines[: each.line - 1], each.text, *lines[each.line :]]))
