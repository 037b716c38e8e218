"""Runs the audit agents on a problem's final code.

That is outside the graph, which sees one part at a time, no stored solution, and a fix before it
is trimmed. The verdict, the diff and the store's entry are settled by now.
"""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial

from pytest_execugraph.base.errors import ExecuGraphError
from pytest_execugraph.base.runs import Selection, TestResult
from pytest_execugraph.editing import Proposal
from pytest_execugraph.store import Storage
from pytest_execugraph.workflow.audit.auditor import audit
from pytest_execugraph.workflow.evaluation import AttemptEvaluator
from pytest_execugraph.workflow.generation.prompter import Prompter
from pytest_execugraph.workflow.job import Job
from pytest_execugraph.workflow.plugin_calls import call_agent, record_note
from pytest_execugraph.workflow.problem_store import ProblemStore
from pytest_execugraph.workflow.solver import Solution
from pytest_execugraph.workflow.state import State
from pytest_execugraph.workflow.turn import AgentTurn


class AuditStage:
    """Create it before the problem is solved, while the store still has the earlier solution."""

    def __init__(self, job: Job, store: Storage) -> None:
        self._job = job
        self._agents = job.workflow.stage("audit")
        self._stored = ProblemStore(job, store).earlier() if self._agents else None

    def run(self, solution: Solution) -> None:
        """Audit code that passes the visible tests, or the working part that is in the diff."""
        job, record = self._job, self._job.record
        if not (self._agents and solution.candidate):
            return
        visible = job.whole.visible
        if solution.partial and record.diff:
            solution = solution.partial
            visible = replace(visible, tests=tuple(_passed(solution.results, visible)))
        elif record.status not in ("solved", "overfit"):
            return
        assert solution.candidate
        times = [result.seconds for result in _passed(solution.results, visible).values()]
        # A job of its own, with no budget: an audit must not take time from another problem.
        job = replace(
            job,
            discovered=replace(job.whole, visible=visible),
            slowest_test=max(times, default=0.0),
            settings=replace(job.settings, budget=None),
            allowance=float("inf"),
        )
        state, seconds = State(proposal=Proposal((), solution.candidate)), record.seconds
        on_audit = partial(audit, job, solution.candidate, sum(times), self._stored)
        for agent in self._agents:
            with job.step(agent.name, agent.stage) as step:
                turn = AgentTurn(job, Prompter(job), AttemptEvaluator(job), state, step, on_audit)
                try:
                    record_note(step, call_agent(agent, turn))
                except ExecuGraphError as error:
                    step.error = str(error)
                    record.warn(f"{agent.name} was passed over: {error}")
        record.seconds = seconds  # The run's budget is charged with this.


def _passed(results: Mapping[str, TestResult], visible: Selection) -> dict[str, TestResult]:
    """Return the results of the selection's tests that passed."""
    selected = set(visible.tests)
    return {
        test: result
        for test, result in results.items()
        if result.status == "passed" and not selected.isdisjoint([test, test.partition("::")[0]])
    }
