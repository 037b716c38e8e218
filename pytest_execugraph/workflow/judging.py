"""Gets each attempt's verdict for as little time as will do.

No program runs twice. Where time counts, one that seems to loop for ever is put aside after a
moment, and has a long run only if nothing else passes.
"""

import ast
from dataclasses import replace

from pytest_execugraph.base.problem import Candidate
from pytest_execugraph.base.runs import Evaluation
from pytest_execugraph.editing import parse
from pytest_execugraph.workflow.job import Job, Judged

PATIENCE_SECONDS = 2.0
_MARGIN = 4
_SHARE_FOR_LONG_RUNS = 1 / 6


class Judge:
    def __init__(self, job: Job) -> None:
        self._job = job
        self._known: dict[str, Evaluation] = {}
        self._aside: list[int] = []
        self._slowest = job.slowest_test

    def recall(self, candidate: Candidate) -> Evaluation | None:
        known = self._known.get(program(candidate))
        return known and replace(known, verdict=replace(known.verdict, seconds=0.0))

    def evaluate(self, candidate: Candidate, *, last: bool) -> Evaluation:
        job, limit, patience = self._job, self._limit(), self._patience()
        time_counts = job.lineup.workflow.retry == "search" or job.settings.budget is not None
        hurry = time_counts and patience < limit and not last
        evaluation = self._run(candidate, patience if hurry else limit)
        if hurry and evaluation.stuck:
            self._aside.append(len(job.attempts))
        elif hurry and evaluation.verdict.outcome == "timeout":
            evaluation = self._run(candidate, limit)  # it was the test that took its time
        return evaluation

    def reconsider(self, *, last: bool) -> Judged | None:
        """Near the end, give what was put aside a long run. Returns the first that passes."""
        job = self._job
        if not last and job.seconds_left > (job.settings.budget or 0) * _SHARE_FOR_LONG_RUNS:
            return None
        self._aside.sort(key=lambda index: -job.attempts[index].evaluation.verdict.passed)
        while self._aside and job.seconds_left > PATIENCE_SECONDS:
            index = self._aside.pop(0)
            candidate = job.attempts[index].candidate
            assert candidate is not None
            job.status(f"a longer run for attempt {index + 1}")
            judged = Judged(candidate, self._run(candidate, self._limit()))
            job.revise_attempt(index, judged)
            if judged.passed:
                return judged
        return None

    def _patience(self) -> float:
        return PATIENCE_SECONDS + _MARGIN * self._slowest

    def _limit(self) -> float:
        left = max(self._job.seconds_left, self._patience())
        return min(self._job.settings.sandbox.timeout, round(left, 1))

    def _worth_tracing(self) -> int:
        """Among many samples, only one that gets further than the rest is worth a second run."""
        job, rule = self._job, self._job.lineup.workflow.retry
        keeps_parts = rule == "search" and len(job.assignment.problem.targets) > 1
        among_many = rule in ("search", "resample") and not keeps_parts
        return job.best.evaluation.verdict.passed if among_many and job.best else 0

    def _run(self, candidate: Candidate, seconds: float) -> Evaluation:
        job = self._job
        evaluation = job.evaluator.evaluate(
            candidate, job.assignment.visible, seconds, trace_above=self._worth_tracing()
        )
        if evaluation.verdict.outcome != "timeout":
            taken = sum(result.seconds for result in evaluation.results.values())
            self._slowest = max(self._slowest, taken)
        self._known[program(candidate)] = evaluation
        return evaluation


def program(candidate: Candidate) -> str:
    """The same for two candidates that differ only in comments and layout."""
    try:
        return ast.dump(parse(candidate.code))
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return candidate.code
