"""Finds the error behind a failure that shows only its effect, such as a 500.

That takes tracing, which the first run goes without. So a test runs again, and only if there are
signs of such an error.
"""

import re
from collections.abc import Mapping
from dataclasses import replace

from pytest_execugraph.base.failure import Failure
from pytest_execugraph.base.runs import Selection, TestResult
from pytest_execugraph.evaluator.probe.judged_run import JudgedRun
from pytest_execugraph.evaluator.probe.project_lines import ProjectLines
from pytest_execugraph.evaluator.probe.quoted_errors import with_quoted_facts
from pytest_execugraph.evaluator.probe.results import NodeResult
from pytest_execugraph.evaluator.run import QUICK_SECONDS, SLOWDOWN_WHEN_TRACED, run_probe
from pytest_execugraph.sandbox.runner import RunRequest, Sandbox

_SIGNS = re.compile(r"\b(?:50[0-4]|errors?|exception|failed|traceback)\b", re.IGNORECASE)
# A test that takes longer than this is not worth a second run.
_LONGEST_SECONDS = 5 * QUICK_SECONDS
_SERVER_ERROR = re.compile(r"\b50[0-4]\b|server error|JSONDecodeError", re.IGNORECASE)
_MOST_TESTS = 20


def find_caught_error(sandbox: Sandbox, request: RunRequest, run: JudgedRun) -> Failure | None:
    """Return the error in synthesized lines that other code kept from the first failing test."""
    test = run.test
    if test is None or test not in run.log.tests or not run.log.complete:
        return None
    result = run.tests[test]
    if result.log.seconds > _LONGEST_SECONDS or not _shows_signs(result):
        return None
    alone = Selection(tests=(test,))
    timeout = min(request.timeout, QUICK_SECONDS * SLOWDOWN_WHEN_TRACED)
    again = replace(request, selection=alone, instruments=["caught-errors"], timeout=timeout)
    node = run_probe(sandbox, again).log.tests.get(test)
    return node.caught if node else None


def with_caught_errors(
    sandbox: Sandbox, request: RunRequest, results: Mapping[str, TestResult]
) -> dict[str, TestResult]:
    """Return the failures that hid an error in the project's code, each with that error added."""
    tests = [test for test, result in results.items() if _may_hide_an_error(result)][:_MOST_TESTS]
    if not tests:
        return {}
    again = replace(
        request,
        edits=[replace(edit, lines=frozenset()) for edit in request.edits],
        selection=replace(request.selection, tests=tuple(tests)),
        instruments=["caught-errors", "project-lines"],
        timeout=min(request.timeout, QUICK_SECONDS * SLOWDOWN_WHEN_TRACED),
        timeout_per_test=True,
    )
    probe = run_probe(sandbox, again)
    lines, found = ProjectLines(probe, sandbox.root), {}
    for test in filter(probe.log.tests.__contains__, tests):
        if caught := probe.log.tests[test].caught:
            result = results[test]
            found[test] = replace(
                result,
                message=f"{result.message}\nBefore that, the code raised {caught.text}",
                error=with_quoted_facts(caught.error, caught.text),
                traceback=(*result.traceback, *lines.from_root(caught.traceback)),
                obstacle=lines.obstacle_in(test, NodeResult(caught)),
            )
    return found


def _may_hide_an_error(result: TestResult) -> bool:
    """Return True if a test ran the project's code, and failed on the likes of a 500."""
    if result.status != "failed" or result.obstacle or result.seconds > _LONGEST_SECONDS:
        return False
    return bool(result.lines and _SERVER_ERROR.search(result.message)) and not result.timed_out


def _shows_signs(result: NodeResult) -> bool:
    """Return True if a test failed outside the candidate, in a way that suggests an error in it."""
    failure = result.failure
    if failure is None or failure.in_candidate or not failure.error.type_name:
        return False
    if failure.outcome == "runtime":
        return True  # as when a test reads the JSON of an error page
    texts = [failure.text.partition(":")[2]]
    texts += failure.in_test.variables.values() if failure.in_test else ()
    for report in result.log.reports:
        texts += (content for _, content in report.get("sections", ()))
    return failure.outcome == "wrong_answer" and any(map(_SIGNS.search, texts))
