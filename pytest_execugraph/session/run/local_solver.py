"""Solves trials in this process, whether it is the only one or a worker."""

import math
import sys
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

import pytest

from pytest_execugraph.base.backend import BackendOptions
from pytest_execugraph.base.errors import ObstacleError, OutageError
from pytest_execugraph.base.runs import Selection
from pytest_execugraph.base.settings import Settings
from pytest_execugraph.base.verdict import Attempt
from pytest_execugraph.discovery import DiscoveredProblem, Findings
from pytest_execugraph.discovery.whole_suite import WholeSuite
from pytest_execugraph.evaluator import Evaluator
from pytest_execugraph.evaluator.regressions import RegressionSearch
from pytest_execugraph.prompts import build_context
from pytest_execugraph.registry import Registry
from pytest_execugraph.reports.terminal.advice import for_stale_mark
from pytest_execugraph.session.collect.collection import Collection
from pytest_execugraph.session.collect.project import read_invocation
from pytest_execugraph.session.libraries import project_imports
from pytest_execugraph.session.review.revision import Revision
from pytest_execugraph.session.run.budget import limited_to
from pytest_execugraph.session.run.models import ModelConnections
from pytest_execugraph.session.trials import Trial
from pytest_execugraph.store import Storage
from pytest_execugraph.workflow.audit.stage import AuditStage
from pytest_execugraph.workflow.fixing.regressions import RegressionCheck
from pytest_execugraph.workflow.history import History
from pytest_execugraph.workflow.job import Job
from pytest_execugraph.workflow.resolution import ResolvedWorkflow, resolve_workflow
from pytest_execugraph.workflow.shared_solutions import SharedSolutions, SolvedCode
from pytest_execugraph.workflow.solver import Solution, Solver
from pytest_execugraph.workflow.team_checks import TeamChecks


class LocalSolver:
    """Owns this process's models and sandbox.

    ``items`` are the selected tests by node id, out of the ``collection``. The settings are added
    to ``options``.
    """

    def __init__(
        self,
        config: pytest.Config,
        collection: Collection,
        items: Mapping[str, pytest.Item],
        settings: Settings,
        registry: Registry,
        store: Storage,
        options: BackendOptions,
    ) -> None:
        self._root = config.rootpath
        self._collection = collection
        self._items = items
        self._settings = settings
        self._registry = registry
        self._store = store
        options = replace(
            options,
            context_tokens=settings.context_tokens,
            timeout=settings.model_timeout,
            hosts=settings.hosts,
            parallel=settings.parallel,
            threads=settings.threads,
        )
        # Set once discovery is over.
        self.findings: Findings | None = None
        self._solutions: dict[int, SharedSolutions] = {}  # by trial
        self._suite: WholeSuite | None = None
        self.models = ModelConnections(settings, options)
        self.evaluator = Evaluator(read_invocation(config, sys.path), settings.sandbox)
        self.commands = self.evaluator.team_commands(settings)
        self._has_tried_commands = False

    def hooks_for(self, discovered: DiscoveredProblem) -> Any:
        """Return the hooks of the plugins and conftests that apply to a problem's first test."""
        return self._items[discovered.problem.tests[0]].ihook

    def check(self, discovered_problems: Sequence[DiscoveredProblem]) -> None:
        """Refuse a model or a workflow that some problem's folder lacks, before any work."""
        for discovered in discovered_problems:
            self._workflow_for(self.hooks_for(discovered), self._settings)

    @cached_property
    def regression_search(self) -> RegressionSearch:
        """What is known of the project's other tests. All the fixes of this process add to it."""
        assert self.findings
        return self.evaluator.regression_search(self.findings.baseline)

    def whole_suite(self) -> WholeSuite:
        """Return all the project's tests, selected or not. They are read on the first call."""
        if self._suite is None:
            with project_imports():
                self._suite = self._collection.whole_suite(list(self._items.values()))
        return self._suite

    def share(self, trial: int, solution: SolvedCode) -> None:
        """Let the problems of a trial build on a solution."""
        self._solutions_of(trial).add(solution)

    def _solutions_of(self, trial: int) -> SharedSolutions:
        assert self.findings
        return self._solutions.setdefault(trial, SharedSolutions(self.findings))

    def solve(
        self,
        trial: Trial,
        allowance: float | None,
        status: Callable[[str], None],
        on_attempt: Callable[[Attempt], None],
        revision: Revision | None = None,
    ) -> None:
        """Fill in a trial's record and solution, in ``allowance`` seconds. An outage is raised.

        A review gives a ``revision`` for a problem that was solved before.
        """
        discovered, record = trial.discovered, trial.record
        hooks = self.hooks_for(discovered)
        findings = self.findings
        assert findings
        settings, store = limited_to(self._settings, allowance or None), self._store
        if revision:
            settings, store = replace(settings, hint=revision.hint), revision.store
            trial.context = build_context(findings, discovered, settings)
        workflow = self._workflow_for(hooks, settings)
        self._try_out_commands(trial, findings, status)

        def progress(text: str) -> None:
            number = len(job.history.entries) + (0 if job.history.solution else 1)
            status(f"{job.progress}attempt {number}: {text}")

        before = filter(None, map(findings.baseline.get, discovered.visible.tests))
        job = Job(
            whole=discovered,
            discovered=discovered,
            context=trial.context,
            history=History(record.id, on_attempt),
            results=findings.baseline,
            findings=findings,
            solutions=revision.solutions if revision else self._solutions_of(record.trial),
            rejected=revision.rejected if revision else frozenset(),
            workflow=workflow,
            settings=settings,
            connections=self.models.for_agents(workflow, self._registry.catalog(hooks).backends),
            evaluator=self.evaluator,
            regressions=RegressionCheck(self.whole_suite, self.regression_search, settings.recheck),
            checks=TeamChecks(self.commands, workflow.stage("check")),
            slowest_test=max((result.seconds for result in before), default=0.0),
            record=record,
            status=progress,
            allowance=allowance or math.inf,
        )
        progress("starting")
        try:
            self._check_for_obstacles(discovered, findings)
            audit = AuditStage(job, store)
            trial.solution = Solver(job, store, self._root).solve(out_of_time=allowance == 0)
            _check_for_a_dead_server(job)
            for test, result in trial.solution.results.items():
                if result.stale_mark:
                    record.warn(for_stale_mark(test))
            audit.run(trial.solution)
        except ObstacleError as error:
            record.status, record.error, trial.solution = "error", str(error), Solution()
        except OutageError as error:
            record.error = str(error)
            raise

    def close(self) -> None:
        self.evaluator.close()
        self.models.close()

    def _try_out_commands(
        self, trial: Trial, findings: Findings, status: Callable[[str], None]
    ) -> None:
        """Raise ``UsageError`` if a command cannot start, before this process's first call."""
        if self._has_tried_commands or not (self.commands.checks or self.commands.formatter):
            return
        status("running the team's commands on the unchanged source")
        problems = (found.problem for found in findings.discovery.discovered_problems)
        others = [module for problem in problems for module in problem.modules]
        trial.record.warn(*self.commands.try_out(trial.discovered.problem.modules, others))
        self._has_tried_commands = True

    def _check_for_obstacles(self, discovered: DiscoveredProblem, findings: Findings) -> None:
        """Raise ``ObstacleError`` if the tests cannot run whatever is written.

        This costs a run, so it is left out where the baseline shows that all is well.
        """
        if discovered.obstacle:
            raise ObstacleError(discovered.obstacle)
        results = [findings.baseline.get(case.id) for case in discovered.needing]
        if any(result is None or result.obstructed for result in results):
            selection = Selection(tests=discovered.all_tests, holdouts="with")
            self.evaluator.check_for_obstacles(discovered.problem.modules, selection)

    def _workflow_for(self, hooks: Any, settings: Settings) -> ResolvedWorkflow:
        """Return a folder's workflow, without the agents that only other folders provide."""
        catalog = self._registry.catalog(hooks)
        self.models.check(catalog.backends)
        settings = replace(
            settings,
            with_agents=tuple(name for name in settings.with_agents if name in catalog.agents),
            without_agents=tuple(n for n in settings.without_agents if n in catalog.agents),
            agent_models={n: s for n, s in settings.agent_models.items() if n in catalog.agents},
        )
        return resolve_workflow(settings, catalog)


def _check_for_a_dead_server(job: Job) -> None:
    """Raise ``ObstacleError`` if every candidate failed to reach a server.

    One that only the missing code would call cannot be noticed any sooner.
    """
    ran = [each.evaluation for each in job.entries if each.verdict.outcome != "syntax"]
    if job.record.status == "unsolved" and ran and all(each.unreachable for each in ran):
        raise ObstacleError(ran[-1].unreachable)
