"""Applies the strategy's rules for what an embedded model may write, while it writes."""

import itertools
from functools import partial

from pytest_execugraph.backends.batching import DistinctRequest
from pytest_execugraph.base.backend import Request
from pytest_execugraph.base.problem import Target
from pytest_execugraph.replies import end_of_function, names_in, start_of_comment
from pytest_execugraph.reports.model import Step
from pytest_execugraph.workflow.generation.calls import FindEnd, KeptPart, ModelCall, ReplyFilter
from pytest_execugraph.workflow.generation.repeats import RepeatFilter
from pytest_execugraph.workflow.generation.wrong_names import WrongNames
from pytest_execugraph.workflow.job import Job

# Each part of each trial has a series of its own, so that trials stay independent.
_SERIES = itertools.count()


class ReplyRules:
    """The rules for one part. No two replies of its ``series`` are the same."""

    def __init__(self, job: Job) -> None:
        self._job = job
        self._wrong_names = WrongNames(job)
        # By the prefill, the targets and the kept code, which make a reply into a program.
        self._repeats: dict[tuple[str, tuple[Target, ...], str], RepeatFilter] = {}
        self.series = next(_SERIES)

    def saves_tokens(self, step: Step) -> bool:
        """Return True if code is to be kept short. The user or a check may want it otherwise."""
        job, settings = self._job, self._job.settings
        if job.is_fix or settings.hint or settings.instruction_text or self._has_had_a_refusal():
            return False
        return job.workflow.strategy.saves_tokens and job.model(step.agent).batches

    def start(
        self,
        step: Step,
        request: Request,
        end: FindEnd,
        targets: tuple[Target, ...],
        kept: KeptPart | None,
    ) -> ModelCall:
        """Start a call for code, with the filters that the strategy asks for."""
        job, prefill = self._job, request.prefill
        if step.stage != "generate" or not job.model(step.agent).batches:
            return ModelCall(job, request, end, kept)
        strategy, filters = job.workflow.strategy, list[ReplyFilter]()
        # A check may want the same program in another layout.
        if strategy.avoids_repeats and not self._has_had_a_refusal():
            key = prefill, targets, kept.proposal.candidate.code if kept else ""
            known = names_in(job.discovered.problem.modules)
            repeats = RepeatFilter(prefill, targets, known, job.context.imports)
            filters.append(self._repeats.setdefault(key, repeats))
        if strategy.avoids_wrong_names:
            filters.append(partial(self._wrong_names.find, prefill))
        if self.saves_tokens(step):
            filters.append(lambda text, finished: start_of_comment(prefill, text))
            if len(targets) == 1:
                end = _either(end, partial(end_of_function, prefill, target=targets[0].name))
        if filters:
            # In a series of its own, a call differs only from the replies that it refused.
            series = self.series if strategy.avoids_repeats else next(_SERIES)
            request = DistinctRequest(**vars(request), series=series)
        return ModelCall(job, request, end, kept, filters)

    def _has_had_a_refusal(self) -> bool:
        return any(entry.verdict.outcome == "check_failed" for entry in self._job.history.entries)


def _either(first: FindEnd, second: FindEnd) -> FindEnd:
    """Return a rule that ends a reply where the first of two does, or else the second."""
    return lambda text: second(text) if (end := first(text)) is None else end
