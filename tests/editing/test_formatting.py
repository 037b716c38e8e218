"""In these texts a `+` starts each of the candidate's lines."""

import ast
import codecs
import random
from pathlib import Path

import pytest

from pytest_execugraph.base.errors import UnusableReplyError
from pytest_execugraph.base.problem import Edit, Module
from pytest_execugraph.editing.formatting import for_the_formatter, with_new_lines_formatted


def edit_of(marked, save=str.encode):
    rows = marked.split("\n")
    old = "\n".join(row for row in rows if not row.startswith("+"))
    lines = frozenset(number for number, row in enumerate(rows, 1) if row.startswith("+"))
    module = Module("m", Path("m.py"), save(old) if old.strip() else None, ())
    return Edit(module, save("\n".join(row.removeprefix("+") for row in rows)), lines)


@pytest.mark.parametrize(
    ("ours", "theirs", "expected"),
    [
        pytest.param(
            "def f( a,b ):\n    '''Doc.'''\n+    return g( a,\n+      b )\nX  =  'x'\n",
            'def f(a, b):\n    """Doc."""\n    return g(a, b)\n\n\nX = "x"\n',
            "def f( a,b ):\n    '''Doc.'''\n+    return g(a, b)\nX  =  'x'\n",
            id="between old lines",
        ),
        pytest.param(
            "def f():\n\t'Doc'\n+\tif a: return [1,2]\n+\t#why\n+\treturn 0\n",
            'def f():\n    "Doc"\n    if a:\n        return [\n            1,\n            2,\n'
            "        ]\n    # why\n    return 0\n",
            "def f():\n\t'Doc'\n+\tif a:\n+\t\treturn [\n+\t\t\t1,\n+\t\t\t2,\n+\t\t]\n+\t# why\n"
            "+\treturn 0\n",
            id="tabs",
        ),
        pytest.param(
            "+import os\n+def f():\n+    return os",
            "import os\n\n\ndef f():\n\treturn os\n",
            "+import os\n\n\n+def f():\n+\treturn os",
            id="a new module",
        ),
        pytest.param(
            "X = {\n    'a':1,\n+    'b':2,\n}\n",
            'X = {\n    "a": 1,\n    "b": 2,\n}\n',
            "X = {\n    'a':1,\n+    \"b\": 2,\n}\n",
            id="one row of a statement",
        ),
        pytest.param(
            "import os\nimport re\nimport sys\n+import abc\nabc,os,re,sys\n",
            "import abc\nimport os\nimport re\nimport sys\n\nabc, os, re, sys\n",
            "+import abc\nimport os\nimport re\nimport sys\nabc,os,re,sys\n",
            id="sorted imports",
        ),
    ],
)
def test_only_new_lines_change(ours, theirs, expected):
    found, wanted = with_new_lines_formatted(edit_of(ours), theirs.encode()), edit_of(expected)
    assert (found.content.decode(), found.lines) == (wanted.content.decode(), wanted.lines)


@pytest.mark.parametrize(
    "save",
    [
        lambda text: text.replace("\n", "\r\n").encode(),
        lambda text: codecs.BOM_UTF8 + text.encode(),
        lambda text: text.replace("# ", "# coding: latin-1 ").encode("latin-1"),
    ],
    ids=["crlf", "bom", "latin-1"],
)
def test_a_file_is_saved_as_it_was(save):
    edit = edit_of("# é\nA=1\n+B='é';C=3\n", save)
    theirs = for_the_formatter(edit).decode().replace("=", " = ").replace(";", "\n")
    found = with_new_lines_formatted(edit, theirs.encode())
    assert found.content == save("# é\nA=1\nB = 'é'\nC = 3\n")


def test_a_new_import_is_not_lost_in_an_old_line():
    edit = edit_of("from os import sep\nA = 1\n+from os import name\nB = name\n")
    with pytest.raises(UnusableReplyError, match="name would no longer be defined"):
        with_new_lines_formatted(edit, b"from os import name, sep\nA = 1\nB = name\n")


def test_the_program_and_the_old_lines_always_stay():
    dice = random.Random(0)
    shapes = ["x=1", "x = (1,\n  2)", "if x: y=2", "x=1;y=2", "s='''a\n\n b'''", "f( x ) #c", "#c"]
    given_up = 0
    for _ in range(200):
        rows = ["def f( x ):", "    'Doc'"]
        for shape in dice.choices(shapes, k=6):
            mark = dice.choice(["+", ""])
            rows += [mark + row if row else "" for row in f"    {shape}".split("\n")]
            rows += [""] * dice.randint(0, 1)
        edit = edit_of("\n".join(rows) + "\n")
        tree = ast.parse(edit.content)
        try:
            found = with_new_lines_formatted(edit, ast.unparse(tree).encode())
        except UnusableReplyError:
            given_up += 1
            continue
        assert ast.dump(ast.parse(found.content)) == ast.dump(tree)
        old, kept = (
            [row for n, row in enumerate(e.content.splitlines(), 1) if row and n not in e.lines]
            for e in (edit, found)
        )
        assert kept == old
    # Only so many like statements, old and new, can be matched wrongly.
    assert given_up < 20
