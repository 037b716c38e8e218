"""A child from start to end: confine, assemble the plugins that the job needs, run pytest."""

import math
import os
import sys
import tempfile
import traceback
from pathlib import Path
from typing import NoReturn

import pytest

from pytest_execugraph.sandbox.child import mirror_imports
from pytest_execugraph.sandbox.child.command import run_command
from pytest_execugraph.sandbox.child.failures.explainer import FailureExplainer
from pytest_execugraph.sandbox.child.failures.violations import ViolationWatcher
from pytest_execugraph.sandbox.child.inputs.recorder import InputRecorder
from pytest_execugraph.sandbox.child.inputs.runner import InputRunner
from pytest_execugraph.sandbox.child.instruments import hidden_inputs, import_hooks
from pytest_execugraph.sandbox.child.instruments.arguments import ArgumentRecorder
from pytest_execugraph.sandbox.child.instruments.call_attribution import CallAttribution
from pytest_execugraph.sandbox.child.instruments.call_tracking import CallTracker
from pytest_execugraph.sandbox.child.instruments.caught_errors import CaughtErrorTracer
from pytest_execugraph.sandbox.child.instruments.integrity import IntegrityGuard
from pytest_execugraph.sandbox.child.instruments.line_coverage import CoverageRecorder
from pytest_execugraph.sandbox.child.instruments.project_lines import ProjectLineRecorder
from pytest_execugraph.sandbox.child.instruments.tracing import LineTracer
from pytest_execugraph.sandbox.child.instruments.wildcards import WildcardDetector
from pytest_execugraph.sandbox.child.origins import CodeOrigins
from pytest_execugraph.sandbox.child.running.mutant_screening import MutantScreener
from pytest_execugraph.sandbox.child.running.options import OptionOverrides, command_line
from pytest_execugraph.sandbox.child.running.reporter import EventReporter
from pytest_execugraph.sandbox.child.running.screening import Screener
from pytest_execugraph.sandbox.child.running.selection import JobSelector
from pytest_execugraph.sandbox.child.running.timeouts import TimeoutHandler
from pytest_execugraph.sandbox.child.running.whole_suite import SuiteSelector
from pytest_execugraph.sandbox.confinement.enforce import enforce
from pytest_execugraph.sandbox.processes.deadline import START_UP_SECONDS
from pytest_execugraph.sandbox.protocol.events import EventWriter
from pytest_execugraph.sandbox.protocol.job import ChildJob, ScratchFolder


def main(path: str) -> NoReturn:
    """Run the job in the scratch folder at ``path``, then end the process."""
    leave = os._exit  # bound now, since a test may replace it
    # From here on the project's files are imported, with a candidate standing in for some.
    sys.dont_write_bytecode = True
    try:
        folder = ScratchFolder(Path(path))
        output = _redirect_output(folder)
        job, events = ChildJob.load(folder), EventWriter(folder)
        # The processor limit is a backstop for the deadline, and never the first to fire.
        tests = math.inf if job.suite else len(job.tests) + 2
        enforce(job.rules, folder, (job.timeout + START_UP_SECONDS) * tests)
        _enter_project(job, folder)
        events.send("confined")
        if job.command:
            run_command(job.command, job.timeout, events)
        else:
            _run_pytest(job, folder, events, output)
    except BaseException:
        traceback.print_exc()
    finally:
        # Not a normal exit, which would wait for any thread that a test left running.
        leave(0)


def _redirect_output(folder: ScratchFolder) -> int:
    """Send all output to the folder's file, and return that file's descriptor."""
    nothing = os.open(os.devnull, os.O_RDONLY)
    output = os.open(folder.output, os.O_WRONLY | os.O_APPEND)
    os.dup2(nothing, 0)
    os.dup2(output, 1)
    os.dup2(output, 2)
    os.close(nothing)
    return output


def _enter_project(job: ChildJob, folder: ScratchFolder) -> None:
    """Take on the user's working folder and import path."""
    os.chdir(job.directory)
    tempfile.tempdir = None
    sys.path[:] = dict.fromkeys([*job.sys_path, *sys.path])
    inherited = filter(None, [os.environ.get("PYTHONPATH")])
    os.environ["PYTHONPATH"] = os.pathsep.join([str(folder.site), *inherited])
    if job.mirror:
        mirror_imports.move_into(job.mirror, job.root)


def _run_pytest(job: ChildJob, folder: ScratchFolder, events: EventWriter, output: int) -> None:
    origins = CodeOrigins(job)
    timeouts = TimeoutHandler(output, origins, events)
    suite = job.suite
    selector = SuiteSelector(job, suite, folder, events) if suite else JobSelector(job, folder)
    violations = ViolationWatcher(job, origins, events)
    explainer = FailureExplainer(job, origins, violations)
    reporter = EventReporter(job, events, selector, explainer)
    instruments = _instruments(job, origins, events)
    if "caught-errors" in job.instruments:
        instruments.append(CaughtErrorTracer(origins, events, explainer))
    if "project-lines" in job.instruments:
        instruments.append(ProjectLineRecorder(folder, origins, events))
    if {"coverage", "lines"} & set(job.instruments):
        instruments.append(CoverageRecorder(job, folder, events, selector))
    if job.screen:
        screener = Screener if job.screen.failing else MutantScreener
        instruments.append(screener(job, job.screen, origins, events, selector, reporter))
    if "inputs" in job.instruments:
        instruments.append(InputRecorder(origins, events, selector))
    if job.inputs:
        instruments.append(InputRunner(job.inputs, origins, events, selector))
    import_hooks.forget_preloaded(job, origins)
    import_hooks.wrap_imports(origins, reporter.importing)
    import_hooks.report_use(origins, events)
    hidden_inputs.watch(job, origins, events)
    violations.watch()
    arguments = [*command_line(job, folder), *map(str, selector.files)]
    sys.argv = ["pytest", *arguments]
    plugins = [reporter, OptionOverrides(folder), selector, violations, timeouts, *instruments]
    pytest.main(arguments, plugins)
    sys.stderr.flush()


def _instruments(job: ChildJob, origins: CodeOrigins, events: EventWriter) -> list[object]:
    """Install the instruments that the job asks for, and return their pytest plugins."""
    plugins: list[object] = []
    if "calls" in job.instruments:
        recorder = ArgumentRecorder(origins, events)
        tracker = CallTracker(events, recorder.record)
        plugins += [recorder, CallAttribution(tracker)]
        import_hooks.rewrite_on_compile(origins, tracker.rewrite)
    elif {"wildcards", "own-wildcards"} & set(job.instruments):
        detector = WildcardDetector(origins, events, wide="wildcards" in job.instruments)
        plugins.append(detector)
        import_hooks.rewrite_on_compile(origins, detector.rewrite)
    elif "trace" in job.instruments:
        plugins.append(LineTracer(job, origins, events))
    if "integrity" in job.instruments:
        plugins.append(IntegrityGuard(origins, events))
    return plugins
