"""Explains a child that never reached its end: a hang, a crash or an exit."""

import ast
import re
import signal
from dataclasses import replace
from pathlib import Path

from pytest_execugraph.base.errors import SandboxError
from pytest_execugraph.base.failure import CodeLocation, Failure
from pytest_execugraph.evaluator.source_lookup import SourceLookup
from pytest_execugraph.sandbox.confinement.resources import PROCESSES
from pytest_execugraph.sandbox.protocol.run_log import RunLog
from pytest_execugraph.sandbox.runner import RunRequest

_ERROR_LINE = re.compile(r"(error|exception|warning): ", re.IGNORECASE)


def explain_abort(log: RunLog, request: RunRequest, root: Path) -> Failure | None:
    """Return the failure of the node in which the child ended, unless the log has one already.

    Raises ``SandboxError`` if pytest did not start, which is no test's failure.
    """
    # pytest can stop by itself after a failure, and then that failure is the reason.
    not_collected = not log.tests and any(node.failures for node in log.collectors.values())
    if (log.current_node.failures or not_collected) and (log.ending, log.status) == ("exited", 0):
        return None
    if not (log.loaded or log.tests or log.current):
        raise SandboxError(
            f"pytest did not start in the sandbox: {_start_up_error(log)}. If the project's "
            "set-up needs more than tests get, see `synth_env` and `synth_writable`."
        )
    source = SourceLookup(request.edits)
    test_file = str(root / log.current.partition("::")[0]) if log.tests else None
    in_test, in_candidate = None, list[CodeLocation]()
    # The main thread is printed last, and so has the last word.
    for stack in log.stacks:
        in_candidate = list(filter(source.is_synthesized, stack)) or in_candidate
        for frame in stack:
            # Not a lambda, which may stand in a table beside a holdout's parameters.
            if frame.path == test_file and not frame.function.startswith("<"):
                in_test = frame
    frames = _project_frames(log, root) if "project-lines" in request.instruments else ()
    if log.ending == "timeout":
        text = f"Timeout: still running after {request.timeout:g} s."
        stuck_at, advice = _stuck_at(in_candidate, source), "`--synth-timeout` sets the limit."
        return Failure("timeout", text, in_test, stuck_at, advice, traceback=frames)
    innermost = in_candidate[-1] if in_candidate else None
    return Failure("runtime", _how_it_ended(log), in_test, innermost, traceback=frames)


def _project_frames(log: RunLog, root: Path) -> tuple[CodeLocation, ...]:
    """Return the main thread's frames in the project, then those of the threads it may wait for."""
    frames = (frame for stack in reversed(log.stacks) for frame in stack)
    inside = (frame for frame in frames if Path(frame.path).is_relative_to(root))
    return tuple(frame for frame in inside if "site-packages" not in frame.path)


def _start_up_error(log: RunLog) -> str:
    """Return the last error that pytest printed. None of our hooks was there to catch it."""
    for line in reversed(log.output.splitlines()):
        if _ERROR_LINE.search(line):
            return line.removeprefix("INTERNALERROR>").strip(" .")
    return "it ran out of time" if log.ending == "timeout" else f"status {log.status}"


def _how_it_ended(log: RunLog) -> str:
    if log.ending == "crowded":
        return f"More than {PROCESSES} processes were started."
    if log.ending == "lost":
        return "The process that supervises the tests was killed."
    if log.status >= 0:
        return "The process exited before the test was over. The code must not end the process."
    try:
        name = signal.Signals(-log.status).name
    except ValueError:
        name = f"signal {-log.status}"
    return f"The process crashed with {name}."


def _stuck_at(stack: list[CodeLocation], source: SourceLookup) -> CodeLocation | None:
    """Return the loop or the recursion that goes on. Where in it the clock stopped is chance."""
    # A `while` is likelier to be endless than a `for`.
    for loops in (ast.While, (ast.For, ast.AsyncFor)):
        for frame in stack:
            for statement in source.enclosing(frame):
                if isinstance(statement, loops):
                    return replace(frame, line=statement.lineno)
    functions = [frame.function for frame in stack]
    recursive = (frame for frame in stack if functions.count(frame.function) > 1)
    return next(recursive, stack[-1] if stack else None)
