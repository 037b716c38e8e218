import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from samples import AREA

from pytest_execugraph.replies import names_in
from pytest_execugraph.replies.stopping import (
    FENCE,
    end_of_code,
    end_of_fix,
    end_of_function,
    is_looping,
    seems_to_loop,
)

PREFILL = "```python\ndef f(x):\n"
METHOD = "```python\nclass A:\n    def f(self):\n"


@pytest.mark.parametrize(
    ("prefill", "kept", "surplus", "targets"),
    [
        (PREFILL, "    return x\n", "```\nThis returns x.", ["f"]),
        (PREFILL, "    return x\n\n", "print(f(1))\n", ["f"]),
        (PREFILL, "    return x\n\n", "def test_f():\n", ["f"]),
        (PREFILL, "    return g(x)\ndef g(x):\n    return x\n", "def main():\n", ["f"]),
        (PREFILL, "    return 1\ndef other(): ...\ndef g():\n    return 2\n", "assert f()\n", "fg"),
        (PREFILL, '    return """\n```\nprint(1)\n"""\n', "```", ["f"]),
        (METHOD, "        print(1)\n\n", "    def neighbour(self):\n", ["A.f"]),
        (METHOD, "        pass\nclass B:\n    def f(self): ...\n", "print(", ["A.f", "B.f"]),
        (PREFILL, "    return 1\n# module: b\ndef f(x):\n    return 2\n", "# U", ["f", "f"]),
        (PREFILL, "    return 1\n# module: b\ndef g(): 1\ndef h(): 2\n", "```", ["f"]),
        (PREFILL, "    return 1\n```\n```python\n# module: b\ndef g(): 1\n", "```", ["f"]),
        (
            METHOD,
            "        1\n    def __len__(self): 1\n    k = 2\n    @property\n    def p(self): 3\n",
            "def main():\n",
            ["A.f"],
        ),
    ],
)
def test_a_continuation_ends_where_its_use_does(prefill, kept, surplus, targets):
    assert end_of_code(prefill, kept + surplus, targets) == len(kept)


@pytest.mark.parametrize(
    ("body", "following", "ends"),
    [
        ("    return len(x)\n", "# U", True),
        ("    return len(x)\n", "#", False),
        ("    return len(x)\n", "# modu", False),
        ("    if x:\n        return 1\n    else:\n        raise ValueError\n", "# U", True),
        ("    return helper(x)\n", "# U", False),
        ("    total = 0\n", "# U", False),
        ("    if x:\n        return 1\n", "# U", False),
        ("    return memo[x]\nmemo = {}\n", "# U", False),
        ("    return x\n", "@f.register", False),
        ("    return max(\n", "# U", False),
    ],
)
def test_code_that_owes_nothing_ends_at_the_comment_after_it(body, following, ends):
    assert end_of_code(PREFILL, body + following, ["f"]) == (len(body) if ends else None)


@pytest.mark.parametrize(
    ("prefill", "kept", "surplus"),
    [
        (
            PREFILL,
            "    return g(x)\ndef h(x):\n    return x\ndef g(x):\n    return h(x)\n",
            "print(1)",
        ),
        (PREFILL, "    return g(x)\n@cache\ndef h(x): ...\ndef g(x): h(x)\n", "def main():\n"),
        (PREFILL, "    return g(x)\ntable = {}\nprint(1)\ndef g(x): table\n", "```"),
        (PREFILL, "    return g(x)\n```\nIt's this:\nprint(g)\n```python\ndef g(x): 1\n", "```"),
        (METHOD, "        self.g()\n    def h(self): 1\n    def g(self): self.h()\n", "print(1)"),
        (METHOD, "        return self.inherited()\n", "```"),
        (PREFILL, "    return RATE * math.pi * len(Counter(x))\n", "def main():\n"),
    ],
)
def test_a_reply_goes_on_while_it_owes_a_helper(prefill, kept, surplus):
    ends = [end_of_code(prefill, kept[:n], ["f"], {"RATE"}) for n in range(len(kept) + 1)]
    assert set(ends) == {None}
    assert end_of_code(prefill, kept + surplus, ["f"], {"RATE"}) == len(kept)


def test_a_reply_goes_on_while_it_calls_a_stub(module):
    source = "def f(x): ...\ndef g(): ...\ndef h(): 1 + 1\nclass A:\n    def m(self): pass\n"
    known = names_in([module(source, "f")])
    assert known == {"f", "h", "A"}
    kept = "    return g()\ndef unused(): 1\ndef g(): 2\n"
    assert end_of_code(PREFILL, kept + "print(1)", ["f"], known) == len(kept)


@pytest.mark.parametrize("between", ["\ndef unused(): ...\n", "```\nWith:\n```python\n"])
def test_a_helper_that_comes_late_is_part_of_the_solution(execugraph, between):
    execugraph.write(AREA | {"shapes.py": "\n        ONE = 1\n" + AREA["shapes.py"]})
    code = f"    return ONE * times(width, height)\n{between}def times(a, b):\n    return a * b\n"
    execugraph.model.says(code + "print(area(1, 2))\n")
    problem = execugraph.synthesize("--synth-retries=0").problem
    assert (problem["status"], problem["steps"][0]["exchanges"][0]["reply"]) == ("solved", code)


def test_a_fresh_start_is_never_cut():
    assert end_of_code(PREFILL, "Not this:\n```python\ndef f(x): ...\n```\nbut", ["f"]) is None


@settings(derandomize=True, max_examples=200, deadline=None, database=None)
@given(st.lists(st.sampled_from(["print(x)", "def g(): ...", "assert x", "y = 1", "", "# c"])))
def test_a_body_is_never_cut_whatever_has_arrived(lines):
    body = "".join(f"    {line}\n" for line in ["x = 0", *lines])
    assert all(end_of_code(PREFILL, body[:n], ["f"]) is None for n in range(len(body) + 1))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("return " + " + ".join(f"a[{n}]" for n in range(0, 70, 2)), True),
        ("".join(f"    if n < {10**n}:\n        raise ValueError({n})\n" for n in range(6)), True),
        ("return a[0] + a[2] + a[4] + a[6]", False),
        ("".join(f"    if n == 1:\n        return {c!r}\n" for c in "abcdefghijklmnop"), False),
    ],
)
def test_a_loop_is_suspected_early_whatever_its_numbers(text, expected):
    assert (seems_to_loop(text), is_looping(text)) == (expected, False)


@pytest.mark.parametrize(
    ("kept", "rest"),
    [
        ("    return x\n", ""),
        ("    if x:\n        return 1\n    else:\n        raise ValueError\n", "   "),
        ("    return (\n        x\n    )\n", ""),
    ],
)
def test_a_lone_function_ends_with_its_last_return_and_no_sooner(kept, rest):
    assert end_of_function(PREFILL, kept + rest, "f") == len(kept)
    assert all(end_of_function(PREFILL, kept[:n], "f") is None for n in range(len(kept)))


@pytest.mark.parametrize(
    ("prefill", "text", "target"),
    [
        (PREFILL, "    return helper(x)\n", "f"),
        (PREFILL, "    def inner():\n        return x\n", "f"),
        (FENCE, "def helper(x):\n    return x\n", "f"),
        (METHOD, "        return 1\n", "A.f"),
    ],
)
def test_a_function_that_may_need_more_goes_on(prefill, text, target):
    assert end_of_function(prefill, text, target) is None


def test_only_a_real_loop_counts():
    assert is_looping("def f():\n" + "    x = x + 1\n    y = x\n" * 40)
    assert not is_looping("".join(f"    x{n} = x + {n}\n" for n in range(200)))


FIXED = "def f(a):\n    return a\n\n\ndef g():\n    return '''\n```\nprint(1)'''\n\nLIMIT = 2\n"


@pytest.mark.parametrize(
    ("prefill", "kept", "rest"),
    [
        (FENCE, FIXED, "```\nThis works."),
        (FENCE, FIXED, "print(f(1))"),
        (FENCE, FIXED, "def test_f"),
        (FENCE, "LIMIT = 2\n", "```"),
        (f"{FENCE}def f(a):\n", "    print(a)\n", "```"),
        (f"{FENCE}def f(a):\n    return a +", " 1\n", "```"),
        (FENCE, f"# module: a\n{FIXED}```\nAnd b:\n{FENCE}B = 1\n", "```\nOne.\nTwo.\n"),
    ],
)
def test_a_fix_ends_with_its_code(prefill, kept, rest):
    assert end_of_fix(prefill, kept + rest) == len(kept)
    assert all(end_of_fix(prefill, kept[:size]) is None for size in range(len(kept) + 1))


def test_a_fix_that_starts_afresh_is_not_cut():
    assert end_of_fix(FENCE, f"The bug:\n{FENCE}{FIXED}```\nThe fix:\n") is None
