"""Type parameters and `type` statements, in stubs, fixes and prompts."""

import sys

import pytest
from fix_fixtures import fixed

from pytest_execugraph.editing import propose
from pytest_execugraph.replies import undefined_names
from pytest_execugraph.source.changes import changed_names

pytestmark = pytest.mark.skipif(sys.version_info < (3, 12), reason="the syntax is Python 3.12's")

OLD_STYLE = 'T = TypeVar("T")\n\n\n'
BOX = "class Box{}:\n    def f(self):\n        {}\n"


@pytest.mark.parametrize(
    ("stub", "reply", "result"),
    [
        (
            "f[T: int](a: T)",
            "f(a):\n    return list[T](a)",
            "f[T: int](a: T):\n    return list[T](a)",
        ),
        ("f[T](a: T)", "f[U](a: U):\n    return list[U](a)", "f[T](a: T):\n    return list[T](a)"),
        ("f[*Ts](a)", "f[*Us](a):\n    return Us", "f[*Ts](a):\n    return Ts"),
        ("f(a)", "f[T](a: T):\n    return a", "f(a):\n    return a"),
        ("f(a)", "f[T: str, U](a: U):\n    return T", "f[T: str](a):\n    return T"),
        ("f[K](a: K)", "f[K, V](a):\n    return K, V", "f[K, V](a: K):\n    return K, V"),
    ],
)
def test_a_function(filled, stub, reply, result):
    assert filled(f"def {stub}:\n    pass\n", "f", f"{OLD_STYLE}def {reply}") == f"def {result}\n"


@pytest.mark.parametrize(
    ("stub", "reply", "name", "result"),
    [
        ("", "[T]", "T", "[T]"),
        ("", "[T: int](list[T])", "T", "[T: int](list[T])"),
        ("[T]", "", "T", "[T]"),
        ("[T]", "[U]", "U", "[T]"),
        ("[T]", "(Generic[T])", "T", "[T]"),
        ("(Generic[T])", "[U]", "U", "(Generic[T])"),
    ],
)
def test_a_class(filled, stub, reply, name, result):
    above = OLD_STYLE * ("Generic" in stub)
    reply = OLD_STYLE + BOX.format(reply, f"return {name}")
    whole = filled(f"{above}class Box{stub}:\n    pass\n", "Box", reply)
    assert whole == above + BOX.format(result, "return T")
    method = filled(above + BOX.format(stub, "pass"), "Box.f", reply)
    assert method == whole.replace("(list[T])", "")


def test_a_class_with_finished_code_gains_them_only_on_demand(module):
    proposal = propose([module(BOX.format("", "pass"), "Box.f")], BOX.format("[K, V]", "return 1"))
    assert proposal.candidate.code == BOX.format("", "return 1")
    edit = proposal.with_extras(set(proposal.extras)).candidate.edits[0]
    assert edit.content.decode() == BOX.format("[K, V]", "return 1")


def test_aliases_and_bounds_are_linked(run):
    reply = """
        So:
        type Tree[T] = (
            T | Sequence[Tree[T]] | Leaf
        )
        class Leaf: ...
        def size[T: Hashable](tree: Tree[T]):
            return 1
        def f():
            return size(0), Tree.__value__ and size.__type_params__[0].__bound__.__name__
    """
    assert run("def f(): ...", "f", reply, "f()") == (1, "Hashable")


@pytest.mark.parametrize("source", [None, "Pair = None\n"])
def test_an_alias_as_the_target(run, source):
    reply = "type Pair = int\ntype Pair[T] = tuple[T, T]"
    assert run(source, "Pair", reply, "str(Pair.__value__)") == "tuple[T, T]"


def test_they_are_no_missing_helpers():
    code = (
        "type A[K] = dict[K, B]\nclass C[T]:\n    def f[U: D](self, a: T) -> U:\n        return T"
    )
    assert undefined_names(code) == {"B", "D"}


GENERIC = """\
type Pair[T] = tuple[T, T]


def first[T: int](pair: Pair[T]) -> T:
    return pair[1]


class Box[T](list):
    def last(self) -> T:
        return self[1]
"""


@pytest.mark.parametrize(
    ("reply", "old", "new"),
    [
        ("def first(pair):\n    return pair[0]", "pair[1]", "pair[0]"),
        ("def first[U: int](pair: Pair[U]):\n    return pair[0]", "pair[1]", "pair[0]"),
        ("class Box:\n    def last(self):\n        return self[-1]", "self[1]", "self[-1]"),
        ("class Box[U]:\n    def last(self) -> U:\n        return self[-1]", "self[1]", "self[-1]"),
        ("class Box(set):\n    ...", "(list)", "(set)"),
        ("class Box[T, U]:\n    ...", "Box[T]", "Box[T, U]"),
        ("type Pair[T] = list[T]", "tuple[T, T]", "list[T]"),
    ],
)
def test_a_fix(reply, old, new):
    result = fixed(GENERIC, reply)
    assert result == GENERIC.replace(old, new)
    assert changed_names(GENERIC, result) in (["first"], ["Box"], ["Box.last"], ["Pair"])


def test_the_prompt_shows_them(execugraph):
    stub = "from kinds import Pair\n\nclass Box[T: int]:\n    def f(self, p: Pair[T]): ...\n"
    test = "from box import Box\n\ndef test_f():\n    assert Box[int]().f((1, 2)) == 1\n"
    execugraph.write({"kinds.py": GENERIC, "box.py": stub, "test_box.py": test})
    execugraph.model.says("        return list[T](p)[0]\n")
    problem = execugraph.synthesize("--synth-retries=0").problem
    [exchange] = problem["steps"][0]["exchanges"]
    assert problem["status"] == "solved"
    assert "type Pair[T] = tuple[T, T]" in exchange["prompt"]
    assert "class Box[T: int]:" in exchange["prefill"]
