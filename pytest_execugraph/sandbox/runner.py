"""The way into the sandbox: writes a job to scratch, has a child run it, and reads the log."""

import contextlib
import functools
import sys
import tempfile
import threading
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, fields, replace
from pathlib import Path

from pytest_execugraph.base.errors import SandboxError
from pytest_execugraph.base.problem import Edit
from pytest_execugraph.base.runs import Invocation, Selection
from pytest_execugraph.base.settings import SandboxSettings
from pytest_execugraph.sandbox import commands
from pytest_execugraph.sandbox.commands import CommandRequest, CommandResult
from pytest_execugraph.sandbox.confinement.levels import detect_confinement
from pytest_execugraph.sandbox.confinement.rules import env_files, rules_for
from pytest_execugraph.sandbox.environment.mentions import read_mentions
from pytest_execugraph.sandbox.environment.secrets import ProjectSecrets
from pytest_execugraph.sandbox.environment.variables import child_environment, withheld
from pytest_execugraph.sandbox.files import scratch
from pytest_execugraph.sandbox.files.command_caches import cache_for
from pytest_execugraph.sandbox.files.command_copy import CommandCopy
from pytest_execugraph.sandbox.files.mirror import Mirror, write_candidate
from pytest_execugraph.sandbox.files.relocation import relocate, relocate_inside
from pytest_execugraph.sandbox.processes.launchers import Launcher, default_launcher
from pytest_execugraph.sandbox.processes.pool import ServerPool, discard
from pytest_execugraph.sandbox.protocol.job import (
    ChildJob,
    ConfinementRules,
    ModuleFile,
    RunOptions,
    ScratchFolder,
)
from pytest_execugraph.sandbox.protocol.run_log import RunLog, read_run_log

# Windows' error code for a user who may not make symbolic links.
_PRIVILEGE_NOT_HELD = 1314


@dataclass(frozen=True, kw_only=True)
class RunRequest(RunOptions):
    """Asks for a run of the selected tests, with the edits in place of their modules' files."""

    edits: Sequence[Edit]
    selection: Selection


class Sandbox:
    """Runs one request at a time. Nothing is started before the first."""

    def __init__(self, invocation: Invocation, settings: SandboxSettings) -> None:
        self.root = invocation.root
        self._invocation = invocation
        self._settings = settings
        # By hash seed.
        self._launchers: dict[int, Launcher] = {}
        self._pool_keys: dict[int, object] = {}
        self._pool = ServerPool.current
        self._mirror: Mirror | None = None
        self._command_copy: CommandCopy | None = None
        self._withheld = withheld(settings.shell_variables, settings.environment)
        self._read_mentions = functools.cache(read_mentions)
        self._lock = threading.RLock()

    def prepare(self, hash_seed: int) -> Launcher:
        """Start a server without waiting for it, so that it warms up beside other work."""
        with self._lock:
            if hash_seed in self._launchers and not self._launchers[hash_seed].is_alive():
                self._stop(hash_seed)
            if hash_seed not in self._launchers:
                self._launchers[hash_seed] = self._launch(hash_seed)
            return self._launchers[hash_seed]

    def run(self, request: RunRequest) -> RunLog:
        """Run pytest in a new child, and return its log. Raises ``SandboxError`` if it cannot."""
        can_mount = self._rules.level == "landlock+namespaces"
        with self._using(request.hash_seed) as launcher:
            mounted = can_mount and all(edit.module.path.is_file() for edit in request.edits)
            mirror = None if mounted else self._mirror_in(launcher.folder)
            with mirror.holding(request.edits) if mirror else contextlib.nullcontext():
                job = self._job_for(request, launcher.folder, str(mirror.folder) if mirror else "")
                log = self._run_job(job, launcher)
        for node in log.nodes:
            self._secrets.note_what_was_missed(node, self._read_mentions)
        return log

    def run_command(self, request: CommandRequest) -> CommandResult:
        """Run a command on a copy of the project. Raises ``SandboxError`` as ``run`` does."""
        run = RunRequest(edits=(), selection=Selection(tests=()), timeout=request.timeout)
        with self._using(run.hash_seed) as launcher:
            folder, copy = launcher.folder, self._command_copy_in(launcher.folder)
            caching = cache_for(repr(request.command.words), folder.commands, request.caches)
            with caching as cache, copy.lent(request.edits) as contents:
                job = self._job_for(run, folder, str(copy.folder))
                job = commands.as_command_job(job, request, self.root, folder, cache)
                log = self._run_job(job, launcher)
            if log.ending == "lost":
                raise SandboxError(f"The sandbox's server ended during `{request.command.name}`.")
            output, is_cut = commands.output_of(job, folder, self.root)
        return CommandResult(
            status=log.command_status if log.ending == "exited" else None,
            start_error=log.command_error,
            output=self._secrets.redactor.redact(output),
            is_cut=is_cut,
            contents=contents,
        )

    def refresh(self) -> None:
        """Have the next run see the project's files as they are now, even in a mirror."""
        with self._lock:
            mirror, self._mirror = self._mirror, None
            if mirror:
                scratch.remove(ScratchFolder(mirror.folder))
            copy, self._command_copy = self._command_copy, None
            if copy:
                scratch.remove(ScratchFolder(copy.folder.parent))
            self._read_mentions.cache_clear()

    def close(self) -> None:
        """End every process and remove every scratch folder, unless a pool takes them."""
        if self._pool:
            self._return_to(self._pool)
        # Without the lock: ending the servers is what frees a thread that is inside a run.
        for hash_seed in list(self._launchers):
            self._stop(hash_seed)

    @functools.cached_property
    def _rules(self) -> ConfinementRules:
        return rules_for(self._invocation, self._settings, detect_confinement(self._settings).level)

    @functools.cached_property
    def _secrets(self) -> ProjectSecrets:
        return ProjectSecrets(env_files(self.root), self._rules.masked, self._settings.environment)

    @contextlib.contextmanager
    def _using(self, hash_seed: int) -> Iterator[Launcher]:
        """Yield a server that is ready for one run, and clear its folder afterwards."""
        with self._lock:
            launcher = self.prepare(hash_seed)
            try:
                launcher.wait_until_ready()
                yield launcher
                scratch.empty(launcher.folder, [launcher.folder.mirror, launcher.folder.commands])
            except BaseException as error:
                self._stop(hash_seed)
                if isinstance(error, OSError):
                    raise _scratch_error(error) from error
                raise

    def _run_job(self, job: ChildJob, launcher: Launcher) -> RunLog:
        job.save(launcher.folder)
        ending, status = launcher.run(job)
        return read_run_log(launcher.folder, job, ending, status, self._secrets.redactor.redact)

    def _command_copy_in(self, folder: ScratchFolder) -> CommandCopy:
        """Return the commands' copy of the project, made anew if one of them has changed it."""
        copy = self._command_copy
        if not (copy and copy.is_intact):
            scratch.remove(ScratchFolder(place := folder.commands / "project"))
            folder.commands.mkdir(exist_ok=True)
            copy = self._command_copy = CommandCopy(place, self.root, self._secrets.env_files)
        return copy

    def _mirror_in(self, folder: ScratchFolder) -> Mirror:
        """Return the mirror, making it in ``folder`` if there is none yet.

        All servers share one mirror. The server whose folder holds it removes it at its end.
        """
        if self._mirror is None:
            linked = [*self._rules.writable, *self._secrets.env_files]
            self._mirror = Mirror(folder.mirror, self.root, linked)
        return self._mirror

    def _launch(self, hash_seed: int) -> Launcher:
        """Return a server from the pool, or else a new one."""
        # The server finds pytest wherever we did, but none of the project's own modules.
        path = []
        for entry in filter(None, sys.path):
            if "site-packages" in entry or not Path(entry).is_relative_to(self.root):
                path.append(entry)
        folder = None
        try:
            if self._pool:
                # All that a server starts with, but for the name of its own folder.
                temporary = ScratchFolder(Path(tempfile.gettempdir()))
                key = path, child_environment(temporary, self._settings.environment, hash_seed)
                self._pool_keys[hash_seed] = key
                if launcher := self._pool.take(key):
                    return launcher
            folder = scratch.create()
            environment = child_environment(folder, self._settings.environment, hash_seed)
            return default_launcher()(folder, environment, path)
        except OSError as error:
            if folder:
                scratch.remove(folder)
            raise _scratch_error(error) from error

    def _stop(self, hash_seed: int) -> None:
        if launcher := self._launchers.pop(hash_seed, None):
            if self._mirror and self._mirror.folder == launcher.folder.mirror:
                self._mirror = None
            if self._command_copy and self._command_copy.folder.parent == launcher.folder.commands:
                self._command_copy = None
            discard(launcher)

    def _return_to(self, pool: ServerPool) -> None:
        """Hand the servers to the pool, unless another thread is inside a run."""
        if not self._lock.acquire(blocking=False):
            return
        try:
            # This removes all that a folder keeps between runs.
            self.refresh()
            while self._launchers:
                hash_seed, launcher = self._launchers.popitem()
                pool.put(self._pool_keys[hash_seed], launcher)
        finally:
            self._lock.release()

    def _job_for(self, request: RunRequest, folder: ScratchFolder, mirror: str) -> ChildJob:
        """Fill the scratch folder for one run. ``mirror`` is empty if the edits are mounted."""
        invocation, rules = self._invocation, self._rules
        opened = (*self._settings.readable, *self._settings.writable)
        scratch.furnish(folder, request.extra_tests)
        scratch.link_into_home(folder, [p for p in opened if not p.is_relative_to(self.root)])
        # A writable folder that holds the candidate is a copy in the mirror, and no link.
        writable = [*rules.writable, *(relocate(path, mirror) for path in rules.writable)]
        return ChildJob(
            **{option.name: getattr(request, option.name) for option in fields(RunOptions)},
            mirror=mirror,
            root=relocate(str(self.root), mirror),
            directory=relocate(str(invocation.directory), mirror),
            ini=relocate(str(invocation.ini), mirror) if invocation.ini else None,
            args=[relocate_inside(arg, str(self.root), mirror) for arg in invocation.args],
            sys_path=invocation.sys_path,
            tests=request.selection.tests,
            holdouts=request.selection.holdouts,
            withheld=self._withheld,
            sources=[_module_file(edit, mirror) for edit in request.edits],
            rules=replace(
                rules,
                writable=[str(folder.work), str(folder.results), *dict.fromkeys(writable)],
                readable=[str(folder.path), *filter(None, [mirror]), *rules.readable],
                mounts={} if mirror else _write_mounts(request.edits, folder),
            ),
        )


def _write_mounts(edits: Sequence[Edit], folder: ScratchFolder) -> dict[str, str]:
    """Write each edit to scratch, and return it by the file that it is to be mounted over."""
    mounts = {}
    for number, edit in enumerate(edits):
        write_candidate(edit, copy := folder.sources / str(number))
        mounts[str(edit.module.path.resolve())] = str(copy)
    return mounts


def _module_file(edit: Edit, mirror: str) -> ModuleFile:
    module = edit.module
    path = relocate(str(module.path), mirror)
    watched = [t.line for t in module.targets if t.line and t.kind in ("stub", "rewrite")]
    return ModuleFile(name=module.name, path=path, lines=sorted(edit.lines), watched=watched)


def _scratch_error(error: OSError) -> SandboxError:
    if getattr(error, "winerror", None) == _PRIVILEGE_NOT_HELD:
        return SandboxError(
            "The sandbox needs symbolic links, which Windows refuses to this user. "
            "Turn on Developer Mode, or use WSL 2."
        )
    return SandboxError(
        f"The sandbox could not run pytest: {error}. "
        "Check that the temporary folder (TMPDIR) is writable and has room."
    )
