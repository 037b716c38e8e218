"""Digests what a cell's result depends on, so that an outdated one is never taken for finished."""

import hashlib
import json
import os
from collections.abc import Sequence
from pathlib import Path

from pytest_execugraph.experiments.grid.plan import Cell, Grid

_CONFIGURATION = {"pytest.ini", "pytest.toml", "pyproject.toml", "tox.ini", "setup.cfg"}
_SOURCES = (".py", ".cases.json")
_NOT_SOURCE = {"__pycache__", "node_modules", "build", "dist"}
# Weights run to gigabytes. With the size, their start tells them apart.
_BYTES_READ = 32 * 2**20


def fingerprints(grid: Grid, instructions: Sequence[Path] = ()) -> dict[str, str]:
    """Return a digest of each cell's settings, the suite and its instructions, by cell name."""
    shared = [grid.args, os.environ.get("PYTEST_ADDOPTS", ""), _folder_digest(grid.suite)]
    # With no such files nothing is added, so the reports of earlier releases stay current.
    shared += map(_file_digest, instructions)
    return {cell.name: _json_digest([shared, _portable_settings(cell)])[:16] for cell in grid.cells}


def _portable_settings(cell: Cell) -> dict[str, str]:
    """Return the settings with a digest for a model's path, so that the project can be moved."""
    settings = dict(cell.settings)
    scheme, _, name = settings.get("model", "").partition(":")
    if (path := Path(name)).is_absolute() and path.exists():
        content = _folder_digest(path) if path.is_dir() else _file_digest(path)
        settings["model"] = f"{scheme}:{content}"
    return settings


def _folder_digest(root: Path) -> str:
    """Digest the source files, case files and pytest's configuration under a folder."""
    digests = {}
    for folder, folders, names in os.walk(root):
        folders[:] = [name for name in folders if _may_hold_source(Path(folder, name))]
        for name in names:
            path = Path(folder, name)
            if (name in _CONFIGURATION or name.endswith(_SOURCES)) and path.is_file():
                digests[path.relative_to(root).as_posix()] = _file_digest(path)
    return _json_digest(digests)


def _may_hold_source(folder: Path) -> bool:
    """Return False for hidden folders, build output and virtual environments."""
    if folder.name.startswith(".") or folder.name in _NOT_SOURCE:
        return False
    return not any((folder / sign).exists() for sign in ("pyvenv.cfg", "conda-meta"))


def _file_digest(path: Path) -> str:
    with path.open("rb") as file:
        return f"{path.stat().st_size}:{hashlib.sha256(file.read(_BYTES_READ)).hexdigest()}"


def _json_digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()
