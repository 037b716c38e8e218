"""What it takes to run one of the team's commands, and what comes of it."""

import os
import shutil
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from pytest_execugraph.base import limits
from pytest_execugraph.base.commands import Command
from pytest_execugraph.base.problem import Edit
from pytest_execugraph.sandbox.child.command import search_path
from pytest_execugraph.sandbox.files.relocation import relocate, relocate_inside
from pytest_execugraph.sandbox.protocol.job import (
    ChildJob,
    CommandOptions,
    ConfinementRules,
    ScratchFolder,
)


@dataclass(frozen=True, kw_only=True)
class CommandRequest:
    """Asks for a run of a command in the project's root, with the edits in place."""

    command: Command
    edits: Sequence[Edit]
    # What `{files}` stands for.
    files: Sequence[Path]
    timeout: float
    # Where the command's cache is kept between runs of pytest.
    caches: Path


@dataclass(frozen=True, kw_only=True)
class CommandResult:
    """``status`` is None if the command was stopped, or after a ``start_error``."""

    status: int | None
    start_error: str | None = None
    # Both streams, with paths as seen from the root. `is_cut` if there was more.
    output: str = ""
    is_cut: bool = False
    # What the edits' files held afterwards, by the modules' paths. A removed file is missing.
    contents: Mapping[Path, bytes] = field(default_factory=dict)


def as_command_job(
    job: ChildJob, request: CommandRequest, root: Path, folder: ScratchFolder, cache: Path
) -> ChildJob:
    """Turn a job for the project at ``root``, in a copy of it, into one for a command."""
    real_root = root.resolve()
    # Relative, so that a tool finds its settings, and names the files, as it does for the user.
    files = [os.path.relpath(path.resolve(), real_root) for path in request.files]
    program, *arguments = request.command.for_files(files)
    program = os.path.expanduser(program)  # noqa: PTH111 (Path would drop a leading "./")
    words = [relocate_inside(word, str(root), job.mirror) for word in (program, *arguments)]
    writable = [str(folder.work), str(folder.results), job.mirror, str(cache)]
    return replace(
        job,
        command=CommandOptions(words=words, cache=str(cache)),
        directory=relocate(str(real_root), job.mirror),
        rules=_rules(job.rules, writable, program),
    )


def output_of(job: ChildJob, folder: ScratchFolder, root: Path) -> tuple[str, bool]:
    """Return the start of what a command printed, and True if there was more."""
    with folder.output.open("rb") as file:
        output, is_cut = file.read(limits.COMMAND_OUTPUT_BYTES), bool(file.read(1))
    text = output.decode(errors="replace").replace(job.directory + os.sep, "")
    return text.replace(job.mirror, "").replace(f"{root}{os.sep}", ""), is_cut


def _rules(for_tests: ConfinementRules, writable: list[str], program: str) -> ConfinementRules:
    """Return a command's rules. What the tests may write of the user's, it may only read."""
    readable = [*for_tests.readable, *for_tests.writable]
    if found := shutil.which(program, path=search_path()):
        # pipx and uv give each tool an environment of its own, in the hidden home folder.
        file = Path(found).resolve()
        environment = file.parent.parent
        readable.append(str(environment if (environment / "pyvenv.cfg").exists() else file))
    return replace(for_tests, writable=writable, readable=readable)
