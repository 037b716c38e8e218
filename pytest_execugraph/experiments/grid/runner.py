"""Runs the cells of a grid that have no current report, and picks up where one was stopped."""

from collections import Counter
from collections.abc import Callable
from dataclasses import replace

from pytest_execugraph.base.errors import ExecuGraphError, UsageError
from pytest_execugraph.experiments import launch
from pytest_execugraph.experiments.grid.fingerprint import fingerprints
from pytest_execugraph.experiments.grid.instruction_files import instruction_files
from pytest_execugraph.experiments.grid.journal import Journal, first_results
from pytest_execugraph.experiments.grid.plan import Cell, Grid
from pytest_execugraph.reports import files
from pytest_execugraph.reports.model import ProblemRecord, Report, Setup
from pytest_execugraph.reports.summary import summarize
from pytest_execugraph.reports.wording import count, duration


def run_grid(grid: Grid, say: Callable[[str], None]) -> dict[str, Report]:
    """Return the report of each cell, by its label. ``say`` gets the lines of progress."""
    reports = {}
    try:
        grid.out.mkdir(parents=True, exist_ok=True)
        by_name = fingerprints(grid, instruction_files(grid))
        runners = [_CellRunner(grid, cell, by_name[cell.name], say) for cell in grid.cells]
        # A slip in the last cell should not come to light hours from now. The first starts at once.
        for runner in [runner for runner in runners if not runner.finished][1:]:
            runner.check()
        for position, runner in enumerate(runners, 1):
            state = "already finished" if runner.finished else f"running; see {runner.log}"
            say(f"[{position}/{len(runners)}] {runner.cell.label}: {state}")
            reports[runner.cell.label] = runner.finished or runner.run()
    except OSError as error:
        raise UsageError(f"cannot use {error.filename or grid.out}: {error.strerror}") from None
    return reports


class _CellRunner:
    """Runs one cell. ``finished`` is its report from an earlier run, if that is still current."""

    def __init__(
        self, grid: Grid, cell: Cell, fingerprint: str, say: Callable[[str], None]
    ) -> None:
        self.cell = cell
        self.log = grid.out / f"{cell.name}.log"
        self._report_file = grid.out / f"{cell.name}.json"
        self._fingerprint = fingerprint
        self._say = say
        self._journal = Journal(grid.out / f"{cell.name}.{fingerprint}.partial")
        self._launch = launch.Launch(directory=grid.suite, args=[*grid.args, *cell.flags])
        try:
            report = files.load(self._report_file)
        except UsageError:
            report = None
        self.finished = report if getattr(report, "grid_fingerprint", None) == fingerprint else None

    def check(self) -> Setup:
        """Have pytest read the settings with no test selected, and return what it made of them."""
        return self._start(replace(self._launch, skip=None)).setup

    def run(self) -> Report:
        """Solve the problems that the journal lacks, then save and return the whole report."""
        if self._report_file.exists():
            self._set_old_report_aside()
        recovered = self._journal.recover()
        done = self._complete_problems(recovered)
        if done:
            self._say(f"  resuming after {count(len(done), 'finished problem')}")
        report = self._solve_all_but(done)
        if done and not report.problems:
            # Only a run that reaches a problem records its model and agents.
            report = self._solve_all_but(done[:-1])
        if not report.problems:
            raise UsageError(f"cell {self.cell.label} found no problem to solve. See {self.log}")
        report = report.model_copy(update={"grid_fingerprint": self._fingerprint})
        if recovered:
            report.problems = first_results([*recovered, *report.problems])
            report.summary = summarize(report.problems)
        files.save(report, self._report_file)
        self._journal.path.unlink(missing_ok=True)
        return report

    def _complete_problems(self, records: list[ProblemRecord]) -> list[ProblemRecord]:
        """Return the first trial of each problem that has all its trials."""
        trials = Counter(record.id for record in records)
        # Only pytest knows how many that is, since the ini file may set it.
        wanted = self.check().trials if records else 1
        return [record for record in records if record.trial == 1 and trials[record.id] >= wanted]

    def _solve_all_but(self, done: list[ProblemRecord]) -> Report:
        skip = [test for record in done for test in record.tests]
        solving = replace(self._launch, skip=skip, journal=self._journal.path, log=self.log)
        return self._start(solving)

    def _start(self, how: launch.Launch) -> Report:
        """Run pytest, and name the cell in any error."""
        try:
            return launch.run(how, self._show_progress if how.journal else lambda: None)
        except ExecuGraphError as error:
            advice = "What is finished is kept. Run the grid again once this is mended."
            raise type(error)(f"cell {self.cell.label}: {error}\n{advice}") from None

    def _show_progress(self) -> None:
        for record in self._journal.new_records():
            trial = f" #{record.trial}" if record.trial > 1 else ""
            effort = f"{count(len(record.attempts), 'attempt')}, {duration(record.seconds)}"
            self._say(f"  {record.id}{trial}  {record.status}  {effort}")

    def _set_old_report_aside(self) -> None:
        """Keep an outdated report: it may have taken hours, and the change may be a slip."""
        old = self._report_file
        kept = old.parent / "superseded" / f"{self.cell.name}.{old.stat().st_mtime_ns}.json"
        kept.parent.mkdir(exist_ok=True)
        old.replace(kept)
        self._say(f"  its settings or the suite changed; {kept} has the old report")
