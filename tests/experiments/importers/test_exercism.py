"""The Exercism importer, on a made-up checkout with the same layout."""

import json

import pytest

from pytest_execugraph.base.errors import UsageError
from pytest_execugraph.experiments.importers import import_suite

EXAMPLES = {
    "line_count": "def count(name):\n    found_by_example = open(name).read()\n"
    "    return len(found_by_example.split())\n",
    "json": "class Box:\n    def __init__(self, item):\n        self.item = item\n\n"
    "    def get(self):\n        return self.item\n",
    "wave": "def wave():\n    return 'hi'\n",
}
CHECKOUT = {
    "line-count/line_count.py": "def count(name):\n    pass\n",
    "line-count/line_count_test.py": """\
import io, line_count
from unittest import mock
from test_utils import TEXT

@mock.patch("line_count.open", lambda name: io.StringIO(TEXT), create=True)  # No real file.
def test_two():
    assert line_count.count("line_count.txt") == 2
""",
    "line-count/test_utils.py": "TEXT = 'a\\nb'\n",
    "line-count/.docs/introduction.md": "Lines abound.\n",
    "line-count/.docs/instructions.md": "Count thé lines.\n",
    "line-count/.docs/instructions.append.md": "Use open.\n",
    "line-count/.docs/hints.md": "Try split.\n",
    "line-count/.meta/example.py": EXAMPLES["line_count"],
    "json/json.py": "class Box:\n    def __init__(self, item):\n        self.full = True\n\n"
    "    def get(self):\n        pass\n",
    "json/json_test.py": "from json import (\n    Box,\n)\nfrom test_utils import ITEM\n\n"
    "def test_get():\n    assert Box(ITEM).get() == 5\n",
    "json/test_utils.py": "ITEM = 5\n",
    "json/.docs/instructions.md": "Keep an item.\n",
    "wave/wave.py": "def wave():\n    return 'bye'\n",
    "wave/wave_test.py": "from wave import wave\n\ndef test_hi():\n    assert wave() == 'hi'\n",
    "wave/.docs/instructions.md": "Say hi.\n",
}


@pytest.fixture
def load(suite, tmp_path, write_tree):
    def load(changes=(), encode=str.encode, **options):
        write_tree(tmp_path / "python/exercises/practice", CHECKOUT | dict(changes), encode)
        return import_suite("exercism", tmp_path / "python", suite.out, **options)

    return load


def contents(suite):
    return {path: path.read_bytes() for path in suite.out.rglob("*.*")}


def test_examples_solve_their_exercises_and_prompts_have_the_instructions(execugraph, suite, load):
    suite.out = execugraph.path / "suite"
    execugraph.write({f"replies/exercism_{name}.py": code for name, code in EXAMPLES.items()})
    assert "starts out finished" in load(hide_tests=True).notes[0]
    options = "--synth-model=replay:replies", "--synth-workflow=one-shot", "suite"
    report = execugraph.synthesize(*options).report
    statuses = {problem["id"]: problem["status"] for problem in report["problems"]}
    assert statuses == {f"exercism_{name}": "solved" for name in EXAMPLES}
    assert json.dumps("Lines abound.\n\nCount thé lines.\n\nUse open.")[1:-1] in json.dumps(report)
    assert "Box(ITEM)" not in json.dumps(report)
    assert "# module exercism_" not in json.dumps(report)  # No prompt outlines another exercise.


def test_no_example_or_hint_is_in_the_suite(suite, load):
    assert "remove it before you measure" in load().notes[-1]
    everything = "".join(path.read_text("utf-8") for path in suite.out.rglob("*.*"))
    assert "Count thé lines." in everything
    assert "found_by_example" not in everything and "Try split" not in everything


@pytest.mark.parametrize("out", ["python/suite", "."])
def test_the_suite_and_the_checkout_stay_apart(suite, load, tmp_path, out):
    suite.out = tmp_path / out
    with pytest.raises(UsageError, match="could read the example solutions"):
        load()
    assert not (suite.out / "pytest.ini").exists()


def test_only_the_names_of_modules_change_in_a_test(suite, load):
    load()
    test = suite.read("exercism-line-count/test_exercism_line_count.py")
    assert "import io, exercism_line_count as line_count\n" in test
    assert "from test_exercism_line_count_utils import TEXT\n" in test
    assert "patch('exercism_line_count.open', " in test and "# No real file." in test
    assert 'line_count.count("line_count.txt")' in test


def test_a_checkout_from_windows_gives_the_same_suite(suite, load):
    load()
    clean = contents(suite)
    load(encode=lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"))
    assert contents(suite) == clean


def test_a_smaller_import_removes_the_other_exercises_whole(suite, load, mbpp):
    suite.load("mbpp", mbpp)
    load()
    load(only=["line-count"])
    assert [path.name for path in suite.out.glob("exercism*")] == ["exercism-line-count"]
    assert list(suite.references()) == ["mbpp_11"]


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"wave/.docs/instructions.md": None}, r"wave: cannot read .*instructions\.md"),
        ({"wave/wave_test.py": None}, r"wave: cannot read .*wave_test\.py"),
        ({"wave/wave_test.py": "\n"}, r"wave: wave_test\.py is empty"),
        ({"wave/wave.py": "def wave("}, r"wave: 'wave\.py' is not valid Python"),
    ],
)
def test_a_damaged_exercise_is_named(suite, load, changes, message):
    with pytest.raises(UsageError, match=message):
        load(changes)
    assert not suite.out.exists()


def test_a_linked_folder_is_not_written_through(suite, load, tmp_path):
    (tmp_path / "elsewhere").mkdir()
    suite.out.mkdir()
    (suite.out / "exercism-wave").symlink_to(tmp_path / "elsewhere")
    with pytest.raises(UsageError, match="already has exercism-wave/"):
        load()
    assert not list((tmp_path / "elsewhere").iterdir())


def test_another_folder_is_refused(suite, tmp_path):
    with pytest.raises(UsageError, match="is not a checkout of Exercism's Python track"):
        import_suite("exercism", tmp_path, suite.out)
