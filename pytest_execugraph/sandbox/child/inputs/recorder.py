"""Reports the tests' calls of the new code, as Python source that makes them again."""

import ast
import contextlib
import inspect
import linecache
import sys
import threading
import traceback
from collections import Counter
from collections.abc import Generator, Iterator, Mapping
from dataclasses import dataclass
from decimal import Decimal
from types import FrameType, FunctionType

import pytest

from pytest_execugraph.sandbox.child.inputs.writing import UnwritableError, ValueWriter
from pytest_execugraph.sandbox.child.origins import CodeOrigins
from pytest_execugraph.sandbox.child.running.selection import JobSelector
from pytest_execugraph.sandbox.child.values.introspection import (
    LoadedProject,
    class_attribute,
    function_behind,
    namespace_of,
)
from pytest_execugraph.sandbox.child.values.secrecy import hidden_under
from pytest_execugraph.sandbox.protocol.events import EventWriter
from pytest_execugraph.sandbox.protocol.inputs import Calls

_CALLS_PER_FUNCTION = 60
_CALLS_PER_OBJECT = 8
_FunctionNode = ast.FunctionDef | ast.AsyncFunctionDef


@dataclass(frozen=True)
class _Definition:
    """A top-level function, or a method of the top-level class ``owner``."""

    module: str
    owner: str
    node: _FunctionNode

    @property
    def full_name(self) -> str:
        return f"{self.module}:{self.owner}{'.' * bool(self.owner)}{self.node.name}"

    def is_marked(self, *decorators: str) -> bool:
        names = (ast.unparse(each).rpartition(".")[2] for each in self.node.decorator_list)
        return any(name in decorators for name in names)


class InputRecorder:
    """A pytest plugin. A method's call comes with the earlier calls on the same object.

    A record may miss something that the test did to that object. It is then merely another input.
    """

    def __init__(self, origins: CodeOrigins, events: EventWriter, selector: JobSelector) -> None:
        self._origins, self._events, self._selector = origins, events, selector
        self._project = LoadedProject(origins)
        self._writer = ValueWriter(self._project)
        self._definitions = dict(_new_definitions(origins))
        self._seen: Counter[str] = Counter()
        self._test: pytest.Item | None = None
        # By id, each object of the running test with the statements that have made it what it is.
        self._objects: dict[int, tuple[object, list[str]]] = {}

    @pytest.hookimpl(wrapper=True, trylast=True)
    def pytest_runtest_protocol(self, item: pytest.Item) -> Generator[None, object, object]:
        self._test, self._objects, self._writer = item, {}, ValueWriter(self._project)
        threading.settrace(self._enter)
        sys.settrace(self._enter)
        try:
            return (yield)
        finally:
            sys.settrace(None)
            self._test = None

    def _enter(self, frame: FrameType, event: str, argument: object) -> None:
        code = frame.f_code
        source = self._origins.module_at(code.co_filename)
        definition = source and self._definitions.get((source.name, code.co_firstlineno))
        if not (definition and definition.node.name == code.co_name and frame.f_trace_lines):
            return
        # A generator or a coroutine is entered again each time that it resumes. This marks it.
        frame.f_trace_lines = False
        if self._seen[definition.full_name] >= _CALLS_PER_FUNCTION:
            return
        callers = traceback.walk_stack(frame.f_back)
        if not any(self._origins.is_synthesized(f.f_code.co_filename, at) for f, at in callers):
            self._seen[definition.full_name] += 1
            # Whatever goes wrong here must not reach the test.
            with contextlib.suppress(Exception):
                self._record(definition, frame)

    def _record(self, definition: _Definition, frame: FrameType) -> None:
        if (test := self._test) is None:
            return
        name, scope = definition.node.name, frame.f_globals
        owner = scope.get(definition.owner)
        function = function_behind(class_attribute(owner, name) if owner else scope[name])
        if function is None or function.__code__ is not frame.f_code:
            return  # A decorator hides it, or it is a property's setter.
        if owner:
            lines = self._method_call(definition, owner, function, frame.f_locals)
        else:
            self._writer.imports.add(f"from {definition.module} import {name}")
            lines = [
                self._finished(f"{name}({self._arguments(function, frame.f_locals)})", function)
            ]
        if lines:
            names = {**scope, **(namespace_of(owner) if owner else {})}
            numbers = [str(each) for each in names.values() if type(each) in (int, float, Decimal)]
            place = definition.full_name, self._selector.job_id(test.nodeid), _fixtures_of(test)
            calls = Calls(*place, sorted(self._writer.imports), ["\n".join(lines)], numbers)
            self._events.send("input", result=calls)

    def _method_call(
        self,
        definition: _Definition,
        owner: type,
        function: FunctionType,
        values: Mapping[str, object],
    ) -> list[str]:
        """Return the lines that lead up to a method's call and make it. A constructor has none."""
        name, writer = definition.node.name, self._writer
        is_static = definition.is_marked("staticmethod")
        arguments = self._arguments(function, values, skip=0 if is_static else 1)
        if is_static or definition.is_marked("classmethod"):
            return [self._finished(f"{writer.name(owner)}.{name}({arguments})", function)]
        subject = values[function.__code__.co_varnames[0]]
        if name == "__init__" and function_behind(type(subject).__init__) is function:
            built = f"subject = {writer.name(type(subject))}({arguments})"
            self._objects[id(subject)] = subject, [built]
        if name in ("__init__", "__post_init__"):
            return []
        if id(subject) not in self._objects:
            self._objects[id(subject)] = subject, [f"subject = {writer.write(subject)}"]
        lines = self._objects[id(subject)][1]
        if len(lines) > _CALLS_PER_OBJECT:
            return []
        brackets = "" if definition.is_marked("property", "cached_property") else f"({arguments})"
        lines.append(self._finished(f"subject.{name}{brackets}", function))
        return lines

    def _arguments(
        self, function: FunctionType, values: Mapping[str, object], skip: int = 0
    ) -> str:
        """Return what stands between a call's brackets. Defaults are spelled out, to be varied."""
        parameters = list(inspect.signature(function).parameters.values())[skip:]
        has_star = any(each.kind is each.VAR_POSITIONAL for each in parameters)
        texts = []
        for each in parameters:
            value = values[each.name]
            by_position = (
                has_star or each.default is each.empty or each.kind is each.POSITIONAL_ONLY
            )
            if each.kind is each.VAR_POSITIONAL and isinstance(value, tuple):
                texts += [self._argument(each.name, item) for item in value]
            elif each.kind is each.VAR_KEYWORD and isinstance(value, dict):
                texts += [f"{key}={self._argument(key, item)}" for key, item in value.items()]
            elif by_position and each.kind is not each.KEYWORD_ONLY:
                texts.append(self._argument(each.name, value))
            else:
                try:
                    texts.append(f"{each.name}={self._argument(each.name, value)}")
                except UnwritableError:
                    if value is not each.default:
                        raise
        return ", ".join(texts)

    def _argument(self, name: str, value: object) -> str:
        """Write a value. Under a name such as ``password``, it must stand in the test's file."""
        if hidden_under(name) and value is not None and type(value) not in (bool, int):
            in_test = "".join(linecache.getlines(str(self._test.path))) if self._test else ""
            if type(value) is not str or value not in in_test:
                raise UnwritableError
        return self._writer.write(value)

    def _finished(self, call: str, function: FunctionType) -> str:
        """Return a call with what it takes to run a coroutine or a generator to its end."""
        if inspect.iscoroutinefunction(function):
            self._writer.imports.add("import asyncio")
            return f"asyncio.run({call})"
        return f"list({call})" if inspect.isgeneratorfunction(function) else call


def _new_definitions(origins: CodeOrigins) -> Iterator[tuple[tuple[str, int], _Definition]]:
    """Yield the functions with new lines, and all methods of such classes, by module and line."""
    for source in (each for each in origins.sources if each.lines):
        for node in origins.trees[source.path].body:
            if not any(node.lineno <= line <= (node.end_lineno or 0) for line in source.lines):
                continue
            owner, members = (
                (node.name, node.body) if isinstance(node, ast.ClassDef) else ("", [node])
            )
            for member in members:
                if isinstance(member, _FunctionNode):
                    first = min(each.lineno for each in (member, *member.decorator_list))
                    yield (source.name, first), _Definition(source.name, owner, member)


def _fixtures_of(test: pytest.Item) -> list[str]:
    """Return the fixtures among a test function's parameters."""
    if not isinstance(test, pytest.Function):
        return []
    cases = test.callspec.params if hasattr(test, "callspec") else {}
    parameters = inspect.signature(test.function).parameters
    return [name for name in parameters if name in test.fixturenames and name not in cases]
