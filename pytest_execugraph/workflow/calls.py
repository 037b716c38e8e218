"""One call to a model, from its start to its entry in the report."""

import time
from collections.abc import Callable
from dataclasses import replace

from pytest_execugraph.base.backend import Reply, Request
from pytest_execugraph.reports.model import Cost, Exchange, Step
from pytest_execugraph.workflow.job import Job
from pytest_execugraph.workflow.stopping import is_counting, is_looping

# Where a reply has nothing more of use, if it is there yet.
End = Callable[[str], int | None]


class Call:
    def __init__(self, job: Job, agent: str, request: Request, end: End) -> None:
        self._job = job
        self._end = end
        self._text = ""
        self._pieces = 0
        self._first_at = self._last_at = 0.0
        self.request = request
        self.out_of_time = False
        self.model = job.models[agent]
        job.status(f"{agent}, reading the prompt")
        self.future = self.model.start(request, self._more)

    @property
    def seconds_per_token(self) -> float:
        return (self._last_at - self._first_at) / max(self._pieces - 1, 1)

    @property
    def length(self) -> int | None:
        """The tokens of a finished reply, unless a loop or the clock ended it."""
        reply = self.future.result()
        return None if self.out_of_time or self._is_stuck(reply.text) else reply.completion_tokens

    def finish(self, step: Step) -> Reply:
        reply = self.future.result()
        if (end := self._end(reply.text)) is not None:
            reply = replace(reply, text=reply.text[:end], truncated=False)
        elif self.out_of_time or self._is_stuck(reply.text):
            reply = replace(reply, truncated=True)
        self._record(step, reply)
        return reply

    def abandon(self) -> None:
        """A reply that is no longer wanted has had its cost all the same."""
        request, steps = self.request, self._job.record.steps
        step = next(step for step in reversed(steps) if step.agent == request.agent)
        if not self.future.cancel() and not self.future.exception():
            self._record(step, self.future.result())
        else:
            read = sum(map(self.model.count_tokens, (request.prompt, request.prefill)))
            self._record(step, Reply(self._text, read, self._pieces, truncated=True))

    def _more(self, text: str) -> bool:
        self._text, self._pieces = text, self._pieces + 1
        self._last_at = time.monotonic()
        self._first_at = self._first_at or self._last_at
        self._job.status(f"{self.request.agent}, {self._pieces} tokens")
        if self._is_stuck(text) or self._end(text) is not None:
            return False
        self.out_of_time = self._job.seconds_left <= 0
        return not self.out_of_time

    def _is_stuck(self, text: str) -> bool:
        """A table can count too, so that is only given up where it would eat a budget."""
        return is_looping(text) or (self._job.settings.budget is not None and is_counting(text))

    def _record(self, step: Step, reply: Reply) -> None:
        request = self.request
        cost = Cost(
            calls=1, prompt_tokens=reply.prompt_tokens, completion_tokens=reply.completion_tokens
        )
        self._job.charge(step, cost)
        step.exchanges.append(
            Exchange(
                model=self.model.spec,
                system=request.system,
                prompt=request.prompt,
                prefill=request.prefill,
                reply=reply.text,
                truncated=reply.truncated,
                temperature=request.temperature,
                seed=request.seed,
            )
        )
