"""Runs the tests in the sandbox: once, or in as many children as it takes to finish them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from pytest_execugraph.base.failure import Failure
from pytest_execugraph.base.problem import Edit, Module, Target, joined
from pytest_execugraph.evaluator.probe.judged_run import JudgedRun, judge
from pytest_execugraph.evaluator.probe.results import NodeResult, Probe, read_probe
from pytest_execugraph.sandbox.protocol.job import SuiteOptions
from pytest_execugraph.sandbox.protocol.run_log import HiddenInput, ModuleLine, NodeLog, RunLog
from pytest_execugraph.sandbox.runner import RunRequest, Sandbox
from pytest_execugraph.source.locations import locate

# A run whose tests take less than this is worth repeating with line tracing, which slows it down.
QUICK_SECONDS = 1.0
SLOWDOWN_WHEN_TRACED = 10
_FILES_AFTER_A_CRASH = 20
_SECONDS_AFTER_A_HANG = 2.0


@dataclass
class SuiteRun:
    """What became of the project's whole suite, over all the children that ran it."""

    seconds_left: float
    # By node id, with the files and folders that could not be collected.
    results: dict[str, NodeResult] = field(default_factory=dict)
    # The tests that were collected, but had not run when the budget was spent.
    unreached: set[str] = field(default_factory=set)
    hidden: set[HiddenInput] = field(default_factory=set)
    holdouts: set[str] = field(default_factory=set)
    # If the run ended at a hang: the test or collector, and the files on its stack.
    hung: str | None = None
    stuck_in: set[str] = field(default_factory=set)


def unchanged(modules: Sequence[Module]) -> list[Edit]:
    """Return edits that change nothing, so that a probe observes those modules that exist."""
    return [Edit(each, each.original, frozenset()) for each in modules if each.original is not None]


def with_calls_watched(
    edits: Sequence[Edit], watched: Sequence[Module]
) -> tuple[list[Edit], dict[ModuleLine, Target]]:
    """Return edits that have the sandbox report calls of their own and the watched targets.

    The sandbox knows a target by its line, which an edit may have moved. So with them comes the
    target that each reported line stands for.
    """
    by_path = {edit.module.path: edit for edit in (*unchanged(watched), *edits)}
    watching, targets = [], {}
    for module in joined([*(edit.module for edit in edits), *watched]):
        if edit := by_path.get(module.path):
            found = locate(module, edit.content)
            targets.update({(module.name, line): target for line, target in found.items()})
            moved = tuple(replace(t, kind="stub", line=line) for line, t in found.items())
            watching.append(replace(edit, module=replace(module, targets=moved)))
    return watching, targets


def run_probe(sandbox: Sandbox, request: RunRequest) -> Probe:
    """Run the tests in one child, and return what became of each. The other runs use this."""
    log = sandbox.run(request)
    if log.ending == "lost":
        # Anything on the machine may have killed the server. Only twice is it the code's doing.
        log = sandbox.run(request)
    return read_probe(log, request, sandbox.root)


def run_and_judge(sandbox: Sandbox, request: RunRequest) -> JudgedRun:
    """Run the tests in one child, and say whether the run as a whole passed."""
    return judge(run_probe(sandbox, request), request.selection)


def run_to_the_end(sandbox: Sandbox, request: RunRequest) -> Iterator[Probe]:
    """Yield a probe for each child, going on in a new one after a hang or a crash.

    Each test has the whole timeout. But a stub or a function that one test hung on may hang
    dozens, so those are not waited for as long.
    """
    request = replace(request, timeout_per_test=True)
    batches = [request.selection.tests] if request.selection.tests else []
    hanging: set[object] = set()
    while batches:
        tests = batches.pop()
        selection = replace(request.selection, tests=tests)
        timeout = min(request.timeout, _SECONDS_AFTER_A_HANG) if hanging else request.timeout
        probe = run_probe(sandbox, replace(request, selection=selection, timeout=timeout))
        if probe.log.ending == "timeout":
            called = _stuck_in(probe.log.current_node)
            if timeout < request.timeout and not called & hanging:
                # This test may be merely slow, so the batch runs again with the whole timeout.
                batches.append(tests)
                hanging.clear()
                continue
            hanging |= called
        yield probe
        rest = _unfinished(tests, probe)
        if rest == tests:
            # Another child would get no further.
            causes = [result.failure for result in probe.collectors.values()]
            cause = causes[0] if causes else Failure("runtime", "pytest did not run the test.")
            yield Probe(RunLog(), dict.fromkeys(rest, NodeResult(cause)), {})
        else:
            # Small batches, or every crash would have all the other files collected again.
            batches += reversed(_in_batches(rest))


def run_suite(
    sandbox: Sandbox, request: RunRequest, options: SuiteOptions, *, until_a_hang: bool = False
) -> SuiteRun:
    """Run the project's whole suite, going on in a new child after a hang or a crash."""
    request = replace(request, timeout_per_test=True)
    run, done = SuiteRun(options.seconds), set(options.done)
    while True:
        tests = tuple(test for test in request.selection.tests if test not in done)
        selection = replace(request.selection, tests=tests)
        options = replace(options, seconds=run.seconds_left, done=sorted(done))
        probe = run_probe(sandbox, replace(request, selection=selection, suite=options))
        log, results = probe.log, probe.collectors | probe.tests
        if log.budget_left is not None:
            run.seconds_left = max(0.0, log.budget_left)
        newly_done = results.keys() - done
        if log.ending == "timeout" and log.current_node.hurried:
            # It was the budget that ran out, so the test has not failed.
            del results[log.current]
            run.seconds_left = 0.0
        elif log.ending == "timeout":
            run.seconds_left = max(0.0, run.seconds_left - request.timeout)
            if until_a_hang and log.current in newly_done:
                run.hung = log.current
                run.stuck_in = {frame.path for stack in log.stacks for frame in stack}
        run.results = results | run.results
        run.hidden |= log.hidden
        run.holdouts |= log.holdouts
        run.unreached = run.unreached.union(log.selected) - run.results.keys()
        # "" is the session itself: if that failed, so would the next one.
        if log.complete or not newly_done or "" in newly_done or run.hung:
            return run
        done |= newly_done


def _stuck_in(node: NodeLog) -> set[object]:
    """Return the stubs that a hung test called, and the innermost functions on its stack."""
    frames = node.failures[-1].traceback if node.failures else ()
    # Two, since the clock may stop in the loop or in something that the loop calls.
    return {*node.called, *((frame.path, frame.function) for frame in frames[-2:])}


def _unfinished(tests: tuple[str, ...], probe: Probe) -> tuple[str, ...]:
    """Return the tests of a batch that the child did not get to."""
    log = probe.log
    if log.complete:
        return ()
    # Once collection is over, whole files are known test by test.
    listed = log.selected if log.tests and log.selected else tests
    named = [test for test in tests if "::" in test]
    return tuple(test for test in dict.fromkeys([*listed, *named]) if test not in probe.tests)


def _in_batches(tests: tuple[str, ...]) -> list[tuple[str, ...]]:
    """Split tests into batches of a few files each."""
    file_numbers: dict[str, int] = {}
    batches: dict[int, list[str]] = {}
    for test in tests:
        number = file_numbers.setdefault(test.partition("::")[0], len(file_numbers))
        batches.setdefault(number // _FILES_AFTER_A_CRASH, []).append(test)
    return [tuple(batch) for batch in batches.values()]
