"""One problem from start to end: the store, its parts, the holdout tests and the record."""

import time
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path

from pytest_execugraph.base.errors import SandboxError
from pytest_execugraph.base.problem import Candidate, Target
from pytest_execugraph.base.runs import Evaluation, TestResult
from pytest_execugraph.base.verdict import Verdict
from pytest_execugraph.editing import Proposal, diff
from pytest_execugraph.reports.model import GapRecord, Tally
from pytest_execugraph.source.hardcoding import hardcoded_functions
from pytest_execugraph.store import Storage
from pytest_execugraph.workflow.fixing.outcome import changed_targets, warnings_on
from pytest_execugraph.workflow.fixing.reuse import fixes_of_others, read_stored_fix
from pytest_execugraph.workflow.fixing.stubs_and_bugs import as_stubs_again
from pytest_execugraph.workflow.fixing.trimming import fails_again, trimmed
from pytest_execugraph.workflow.history import HistoryEntry
from pytest_execugraph.workflow.job import Job
from pytest_execugraph.workflow.optional_targets import without_needless_targets
from pytest_execugraph.workflow.partial import working_part
from pytest_execugraph.workflow.problem_store import ProblemStore
from pytest_execugraph.workflow.resolution import EVALUATOR
from pytest_execugraph.workflow.shared_solutions import SolvedCode
from pytest_execugraph.workflow.state import ReplyText
from pytest_execugraph.workflow.widening import follow_stubs

_DOES_NOT_FAIL = (
    "not tried: its tests pass when they run again with nothing changed, so any change would seem"
    " to fix them. They depend on chance, or on what other tests leave behind"
)


@dataclass(frozen=True)
class Solution:
    """The final candidate, solved or not, and how each test fared against it.

    ``kept_at`` is the file in which one that is no solution was left for the user. ``partial`` is
    then the part of it that works, if any does. ``shared`` is what other problems may build on.
    ``is_fix`` is True for a solution that may change existing code.
    """

    candidate: Candidate | None = None
    results: Mapping[str, TestResult] = field(default_factory=dict)
    kept_at: Path | None = None
    partial: "Solution | None" = None
    shared: SolvedCode | None = None
    is_fix: bool = False


class Solver:
    """Fills in ``job.record``. If an outage escapes, its status stays ``error``."""

    def __init__(self, job: Job, store: Storage, root: Path) -> None:
        self._job, self._root = job, root
        self._store = ProblemStore(job, store)
        self._record = job.record

    def solve(self, *, out_of_time: bool = False) -> Solution:
        """Reuse a stored solution or, unless the run is ``out_of_time``, synthesize one."""
        record = self._record
        try:
            if not fails_again(self._job):
                record.status, record.error = "unsolved", _DOES_NOT_FAIL
                return Solution()
            if solution := self._reuse() or self._reuse_fix():
                return solution
            if not out_of_time:
                return self._synthesize()
            record.status = "unsolved"
            record.error = "not tried: synth_run_budget was used up before its turn"
            return Solution()
        finally:
            record.seconds = round(self._job.seconds_spent, 3)
            record.attempts = [entry.as_record() for entry in self._job.entries]
            record.fix = self._job.is_fix
            if not record.fix:
                record.targets = _names(self._job.whole.problem.targets)
            elif record.status != "solved":
                record.targets = _names(self._job.discovered.problem.targets)

    def _reuse(self) -> Solution | None:
        """Return the stored solution, if there is one and it still passes every test."""
        job = self._job
        roll_back = job.checkpoint()
        if job.is_fix or not (proposal := self._store.load(self._store.key)):
            return None
        with job.step(EVALUATOR, "reuse") as step:
            entry = self._evaluate_stored(proposal, self._store.key)
            holdout = self._holdout(entry) if entry else None
            if not (entry and entry.passed) or (holdout and holdout.verdict.outcome != "passed"):
                step.note = "the stored solution no longer passes"
                roll_back()
                return None
        self._record.reused = True
        job.history.add(entry)
        return self._conclude(entry, holdout)

    def _reuse_fix(self) -> Solution | None:
        """Return the stored fix or another problem's, if there is one that passes every test."""
        job = self._job
        if not job.settings.fixes:
            return None
        roll_back, stored = job.checkpoint(), self._store.read(self._store.fix_key)
        for code in dict.fromkeys(filter(None, [stored, *fixes_of_others(job)])):
            proposal = read_stored_fix(job, code)
            if proposal and (solution := self._try_fix(proposal, is_stored=code == stored)):
                return solution
            roll_back()
        return None

    def _try_fix(self, proposal: Proposal, *, is_stored: bool) -> Solution | None:
        """Conclude with a fix that exists already, if it passes the holdout tests too."""
        job, origin = self._job, "the stored fix" if is_stored else "another problem's fix"
        with job.step(EVALUATOR, "reuse") as step:
            entry = job.evaluate(proposal, None if is_stored else job.short_timeout)
            holdout = self._holdout(entry)
            passes = entry.passed and not (holdout and holdout.verdict.outcome != "passed")
            step.note = f"{origin} {'passes' if passes else 'does not pass'}"
        if not passes:
            return None
        self._record.reused = is_stored
        job.history.add(entry)
        # Another problem may have needed more than this one does.
        if not is_stored and (smaller := trimmed(job, entry)) is not entry:
            entry, holdout = smaller, self._holdout(smaller)
        return self._conclude(entry, holdout)

    def _evaluate_stored(self, stored: tuple[Proposal, str], key: str) -> HistoryEntry | None:
        """Judge stored code, with what it has for the further stubs that it runs into."""
        job, (proposal, code) = self._job, stored
        entry = job.evaluate(proposal)
        if not job.findings.may_hide_stubs(entry.evaluation, proposal.written):
            return entry
        wider, _ = follow_stubs(job, proposal, ReplyText(code))
        if wider is proposal:
            return entry
        job.discovered = job.whole
        # The docstrings of those stubs count too.
        return job.evaluate(wider.whole()) if self._store.read(key) else None

    def _synthesize(self) -> Solution:
        from pytest_execugraph.workflow.parts import PartSolver

        job = self._job
        job.started = time.monotonic()  # That import is not this problem's time.
        try:
            best = PartSolver(job, self._head_start(), self._store.save_draft).solve()
        except KeyboardInterrupt:
            # Safe without the holdout tests, since stored code is always judged again.
            if (solution := job.history.solution) and solution.proposal and job.is_fix:
                self._store.save_fix(solution.proposal)
            elif solution and solution.proposal:
                is_whole = job.discovered.visible == job.whole.visible
                key = self._store.key if is_whole else self._store.draft_key
                self._store.save(solution.proposal.whole().candidate, key)
            raise
        if best is None or best.candidate is None:
            self._record.status = "unsolved"
            return Solution()
        if job.is_fix and best.passed:
            best = trimmed(job, best)
            best = as_stubs_again(job, best) or best
        if not job.is_fix:
            job.discovered = job.whole
            best = without_needless_targets(job, best) if best.passed else best
        return self._conclude(best, self._holdout(best))

    def _head_start(self) -> Proposal | None:
        """Return what an earlier run or another problem has written for these targets."""
        job, key = self._job, self._store.draft_key
        if job.is_fix:
            return None
        if stored := self._store.load(key):
            with job.step(EVALUATOR, "resume") as step:
                step.note, self._store.has_draft = "going on from an earlier run", True
                if entry := self._evaluate_stored(stored, key):
                    return entry.proposal
        return job.solutions.code_for(job.whole.problem.targets)

    def _holdout(self, entry: HistoryEntry) -> Evaluation | None:
        """Run the holdout tests, if there are any and the visible ones have passed."""
        selection = self._job.whole.holdout
        if not (selection and entry.passed and entry.candidate):
            return None
        self._job.status("holdout tests")
        evaluation = self._job.evaluator.evaluate(entry.candidate, selection)
        if evaluation.verdict.outcome == "harness_error":
            raise SandboxError(f"the holdout tests could not run: {evaluation.verdict.feedback}")
        return evaluation

    def _conclude(self, best: HistoryEntry, holdout: Evaluation | None) -> Solution:
        """Enter the final candidate in the record and the store."""
        record, candidate = self._record, best.candidate
        assert candidate is not None
        results = dict(best.evaluation.results)
        record.code = candidate.code
        record.status = "solved" if best.passed else "unsolved"
        if holdout:
            results |= holdout.results
            record.holdout = Tally(passed=holdout.verdict.passed, total=holdout.verdict.total)
            record.status = "solved" if holdout.verdict.outcome == "passed" else "overfit"
        self._enter_coverage(best.verdict)
        if best.passed and self._job.is_fix:
            record.warn(*warnings_on(self._job, candidate))
        elif best.passed:
            for name in hardcoded_functions(candidate.code, self._job.context.test_literals):
                record.warn(f"{name} only looks up the tests' own values; add a holdout test")
        assert best.proposal
        if record.status == "solved" and self._job.is_fix:
            return self._accept_fix(best.proposal, results)
        if record.status == "solved":
            self._store.save(candidate, self._store.key)
            return self._accept(best.proposal, results)
        kept_at = self._store.keep_unsolved(candidate)
        if self._job.as_stubs:
            # No bug was fixed, so what is left is a problem with stubs, and some of those may work.
            self._job.whole, best = self._job.as_stubs
            self._job.discovered = self._job.whole
        # Half a fix would only be another bug.
        partial = None if self._job.is_fix else self._find_partial(best)
        if self._store.has_draft and not partial:
            # The next run would only come to the same end.
            self._store.save(Candidate("", ()), self._store.draft_key)
        return Solution(candidate, results, kept_at, partial, partial.shared if partial else None)

    def _find_partial(self, best: HistoryEntry) -> Solution | None:
        """Return the targets of a failed candidate that work, and store them for the next run."""
        job, record = self._job, self._record
        if not (best.proposal and len(job.whole.problem.targets) > 1 and best.verdict.passed):
            return None
        job.status("looking for targets that work")
        if not (found := working_part(job, best.proposal, best.evaluation.results)):
            return None
        proposal, evaluation = found.proposal, found.evaluation
        assert proposal
        self._store.save_draft(proposal)
        partial = self._accept(proposal, evaluation.results)
        if not job.settings.partial:
            record.diff = ""
        else:
            self._enter_coverage(evaluation.verdict)
        return partial

    def _enter_coverage(self, verdict: Verdict) -> None:
        if coverage := verdict.coverage:
            self._record.coverage = coverage.percent
            self._record.gaps = [GapRecord(**asdict(gap)) for gap in coverage.gaps]

    def _accept(self, proposal: Proposal, results: Mapping[str, TestResult]) -> Solution:
        """Enter code that has passed its tests in the record."""
        edits = proposal.candidate.edits
        solved = [t for t in self._job.whole.problem.targets if t in proposal.written]
        self._record.solved_targets = _names(solved)
        self._record.diff = "".join(diff(edit, self._root) for edit in edits)
        targets = tuple(target for edit in edits for target in edit.module.targets)
        shared = SolvedCode(targets, tuple(solved), proposal.candidate.code)
        return Solution(proposal.candidate, results, shared=shared)

    def _accept_fix(self, proposal: Proposal, results: Mapping[str, TestResult]) -> Solution:
        """Enter a fix that has passed its tests in the record and the store."""
        record, candidate = self._record, proposal.candidate
        record.targets = record.solved_targets = changed_targets(candidate)
        record.diff = "".join(diff(edit, self._root) for edit in candidate.edits)
        shared = SolvedCode((), (), self._store.save_fix(proposal), tuple(record.targets))
        return Solution(candidate, results, shared=shared, is_fix=True)


def _names(targets: Sequence[Target]) -> list[str]:
    return [f"{target.module}:{target.name}" for target in targets]
