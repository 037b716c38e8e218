"""Tells which of the project's tests, selected or not, a change to some modules can affect."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property

from pytest_execugraph.discovery.collected_tests import CollectedTest
from pytest_execugraph.discovery.suite_index import SuiteIndex
from pytest_execugraph.source.imports import is_standard
from pytest_execugraph.source.module import Definition, SourceModule
from pytest_execugraph.source.project import ProjectIndex
from pytest_execugraph.source.syntax import FunctionNode, parameter_names

# With any of these, a file may run or read code that it does not import.
_WAYS_OUT = re.compile(
    rb"\b(__import__|asyncio|doctest|eval|exec\w*|getfixturevalue|importlib|importorskip|modules"
    rb"|multiprocessing|open|patch|pickle|pkgutil|popen|pty|pydoc|pytest_plugins|read_bytes"
    rb"|read_text|runpy|spawn\w*|subprocess|system|usefixtures)\b"
)
_PYTEST_FIXTURES = {
    *("capfd", "caplog", "capsys", "monkeypatch", "recwarn", "request", "subtests"),
    *("tmp_path", "tmp_path_factory", "tmpdir"),
}


@dataclass(frozen=True)
class TestFiles:
    """Test files by node id. Those that are ``near`` a change import it, directly or not.

    Those that are ``apart`` cannot notice it. Any other may get there by a URL, a setting or a
    subprocess.
    """

    __test__ = False

    near: frozenset[str]
    apart: frozenset[str]


class WholeSuite:
    """All the tests of the project. ``is_all_selected`` says that this run leaves none out."""

    def __init__(
        self, index: ProjectIndex, cases: Sequence[CollectedTest], *, is_all_selected: bool
    ) -> None:
        self._suite = SuiteIndex(index, cases)
        self.is_all_selected = is_all_selected

    def files_near(self, modules: Collection[str]) -> frozenset[str]:
        """Return the test files that import any of these modules, directly or not."""
        return frozenset(map(_file_of, self._suite.users(modules)))

    def files_around(self, modules: Collection[str]) -> TestFiles:
        """Sort the test files by how they stand to these modules."""
        near = self.files_near(modules)
        apart = frozenset(map(_file_of, self._suite.cases)) - near - self._open_ended
        return TestFiles(near, apart)

    @cached_property
    def _open_ended(self) -> set[str]:
        """The test files that may run more of the project than their imports show."""
        suite = self._suite
        exits = {outline for outline in suite.graph.outlines if self._has_a_way_out(outline)}
        exits |= suite.graph.importers(outline.name for outline in exits)
        found = set()
        for case, outlines in suite.outlines.items():
            if not outlines or case.doctest is not None or exits.intersection(outlines):
                found.add(_file_of(case))
        return found

    def _has_a_way_out(self, outline: SourceModule) -> bool:
        """Return True if a file uses a library, a plugin's fixture, or code that it names."""
        if _WAYS_OUT.search(outline.content or b""):
            return True
        for entry, _ in outline.imports:
            name = outline.absolute(entry)
            is_own = isinstance(self._suite.index.module(name), SourceModule)
            if not (is_own or is_standard(name) or name == "pytest"):
                return True
        return outline in self._suite.test_code and any(
            map(self._needs_a_plugin, outline.definitions)
        )

    def _needs_a_plugin(self, definition: Definition) -> bool:
        """Return True for a test or a fixture that asks for a fixture from outside the project."""
        is_called_by_pytest = definition.name.startswith("test") or definition.decorators
        if not (is_called_by_pytest and isinstance(definition.node, FunctionNode)):
            return False
        # Among the words in its strings are the names that it is parametrized with.
        words = re.findall(r"\w+", " ".join(definition.references.strings))
        unknown = set(parameter_names(definition.node)) - {"self", "cls", *words}
        return bool(unknown - _PYTEST_FIXTURES - self._own_fixtures)

    @cached_property
    def _own_fixtures(self) -> set[str]:
        return {each.name for each in self._suite.definitions if "fixture" in each.decorator_words}


def _file_of(case: CollectedTest) -> str:
    return case.id.partition("::")[0]
