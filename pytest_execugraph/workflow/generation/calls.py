"""One call to a model, from its start to its entry in the report."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from pytest_execugraph.backends.batching import DistinctRequest
from pytest_execugraph.backends.thinking import has_answer, starts_with_thinking
from pytest_execugraph.base.backend import Reply, Request, Thought
from pytest_execugraph.base.problem import Target
from pytest_execugraph.editing import Proposal
from pytest_execugraph.replies import is_looping, seems_to_loop
from pytest_execugraph.reports.model import Cost, Exchange, Step
from pytest_execugraph.reports.wording import count
from pytest_execugraph.workflow.job import Job

# Takes a reply so far. Returns the offset after which it has nothing of use, or None to go on.
FindEnd = Callable[[str], int | None]
# Takes a reply so far, and whether it is finished. Returns the offset from which it must be drawn
# again, or None if nothing speaks against it.
ReplyFilter = Callable[[str, bool], int | None]
# A call's filters are dropped after this many redraws, or once this many tokens have been written
# in vain. The strategy then sees that the model is stuck, and can try something else.
_MOST_REDRAWS = 64
_MOST_LOST_TOKENS = 256
# A reply that has been written for this share of the budget is ended at the first sign of a loop.
_PATIENCE = 0.1
# The fields of a request that go into the report.
_RECORDED = ("system", "prompt", "prefill", "temperature", "seed")


@dataclass(frozen=True)
class KeptPart:
    """Code that stays. The model is shown it under ``title``, and asked only for the ``rest``."""

    proposal: Proposal
    rest: tuple[Target, ...]
    title: str = "This part passes its tests:"


class ModelCall:
    """Starts a request, and stops its reply once that is complete, loops, or runs out of time.

    A reply that one of the ``filters`` refuses is drawn again, which takes a ``DistinctRequest``.
    """

    def __init__(
        self,
        job: Job,
        request: Request,
        end: FindEnd,
        kept: KeptPart | None = None,
        filters: Sequence[ReplyFilter] = (),
    ) -> None:
        self._job = job
        self._end = end
        self._redraws = 0
        # The tokens of the refused replies, and those of them that the next reply did not keep.
        self._refused_tokens = self._lost_tokens = 0
        # What a filter said when it stopped the reply.
        self._refused_at: int | None = None
        self._text = ""
        self._thought: Thought | None = None
        self._pieces = 0  # A piece is about a token.
        self._first_at = self._last_at = 0.0
        self.request = request
        self.kept = kept
        self.filters = filters
        self.out_of_time = False
        self.model = job.model(request.agent)
        job.status(f"{request.agent}, reading the prompt")
        self.future = self.model.start(request, self._more, time.monotonic() + job.seconds_left)

    @property
    def seconds_per_token(self) -> float:
        return (self._last_at - self._first_at) / max(self._pieces - 1, 1)

    @property
    def useful_text(self) -> str:
        """A finished reply, without its useless end."""
        text = self.future.result().text
        return text[: self._end(text)]

    @property
    def length(self) -> int | None:
        """The tokens of a finished reply, unless a loop or the clock ended it."""
        reply = self.future.result()
        return None if self.out_of_time or self._is_stuck(reply.text) else reply.completion_tokens

    def poll(self) -> bool:
        """Return True if the reply is ready. If it is refused, start another in its place.

        A reply that was ready can be refused later, when another one has been evaluated.
        """
        while self.future.done():
            if not self.filters or self.out_of_time or self.future.exception():
                return True
            reply, offset = self.future.result(), self._refused_at
            if offset is None:
                offset = self._refusal(self.useful_text, finished=True)
            if offset is None:
                return True
            if self._job.seconds_left <= 0:
                self.out_of_time = True
                return True
            self._redraw(reply, offset)
        return False

    def finish(self, step: Step) -> Reply:
        """Return the reply without its useless end, and enter the call in a step's record."""
        reply = self.future.result()
        if (end := self._end(reply.text)) is not None:
            reply = replace(reply, text=reply.text[:end], truncated=False)
        elif self.out_of_time or self._is_stuck(reply.text or self._thought or ""):
            reply = replace(reply, truncated=True)
        if self._thought is not None or starts_with_thinking(reply.text):
            self._explain_thinking(reply)
        self._record(step, reply)
        return reply

    def abandon(self) -> None:
        """Cancel a reply that is no longer wanted, and record what it has cost so far."""
        request, steps = self.request, self._job.record.steps
        step = next(step for step in reversed(steps) if step.agent == request.agent)
        if not self.future.cancel() and not self.future.exception():
            self._record(step, self.future.result())
        else:
            read = sum(map(self.model.count_tokens, (request.prompt, request.prefill)))
            self._record(step, Reply(self._text, read, self._pieces, truncated=True))

    def _more(self, text: str) -> bool:
        """Take the text or the thought so far, and return False to stop the reply."""
        self._pieces += 1
        self._last_at = time.monotonic()
        self._first_at = self._first_at or self._last_at
        is_thinking = isinstance(text, Thought) or (text.strip() and not has_answer(text))
        doing = "thinking, " if is_thinking else ""
        self._job.status(f"{self.request.agent}, {doing}{count(self._pieces, 'token')}")
        if isinstance(text, Thought):
            self._thought, self.out_of_time = text, self._job.seconds_left <= 0
            return not self.out_of_time and not self._is_stuck(text)
        self._text = text
        if self._is_stuck(text) or self._end(text) is not None:
            return False
        self.out_of_time = self._job.seconds_left <= 0
        self._refused_at = self._refusal(text, finished=False)
        return not self.out_of_time and self._refused_at is None

    def _explain_thinking(self, reply: Reply) -> None:
        """Warn if a model that thought first never got to its answer, or to the end of it."""
        if has_answer(reply.text) and not reply.truncated:
            return
        if self.out_of_time:
            what, remedy = "spent the time budget on thinking", "Raise --synth-budget, or use"
        else:
            what, remedy = "used up a reply on thinking", "Use"
        answer = "did not finish its answer" if has_answer(reply.text) else "gave no answer"
        self._job.record.warn(
            f"{self.model.spec} {what}, and {answer}. {remedy} a model that does not think."
        )

    def _refusal(self, text: str, *, finished: bool) -> int | None:
        if self._redraws >= _MOST_REDRAWS or self._lost_tokens >= _MOST_LOST_TOKENS:
            return None
        offsets = (refuses(text, finished) for refuses in self.filters)
        return min((offset for offset in offsets if offset is not None), default=None)

    def _redraw(self, refused: Reply, offset: int) -> None:
        """Ask for a reply that starts as the refused one does up to an offset, and then differs."""
        assert isinstance(self.request, DistinctRequest)
        self._redraws += 1
        self._refused_tokens += refused.completion_tokens
        dropped = self.model.count_tokens(refused.text[offset:])
        self._lost_tokens += min(dropped, refused.completion_tokens)
        self._text, self._pieces, self._refused_at = "", 0, None
        request = replace(self.request, resume=refused.text[:offset])
        self.future = self.model.start(request, self._more)

    def _is_stuck(self, text: str) -> bool:
        """Return True for a loop. Only one that costs much of the budget is taken on suspicion."""
        seconds, budget = self._last_at - self._first_at, self._job.settings.budget
        is_costly = budget is not None and seconds > _PATIENCE * budget
        return is_looping(text) or (is_costly and seems_to_loop(text))

    def _record(self, step: Step, reply: Reply) -> None:
        request = self.request
        written = self._refused_tokens + reply.completion_tokens
        cost = Cost(calls=1, prompt_tokens=reply.prompt_tokens, completion_tokens=written)
        self._job.charge(step, cost)
        asked = {name: getattr(request, name) for name in _RECORDED}
        call = Exchange(model=self.model.spec, reply=reply.text, truncated=reply.truncated, **asked)
        step.exchanges.append(call)
