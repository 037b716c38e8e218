"""Fresh samples that are drawn ahead of need, to keep all of a model's slots busy.

They do not depend on each other, so the first to finish is used first, and a long one holds up
nothing. A server goes on writing them while a candidate is evaluated.
"""

import math
from collections.abc import Callable

from pytest_execugraph.backends import Connection
from pytest_execugraph.workflow.generation.batch_width import SHARE_OF_READING, BatchWidth
from pytest_execugraph.workflow.generation.calls import ModelCall
from pytest_execugraph.workflow.job import Job

_WAKE_SECONDS = 0.5
_FEEDBACK_TOKENS = 100


class SampleQueue:
    """The samples of one trial that are being written, or wait to be evaluated."""

    def __init__(self, job: Job) -> None:
        self._job = job
        self._ahead: list[ModelCall] = []
        # Who the samples are for, and how to start one more.
        self._agent = self._instruction = ""
        self._draw: Callable[[], ModelCall] | None = None
        self._spare = 0
        self._width = BatchWidth()
        self._prefill_tokens = 0

    def allow(self, candidates: int) -> None:
        """Say how many candidates may follow the one that is being written."""
        self._spare = candidates

    def is_ready(self) -> bool:
        """Return True if a sample was finished in time, and has not been taken."""
        return any(s.poll() and not s.out_of_time for s in self._ahead)

    def repair_cost(self, candidates_left: int) -> float:
        """Return the time that a repair takes, in fresh samples, for ``Progress``."""
        if self.is_ready() or 0 < candidates_left <= len(self._ahead):
            return math.inf
        model = self._job.connections.get(self._agent)
        if not model or not model.batches or self._spare <= 1:
            return 1.0
        # A sample's prompt is in the cache. For a repair the batch stands still while the model
        # reads the old reply, the feedback and the prefill.
        reply = self._width.usual_tokens
        return 1 + SHARE_OF_READING * (reply + _FEEDBACK_TOKENS + self._prefill_tokens) / reply

    def offer(self, agent: str, instruction: str, draw: Callable[[], ModelCall]) -> None:
        """Say how samples are drawn from now on. Those for another instruction are given up."""
        if (agent, instruction) != (self._agent, self._instruction):
            self.abandon()
        self._agent, self._instruction, self._draw = agent, instruction, draw

    def take(self) -> ModelCall:
        """Return the first sample to finish, preferring one that the clock did not cut off."""
        assert self._draw
        if not self._ahead:
            self._ahead.append(self._draw())
        while not (done := [sample for sample in self._ahead if sample.poll()]):
            self._fill_and_wait([], self._spare + 1)
        first = min(done, key=lambda sample: sample.out_of_time)
        self._ahead.remove(first)
        self._note(first)
        return first

    def wait_for(self, call: ModelCall) -> None:
        """Wait for a call that is no sample.

        Samples are written alongside a repair. The first guess goes alone, to be there soonest.
        """
        along = call.request.agent == self._agent and bool(self._job.history.entries)
        try:
            while not call.poll():
                self._fill_and_wait([call], self._spare if along else 0)
        finally:
            call.future.cancel()
        if call.request.agent == self._agent and not along:
            self._width.seconds_per_token = call.seconds_per_token
            self._note(call)

    def abandon(self) -> None:
        ahead, self._ahead, self._draw = self._ahead, [], None
        for sample in ahead:
            sample.abandon()

    def _fill_and_wait(self, calls: list[ModelCall], most: int) -> None:
        """Start samples in the free slots, to ``most`` in all, and wait a moment for any reply."""
        model = (calls or [self._ahead[0]])[0].model
        calls += (s for s in self._ahead if s.model is model and not s.poll())
        room = min(self._at_once(model, most) - len(calls), most - len(self._ahead))
        if self._draw and self._job.seconds_left > 0:
            for _ in range(room):
                self._ahead.append(self._draw())
                calls.append(self._ahead[-1])
        model.wait([call.future for call in calls], _WAKE_SECONDS)

    def _at_once(self, model: Connection, candidates: int) -> int:
        """Return how many replies the model should write at the same time."""
        slots = model.info().parallel
        if not model.batches or not candidates:
            return slots
        return self._width.choose(slots, candidates, self._job.seconds_left, model.measured_speed)

    def _note(self, call: ModelCall) -> None:
        self._prefill_tokens = call.model.count_tokens(call.request.prefill)
        if tokens := call.length:
            self._width.note(tokens)
