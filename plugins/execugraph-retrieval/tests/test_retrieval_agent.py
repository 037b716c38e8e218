import subprocess
import sys

import pytest

# Imported before pytester moves HOME, which fixes where the hub's cache is.
from execugraph_retrieval import embedder
from huggingface_hub.constants import HF_HUB_CACHE

FILES = {
    "rooms.py": '''
        def overlaps(a, b):
            """Whether two (start, end) intervals of bookings overlap."""
    ''',
    "test_rooms.py": """
        from rooms import overlaps

        def test_overlap():
            assert overlaps((1, 3), (2, 4))
    """,
}
RIGHT = "```python\ndef overlaps(a, b):\n    return a[0] < b[1] and b[0] < a[1]\n```"
WITH_NOTES = {"pytest.ini": "[pytest]\nsynth_notes = team notes\n"}


@pytest.fixture(autouse=True)
def no_other_plugins(monkeypatch):
    """They would be imported again for each run, which takes seconds."""
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")
    monkeypatch.setenv("PYTEST_PLUGINS", "pytest_execugraph.plugin,execugraph_retrieval.options")


@pytest.fixture
def project(execugraph):
    execugraph.write(FILES)
    execugraph.model.says(RIGHT)
    return execugraph


@pytest.mark.real_model
def test_the_planner_gets_the_library_and_the_teams_latest_notes(project):
    for rule in ("half-open", "closed"):
        note = f"Two bookings overlap when their (start, end) intervals do. Ours are {rule}."
        project.write(WITH_NOTES | {"team notes/bookings.txt": note})
        run = project.synthesize("--synth-with=planner", "--synth-with=retriever", "--synth-fresh")
        assert (run.exit, run.agents[:2]) == (0, ["retriever", "planner"]), run
        prompt = project.model.prompts("planner")[-1]
        assert note in prompt and "Intervals and ranges" in prompt
    assert list(project.path.glob(".pytest_cache/**/index.npz"))


@pytest.mark.real_model
def test_an_unrelated_task_gets_no_notes(project):
    project.write({"rooms.py": 'def overlaps(a, b):\n    """Whether the cat purrs at the dog."""'})
    project.write(
        {name: (project.path / name).read_text().replace("overlaps", "purrs") for name in FILES}
    )
    project.model.says(RIGHT.replace("overlaps", "purrs"))
    run = project.synthesize("--synth-with=retriever", "-p", "no:cacheprovider")
    assert run.problem["steps"][0]["data"] == {"retrieved": []}, run
    assert "retriever" not in project.model.prompts()[0]


def test_a_missing_folder_stops_only_a_run_that_needs_it(project):
    project.write(WITH_NOTES)
    run = project.synthesize("--synth-with=retriever")
    assert run.exit == 4 and "team notes is not a folder" in run.output
    assert project.synthesize("--strict-config").exit == 0


def test_a_download_is_announced_and_its_failure_is_no_miss(project, monkeypatch):
    def refuse(repository, name):
        raise OSError("no route")

    monkeypatch.setattr(embedder, "try_to_load_from_cache", lambda repository, name: None)
    monkeypatch.setattr(embedder, "hf_hub_download", refuse)
    run = project.synthesize("--synth-with=retriever")
    assert (run.exit, run.problem["status"]) == (3, "error"), run
    assert "(91 MB)" in run.output and "no route" in run.output


def test_the_entry_points_load_nothing_heavy():
    code = (
        "import sys, execugraph_retrieval.hooks, execugraph_retrieval.options; print(*sys.modules)"
    )
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"onnxruntime", "numpy", "tokenizers", "huggingface_hub"} & set(loaded)


@pytest.mark.real_model
def test_onnx_runtime_keeps_no_device_id_and_no_events(tmp_path):
    embedder.Embedder.fetch(print)
    code = "from execugraph_retrieval.embedder import Embedder; Embedder.fetch(print).embed('a')"
    environment = {"HOME": str(tmp_path), "HF_HUB_CACHE": HF_HUB_CACHE}
    subprocess.run([sys.executable, "-c", code], env=environment, check=True)
    assert not list(tmp_path.rglob("*onnxruntime*"))
