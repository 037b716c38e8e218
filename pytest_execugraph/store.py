"""Keeps solutions under ``.execugraph/``, so that a later run need not ask the model again.

Each is a file of its own, so two runs at once never write to a shared one. Every later release must
find and read these files: see ``tests/released``.
"""

import hashlib
import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Protocol

from pydantic import BaseModel, ValidationError

from pytest_execugraph.base import limits
from pytest_execugraph.base.drafts import clear_drafts
from pytest_execugraph.base.errors import ExecuGraphError, UsageError
from pytest_execugraph.base.files import read_text, write_text

FORMAT = 1
_FOLDER = ".execugraph"
# Added to a setup, to keep the parts of a problem that are done apart from its solution.
UNFINISHED = " unfinished"
# Nothing but our own files is in the store, so this covers the drafts of every release.
_DRAFT = re.compile(r"\..+\.tmp")


class StoreError(ExecuGraphError):
    """The store cannot be used for this problem. The run goes on without it."""


class Storage(Protocol):
    """What solving needs of a ``Store``. An xdist worker forwards these to the controller's."""

    def load(self, problem: str, setup: str, inputs: Mapping[str, str]) -> str | None: ...

    def save(self, problem: str, setup: str, inputs: Mapping[str, str], code: str) -> None: ...

    def keep_unsolved(self, problem: str, code: str) -> Path: ...


class _StoredSolution(BaseModel):
    """The content of a solution's JSON file."""

    format: int
    problem: str
    setup: str
    code: str
    # A digest for each input, of which docstrings were the first. The first release wrote none.
    docstrings: dict[str, str] = {}


class Store:
    """The solutions of the project in ``root``.

    One is reused only for the ``setup`` and the ``inputs`` that it was made with. ``setup``
    names the models and the workflow. ``inputs`` are texts by name: each target's docstring, the
    hint and the instructions. Reading or writing may raise ``StoreError``.
    """

    def __init__(self, root: Path) -> None:
        self._folder = root / _FOLDER

    def load(self, problem: str, setup: str, inputs: Mapping[str, str]) -> str | None:
        """Return the stored code, or None if there is none or an input has changed."""
        path = self._solution_path(problem, setup)
        if not path.is_file():
            return None
        entry = _read_entry(path)
        # Another selection of tests gives other targets, and an older entry records less. So only
        # the inputs in common are compared.
        for name in inputs.keys() & entry.docstrings.keys():
            if entry.docstrings[name] != _digest(inputs[name]):
                return None
        return entry.code

    def holding(self, problems: Iterable[str]) -> set[str]:
        """Return the problems that have a solution file, for any setup. No file is read."""
        paths = self._folder.glob("solutions/*.json")
        names = {path.name.rpartition("-")[0] for path in paths}
        return {problem for problem in problems if _file_name(problem) in names}

    def save(self, problem: str, setup: str, inputs: Mapping[str, str], code: str) -> None:
        """Store a solution, and remove what was kept of the problem while it had none."""
        entry = _StoredSolution(format=FORMAT, problem=problem, setup=setup, code=code)
        entry.docstrings = {name: _digest(text) for name, text in inputs.items()}
        self._write(self._solution_path(problem, setup), entry.model_dump_json(indent=1))
        leftovers = (self._unsolved_path(problem), self._solution_path(problem, setup + UNFINISHED))
        for path in () if setup.endswith(UNFINISHED) else leftovers:
            with suppress(OSError):
                path.unlink()

    def amend(self, problem: str, old: str, new: str | None) -> None:
        """Replace a problem's code in every setup that has it, or with None remove it there."""
        for path in self._folder.glob(f"solutions/{_file_name(problem)}-*.json"):
            try:
                entry = _read_entry(path)
            except StoreError:
                continue  # No run can reuse it.
            if (entry.problem, entry.code) != (problem, old):
                continue
            if new is not None:
                entry.code = new
                self._write(path, entry.model_dump_json(indent=1))
                continue
            try:
                path.unlink(missing_ok=True)
            except OSError as error:
                raise StoreError(f"cannot remove {path.name}: {error.strerror}") from None

    def keep_unsolved(self, problem: str, code: str) -> Path:
        """Leave the best failing candidate where the user can read it. It is never reused."""
        self._write(self._unsolved_path(problem), code)
        return self._unsolved_path(problem)

    def clear_drafts(self) -> None:
        """Remove the temporary files of writes that were killed."""
        for folder in (self._folder, self._folder / "solutions", self._folder / "unsolved"):
            clear_drafts(folder, _DRAFT)

    def _unsolved_path(self, problem: str) -> Path:
        # Not .py: `--doctest-modules` or a linter must never pick up code that failed.
        return self._folder / "unsolved" / f"{_file_name(problem)}.txt"

    def _solution_path(self, problem: str, setup: str) -> Path:
        key = _digest(f"{problem}\n{setup}")
        return self._folder / "solutions" / f"{_file_name(problem)}-{key}.json"

    def _write(self, path: Path, text: str) -> None:
        """Write a file of the store, and keep the store out of git."""
        try:
            if not (ignore := self._folder / ".gitignore").exists():
                write_text(ignore, "*\n")
            write_text(path, text)
        except OSError as error:
            raise StoreError(f"cannot write to {self._folder.name}/: {error.strerror}") from None


def caches_in(root: Path) -> Path:
    """Return the folder in which the caches of the team's commands are kept."""
    return root / _FOLDER / "caches"


def _read_entry(path: Path) -> _StoredSolution:
    try:
        text = read_text(path, "stored solution", limits.SOURCE_BYTES)
        entry = _StoredSolution.model_validate_json(text)
    except UsageError as error:
        raise StoreError(str(error)) from None
    except ValidationError as error:
        cause = error.errors()[0]["msg"]
        raise StoreError(f"stored solution {path.name} is damaged: {cause}") from None
    if entry.format != FORMAT:
        raise StoreError(f"stored solution {path.name} has the unknown format {entry.format}")
    return entry


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:16]


def _file_name(problem: str) -> str:
    """Return a form of a problem's id that is safe and short enough for a file name."""
    return re.sub(r"[^A-Za-z0-9_.+]", "_", problem)[:120]
