"""Decides which result each test of a problem shows in the outer session."""

from collections.abc import Iterator, Mapping, Sequence, Set
from dataclasses import replace

from pytest_execugraph.base.problem import is_fix
from pytest_execugraph.base.runs import TestResult
from pytest_execugraph.reports.model import ProblemRecord
from pytest_execugraph.reports.terminal.advice import for_stale_mark
from pytest_execugraph.session.replay.loop import Replay
from pytest_execugraph.session.trials import ProblemResult

_NOT_RUN = TestResult(status="skipped", message="the code that it needs is not written")


def fail_stale_marks(replays: Mapping[str, Replay], tests: Sequence[str]) -> dict[str, Replay]:
    """Return the replays that change after a write: plain pytest now fails these tests."""
    changed = {}
    for entry, replay in replays.items():
        for test in filter(replay.results.__contains__, tests):
            message = f"[XPASS(strict)] {for_stale_mark(test)}"
            result = TestResult(status="failed", message=message)
            replay = changed[entry] = replace(replay, results={**replay.results, test: result})
    return changed


def mended_by_write(
    baseline: Mapping[str, TestResult], passed: Mapping[str, TestResult]
) -> dict[str, Replay]:
    """Return replays for the tests that failed before a write, and passed in its recheck.

    One that is in no problem could not pass here: this process has the old code loaded.
    """
    failed = (test for test, result in baseline.items() if result.status == "failed")
    return {test: Replay({test: passed[test]}) for test in failed if test in passed}


def undo_unwritten(
    replays: Mapping[str, Replay],
    problems: Sequence[ProblemResult],
    baseline: Mapping[str, TestResult],
    passed: Set[str],
) -> dict[str, Replay]:
    """Return the replays that change after a review, where only written code makes a test pass.

    ``passed`` are the tests that pass with the files as written.
    """
    changed = {}
    for problem in (each for each in problems if each.to_write and not each.record.written):
        message = f"execugraph: the solution for {problem.record.id} was not written"
        for entry in (case.id for case in problem.discovered.needing if case.id in replays):
            results = dict(replays[entry].results)
            for test in [t for t in results if results[t].status == "passed" and t not in passed]:
                results[test] = TestResult(status="failed", message=message)
                if test in baseline and baseline[test].status != "failed":
                    results[test] = baseline[test]
            changed[entry] = replace(replays[entry], results=results)
    return changed


def plan_replays(
    problems: Sequence[ProblemResult],
    baseline: Mapping[str, TestResult],
    stranded: Mapping[str, str],
) -> tuple[dict[str, Replay], set[str]]:
    """Return the replay for each node id, and the tests that fail for an unsolved problem."""
    replays = {
        test: Replay({test: TestResult(status="failed", message=f"execugraph: {reason}")})
        for test, reason in stranded.items()
    }
    excused = set()
    for problem in problems:
        record = problem.record
        properties = (
            ("execugraph.problem", record.id),
            ("execugraph.status", record.status),
            ("execugraph.attempts", len(record.attempts)),
            ("execugraph.calls", record.calls),
            ("execugraph.seconds", record.seconds),
        )
        needing = {case.id for case in problem.discovered.needing}
        for entry, results in _results(problem, baseline):
            failed = {test for test, result in results.items() if result.status == "failed"}
            excused |= set() if problem.solved else failed
            # A test that only has to go on passing can belong to several problems.
            if entry in needing or entry not in replays or failed:
                replays[entry] = Replay(results, properties if entry in needing or failed else ())
    return replays, excused


def _results(
    problem: ProblemResult, baseline: Mapping[str, TestResult]
) -> Iterator[tuple[str, dict[str, TestResult]]]:
    """Yield each node id of a problem, with the results to show in its place."""
    discovered, record = problem.discovered, problem.record
    known = _known_results(problem, baseline)
    needing = {case.id: case for case in discovered.needing}
    shown: dict[str, dict[str, TestResult]] = {}
    for entry in discovered.all_tests:
        is_file = "::" not in entry
        inside = {t: r for t, r in known.items() if t.startswith(f"{entry}::")} if is_file else {}
        if inside or entry in known:
            shown[entry] = inside | ({entry: known[entry]} if entry in known else {})
        elif is_file and entry in needing and problem.solved:
            shown[entry] = {}  # It has turned out to hold no test.
        elif entry not in needing:
            shown[entry] = {entry: baseline.get(entry, _NOT_RUN)}
        elif needing[entry].holdout and record.status == "unsolved":
            reason = f"holdout: no candidate for {record.id} passed the visible tests"
            shown[entry] = {entry: TestResult(status="skipped", message=reason)}
        else:
            shown[entry] = {entry: _failure(record)}
    statuses = (result.status for results in shown.values() for result in results.values())
    if not problem.solved and "failed" not in statuses:
        shown[discovered.problem.tests[0]] = {discovered.problem.tests[0]: _failure(record)}
    yield from shown.items()


def _known_results(
    problem: ProblemResult, baseline: Mapping[str, TestResult]
) -> Mapping[str, TestResult]:
    """Return the final candidate's results. After a partial write, only what holds has passed.

    A bug that is not fixed shows as it does under plain pytest, which says more than a wrong guess.
    """
    if is_fix(problem.discovered.problem.modules) and problem.record.status == "unsolved":
        return {test: baseline[test] for test in problem.discovered.all_tests if test in baseline}
    results, written = problem.solution.results, problem.solution.partial
    if not (written and problem.record.written):
        return results
    # The candidate's own failure says more than the stub's would.
    failed = {t: r for t, r in results.items() if r.status == "failed"}
    return {t: r if r.status == "passed" else failed.get(t, r) for t, r in written.results.items()}


def _failure(record: ProblemRecord) -> TestResult:
    """Return a failure for a test that has no result of its own, saying why."""
    best = record.best
    if record.status == "error":
        return TestResult(status="failed", message=f"{record.id} was not judged: {record.error}")
    cause = record.error or (f"{best.outcome}: {best.feedback}" if best else "")
    if record.status == "overfit":
        cause = "the holdout run ended before this test"
    return TestResult(status="failed", message=f"{record.id} is {record.status}. {cause}")
