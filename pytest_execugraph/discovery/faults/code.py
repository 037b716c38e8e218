"""The code that may be blamed: the project's own definitions, by path and line."""

import ast
from pathlib import Path

from pytest_execugraph.base.naming import relative_path
from pytest_execugraph.base.problem import Target
from pytest_execugraph.discovery.static_scan import StaticScan
from pytest_execugraph.source import references as refs
from pytest_execugraph.source.module import Definition, Kind, SourceModule
from pytest_execugraph.source.syntax import DefinitionNode, FunctionNode, walk_statements
from pytest_execugraph.source.words import words

_TEST_WORDS = {"test", "tests", "testing", "testcases"}


class ProjectCode:
    """Looks up modules and definitions. A *path* is a text that starts at the root directory."""

    def __init__(self, scan: StaticScan) -> None:
        self.scan = scan
        self._root = scan.index.layout.root
        self._modules: dict[str, SourceModule | None] = {}
        self._paths: dict[SourceModule, str] = {}
        self._by_line: dict[SourceModule, dict[int, Definition]] = {}

    def module(self, path: str) -> SourceModule | None:
        """Return the module in a file, unless it is test code or not the project's own."""
        if path not in self._modules:
            file = self._root / path
            is_source = self.scan.index.owns(file) and file.is_file() and not self._is_test(file)
            outline = self.scan.index.module_at(file) if is_source else None
            self._modules[path] = None if outline in self.scan.test_code else outline
        return self._modules[path]

    def path(self, outline: SourceModule) -> str:
        if outline not in self._paths:
            self._paths[outline] = relative_path(outline.path, self._root)
        return self._paths[outline]

    def may_change(self, outline: SourceModule) -> bool:
        return self.module(self.path(outline)) is outline

    def definition_at(self, outline: SourceModule, line: int) -> Definition | None:
        """Return the method, class, function or top-level statement that a line is in.

        A function inside a function counts as part of that.
        """
        if outline not in self._by_line:
            by_line = self._by_line[outline] = {}
            # Members come after their classes, and so have the last word.
            for each in [*outline.definitions, *_conditional_definitions(outline)]:
                last = each.node.end_lineno or each.node.lineno
                by_line.update(dict.fromkeys(range(each.first_line, last + 1), each))
        return self._by_line[outline].get(line)

    def _is_test(self, file: Path) -> bool:
        """Return True for test code, and for a helper beside it in a folder that is named so."""
        index, folder = self.scan.index, file.parent
        if index.is_test_code(file):
            return True
        if folder == self._root or _TEST_WORDS.isdisjoint(words(folder.name)):
            return False
        tests = [each.stem for each in folder.glob("*.py") if index.is_test_file(each)]
        return bool(tests) and not {f"test_{file.stem}", f"{file.stem}_test"}.intersection(tests)


def target_of(definition: Definition) -> Target:
    """Return a definition as a suspect. A statement without a name stands for its module."""
    if not definition.name:
        return place_in(definition.outline)
    return Target(definition.outline.name, definition.qualified, "suspect", definition.node.lineno)


def place_in(outline: SourceModule) -> Target:
    """Return a module as the place for something new."""
    return Target(outline.name, "", "suspect")


def _conditional_definitions(outline: SourceModule) -> list[Definition]:
    """Return the functions and classes under an ``if`` or a ``try``, which outlines leave out."""
    found: list[Definition] = []

    def define(body: list[ast.stmt], parent: Definition | None) -> None:
        for node in walk_statements(body):
            if isinstance(node, DefinitionNode):
                kind: Kind = "function" if isinstance(node, FunctionNode) else "class"
                references = refs.find_references(refs.children(node))
                found.append(Definition(outline, parent, kind, node.name, node, references))
                if kind == "class":
                    define(node.body, found[-1])

    for each in outline.definitions:
        if each.kind == "statement":
            define([each.node], None)
        elif isinstance(each.node, ast.ClassDef):
            define([node for node in each.node.body if not isinstance(node, DefinitionNode)], each)
    return found
