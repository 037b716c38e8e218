"""Evaluates with a short timeout first, and reruns timed-out candidates only if nothing passes.

That is done where time counts: under a budget, or if the strategy asks for it. In any case, a
program that was seen before is not run again.
"""

import ast
from dataclasses import replace

from pytest_execugraph.base.problem import Candidate, Edit, is_fix
from pytest_execugraph.base.runs import Evaluation
from pytest_execugraph.source.syntax import parse
from pytest_execugraph.source.text.encoding import decode
from pytest_execugraph.workflow.job import Job, short_timeout

# The part of the budget, at its end, in which the long runs take place.
_SHARE_FOR_LONG_RUNS = 1 / 6


class AttemptEvaluator:
    """Chooses the time limit for each of one trial's attempts."""

    def __init__(self, job: Job) -> None:
        self._job = job
        self._known: dict[str, tuple[tuple[Edit, ...], Evaluation]] = {}  # by fingerprint
        self._postponed: list[int] = []  # the attempts that had only the short timeout
        self._slowest = job.slowest_test

    def recall(self, candidate: Candidate) -> Evaluation | None:
        """Return the evaluation of the same program, if it has had one."""
        edits, known = self._known.get(program_of(candidate), ((), None))
        # To a linter, comments and layout make all the difference.
        if known is None or (known.tests_pass and edits != candidate.edits):
            return None
        return replace(known, verdict=replace(known.verdict, seconds=0.0))

    def has_run(self, program: str) -> bool:
        """Return True if the program with this fingerprint has had an evaluation."""
        return program in self._known

    def evaluate(self, candidate: Candidate, *, is_last: bool) -> Evaluation:
        """Evaluate the candidate that is about to be added to the history."""
        job, short, long = self._job, self._short_timeout(), self._long_timeout()
        time_counts = job.workflow.strategy.short_timeouts or job.settings.budget is not None
        hurry = time_counts and short < long and not is_last
        evaluation = self._run(candidate, short if hurry else long)
        if hurry and evaluation.stuck:
            self._postponed.append(len(job.history.entries))
        elif hurry and evaluation.verdict.outcome == "timeout":
            evaluation = self._run(candidate, long)  # It was the test that took its time.
        return evaluation

    def evaluate_briefly(self, candidate: Candidate) -> Evaluation:
        """Evaluate a candidate that needs no long run: it runs into a stub, or was screened."""
        return self._run(candidate, min(self._short_timeout(), self._long_timeout()))

    def rerun_postponed(self, *, is_last: bool) -> None:
        """Near the end, give the postponed attempts a long run, until there is a solution."""
        job, history = self._job, self._job.history
        if not is_last and job.seconds_left > (job.settings.budget or 0) * _SHARE_FOR_LONG_RUNS:
            return
        self._postponed.sort(key=lambda index: -history.entries[index].verdict.passed)
        while self._postponed and not history.solution and job.seconds_left > short_timeout(0):
            index = self._postponed.pop(0)
            entry = history.entries[index]
            assert entry.candidate
            job.status(f"a longer run for attempt {index + 1}")
            evaluation = self._run(entry.candidate, self._long_timeout())
            history.add(replace(entry, evaluation=evaluation), replacing=index)

    def _short_timeout(self) -> float:
        return short_timeout(self._slowest)

    def _long_timeout(self) -> float:
        left = max(self._job.seconds_left, self._short_timeout())
        return min(self._job.settings.sandbox.timeout, round(left, 1))

    def _run(self, candidate: Candidate, seconds: float) -> Evaluation:
        job, strategy, best = self._job, self._job.workflow.strategy, self._job.history.best
        # Among many samples, only one that gets further than the rest is worth a traced run.
        keeps_targets = strategy.keeps_targets and len(job.discovered.problem.targets) > 1
        only_if_further = strategy.samples_ahead and not keeps_targets
        to_beat = best.verdict.passed if best and only_if_further else 0
        evaluation = job.judge(candidate, seconds, to_beat)
        if evaluation.verdict.outcome != "timeout":
            taken = sum(result.seconds for result in evaluation.results.values())
            self._slowest = max(self._slowest, taken)
        self._known[program_of(candidate)] = candidate.edits, evaluation
        return evaluation


def program_of(candidate: Candidate) -> str:
    """Return a candidate's fingerprint. A fix's code does not show all, such as what it removes."""
    if not is_fix(edit.module for edit in candidate.edits):
        return fingerprint(candidate.code)
    return repr([(edit.module.name, fingerprint(decode(edit.content))) for edit in candidate.edits])


def fingerprint(code: str) -> str:
    """Return a text that is the same for programs that differ only in comments and layout."""
    try:
        return ast.dump(parse(code))
    except (SyntaxError, RecursionError, MemoryError):
        return code
