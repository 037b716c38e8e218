"""Applies the checks to a candidate, and turns what they found into its verdict."""

from dataclasses import replace

from pytest_execugraph.base.failure import Failure
from pytest_execugraph.base.problem import Target
from pytest_execugraph.base.runs import Evaluation, TestResult
from pytest_execugraph.base.verdict import Verdict
from pytest_execugraph.evaluator import checks, feedback
from pytest_execugraph.evaluator.caught_errors import find_caught_error
from pytest_execugraph.evaluator.checks.context import CheckContext
from pytest_execugraph.evaluator.obstacles import describe_failure, may_choose_a_server
from pytest_execugraph.evaluator.probe.fault_location import sound_targets, suspect_lines
from pytest_execugraph.evaluator.probe.judged_run import JudgedRun, judge
from pytest_execugraph.evaluator.probe.results import NodeResult, Probe
from pytest_execugraph.evaluator.run import QUICK_SECONDS, SLOWDOWN_WHEN_TRACED, run_and_judge
from pytest_execugraph.evaluator.source_lookup import SourceLookup


def reach_verdict(context: CheckContext, trace_above: int) -> Evaluation:
    """Return the candidate's verdict, with the results of the run that it rests on.

    A failure is traced for its suspect lines only if more than ``trace_above`` tests passed, and
    for an error behind it only if so many could.
    """
    selection = context.request.selection
    failure = checks.first_failure(context, run_tests=bool(selection.tests))
    run = context.run
    if failure and run:
        # A check may reject a candidate whose tests passed, and then the results must say so.
        run = run if run.failure else judge(run, selection, failure)
        return _reject(context, run, failure, trace_above)
    if failure:
        source = SourceLookup(context.request.edits)
        text = feedback.compose(failure, None, source, context.sandbox.root)
        verdict = Verdict(failure.outcome, total=len(selection.tests), feedback=text)
        result = NodeResult(failure).to_test_result()
        return Evaluation(verdict, dict.fromkeys(selection.tests, result))
    if run:
        verdict = Verdict("passed", run.passed, run.total, coverage=context.coverage)
        return Evaluation(verdict, _test_results(run))
    if selection.holdouts == "only":
        return Evaluation(Verdict("passed"))
    return Evaluation(Verdict("harness_error", feedback="There is no test to run."))


def _reject(
    context: CheckContext, run: JudgedRun, failure: Failure, trace_above: int
) -> Evaluation:
    """Return the verdict on a failed run, with feedback and with hints for the next attempt."""
    edits = context.request.edits
    source = SourceLookup(edits)
    suspects, sound = list[str](), frozenset[Target]()
    if run.test and run.passed > trace_above and (probe := _probe_lines(context, run)):
        suspects = suspect_lines(edits, source, probe, run.test)
        sound = sound_targets(edits, source, probe)
    if run.test in run.log.holdouts or context.request.selection.holdouts == "only":
        text = feedback.HOLDOUT
    else:
        started = run.test if run.test in run.log.tests else None
        may_trace = trace_above < run.total
        caught = find_caught_error(context.sandbox, context.request, run) if may_trace else None
        text = feedback.compose(failure, started, source, context.sandbox.root, suspects, caught)
    verdict = Verdict(failure.outcome, run.passed, run.total, run.test, text)
    stuck = run.log.ending == "timeout" and failure.in_candidate is not None
    unreachable = None
    if failure.cause == "connection" and failure.in_candidate and not may_choose_a_server(edits):
        unreachable = describe_failure(run.test, failure)
    loaded = None if run.log.launched_program else frozenset(run.log.executed)
    return Evaluation(verdict, _test_results(run), sound, stuck, unreachable, loaded)


def _probe_lines(context: CheckContext, run: JudgedRun) -> Probe | None:
    """Run the tests once more for the lines that each runs, if that is quick and can tell much."""
    request = context.request
    lines = sum(len(edit.lines) for edit in request.edits)
    targets = sum(len(edit.module.targets) for edit in request.edits)
    divisible = lines > 2 or targets > 1
    # A holdout's lines would tell the model about it.
    comparable = context.failed_at_once and run.log.complete and not run.log.holdouts
    if not (divisible and comparable and run.seconds < QUICK_SECONDS):
        return None
    timeout = min(request.timeout, QUICK_SECONDS * SLOWDOWN_WHEN_TRACED)
    return run_and_judge(context.sandbox, replace(request, instruments=["lines"], timeout=timeout))


def _test_results(run: Probe) -> dict[str, TestResult]:
    return {test: result.to_test_result() for test, result in run.tests.items()}
