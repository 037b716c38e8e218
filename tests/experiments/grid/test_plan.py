import shutil

import pytest

from pytest_execugraph.base.errors import UsageError
from pytest_execugraph.experiments.grid import read_grid
from pytest_execugraph.experiments.grid.fingerprint import fingerprints


@pytest.fixture
def read(tmp_path, monkeypatch):
    monkeypatch.delenv("EXECUGRAPH_MODEL", raising=False)

    def read(text):
        (tmp_path / "grid.toml").write_text(text, "utf-8")
        return read_grid(tmp_path / "grid.toml")

    return read


def test_lists_multiply_and_one_shot_ignores_retries(read, tmp_path):
    grid = read('model = "ollama:a:7b"\nworkflow = ["one-shot", "retry"]\nretries = [0, 4]')
    assert [c.label for c in grid.cells] == ["one-shot", "retry retries=0", "retry retries=4"]
    assert grid.cells[1].name == "a-7b_retry_retries-0"
    assert grid.cells[1].flags == [
        "--synth-model=ollama:a:7b",
        "--synth-workflow=retry",
        "--synth-retries=0",
    ]
    assert (grid.suite, grid.out) == (tmp_path, tmp_path / "grid-results")


def test_cell_tables_overrule_the_top(read):
    grid = read(
        'workflow = "retry"\n[[cell]]\n'
        '[[cell]]\nworkflow = "full"\nwithout = [[], "planner", ["planner", "reviewer"]]'
    )
    labels = ["retry", "full", "full without=planner", "full without=planner+reviewer"]
    assert [cell.label for cell in grid.cells] == labels
    assert grid.cells[-1].flags[-1] == "--synth-without=planner,reviewer"


def test_models_with_the_same_last_name_stay_apart(read):
    one, two = read('model = ["llamacpp:one/coder", "llamacpp:two/coder"]').cells
    assert one.name != two.name and one.label != two.label


def test_the_environments_model_is_part_of_the_cell(read, monkeypatch):
    monkeypatch.setenv("EXECUGRAPH_MODEL", "ollama:mine")
    assert read("seed = 1").cells[0].settings == {"model": "ollama:mine", "seed": "1"}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "no setting"),
        ("workflow = retry", "not valid TOML.*line 1"),
        ('workflows = ["retry"]', "Did you mean 'workflow'"),
        ('[[cell]]\nsuite = "."', "unknown key 'suite'"),
        ("[cell]\nseed = 1", r"\[\[cell\]\]"),
        ("retries = []", "empty list"),
        ("retries = true", "takes a number"),
        ("with = 3", "takes agents"),
        ('args = "-q"', "list of texts"),
        ('suite = "nowhere"', "not a folder"),
        ('suite = "a\\tests"', "with / in it"),
        (f"seed = {list(range(40))}\nretries = {list(range(40))}", "over 1,000 cells"),
    ],
    ids=lambda value: value[:24],
)
def test_a_slip_is_named(read, text, message):
    with pytest.raises(UsageError, match=f"grid.toml.*{message}"):
        read(text)


def test_a_fingerprint_follows_what_can_change_the_result(read, tmp_path):
    def mark(more=""):
        return next(iter(fingerprints(read(f'model = "replay:r.jsonl"\n{more}')).values()))

    (tmp_path / "r.jsonl").write_text("")
    seen = [mark(), mark("seed = 1"), mark('args = ["-k", "a"]')]
    for name in ("test_a.py", "pytest.ini", "r.jsonl"):
        (tmp_path / name).write_text("changed")
        seen.append(mark())
    assert len(set(seen)) == len(seen)
    for name in ("notes.md", "out/cell.json", ".git/a.py", "env/pyvenv.cfg", "env/a.py"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text("")
    assert mark("# a comment") == seen[-1]


def test_a_fingerprint_without_instructions_is_that_of_earlier_releases(read, monkeypatch):
    monkeypatch.delenv("PYTEST_ADDOPTS", raising=False)
    assert fingerprints(read('workflow = "retry"')) == {"retry": "6e7fc6bbed785adc"}


def test_a_grid_can_grow_and_move_and_keep_its_cells(read, tmp_path, tmp_path_factory):
    (tmp_path / "r.jsonl").write_text("")
    before = fingerprints(read('model = "replay:r.jsonl"\nworkflow = "retry"'))
    read('model = "replay:r.jsonl"\nworkflow = ["full", "retry"]')
    moved = shutil.copytree(tmp_path, tmp_path_factory.mktemp("moved"), dirs_exist_ok=True)
    assert before.items() < fingerprints(read_grid(moved / "grid.toml")).items()
