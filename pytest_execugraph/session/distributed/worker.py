"""The plugin in a worker: it solves what the controller sends, and keeps the ordinary tests."""

import socket
import warnings
from collections.abc import Generator
from dataclasses import replace

import pytest

from pytest_execugraph.base.backend import BackendOptions
from pytest_execugraph.base.errors import OutageError, UsageError
from pytest_execugraph.base.naming import first_few
from pytest_execugraph.base.verdict import Attempt
from pytest_execugraph.discovery import DiscoveredProblem, Findings, StaticScan
from pytest_execugraph.prompts import PromptContext, build_context
from pytest_execugraph.registry import Registry
from pytest_execugraph.sandbox import detect_confinement
from pytest_execugraph.session.collect.collection import Collection
from pytest_execugraph.session.distributed import messages, project_copy
from pytest_execugraph.session.distributed.messages import Channel
from pytest_execugraph.session.distributed.worker_channel import RemoteStore, WorkerChannel
from pytest_execugraph.session.libraries import library_imports, project_imports
from pytest_execugraph.session.run.local_solver import LocalSolver
from pytest_execugraph.session.trials import Trial


class Worker:
    """Takes the place of ``SynthesisPlugin`` in one of xdist's workers."""

    def __init__(
        self, config: pytest.Config, channel: Channel, registry: Registry, collection: Collection
    ) -> None:
        self._config = config
        self._channel = WorkerChannel(channel)
        self._registry = registry
        self._collection = collection
        self._items: dict[str, pytest.Item] = {}
        self._collected = False
        self._faults: dict[str, str] = {}
        self._briefing: messages.Briefing | None = None
        self._solver: LocalSolver | None = None
        self._sandbox: str | None = None
        self._problems: dict[str, tuple[DiscoveredProblem, PromptContext]] = {}

    @pytest.hookimpl(wrapper=True, trylast=True)
    def pytest_collection(self) -> Generator[None, object, object]:
        with warnings.catch_warnings(record=True):  # the controller has shown them
            return (yield)

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_make_collect_report(
        self,
    ) -> Generator[None, pytest.CollectReport, pytest.CollectReport]:
        """Keep errors and skips quiet, since the controller has shown its own.

        One that only happens here loses tests, and ``_mismatch`` then quotes it.
        """
        report = yield
        if report.passed:
            return report
        self._faults[report.nodeid] = report.longreprtext.rpartition("\n")[2].removeprefix("E ")
        return pytest.CollectReport(report.nodeid, "passed", None, [])

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_collection_modifyitems(self, items: list[pytest.Item]) -> Generator[None]:
        # Before --dist loadgroup renames any, and whatever this machine would deselect.
        self._items = {item.nodeid: item for item in items}
        yield
        self._items |= {item.nodeid: item for item in items}
        self._collected = True

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_collection_finish(self, session: pytest.Session) -> Generator[None]:
        """Solve first, so that xdist and the other plugins hear only of the ordinary tests."""
        if self._collected:
            with warnings.catch_warnings(), library_imports():
                warnings.simplefilter("ignore")
                try:
                    tests = self._serve()
                finally:
                    if self._solver:
                        self._solver.close()
            session.items[:] = [self._items[test] for test in tests if test in self._items]
        yield

    def _serve(self) -> list[str]:
        """Follow the controller's orders until dismissed. Return the ordinary tests."""
        while True:
            match self._channel.next_order():
                case messages.Dismissal(tests=tests):
                    return tests
                case messages.Assignment() as assignment:
                    self._channel.send(self._work(assignment))
                case messages.Briefing() as briefing if fault := self._mismatch(briefing):
                    self._channel.send(messages.Mismatch(fault=fault))
                case messages.Briefing() as briefing:
                    self._briefing = briefing
                    self._channel.send(messages.Ready(machine=socket.gethostname()))

    def _mismatch(self, briefing: messages.Briefing) -> str | None:
        """Return how this copy of the project differs from the controller's, if it does."""
        if files := project_copy.differences(briefing.digests, self._config.rootpath):
            return f"has another copy of {first_few(files)} in {self._config.rootpath}"
        if tests := [test for test in briefing.tests if test not in self._items]:
            cause = self._faults.get(tests[0].partition("::")[0])
            why = f" ({cause.strip()})" if cause else ""
            return f"did not collect {first_few(tests)}{why}"
        return None

    def _work(self, order: messages.Assignment) -> messages.TrialEnded:
        """Solve one trial, and return its result however it ends."""
        record = order.record
        trial, ended = None, messages.TrialEnded(record=record)
        try:
            with self._channel.interruptible():
                solver = self._solver or self._set_up(order.worker, order.workers)
                discovered, context = self._problems.get(record.id, (None, None))
                if (
                    not (discovered and context)
                    or project_copy.outline_of(discovered) != order.outline
                ):
                    raise OutageError(
                        f"a worker finds other targets or tests for {record.id} than the"
                        " controller. Give both the same files, Python and plugins"
                    )
                for number, solution in order.solutions:
                    solver.share(number, solution)
                trial = Trial(discovered, context, record)
                solver.solve(trial, order.allowance, self._send_status, self._send_attempt)
        except KeyboardInterrupt:
            ended.ending = "interrupt"
        except OutageError as error:
            record.error = ended.why = str(error)
            ended.ending = "outage"
        except UsageError as error:
            ended.ending, ended.why = "usage", str(error)
        ended.solution, ended.sandbox = trial.solution if trial else None, self._sandbox
        if self._solver:
            ended.models = list(map(self._solver.models.describe, self._solver.models.specs))
        return ended

    def _send_status(self, text: str) -> None:
        self._channel.send(messages.StatusLine(text=text))

    def _send_attempt(self, attempt: Attempt) -> None:
        self._channel.send(messages.AttemptMade(attempt=attempt))

    def _set_up(self, worker: int, workers: int) -> LocalSolver:
        """Find the problems again and make the solver. A worker with no trial never does."""
        briefing, channel = self._briefing, self._channel
        assert briefing is not None
        here, there = self._config.rootpath, briefing.root
        settings = project_copy.moved(briefing.settings, there, here)
        self._sandbox = detect_confinement(settings.sandbox).level
        items = {test: self._items[test] for test in briefing.tests}
        names = {item.nodeid: test for test, item in items.items()}
        with project_imports():
            cases = {names[case.id]: case for case in self._collection.cases(list(items.values()))}
            renamed = [replace(cases[test], id=test) for test in items]
            scan = StaticScan(self._collection.index, renamed)
            findings = Findings(
                scan, briefing.baseline, project_imports, fix=settings.fix, targets=settings.targets
            )
            for found in findings.discovery.discovered_problems:
                self._problems[found.problem.id] = found, build_context(findings, found, settings)
        options = BackendOptions(
            worker=worker,
            workers=workers,
            say=lambda text: channel.send(messages.Notice(text=text)),
            status=self._send_status,
        )
        store = RemoteStore(channel, here, there)
        self._solver = LocalSolver(
            self._config, self._collection, items, settings, self._registry, store, options
        )
        self._solver.findings = findings
        self._solver.models.why_no_model = briefing.why_no_model
        return self._solver
