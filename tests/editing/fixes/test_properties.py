"""For any function and any new version, a fix means the new one and keeps the rest."""

import ast
import difflib
import random
import re
import textwrap
from contextlib import suppress

import pytest
from fix_fixtures import editable, fix_for, texts

from pytest_execugraph.base.errors import UnusableReplyError
from pytest_execugraph.editing import hunks, propose, with_hunks

# Each `#` gets a number of its own, and so does each `N`.
SIMPLE = [
    "a = N  #",
    '#\nb = (a + N) * g("é")',
    "\ng(a,\n  N)  #",
    "c = [\n    N,  #\n    b,\n]",
    "a = N; b = N",
    "if a > N: return b",
    "c = '''N\n  x'''",
]
COMPOUND = [
    "if a == N:  #\n{}",
    "if b == N:\n{}\nelif c:\n{}\nelse:  #\n{}",
    "for a in range(N):\n{}",
    "try:\n{}\nexcept g(N):\n{}",
    "def innerN(a):\n    'Doc.'\n{}",
]
SEEDS = pytest.mark.parametrize("seed", range(25))


def block(dice, depth=0):
    statements = []
    for _ in range(dice.randint(1, 4 - depth)):
        if depth < 2 and dice.random() < 0.3:
            inner = (textwrap.indent(block(dice, depth + 1), "    ") for _ in range(3))
            statements.append(dice.choice(COMPOUND).format(*inner))
        else:
            statements.append(dice.choice(SIMPLE))
    return "\n".join(statements)


def source(dice):
    body = textwrap.indent(block(dice), "    ")
    text = (
        f'def f(a, b, c):\n    """Doc."""\n{body}\n    return N\n\n\ndef g(*a):  #\n    return N\n'
    )
    numbers = iter(range(100, 10_000))
    text = re.sub("#", lambda _: f"# note {next(numbers)}", text)
    return re.sub("N", lambda _: str(next(numbers)), text)


def bare(text):
    """Code without its comments, docstrings and layout."""
    return ast.unparse(ast.parse(re.sub(r"""(?m)^ *["']+Doc\.["']+\n""", "", text)))


@SEEDS
def test_the_same_code_changes_nothing(seed):
    text = source(random.Random(seed))
    for reply in (text, bare(text)):
        with pytest.raises(UnusableReplyError, match="changes nothing"):
            propose([editable(text)], reply)


@SEEDS
def test_one_number_changes_and_no_other_byte(seed):
    dice = random.Random(seed)
    text = source(dice)
    # A line of two statements that changes is written as the reply has it.
    others = re.sub(r".*(?:;|: return).*", "", text)
    wanted = text.replace(dice.choice(re.findall(r"(?<!note )(?<![r'\d])\d+", others)), "7")
    rows = difflib.unified_diff(text.split("\n"), wanted.split("\n"), lineterm="")
    for reply in (bare(wanted), "\n".join(rows)):
        assert texts(fix_for([editable(text)], reply)) == {"shop.rates": wanted}


@SEEDS
def test_any_version_is_taken_and_any_hunks_are_stored(seed):
    dice = random.Random(seed)
    text, wanted = source(dice), bare(source(dice))
    files = [editable(text.replace("\n", dice.choice(["\n", "\r\n"])).encode())]
    proposal = fix_for(files, wanted)
    result = texts(proposal)["shop.rates"]
    assert bare(result) == wanted and '"""Doc."""' in result
    assert with_hunks(proposal, []).candidate.edits == ()
    for dropped in hunks(proposal)[:3]:
        try:
            smaller = with_hunks(proposal, [each for each in hunks(proposal) if each != dropped])
        except UnusableReplyError:
            continue
        assert propose(files, smaller.stored).candidate.edits == smaller.candidate.edits


@SEEDS
def test_a_damaged_reply_is_valid_python_or_gets_feedback(seed):
    dice = random.Random(seed)
    text, other = source(dice), source(dice)
    diff = "\n".join(difflib.unified_diff(text.split("\n"), other.split("\n"), lineterm=""))
    search = f"<<<<<<< SEARCH\n{text}=======\n{other}>>>>>>> REPLACE"
    for reply in (other, diff, search):
        rows = reply.split("\n")
        at = dice.randrange(len(rows))
        rows[at : at + dice.randrange(4)] = dice.choice([[], ["    ..."], ["```"], ["@@"], ["'''"]])
        with suppress(UnusableReplyError):
            for edit in fix_for([editable(text, "f")], "\n".join(rows)).candidate.edits:
                compile(edit.content, "rates.py", "exec")
