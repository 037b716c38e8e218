"""Dropping hunks, storing a fix, and fixes that were made on the text."""

import pytest
from fix_fixtures import MENDED, POSTAGE, RATES, editable, fix_for, texts

from pytest_execugraph.base.errors import UnusableReplyError
from pytest_execugraph.editing import hunks, propose, propose_texts, with_hunks

FILES = [editable(RATES, "postage")]
TAX = "\n\ndef tax(cents):\n    return cents // 5\n"


def having(proposal, word):
    return [hunk for hunk in hunks(proposal) if word in "\n".join(hunk.rows)]


def less(proposal, word):
    return with_hunks(proposal, [h for h in hunks(proposal) if h not in having(proposal, word)])


def test_neighbouring_statements_are_dropped_one_by_one():
    proposal = fix_for(FILES, POSTAGE.replace("return 0", "note(cents)\n        return 1"))
    assert len(hunks(proposal)) == 3
    assert texts(with_hunks(proposal, having(proposal, ">="))) == {"shop.rates": MENDED}


def test_imports_and_helpers_go_with_their_last_user():
    reply = """
        from math import ceil, floor

        def insured(cents):
            return rounded(cents) >= 20000

        def rounded(cents):
            return ceil(cents)

        FREE_FROM = floor(4999.5)
    """
    proposal = fix_for(FILES, reply)
    wanted = RATES.replace(
        "FREE_FROM = 5000", "from math import floor\n\nFREE_FROM = floor(4999.5)"
    )
    assert texts(less(proposal, "return rounded")) == {"shop.rates": wanted}
    assert texts(less(less(proposal, "return rounded"), "4999")) == {}
    for needed in ("def rounded", "import"):
        with pytest.raises(UnusableReplyError, match="need"):
            less(proposal, needed)


@pytest.mark.parametrize(
    ("names", "joined"),
    [("floor", "ceil, floor"), ("(\n    floor,  # down\n)", "(\n    ceil,\n    floor,  # down\n)")],
)
def test_a_name_joins_the_import_of_its_module_and_leaves_with_its_user(names, joined):
    source = f"from math import {names}\n\nA = 1\nB = 1\n"
    proposal = fix_for([editable(source)], "from math import ceil\nA = ceil(1)\nB = 2")
    assert texts(proposal)["shop.rates"].startswith(f"from math import {joined}\n\n")
    assert texts(less(proposal, "A =")) == {"shop.rates": source.replace("B = 1", "B = 2")}
    with pytest.raises(UnusableReplyError, match="`ceil`"):
        with_hunks(proposal, hunks(proposal)[1:])


@pytest.mark.parametrize(
    ("reply", "dropped", "reason"),
    [
        ("def f(a, b):\n    a.go()\n    return b", "def", "need `b`"),
        ("async def f(a):\n    await a.go()\n    return a", "def", "SyntaxError"),
    ],
)
def test_a_subset_that_is_not_whole_is_refused(reply, dropped, reason):
    proposal = fix_for([editable("def f(a):\n    a.go()\n    return a\n")], reply)
    with pytest.raises(UnusableReplyError, match=reason):
        less(proposal, dropped)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ('"""Ship', '# Licence\n\n"""Ship'),
        ("flat = 490", "flat = 590"),
        ("return 0", "return 1"),
        ("20000", "30000"),
        (
            "\n\ndef postage",
            "\n\n"
            + RATES[RATES.index("def p") : RATES.index("def i")].replace("postage", "twin")
            + "def postage",
        ),
    ],
)
def test_a_stored_fix_applies_after_other_edits(old, new):
    stored = fix_for(FILES, POSTAGE + TAX).stored
    again = propose([editable(RATES.replace(old, new))], stored)
    assert texts(again) == {"shop.rates": MENDED.replace(old, new) + TAX}


def test_a_stored_fix_is_refused_once_its_lines_have_changed():
    source = "def f(a):\n    if a:\n        return 0\n    if a is None:\n        return 0\n"
    stored = fix_for([editable(source)], source.replace("0", "1", 1)).stored
    with pytest.raises(UnusableReplyError, match="have changed since"):
        propose([editable(source.replace("0", "2", 1))], stored)
    with pytest.raises(UnusableReplyError, match="may not change"):
        propose([editable(source, name="other")], stored)
    with pytest.raises(UnusableReplyError, match="damaged"):
        propose([editable(source)], stored[:-9])


def test_two_stored_fixes_of_one_file_are_joined():
    both = propose(FILES, fix_for(FILES, TAX).stored, base=fix_for(FILES, POSTAGE))
    assert texts(both) == {"shop.rates": MENDED + TAX}


def test_a_text_is_taken_as_it_is_with_the_files_line_ends():
    files = [editable(RATES.replace("\n", "\r\n").encode(), "postage")]
    proposal = propose_texts(files, {"shop.rates": MENDED})
    [edit] = proposal.candidate.edits
    assert (edit.content, edit.lines) == (MENDED.replace("\n", "\r\n").encode(), {11})
    assert propose(files, proposal.stored).candidate == proposal.candidate
    assert proposal.written == set(files[0].targets)
    for text in (RATES, RATES + "("):
        with pytest.raises(UnusableReplyError):
            propose_texts(files, {"shop.rates": text})
