"""Finds the candidate's line that a finding is about."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from pytest_execugraph.base.problem import Edit
from pytest_execugraph.evaluator.commands.findings import Finding
from pytest_execugraph.source.text.encoding import decode


@dataclass(frozen=True)
class NewLine:
    path: Path
    number: int
    text: str


class NewLines:
    """The lines of some edits, by their numbers in the ``contents`` that a command has left.

    A linter that mends what it can reports the rest by the lines of the mended file.
    """

    def __init__(self, edits: Sequence[Edit], contents: Mapping[Path, bytes], root: Path) -> None:
        self._by_file: dict[str, dict[int, NewLine]] = {}
        for edit in edits:
            path, texts = edit.module.path, decode(edit.content).split("\n")
            lines = {n: NewLine(path, n, texts[n - 1].strip()) for n in edit.lines}
            if (left := contents.get(path, edit.content)) != edit.content:
                rows = edit.content.splitlines()
                by_row = {rows[number - 1]: line for number, line in lines.items()}
                numbered = enumerate(left.splitlines(), 1)
                lines = {number: by_row[row] for number, row in numbered if row in by_row}
            self._by_file[os.path.relpath(path.resolve(), root.resolve())] = lines

    def of(self, finding: Finding) -> NewLine | None:
        """Return a finding's line, if the candidate wrote it."""
        if finding.path is None or finding.line is None:
            return None
        # Where a path may hold spaces, the words before it cannot be told from it.
        named = f" {os.path.normpath(finding.path)}"
        for file, lines in self._by_file.items():
            if named.endswith(f" {file}"):
                return lines.get(finding.line)
        return None
