"""Hands out one problem at a time, and takes in what comes back."""

import time
from collections import deque
from collections.abc import Callable
from dataclasses import replace

import pytest

from pytest_execugraph.base.errors import OutageError, UsageError
from pytest_execugraph.session.distributed import messages, project_copy
from pytest_execugraph.session.distributed.worker_pool import WorkerHandle, WorkerPool
from pytest_execugraph.session.run.synthesis import SynthesisRun
from pytest_execugraph.session.trials import Trial
from pytest_execugraph.store import StoreError
from pytest_execugraph.workflow.shared_solutions import SolvedCode
from pytest_execugraph.workflow.solver import Solution

_GRACE_SECONDS = 10.0


class Dispatcher:
    """Solves a run's trials on the workers. ``losses`` say which went down with one."""

    def __init__(self, config: pytest.Config, run: SynthesisRun, pool: WorkerPool) -> None:
        self._run = run
        self._pool = pool
        self._waiting = deque(run.plan())
        self._solutions: list[tuple[int, SolvedCode]] = []
        assert run.solver.findings
        self._own_modules, watched = run.solver.findings.modules, run.solver.findings.watched
        self._said: set[str] = set()
        self._fatal_error: BaseException | None = None
        self.losses: list[str] = []
        models, problems = run.solver.models, run.discovery.discovered_problems
        self._briefing = messages.Briefing(
            root=config.rootpath,
            settings=replace(run.settings, model=models.spec),
            why_no_model=models.why_no_model,
            tests=[case.id for case in run.scan.cases],
            # pytest's reports are most of it, and only the controller shows them.
            baseline={test: replace(each, reports=()) for test, each in run.baseline.items()},
            digests=project_copy.fingerprint(run.scan, config.inipath, problems, watched),
        )

    def work(self, pause_for: Callable[[WorkerHandle], bool]) -> bool:
        """Hand out trials, and return True once all are done.

        Return False sooner if no worker is left, or one to ``pause_for`` is gone. After an outage,
        the problems that are under way are finished before it is raised.
        """
        try:
            while self._hand_out():
                if (heard := self._pool.listen()) is None:
                    continue
                self._handle(*heard)
                if heard[0].gone and pause_for(heard[0]):
                    return False
        except KeyboardInterrupt:
            self._call_off()
            raise
        if self._fatal_error:
            raise self._fatal_error
        return not self._waiting

    def give_up(self) -> None:
        """End the trials that are still waiting, as errors."""
        if self._waiting:
            self.losses.append(f"no worker was left for {len(self._waiting):,} of the problems")
        while self._waiting:
            for trial in self._waiting.popleft():
                self._run.started(trial)
                self._fail(trial, "no worker was left")

    def _hand_out(self) -> bool:
        """Give work to every worker that is free. Returns whether there is any to wait for."""
        alive, budget = self._pool.alive, self._run.budget
        for worker in (worker for worker in alive if not worker.briefed):
            worker.briefed = True
            worker.send(self._briefing)
        self._pool.assign_shares(len(self._waiting))
        shares = {} if self._fatal_error else {each: each.share for each in alive if each.share}
        in_time = [worker for worker, share in shares.items() if not budget.is_used_up(share.spent)]
        for worker, share in shares.items():
            if worker.trial:
                continue
            # One that is out of time leaves the rest to those that are not.
            if not worker.later_trials and self._waiting and (worker in in_time or not in_time):
                worker.later_trials.extend(self._next_problem())
            if worker.later_trials:
                trial = worker.trial = worker.later_trials.popleft()
                worker.trial_started = time.monotonic()
                self._run.started(trial)
                assignment = messages.Assignment(
                    record=trial.record,
                    solutions=self._solutions[worker.solutions_sent :],
                    outline=project_copy.outline_of(trial.discovered),
                    allowance=budget.allow(share.spent, len(in_time) or 1),
                    worker=share.index,
                    workers=share.count,
                )
                worker.send(assignment)
                worker.solutions_sent = len(self._solutions)
        return any(worker.trial or not (worker.machine or self._fatal_error) for worker in alive)

    def _next_problem(self) -> list[Trial]:
        """Take the trials of the first problem that builds on none which is still to end."""
        under_way = (worker.trial for worker in self._pool.alive if worker.trial)
        unfinished = {trial.discovered.problem.id for trial in under_way}
        for trials in self._waiting:
            problem = trials[0].discovered.problem.id
            if unfinished.isdisjoint(self._run.dependencies[problem]):
                self._waiting.remove(trials)
                return trials
            unfinished.add(problem)
        return []

    def _handle(self, worker: WorkerHandle, message: messages.Message | None) -> None:
        run, trial = self._run, worker.trial
        match message:
            case messages.Ready(machine=machine):
                worker.machine = machine
            case messages.Mismatch(fault=fault):
                advice = "Give it the same files and packages as this machine"
                error = OutageError(f"worker {worker.name} {fault}. {advice}")
                self._fatal_error = self._fatal_error or error
            case None if trial:
                self._worker_crashed(worker, trial)
            case messages.StoreCall():
                worker.send(self._answer(message))
            case messages.Notice(text=text) if text not in self._said:
                self._said.add(text)
                run.say(text)
            case messages.StatusLine(text=text) if trial:
                run.status(trial, text)
            case messages.AttemptMade(attempt=attempt) if trial:
                run.attempted(trial, project_copy.with_own_modules(attempt, self._own_modules))
            case messages.TrialEnded() if trial:
                self._finish(worker, trial, message)

    def _answer(self, call: messages.StoreCall) -> messages.StoreAnswer:
        try:
            value = getattr(self._run.store, call.method)(*call.arguments)
        except StoreError as error:
            return messages.StoreAnswer(number=call.number, error=str(error))
        return messages.StoreAnswer(number=call.number, value=value and str(value))

    def _finish(self, worker: WorkerHandle, trial: Trial, ended: messages.TrialEnded) -> None:
        run, worker.trial = self._run, None
        ended.record.warn(*trial.record.warnings)  # from listeners, which are called here
        trial.record = ended.record
        if solution := ended.solution:
            own = self._own_modules
            partial = solution.partial and project_copy.with_own_modules(solution.partial, own)
            trial.solution = replace(project_copy.with_own_modules(solution, own), partial=partial)
            if solution.shared:
                self._solutions.append((trial.record.trial, solution.shared))
        run.solver.models.learn(ended.models)
        run.sandboxes.update(filter(None, [ended.sandbox]))
        if worker.share:
            worker.share.spent += run.budget.charge(trial.record)
        run.ended(trial)
        if ended.ending == "interrupt":
            raise KeyboardInterrupt
        if ended.ending and not self._fatal_error:
            self._fatal_error = (UsageError if ended.ending == "usage" else OutageError)(ended.why)

    def _worker_crashed(self, worker: WorkerHandle, trial: Trial) -> None:
        worker.trial = None
        self.losses.append(f"worker {worker.name} crashed while solving {trial.record.id}")
        if worker.share:
            worker.share.spent += time.monotonic() - worker.trial_started
        self._fail(trial, f"worker {worker.name} crashed")
        for later in worker.later_trials:
            self._run.started(later)
            self._fail(later, f"worker {worker.name} crashed")

    def _fail(self, trial: Trial, why: str) -> None:
        trial.record.error = why
        trial.solution = Solution()
        self._run.ended(trial)

    def _call_off(self) -> None:
        """Pass on a Ctrl-C, and wait a moment so that a candidate that has passed is stored."""
        for worker in self._pool.alive:
            worker.send(messages.Interruption())
        deadline = time.monotonic() + _GRACE_SECONDS
        while any(worker.trial for worker in self._pool.alive) and time.monotonic() < deadline:
            if heard := self._pool.listen():
                worker, message = heard
                if isinstance(message, messages.TrialEnded):
                    message.ending = None  # the run is ending already
                self._handle(worker, message)
