"""The order and the layout that isort's rules give to imports, as ruff applies them."""

import re
import sys
from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from enum import IntEnum
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from pydantic import AliasChoices, AliasPath, BaseModel, Field

from pytest_execugraph.base.problem import Module
from pytest_execugraph.source.imports import Import, is_standard
from pytest_execugraph.source.text.indentation import UNIT

if sys.version_info >= (3, 11):
    import tomllib
else:
    import tomli as tomllib

_WIDTH = 88
_RUFF_FILES = (".ruff.toml", "ruff.toml", "pyproject.toml")
_ROOT_FILES = ("pyproject.toml", "setup.py", "setup.cfg", "tox.ini", "pytest.ini", "manage.py")


class ImportSection(IntEnum):
    FUTURE = 0
    STANDARD = 1
    THIRD_PARTY = 2
    FIRST_PARTY = 3
    RELATIVE = 4


class SortKey(NamedTuple):
    """The place of a statement, which its first name decides."""

    section: ImportSection
    is_from: bool
    closeness: int  # `from ..` comes before `from .`
    module: tuple[str, str]
    name: tuple[int, str, str, str]


@dataclass(frozen=True)
class ImportStyle:
    """How one file's imports are sorted and wrapped.

    First party are the top-level names in ``packages``, and the modules in ``folders``.
    """

    width: int = _WIDTH
    unit: str = UNIT
    packages: frozenset[str] = frozenset()
    folders: tuple[Path, ...] = ()

    def section(self, module: str) -> ImportSection:
        if module == "__future__":
            return ImportSection.FUTURE
        if module.startswith("."):
            return ImportSection.RELATIVE
        if is_standard(module):
            return ImportSection.STANDARD
        parts = module.split(".")
        # The whole name counts: a folder `alembic` does not make `alembic.config` the project's.
        paths = (folder.joinpath(*parts) for folder in self.folders)
        if parts[0] in self.packages or any(map(_is_module, paths)):
            return ImportSection.FIRST_PARTY
        return ImportSection.THIRD_PARTY

    def key(self, entry: Import) -> SortKey:
        name = entry.module.lstrip(".")
        return SortKey(
            self.section(entry.module),
            entry.name is not None,
            len(name) - len(entry.module),
            (_natural(name.lower()), _natural(name)),
            name_key(entry),
        )

    def statements(self, entries: Iterable[Import]) -> list[list[Import]]:
        """Return the names of each statement, in order. An alias has a statement of its own."""
        together: dict[str | Import, list[Import]] = defaultdict(list)
        for entry in sorted(set(entries), key=self.key):
            together[entry.module if can_share(entry) else entry].append(entry)
        return list(together.values())

    def text(self, statements: Iterable[Sequence[Import]]) -> str:
        """Return statements as source, with a blank line between sections."""
        sections = groupby(statements, lambda names: self.section(names[0].module))
        return "\n\n".join("\n".join(map(self._statement, each)) for _, each in sections)

    def _statement(self, names: Sequence[Import]) -> str:
        line = ", ".join([str(names[0]), *(str(each.name) for each in names[1:])])
        can_wrap = names[0].name not in (None, "*")
        return self.wrapped(names) if can_wrap and len(line) > self.width else line

    def wrapped(self, names: Sequence[Import], comment: str = "") -> str:
        """Return a ``from`` import with a line for each name, and a comment on its first."""
        rows = "".join(f"{self.unit}{str(each).partition(' import ')[2]},\n" for each in names)
        return f"from {names[0].module} import ({comment}\n{rows})"


def can_share(entry: Import) -> bool:
    """Return True if a name goes into one statement with others from its module."""
    return entry.name not in (None, "*") and not entry.asname


def name_key(entry: Import) -> tuple[int, str, str, str]:
    """Sort the names from one module: ``*``, constants, classes, and then the rest."""
    name = entry.name or ""
    is_constant = len(name) > 1 and name.isupper()
    kind = 0 if name == "*" else 1 if is_constant else 2 if name[:1].isupper() else 3
    return kind, _natural(name.lower()), _natural(name), _natural(entry.asname or "")


def _natural(name: str) -> str:
    """Pad the numbers in a name, so that ``v2`` sorts before ``v10``."""
    return re.sub(r"(?<!\d)[1-9]\d*", lambda number: f"1{number[0]:0>20}", name)


def _is_module(path: Path) -> bool:
    return path.is_dir() or any(path.with_suffix(end).is_file() for end in (".py", ".pyi"))


class _RuffSettings(BaseModel):
    """Those of ruff's settings that most often move an import."""

    width: int = Field(default=_WIDTH, alias="line-length")
    src: list[str] = [".", "src"]
    first_party: list[str] = Field(
        default=[],
        validation_alias=AliasChoices(
            AliasPath("lint", "isort", "known-first-party"), AliasPath("isort", "known-first-party")
        ),
    )


def style_of(file: Module, unit: str, beside: Iterable[Module] = ()) -> ImportStyle:
    """Return the style for a file. The files ``beside`` it are written with it, and may be new."""
    root, settings = _ruff_settings(file.path) or (_project_root(file), _RuffSettings())
    folders = tuple(root / folder for folder in settings.src)
    packages = {file.name.partition(".")[0], *settings.first_party}
    packages.update(each.name.partition(".")[0] for each in beside if each.original is None)
    return ImportStyle(settings.width, unit, frozenset(packages), folders)


def _ruff_settings(path: Path) -> tuple[Path, _RuffSettings] | None:
    """Return the nearest folder that configures ruff, and what it says."""
    for folder in path.parents:
        for name in _RUFF_FILES:
            # A file that ruff itself would refuse is no reason to stop.
            with suppress(OSError, KeyError, TypeError, ValueError):
                table = tomllib.loads((folder / name).read_text("utf-8-sig"))
                own = table["tool"]["ruff"] if name == "pyproject.toml" else table
                return folder, _RuffSettings.model_validate(own)
    return None


def _project_root(file: Module) -> Path:
    """Return the folder from which a linter is likely to be run."""
    for folder in file.path.parents:
        is_package = (folder / "__init__.py").exists()
        if not is_package and any((folder / name).exists() for name in _ROOT_FILES):
            return folder
    depth = file.name.count(".") + (file.path.name == "__init__.py")
    top = file.path.parents[: depth + 1][-1]
    return top.parent if top.name == "src" else top
