import json
import subprocess
import sys
from pathlib import Path

import pytest
from reports.samples import FORMAT_1, run

# Here, since pytester unloads what a test imports, and NumPy cannot be loaded twice.
from scipy import stats  # noqa: F401

from pytest_execugraph.reports import files
from pytest_execugraph.session import inspection


def test_help_loads_nothing_heavy():
    done = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "pytest_execugraph.cli", "--help"],
        capture_output=True,
        text=True,
    )
    loaded = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert done.returncode == 0 and "rescore" in done.stdout
    assert not loaded & {"pytest", "pydantic", "scipy", "jinja2", "langgraph"}


@pytest.mark.parametrize(
    ("args", "message"),
    [
        (["dance"], "invalid choice"),
        (["compare", "a.json"], "See execugraph compare --help"),
        (["compare", "a.json", "b.json"], "cannot read report a.json"),
        (["report", FORMAT_1, "-q"], "unrecognized arguments: -q"),
        (["report", FORMAT_1, "--out", "r.pdf"], "must end in"),
        (["report", "pytest.ini"], "not valid JSON"),
        (["rescore", FORMAT_1, "--out", "r.pdf"], "must end in"),
        (["import", "mine", "x.json", "--out", "suite"], "Choose from humaneval"),
        (["import", "mbpp", "x.json", "--out", "s", "--difficulty", "interview"], "Only apps"),
        (["grid", "grid.toml"], "cannot read grid"),
    ],
)
def test_bad_usage_is_one_line_and_exit_4(command, args, message):
    code, out, err = command(*args)
    assert (code, out, err.count("\n")) == (4, "", 1)
    assert err.startswith("execugraph: ") and message in err


def test_report_prints_markdown_or_writes_a_file(command):
    code, out, _ = command("report", FORMAT_1)
    assert code == 0 and out.startswith("## Synthesis: 1 of 3")
    assert command("report", FORMAT_1, "--out", "new/r.html") == (0, "", "")
    assert "<h1>1 of 3" in Path("new/r.html").read_text("utf-8")


def test_compare_tells_files_of_one_name_apart(command):
    files.save(run("- +"), Path("old/r.json"))
    files.save(run("+ +"), Path("new/r.json"))
    code, out, _ = command("compare", "old/r.json", "new/r.json")
    assert code == 0 and "minus `old/r.json`" in out and "+50.0" in out
    assert "between r 2 and r 1 is within noise" in command("compare", *["old/r.json"] * 2)[1]


def test_compare_says_how_to_get_scipy(command, monkeypatch):
    monkeypatch.setitem(sys.modules, "scipy.stats", None)
    code, _, err = command("compare", FORMAT_1, FORMAT_1)
    assert code == 4 and "pip install 'pytest-execugraph[stats]'" in err


def test_import_writes_a_suite(command):
    record = {
        "task_id": "HumanEval/7",
        "prompt": 'def twice(n):\n    """Twice n."""\n',
        "entry_point": "twice",
        "canonical_solution": "    return 2 * n\n",
        "test": "def check(candidate):\n    assert candidate(2) == 4\n",
    }
    Path("set.jsonl").write_text(json.dumps(record))
    code, out, _ = command("import", "humaneval", "set.jsonl", "--out", "my suite", "--hide-tests")
    assert code == 0 and "Wrote 1 problem " in out and "pytest --synthesize 'my suite'" in out
    assert "show_tests=False" in Path("my suite/test_humaneval_7.py").read_text()
    for option, message in ("--only=8", "names '8'"), ("--every=0", "1 or more"):
        code, _, error = command("import", "humaneval", "set.jsonl", "--out", "other", option)
        assert code == 4 and message in error


def test_doctor_and_graph_get_their_arguments_and_give_the_exit_code(command, monkeypatch):
    calls = []
    for name in ("doctor", "graph"):
        monkeypatch.setattr(inspection, name, lambda *args: calls.append(args) or 3)
    assert command("doctor")[0] == command("doctor", "tests")[0] == 3
    assert command("graph", "full", "--with", "a", "--with", "b", "--without", "c")[0] == 3
    assert calls == [(None,), ("tests",), ("full", ["a", "b"], ["c"])]
