"""Finds the candidate's error behind a failure that shows only its effect, such as a 500.

That takes tracing, which the first run goes without. So the one test runs again, and only if there
are signs of such an error.
"""

import re
from dataclasses import replace

from pytest_execugraph.base.failure import Failure
from pytest_execugraph.base.runs import Selection
from pytest_execugraph.evaluator.probe.judged_run import JudgedRun
from pytest_execugraph.evaluator.probe.results import NodeResult
from pytest_execugraph.evaluator.run import QUICK_SECONDS, SLOWDOWN_WHEN_TRACED, run_probe
from pytest_execugraph.sandbox.runner import RunRequest, Sandbox

_SIGNS = re.compile(r"\b(?:50[0-4]|errors?|exception|failed|traceback)\b", re.IGNORECASE)
# A test that takes longer than this is not worth a second run.
_LONGEST_SECONDS = 5 * QUICK_SECONDS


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
