import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pytest_execugraph.workflow.stopping import end_of_code, is_looping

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
    ],
)
def test_a_continuation_ends_where_its_use_does(prefill, kept, surplus, targets):
    assert end_of_code(prefill, kept + surplus, targets) == len(kept)


@pytest.mark.parametrize(
    ("body", "following", "ends"),
    [
        ("    return len(x)\n", "#", True),
        ("    return x\n", "x", True),
        ("    return helper(x)\n", "#", False),
        ("    return f.seen\n", "f.", False),
        ("    for y in x:\n", "# a comment at the margin", False),
        ("    return max(\n", "x", False),
    ],
)
def test_code_that_owes_nothing_ends_at_the_first_token_after_it(body, following, ends):
    assert end_of_code(PREFILL, body + following, ["f"]) == (len(body) if ends else None)


def test_a_fresh_start_is_never_cut():
    assert end_of_code(PREFILL, "Not this:\n```python\ndef f(x): ...\n```\nbut", ["f"]) is None


@settings(derandomize=True, max_examples=200, deadline=None, database=None)
@given(st.lists(st.sampled_from(["print(x)", "def g(): ...", "assert x", "y = 1", "", "# c"])))
def test_a_body_is_never_cut_whatever_has_arrived(lines):
    body = "".join(f"    {line}\n" for line in ["x = 0", *lines])
    assert all(end_of_code(PREFILL, body[:n], ["f"]) is None for n in range(len(body) + 1))


def test_only_a_real_loop_counts():
    assert is_looping("def f():\n" + "    x = x + 1\n    y = x\n" * 40)
    assert not is_looping("".join(f"    x{n} = x + {n}\n" for n in range(200)))
