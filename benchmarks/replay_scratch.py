"""A scratch copy of a project, and the pytest runs that replay_library.py makes in it."""

import hashlib
import json
import os
import shlex
import shutil
import signal
import subprocess
import sys
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

# Neither copied nor compared.
UNWANTED = shutil.ignore_patterns(
    *(".git", ".venv", ".tox", "__pycache__", ".pytest_cache", ".hypothesis"),
    *(".coverage", ".coverage.*", ".execugraph"),
)
PLUGIN = Path(__file__).with_name("replay_plugin.py")


@dataclass(frozen=True)
class PlainRun:
    """What plain pytest did. It is all empty if pytest crashed or ran out of time."""

    passed: Sequence[str] = ()
    failed: Sequence[str] = ()
    broken: Sequence[str] = ()
    calls: Sequence[tuple[str, int]] = ()


@dataclass(frozen=True)
class Synthesis:
    """``code`` is None after a timeout, and ``summary`` if pytest wrote no report."""

    code: int | None
    seconds: float
    summary: dict | None


class Scratch:
    """A folder with the copy in `project/`, our plugin in `plugin/`, and each run's output."""

    def __init__(self, folder: Path, source: Path, arguments: list[str], limit: float) -> None:
        self.folder, self.project = folder, folder / "project"
        self._source, self._limit, self._plugin = source, limit, folder / "plugin"
        self._plugin.mkdir(parents=True)
        shutil.copy(PLUGIN, self._plugin)
        (self._plugin / "deselected.json").write_text("[]")
        # An sdist's PKG-INFO is enough for a library that looks up its own version.
        if (source / "PKG-INFO").is_file():
            self._install_metadata((source / "PKG-INFO").read_text("utf-8"))
        self._command = [sys.executable, "-m", "pytest", "-p", PLUGIN.stem, "--rootdir=."]
        self._command += ["-p", "no:langsmith_plugin", *arguments]
        importable = [self.project / "src"] if (source / "src").is_dir() else []
        self._pythonpath = os.pathsep.join(map(str, [*importable, self._plugin]))
        self.reset()

    def reset(self) -> None:
        """Make the project a fresh copy of its source."""
        shutil.rmtree(self.project, ignore_errors=True)
        shutil.copytree(self._source, self.project, ignore=UNWANTED)

    def digests(self) -> dict[Path, bytes]:
        """Return a digest of each file of the project, by its relative path."""
        found = {}
        for path in self.project.rglob("*"):
            relative = path.relative_to(self.project)
            if path.is_file() and not UNWANTED("", relative.parts):
                found[relative] = hashlib.sha256(path.read_bytes()).digest()
        return found

    def deselect_failures(self, run: PlainRun) -> None:
        """Leave out of all later runs what failed in this one, or could not be collected."""
        (self._plugin / "deselected.json").write_text(json.dumps(run.failed))
        self._command += [f"--ignore={path}" for path in run.broken]

    def plain(self, label: str, *arguments: str) -> PlainRun:
        """Run pytest without synthesis. The output goes to `LABEL.log`."""
        record = self.folder / f"{label}.json"
        command = [*self._command, f"--record={record}", "--continue-on-collection-errors"]
        # A fixed hash seed keeps the ids of tests that are parametrized over a set.
        self._run(label, [*command, "--tb=short", *arguments], PYTHONHASHSEED="0")
        return PlainRun(**json.loads(record.read_bytes())) if record.exists() else PlainRun()

    def synthesize(self, sources: dict[str, str], reply: str, arguments: list[str]) -> Synthesis:
        """Run the synthesis, with the sources of modules as the reply, and leave `rerun.sh`."""
        (self._plugin / "sources.json").write_text(json.dumps(sources))
        report = self.folder / "report.json"
        command = [*self._command, "--synthesize", "--synth-write", f"--synth-model=truth:{reply}"]
        command += [f"--synth-report={report}", "--tb=short", *arguments]
        shutil.copytree(self.project, self.folder / "blanked", ignore=UNWANTED)
        (self.folder / "rerun.sh").write_text(
            f"cd {shlex.quote(str(self.folder))} && rm -rf project && cp -R blanked project"
            f" && cd project && PYTHONPATH={shlex.quote(self._pythonpath)}"
            f' {shlex.join(command)} "$@"\n'
        )
        start = time.monotonic()
        code = self._run("synthesis", command)
        seconds = time.monotonic() - start
        summary = json.loads(report.read_bytes())["summary"] if report.exists() else None
        return Synthesis(code, seconds, summary)

    def _install_metadata(self, metadata: str) -> None:
        for line in metadata.splitlines():
            if line.startswith("Name: "):
                name = line.removeprefix("Name: ").replace("-", "_")
                folder = self._plugin / f"{name}-0.dist-info"
                folder.mkdir()
                (folder / "METADATA").write_text(metadata, "utf-8")
                return

    def _run(self, label: str, command: list[str], **variables: str) -> int | None:
        """Return the command's exit code, or None if it had to be stopped."""
        environment = {**os.environ, "PYTHONPATH": self._pythonpath, **variables}
        with (self.folder / f"{label}.log").open("w") as log:
            process = subprocess.Popen(
                command,
                cwd=self.project,
                env=environment,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
            )
        try:
            return process.wait(self._limit)
        except subprocess.TimeoutExpired:
            # An interrupt first, so that pytest can still say how far it got.
            process.send_signal(signal.SIGINT)
            with suppress(subprocess.TimeoutExpired):
                process.wait(15)
            return None
        finally:
            process.kill()
            process.wait()
