"""Tries the single edits of an attempt that nearly passed. No model is asked."""

import itertools
import time
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from statistics import fmean

from pytest_execugraph.base.errors import UnusableReplyError
from pytest_execugraph.editing import Proposal, propose
from pytest_execugraph.evaluator.screening import as_variants
from pytest_execugraph.reports.model import Step
from pytest_execugraph.reports.wording import count
from pytest_execugraph.sandbox.protocol.screening import Screened
from pytest_execugraph.source.module import SourceModule
from pytest_execugraph.source.single_edits import SingleEdit, Vocabulary, single_edits
from pytest_execugraph.source.text.encoding import decode
from pytest_execugraph.workflow.evaluation import AttemptEvaluator, fingerprint
from pytest_execugraph.workflow.history import HistoryEntry
from pytest_execugraph.workflow.job import Job

# For one near miss: the runs of the sandbox that screen its edits, and the edits in each.
_MOST_ROUNDS = 3
_MOST_EDITS = 300
# A round screens for this share of the time that the model takes for a candidate, within limits.
_SHARE_OF_A_SAMPLE = 1 / 6
LEAST_SECONDS, MOST_SECONDS = 1.5, 5.0


@dataclass(frozen=True)
class _Base:
    """Code to edit, with its failing tests, the first one's error, and the edits that it has."""

    proposal: Proposal
    failing: Sequence[str]
    error: str
    edits: tuple[str, ...] = ()


class NearMisses:
    """Edits the attempts of one part. A screening picks an edit, and only the verdict accepts it.

    An edit that mends a crash is edited further. One that merely passes more tests is not: a
    chain of those would fit the code to the visible tests.
    """

    def __init__(self, job: Job, evaluator: AttemptEvaluator) -> None:
        self._job, self._evaluator = job, evaluator
        self._screened: set[int] = set()  # the hashes of the programs' fingerprints

    def solve(self, entry: HistoryEntry, step: Step) -> HistoryEntry:
        """Return the attempt with the edits that make it pass, or else as it is."""
        if not (base := _as_base(entry)) or self._job.seconds_left <= 0:
            return entry
        self._job.status("single edits")
        started, before = time.monotonic(), len(self._screened)
        solution = self._search(entry, base)
        if tried := len(self._screened) - before:
            seconds = time.monotonic() - started
            outcome = "one passed" if solution else "none passed"
            step.note = f"tried {count(tried, 'single edit')} in {seconds:.1f} s: {outcome}"
        return solution or entry

    def _search(self, entry: HistoryEntry, base: _Base) -> HistoryEntry | None:
        vocabulary = self._vocabulary(entry)
        for _ in range(_MOST_ROUNDS):
            edits = self._new_edits(base, vocabulary)
            is_near = entry.verdict.passed or entry.verdict.outcome == "wrong_answer" or base.edits
            if not (edits and (is_near or edits[0].mends)) or self._job.seconds_left <= 0:
                break
            if not (found := self._screen(base, edits)):
                break
            edit, result = found
            if not (proposal := _with_code(self._job, base.proposal, edit.code)):
                break
            made = (*base.edits, edit.description)
            if result.test:
                failing = list(dict.fromkeys([result.test, *base.failing]))
                base = _Base(proposal, failing, result.error, made)
                continue
            evaluation = self._evaluator.evaluate_briefly(proposal.candidate)
            if evaluation.verdict.outcome == "passed":
                return replace(entry, proposal=proposal, evaluation=evaluation, single_edits=made)
        return None

    def _vocabulary(self, entry: HistoryEntry) -> Vocabulary:
        """Return the names in the attempt's modules, and in the other source that its tests ran."""
        assert entry.candidate
        index, edited = self._job.findings.scan.index, {}
        for edit in entry.candidate.edits:
            name, path = edit.module.name, edit.module.path
            edited[path] = SourceModule(name, path, edit.content, decode(edit.content))
        paths = sorted(set(map(Path, entry.evaluation.loaded or ())) - edited.keys())
        others = (index.file(path) for path in paths if not index.is_test_code(path))
        return Vocabulary(list(edited.values()), list(filter(None, others)))

    def _new_edits(self, base: _Base, vocabulary: Vocabulary) -> list[SingleEdit]:
        """Return the edits to screen. If some answer the error, no other can get past it."""
        candidate = base.proposal.candidate
        edits = single_edits(candidate.code, vocabulary, base.error)
        _, first_group = next(itertools.groupby(edits, lambda edit: edit.mends), (False, iter(())))
        found = []
        for edit in itertools.islice(first_group, _MOST_EDITS):
            program = fingerprint(edit.code)
            if hash(program) not in self._screened and not self._evaluator.has_run(program):
                found.append(edit)
        return found

    def _screen(self, base: _Base, edits: list[SingleEdit]) -> tuple[SingleEdit, Screened] | None:
        """Return the edit that passed every test or else the mend that got furthest, if any."""
        job = self._job
        samples = [step.seconds for step in job.record.steps if step.stage == "generate"]
        seconds = max(LEAST_SECONDS, _SHARE_OF_A_SAMPLE * fmean(samples or [0]))
        candidate, seconds = base.proposal.candidate, min(seconds, MOST_SECONDS, job.seconds_left)
        results = job.screen(candidate, as_variants(candidate, edits), base.failing, seconds)
        for result in results:
            if result.variant is not None:
                self._screened.add(hash(fingerprint(edits[result.variant].code)))
        # The unchanged code comes first, and so wins a tie.
        best = max(results, key=lambda result: result.progress, default=None)
        if best is None or best.variant is None:
            return None
        edit = edits[best.variant]
        return (edit, best) if best.test is None or edit.mends else None


def _as_base(entry: HistoryEntry) -> _Base | None:
    """Return an attempt as code to edit, if it is new and failed in a test that it ran to."""
    if entry.repeated or entry.waits or entry.verdict.outcome not in ("runtime", "wrong_answer"):
        return None
    results = entry.evaluation.results
    # A test has no reports if its module could not be imported, which no edit of a body changes.
    failing = [test for test, each in results.items() if each.status == "failed" and each.reports]
    if not (entry.proposal and failing):
        return None
    return _Base(entry.proposal, failing, results[failing[0]].message)


def _with_code(job: Job, proposal: Proposal, code: str) -> Proposal | None:
    """Return the proposal with edited code, which is read as a stored solution would be."""
    modules = job.discovered.problem.modules
    files = modules if job.is_fix else [part.module.file for part in proposal.patch]
    try:
        edited = propose(files, code, background=proposal.background)
    except UnusableReplyError:
        return None
    return replace(edited, candidate=replace(edited.candidate, repairs=proposal.candidate.repairs))
