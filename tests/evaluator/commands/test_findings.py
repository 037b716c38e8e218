"""Each sample gives a tool's output for a list of (line, rule), in that tool's layout."""

import random

import pytest

from pytest_execugraph.evaluator.commands.findings import new_findings, read_output

PATH = "my app/pricing.py"


def errors(found):
    return f"{len(found)} error{'s' * (len(found) != 1)}"


def concise(found):
    lines = [f"{PATH}:{n}:5: {rule} Too long ({80 + n} > 79)" for n, rule in found]
    return [*lines, f"Found {errors(found)}.", *["[*] 1 fixable with `--fix`."] * (len(found) % 2)]


def full(found):
    for n, rule in found:
        yield f"\x1b[1m{rule}\x1b[0m Bad\n --> {PATH}:{n}:5\n  |\n{n} |     {'x' * n}\n  | ^^^\n  |"
        yield f"help: Mend it\n  - {'x' * n}\n{n} + {'y' * n}\n"
    yield f"Found {errors(found)}.\nNo fixes available ({len(found)} hidden fixes can be enabled)."


def mypy(found):
    for n, rule in found:
        yield f"{PATH}:{n}: error: Wrong  [{rule}]\n    {'x' * n}('db.host:{n}')\n    ^~~~"
        yield f"{PATH}:{n}: note: {'z' * n}"
    yield f"Found {errors(found)} in 1 file (checked 2 source files)"


def pylint(found):
    yield "************* Module pricing"
    yield from (f"{PATH}:{n}:0: {rule}: Bad (bad)\r" for n, rule in found)
    yield f"-----\nYour code has been rated at {len(found)}.50/10" + " (previous run)" * len(found)


def pyright(found):
    yield PATH
    yield from (f"  {PATH}:{n}:3 - error: {rule}\n    Type {'x' * n} differs" for n, rule in found)
    yield f"{errors(found)}, 0 warnings, 0 informations"


def free_text(found):
    yield f"Looked at {len(found)} function{'s' * (len(found) != 1)} in 0.{len(found)} s"
    yield from (f"line {n} breaks rule {rule}" for n, rule in found)


def diff(found):
    yield f"--- {PATH}\t2025-01-01 10:00:0{len(found)}\n+++ {PATH}"
    yield from (f"@@ -{n},3 +{n},3 @@\n {'x' * n}\n\n-{rule} " for n, rule in found)


def new_in(before, after, is_new=lambda finding: False):
    return new_findings(read_output(before).findings, read_output(after).findings, is_new)


@pytest.mark.parametrize("tool", [concise, full, mypy, pylint, pyright, free_text, diff])
def test_only_added_findings_are_new_however_the_others_move(tool):
    dice = random.Random(0)
    for _ in range(30):
        old = dice.choices(["E711", "E712", "S307"], k=dice.randint(1, 4))
        staying = old[: dice.randint(1, len(old))]
        added = dice.choices(["E711", "F401"], k=dice.randint(0, 2)) if staying == old else []
        before, after = (
            "\n".join(tool([(dice.randint(1, 120), rule) for rule in rules]))
            for rules in (old, staying + added)
        )
        found = new_in(before, after)
        assert len(found) == len(added)
        assert all(any(rule in each.text for each in found) for rule in added)


@pytest.mark.parametrize("tool", [concise, full, mypy, pylint, pyright])
def test_of_two_alike_the_one_on_a_new_line_is_reported(tool):
    before, after = ("\n".join(tool(f)) for f in ([(4, "E711")], [(2, "E711"), (9, "E711")]))
    [found] = new_in(before, after, lambda finding: finding.line == 2)
    assert (found.path, found.line) == (PATH, 2) and "E711" in found.text


def test_a_migration_that_was_pending_before_is_old():
    before = "Migrations for 'shop':\n  shop/migrations/0002_auto_20250101_1200.py\n    + Add a\n"
    after = before.replace("1200", "1201")
    assert new_in(before, after) == []
    assert [each.text for each in new_in(before, after + "    + Add b\n")] == ["+ Add b"]


def test_a_traceback_is_one_finding_at_the_projects_own_line():
    text = (
        'Traceback (most recent call last):\n  File "lint.py", line 3, in <module>\n    assert {}\n'
        '  File "<python>/lib/re.py", line 9, in f\n    g()\n    ^^^\nAssertionError\n'
    )
    [found] = new_in(text.format("old"), text.format("new"))
    assert found.text == "lint.py:3: AssertionError (at `assert new`)"
    assert not read_output(text).names_lines


def test_any_text_can_be_read():
    dice = random.Random(0)
    pieces = ["\n", " ", "a.py:1", "-->", "@@ ", "Traceback (most recent call last):", "9" * 30]
    for _ in range(500):
        text = "".join(dice.choices([*pieces, '  File "a", line 1', " errors", "+"], k=12))
        assert new_in(text, text) == []
