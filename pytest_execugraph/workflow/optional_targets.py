"""Leaves as they were the targets that a solution fills and no test needs."""

from pytest_execugraph.base.errors import UnusableReplyError
from pytest_execugraph.workflow.history import HistoryEntry
from pytest_execugraph.workflow.job import Job, short_timeout
from pytest_execugraph.workflow.resolution import EVALUATOR


def without_needless_targets(job: Job, best: HistoryEntry) -> HistoryEntry:
    """Take back each target that was only reached by name, if no test needs it."""
    optional = list(job.whole.optional)
    # With a body left empty, a loop may never end.
    timeout = short_timeout(sum(each.seconds for each in best.evaluation.results.values()))
    if job.needed.intersection(optional):
        # A run for each would take too long in a large problem.
        results = job.observe(best.proposal, job.whole.visible).values()
        called = set().union(*(r.touched | r.touched_on_import for r in results))
        optional = [t for t in optional if t not in called or t not in job.needed]
    for target in optional:
        assert best.proposal
        if target not in best.proposal.written:
            continue
        try:
            smaller = best.proposal.without([target])
        except UnusableReplyError:
            continue
        if smaller.candidate.edits != best.proposal.candidate.edits:
            with job.step(EVALUATOR, "trim") as step:
                if (entry := job.evaluate(smaller, timeout)).passed:
                    fate = "stays a stub" if target.kind == "stub" else "is left out"
                    step.note = f"{target.name} {fate}: no test needs it"
                    job.record.warn(step.note)
                    best = entry
    return best
