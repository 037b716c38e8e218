import pytest
from markdown_it import MarkdownIt
from reports.samples import FORMAT_1, HOSTILE, run, saying

from pytest_execugraph.reports import files
from pytest_execugraph.reports.markdown import MOST_BYTES, render


def tokens(text):
    for token in MarkdownIt("commonmark").enable("table").parse(text):
        yield from token.children or [token]


def test_it_has_the_rate_the_gate_and_the_worst_problems_first():
    text = render(files.load(FORMAT_1))
    assert text.startswith("## Synthesis: 1 of 3 problems solved (33.3%)\n")
    assert "95% interval 6.1% to 79.2%" in text
    assert "1 of the misses passed the visible tests but failed a holdout" in text
    assert "Gate fail-under **missed**" in text
    assert text.index("| `square` | **overfit**") < text.index("| `clamp` | solved | 2 |")
    assert "| wrong_answer | 2 |" in text and "| marker `numbers` | 1/2 | 50% |" in text
    assert "+    return min(n, high)" in text and "assert 'A' == 'AK'" in text


@pytest.mark.parametrize("text", [HOSTILE, "`zebra", "zebra\\", "zebra\r```\r@octocat", "|zebra|"])
def test_foreign_text_is_only_ever_code(text):
    page = render(saying(text))
    kinds = {t.type for t in tokens(page) if "zebra" in t.content or "octocat" in t.content}
    assert kinds == {"code_inline", "fence"}
    assert [t.type for t in tokens(page)] == [t.type for t in tokens(render(saying("zebra")))]
    assert not {"\x1b", "\u202e", "\r"} & set(page)


@pytest.mark.parametrize("text", ["short", "`|\U0001f993" * 700, "`" * 5_000], ids=len)
def test_a_large_run_fits_a_comment_and_says_what_is_left_out(text):
    page = render(saying(text, problems=500))
    assert len(page.encode()) <= MOST_BYTES < 65_536
    assert page.count("<details>") == page.count("</details>")
    assert page.endswith("more are in the JSON and HTML reports.\n")


def test_unfinished_problems_are_not_misses():
    text = render(run("+ - ! !"))
    assert "1 of 2 finished problems solved (50%)" in text and "2 did not finish" in text


def test_trials_count_as_one_problem():
    text = render(run("+- ++", replayed=True))
    assert "3 of 4 trials solved" in text and "2 problems, each counted once" in text
    assert "pass@1 75%, pass@2 100%" in text and "`p0 #2`" in text
    assert "measures no model" in text
