import pytest
from markdown_it import MarkdownIt
from reports.samples import HOSTILE, run

from pytest_execugraph.base.errors import UsageError
from pytest_execugraph.experiments import significance, tables
from pytest_execugraph.experiments.compare import compare


def text_of(runs):
    return f"{tables.render_runs(runs)}\n\n{tables.render_comparisons(runs)}"


def test_the_difference_is_b_minus_a_with_a_repeatable_interval():
    a = run("- " * 13 + "+ " * 15 + "+ " * 136)
    b = run("+ " * 13 + "- " * 15 + "+ " * 136, cost=3)
    (found,) = compare({"a": a, "b": b})
    assert (found.difference, *found.interval) == pytest.approx((-1.2, -7.3, 4.9), abs=0.05)
    assert (len(found.gained), len(found.lost), found.test) == (13, 15, "McNemar")
    assert found.p == pytest.approx(0.85, abs=0.005)
    assert found.cost_ratios == {"calls": 3, "tokens": 3, "seconds": 3}
    assert compare({"a": a, "b": b}) == [found]


def test_trials_use_wilcoxon_and_do_not_look_dearer():
    (found,) = compare({"a": run("- - - - - +"), "b": run("+-- ++- +++ +-- ++- +++")})
    assert (found.test, found.difference, found.p) == ("Wilcoxon", pytest.approx(50), 2 / 2**5)
    assert found.cost_ratios["calls"] == pytest.approx(1)


def test_wilcoxon_allows_for_ties():
    assert significance.wilcoxon([1] * 3 + [-1] * 6 + [0]) == pytest.approx(
        significance.mcnemar(3, 6)
    )
    assert significance.wilcoxon([1 - 2 / 3, -1 / 3]) == significance.wilcoxon([0, 0]) == 1


def test_holm_keeps_the_order_and_never_falls():
    assert significance.holm([0.04, 0.01, 0.03, 0.9]) == pytest.approx([0.09, 0.04, 0.09, 0.9])


def test_the_finding_follows_the_corrected_p():
    a, b = run("- - - - - - +"), run("+ + + + + + +")
    assert "b solves more than a (7 problems, McNemar p = 0.031)" in text_of({"a": a, "b": b})
    assert "a solves fewer than b" in text_of({"b": b, "a": a})
    text = text_of({"a": a, "b": b, "c": a})
    assert "between b and a is within noise" in text and "Holm" in text and "0.062" in text


def test_unfinished_and_unshared_problems_are_named_and_left_out():
    runs = {"a": run("+ + -"), "b": run("+ ! + +")}
    (found,) = compare(runs)
    assert (found.paired, found.difference, found.lost) == (2, 50, [])
    text = text_of(runs)
    assert "not counted as missed: p1" in text and "Only in b, and left out: p3" in text
    assert "3/3" in text and "+50.0" in text


def test_overfit_problems_stand_beside_the_solved():
    header, _, row = tables.render_runs({"a": run("+ ~ ~ -")}).replace(" ", "").split("\n")[:3]
    assert header.startswith("|run|solved|overfit|") and row.startswith("|a|1/4|2|")


def test_runs_with_nothing_in_common_are_refused():
    with pytest.raises(UsageError, match="no finished problem in common"):
        compare({"a": run("+ !"), "b": run("! +")})


def test_what_makes_runs_unlike_is_said():
    a, b = run("+", workflow="retry"), run("+", workflow="full", replayed=True)
    a.problems[0].reused, b.problems[0].tests = True, ["test_new.py::test_it"]
    text = text_of({"a": a, "b": b})
    assert "- b: the replies were replayed" in text and "1.00x" not in text
    assert "- a: 1 stored solution reused" in text
    assert "different sets of tests: p0" in text and "workflow retry -> full" in text


def test_the_output_is_markdown_whatever_the_names():
    a, b = run("- +"), run("+ +", workflow=HOSTILE)
    a.problems[0].id = b.problems[0].id = HOSTILE
    page = MarkdownIt("commonmark").enable("table").render(text_of({"a|<b>": a, HOSTILE: b}))
    assert page.count("<table>") == 2 and page.count("<td") == 2 * 8 + 9
    assert "<marquee>" not in page and "<b>" not in page
