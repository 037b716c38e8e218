"""`synth_run_budget`: which problem comes first, and how long each may take."""

import math
from collections.abc import Set
from dataclasses import replace

from pytest_execugraph.base.settings import Settings
from pytest_execugraph.reports.model import ProblemRecord
from pytest_execugraph.session.trials import Trial
from pytest_execugraph.workflow.fixing.reuse import stored_as

_FAIR_CANDIDATES = 3
_FIRST_GUESS_SECONDS = 30.0
_LEAST_SECONDS = 0.1


def expected_effort(trial: Trial, stored: Set[str]) -> tuple[bool, int, int]:
    """Return a sort key that puts the problems that are likeliest to be solved first."""
    problem = trial.discovered.problem
    return stored_as(trial.discovered) not in stored, len(problem.targets), len(trial.context.task)


def limited_to(settings: Settings, allowance: float | None) -> Settings:
    """Return the settings with a problem's budget cut to ``allowance`` seconds."""
    if allowance is None:
        return settings
    return replace(settings, budget=min(settings.budget or allowance, allowance))


class RunBudget:
    """Shares the run's seconds between its trials.

    Workers run side by side, so each has all the ``seconds``, and its own ``spent`` of them.
    """

    def __init__(self, seconds: float | None, trials: int) -> None:
        self._seconds = seconds
        self._waiting = trials
        self._attempts = 0
        self._attempt_seconds = 0.0

    def is_used_up(self, spent: float) -> bool:
        return self._seconds is not None and self._seconds - spent < _LEAST_SECONDS

    def allow(self, spent: float, workers: int = 1) -> float | None:
        """Return the seconds for the next trial. None is no limit, and 0 no time for the model."""
        if self._seconds is None:
            return None
        rounds = math.ceil(self._waiting / workers)
        self._waiting -= 1
        if self.is_used_up(spent):
            return 0.0
        left = self._seconds - spent
        # Equal shares of a short budget would end every problem before its first candidate.
        fair = min(_FIRST_GUESS_SECONDS, self._seconds / 4)
        if self._attempt_seconds:
            fair = _FAIR_CANDIDATES * self._attempt_seconds / max(self._attempts, 1)
        return min(left, max(left / rounds, fair, _LEAST_SECONDS))

    def charge(self, record: ProblemRecord) -> float:
        """Return the seconds that a finished trial took, without the loading of a model."""
        if record.reused:
            return record.seconds
        self._attempts += len(record.attempts)
        self._attempt_seconds += record.seconds
        # The record's clock starts again after a stored solution has failed.
        return record.seconds + sum(step.seconds for step in record.steps if step.stage == "reuse")
