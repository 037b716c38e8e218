import ast
import difflib
import random
import textwrap
from pathlib import Path

import pytest

from pytest_execugraph.base.problem import Module, Target
from pytest_execugraph.source.line_gaps import line_gaps
from pytest_execugraph.source.syntax import walk_definitions
from pytest_execugraph.source.target_module import read_module
from pytest_execugraph.workflow.fixing.edit_search import SuspectEdit

ORDERS = '''\
import math
import os


class Order(Model):
    def close(self, lines):
        """Close it."""
        password = "hunter2-hunter2"
        for line in lines:  # all of them
            self.total += math.floor(
                line.price
            )
        else:
            self.state = 'closed'
'''


def gaps_in(text, name, line=None):
    target = Target("shop", name, "suspect", line)
    module = Module("shop", Path("shop.py"), text.encode(), (target,), editable=True)
    return module, line_gaps(read_module(module), target)


def filled(number, sample):
    """Return the ways to use a sample in one gap of ORDERS, as the lines that come and go."""
    module, gaps = gaps_in(ORDERS, "Order.close")
    ways = []
    for changes in gaps[number].fillings(sample):
        new = SuspectEdit(module, changes, ()).apply()
        changed = difflib.ndiff(ORDERS.splitlines(), new.splitlines())
        ways.append(sorted(line[0] + line[1:].strip() for line in changed if line[0] in "+-"))
    return ways


def test_there_is_a_gap_for_each_line_and_one_at_the_end():
    _, gaps = gaps_in(ORDERS, "Order.close")
    assert [(gap.first, gap.last) for gap in gaps] == [(8, 8), (9, 9), (10, 12), (14, 14), (15, 14)]


def test_a_gap_shows_what_comes_before_it_and_no_secret():
    _, gaps = gaps_in(ORDERS, "Order.close")
    before = gaps[2].before
    assert before.startswith("import math\n\n\nclass Order(Model):\n    def close(")
    assert before.endswith("# all of them\n") and "hunter2" not in before


def test_a_sample_replaces_the_line_or_goes_above_it():
    replaced, added = filled(3, "            # save it\n            self.save()  # now")
    assert (replaced, added) == (["+self.save()", "-self.state = 'closed'"], ["+self.save()"])


def test_a_sample_that_is_unlike_the_line_goes_above_it_first():
    assert filled(3, "            log()") == [["+log()"], ["+log()", "-self.state = 'closed'"]]


def test_a_return_is_replaced_only_by_another_way_out():
    _, [gap] = gaps_in("def seen(key):\n    return key\n", "seen")
    assert list(gap.fillings("    commit()")) == [((2, "    commit()\n    return key"),)]
    assert list(gap.fillings("    return None")) == [((2, "    return None"),)]


@pytest.mark.parametrize(
    ("line", "assigned"),
    [
        ("total = 1", "    total ="),
        ("self.low, high=pair", "    self.low, high="),
        ("total == 1", ""),
        ("total += 1", ""),
        ("save(force=True)", ""),
    ],
)
def test_a_model_can_be_given_the_name_that_a_line_assigns(line, assigned):
    _, gaps = gaps_in(f"def f():\n    {line}\n", "f")
    assert gaps[0].assigned == assigned
    assert gaps[0].end_of_sample(" 2\n    more", "    total =") == len(" 2")


def test_a_new_guard_goes_above_the_line():
    assert filled(0, "        if not lines:\n            return")[0] == [
        "+if not lines:",
        "+return",
    ]


def test_the_old_comment_stays_and_a_wrapped_line_goes_whole():
    assert filled(1, "        for line in lines[1:]:") == [
        ["+for line in lines[1:]:  # all of them", "-for line in lines:  # all of them"]
    ]
    assert filled(2, "            return 0") == [
        ["+return 0", "-)", "-line.price", "-self.total += math.floor("]
    ]


@pytest.mark.parametrize("sample", ["", "    x = 1", "        if x:", "        x = (", "Sure!"])
def test_a_sample_that_does_not_fit_is_not_used(sample):
    assert filled(4, sample) == []


def test_a_line_is_recognized_in_another_layout():
    _, gaps = gaps_in(ORDERS, "Order.close")
    assert gaps[2].is_as_before("            self.total += math.floor(line.price)  # cents")
    assert gaps[3].is_as_before('            self.state = "closed"')
    assert not gaps[3].is_as_before("        self.state = 'closed'")


@pytest.mark.parametrize(
    ("text", "line"),
    [
        ("    x = 1", None),
        ("    x = 1\n    y", "    x = 1"),
        ("\n    # first\n    x = f(\n", None),
        ("\n    # first\n    x = f(\n  1)\n", "\n    # first\n    x = f(\n  1)"),
        ("```\n", ""),
        ("    if x:  # guard\n", None),
        ("    if x:\n        return\n    y", "    if x:\n        return"),
    ],
)
def test_a_reply_ends_with_its_first_line_of_code(text, line):
    _, gaps = gaps_in(ORDERS, "Order.close")
    end = gaps[0].end_of_sample(text)
    assert (end if end is None else text[:end]) == line


@pytest.mark.parametrize("seed", range(6))
def test_a_line_in_its_own_gap_gives_the_same_program(seed):
    text = Path(textwrap.__file__).read_text()
    tree = ast.parse(text)
    functions = [each for each in walk_definitions(tree.body) if len(each[1].body) > 2]
    name, node = random.Random(seed).choice([f for f in functions if hasattr(f[1], "args")])
    module, gaps = gaps_in(text, name, node.lineno)
    assert gaps
    for gap in (each for each in gaps if each.first <= each.last):
        line = "\n".join(text.split("\n")[gap.first - 1 : gap.last])
        assert gap.is_as_before(line) and gap.end_of_sample(f"{line}\nmore\n") == len(line)
        assert SuspectEdit(module, next(gap.fillings(line)), ()).apply() == text
