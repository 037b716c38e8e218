import sys
from pathlib import Path

from reports.samples import run

from pytest_execugraph.experiments import grid
from pytest_execugraph.reports import files

PROJECT = {
    "suite/pytest.ini": """
        [pytest]
        addopts = --synth-write --synth-report=mine.md
        synth_fail_under = 100
    """,
    "suite/conftest.py": """
        from pathlib import Path

        from pytest_execugraph import Backend, BackendError, Reply

        NOTES = Path(__file__).parents[1]

        class Model(Backend):
            scheme = "model"

            def complete(self, request, more):
                if request.problem == "two" and (NOTES / "down").exists():
                    raise BackendError("the server is gone")
                with (NOTES / "asked").open("a") as asked:
                    print(request.problem, file=asked)
                return Reply(f"def {request.problem}():\\n    return 1", 70, 7)

        def pytest_execugraph_backends():
            return [Model]
    """,
    "suite/one.py": "def one(): ...",
    "suite/two.py": "def two(): ...",
    "suite/test_both.py": """
        from one import one
        from two import two

        def test_it():
            assert one() == 1

        def test_it_too():
            assert two() == 2
    """,
    "grid.toml": 'suite = "suite"\nmodel = "model:m"\nworkflow = "one-shot"',
    "down": "",
}


def test_a_grid_resumes_after_an_outage_and_leaves_the_project_alone(execugraph, command):
    execugraph.write(PROJECT)
    code, _, err = command("grid", "grid.toml", "--out", "out")
    assert code == 3 and "the server is gone" in err and "one  solved" in err
    Path("down").unlink()
    code, table, err = command("grid", "grid.toml", "--out", "out")
    assert code == 0 and "resuming after 1 finished problem" in err
    assert "1/2 |       0 |  50% |  [9.5, 90.5] |   1.0 |     77 |" in table
    code, again, err = command("grid", "grid.toml", "--out", "out")
    assert (code, again) == (0, table) and "already finished" in err

    assert Path("asked").read_text().split() == ["one", "two"]
    report = files.load(Path("out/m_one-shot.json"))
    assert (report.summary.prompt_tokens, report.gates, report.error) == (140, [], None)
    assert Path("suite/one.py").read_text() == PROJECT["suite/one.py"]
    left = {f"suite/{path.name}" for path in Path("suite").iterdir()}
    assert left <= {*PROJECT, "suite/__pycache__"}


def test_pytests_own_complaint_is_passed_on(execugraph, command):
    execugraph.write({"grid.toml": "retries = [1, -1]"})
    code, _, err = command("grid", "grid.toml")
    assert code == 4 and "cell retries=-1" in err and "must be a whole number" in err


def test_a_grid_has_its_rates_without_scipy(execugraph, command, monkeypatch):
    execugraph.write({"grid.toml": "seed = [1, 2]"})
    monkeypatch.setattr(grid, "run_grid", lambda *_: {"a": run("+ -"), "b": run("+ +")})
    monkeypatch.setitem(sys.modules, "scipy.stats", None)
    code, out, err = command("grid", "grid.toml")
    assert code == 0 and "2/2" in out and "[stats]" in err
