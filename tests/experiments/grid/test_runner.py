"""The runner's bookkeeping, with a stand-in for pytest."""

import pytest
from reports.samples import report_of, run

from pytest_execugraph.base.errors import OutageError, UsageError
from pytest_execugraph.experiments import launch
from pytest_execugraph.experiments.grid import read_grid, run_grid, runner
from pytest_execugraph.experiments.grid.instruction_files import instruction_files


class FakePytest:
    def __init__(self):
        self.results, self.cost, self.solved, self.lasts = "+- --", 1, [], None

    def __call__(self, how, on_poll):
        if "--synth-workflow=typo" in how.args:
            raise UsageError("unknown workflow")
        whole = run(self.results, self.cost)
        rows = [r for r in whole.problems if how.skip is not None and r.id not in how.skip]
        for row in rows:
            row.tests = [row.id]
            self.solved.append(row.id)
            with how.journal.open("a") as journal:
                journal.write(row.model_dump_json() + "\n")
                if len(self.solved) == self.lasts:
                    journal.write('{"id": "half a li')
                    raise OutageError("gone")
        return report_of(rows, setup=whole.setup)


@pytest.fixture
def fake(monkeypatch):
    monkeypatch.delenv("EXECUGRAPH_MODEL", raising=False)
    monkeypatch.setattr(launch, "run", fake := FakePytest())
    monkeypatch.setattr(runner, "instruction_files", lambda grid: [])
    return fake


@pytest.fixture
def grid(tmp_path):
    def grid(text='workflow = "retry"'):
        (tmp_path / "grid.toml").write_text(text)
        return run_grid(read_grid(tmp_path / "grid.toml"), print)

    return grid


@pytest.mark.parametrize(
    ("lasts", "redone"), [(1, "p0 p0 p1 p1"), (2, "p1 p1"), (3, "p1 p1"), (4, "p1 p1")]
)
def test_a_trial_keeps_its_first_result_and_cost(fake, grid, lasts, redone):
    fake.lasts = lasts
    with pytest.raises(OutageError, match="cell retry: gone"):
        grid()
    fake.results, fake.cost, fake.solved, fake.lasts = "++ ++", 10, [], None
    report = grid()["retry"]
    assert fake.solved == redone.split()
    assert [p.calls for p in report.problems] == [1] * lasts + [10] * (4 - lasts)
    assert report.summary.solved == 1 + 4 - lasts


def test_a_finished_cell_is_not_run_again(fake, grid):
    first = grid()
    assert grid('workflow = ["retry", "full"]')["retry"] == first["retry"]
    assert len(fake.solved) == 2 * 4


def test_a_changed_cell_starts_over_and_its_old_report_is_kept(fake, grid, tmp_path):
    grid()
    fake.lasts = 6
    with pytest.raises(OutageError):
        grid('workflow = "retry"\nargs = ["-m", "slow"]')
    fake.cost = 10
    assert grid('workflow = "retry"\nargs = ["-m", "quick"]')["retry"].summary.calls == 40
    assert len(list(tmp_path.glob("grid-results/superseded/retry.*.json"))) == 1


@pytest.mark.parametrize(
    ("ini", "args"),
    [('synth_instructions = "AGENTS.md"  # ours', []), ("", ["-osynth_instructions=AGENTS.md"])],
    ids=["ini file", "args"],
)
@pytest.mark.usefixtures("no_other_plugins")
def test_a_cell_starts_over_when_its_instructions_change(
    fake, grid, tmp_path, monkeypatch, ini, args
):
    monkeypatch.setattr(runner, "instruction_files", instruction_files)
    (tmp_path / "pytest.ini").write_text(f"[pytest]\n{ini}")
    (tmp_path / "suite").mkdir()
    (tmp_path / "suite/conftest.py").write_text("from shop import not_written_yet")
    solved = []
    for text in ("Be brief.", "Be brief.", "Be clear."):
        (tmp_path / "AGENTS.md").write_text(text)
        grid(f'suite = "suite"\nworkflow = "retry"\nargs = {args}')
        solved.append(len(fake.solved))
    assert solved == [4, 4, 8]


@pytest.mark.usefixtures("no_other_plugins")
def test_a_finished_cell_stays_if_pytest_cannot_start(fake, grid, tmp_path, monkeypatch):
    grid()
    monkeypatch.setattr(runner, "instruction_files", instruction_files)
    (tmp_path / "pytest.ini").write_text("[pytest")
    with pytest.raises(UsageError, match=r"(?s)pytest cannot start.*pytest\.ini"):
        grid()
    assert (tmp_path / "grid-results/retry.json").exists()


def test_a_slip_in_a_later_cell_is_found_before_any_work(fake, grid):
    with pytest.raises(UsageError, match="cell typo: unknown workflow"):
        grid('workflow = ["retry", "typo"]')
    assert fake.solved == []


def test_a_cell_without_problems_is_not_a_result(fake, grid, tmp_path):
    fake.results = ""
    with pytest.raises(UsageError, match="found no problem"):
        grid()
    assert not list(tmp_path.glob("grid-results/*.json"))
