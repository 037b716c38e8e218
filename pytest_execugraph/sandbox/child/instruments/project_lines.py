"""Reports which blocks of the project each test ran, and which ran while modules loaded."""

import fnmatch
from collections.abc import Generator
from pathlib import PurePath

import pytest

from pytest_execugraph.sandbox.child.instruments.block_flags import BlockFlags
from pytest_execugraph.sandbox.child.origins import CodeOrigins
from pytest_execugraph.sandbox.protocol.events import EventWriter
from pytest_execugraph.sandbox.protocol.job import ScratchFolder


class ProjectLineRecorder:
    """A pytest plugin. What is left when the child dies, the parent reads from the flags."""

    def __init__(self, folder: ScratchFolder, origins: CodeOrigins, events: EventWriter) -> None:
        self._origins = origins
        self._events = events
        self._test_files = ["conftest.py"]
        self._testing = False
        # How many of the project's modules are loading inside the test.
        self._imports = 0
        # The blocks of the test or the fixture that is at work, and those of each shared fixture.
        self._blocks: set[int] = set()
        self._by_fixture: dict[str, set[int]] = {}
        self._flags = BlockFlags(folder, events, self._is_source, self._importing)

    @pytest.hookimpl(tryfirst=True)
    def pytest_load_initial_conftests(self, early_config: pytest.Config) -> None:
        self._test_files += early_config.getini("python_files")

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_logstart(self) -> None:
        self._report(on_import=True)
        self._testing, self._imports, self._blocks = True, 0, set()

    @pytest.hookimpl(wrapper=True)
    def pytest_fixture_setup(
        self, request: pytest.FixtureRequest
    ) -> Generator[None, object, object]:
        """Remember what a fixture with a wide scope ran: it runs once, but all users rest on it."""
        __tracebackhide__ = True
        if request.scope == "function":
            return (yield)
        self._report()
        earlier, self._blocks = self._blocks, set()
        try:
            return (yield)
        finally:
            self._report()
            self._by_fixture[request.fixturename or ""] = self._blocks
            self._blocks = self._blocks | earlier

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_teardown(self, item: pytest.Item) -> None:
        shared = [self._by_fixture.get(name, ()) for name in getattr(item, "fixturenames", ())]
        if blocks := set().union(*shared) - self._blocks:
            self._events.send("ran", blocks=list(blocks), on_import=False)

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_runtest_makereport(
        self, call: pytest.CallInfo[None]
    ) -> Generator[None, object, object]:
        """Drop what runs while a failure's values are described: only failing tests run that."""
        if call.excinfo is None:
            return (yield)
        self._report()
        try:
            return (yield)
        finally:
            self._flags.take()

    def pytest_runtest_logfinish(self) -> None:
        self._report()
        self._testing = False

    def _is_source(self, filename: str) -> bool:
        if not self._origins.is_project_source(filename):
            return False
        name = PurePath(filename).name
        return not any(fnmatch.fnmatch(name, pattern) for pattern in self._test_files)

    def _importing(self, begins: bool) -> None:
        """Keep a late import apart from the test that happens to be the first to cause it."""
        if self._testing:
            self._report(on_import=self._imports > 0)
            self._imports = max(0, self._imports + (1 if begins else -1))

    def _report(self, *, on_import: bool = False) -> None:
        if blocks := self._flags.take():
            self._events.send("ran", blocks=blocks, on_import=on_import)
            self._blocks.update(() if on_import else blocks)
