import json
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from samples import AREA, RIGHT_AREA, wrong_area

from pytest_execugraph.store import Store


@pytest.fixture
def solved(execugraph):
    execugraph.write(AREA)
    execugraph.model.says(RIGHT_AREA)
    assert not execugraph.synthesize().problem["reused"]
    return execugraph


def test_a_solution_is_reused_only_with_the_same_set_up(solved):
    again = solved.synthesize().problem
    assert (again["reused"], again["calls"], again["status"]) == (True, 0, "solved")
    for option in ("--synth-fresh", "--synth-workflow=one-shot", "--synth-model=scripted:other"):
        assert solved.synthesize(option).problem["calls"] == 1


@pytest.mark.parametrize("mark", ["", "@pytest.mark.holdout\n"])
def test_a_stored_solution_is_judged_again(solved, mark):
    test = f"import pytest, shapes\n{mark}def test_it():\n    assert shapes.area(-1, 1) == 0\n"
    solved.write({"test_new.py": test})
    result = solved.synthesize()
    assert (result.exit, result.problem["reused"]) == (1, False)


@pytest.mark.parametrize("damage", [b"", b'{"format": 1', b"\xff\x00", b'{"format": 1, "code": 3}'])
def test_a_damaged_entry_is_named_and_replaced(solved, damage):
    [entry] = (solved.path / ".execugraph/solutions").iterdir()
    entry.write_bytes(damage)
    result = solved.synthesize()
    assert result.exit == 0 and entry.name in result.output
    assert json.loads(entry.read_text())["format"] == 1


def test_a_store_that_cannot_be_written_loses_no_result(execugraph):
    execugraph.write(AREA | {".execugraph": "a file"})
    execugraph.model.says(RIGHT_AREA)
    result = execugraph.synthesize()
    assert result.exit == 0 and "was not stored" in result.output


def test_edited_recordings_are_replayed_again(execugraph):
    execugraph.write(AREA | {"recorded/shapes.py": RIGHT_AREA})
    assert execugraph.synthesize("--synth-model=replay:recorded").exit == 0
    assert execugraph.synthesize("--synth-model=replay:recorded").problem["reused"]
    execugraph.write({"recorded/shapes.py": wrong_area()})
    assert execugraph.synthesize("--synth-model=replay:recorded").exit == 1


def test_format_1_opens_and_is_reused_whatever_the_docstring_and_the_hint(execugraph):
    execugraph.write(AREA | {"shapes.py": AREA["shapes.py"].replace("The area", "The size")})
    released = Path(__file__).parent / "released/store/solutions"
    shutil.copytree(released, execugraph.path / ".execugraph/solutions")
    problem = execugraph.synthesize("--synth-hint=Be brief").problem
    assert (problem["reused"], problem["code"]) == (True, RIGHT_AREA)


def test_a_changed_docstring_asks_the_model_again(solved):
    solved.write({"shapes.py": AREA["shapes.py"].replace("rectangle.", "rectangle, in mm.")})
    assert solved.synthesize().problem["calls"] == 1
    assert solved.synthesize().problem["reused"]


def test_so_do_another_hint_and_other_instructions(solved):
    options = "--synth-hint=Be brief", "-osynth_instructions=AGENTS.md"
    solved.write({"AGENTS.md": "No floats.\nNo prints.\n"})
    assert not solved.synthesize(options[0]).problem["reused"]
    assert not solved.synthesize(*options).problem["reused"]
    solved.write({"AGENTS.md": "No floats.\r\nNo prints.".encode("utf-16")})
    assert solved.synthesize(*options).problem["reused"]


def test_other_changes_to_the_module_do_not(solved):
    other = '\n        def side():\n            """New."""\n            return 1  # a comment\n'
    solved.write({"shapes.py": other + AREA["shapes.py"]})
    assert solved.synthesize().problem["reused"]


def test_docstrings_are_compared_for_the_targets_in_common(tmp_path):
    store = Store(tmp_path)
    store.save("p", "s", {"p:a": "One.", "p:b": ""}, "code")
    assert store.load("p", "s", {"p:a": "One."}) == "code"
    assert store.load("p", "s", {"p:a": "One.", "p:b": "Two."}) is None


def test_amending_touches_only_the_problems_entries_with_that_code(tmp_path):
    store = Store(tmp_path)
    entries = {("p", "a"): "old", ("p", "b"): "old", ("p", "c"): "other", ("q", "a"): "old"}
    for (problem, setup), code in entries.items():
        store.save(problem, setup, {"hint": "One."}, code)
    (tmp_path / ".execugraph/solutions/p-damaged.json").write_text("{")
    store.amend("p", "old", "new")
    assert [store.load(*key, {}) for key in entries] == ["new", "new", "other", "old"]
    assert store.load("p", "a", {"hint": "Two."}) is None
    store.amend("p", "new", None)
    assert [store.load(*key, {}) for key in entries] == [None, None, "other", "old"]


def test_writers_and_readers_at_once_see_whole_entries(tmp_path):
    codes = [str(n) * 50_000 for n in range(8)]

    def churn(code):
        store = Store(tmp_path)
        return {store.save("p", "s", {}, code) or store.load("p", "s", {}) for _ in range(20)}

    with ThreadPoolExecutor(8) as pool:
        assert set().union(*pool.map(churn, codes)) <= set(codes)
