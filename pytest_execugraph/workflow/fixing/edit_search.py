"""Edits of a few lines of existing code, and the search for one that passes the tests."""

import time
from collections.abc import Sequence
from dataclasses import dataclass

from pytest_execugraph.base.errors import UnusableReplyError
from pytest_execugraph.base.problem import Module
from pytest_execugraph.editing import propose_texts
from pytest_execugraph.sandbox.protocol.screening import Variant
from pytest_execugraph.source.target_module import read_module
from pytest_execugraph.workflow.evaluation import AttemptEvaluator
from pytest_execugraph.workflow.fixing.suspects import as_found
from pytest_execugraph.workflow.history import HistoryEntry
from pytest_execugraph.workflow.job import Job


@dataclass(frozen=True)
class SuspectEdit:
    """Other text on some lines of a module. ``description`` is for the report."""

    module: Module
    # Each line's number, with its new text. That may be several lines, or None to remove it.
    changes: tuple[tuple[int, str | None], ...]
    # Only a test that runs one of these lines can notice.
    lines: tuple[int, ...]
    description: str = ""

    def apply(self) -> str:
        """Return the module's whole text, changed."""
        changes, old = dict(self.changes), read_module(self.module).code.lines
        new = (changes.get(number, line) for number, line in enumerate(old, 1))
        return "\n".join(line for line in new if line is not None)

    def as_variant(self) -> Variant:
        changes = [(number, text or "") for number, text in self.changes]
        return Variant(self.module.name, changes, self.lines)


class EditSearch:
    """Finds an edit that passes. ``tried`` counts those that the tests have run on."""

    def __init__(self, job: Job, evaluator: AttemptEvaluator) -> None:
        self._job, self._evaluator = job, evaluator
        self.tried = 0

    def first_passing(self, edits: Sequence[SuspectEdit], seconds: float) -> HistoryEntry | None:
        """Screen edits of function bodies in order, for about ``seconds``, and judge each find."""
        job, left, end = self._job, list(edits), time.monotonic() + seconds
        while left and seconds > 0:
            variants = [edit.as_variant() for edit in left]
            results = job.screen(as_found(job), variants, job.discovered.problem.tests, seconds)
            screened = {each.variant: each for each in results if each.variant is not None}
            self.tried += len(screened)
            for number, result in screened.items():
                if result.test is None and (entry := self.judge(left[number])):
                    return entry
            if not screened:
                break
            # The run ended at a find that the verdict refused, or at an edit that crashed it.
            left = [edit for number, edit in enumerate(left) if number not in screened]
            seconds = end - time.monotonic()
        return None

    def judge(self, edit: SuspectEdit) -> HistoryEntry | None:
        """Return an edit as an attempt, if the full verdict accepts it."""
        modules = self._job.discovered.problem.modules
        try:
            proposal = propose_texts(modules, {edit.module.name: edit.apply()})
        except UnusableReplyError:
            return None
        evaluation = self._evaluator.evaluate_briefly(proposal.candidate)
        if evaluation.verdict.outcome != "passed":
            return None
        described = (edit.description,) if edit.description else ()
        return HistoryEntry(proposal, evaluation, single_edits=described)
