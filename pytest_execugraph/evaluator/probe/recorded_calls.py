"""The arguments that a test passed to the targets, as the layers above get to know them."""

from collections.abc import Mapping
from pathlib import Path

from pytest_execugraph.base.problem import Target
from pytest_execugraph.base.runs import RecordedCall
from pytest_execugraph.evaluator.feedback import scrub
from pytest_execugraph.sandbox.protocol.run_log import ModuleLine, NodeLog


def recorded_calls(
    test: NodeLog, targets: Mapping[ModuleLine, Target], root: Path
) -> tuple[RecordedCall, ...]:
    """Return a test's first call of each target, without this machine's paths."""
    calls = []
    for line, (function, arguments) in test.arguments.items():
        scrubbed = tuple((name, scrub(text, root)) for name, text in arguments)
        calls.append(RecordedCall(targets[line], function, scrubbed))
    return tuple(calls)
