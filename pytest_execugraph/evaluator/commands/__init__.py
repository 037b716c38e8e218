"""The team's own commands: those of ``synth_checks``, and that of ``synth_format``.

- ``team_commands`` runs them in the sandbox, and words what they found.
- ``findings`` reads their output, and tells new findings from those of the unchanged source.
- ``new_lines`` finds the line that a finding is about.
"""

from pytest_execugraph.evaluator.commands.team_commands import CheckResult, TeamCommands

__all__ = ["CheckResult", "TeamCommands"]
