"""The part of a failed candidate that may be written on its own."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace

from pytest_execugraph.base.errors import UnusableReplyError
from pytest_execugraph.base.problem import Candidate
from pytest_execugraph.base.runs import Evaluation, Selection, TestResult
from pytest_execugraph.editing import Proposal
from pytest_execugraph.workflow.history import HistoryEntry
from pytest_execugraph.workflow.job import Job
from pytest_execugraph.workflow.rejections import rejection
from pytest_execugraph.workflow.standing import Standing


def working_part(
    job: Job, proposal: Proposal, results: Mapping[str, TestResult]
) -> HistoryEntry | None:
    """Return the targets whose own tests all pass while the others are stubs, if there are any.

    ``results`` are the proposal's own. The new evaluation has a result for every test of the
    problem, and a verdict on those that pass. Targets that a check refuses are left out.
    """
    whole = job.whole
    job.hanging.update(test for test, result in results.items() if result.timed_out)
    everything = replace(whole.visible, tests=whole.all_tests, holdouts="with")
    while True:
        results = job.observe(proposal, everything)
        standing = Standing(job.findings, whole, results, proposal.written)
        if not standing.working:
            return None
        if standing.working == proposal.written:
            break
        try:
            # Without these, tests that passed may fail, and then their targets have to go too.
            proposal = proposal.without(proposal.written - standing.working)
        except UnusableReplyError:
            return None
    # Only a full verdict accepts code. A test that passed against the stubs must still pass.
    baseline = job.findings.baseline
    if any(test in baseline and baseline[test].status == "passed" for test in standing.failing):
        return None
    passing = tuple(standing.passing)
    selection = Selection(tests=passing, must_pass=frozenset(passing), holdouts="with")

    def run_tests(candidate: Candidate) -> Evaluation:
        return rejection(job.rejected, candidate) or job.evaluator.evaluate(candidate, selection)

    evaluation = job.checks.judge(job, proposal.candidate, run_tests)
    if evaluation.refused and evaluation.refused < proposal.written:
        with suppress(UnusableReplyError):
            return working_part(job, proposal.without(evaluation.refused), results)
    if evaluation.verdict.outcome != "passed":
        return None
    return HistoryEntry(proposal, replace(evaluation, results={**results, **evaluation.results}))
