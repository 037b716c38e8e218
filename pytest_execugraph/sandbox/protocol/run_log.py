"""Reads the events that a child wrote into one log of the run."""

import json
import os
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

from pydantic import TypeAdapter

from pytest_execugraph.base.errors import SandboxError
from pytest_execugraph.base.failure import CodeLocation, Failure
from pytest_execugraph.base.limits import OUTPUT_BYTES
from pytest_execugraph.base.verdict import TraceEvent
from pytest_execugraph.sandbox.protocol.blocks import BlockTable, raised_flags
from pytest_execugraph.sandbox.protocol.events import Remark
from pytest_execugraph.sandbox.protocol.inputs import Answers, Calls
from pytest_execugraph.sandbox.protocol.job import ChildJob, ScratchFolder
from pytest_execugraph.sandbox.protocol.screening import Screened
from pytest_execugraph.sandbox.protocol.stack_dumps import read_stacks

ModuleLine = tuple[str, int]
"""A module's name, and a line in it."""

# The fields of an event that may quote a secret, and the keys in them that must stay as they are.
_REDACTED_FIELDS = {"arguments", "failure", "report", "result", "step"}
_IDENTIFIERS = ("nodeid", "test", "path", "module", "function", "outcome", "cause", "when")
_read_failure = TypeAdapter(Failure).validate_python
_read_answers = TypeAdapter(Answers).validate_python
_read_step = TypeAdapter(TraceEvent).validate_python


@dataclass(frozen=True)
class HiddenInput:
    """A withheld variable or a masked file that was read."""

    kind: Literal["variable", "file"]
    name: str
    by_candidate: bool


@dataclass(frozen=True)
class EnvironmentScan:
    """Code read the whole environment while the variables in ``names`` were withheld.

    ``files`` are the project's modules that were loaded then. ``prefixes`` are the reader's local
    strings that look like the start of a variable's name.
    """

    names: list[str]
    files: list[str]
    prefixes: list[str]
    by_candidate: bool


@dataclass
class NodeLog:
    """What the child told of one test, or of one file or folder while it was collected."""

    failures: list[Failure] = field(default_factory=list)
    reports: list[Mapping[str, Any]] = field(default_factory=list)
    passed_phases: set[str] = field(default_factory=set)
    # The reason for a skip or an xfail.
    skip: str | None = None
    remark: Remark | None = None
    finished: bool = False
    # The time in all phases, and in the call phase alone.
    seconds: float = 0.0
    call_seconds: float = 0.0
    # The test had only what was left of a suite's budget, which was less than the timeout.
    hurried: bool = False
    # The first line of each target that it called, and every line that it ran.
    called: set[ModuleLine] = field(default_factory=set)
    lines: set[ModuleLine] = field(default_factory=set)
    # The numbers of the project's blocks that it ran.
    blocks: set[int] = field(default_factory=set)
    # Those of the `called` that came first in the test's own body, and not in a fixture.
    called_in_body: set[ModuleLine] = field(default_factory=set)
    # For each target, the function that it entered first, and that call's arguments.
    arguments: dict[ModuleLine, tuple[str, tuple[tuple[str, str], ...]]] = field(
        default_factory=dict
    )
    # The last error in synthesized lines that other code kept from the test.
    caught: Failure | None = None
    hidden: set[HiddenInput] = field(default_factory=set)
    scans: list[EnvironmentScan] = field(default_factory=list)


@dataclass(frozen=True)
class ModuleCoverage:
    """One module's coverage. ``branches`` gives a line, its exits, and how many were taken."""

    statements: list[int]
    missing: list[int]
    branches: list[tuple[int, int, int]]


@dataclass
class RunLog:
    """Everything that one child told, and how it ended."""

    # "exited", "timeout", "crowded" (too many processes) or "lost" (its server was killed).
    ending: str = "exited"
    status: int = 0
    # The end of what it printed.
    output: str = ""
    # The stacks of a hang or a crash, each from the outermost call inwards.
    stacks: list[list[CodeLocation]] = field(default_factory=list)
    # pytest's loop over the tests came to its end.
    complete: bool = False
    # The node ids that were to run, known once collection has ended, and the holdouts of those.
    selected: list[str] = field(default_factory=list)
    holdouts: set[str] = field(default_factory=set)
    # By node id. Among the collectors, "" is the whole session.
    tests: dict[str, NodeLog] = field(default_factory=dict)
    collectors: dict[str, NodeLog] = field(default_factory=dict)
    # The test or collector that was last at work.
    current: str = ""
    # The job's modules whose files were opened, and those whose import failed.
    loaded: set[str] = field(default_factory=set)
    import_failures: dict[str, Failure] = field(default_factory=dict)
    # The paths of the project's files that ran.
    executed: set[str] = field(default_factory=set)
    # The lines in each of the project's blocks, and the blocks that ran while modules loaded.
    blocks: BlockTable = field(default_factory=BlockTable)
    blocks_on_import: set[int] = field(default_factory=set)
    launched_program: bool = False
    found_wildcard: bool = False
    # The seconds that are left of a suite's budget.
    budget_left: float | None = None
    coverage: dict[str, ModuleCoverage] | None = None
    trace: list[TraceEvent] = field(default_factory=list)
    screened: list[Screened] = field(default_factory=list)
    # If a command ran in the place of pytest: its exit status, or why it could not start.
    command_status: int | None = None
    command_error: str | None = None
    # The tests' own calls of the new code, and what it answered to made-up ones.
    inputs: list[Calls] = field(default_factory=list)
    answers: list[Answers] = field(default_factory=list)

    @property
    def current_node(self) -> NodeLog:
        return self.tests.get(self.current) or self.collectors.setdefault(self.current, NodeLog())

    @property
    def nodes(self) -> list[NodeLog]:
        return [*self.collectors.values(), *self.tests.values()]

    @property
    def hidden(self) -> set[HiddenInput]:
        return set().union(*(node.hidden for node in self.nodes))


def read_run_log(
    folder: ScratchFolder, job: ChildJob, ending: str, status: int, redact: Callable[[str], str]
) -> RunLog:
    """Return the log of a child that has ended.

    Its paths are the project's own and not the mirror's, and its texts have been through
    ``redact``. Raises ``SandboxError`` if the child never got as far as confining itself.
    """
    with folder.output.open("rb") as file:
        file.seek(max(0, file.seek(0, os.SEEK_END) - 4 * OUTPUT_BYTES))
        output = file.read().decode(errors="replace")
    log = RunLog(ending, status, redact(output.replace(job.mirror, "")), read_stacks(output, job))
    confined = timed_out = False
    for event in _read_events(folder, job.mirror):
        timed_out = timed_out or event["event"] == "timeout"
        # What follows a timeout is the teardown, which still tells what the test had run.
        if timed_out and event["event"] not in ("ran", "instrumented"):
            continue
        confined = confined or event["event"] == "confined"
        for key in _REDACTED_FIELDS.intersection(event):
            event[key] = _redacted(event[key], redact)
        _add_event(event, log)
    if "project-lines" in job.instruments and folder.block_tally.exists():
        left = raised_flags(folder.block_flags.read_bytes(), folder.block_tally.stat().st_size)
        in_a_test = log.current in log.tests and not log.current_node.finished
        _add_event({"event": "ran", "blocks": left, "on_import": not in_a_test}, log)
    if not confined:
        cause = output.strip().rpartition("\n")[2] or f"it ended with status {status}"
        raise SandboxError(
            f"A child process could not be confined at level {job.rules.level}: {cause}. "
            "Check `synth_memory` and `synth_writable`, or try `synth_sandbox = landlock`."
        )
    return log


def _read_events(folder: ScratchFolder, mirror: str) -> Iterator[dict[str, Any]]:
    """Yield each event, with the mirror's folder taken off the front of every path."""
    prefix = json.dumps(mirror)[1:-1].encode()
    with folder.events.open("rb") as lines:
        for line in lines:
            try:
                event = json.loads(line.replace(prefix, b""))
            except ValueError:
                # A child that is killed leaves half a line.
                continue
            if isinstance(event, dict) and "event" in event:
                yield event


def _redacted(value: Any, redact: Callable[[str], str]) -> Any:
    """Return a JSON value with its texts redacted, but for those that identify something."""
    if isinstance(value, str):
        return redact(value)
    if isinstance(value, list):
        return [_redacted(each, redact) for each in value]
    if isinstance(value, dict):
        return {k: v if k in _IDENTIFIERS else _redacted(v, redact) for k, v in value.items()}
    return value


def _add_event(event: dict[str, Any], log: RunLog) -> None:
    """Enter one event in the log. Most concern the test or collector that is at work."""
    match event:
        case {"event": "collecting", "id": node}:
            log.current = node
        case {"event": "selected", "tests": tests, "holdouts": holdouts}:
            log.selected, log.holdouts, log.current = tests, set(holdouts), ""
        case {"event": "begin", "id": node}:
            log.current = node
            log.tests.setdefault(node, NodeLog()).hurried = event["hurried"]
        case {"event": "report"}:
            _add_report(event, log.current_node)
        case {"event": "failure", "failure": failure}:
            log.current_node.failures.append(_read_failure(failure))
        case {"event": "finish"}:
            log.current_node.finished = True
        case {"event": "called", "module": module, "line": line}:
            running = log.current_node
            running.called.add((module, line))
            if "setup" in running.passed_phases and not running.call_seconds:
                running.called_in_body.add((module, line))
        case {"event": "arguments", "module": module, "line": line, "arguments": arguments}:
            call = event["function"], tuple((name, text) for name, text in arguments)
            log.current_node.arguments.setdefault((module, line), call)
        case {"event": "caught", "failure": failure}:
            log.current_node.caught = log.current_node.caught or _read_failure(failure)
        case {"event": "lines", "id": node, "module": module, "lines": lines}:
            log.tests[node].lines.update((module, line) for line in lines)
        case {"event": "instrumented", **fields}:
            log.blocks.add(**fields)
        case {"event": "ran", "blocks": blocks, "on_import": on_import}:
            (log.blocks_on_import if on_import else log.current_node.blocks).update(blocks)
        case {"event": "importing", "module": module}:
            # Only the last try at an import counts.
            log.loaded.add(module)
            log.import_failures.pop(module, None)
        case {"event": "import failed", "module": module, "failure": failure}:
            log.import_failures[module] = _read_failure(failure)
        case {"event": "opened", "module": module}:
            log.loaded.add(module)
        case {"event": "executed", "path": path}:
            log.executed.add(path)
        case {"event": "launched"}:
            log.launched_program = True
        case {"event": "hidden", **fields}:
            log.current_node.hidden.add(HiddenInput(**fields))
        case {"event": "scanned", **fields}:
            log.current_node.scans.append(EnvironmentScan(**fields))
        case {"event": "budget", "left": left}:
            log.budget_left = left
        case {"event": "wildcard"}:
            log.found_wildcard = True
        case {"event": "coverage", "modules": modules}:
            log.coverage = {name: ModuleCoverage(*data) for name, data in modules.items()}
        case {"event": "step", "step": step}:
            log.trace.append(_read_step(step))
        case {"event": "screened", "result": result}:
            log.screened.append(Screened(**result))
        case {"event": "not started", "cause": cause}:
            log.command_error = cause
        case {"event": "command ended", "status": status}:
            log.command_status = status
        case {"event": "input", "result": calls}:
            log.inputs.append(Calls(**calls))
        case {"event": "answers", "result": answers}:
            log.answers.append(_read_answers(answers))
        case {"event": "end"}:
            log.complete = True


def _add_report(event: dict[str, Any], node: NodeLog) -> None:
    """Enter one of pytest's reports. A subtest's says nothing about the phases of its test."""
    report = event["report"]
    node.reports.append(report)
    # JSON has no tuples, and pytest insists on them.
    for key in ("location", "longrepr"):
        if isinstance(report.get(key), list):
            report[key] = tuple(report[key])
    for key in report.keys() & {"sections", "user_properties"}:
        report[key] = [tuple(pair) for pair in report[key] if isinstance(pair, list)]
    if event["subtest"]:
        return
    phase, seconds = report.get("when", "collect"), report.get("duration", 0.0)
    node.remark = event["remark"] or node.remark
    node.seconds += seconds
    node.call_seconds += seconds if phase == "call" else 0.0
    if report["outcome"] == "passed":
        node.passed_phases.add(phase)
    elif report["outcome"] == "skipped":
        reason = report["longrepr"][2] if isinstance(report["longrepr"], tuple) else None
        node.skip = reason or f"XFailed: {report.get('wasxfail', '')}"
