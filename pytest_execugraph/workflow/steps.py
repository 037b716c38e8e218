"""What the graph's nodes do. Each takes the ``State``, and returns the fields that it changes."""

from dataclasses import replace
from random import Random
from typing import Any

from pytest_execugraph.base import errors
from pytest_execugraph.base.agent import Agent, Note
from pytest_execugraph.base.backend import Reply
from pytest_execugraph.base.runs import Evaluation
from pytest_execugraph.base.strategy import Move, Progress
from pytest_execugraph.base.verdict import Verdict
from pytest_execugraph.reports.model import Improvement, Step
from pytest_execugraph.workflow.completion import Completion
from pytest_execugraph.workflow.evaluation import AttemptEvaluator
from pytest_execugraph.workflow.fixing.suspects import show_more_suspects
from pytest_execugraph.workflow.generation.prompter import Prompter
from pytest_execugraph.workflow.history import HistoryEntry
from pytest_execugraph.workflow.job import Job
from pytest_execugraph.workflow.near_misses import NearMisses
from pytest_execugraph.workflow.plugin_calls import (
    PluginCodeError,
    call_agent,
    call_strategy,
    record_note,
)
from pytest_execugraph.workflow.resolution import EVALUATOR
from pytest_execugraph.workflow.rewrites import judge_rewrite
from pytest_execugraph.workflow.state import State
from pytest_execugraph.workflow.turn import AgentTurn
from pytest_execugraph.workflow.widening import read_otherwise

Update = dict[str, Any]
_NO_CODE: Update = {"outcome": "syntax", "kept": False, "reason": "the reply had no usable code"}
_CUT_OFF = "The reply was cut off before its end: it was too long, or it repeated itself.\n"
_OUT_OF_TIME = "The reply was cut off before its end, because the time budget was spent.\n"


class Steps:
    """The nodes of one part's graph."""

    def __init__(self, job: Job) -> None:
        self._job, self._workflow, self.history = job, job.workflow, job.history
        self._prompter = Prompter(job)
        self._samples = self._prompter.samples
        self._evaluator = AttemptEvaluator(job)
        self._near_misses = NearMisses(job, self._evaluator)

    def has_time(self) -> bool:
        return self._job.seconds_left > 0

    def close(self) -> None:
        self._samples.abandon()

    def first_state(self) -> State:
        """Return the state to start from. A part may begin with an attempt that has failed."""
        if not self.history.entries:
            return State()
        entry = self.history.entries[-1]
        state = State(generated=1, proposal=entry.proposal, verdict=entry.verdict)
        return replace(state, move=self._choose(state))

    def mend(self, state: State, agent: Agent) -> Update:
        """Let an agent try a cheap fix. One that fails is no attempt, and uses up no retry."""
        job = self._job
        if self.history.solution or not (job.discovered.suspects and self.has_time()):
            return {}
        with job.step(agent.name, agent.stage) as step:
            turn = self._turn(state, step)
            reply = self._call_optional(agent, turn, step)
            try:
                entry = turn.judge(reply) if isinstance(reply, Reply) else None
            except errors.UnusableReplyError as error:
                entry, step.note = None, str(error)
        if not (entry and entry.passed):
            return {} if self.has_time() else {"move": None}
        with job.step(EVALUATOR, "evaluate"):
            self.history.add(entry)
        return {"proposal": entry.proposal, "verdict": entry.verdict, "move": None}

    def advise(self, state: State, agent: Agent) -> Update:
        """Run an agent that plans, reviews, diagnoses or explains, and keep its note."""
        update: Update = {}
        if not self.has_time():
            return update
        is_planner = agent.stage == "plan"
        if is_planner and agent is self._workflow.stage("plan")[0]:
            update = {"plan": (), "planned_at": len(self.history.entries)}
        seen = replace(state, **update, notes=()) if is_planner else state
        with self._job.step(agent.name, agent.stage) as step:
            note = self._call_optional(agent, self._turn(seen, step), step)
            record_note(step, note)
        if not isinstance(note, Note) or not note.text:
            return update
        note = replace(note, agent=agent.name, revise=note.revise and agent.stage == "review")
        if is_planner:
            return update | {"plan": (*seen.plan, note)}
        return {"notes": (*state.notes, note)}

    def generate(self, state: State, agent: Agent) -> Update:
        """Have a generate agent write the next candidate."""
        if state.verdict:
            state = self._starting_point(state)
        self._samples.allow(self._candidates_left(state) - 1)
        show_more_suspects(self._job, is_last=self._candidates_left(state) == 1)
        update: Update = {"generated": state.generated + 1, "move": state.move}
        with self._job.step(agent.name, agent.stage) as step:
            turn = self._turn(state, step)
            reply = call_agent(agent, turn)
            reply = reply if isinstance(reply, Reply) else Reply("")
            cause = _CUT_OFF if self.has_time() else _OUT_OF_TIME
            update |= {"verdict": None, "notes": (), "cut_off": cause if reply.truncated else ""}
            update["reply"] = turn.text_of(reply)
            try:
                return update | {"proposal": turn.read(reply)}
            except errors.UnusableReplyError as error:
                if other := read_otherwise(self._job, update["reply"]):
                    return update | {"proposal": other}
                # A candidate that a review sent back is still better than none.
                unjudged = None if state.verdict else state.proposal
                return update | {"proposal": unjudged, "unusable": str(error)}

    def evaluate(self, state: State) -> Update:
        """Run the tests on the latest candidate and, unless it passes, choose the next move."""
        history, retries = self.history, self._workflow.retries
        is_last = self._candidates_left(state) <= 0 or len(history.entries) >= retries
        with self._job.step(EVALUATOR, "evaluate") as step:
            history.add(entry := self._judge(state, step, is_last))
            self._evaluator.rerun_postponed(is_last=is_last)
            # A sample that was finished in time is still evaluated.
            may_go_on = not is_last and (self.has_time() or self._samples.is_ready())
            may_go_on = may_go_on and not entry.waits
            move = self._choose(state) if may_go_on and not history.solution else None
            self._evaluator.rerun_postponed(is_last=move is None)
        if solution := history.solution:
            self._samples.abandon()
            return {"proposal": solution.proposal, "verdict": solution.verdict, "move": None}
        return {"proposal": entry.proposal, "verdict": entry.verdict, "move": move}

    def improve(self, state: State, agent: Agent) -> Update:
        """Have an improve agent rewrite the solution."""
        if not self.has_time():
            return {"rewrite": None}
        with self._job.step(agent.name, agent.stage) as step:
            turn = self._turn(state, step)
            reply = self._call_optional(agent, turn, step)
            try:
                return {"rewrite": turn.read(reply) if isinstance(reply, Reply) else None}
            except errors.UnusableReplyError as error:
                dropped = Improvement(agent=agent.name, **_NO_CODE)
                dropped.feedback = str(error)
                self._job.record.improvements.append(dropped)
                return {"rewrite": None}

    def evaluate_rewrite(self, state: State, agent: Agent) -> Update:
        """Let the rewrite replace the solution, if it passes and is measurably better."""
        job, solution = self._job, self.history.solution
        if state.rewrite is None or solution is None:
            return {}
        with job.step(EVALUATOR, "evaluate"):
            entry, kept, reason = judge_rewrite(job, solution, state.rewrite)
        fields = entry.as_record().model_dump()
        improvement = Improvement(**fields, agent=agent.name, kept=kept, reason=reason)
        job.record.improvements.append(improvement)
        if not kept:
            return {}
        self.history.improved = entry
        return {"proposal": entry.proposal, "verdict": entry.verdict, "notes": ()}

    def _judge(self, state: State, step: Step, is_last: bool) -> HistoryEntry:
        if state.proposal is None:
            entry = HistoryEntry(None, Evaluation(Verdict("syntax", feedback=state.unusable)))
        else:
            completion = Completion(self._job, self._evaluator, state.reply, is_last=is_last)
            entry = completion.judge(state.proposal)
            if self._workflow.strategy.tries_single_edits:
                entry = self._near_misses.solve(entry, step)
        if entry.repeated:
            step.note = "the same program as an earlier attempt, so it was not run again"
        if not entry.passed:
            verdict = replace(entry.verdict, feedback=state.cut_off + entry.verdict.feedback)
            entry = replace(entry, evaluation=replace(entry.evaluation, verdict=verdict))
        return replace(entry, parent=state.move.repair if state.move else None)

    def _choose(self, state: State) -> Move | None:
        job, attempts, strategy = self._job, self.history.attempts, self._workflow.strategy
        # With the seed alone, every problem of a run would throw the same dice.
        dice = Random(f"{(job.seed, job.record.id)} {len(attempts)}")
        cost = self._samples.repair_cost(self._candidates_left(state))
        move = call_strategy(strategy, Progress(attempts, dice, cost))
        if move is None:
            job.record.warn(f"the strategy {strategy.name!r} gave up after attempt {len(attempts)}")
        return move

    def _starting_point(self, state: State) -> State:
        """Return what the Generator sees after a failure: the attempt to repair, or nothing."""
        move, entries = state.move or Move(), self.history.entries
        if move.repair == len(entries) - 1:
            # With no new advice, the prompt that brought back a copy would only bring another.
            if state.notes or not entries[-1].repeated or entries[-1].parent is None:
                return state
            move = replace(move, repair=None)
        state = replace(state, move=move, proposal=None, verdict=None, notes=())
        if move.repair is None:
            return state
        earlier = entries[move.repair]
        return replace(state, proposal=earlier.proposal, verdict=earlier.verdict)

    def _candidates_left(self, state: State) -> int:
        attempts_left = self._workflow.retries + 1 - len(self.history.entries)
        return min(self._workflow.candidates - state.generated, attempts_left)

    def _turn(self, state: State, step: Step) -> AgentTurn:
        return AgentTurn(self._job, self._prompter, self._evaluator, state, step)

    def _call_optional(self, agent: Agent, turn: AgentTurn, step: Step) -> Note | Reply | None:
        """Call an agent that the workflow can do without. Its failure is only a warning."""
        try:
            return call_agent(agent, turn)
        except errors.UsageError:
            raise
        except errors.ExecuGraphError as error:
            # Before a pass, going on without the model would turn an outage into a miss.
            is_own_fault = isinstance(error, PluginCodeError)
            is_outage = isinstance(error, errors.OutageError) and not is_own_fault
            if is_outage and not self.history.solution:
                raise
            step.error = str(error)
            self._job.record.warn(f"{agent.name} was passed over: {error}")
            return None
