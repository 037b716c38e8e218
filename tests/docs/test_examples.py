"""The docs' commands and settings, run in a scratch project with recorded replies as the model."""

import gzip
import json
import os
import re
import shlex
import shutil
import subprocess
import sysconfig
from pathlib import Path

import pytest
from samples import AREA, RIGHT_AREA

from pytest_execugraph.cli import main
from pytest_execugraph.experiments.grid import read_grid

ROOT = Path(__file__).parents[2]
PAGES = ["README.md", "docs/*.md", "plugins/*/README.md", "suites/README.md"]
# This page needs a database, so tests/end_to_end/test_services.py runs it.
SERVICES = ROOT / "docs/services.md"
# This one has a project of its own, and test_start.py.
START = ROOT / "docs/start.md"
# These install, or need another machine or a server.
ELSEWHERE = re.compile(r"^(make|pip|ollama|gh) |--tx ssh=")
SERVED_MODEL = re.compile(r" --synth-model (langchain|ollama|openai):\S+")
TASK = {
    "task_id": "HumanEval/0",
    "entry_point": "triple",
    "prompt": 'def triple(x):\n    """Three times x."""\n',
    "canonical_solution": "    return 3 * x\n",
    "test": "def check(candidate):\n    assert candidate(2) == 6\n",
}


def blocks(language):
    pages = sorted({page for pattern in PAGES for page in ROOT.glob(pattern)} - {SERVICES, START})
    fence = re.compile(rf"^```{language}\n(.*?)^```", re.M | re.S)
    found = {str(page.relative_to(ROOT)): fence.findall(page.read_text("utf-8")) for page in pages}
    return [pytest.param(texts, id=page) for page, texts in found.items() if texts]


def commands(texts):
    return "".join(texts).replace("\\\n", "").splitlines()


@pytest.fixture
def project(execugraph, monkeypatch):
    marked = AREA["test_shapes.py"] + "\n        import pytest; pytestmark = pytest.mark.graphs\n"
    execugraph.write(
        {
            "pytest.ini": "[pytest]\npythonpath = .\ntestpaths = tests\nmarkers = graphs\n",
            "shapes.py": AREA["shapes.py"],
            "tests/test_shapes.py": marked,
            "tests/output/.keep": "",
            "AGENTS.md": "Lengths are in metres.",
            "docs/notes/areas.md": "Multiply the sides.",
            "replies/shapes.py": RIGHT_AREA,
            "replies/humaneval_0.py": TASK["prompt"] + TASK["canonical_solution"],
            "HumanEval.jsonl.gz": gzip.compress(json.dumps(TASK).encode()),
        }
    )
    # Two of its problems show that a command works. tests/suites has them all solved.
    shutil.copytree(ROOT / "suites/dsa", "suites/dsa", ignore=shutil.ignore_patterns("tests"))
    for name in ("suites/dsa/tests/test_bfs.py", "suites/dsa/tests/test_stairs.py"):
        execugraph.write({name: (ROOT / name).read_bytes()})
    shutil.copytree(ROOT / "suites/dsa/references", "replies", dirs_exist_ok=True)
    plugins = "pytest_execugraph.plugin,execugraph_retrieval.options,xdist.plugin"
    monkeypatch.setenv("PYTEST_PLUGINS", plugins)
    monkeypatch.setenv("EXECUGRAPH_MODEL", f"replay:{execugraph.path / 'replies'}")
    monkeypatch.setenv("GITHUB_STEP_SUMMARY", "summary.md")
    monkeypatch.setenv("PATH", sysconfig.get_path("scripts"), prepend=os.pathsep)
    return execugraph


@pytest.mark.parametrize("texts", blocks("sh"))
def test_commands_succeed(project, texts):
    project.model.says(RIGHT_AREA)
    earlier = project.synthesize().report
    for name in ("baseline", "report", "a", "b", "c"):
        Path(f"{name}.json").write_text(json.dumps(earlier))
    lines = [SERVED_MODEL.sub("", line) for line in commands(texts) if not ELSEWHERE.search(line)]
    script = "\n".join(lines)
    done = subprocess.run(["bash", "-exc", script], capture_output=True, text=True)
    assert lines and done.returncode == 0, done.stdout + done.stderr


@pytest.mark.parametrize("texts", blocks("ini"))
def test_ini_keys_are_known_and_their_values_valid(project, pytester, texts):
    for text in texts:
        project.write({"pytest.ini": text})
        options = ("--synthesize", "--collect-only", "--strict-config", "-o", "pythonpath=.")
        run = pytester.runpytest_inprocess(*options, "tests")
        assert run.ret == 0 and "synthesis: 1 problem" in run.stdout.str()


def test_grids_have_the_cells_that_the_page_describes(project):
    [texts] = next(p.values for p in blocks("toml") if p.id == "docs/experiments.md")
    counts = []
    for text in texts:
        project.write({"grid.toml": text})
        counts.append(len(read_grid(Path("grid.toml")).cells))
    assert counts == [5, 4]


def test_the_graph_is_the_one_that_is_printed(project, capsys):
    [[shown]] = blocks("mermaid")[0].values
    assert main(["graph", "full"]) == 0
    assert set(shown.split()) <= set(capsys.readouterr().out.split())


def test_local_installs_name_folders_that_exist():
    lines = [line for page in blocks("sh") for line in commands(*page.values)]
    installs = [shlex.split(line, comments=True)[2:] for line in lines if line.startswith("pip ")]
    folders = [word for words in installs for word in words if word.startswith("plugins/")]
    assert folders and all((ROOT / folder / "pyproject.toml").exists() for folder in folders)
