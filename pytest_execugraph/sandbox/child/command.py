"""Runs one of the team's commands in a confined child, in the place of pytest."""

import os
import subprocess
import sysconfig
from pathlib import Path

from pytest_execugraph.sandbox.protocol.events import EventWriter
from pytest_execugraph.sandbox.protocol.job import CommandOptions


def search_path() -> str:
    """Return PATH with the programs of pytest's environment, whether that is activated or not."""
    folders = os.environ.get("PATH", os.defpath).split(os.pathsep)
    scripts = sysconfig.get_path("scripts")
    return os.pathsep.join(folders if scripts in folders else [scripts, *folders])


def run_command(command: CommandOptions, timeout: float, events: EventWriter) -> None:
    """Start the command, and report its exit status or why it could not start."""
    variables = {
        "PATH": search_path(),
        "XDG_CACHE_HOME": command.cache,
        "MYPY_CACHE_DIR": str(Path(command.cache, "mypy")),
        # Ruff is quick without its cache, which the project's settings may put anywhere.
        "RUFF_NO_CACHE": "true",
        # With `pretty`, mypy would wrap a message differently once its line number grows.
        "MYPY_FORCE_TERMINAL_WIDTH": "10000",
    }
    try:
        process = subprocess.Popen(command.words, env=os.environ | variables)
    except (OSError, ValueError) as error:
        events.send("not started", cause=getattr(error, "strerror", None) or str(error))
        return
    events.restart_clock(timeout)
    events.send("command ended", status=process.wait())
