"""Single edits in `search`, with the real sandbox."""

import pytest
from samples import AREA, RIGHT_AREA

from pytest_execugraph.workflow import near_misses
from pytest_execugraph.workflow.job import Job

SEARCH = ("--synth-workflow=search", "--synth-retries=1")
ADDS = "def area(width, height):\n    return width + height  # the sides\n"


@pytest.fixture(autouse=True)
def unhurried(monkeypatch):
    monkeypatch.setattr(near_misses, "LEAST_SECONDS", 60)
    monkeypatch.setattr(near_misses, "MOST_SECONDS", 60)


@pytest.fixture
def screenings(monkeypatch):
    """For each screening, the changed lines of the edits that were run."""
    screen, seen = Job.screen, []

    def recording(self, candidate, variants, *args):
        results = screen(self, candidate, variants, *args)
        changes = (variants[result.variant].changes for result in results[1:])
        seen.append(["\n".join(text for _, text in each) for each in changes])
        return results

    monkeypatch.setattr(Job, "screen", recording)
    return seen


def edits_of(result):
    return [edit for attempt in result.problem["attempts"] for edit in attempt["single_edits"]]


def test_an_edit_solves_without_another_call_and_is_stored_and_written(execugraph):
    execugraph.write(AREA)
    execugraph.model.says(ADDS)
    result = execugraph.synthesize(*SEARCH, "-v")
    assert (result.exit, result.outcomes, result.problem["calls"]) == (0, ["passed"], 1), result
    assert edits_of(result) == ["`return width + height` to `return width * height`"]
    assert "1 single edit" in result.output and "a single edit of the model's" in result.output
    assert execugraph.synthesize(*SEARCH, "--synth-write").problem["reused"]
    assert "return width * height  # the sides" in (execugraph.path / "shapes.py").read_text()


def test_the_controls_try_no_edits(execugraph, screenings):
    execugraph.write(AREA)
    execugraph.model.says(ADDS)
    assert execugraph.synthesize("--synth-workflow=retry", "--synth-retries=0").exit == 1
    assert not screenings


def test_mended_crashes_are_edited_further(execugraph, screenings):
    execugraph.write(
        {
            "lines.py": """
                from dataclasses import dataclass

                @dataclass
                class Line:
                    qty: int
                    unit_price: int
            """,
            "orders.py": """
                class Order:
                  def __init__(self, positions):
                    self.label, self.positions = None, positions

                  @property
                  def total(self):
                    ...
            """,
            "test_orders.py": """
                from unittest import TestCase
                from lines import Line
                from orders import Order

                class TestTotal(TestCase):
                    def test_two_lines(self):
                        self.assertEqual(Order([Line(2, 5), Line(3, 7)]).total, 31)
            """,
        }
    )
    execugraph.model.says("def total(self):\n    return sum(x.price for x in self.lines)\n")
    result = execugraph.synthesize(*SEARCH)
    assert result.outcomes == ["passed"] and len(screenings) == 3, result
    assert "sum(x.unit_price * x.qty for x in self.positions)" in result.problem["code"]


def test_hangs_and_caches_of_earlier_edits_do_not_hide_the_right_one(execugraph):
    test = (
        "from steps import halvings\ndef test_it(): assert (halvings(8), halvings(1)) == (3, 0)\n"
    )
    stub = "from functools import cache\n@cache\ndef halvings(n): ...\n"
    execugraph.write({"steps.py": stub, "test_steps.py": test})
    loop = "while n != 1:\n        n = n // 2\n        steps += 1"
    execugraph.model.says(f"def halvings(n):\n    steps = 1\n    {loop}\n    return steps")
    assert edits_of(execugraph.synthesize(*SEARCH)) == ["`steps = 1` to `steps = 0`"]


def test_a_doctest_is_run_again_for_each_edit(execugraph):
    stub = 'def area(width, height):\n    """\n    >>> area(2, 3)\n    6\n    """\n    ...\n'
    execugraph.write({"shapes.py": stub})
    execugraph.model.says(ADDS)
    assert execugraph.synthesize(*SEARCH, "--doctest-modules").outcomes == ["passed"]


def test_a_pass_in_the_screening_is_not_a_verdict(execugraph):
    # In one process, this test lets every call but the first pass.
    test = """
        from shapes import area
        calls = []

        def test_lenient():
            calls.append(area(2, 3))
            assert len(calls) > 1
    """
    execugraph.write({**AREA, "test_shapes.py": test})
    execugraph.model.says(ADDS)
    result = execugraph.synthesize(*SEARCH)
    assert result.outcomes == ["wrong_answer"] * 2 and "width + height" in result.problem["code"]


def test_holdouts_do_not_choose_the_edit_and_an_overfit_is_counted(execugraph):
    test = """
        import pytest
        from shapes import area

        def test_square():
            assert area(3, 3) == 9

        @pytest.mark.holdout
        def test_oblong():
            assert area(2, 3) == 6
    """
    execugraph.write({**AREA, "test_shapes.py": test})
    execugraph.model.says("def area(width, height):\n    return width + width\n")
    result = execugraph.synthesize(*SEARCH)
    assert result.problem["status"] == "overfit" and len(edits_of(result)) == 1
    assert "0 of 1 problem solved (0%), 1 overfit" in result.output


def test_an_edited_lookup_is_warned_about(execugraph):
    execugraph.write(AREA)
    execugraph.model.says("def area(width, height):\n    return 6 if width != 2 else 2000\n")
    result = execugraph.synthesize(*SEARCH)
    assert edits_of(result) and "only looks up" in result.problem["warnings"][0]


def test_attempts_and_lines_that_the_test_misses_are_not_screened(execugraph, screenings):
    execugraph.write(AREA)
    code = "def area(width, height):\n    if not width:\n        return height / 9\n    return {}\n"
    execugraph.model.says(code.format("width + 50"), code.format("width - 50"), RIGHT_AREA)
    result = execugraph.synthesize("--synth-workflow=search")
    assert result.outcomes == ["wrong_answer", "wrong_answer", "passed"]
    first, second = screenings
    assert first and second and not any("9" in each for each in first + second)
    assert "    return width - 50" in first and "    return width + 50" not in second


def test_near_misses_with_a_neighbour_in_common_screen_it_once(execugraph, screenings):
    execugraph.write(AREA)
    code = "def area(width, height):\n    return {}\n"
    execugraph.model.says(code.format("width + 50"), code.format("height - 50"))
    execugraph.synthesize(*SEARCH)
    first, second = screenings
    assert "    return width - 50" in first and second and not set(first) & set(second)


def test_no_edit_is_tried_once_the_budget_is_spent(execugraph, screenings, monkeypatch):
    execugraph.write(AREA)
    execugraph.model.says(ADDS)
    spent = property(lambda job: 0 if execugraph.model.requests else 60)
    monkeypatch.setattr(Job, "seconds_left", spent)
    assert execugraph.synthesize(*SEARCH, "--synth-budget=60").exit == 1
    assert not screenings
