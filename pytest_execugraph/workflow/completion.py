"""Gets the most out of one reply before its attempt is judged. No model is asked."""

from pytest_execugraph.base.runs import Evaluation
from pytest_execugraph.editing import Proposal
from pytest_execugraph.workflow.evaluation import AttemptEvaluator
from pytest_execugraph.workflow.extras import with_needed_extras, with_notes
from pytest_execugraph.workflow.fixing import other_modules, stubs_and_bugs
from pytest_execugraph.workflow.fixing.named_code import within_named_code
from pytest_execugraph.workflow.fixing.reuse import fixes_of_others
from pytest_execugraph.workflow.fixing.trimming import trim
from pytest_execugraph.workflow.history import HistoryEntry
from pytest_execugraph.workflow.job import Job
from pytest_execugraph.workflow.state import ReplyText
from pytest_execugraph.workflow.widening import follow_stubs, with_revisions


class Completion:
    """Evaluates a proposal. If it fails, adds what else of the reply it turns out to need.

    Of a fix, it takes away what the tests turn out not to need.
    """

    def __init__(
        self, job: Job, evaluator: AttemptEvaluator, reply: ReplyText, *, is_last: bool
    ) -> None:
        self._job, self._evaluator, self._reply, self._is_last = job, evaluator, reply, is_last
        self._is_new = False
        self._waits = False

    def judge(self, proposal: Proposal) -> HistoryEntry:
        """Return the attempt. It is ``repeated`` if none of its programs had to be run."""
        job = self._job
        if job.is_fix:
            return self._as_attempt(*self._with_other_modules(*self._judge_fix(proposal)))
        if job.in_parts and not self._evaluator.recall(proposal.candidate):
            # Here it is the rule that code runs into stubs, so looking first saves a run.
            proposal, self._waits = follow_stubs(job, proposal, self._reply)
            evaluation = self._evaluate(proposal)
        else:
            proposal, evaluation = self._with_stubs(proposal, self._evaluate(proposal))
        fuller, evaluation = with_needed_extras(proposal, evaluation, self._evaluate)
        if fuller is not proposal:
            fuller, evaluation = self._with_stubs(fuller, evaluation)
        if evaluation.verdict.outcome in ("runtime", "wrong_answer") and not self._waits:
            fuller, evaluation = self._with_revisions(fuller, evaluation)
        return self._with_existing_code(self._as_attempt(fuller, evaluation))

    def _as_attempt(self, proposal: Proposal, evaluation: Evaluation) -> HistoryEntry:
        waits = self._waits and evaluation.verdict.outcome != "passed"
        evaluation = with_notes(proposal, evaluation)
        return HistoryEntry(proposal, evaluation, None, not self._is_new, waits)

    def _judge_fix(self, proposal: Proposal) -> tuple[Proposal, Evaluation]:
        """Evaluate a fix, with the code for each stub and each other bug that it uncovers."""
        job = self._job
        proposal = within_named_code(job.findings, proposal)
        while True:
            proposal, evaluation = with_needed_extras(*self._trimmed(proposal), self._evaluate)
            if not self._is_new or evaluation.verdict.outcome == "passed":
                break
            wider = stubs_and_bugs.with_uncovered_stubs(job, proposal, evaluation, self._reply)
            if not wider or self._evaluator.recall(wider.candidate):
                break
            proposal = wider
        return self._with_fixes_of_others(proposal, evaluation)

    def _with_other_modules(
        self, proposal: Proposal, evaluation: Evaluation
    ) -> tuple[Proposal, Evaluation]:
        """Take the reply's changes to modules without a suspect, if fewer tests fail with them."""
        job = self._job
        roll_back = job.checkpoint()
        has_failed = evaluation.verdict.outcome != "passed"
        if has_failed and other_modules.admit_redefined(job, self._reply.text):
            if wider := stubs_and_bugs.read_as_a_fix(job, proposal, self._reply):
                wider, result = self._judge_fix(wider)
                if _fails_less(result, evaluation):
                    return wider, result
            roll_back()
        return proposal, evaluation

    def _with_fixes_of_others(
        self, proposal: Proposal, evaluation: Evaluation
    ) -> tuple[Proposal, Evaluation]:
        """Add the other problems' fixes to a failed one, if fewer tests fail with them."""
        if evaluation.verdict.outcome == "passed":
            return proposal, evaluation
        wider = proposal
        for code in fixes_of_others(self._job):
            wider = stubs_and_bugs.read_as_a_fix(self._job, wider, ReplyText(code)) or wider
        if wider is not proposal:
            wider, result = self._trimmed(wider)
            if _fails_less(result, evaluation):
                return wider, result
        return proposal, evaluation

    def _trimmed(self, proposal: Proposal) -> tuple[Proposal, Evaluation]:
        """Evaluate a fix without the hunks that no test needs, or else as it is.

        Trimming comes first, so that the whole suite runs only on what is left. That may find
        tests that do need a dropped hunk, and then the trimming starts over with those.
        """
        if known := self._evaluator.recall(proposal.candidate):
            return proposal, known
        while True:
            tests = self._job.discovered.all_tests
            smaller = trim(self._job, proposal)
            evaluation = self._evaluate(smaller)
            if self._job.discovered.all_tests == tests:
                break
        if evaluation.verdict.outcome == "passed":
            return smaller, evaluation
        return proposal, self._evaluate(proposal)

    def _with_existing_code(self, attempt: HistoryEntry) -> HistoryEntry:
        """Go on as a fix if a change to existing code is at hand and helps, or if it is time.

        Such a change is in the reply, or is the fix of another problem.
        """
        job, best = self._job, self._job.history.best
        if job.in_parts or not stubs_and_bugs.may_become_a_fix(job, attempt):
            return attempt
        is_due = not self._is_last and stubs_and_bugs.has_had_its_half(job)
        has_other_fixes = job.solutions.fixes and not attempt.repeated
        if has_other_fixes or stubs_and_bugs.changes_existing_code(job, attempt, self._reply):
            roll_back = job.checkpoint()
            if not stubs_and_bugs.become_a_fix(job, attempt):
                return attempt
            assert attempt.proposal
            stubs = attempt.proposal.whole()
            if fix := stubs_and_bugs.read_as_a_fix(job, stubs, self._reply):
                fix, evaluation = self._judge_fix(fix)
            else:
                fix, evaluation = self._with_fixes_of_others(stubs, attempt.evaluation)
            if _fails_less(evaluation, attempt.evaluation):
                return self._as_attempt(fix, evaluation)
            roll_back()
        if is_due:
            is_worse = best and best.proposal and _fails_less(best.evaluation, attempt.evaluation)
            stubs_and_bugs.become_a_fix(job, best if best and is_worse else attempt)
        return attempt

    def _with_stubs(
        self, proposal: Proposal, evaluation: Evaluation
    ) -> tuple[Proposal, Evaluation]:
        if not (self._is_new and self._job.findings.may_hide_stubs(evaluation, proposal.written)):
            return proposal, evaluation
        wider, self._waits = follow_stubs(self._job, proposal, self._reply)
        if wider is proposal:
            return proposal, evaluation
        # Its code may be the same as before, in front of another background.
        return wider, self._run(wider)

    def _with_revisions(
        self, proposal: Proposal, evaluation: Evaluation
    ) -> tuple[Proposal, Evaluation]:
        """Take the reply's changes to earlier code too, if fewer tests fail with them."""
        job = self._job
        roll_back = job.checkpoint()
        if revised := with_revisions(job, proposal, self._reply):
            result = self._evaluate(revised)
            if _fails_less(result, evaluation):
                return revised, result
            roll_back()
        return proposal, evaluation

    def _evaluate(self, proposal: Proposal) -> Evaluation:
        return self._evaluator.recall(proposal.candidate) or self._run(proposal)

    def _run(self, proposal: Proposal) -> Evaluation:
        self._is_new = True
        if self._waits:
            return self._evaluator.evaluate_briefly(proposal.candidate)
        return self._evaluator.evaluate(proposal.candidate, is_last=self._is_last)


def _fails_less(this: Evaluation, that: Evaluation) -> bool:
    """Return True if the first of two evaluations passes, or has fewer failing tests."""
    these, those = (each.verdict.total - each.verdict.passed for each in (this, that))
    if this.tests_pass and not that.tests_pass:
        return True
    # A candidate that was refused before any run has no tests to count.
    return this.verdict.outcome == "passed" or 0 < these < those
