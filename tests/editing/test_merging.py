import codecs
import random
from pathlib import Path

import pytest

from pytest_execugraph.base.errors import UnusableReplyError
from pytest_execugraph.base.problem import Edit, Module
from pytest_execugraph.editing import merge


def merged(original, *contents):
    module = Module("m", Path("m.py"), original, (), editable=True)
    (edit,) = merge(Edit(module, content, frozenset()) for content in contents)
    return edit.content


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: text.encode(),
        lambda text: text.replace("\n", "\r\n").encode(),
        lambda text: codecs.BOM_UTF8 + text.encode(),
        lambda text: text.rstrip("\n").encode(),
        lambda text: f"# coding: latin-1\n# caf\xe9\n{text}".encode("latin-1"),
    ],
)
def test_changes_to_different_lines_are_all_made_and_shared_ones_once(saved):
    def text(changed):
        return saved("".join(f"v{n} = {n in changed}\n" for n in range(8)))

    dice = random.Random(0)
    for _ in range(20):
        parts = [set(dice.sample(range(8), dice.randint(1, 4))) for _ in range(3)]
        assert merged(text(()), *map(text, parts)) == text(set().union(*parts))


def test_additions_at_one_place_follow_each_other():
    both = merged(b"a = 1\n", b"import os\na = 1\n", b"import re\na = 1\n")
    assert both == b"import os\nimport re\n\na = 1\n"
    assert merged(b"a = 1\n", b"import os\na = 1\n", both) == both


def test_two_versions_of_a_line_are_refused():
    with pytest.raises(UnusableReplyError, match="both change line 2 of m"):
        merged(b"a = 1\nb = 1\n", b"a = 1\nb = 2\n", b"a = 1\nb = 3\n")
