"""Reports which targets are called, by a statement put at the start of each.

A profile function would slow every test down, and miss threads that are running already.
"""

import ast
import builtins
import sys
from collections.abc import Callable
from types import FrameType

from pytest_execugraph.sandbox.protocol.events import EventWriter
from pytest_execugraph.sandbox.protocol.job import ModuleFile

_HOOK = "__execugraph_called__"
_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)


class CallTracker:
    """Reports each target once, until ``reported`` is cleared.

    ``on_entry`` is given the module, the line and the frame of each call that is reported.
    """

    def __init__(
        self, events: EventWriter, on_entry: Callable[[str, int, FrameType], None] | None = None
    ) -> None:
        self.reported: set[tuple[str, int]] = set()
        self._events = events
        self._on_entry = on_entry
        setattr(builtins, _HOOK, self._enter)

    def _enter(self, module: str, line: int) -> None:
        if (module, line) not in self.reported:
            self.report_call(module, line)
            if self._on_entry:
                self._on_entry(module, line, sys._getframe(1))

    def report_call(self, module: str, line: int) -> None:
        if (module, line) not in self.reported:
            self.reported.add((module, line))
            self._events.send("called", module=module, line=line)

    def rewrite(self, source: ModuleFile, tree: ast.Module) -> None:
        """Insert the statement into each watched function, and each method of a watched class."""
        for node in list(ast.walk(tree)):
            if isinstance(node, (*_FUNCTIONS, ast.ClassDef)) and node.lineno in source.watched:
                for member in node.body if isinstance(node, ast.ClassDef) else [node]:
                    if isinstance(member, _FUNCTIONS):
                        _insert(f"{_HOOK}({source.name!r}, {node.lineno})", member)


def _insert(code: str, function: ast.FunctionDef | ast.AsyncFunctionDef) -> None:
    statement = ast.parse(code).body[0]
    for node in ast.walk(statement):
        ast.copy_location(node, function.body[0])
    function.body.insert(0 if ast.get_docstring(function) is None else 1, statement)
