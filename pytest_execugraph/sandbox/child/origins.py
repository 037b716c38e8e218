"""Tells whose code a frame runs: the candidate's, the project's, or a library's."""

import ast
import functools
import os
from pathlib import Path
from types import FrameType

from pytest_execugraph.base.failure import CodeLocation
from pytest_execugraph.sandbox.protocol.job import ChildJob, ModuleFile
from pytest_execugraph.sandbox.protocol.value_text import short_repr

_VARIABLES = 30


class CodeOrigins:
    """Looks up files and lines. It is called from hot paths, so it caches what it finds."""

    def __init__(self, job: ChildJob) -> None:
        self.sources = job.sources
        self._by_real_path = {os.path.realpath(source.path): source for source in job.sources}
        self._by_filename: dict[str, ModuleFile | None] = {each.path: each for each in job.sources}
        paths = (*self._by_real_path, *self._by_filename)
        self._base_names = {path.rpartition(os.sep)[2] for path in paths}
        self._lines = {source.path: frozenset(source.lines) for source in job.sources}
        edited = (source.path for source in job.sources if source.lines)
        self._contents = {path: Path(path).read_bytes() for path in edited}
        self._root = job.root.rstrip(os.sep) + os.sep

    def module_at(self, filename: str) -> ModuleFile | None:
        """Return the candidate's module in a file, by whatever path the file was reached."""
        if filename.rpartition(os.sep)[2] not in self._base_names:
            return None
        if filename not in self._by_filename:
            self._by_filename[filename] = self._by_real_path.get(os.path.realpath(filename))
        return self._by_filename[filename]

    def is_synthesized(self, filename: str, line: int | None) -> bool:
        """Return True if the candidate wrote this line."""
        source = self.module_at(filename)
        return source is not None and line in self._lines[source.path]

    def is_in_project(self, filename: str) -> bool:
        return filename.startswith(self._root) and "site-packages" not in filename

    def is_project_source(self, filename: str) -> bool:
        """Return True for a Python file of the project. A script's name may be relative."""
        return filename.endswith(".py") and self.is_in_project(os.path.abspath(filename))  # noqa: PTH100

    def locate(self, frame: FrameType, line: int, *, variables: bool) -> CodeLocation:
        """Describe a line of a frame, with its local ``variables`` if asked."""
        code = frame.f_code
        source = self.module_at(code.co_filename)
        names = list(frame.f_locals.items()) if variables and code.co_name != "<module>" else []
        values = {
            name: short_repr(value)
            for name, value in names[:_VARIABLES]
            if name.isidentifier() and not callable(value)
        }
        return CodeLocation(source.path if source else code.co_filename, line, code.co_name, values)

    @functools.cached_property
    def trees(self) -> dict[str, ast.Module]:
        """The syntax of each file that has synthesized lines, by its path."""
        return {path: ast.parse(content) for path, content in self._contents.items()}

    @functools.cached_property
    def nodes(self) -> list[ast.AST]:
        """The syntax of the synthesized lines."""
        return [
            node
            for path, tree in self.trees.items()
            for node in ast.walk(tree)
            if self.is_synthesized(path, getattr(node, "lineno", None))
        ]

    @functools.cached_property
    def names(self) -> set[str]:
        """Every identifier in the synthesized lines, and each part of a dotted name in a string."""
        fields = ("id", "attr", "name", "module", "value")
        texts = (getattr(node, field, None) for node in self.nodes for field in fields)
        return {part for text in texts if isinstance(text, str) for part in text.split(".")}
