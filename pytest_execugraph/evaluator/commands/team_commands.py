"""Runs the team's checks and formatter on a candidate, and says what they found."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from pytest_execugraph.base import limits
from pytest_execugraph.base.commands import Command
from pytest_execugraph.base.errors import UnusableReplyError, UsageError
from pytest_execugraph.base.problem import Edit, Module
from pytest_execugraph.base.settings import Settings
from pytest_execugraph.editing.formatting import for_the_formatter, with_new_lines_formatted
from pytest_execugraph.evaluator.commands.findings import Finding, Output, new_findings, read_output
from pytest_execugraph.evaluator.commands.new_lines import NewLines
from pytest_execugraph.evaluator.feedback import scrub
from pytest_execugraph.sandbox.commands import CommandRequest, CommandResult
from pytest_execugraph.sandbox.environment.variables import advice_on_variables
from pytest_execugraph.sandbox.protocol.value_text import clip
from pytest_execugraph.sandbox.runner import Sandbox
from pytest_execugraph.store import caches_in

_MOST_FINDINGS = 5
_LINE_CHARACTERS = 200
_SHELL_OPERATORS = {"&&", "||", "|", ";", ">", ">>", "<", "2>&1"}
# A shell's statuses for a program that it cannot run or find.
_NOT_RUN = (126, 127)
# How a program that did start says that the tool behind it did not: it is missing, or it rejects
# its arguments or settings. That would fail alike on all code, and so seem to be an old finding.
_NO_TOOL = re.compile(
    r"^(?:.*python[\w.]*: (?:No module named|can't open file)|ModuleNotFoundError: |[Uu]sage: "
    r"|Fatal Python error|Unknown command: |For more information, try '--help'|ruff failed)",
    re.MULTILINE,
)


@dataclass(frozen=True)
class CheckResult:
    """``refusal`` is for the model, and empty if the check is satisfied.

    ``places`` are the new lines that have findings. ``warning`` is for the user.
    """

    refusal: str = ""
    places: Sequence[tuple[Path, int]] = ()
    warning: str = ""


class TeamCommands:
    """The commands of one run. Any method raises ``UsageError`` for one that cannot start."""

    def __init__(self, sandbox: Sandbox, settings: Settings) -> None:
        self._sandbox, self._settings = sandbox, settings
        self.checks = [Command.parse("synth_checks", line) for line in settings.checks]
        self.formatter = Command.parse("synth_format", settings.format) if settings.format else None
        # By the command and its files, with what those held.
        self._baselines: dict[object, CommandResult] = {}
        self._formatted: dict[tuple[Edit, ...], tuple[tuple[Edit, ...], str]] = {}

    def try_out(self, modules: Sequence[Module], others: Sequence[Module]) -> list[str]:
        """Run every command on the unchanged ``modules``, and return warnings about them.

        ``others`` are those of all problems, since a command may import one that is still missing.
        """
        warnings = []
        for command in filter(None, [*self.checks, self.formatter]):
            result = self._baseline(command, modules, others)
            if result.status is None or (result.status and result.is_cut):
                raise UsageError(
                    f"{command.setting}: on the unchanged source, `{command.name}`"
                    f" {self._ending(result)}."
                    + " --synth-timeout sets the limit."
                    * (result.status is None)
                )
            if result.status in _NOT_RUN or (result.status and _NO_TOOL.search(result.output)):
                raise _cannot_start(command, self._gist(result))
            if operators := _SHELL_OPERATORS.intersection(command.words):
                warnings.append(
                    f"`{command.name}` runs without a shell, so {min(operators)} is only an"
                    " argument. Put each command on a line of its own, or use sh -c"
                )
        return warnings

    def check(self, command: Command, edits: Sequence[Edit]) -> CheckResult:
        """Run a check on a candidate. It is refused for what the unchanged source does not have."""
        edits = [edit for edit in edits if edit.content != edit.module.original]
        modules = [edit.module for edit in edits]
        after = self._run(command, edits, modules)
        if after.status == 0:
            return CheckResult(warning=_on_lost_changes(command, edits, after))
        if after.status is None or after.status < 0:
            return CheckResult(f"`{command.name}` {self._ending(after)}.")
        before, output = self._baseline(command, modules), read_output(after.output)
        has_failed_before = bool(before.status) and not (before.is_cut or after.is_cut)
        old = read_output(before.output if before.status is not None else "")
        lines = NewLines(edits, after.contents, self._sandbox.root)
        if found := new_findings(old.findings, output.findings, lambda f: bool(lines.of(f))):
            return _refusal(command, found, lines)
        if not has_failed_before or _is_worse(before, old, after, output):
            said = "".join(f"\n{clip(line, _LINE_CHARACTERS)}" for line in output.lines[-3:])
            return CheckResult(f"`{command.name}` {self._ending(after)}.{said}")
        # Linters and type checkers end with 2 when they could not get through the code.
        if output.names_lines and after.status != 2:
            return CheckResult()
        return CheckResult(
            warning=f"`{command.name}` fails in the same way on the unchanged source, so it may"
            f" say nothing about this code: {self._gist(after)}"
        )

    def format(self, edits: Sequence[Edit]) -> tuple[tuple[Edit, ...], str]:
        """Return the edits with their new lines formatted, or else as they are, with a warning."""
        key = tuple(edits)
        if not (self.formatter and any(edit.lines for edit in edits)):
            return key, ""
        if key not in self._formatted:
            self._formatted[key] = self._format(self.formatter, key)
        return self._formatted[key]

    def _format(self, command: Command, edits: tuple[Edit, ...]) -> tuple[tuple[Edit, ...], str]:
        given = [replace(e, content=for_the_formatter(e)) if e.lines else e for e in edits]
        result = self._run(command, given, [edit.module for edit in edits if edit.lines])
        lead = f"the code was left unformatted, since `{command.name}`"
        if result.status != 0:
            return edits, f"{lead} failed: {self._gist(result)}"
        formatted = []
        for edit in edits:
            try:
                content = result.contents.get(edit.module.path)
                formatted.append(with_new_lines_formatted(edit, content) if edit.lines else edit)
            except UnusableReplyError as error:
                return edits, f"{lead} breaks {edit.module.path.name}: {error}"
        return tuple(formatted), ""

    def _baseline(
        self, command: Command, modules: Sequence[Module], others: Sequence[Module] = ()
    ) -> CommandResult:
        """Run a command on the unchanged source, in which a module to be created is empty."""
        missing = {each.path: each for each in (*modules, *others) if each.original is None}
        key = command, tuple((each.path, each.original) for each in modules), frozenset(missing)
        if key not in self._baselines:
            edits = [Edit(module, b"", frozenset()) for module in missing.values()]
            self._baselines[key] = self._run(command, edits, modules)
        return self._baselines[key]

    def _run(
        self, command: Command, edits: Sequence[Edit], modules: Sequence[Module]
    ) -> CommandResult:
        root = self._sandbox.root
        request = CommandRequest(
            command=command,
            edits=edits,
            files=[module.path for module in modules],
            timeout=self._settings.sandbox.timeout,
            caches=caches_in(self._settings.store_in or root),
        )
        result = self._sandbox.run_command(request)
        if result.start_error:
            raise _cannot_start(command, f"{command.words[0]}: {result.start_error}")
        return replace(result, output=scrub(result.output, root))

    def _ending(self, result: CommandResult) -> str:
        """Return how a command failed, to follow its name."""
        if result.status is None:
            return f"did not finish in {self._settings.sandbox.timeout:g} s"
        if result.is_cut:
            return f"fails, and prints more than {limits.COMMAND_OUTPUT_BYTES:,} bytes"
        if result.status < 0:
            return f"was ended by signal {-result.status}"
        return f"fails with exit status {result.status}"

    def _gist(self, result: CommandResult) -> str:
        """Return the end of a failed command's output on one line, for the user."""
        output = read_output(result.output)
        crashes = [finding.text for finding in output.findings if finding.is_crash]
        said = clip(" ".join(" ".join(crashes[-1:] or output.lines[-4:]).split()), 400)
        advice = advice_on_variables(said, self._settings.sandbox.environment)
        return f"{said} {advice}".strip() or f"it {self._ending(result)}"


def _refusal(command: Command, found: Sequence[Finding], lines: NewLines) -> CheckResult:
    """Return the first findings, each with its line: the model never sees line numbers."""
    located = sorted(((each, lines.of(each)) for each in found), key=lambda pair: pair[1] is None)
    parts = [f"`{command.name}` reports:"]
    for finding, line in located[:_MOST_FINDINGS]:
        parts.append(clip(finding.text, _LINE_CHARACTERS))
        if line and not finding.is_crash:
            parts.append(f"    {clip(line.text, _LINE_CHARACTERS)}")
    if len(located) > _MOST_FINDINGS:
        parts.append(f"and {len(located) - _MOST_FINDINGS:,} more")
    return CheckResult("\n".join(parts), [(line.path, line.number) for _, line in located if line])


def _is_worse(before: CommandResult, old: Output, after: CommandResult, new: Output) -> bool:
    """Return True if a command that lists no lines fails for more, or for something else."""
    if new.names_lines:
        return False
    # It may have failed before only because it ran into a stub.
    has_other_cause = (old.has_crash and not new.has_crash) or (old.lines and not new.lines)
    has_higher_status = (after.status or 0) > (before.status or 0)
    return bool(has_other_cause or has_higher_status or new.total > old.total)


def _on_lost_changes(command: Command, edits: Sequence[Edit], result: CommandResult) -> str:
    """Return a warning if a check is satisfied only after it has mended new lines in its copy."""
    for edit in edits:
        left = set(result.contents.get(edit.module.path, edit.content).splitlines())
        rows = edit.content.splitlines()
        if any(rows[line - 1] not in left for line in edit.lines):
            return (
                f"`{command.name}` changed the new lines in its copy of {edit.module.path.name}."
                " Only the changes of synth_format are kept"
            )
    return ""


def _cannot_start(command: Command, cause: str) -> UsageError:
    hidden = " If it is in your home folder, name its files in synth_readable."
    return UsageError(
        f"{command.setting}: `{command.name}` cannot start: {cause.rstrip('.')}."
        + hidden * ("Permission denied" in cause or "Fatal Python error" in cause)
    )
