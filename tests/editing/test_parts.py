"""Proposals for some of a problem's targets, in front of the code for others."""

import pytest

from pytest_execugraph.editing import propose

SOURCE = "class A:\n    def f(self): ...\n    def g(self): ...\n\n\ndef h(): ...\n"
REPLY = """\
import math
from typing_extensions import final
def _one():
    return math.floor(1.5)
@final
class A:
    def f(self, n=0):
        return self._two() + _one()
    def g(self):
        return self._two() - _one()
    def _two(self):
        return 2
    def __len__(self):
        return 9
def h():
    return 5
"""
EXTRAS = {"A.f(n)", "A.__len__", "@final A"}


def text(proposal):
    return proposal.candidate.edits[0].content.decode()


def value(proposal, expression):
    names = {}
    exec(text(proposal), names)
    return eval(expression, names)


@pytest.fixture
def files(module):
    return lambda targets: [module(SOURCE, targets)]


def test_the_background_is_in_the_edits_and_not_in_the_code(files):
    first = propose(files("A.f"), REPLY)
    second = propose(files("h"), REPLY, background=first.patch)
    assert second.candidate.code == "def h():\n    return 5\n"
    assert {target.name for target in second.written} == {"A.f", "h"}
    assert value(second, "A().f(), h()") == (3, 5)


def test_parts_add_up_to_the_whole_with_each_helper_once(files):
    draft = propose(files("A.f"), REPLY)
    for name in ("h", "A.g"):
        draft = propose(files(name), REPLY, background=draft.patch).whole()
    whole = propose(files("A.f A.g h"), REPLY)
    assert (draft.candidate.code, text(draft)) == (whole.candidate.code, text(whole))
    assert not draft.background


def test_moving_keeps_only_what_the_new_targets_need(files):
    whole = propose(files("A.f A.g h"), REPLY)
    assert text(whole.moved_to(files("h"))) == text(propose(files("h"), REPLY))
    wider = propose(files("h"), REPLY).moved_to(files("A.f h"))
    assert {target.name for target in wider.written} == {"h"}


def test_extras_survive_every_change(files):
    full = propose(files("A.f A.g"), REPLY).with_extras(EXTRAS)
    g = full.patch[0].module.targets[1]
    other = propose(files("A.f A.g"), "def g(self):\n    return 0")
    for each in (
        full.without([g]),
        full.moved_to(files("A.f h")),
        full.overlaid_with(other),
        other.overlaid_with(full),
        propose(files("h"), REPLY, background=full.patch).whole(),
        propose(files("A.f A.g"), "def g(self):\n    return 0", base=full),
        propose(files("A.f A.g"), REPLY, base=full),
    ):
        assert value(each, "len(A()), A().f(1), A.__final__") == (9, 3, True)
        again = propose([edit.module for edit in each.candidate.edits], each.candidate.code)
        assert text(again) == text(each)


def test_extras_can_be_taken_after_a_change(files):
    lean = propose(files("A.f"), REPLY)
    wider = propose(files("A.f h"), REPLY, base=lean).overlaid_with(lean).moved_to(files("A.f h"))
    assert value(wider.with_extras(EXTRAS), "len(A()), A().f(1), h()") == (9, 3, 5)


def test_what_the_background_has_is_not_offered_again(files):
    first = propose(files("A.f"), REPLY).with_extras(EXTRAS)
    assert propose(files("h"), REPLY, background=first.patch).notes == ()


def test_a_part_may_use_the_backgrounds_helper(files):
    first = propose(files("A.f"), "def mean():\n    return 1\ndef f(self):\n    return mean()")
    second = propose(files("h"), "def h():\n    return mean()", background=first.patch)
    assert value(second, "A().f(), h()") == (1, 1)


@pytest.mark.parametrize("own", ["def k():\n    return 1", "from operator import truth as k"])
def test_a_part_does_not_replace_the_backgrounds_helper(files, own):
    call = "k()" if own.startswith("def") else "k(1)"
    first = propose(files("A.f"), f"{own}\ndef f(self):\n    return {call}")
    reply = "def k():\n    return 2\ndef h():\n    return k()"
    assert value(propose(files("h"), reply, background=first.patch), "A().f(), h()") == (1, 2)


def test_a_part_does_not_replace_a_name_that_the_background_made(files):
    first = propose(files("new"), "def new():\n    return 1")
    reply = "def new():\n    return 2\ndef h():\n    return new()"
    assert value(propose(files("h"), reply, background=first.patch), "h()") == 1


def test_parts_in_different_modules(module):
    a, b = module("def f(): ...\n", "f", "a"), module("def f(): ...\n", "f", "b")
    reply = "# module: a\ndef f():\n    return 1\n# module: b\ndef f():\n    return 2\n"
    whole = propose([a], reply, background=propose([b], reply).patch).whole()
    assert whole.candidate == propose([a, b], reply).candidate
