"""Fresh samples that are drawn ahead of need, to keep all of a model's slots busy.

They do not depend on each other, so the first to finish is used first, and a long one holds up
nothing. A server goes on writing them while a candidate is evaluated.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass

from pytest_execugraph.backends import Connection
from pytest_execugraph.workflow.calls import Call
from pytest_execugraph.workflow.job import Job
from pytest_execugraph.workflow.keeping import Kept
from pytest_execugraph.workflow.width import Width

_WAKE_SECONDS = 0.5


@dataclass(frozen=True)
class Sample:
    call: Call
    kept: Kept | None


class Samples:
    def __init__(self, job: Job) -> None:
        self._job = job
        self._ahead: list[Sample] = []
        self._agent = self._instruction = ""
        self._draw: Callable[[], Sample] | None = None
        self._spare = 0
        self._width = Width()

    def allow(self, candidates: int) -> None:
        """Say how many candidates may follow the one that is being written."""
        self._spare = candidates

    def is_due(self, candidates: int) -> bool:
        """Whether a sample has to be next: one is finished, or they take all that is allowed."""
        return self.is_ready() or 0 < candidates <= len(self._ahead)

    def is_ready(self) -> bool:
        return any(s.call.future.done() and not s.call.out_of_time for s in self._ahead)

    def price_of_repair(self) -> float:
        """In fresh samples. A batch makes those cheap, and stands still while a prompt is read."""
        model = self._job.models.get(self._agent)
        if not model or not model.batches:
            return 1.0
        return math.sqrt(min(self._at_once(model, self._spare), max(self._spare, 1)))

    def offer(self, agent: str, instruction: str, draw: Callable[[], Sample]) -> None:
        """Say how samples are drawn from now on. Those for another instruction are given up."""
        if (agent, instruction) != (self._agent, self._instruction):
            self.abandon()
        self._agent, self._instruction, self._draw = agent, instruction, draw

    def take(self) -> Sample:
        assert self._draw
        if not self._ahead:
            self._ahead.append(self._draw())
        while not (done := [sample for sample in self._ahead if sample.call.future.done()]):
            self._go_on([], self._spare + 1)
        first = min(done, key=lambda sample: sample.call.out_of_time)
        self._ahead.remove(first)
        self._note(first.call)
        return first

    def wait_for(self, call: Call) -> None:
        """Samples ride along with a repair. The first guess goes alone, to be there soonest."""
        along = call.request.agent == self._agent and bool(self._job.attempts)
        try:
            while not call.future.done():
                self._go_on([call], self._spare if along else 0)
        finally:
            call.future.cancel()
        if call.request.agent == self._agent and not along:
            self._width.seconds_per_token = call.seconds_per_token
            self._note(call)

    def abandon(self) -> None:
        ahead, self._ahead, self._draw = self._ahead, [], None
        for sample in ahead:
            sample.call.abandon()

    def _go_on(self, calls: list[Call], most: int) -> None:
        model = (calls or [self._ahead[0].call])[0].model
        calls += (s.call for s in self._ahead if s.call.model is model and not s.call.future.done())
        room = min(self._at_once(model, most) - len(calls), most - len(self._ahead))
        if self._draw and self._job.seconds_left > 0:
            for _ in range(room):
                self._ahead.append(self._draw())
                calls.append(self._ahead[-1].call)
        model.wait([call.future for call in calls], _WAKE_SECONDS)

    def _at_once(self, model: Connection, candidates: int) -> int:
        slots = model.info().parallel
        if not model.batches or not candidates:
            return slots
        return self._width.choose(slots, candidates, self._job.seconds_left)

    def _note(self, call: Call) -> None:
        if tokens := call.length:
            self._width.note(tokens)
