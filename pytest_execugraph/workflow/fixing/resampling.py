"""Has the model write one suspect line again, with the rest of the code kept.

The reply starts with the function up to that line. The line itself is not in the prompt, where a
small model would copy it from.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field

from pytest_execugraph.base.problem import Module
from pytest_execugraph.reports.model import Step
from pytest_execugraph.reports.wording import count
from pytest_execugraph.source.line_gaps import LineGap, line_gaps
from pytest_execugraph.source.target_module import read_module
from pytest_execugraph.workflow.evaluation import AttemptEvaluator
from pytest_execugraph.workflow.fixing.edit_search import EditSearch, SuspectEdit
from pytest_execugraph.workflow.fixing.suspects import suspects_to_edit
from pytest_execugraph.workflow.generation.allowance import LEAST_TOKENS
from pytest_execugraph.workflow.generation.calls import ModelCall
from pytest_execugraph.workflow.generation.prompter import Prompter
from pytest_execugraph.workflow.history import HistoryEntry
from pytest_execugraph.workflow.job import Job

_MOST_SUSPECTS = 3
_MOST_SAMPLES = 48  # without a budget
# On a CPU, more replies at once are hardly cheaper, and all of them end later.
_MOST_AT_ONCE = 6
_SAMPLES_PER_SCREENING = 6
_SCREENING_SECONDS = 5.0
_WAKE_SECONDS = 0.5
# A gap's weight falls by these factors: for each suspect and each line before it, and when the
# model writes the very line that is there.
_PER_SUSPECT, _PER_LINE, _CONFIRMED = 0.6, 0.96, 0.4
# It also follows this power of the suspect's score, since scores lie close together.
_SCORE_POWER, _LEAST_SCORE = 3, 0.1
# The Generator reads the project's share of a prompt, the suspects and the failure, then writes.
_GENERATOR_TOKENS = 2 * LEAST_TOKENS


@dataclass(eq=False)
class _Place:
    """A gap in a suspect. ``weight`` is how likely the fault is to be there."""

    module: Module
    gap: LineGap
    weight: float
    samples: int = 0
    seen: set[tuple[tuple[int, str | None], ...]] = field(default_factory=set)

    @property
    def promise(self) -> float:
        """How promising one more sample is. Each gap gets a share of them that fits its weight."""
        return self.weight / (1 + self.samples)

    def next_sample(self) -> tuple[str, bool]:
        """Count a sample. Return the start of the line that it is given, and if that is new.

        The model does not see the lines below, which read the name that this one assigns. So it
        is given that name, except every other time, when it may write a missing line.
        """
        heads = [self.gap.assigned, ""] if self.gap.assigned else [""]
        rounds, turn = divmod(self.samples, len(heads))
        self.samples += 1
        return heads[turn], not rounds


class LineResampler:
    """Samples lines for one fix, until one passes or its share of the time is spent."""

    def __init__(
        self, job: Job, evaluator: AttemptEvaluator, prompter: Prompter, step: Step
    ) -> None:
        self._job, self._prompter, self._step = job, prompter, step
        self._search = EditSearch(job, evaluator)
        self._places = list(_places(job))
        self._calls: dict[ModelCall, tuple[_Place, str]] = {}
        self._drawn = 0
        self._half_of_the_time = job.seconds_left / 2

    def solve(self) -> HistoryEntry | None:
        """Return the first edit that passes, and note in the step how many were tried."""
        job = self._job
        if not (self._places and job.workflow.retries):
            return None
        model = job.model(self._step.agent)
        # A server answers each line as a request of its own, and cannot be kept from repeats.
        is_worth_it = model.batches or job.workflow.strategy.samples_ahead
        if not (is_worth_it and model.info().prefills):
            return None
        solution = None
        try:
            while not solution and (edits := self._next_edits()):
                job.status(f"{self._step.agent}, testing {count(len(edits), 'line')}")
                solution = self._search.first_passing(edits, _SCREENING_SECONDS)
        finally:
            for call in self._calls:
                call.abandon()
        outcome = "one passed" if solution else "none passed"
        self._step.note = f"tried {count(self._search.tried, 'line edit')}: {outcome}"
        return solution

    def _has_time(self) -> bool:
        """Leave half of the time to the Generator, unless it could not reply in that."""
        half, speed = self._half_of_the_time, self._job.model(self._step.agent).measured_speed
        is_enough = speed is None or half * speed >= _GENERATOR_TOKENS
        return self._job.seconds_left >= (half if is_enough else 0)

    def _next_edits(self) -> list[SuspectEdit]:
        """Sample until there are enough new edits for a screening, or no more may be drawn."""
        model, edits, taken = self._job.model(self._step.agent), list[SuspectEdit](), 0
        while self._has_time() and not (edits and taken >= _SAMPLES_PER_SCREENING):
            self._fill(model.info().parallel)
            if not self._calls:
                break
            model.wait([call.future for call in self._calls], _WAKE_SECONDS)
            for call in [call for call in self._calls if call.poll()]:
                edits += self._read(call, *self._calls.pop(call))
                taken += 1
        return edits

    def _fill(self, slots: int) -> None:
        """Start samples in the free slots, each for the most promising gap."""
        free = min(slots, _MOST_AT_ONCE) - len(self._calls)
        if self._job.settings.budget is None:
            free = min(free, _MOST_SAMPLES - self._drawn)
        chosen = []
        for _ in range(free):
            place = max(self._places, key=lambda place: place.promise)
            chosen.append((place, *place.next_sample()))
        # The longest start goes first. The model reads it once, and the others share it.
        for place, head, is_first in sorted(chosen, key=lambda each: -len(each[0].gap.before)):
            call = self._prompter.ask_for_line(self._step, place.gap, head, greedy=is_first)
            self._calls[call] = place, head
            self._drawn += 1

    def _read(self, call: ModelCall, place: _Place, head: str) -> Iterator[SuspectEdit]:
        """Yield the new edits that a sample stands for."""
        reply, gap = call.finish(self._step), place.gap
        if reply.truncated:
            return
        if gap.is_as_before(head + reply.text):
            place.weight *= _CONFIRMED
            return
        for changes in gap.fillings(head + reply.text):
            if changes not in place.seen:
                place.seen.add(changes)
                yield SuspectEdit(place.module, changes, gap.lines)


def _places(job: Job) -> Iterator[_Place]:
    """Yield the gaps at the lines that failing tests ran in the first suspects."""
    weight, suspects = 1.0, 0
    for suspect, module in suspects_to_edit(job):
        gaps = line_gaps(read_module(module), suspect.target)
        order = {line: place for place, line in enumerate(suspect.lines)}
        ran = [gap for gap in gaps if not order.keys().isdisjoint(gap.lines)]
        score = max(suspect.score, _LEAST_SCORE)
        for gap in ran:
            place = min(order[line] for line in gap.lines if line in order)
            yield _Place(module, gap, weight * score**_SCORE_POWER * _PER_LINE**place)
        if ran:
            weight, suspects = weight * _PER_SUSPECT, suspects + 1
        if suspects == _MOST_SUSPECTS:
            return
