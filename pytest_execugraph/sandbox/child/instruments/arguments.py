"""Reports what a visible test really passes to each target."""

import contextlib
import inspect
from collections import Counter
from collections.abc import Generator
from types import FrameType

import pytest

from pytest_execugraph.sandbox.child.origins import CodeOrigins
from pytest_execugraph.sandbox.child.running.selection import is_holdout
from pytest_execugraph.sandbox.child.values.description import Describer
from pytest_execugraph.sandbox.child.values.introspection import LoadedProject, name_of
from pytest_execugraph.sandbox.protocol.events import EventWriter
from pytest_execugraph.sandbox.protocol.value_text import encodable

# A prompt shows two calls, so the thousandth test of a target need not pay for a description.
_CALLS_PER_TARGET = 12
_ARGUMENTS = 8
# The characters for one call, which its arguments share, and the least for each.
_CALL_CHARACTERS = 640
_ARGUMENT_CHARACTERS = 120


class ArgumentRecorder:
    """A pytest plugin that knows which test is running, so that no holdout's values get out.

    A holdout may also leave values behind. So a call that follows one in the same file, or of the
    same target, is described by types and names alone. After any other holdout, that goes for the
    objects that outlive a test: globals, and fixtures with a wider scope.
    """

    def __init__(self, origins: CodeOrigins, events: EventWriter) -> None:
        self._project = LoadedProject(origins)
        self._events = events
        self._test: pytest.Item | None = None
        self._in_holdout = False
        self._recorded: Counter[tuple[str, int]] = Counter()
        self._holdout_files: set[object] = set()
        self._holdout_targets: set[tuple[str, int]] = set()
        self._wide_fixtures: set[int] = set()  # the ids of their values

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_runtest_protocol(self, item: pytest.Item) -> Generator[None, object, object]:
        self._test, self._in_holdout = item, is_holdout(item)
        if self._in_holdout:
            self._holdout_files.add(item.path)
        try:
            return (yield)
        finally:
            self._test = None

    @pytest.hookimpl(wrapper=True)
    def pytest_fixture_setup(
        self, request: pytest.FixtureRequest
    ) -> Generator[None, object, object]:
        __tracebackhide__ = True
        value = yield
        if request.scope != "function":
            self._wide_fixtures.add(id(value))
        return value

    def record(self, module: str, line: int, frame: FrameType) -> None:
        """Describe the arguments in the frame of a target that has just been entered."""
        target, test = (module, line), self._test
        if test is None:
            return  # A call during collection may be for a holdout's parameters.
        if self._in_holdout:
            self._holdout_targets.add(target)
        elif self._recorded[target] < _CALLS_PER_TARGET:
            self._recorded[target] += 1
            is_clean = test.path not in self._holdout_files and target not in self._holdout_targets
            # Whatever goes wrong here must not reach the test.
            with contextlib.suppress(Exception):
                arguments = self._describe(frame, shows_values=is_clean)
                function = frame.f_code.co_name
                self._events.send(
                    "arguments", module=module, line=line, function=function, arguments=arguments
                )

    def _describe(self, frame: FrameType, *, shows_values: bool) -> list[tuple[str, str]]:
        found = inspect.getargvalues(frame)
        names = [name for name in (*found.args, found.varargs, found.keywords) if name][:_ARGUMENTS]
        describer = Describer(self._project, self._shared_with_holdouts(), frame.f_code.co_name)
        described, left = [], _CALL_CHARACTERS
        for position, name in enumerate(names):
            value = found.locals[name]
            # Most arguments are short, so each may take twice its share of what is left.
            room = max(_ARGUMENT_CHARACTERS, min(left, 2 * left // (len(names) - position + 1)))
            try:
                text = describer.describe(name, value, room, shows_values=shows_values)
            except Exception:  # Another thread may be changing it.
                text = f"<{name_of(type(value))}>"
            described.append((name, encodable(text)))
            left -= len(text)
        return described

    def _shared_with_holdouts(self) -> set[int]:
        """Return the ids of the objects that an earlier holdout may have changed."""
        if not self._holdout_files:
            return set()
        shared = set(self._wide_fixtures)
        for _, names in self._project.modules():
            shared.update(map(id, names.values()))
        return shared
