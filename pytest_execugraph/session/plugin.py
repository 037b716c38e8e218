"""The plugin that takes over pytest's run loop under `--synthesize`, and sets the exit code."""

import os
from collections.abc import Generator
from contextlib import closing
from functools import partial

import pytest

from pytest_execugraph.base.errors import UsageError
from pytest_execugraph.base.settings import Settings
from pytest_execugraph.registry import Registry
from pytest_execugraph.reports import files
from pytest_execugraph.reports.model import Report
from pytest_execugraph.reports.terminal.summary import show_summary
from pytest_execugraph.reports.wording import for_terminal
from pytest_execugraph.session.collect.collection import Collection
from pytest_execugraph.session.collect.project import read_layout
from pytest_execugraph.session.distributed import CHANNEL, Controller, Worker
from pytest_execugraph.session.gate import gates
from pytest_execugraph.session.gate.exit_code import exit_code
from pytest_execugraph.session.libraries import SharedNames, library_imports
from pytest_execugraph.session.problem_list import show_problems
from pytest_execugraph.session.replay import selection
from pytest_execugraph.session.review.keyboard import check_for_a_terminal
from pytest_execugraph.session.run.synthesis import SynthesisRun
from pytest_execugraph.session.settings import SHELL_VARIABLES, read_settings, usage_errors
from pytest_execugraph.session.write.leftovers import clear_leftovers
from pytest_execugraph.source.project import ProjectIndex

_INTERRUPTED = "interrupted; solutions so far are kept"


class SynthesisPlugin:
    """Registered under `--synthesize` alone. In an xdist worker, a ``Worker`` replaces it."""

    def __init__(self, config: pytest.Config) -> None:
        self._config = config
        config.stash[SHELL_VARIABLES] = tuple(os.environ)
        with library_imports():
            self.registry = Registry(config)
        config.pluginmanager.register(SharedNames(config), "execugraph-shared-names")
        self._collection = Collection(config, ProjectIndex(read_layout(config)))
        config.pluginmanager.register(self._collection, "execugraph-collection")
        self._settings = Settings()
        self._baseline: Report | None = None
        self._run: SynthesisRun | None = None
        self._report: Report | None = None
        self._failed: set[str] = set()
        self._reported: set[str] = set()
        self._will_run_tests = False
        self._collected = False

    def recover(self, error: Exception) -> bool:
        """Return True if pytest can go on after an error of its start-up, which a stub raised."""
        return self._collection.start_up.recover(error)

    @pytest.hookimpl(tryfirst=True)
    def pytest_sessionstart(self, session: pytest.Session) -> None:
        config, manager = self._config, self._config.pluginmanager
        # Only now is it known whether this process is one of xdist's.
        if channel := getattr(config, "workerinput", {}).get(CHANNEL):
            manager.unregister(self)
            worker = Worker(config, channel, self.registry, self._collection)
            manager.register(worker, "execugraph-worker")
            return
        with usage_errors(), library_imports():
            self._settings = read_settings(config)
            if self._settings.review and not config.option.collectonly:
                check_for_a_terminal(config)
            if self._settings.baseline:
                self._baseline = gates.load_baseline(self._settings.baseline)
        if manager.has_plugin("dsession"):
            controller = Controller(session, partial(self._begin, session))
            manager.register(controller, "execugraph-controller")

    @pytest.hookimpl(wrapper=True)
    def pytest_collection(self) -> Generator[None, object, object]:
        # `--fixtures` collects too, but not through this hook.
        self._will_run_tests = not self._config.option.collectonly
        return (yield)

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_collection_modifyitems(self, items: list[pytest.Item]) -> Generator[None]:
        yield
        self._collection.start_up.check(items)
        self._collected = True  # pytest calls the next hook even if collection was cut short

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_collection_finish(self, session: pytest.Session) -> Generator[None]:
        """Solve now, so that the other plugins hear only of the tests that will run here."""
        if not self._will_run_tests or self._run:
            return (yield)
        ordinary: list[pytest.Item] = []
        with selection.count_shown_first(self._config):
            try:
                clear_leftovers(self._collection.index, self._settings)
                if self._collected and not self._has_workers:
                    run = self._begin(session)
                    if not self._is_stopped_by_collection(session):
                        self._solve(run)
                    if run.finished:
                        ordinary = [i for i in session.items if i.nodeid not in run.replays]
            finally:
                # Plugins count on this hook being called, even after Ctrl-C.
                with selection.narrowed_items(session, ordinary):
                    yield

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtestloop(self, session: pytest.Session) -> bool | None:
        if self._has_workers:
            return None
        run = self._run or self._begin(session)
        if self._is_stopped_by_collection(session):
            return None  # pytest's own loop stops with the collection errors
        if self._config.option.collectonly:
            with closing(run), run.guarded():
                run.discover()
                show_problems(run.terminal, run.discovery, self._config.rootpath)
        elif run.finished:
            run.run_tests(session.items)
        return True

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        if report.failed:
            self._failed.add(f"collecting {report.nodeid}")

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        self._reported.add(report.nodeid)
        if report.failed:
            self._failed.add(report.nodeid)

    @pytest.hookimpl(wrapper=True, tryfirst=True, specname="pytest_sessionfinish")
    def pytest_sessionfinish_for_others(self, session: pytest.Session) -> Generator[None]:
        """Have the other plugins clean up after only the tests that ran outside the sandbox."""
        run = self._run
        if not self._will_run_tests or (run and run.finished and not run.replays):
            return (yield)
        ran = self._reported - run.replays.keys() if run else set()
        with selection.narrowed_command(session, [i for i in session.items if i.nodeid in ran]):
            return (yield)

    def pytest_sessionfinish(self, session: pytest.Session, exitstatus: int) -> None:
        run = self._run
        if run is None or exitstatus == pytest.ExitCode.USAGE_ERROR:
            return
        if self._config.option.collectonly and not run.outage:
            return
        stopped = run.outage
        if not run.finished and not stopped:
            broken = self._failed and not self._config.option.continue_on_collection_errors
            cause = "a collection error has another cause than missing code"
            stopped = f"nothing was synthesized: {cause}" if broken else _INTERRUPTED
        with library_imports():
            report = self._report = run.report(stopped)
            if not stopped:
                report.gates = gates.judge(report, self._settings, self._baseline)
            session.exitstatus = exit_code(exitstatus, report, run, self._failed)
            for path in self._settings.reports:
                try:
                    files.save(report, path)
                except UsageError as error:
                    report.error = report.error or str(error)
                    session.exitstatus = pytest.ExitCode.INTERNAL_ERROR
        if self._config.getoption("no_summary", False):
            self.pytest_terminal_summary()

    def pytest_terminal_summary(self) -> None:
        if not (run := self._run) or not self._report:
            return
        shown = [result.shown for result in run.results]
        root, args = self._config.rootpath, self._config.invocation_params.args
        # A replayed test is in a problem, or waits for missing code. So are those of a whole file.
        replayed = {test for replay in run.replays.values() for test in replay.results}
        failed = sorted(self._failed - replayed - set(map(for_terminal, replayed)))
        left_out = {test: run.discovery.passed_over.get(test, "") for test in failed}
        report, settings = self._report, self._settings
        show_summary(run.terminal, report, shown, run.writing, settings, root, args, left_out)

    @property
    def _has_workers(self) -> bool:
        return self._config.pluginmanager.has_plugin("execugraph-controller")

    def _is_stopped_by_collection(self, session: pytest.Session) -> bool:
        return bool(session.testsfailed) and not self._config.option.continue_on_collection_errors

    def _begin(self, session: pytest.Session) -> SynthesisRun:
        with library_imports():
            self._run = SynthesisRun(session, self._settings, self.registry, self._collection)
        return self._run

    def _solve(self, run: SynthesisRun) -> None:
        with closing(run), run.guarded():
            run.discover()
            run.solve()
            run.conclude()
