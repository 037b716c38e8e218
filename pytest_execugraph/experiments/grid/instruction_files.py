"""Asks pytest which files ``synth_instructions`` names. PYTEST_DONT_REWRITE

Only pytest can tell: its ini file may lie above the suite, and ``-c`` or ``-o`` may overrule that.
This module is also the plugin that answers, before any conftest or test is loaded.
"""

import json
import os
import subprocess
import sys
from collections.abc import Generator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from pytest_execugraph import hookimpl
from pytest_execugraph.base.errors import UsageError
from pytest_execugraph.base.options import unquoted
from pytest_execugraph.experiments.grid.plan import Grid

# Names the file for the answer.
_VARIABLE = "EXECUGRAPH_INSTRUCTION_FILES"


def instruction_files(grid: Grid) -> list[Path]:
    """Return the files that go into a grid's prompts. Raise UsageError if pytest cannot start."""
    with TemporaryDirectory(prefix="execugraph-") as folder:
        answer = Path(folder, "answer.json")
        process = subprocess.run(
            [sys.executable, "-m", "pytest", "-p", __name__, *grid.args],
            cwd=grid.suite,
            env=os.environ | {_VARIABLE: str(answer)},
            stdin=subprocess.DEVNULL,
            capture_output=True,
        )
        if not answer.exists():
            complaint = process.stderr.decode(errors="replace").strip()
            raise UsageError(f"pytest cannot start in {grid.suite}:\n{complaint}")
        return [Path(name) for name in json.loads(answer.read_bytes())]


@hookimpl(wrapper=True, tryfirst=True)
def pytest_load_initial_conftests(early_config: Any) -> Generator[None]:
    """Write the answer, and end pytest. As a wrapper, this comes before other plugins' set-up."""
    folder = early_config.inipath.parent if early_config.inipath else early_config.rootpath
    lines = filter(None, map(unquoted, map(str, early_config.getini("synth_instructions"))))
    paths = [str(folder / Path(line).expanduser()) for line in lines]
    Path(os.environ[_VARIABLE]).write_text(json.dumps(paths), "ascii")
    raise SystemExit
    yield  # A wrapper has to be a generator.
