"""An agent's view of the work in progress."""

import copy
from collections.abc import Callable, Mapping
from typing import Any

from pytest_execugraph.base.agent import Note
from pytest_execugraph.base.backend import Reply, Request
from pytest_execugraph.base.errors import UnusableReplyError
from pytest_execugraph.base.problem import Candidate
from pytest_execugraph.base.verdict import TestRun, TraceEvent
from pytest_execugraph.editing import Proposal, propose
from pytest_execugraph.reports.model import Step
from pytest_execugraph.workflow.evaluation import AttemptEvaluator
from pytest_execugraph.workflow.fixing import other_modules
from pytest_execugraph.workflow.fixing.mutation import try_single_edits
from pytest_execugraph.workflow.fixing.resampling import LineResampler
from pytest_execugraph.workflow.generation.calls import KeptPart, ModelCall
from pytest_execugraph.workflow.generation.prompter import Prompter
from pytest_execugraph.workflow.history import HistoryEntry
from pytest_execugraph.workflow.job import Job
from pytest_execugraph.workflow.state import ReplyText, State

_OUTLINE_TOKENS = 800


class AgentTurn:
    """Implements ``Turn``. Its data are copies, so that nothing done to them has an effect."""

    def __init__(
        self,
        job: Job,
        prompter: Prompter,
        evaluator: AttemptEvaluator,
        state: State,
        step: Step,
        on_audit: Callable[[], None] | None = None,
    ) -> None:
        self._on_audit = on_audit
        self._job = job
        self._prompter = prompter
        self._evaluator = evaluator
        self._step = step
        self._state = state
        self._calls: dict[str, ModelCall] = {}  # by the text of their replies
        self._fixes: dict[str, HistoryEntry] = {}  # those that have passed, by their code
        self.task = job.context.task
        self.attempts = job.history.attempts
        self.notes: tuple[Note, ...] = (*state.plan, *state.notes)
        self.problem = copy.deepcopy(job.discovered.problem)
        self.candidate = copy.deepcopy(state.proposal.candidate) if state.proposal else None
        self.verdict = copy.deepcopy(state.verdict)

    def ask(
        self,
        instruction: str,
        *,
        prefill: str = "",
        max_tokens: int = 256,
        schema: Mapping[str, Any] | None = None,
    ) -> Reply:
        draft = Request(prompt=instruction, prefill=prefill, max_tokens=max_tokens, schema=schema)
        return self._finish(self._prompter.ask(self._step, draft))

    def ask_for_code(self, instruction: str = "") -> Reply:
        move = self._state.move if self._step.stage == "generate" else None
        afresh = move is not None and move.repair is None and not self._state.proposal
        kept = (self._begun() or self._kept(move.keep)) if move else None
        call = self._prompter.ask_for_code(self._step, instruction, kept, afresh=afresh)
        return self._finish(call)

    def try_single_edits(self) -> Reply | None:
        return self._hand_over(try_single_edits(self._job, self._evaluator, self._step))

    def resample_lines(self) -> Reply | None:
        resampler = LineResampler(self._job, self._evaluator, self._prompter, self._step)
        return self._hand_over(resampler.solve())

    def outline(self) -> str:
        return self._job.context.lookup.outline(_OUTLINE_TOKENS)

    def definition(self, name: str) -> str | None:
        return self._job.context.lookup.definition(name)

    def trace(self, test: str) -> tuple[TraceEvent, ...]:
        # A file that could not be collected at first has tests that only verdicts name.
        failed = {entry.verdict.test for entry in self._job.history.entries}
        if test not in (*self._job.discovered.visible.tests, *failed):
            raise ValueError(f"{test!r} is not one of the problem's visible tests")
        return self._job.evaluator.trace(self._required(), test)

    def try_tests(self, source: str) -> TestRun:
        return self._job.evaluator.try_tests(self._required(), self._job.discovered.visible, source)

    def audit(self) -> None:
        if self._on_audit is None:
            raise ValueError("only an agent of the audit stage has the final code to audit")
        self._on_audit()

    def read(self, reply: Reply) -> Proposal:
        """Return the code that the agent returned: a model's reply, or text of its own."""
        other_modules.admit_named(self._job, reply.text)
        try:
            return self._read(reply)
        except UnusableReplyError:
            if not other_modules.admit_redefined(self._job, reply.text):
                raise
        return self._read(reply)

    def _read(self, reply: Reply) -> Proposal:
        call = self._calls.get(reply.text)
        kept = call.kept.proposal if call and call.kept else None
        modules, base = self._job.discovered.problem.modules, self._state.proposal or kept
        if not base and self._job.as_stubs:
            base = self._job.as_stubs[1].proposal  # A reply may be for the bug alone.
        prefill, background = self.text_of(reply).prefill, self._job.background
        known = self._job.context.imports
        proposal = propose(
            modules, reply.text, prefill=prefill, base=base, background=background, known=known
        )
        # The kept part stands, even where the reply writes it again.
        return proposal.overlaid_with(kept) if kept else proposal

    def judge(self, reply: Reply) -> HistoryEntry:
        """Return a mend agent's code with its verdict."""
        if entry := self._fixes.get(reply.text):
            return entry
        proposal = self.read(reply)
        return HistoryEntry(proposal, self._evaluator.evaluate_briefly(proposal.candidate))

    def text_of(self, reply: Reply) -> ReplyText:
        """Return a reply with the prefill that it may continue."""
        call = self._calls.get(reply.text)
        return ReplyText(reply.text, call.request.prefill if call else "")

    def _hand_over(self, fix: HistoryEntry | None) -> Reply | None:
        if not (fix and fix.candidate):
            return None
        self._fixes[fix.candidate.code] = fix
        return Reply(fix.candidate.code)

    def _begun(self) -> KeptPart | None:
        """Return the code that has led to this part's other targets, in its first attempt."""
        begun = self._job.begun
        if not begun or self._job.history.entries:
            return None
        rest = tuple(t for t in self._job.discovered.problem.targets if t not in begun.written)
        return KeptPart(begun, rest, "This much is written:")

    def _finish(self, call: ModelCall) -> Reply:
        reply = call.finish(self._step)
        self._calls[reply.text] = call
        return reply

    def _kept(self, index: int | None) -> KeptPart | None:
        """Return the part of an attempt that works, if it has one."""
        entry = None if index is None else self._job.history.entries[index]
        if not entry or not entry.proposal or not entry.evaluation.sound:
            return None
        if self._job.is_fix:
            return None  # Passing tests run the faulty code too, so they prove none of it sound.
        targets = self._job.discovered.problem.targets
        rest = tuple(target for target in targets if target not in entry.evaluation.sound)
        try:
            return KeptPart(entry.proposal.without(rest), rest)
        except UnusableReplyError:
            return None

    def _required(self) -> Candidate:
        if self._state.proposal is None:
            raise ValueError("there is no candidate to run at this stage")
        return self._state.proposal.candidate
