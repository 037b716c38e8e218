"""The QuixBugs importer, on a made-up checkout with the same layout."""

import ast
import json

import pytest

from pytest_execugraph.base.errors import UsageError
from pytest_execugraph.experiments.importers import import_suite

DESCRIBED = '\n\n"""\nDoubles\n\n\n\nInput:\n    items: A list\n"""\n'
PAIRS = "def pairs(items, n):\n\n    # One each.\n    return [(x, x {} n) for x in items]\n"
LOOPS = """\
def detect_cycle(node):
    seen = []
    while node and node not in seen:
        seen.append(node)
        node = node.successor
    return {}
"""
CHECKOUT = {
    "python_programs/pairs.py": PAIRS.format("+") + DESCRIBED,
    "correct_python_programs/pairs.py": PAIRS.format("*") + '"""Another solution."""\n',
    "json_testcases/pairs.json": (
        "[[[1, 3], 5], [[1, 5], [3, 15]]]\n\n[[[2], 2], [[2, 4]]]\n[[[9], 999], [[9, 8991]]]\n"
    ),
    "python_testcases/test_pairs.py": """\
testdata = load_json_testcases(pairs.__name__)
testdata = [[given, [tuple(x) for x in result]] for given, result in testdata]

@pytest.mark.parametrize("input_data,expected", testdata)
def test_pairs(input_data, expected):
    if input_data == [[9], 999]:
        pytest.skip("Slow")
    assert list(pairs(*input_data)) == expected
""",
    "python_programs/detect_cycle.py": LOOPS.format("True"),
    "correct_python_programs/detect_cycle.py": LOOPS.format("node is not None"),
    "python_testcases/node.py": (
        "class Node:\n    def __init__(self, successor=None):\n        self.successor = successor\n"
    ),
    "python_testcases/test_detect_cycle.py": """\
tail = Node()
head = Node(tail)

def test1():
    "Spoils the nodes for the next test."
    tail.successor = head
    assert detect_cycle(head)

def test2():
    assert not detect_cycle(head)
""",
}


@pytest.fixture
def load(suite, tmp_path, write_tree):
    def load(changes=(), encode=str.encode, **options):
        write_tree(tmp_path / "checkout", CHECKOUT | dict(changes), encode)
        return import_suite("quixbugs", tmp_path / "checkout", suite.out, **options)

    return load


def test_bugs_fail_references_pass_and_a_holdout_exposes_a_lookup(load, suite):
    assert load().problems == 2
    buggy = {module: suite.read(f"{module}.py") for module in suite.references()}
    assert suite.failures(**buggy) == [
        "quixbugs_detect_cycle_2",
        "quixbugs_detect_cycle_extra_cases",
        "quixbugs_pairs_2",
        "quixbugs_pairs_extra_cases",
    ]
    lookup = "def pairs(items, n):\n    return [(2, 4)] if n == 2 else [(1, 5), (3, 15)]\n"
    assert suite.failures(quixbugs_pairs=lookup) == ["quixbugs_pairs_extra_cases"]


def test_the_description_becomes_the_docstring(load, suite):
    load()
    buggy, reference = suite.read("quixbugs_pairs.py"), suite.references()["quixbugs_pairs"]
    [function] = ast.parse(buggy).body
    assert ast.get_docstring(function) == "Doubles\n\nInput:\n    items: A list"
    assert buggy.endswith('"""\n\n    # One each.\n    return [(x, x + n) for x in items]\n')
    assert reference == buggy.replace("x + n", "x * n")


def test_cases_are_written_out_shortest_first_without_the_slow_one(load, suite):
    load()
    tests = suite.read("test_quixbugs_pairs.py")
    assert [line.strip() for line in tests.splitlines() if "assert" in line] == [
        "assert list(pairs([2], 2)) == [(2, 4)]",
        "assert list(pairs([1, 3], 5)) == [(1, 5), (3, 15)]",
    ]
    assert "synthesize" not in tests
    assert json.loads(suite.read("quixbugs_pairs.cases.json"))["inputs"] == [[[1, 3], 5], [[2], 2]]
    assert "James Koppel" in suite.read("README.md")


def test_windows_files_give_the_same_suite(load, suite):
    load()
    clean = {path.name: path.read_bytes() for path in suite.out.iterdir()}
    load(encode=lambda text: text.rstrip().replace("\n", "\r\n").encode("utf-8-sig"))
    assert {path.name: path.read_bytes() for path in suite.out.iterdir()} == clean


@pytest.mark.parametrize(
    ("file", "content", "message"),
    [
        ("correct_python_programs/pairs.py", None, "cannot read correct_python_programs/pairs.py"),
        ("python_programs/pairs.py", "def pairs(:", "pairs.py' is not valid Python"),
        ("python_programs/pairs.py", "", "has no function pairs"),
        ("python_programs/pairs.py", b"\xff\xfe", "is not text in UTF-8"),
        ("json_testcases/pairs.json", "[[1], []]\n[1]", "pairs.json, line 2, is not"),
        ("json_testcases/pairs.json", "", "test_pairs.py has no test"),
        ("python_testcases/test_pairs.py", "load_json_testcases()", "must have one assertion"),
        ("python_testcases/test_a-b.py", "", "must be a Python name, not 'a-b'"),
    ],
)
def test_a_damaged_checkout_is_refused(load, suite, file, content, message):
    with pytest.raises(UsageError, match=message):
        load({file: content})
    assert not suite.out.exists()


def test_another_folder_is_refused(suite, tmp_path):
    with pytest.raises(UsageError, match="not a checkout of QuixBugs"):
        import_suite("quixbugs", tmp_path, suite.out)


def test_tests_cannot_be_hidden(load):
    with pytest.raises(UsageError, match="without --hide-tests"):
        load(hide_tests=True)


@pytest.mark.parametrize("quixbugs_first", [False, True])
def test_the_folder_is_not_shared_with_another_benchmark(load, suite, mbpp, quixbugs_first):
    imports = [lambda: suite.load("mbpp", mbpp), load]
    imports.pop(quixbugs_first)()
    with pytest.raises(UsageError, match="has another benchmark"):
        imports[0]()


def test_one_program_can_be_chosen(suite, load):
    load(only=["pairs"])
    assert list(suite.references()) == ["quixbugs_pairs"]
