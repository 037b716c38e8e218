"""One trial of one problem: what it works with, and the record that it keeps as it goes."""

import copy
import math
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field

from pytest_execugraph.backends import Connection
from pytest_execugraph.base.errors import SandboxError
from pytest_execugraph.base.problem import Candidate
from pytest_execugraph.base.runs import Evaluation, Selection
from pytest_execugraph.base.settings import Settings
from pytest_execugraph.base.verdict import Attempt
from pytest_execugraph.discovery import Assignment
from pytest_execugraph.evaluator import Evaluator
from pytest_execugraph.reports.model import AttemptRecord, Cost, ProblemRecord, Step
from pytest_execugraph.store import Storage
from pytest_execugraph.workflow.lineup import EVALUATOR, Lineup

_SEEDS_PER_TRIAL = 100_003


@dataclass(frozen=True)
class Judged:
    candidate: Candidate | None
    evaluation: Evaluation

    @property
    def passed(self) -> bool:
        return self.evaluation.verdict.outcome == "passed"

    def as_record(self) -> AttemptRecord:
        verdict, candidate = self.evaluation.verdict, self.candidate
        return AttemptRecord(
            outcome=verdict.outcome,
            code=candidate.code if candidate else None,
            repairs=list(candidate.repairs) if candidate else [],
            passed=verdict.passed,
            total=verdict.total,
            test=verdict.test,
            feedback=verdict.feedback,
            seconds=round(verdict.seconds, 3),
        )


@dataclass(kw_only=True)
class Job:
    """``best`` lives here, not in the graph's state, so that it outlasts an outage or a Ctrl-C.

    ``models`` has a connection for each agent of the lineup. ``slowest_test`` is in seconds,
    against the stubs.
    """

    assignment: Assignment
    lineup: Lineup
    settings: Settings
    models: Mapping[str, Connection]
    evaluator: Evaluator
    store: Storage
    slowest_test: float
    record: ProblemRecord
    status: Callable[[str], None]
    on_attempt: Callable[[Attempt], None]
    attempts: list[Judged] = field(default_factory=list)
    best: Judged | None = None
    running: Step | None = None
    started: float = field(default_factory=time.monotonic)

    @property
    def seed(self) -> int:
        return self.settings.seed + (self.record.trial - 1) * _SEEDS_PER_TRIAL

    @property
    def seconds_left(self) -> float:
        budget = math.inf if self.settings.budget is None else self.settings.budget
        return self.started + budget - time.monotonic()

    @contextmanager
    def step(self, agent: str, stage: str) -> Iterator[Step]:
        step = self.running = Step(agent=agent, stage=stage)
        self.record.steps.append(step)
        self.status(agent)
        start = time.monotonic()
        try:
            yield step
        finally:
            step.seconds = round(time.monotonic() - start, 3)
            self.record.add(step)
            self.running = None

    def charge(self, step: Step, cost: Cost) -> None:
        step.add(cost)
        if step is not self.running:
            self.record.add(cost)

    def evaluate(self, candidate: Candidate, selection: Selection | None = None) -> Judged:
        evaluation = self.evaluator.evaluate(candidate, selection or self.assignment.visible)
        return Judged(candidate, evaluation)

    def add_attempt(self, judged: Judged, *, repeated: bool = False) -> Attempt:
        self.attempts.append(judged)
        self.record.attempts.append(judged.as_record())
        return self._announce(judged, repeated)

    def revise_attempt(self, index: int, judged: Judged) -> None:
        self.attempts[index] = judged
        self.record.attempts[index] = judged.as_record()
        self._announce(judged, repeated=False)

    def _announce(self, judged: Judged, repeated: bool) -> Attempt:
        verdict = judged.evaluation.verdict
        if verdict.outcome == "harness_error":
            raise SandboxError(
                f"the {EVALUATOR} could not judge {self.record.id}: {verdict.feedback}"
            )
        if self.best is None or (_merit(judged) >= _merit(self.best) and not repeated):
            self.best = judged
        # Plugins get copies: even a frozen object can be changed by force.
        self.on_attempt(copy.deepcopy(Attempt(judged.candidate, verdict)))
        return copy.deepcopy(Attempt(judged.candidate, verdict))


def _merit(judged: Judged) -> tuple[bool, int, bool]:
    return judged.passed, judged.evaluation.verdict.passed, judged.candidate is not None
