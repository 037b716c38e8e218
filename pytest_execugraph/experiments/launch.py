"""Runs `pytest --synthesize` in a process of its own, and leaves the project as it was."""

import json
import os
import subprocess
import sys
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory

from pytest_execugraph.base.errors import OutageError, UsageError
from pytest_execugraph.experiments import launch_plugin
from pytest_execugraph.reports import files
from pytest_execugraph.reports.model import Report

_EXIT_INTERRUPTED, _EXIT_USAGE = 2, 4
_POLL_SECONDS = 0.5
_GRACE_SECONDS = 5
_TAIL_LINES = 25
# Whatever the project's configuration says, an experiment writes no source, reuses no solution,
# has no gate, and runs every test.
_MEASURE_ONLY = {
    "synth_write": False,
    "synth_review": False,
    "synth_fresh": True,
    "synth_fail_under": "",
    "synth_baseline": "",
    "xmlpath": None,
    "lf": False,
    "stepwise": False,
}


@dataclass(frozen=True, kw_only=True)
class Launch:
    """Where and how to start pytest."""

    directory: Path
    args: Sequence[str]
    # Values that overrule pytest's parsed options, by their `dest`.
    options: Mapping[str, object] = field(default_factory=dict)
    skip: Sequence[str] | None = ()  # the node ids to leave out; None leaves out all
    journal: Path | None = None  # each finished problem is appended to it, as a line of JSON
    log: Path | None = None  # for pytest's output, if that is to be kept


def run(launch: Launch, on_poll: Callable[[], None] = lambda: None) -> Report:
    """Run pytest and return its report, calling ``on_poll`` now and then while it runs.

    Raise UsageError or OutageError if the run did not reach its end.
    """
    with TemporaryDirectory(prefix="execugraph-") as folder:
        report_file, settings_file = Path(folder, "report.json"), Path(folder, "launch.json")
        log = launch.log or Path(folder, "pytest.log")
        options = {**_MEASURE_ONLY, **launch.options, "synth_report": [str(report_file)]}
        journal = launch.journal and str(launch.journal.absolute())
        settings = {"options": options, "skip": launch.skip, "journal": journal}
        settings_file.write_text(json.dumps(settings), "utf-8")
        command = [sys.executable, "-m", "pytest", "--synthesize", "-p", launch_plugin.__name__]
        command += ["-o", f"cache_dir={Path(folder, 'cache')}", "--color=no", *launch.args]
        variables = {launch_plugin.VARIABLE: str(settings_file), "PYTHONUNBUFFERED": "1"}
        with log.open("wb") as output:
            process = subprocess.Popen(
                command,
                cwd=launch.directory,
                env=os.environ | variables,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=subprocess.STDOUT,
            )
            code = _wait(process, on_poll)
        report = files.load(report_file) if report_file.exists() else None
        if report and not report.error and code != _EXIT_INTERRUPTED:
            return report
        lines = log.read_text("utf-8", errors="replace").strip().splitlines()
    tail = "\n".join(lines[-_TAIL_LINES:])
    if code in (_EXIT_INTERRUPTED, _EXIT_USAGE):
        raise UsageError(f"pytest stopped with exit code {code}:\n{tail}")
    raise OutageError((report and report.error) or f"pytest ended with code {code}:\n{tail}")


def _wait(process: "subprocess.Popen[bytes]", on_poll: Callable[[], None]) -> int:
    """Return the exit code. Whatever happens meanwhile, the process does not outlive this call."""
    try:
        while process.poll() is None:
            with suppress(subprocess.TimeoutExpired):
                process.wait(_POLL_SECONDS)
            on_poll()
    except KeyboardInterrupt:
        # Ctrl-C reaches pytest too, which needs a moment to close its sandbox.
        with suppress(subprocess.TimeoutExpired):
            process.wait(_GRACE_SECONDS)
        raise
    finally:
        process.kill()
        process.wait()
    return process.returncode
