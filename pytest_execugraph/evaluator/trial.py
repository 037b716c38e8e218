"""The runs behind one verdict: the first, then a confirmation or a closer look at the failure."""

from dataclasses import replace

from pytest_execugraph.base.runs import Evaluation, TestResult
from pytest_execugraph.base.verdict import Coverage, Verdict
from pytest_execugraph.evaluator import feedback
from pytest_execugraph.evaluator.blame import only_failing_ran, sound_targets
from pytest_execugraph.evaluator.coverage import coverage_of
from pytest_execugraph.evaluator.examiner import Examiner
from pytest_execugraph.evaluator.findings import Findings
from pytest_execugraph.evaluator.judgement import Judgement
from pytest_execugraph.evaluator.listing import Listing
from pytest_execugraph.sandbox.runner import Order

_SECOND_SEED = 2
_SLOWDOWN_WHEN_TRACED = 10
_QUICK_SECONDS = 1.0
_FLAKY = "It passed in another run: the result must not depend on chance or on the order of a set."


def hold_trial(
    examiner: Examiner, order: Order, first_timeout: float, trace_above: int
) -> Evaluation:
    examiner.sandbox.prepare(_SECOND_SEED)
    first = examiner.run(replace(order, instruments=["integrity"], timeout=first_timeout))
    if first.failure:
        traced = _trace(examiner, order, first) if first.passed > trace_above else None
        return _reject(examiner, order, first, traced)
    if not first.total:
        return Evaluation(Verdict("passed"), _results(first))
    second, coverage = _confirm(examiner, order, first)
    if failure := second.failure:
        # A failure with no line in a test is the finding of a check, and no matter of chance.
        if failure.test:
            second = replace(second, failure=replace(failure, text=f"{_FLAKY}\n{failure.text}"))
        return _reject(examiner, order, second)
    verdict = Verdict("passed", first.passed, first.total, coverage=coverage)
    return Evaluation(verdict, _results(first))


def _confirm(
    examiner: Examiner, order: Order, first: Judgement
) -> tuple[Judgement, Coverage | None]:
    """A run with another hash seed. A failure counts only when nothing was being measured."""
    # What passed once has no excuse for a skip.
    passed = {test for test, each in first.findings.tests.items() if each.status == "passed"}
    selection = replace(order.selection, must_pass=order.selection.must_pass | passed)
    order = replace(order, selection=selection, hash_seed=_SECOND_SEED)
    plain = replace(order, instruments=["integrity", "equality"], timeout=2 * order.timeout)
    measured = replace(order, instruments=[*plain.instruments, "coverage"])
    quick = first.seconds < min(_QUICK_SECONDS, order.timeout / _SLOWDOWN_WHEN_TRACED)
    run = examiner.run(measured if quick else plain)
    if quick and not run.failure:
        return run, coverage_of(order.edits, run.record)
    if disturbed := _may_be_disturbed(run):
        plain = replace(plain, instruments=["integrity", "own-equality"])
    if run.failure and (quick or disturbed):
        # Either we disturbed it or it is flaky, so it has to pass twice without that.
        run = examiner.run(plain)
        run = run if run.failure else examiner.run(plain)
    if run.failure or (quick and not disturbed):
        return run, None
    traced = examiner.run(replace(order, instruments=["coverage"]))
    return run, None if traced.failure else coverage_of(order.edits, traced.record)


def _may_be_disturbed(run: Judgement) -> bool:
    """An honest ``==`` can have effects: a cache counts its reads, and a lazy value loads."""
    failures = [each for entry in run.record.tests.values() for each in entry.failures]
    return run.record.compared and bool(failures) and all(each.test for each in failures)


def _trace(examiner: Examiner, order: Order, run: Judgement) -> Findings | None:
    """The lines of each test are worth one more run if that is quick."""
    lines = sum(len(edit.lines) for edit in order.edits)
    divisible = lines > 2 or sum(len(edit.module.targets) for edit in order.edits) > 1
    comparable = run.record.complete and not run.record.holdouts
    if not (run.test and divisible and comparable and run.seconds < _QUICK_SECONDS):
        return None
    timeout = min(order.timeout, _QUICK_SECONDS * _SLOWDOWN_WHEN_TRACED)
    return examiner.run(replace(order, instruments=["lines"], timeout=timeout)).findings


def _reject(
    examiner: Examiner, order: Order, run: Judgement, traced: Findings | None = None
) -> Evaluation:
    assert run.failure
    edits, listing = order.edits, Listing(order.edits)
    if run.test in run.record.holdouts or order.selection.holdouts == "only":
        text = feedback.HOLDOUT
    else:
        suspects = only_failing_ran(edits, listing, traced, run.test) if traced and run.test else []
        started = run.test if run.test in run.record.tests else None
        text = feedback.compose(run.failure, started, listing, examiner.root, suspects)
    verdict = Verdict(run.failure.outcome, run.passed, run.total, run.test, text)
    sound = sound_targets(edits, listing, traced) if traced else frozenset()
    stuck = run.record.ending == "timeout" and run.failure.own is not None
    return Evaluation(verdict, _results(run), sound, stuck)


def _results(run: Judgement) -> dict[str, TestResult]:
    return {test: finding.result() for test, finding in run.findings.tests.items()}
