"""What the graph's nodes do. Agents are called here, and nothing they return is trusted."""

import json
from dataclasses import replace
from typing import Any

from pytest_execugraph.base.agent import Agent, Note
from pytest_execugraph.base.backend import Reply
from pytest_execugraph.base.errors import (
    ExecuGraphError,
    OutageError,
    PluginError,
    UnusableReplyError,
    UsageError,
)
from pytest_execugraph.base.problem import Candidate
from pytest_execugraph.base.runs import Evaluation
from pytest_execugraph.base.verdict import Verdict
from pytest_execugraph.editing import propose
from pytest_execugraph.reports.model import Improvement, Step
from pytest_execugraph.workflow.improvement import weigh
from pytest_execugraph.workflow.job import Job, Judged
from pytest_execugraph.workflow.judging import Judge, program
from pytest_execugraph.workflow.lineup import EVALUATOR
from pytest_execugraph.workflow.prompter import Prompter
from pytest_execugraph.workflow.search import Move, choose
from pytest_execugraph.workflow.state import State, may_retry
from pytest_execugraph.workflow.turn import AgentTurn

Update = dict[str, Any]
_LONGEST_NOTE = 4_000
_CUT_OFF = "The reply was cut off before its end: it was too long, or it repeated itself."
_OUT_OF_TIME = "The reply was cut off before its end, because the time budget was spent."


class Steps:
    def __init__(self, job: Job) -> None:
        self.lineup = job.lineup
        self._job = job
        self._prompter = Prompter(job)
        self._samples = self._prompter.samples
        self._judge = Judge(job)
        self._cut_off = ""

    def has_time(self) -> bool:
        return self._job.seconds_left > 0

    def may_go_on(self, state: State) -> bool:
        """A reply that was finished in time is still evaluated."""
        return may_retry(state, self.lineup) and (self.has_time() or self._samples.is_ready())

    def close(self) -> None:
        self._samples.abandon()

    def advise(self, state: State, agent: Agent) -> Update:
        update: Update = {}
        if not self.has_time():
            return update
        if agent.stage == "plan" and agent is self.lineup.stage("plan")[0]:
            update = {"plan": (), "planned_at": len(state.attempts)}
            state = replace(state, **update)
        with self._job.step(agent.name, agent.stage) as step:
            seen = replace(state, notes=()) if agent.stage == "plan" else state
            result = self._call_optional(agent, self._turn(seen, step), step)
            if not isinstance(result, Note):
                return update
            step.note = result.text or None
            step.data = None if result.data is None else dict(result.data)
        if not result.text:
            return update
        note = replace(result, agent=agent.name, revise=result.revise and agent.stage == "review")
        if agent.stage == "plan":
            return update | {"plan": (*state.plan, note)}
        return {"notes": (*state.notes, note)}

    def generate(self, state: State, agent: Agent) -> Update:
        if state.verdict:
            state = self._starting_point(state)
        self._samples.allow(self._candidates_left(state) - 1)
        update: Update = {
            "generated": state.generated + 1,
            "parent": state.parent,
            "verdict": None,
            "notes": (),
        }
        with self._job.step(agent.name, agent.stage) as step:
            turn = self._turn(state, step)
            reply = self._call(agent, turn)
            reply = reply if isinstance(reply, Reply) else Reply("")
            cause = _CUT_OFF if self.has_time() else _OUT_OF_TIME
            self._cut_off = cause if reply.truncated else ""
            try:
                return update | {"candidate": self._propose(reply, turn, state)}
            except UnusableReplyError as error:
                # A candidate that a review sent back is still better than none.
                unjudged = None if state.verdict else state.candidate
                return update | {"candidate": unjudged, "unusable": str(error)}

    def evaluate(self, state: State) -> Update:
        last = self._candidates_left(state) <= 0 or len(state.attempts) >= self.lineup.retries
        with self._job.step(EVALUATOR, "evaluate") as step:
            if state.candidate is None:
                evaluation = Evaluation(Verdict("syntax", feedback=state.unusable))
            elif earlier := self._judge.recall(state.candidate):
                step.note = "the same program as an earlier attempt, so it was not run again"
                evaluation = earlier
            else:
                evaluation = self._judge.evaluate(state.candidate, last=last)
            verdict = evaluation.verdict
            if self._cut_off and verdict.outcome != "passed":
                verdict = replace(verdict, feedback=f"{self._cut_off}\n{verdict.feedback}")
            judged = Judged(state.candidate, replace(evaluation, verdict=verdict))
            move = Move(state.parent, repeated=step.note is not None)
            attempt = self._job.add_attempt(judged, repeated=move.repeated)
            winner = judged if judged.passed else self._judge.reconsider(last=last)
        update: Update = {
            "verdict": attempt.verdict,
            "attempts": (*state.attempts, attempt),
            "moves": (*state.moves, move),
        }
        if winner:
            self._samples.abandon()
            update |= {"candidate": winner.candidate, "verdict": winner.evaluation.verdict}
        return update

    def improve(self, state: State, agent: Agent) -> Update:
        if not self.has_time():
            return {"rewrite": None}
        with self._job.step(agent.name, agent.stage) as step:
            turn = self._turn(state, step)
            reply = self._call_optional(agent, turn, step)
            try:
                if isinstance(reply, Reply):
                    return {"rewrite": self._propose(reply, turn, state)}
            except UnusableReplyError as error:
                self._job.record.improvements.append(
                    Improvement(
                        agent=agent.name,
                        outcome="syntax",
                        feedback=str(error),
                        kept=False,
                        reason="the reply had no usable code",
                    )
                )
        return {"rewrite": None}

    def judge_rewrite(self, state: State, agent: Agent) -> Update:
        job, accepted = self._job, self._job.best
        if state.rewrite is None or accepted is None or accepted.candidate is None:
            return {}
        with job.step(EVALUATOR, "evaluate"):
            if program(state.rewrite) == program(accepted.candidate):
                judged, kept, reason = accepted, False, "it is the same code"
            elif (judged := job.evaluate(state.rewrite)).passed:
                kept, reason = weigh(accepted.candidate, state.rewrite, self._time)
            else:
                kept, reason = False, "it fails the tests"
        fields = judged.as_record().model_dump()
        job.record.improvements.append(
            Improvement(**fields, agent=agent.name, kept=kept, reason=reason)
        )
        if not kept:
            return {}
        job.best = judged
        return {"candidate": state.rewrite, "verdict": judged.evaluation.verdict, "notes": ()}

    def _starting_point(self, state: State) -> State:
        """What the Generator sees after a failure: an attempt to repair, or nothing."""
        rule, latest = self.lineup.workflow.retry, len(state.attempts) - 1
        # With no new advice, the prompt that brought back a copy would only bring another.
        copied = state.moves[-1].repeated and state.parent is not None and not state.notes
        parent = latest if rule == "repair" and not copied else None
        if rule == "search" and not self._samples.is_due(self._candidates_left(state)):
            # With the seed alone, every problem of a run would throw the same dice.
            seed = self._job.seed, self._job.record.id
            parent = choose(state.attempts, state.moves, seed, self._samples.price_of_repair())
        if parent == latest:
            return replace(state, parent=parent)
        state = replace(state, parent=parent, candidate=None, verdict=None, notes=())
        if parent is None:
            return state
        earlier = state.attempts[parent]
        return replace(state, candidate=earlier.candidate, verdict=earlier.verdict)

    def _candidates_left(self, state: State) -> int:
        lineup = self.lineup
        return min(lineup.candidates - state.generated, lineup.retries + 1 - len(state.attempts))

    def _time(self, candidate: Candidate) -> float | None:
        return self._job.evaluator.time(candidate, self._job.assignment.visible)

    def _turn(self, state: State, step: Step) -> AgentTurn:
        return AgentTurn(self._job, self._prompter, state, step)

    def _propose(self, reply: Reply, turn: AgentTurn, state: State) -> Candidate:
        problem, answer = self._job.assignment.problem, turn.answer_with(reply)
        if answer.kept:
            return answer.kept.complete(problem, reply.text, answer.prefill, state.candidate)
        return propose(problem.modules, reply.text, prefill=answer.prefill, base=state.candidate)

    def _call(self, agent: Agent, turn: AgentTurn) -> Note | Reply | None:
        """Code comes back as a Reply, and advice as a Note."""
        who = f"the agent {agent.name!r} from {getattr(agent.run, '__module__', 'a plugin')}"
        writes_code = agent.stage in ("generate", "improve")
        try:
            result = agent.run(turn)
        except (KeyboardInterrupt, ExecuGraphError):
            raise
        except BaseException as error:  # pytest.skip and sys.exit too
            raise _AgentError(f"{who} raised {type(error).__name__}: {error}") from error
        if result is None:
            return None
        result = Reply(result) if isinstance(result, str) else result
        if isinstance(result, Reply) and isinstance(result.text, str):
            result = result if writes_code else Note(result.text)
        elif writes_code or not isinstance(result, Note) or not isinstance(result.text, str):
            wanted = "str, Reply" if writes_code else "str, Reply, Note"
            raise _AgentError(f"{who} returned {type(result).__name__}, not {wanted} or None")
        if isinstance(result, Reply):
            return result
        try:
            data = json.loads(json.dumps({**result.data})) if result.data is not None else None
        except (TypeError, ValueError) as error:
            raise _AgentError(f"{who} returned a note whose data is not JSON: {error}") from error
        return replace(result, text=result.text.strip()[:_LONGEST_NOTE], data=data)

    def _call_optional(self, agent: Agent, turn: AgentTurn, step: Step) -> Note | Reply | None:
        try:
            return self._call(agent, turn)
        except UsageError:
            raise
        except ExecuGraphError as error:
            # Before a pass, going on without the model would turn an outage into a miss.
            solved = self._job.best is not None and self._job.best.passed
            if isinstance(error, OutageError) and not isinstance(error, _AgentError) and not solved:
                raise
            step.error = str(error)
            warning = f"{agent.name} was passed over: {error}"
            if warning not in self._job.record.warnings:
                self._job.record.warnings = [*self._job.record.warnings, warning]
            return None


class _AgentError(PluginError):
    """The agent's own code is at fault, not a service that it used."""
