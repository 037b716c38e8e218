"""Unified diffs and SEARCH/REPLACE blocks."""

import pytest
from fix_fixtures import CHECKOUT, MENDED, RATES, editable, fix_for, fixed, texts

from pytest_execugraph.base.errors import UnusableReplyError
from pytest_execugraph.editing import diff, propose

SHOP = [editable(CHECKOUT, name="shop.checkout"), editable(RATES, "postage")]
OLD, NEW = "if cents > FREE_FROM:", "if cents >= FREE_FROM:"
CHANGE = f"-    {OLD}\n+    {NEW}\n"


def search(old, new):
    return f"<<<<<<< SEARCH\n{old}\n=======\n{new}\n>>>>>>> REPLACE\n"


@pytest.mark.parametrize(
    "reply",
    [
        f"--- a/shop/rates.py\n+++ b/shop/rates.py\n@@ -99,2 +99,7 @@\n{CHANGE}         return 0\n",
        f"Here:\n- one line\n```diff\n{CHANGE}```\n- done",
        f"```python\ndef postage(cents):\n    flat = 490\n{CHANGE}        return 0\n```",
        f"```diff\n--- rates.py\n@@ ... @@\n     made_up()\n\n{CHANGE} ...\n```",
        f"```diff\n- {OLD}\n+ {NEW}  # fixed\n```",
        f"```diff\n{CHANGE}```\nAgain:\n```diff\n{CHANGE}```",
        f"@@ -1 +1 @@\n{CHANGE}That makes the limit count.",
        search(f"    {OLD}", f"    {NEW}"),
        f"shop/rates.py\n```python\n{search(OLD, NEW)}```",
        search(f"flat = 490\n{OLD}\n    return 0", f"flat = 490\n{NEW}\n    return 0"),
        search(f"{OLD}\n        return 0", f"{NEW}\n        return 0"),
        f"```diff\n-made_up()\n+{NEW}\n```\nIn full:\n```python\n{MENDED}```",
        search("cents > FREE_FROM", "cents >= FREE_FROM"),
        f"SEARCH:\n```python\n{OLD}\n```\nREPLACE:\n```python\n{NEW}\n```\nDone.",
    ],
)
@pytest.mark.parametrize("prefill", ["", "```python\n"])
def test_one_line_changes(reply, prefill):
    assert texts(fix_for(SHOP, reply, prefill=prefill)) == {"shop.rates": MENDED}


@pytest.mark.parametrize("context", ["     flat = 490", "    flat = 490"])
def test_added_lines_get_their_depth_and_their_imports(context):
    result = fixed(RATES, f"```diff\n{context}\n+    cents = math.ceil(cents)\n```")
    wanted = RATES.replace("carrier\n", "carrier\n    cents = math.ceil(cents)\n")
    assert result == wanted.replace("\nFREE", "\nimport math\n\nFREE")


def test_the_diff_of_a_fix_reads_back(tmp_path):
    proposal = fix_for(
        SHOP, "def due(prices):\n    return tax()\n\ndef tax():\n    return 1\nA = 2"
    )
    reply = "".join(diff(edit, tmp_path) for edit in proposal.candidate.edits)
    assert texts(fix_for(SHOP, reply)) == texts(proposal)


def test_a_diff_may_be_of_the_earlier_attempt_or_of_the_file():
    base = fix_for(SHOP, search(OLD, "if cents < FREE_FROM:"))
    for old in (OLD, "if cents < FREE_FROM:"):
        assert texts(fix_for(SHOP, search(old, NEW), base=base)) == {"shop.rates": MENDED}


@pytest.mark.parametrize(
    ("reply", "feedback"),
    [
        (search("return 0", "return 1"), "occur 2 times"),
        (search("return (0, 1)", "return 1"), r"no such line:\s+return \(0, 1\)\s+The nearest is"),
        (search("if a:\nif b:", "if c:"), "do not follow each other"),
        (search("", "    return 1"), "does not say where"),
        (search("if a:", "if a"), "SyntaxError"),
        ("--- a/test_f.py\n@@ @@\n-assert f()\n+pass", r"test_f\.py may not change"),
    ],
)
def test_an_edit_that_does_not_fit_gets_feedback(reply, feedback):
    source = "def f(a, b):\n    if a:\n        return 0\n    if b:\n        return 0\n"
    with pytest.raises(UnusableReplyError, match=feedback):
        propose([editable(source, "f")], reply)


def test_feedback_quotes_no_secret():
    with pytest.raises(UnusableReplyError, match=r'nearest is:\s+PASSWORD = "\*+"'):
        propose([editable('PASSWORD = "made-up-1"\n')], search('PASSWORD = "x"', "PASSWORD = 1"))


def test_code_that_only_looks_like_a_diff_is_code():
    reply = "def insured(cents):\n    return (\n- cents\n+ 1\n    )"
    assert "+ 1" in fixed(RATES, reply)


def test_a_diff_fills_a_stub(filled):
    source = "def double(n):\n    pass\n\ndef half(n):\n    pass\n"
    assert filled(source, "half", search("pass", "return n / 2")) == (
        "def double(n):\n    pass\n\ndef half(n):\n    return n / 2\n"
    )
