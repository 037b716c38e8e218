"""Runs made-up inputs on the candidate, and on its variants."""

import ast
import contextlib
import functools
import gc
import hashlib
import math
import sys
import time
from collections.abc import Generator, Sequence
from decimal import Decimal
from fractions import Fraction
from types import CodeType
from typing import Any

import pytest

from pytest_execugraph.sandbox.child.inputs.writing import UnwritableError, ValueWriter
from pytest_execugraph.sandbox.child.instruments import audit
from pytest_execugraph.sandbox.child.origins import CodeOrigins
from pytest_execugraph.sandbox.child.running.live_functions import LiveFunctions
from pytest_execugraph.sandbox.child.running.selection import JobSelector
from pytest_execugraph.sandbox.child.running.watching import lines_run, processor_limit
from pytest_execugraph.sandbox.child.values.introspection import LoadedProject
from pytest_execugraph.sandbox.protocol.events import EventWriter
from pytest_execugraph.sandbox.protocol.inputs import (
    Answers,
    Calls,
    InputOptions,
    Result,
    VariantComparison,
)
from pytest_execugraph.sandbox.protocol.value_text import short_repr

# The processor time for one input, and how many inputs of one function may use it up.
_HANG_SECONDS = 0.05
_MOST_HANGS = 10
# A made-up path or port could be anything, so a call that reaches out of the process is stopped.
_OUTSIDE = (
    *("open", "sqlite3.connect", "subprocess.Popen", "shutil.rmtree", "shutil.move"),
    *(f"socket.{name}" for name in ("bind", "connect", "getaddrinfo", "gethostbyname", "sendto")),
    *(f"os.{name}" for name in ("chmod", "exec", "fork", "kill", "killpg", "link", "mkdir")),
    *(f"os.{name}" for name in ("posix_spawn", "remove", "rename", "rmdir", "symlink", "system")),
    "os.truncate",
)


class _Stopped(BaseException):
    """Breaks out of a call. ``except Exception`` does not catch it."""


class InputRunner:
    """A pytest plugin. Its calls end a test, whose fixtures then clean up after them too."""

    def __init__(
        self,
        options: InputOptions,
        origins: CodeOrigins,
        events: EventWriter,
        selector: JobSelector,
    ) -> None:
        self._options, self._origins = options, origins
        self._events, self._selector = events, selector
        self._writer = ValueWriter(LoadedProject(origins))
        self._functions: LiveFunctions | None = None
        # Bound now, since tests freeze the clock.
        self._now = time.monotonic
        self._is_calling = self._reached_outside = False
        audit.listen(_OUTSIDE, self._refuse)

    @pytest.hookimpl(wrapper=True, trylast=True)
    def pytest_runtest_call(self, item: pytest.Item) -> Generator[None]:
        yield
        for calls in self._options.calls:
            if calls.test == self._selector.job_id(item.nodeid) and (found := self._answer(calls)):
                self._events.send("answers", result=found)

    def _live_functions(self) -> LiveFunctions:
        # No property: pytest 8.2 reads those of a new plugin, before the project is imported.
        if self._functions is None:
            self._functions = LiveFunctions(self._origins)
            gc.freeze()  # A full collection of a framework's objects would look like a hang.
        return self._functions

    def _answer(self, calls: Calls) -> Answers | None:
        names: dict[str, Any] = {}
        for statement in calls.imports:
            # Other code that passes may lack a helper. Only the inputs that use it are lost.
            with contextlib.suppress(ImportError):
                exec(statement, names)
        functions = self._live_functions()
        share = self._options.seconds / len(self._options.calls)
        started, self._reached_outside = self._now(), False
        results: list[Result | None] = []
        lines = []
        for source in calls.inputs:
            if self._now() > started + share / 4 or results.count(None) >= _MOST_HANGS:
                break
            with lines_run(self._origins) as ran:
                results.append(self._run(source, names))
            lines.append(ran)
            if self._reached_outside:
                return None
        comparisons = []
        for number, variant in enumerate(self._options.variants):
            own = {(variant.module, line) for line in variant.lines}
            reaching = [i for i, ran in enumerate(lines) if results[i] and not own.isdisjoint(ran)]
            if reaching and self._now() < started + share * 3 / 4:
                with functions.swapped(variant) as is_swapped:
                    # Otherwise the candidate would be compared with itself, and always agree.
                    if is_swapped:
                        comparisons.append(self._compare(number, calls, names, reaching, results))
        # Chance, the clock or a counter would make any two programs differ.
        for source, result in zip(calls.inputs, results, strict=False):
            if result and self._run(source, names) not in (result, None):
                return None
        return Answers(calls.function, results, comparisons)

    def _compare(
        self,
        variant: int,
        calls: Calls,
        names: dict[str, Any],
        indexes: Sequence[int],
        results: Sequence[Result | None],
    ) -> VariantComparison:
        """Run inputs on the variant that is in place, until it contradicts the ``results``."""
        agrees = True
        for index in indexes:
            expected, result = results[index], self._run(calls.inputs[index], names)
            if not (expected and result):
                return VariantComparison(variant, agrees=False)
            if result.contradicts(expected):
                return VariantComparison(variant, agrees=False, example=(index, result))
            agrees = agrees and (result.value, result.state) == (expected.value, expected.state)
        return VariantComparison(variant, agrees)

    def _run(self, source: str, names: dict[str, Any]) -> Result | None:
        """Return an input's result, or None if it hangs or reaches out of the process."""
        objects: list[object] = []

        def keep(value: object) -> object:
            objects.append(value)
            return value

        scope, self._is_calling = {**names, "__keep__": keep}, True
        try:
            with processor_limit(_HANG_SECONDS, self._origins, _Stopped):
                exec(_compile(source), scope)
        except (_Stopped, MemoryError):
            return None
        except BaseException as error:
            name = type(error).__name__
            is_missing = name == "NameError" and getattr(error, "name", "?") in source
            return Result("" if is_missing else f"raises {name}", True, name, "")
        finally:
            self._is_calling = False
        sys.settrace(None)  # What follows is our own code, and slow when it is traced.
        state = _digest([short_repr(each) for each in objects])
        try:
            text = self._writer.write(value := objects[-1])
        except UnwritableError:
            return Result("", False, "", state)
        return Result(text, False, _digest(self._comparable(value)), state)

    def _comparable(self, value: Any) -> object:
        """Return a value without what ``==`` ignores, and without the errors of rounding."""
        if isinstance(value, float | Decimal | Fraction) and math.isfinite(value):
            rounded = round(float(value), 9)
            return int(rounded) if rounded.is_integer() else f"{rounded:.9g}"
        if type(value) in (bool, int):
            return int(value)
        if type(value) in (list, tuple):
            return type(value)(map(self._comparable, value))
        if type(value) is set or isinstance(value, dict):
            items = value.items() if isinstance(value, dict) else value
            return "{", sorted(repr(self._comparable(each)) for each in items)
        return self._writer.write(value)

    def _refuse(self, event: str, arguments: tuple[Any, ...]) -> None:
        is_import = event == "open" and str(arguments[0]).endswith((".py", ".pyc"))
        if self._is_calling and not (is_import and arguments[1] == "r"):
            self._reached_outside = True
            raise _Stopped


class _Keeper(ast.NodeTransformer):
    """Passes each object that a call could change through ``__keep__``."""

    def visit(self, node: ast.AST) -> ast.AST:
        node = self.generic_visit(node)
        if isinstance(node, ast.Expr):
            node.value = _kept(node.value)
        return _kept(node) if isinstance(node, ast.Call | ast.List | ast.Dict | ast.Set) else node


def _kept(node: ast.expr) -> ast.expr:
    return ast.Call(ast.Name("__keep__", ast.Load()), [node], [])


@functools.cache
def _compile(source: str) -> CodeType:
    """Compile an input so that the last object that it keeps is its result."""
    tree = ast.parse(source)
    _Keeper().visit(tree)
    return compile(ast.fix_missing_locations(tree), "<input>", "exec")


def _digest(value: object) -> str:
    return hashlib.sha256(ascii(value).encode()).hexdigest()[:16]
