"""Sets up an interpreter that a test or a command has started, from ``sitecustomize``."""

import importlib.util
import os
import runpy
import sys
from importlib.machinery import PathFinder
from pathlib import Path

from pytest_execugraph.sandbox.child import mirror_imports
from pytest_execugraph.sandbox.child.instruments import hidden_inputs, import_hooks
from pytest_execugraph.sandbox.child.instruments.block_flags import BlockFlags
from pytest_execugraph.sandbox.child.instruments.call_tracking import CallTracker
from pytest_execugraph.sandbox.child.origins import CodeOrigins
from pytest_execugraph.sandbox.protocol.events import EventWriter
from pytest_execugraph.sandbox.protocol.job import ChildJob, ScratchFolder

_RUN_SCRIPT = f"import sys; sys.modules[{__name__!r}].run_script()"


def main(path: str) -> None:
    """Install the instruments that work without pytest, for the job in the folder at ``path``."""
    folder = ScratchFolder(Path(path))
    job, events = ChildJob.load(folder), EventWriter(folder)
    origins = CodeOrigins(job)
    if job.mirror:
        mirror_imports.move_into(job.mirror, job.root)
    if not job.command:
        hidden_inputs.watch(job, origins, events)
    if "calls" in job.instruments:
        import_hooks.rewrite_on_compile(origins, CallTracker(events).rewrite)
    is_instrumented = "calls" in job.instruments and origins.module_at(sys.argv[0]) is not None
    if "project-lines" in job.instruments:
        BlockFlags(folder, events, origins.is_project_source)
        is_instrumented = is_instrumented or origins.is_project_source(sys.argv[0])
    _run_hidden_sitecustomize(folder)
    if is_instrumented and sys.platform != "win32":
        # Python runs a script without calling compile(), so start again with code that does.
        options = sys.orig_argv[: -len(sys.argv)]
        os.execv(sys.executable, [*options, "-c", _RUN_SCRIPT, *sys.argv])


def run_script() -> None:
    """Run the script that is named in ``sys.argv``, as Python itself would."""
    del sys.argv[0]
    sys.path[0] = str(Path(sys.argv[0]).resolve().parent)
    runpy.run_path(sys.argv[0], run_name="__main__")


def _run_hidden_sitecustomize(folder: ScratchFolder) -> None:
    """Run the user's own ``sitecustomize``, which ours comes before on the path."""
    others = [entry for entry in sys.path if entry != str(folder.site)]
    if (spec := PathFinder.find_spec("sitecustomize", others)) and spec.loader:
        spec.loader.exec_module(importlib.util.module_from_spec(spec))
