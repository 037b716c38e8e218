"""One problem's entries in the store: its solution, its unfinished draft and its fix."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from pytest_execugraph.base.errors import UnusableReplyError
from pytest_execugraph.base.problem import Candidate, Module
from pytest_execugraph.editing import Proposal, hunks, propose, with_hunks
from pytest_execugraph.source.docstrings import docstrings_of
from pytest_execugraph.store import UNFINISHED, Storage, StoreError
from pytest_execugraph.workflow.fixing.reuse import stored_as
from pytest_execugraph.workflow.job import Job
from pytest_execugraph.workflow.state import ReplyText


class ProblemStore:
    """Reads and writes under ``key``, ``draft_key`` or ``fix_key``. A failure is only a warning."""

    def __init__(self, job: Job, store: Storage) -> None:
        self._job, self._store = job, store
        self.has_draft = False
        models = []
        # These write nothing of a stub's solution, so its key is the same with them and without.
        stages = ("mend", "check", "audit")
        others = {agent.name for agent in job.workflow.agents if agent.stage in stages}
        for agent, model in job.connections.items():
            if agent in others:
                continue
            # Recorded replies are the model, so a solution from before an edit is not reused.
            is_replay = model.spec.startswith("replay:")
            models.append(f"{agent}={f'replay:{model.info().digest}' if is_replay else model.spec}")
        # Part of the store's key, and so of its format.
        self.key = " ".join([job.workflow.name, *sorted(models)])
        self.draft_key = self.key + UNFINISHED
        # A fix has a key of its own, so that a run which may not change its code never finds it.
        self.fix_key = " ".join([self.key, "fix", *sorted(job.settings.targets)])
        self._id = stored_as(job.whole)

    def read(self, key: str) -> str | None:
        """Return what the store has, unless it was made for other inputs."""
        if self._job.settings.fresh:
            return None
        inputs = self._inputs(self._job.whole.problem.modules)
        try:
            return self._store.load(self._id, key, inputs)
        except StoreError as error:
            self._job.record.warn(f"{error}; starting afresh")
            return None

    def earlier(self) -> str | None:
        """Return the stored code for the stubs, even if this run is not to reuse it."""
        with suppress(StoreError):
            modules = self._job.whole.problem.modules
            return self._store.load(self._id, self.key, self._inputs(modules))
        return None

    def load(self, key: str) -> tuple[Proposal, str] | None:
        """Return stored code as a proposal for the problem's targets, and as text."""
        if not (code := self.read(key)):
            return None
        # A missing name that it lacks was left for a later part, or has turned out to exist.
        found, defined = self._job.whole.problem.modules, []
        for module in found:
            kept = (t for t in module.targets if t.kind != "missing" or ReplyText(code).defines(t))
            defined.append(replace(module, targets=tuple(kept)))
        for modules in (found, defined):
            with suppress(UnusableReplyError):
                return propose(modules, code), code
        return None

    def save(self, candidate: Candidate, key: str) -> None:
        try:
            inputs = self._inputs([edit.module for edit in candidate.edits])
            self._store.save(self._id, key, inputs, candidate.code)
        except StoreError as error:
            self._job.record.warn(f"the solution was not stored: {error}")

    def save_draft(self, draft: Proposal) -> None:
        self.has_draft = True
        self.save(draft.candidate, self.draft_key)

    def save_fix(self, proposal: Proposal) -> str:
        """Store a fix, and return it in its stored form."""
        # An attempt from before the problem became a fix may pass when it is given longer.
        stored = with_hunks(proposal, hunks(proposal)).stored
        self.save(replace(proposal.candidate, code=stored), self.fix_key)
        return stored

    def keep_unsolved(self, candidate: Candidate) -> Path | None:
        """Leave a candidate that is no solution for the user, and return its file."""
        with suppress(StoreError):
            return self._store.keep_unsolved(self._id, candidate.code)
        return None

    def _inputs(self, modules: Sequence[Module]) -> dict[str, str]:
        """Return what the model is told that no test can hold stored code to."""
        settings = self._job.settings
        steering = {"hint": settings.hint, "instructions": settings.instruction_text}
        return docstrings_of(modules) | steering
