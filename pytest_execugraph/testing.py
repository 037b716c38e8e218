"""A test kit for plugin authors: a scratch project, and a model that follows a script.

Enable it with ``pytest_plugins = ["pytest_execugraph.testing"]`` in the root conftest.
"""

import contextlib
import json
import sys
import textwrap
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import Any

import pytest

from pytest_execugraph.base.backend import Backend, BackendOptions, Reply, Request
from pytest_execugraph.sandbox.processes.pool import ServerPool

__all__ = ["Project", "Result", "ScriptedBackend", "execugraph"]

pytest_plugins = ["pytester"]

Line = str | Reply | BaseException | Callable[[Request], str]


class ScriptedBackend(Backend):
    """Gives each agent its lines in order, and the last one again when they run out.

    A line is a text, a ``Reply``, an exception to raise, or a function of the request.
    """

    scheme = "scripted"

    def __init__(self, name: str = "model", options: BackendOptions | None = None) -> None:
        super().__init__(name, options or BackendOptions())
        self.requests: list[Request] = []
        self._scripts: dict[str, list[Line]] = {}

    def says(self, *lines: Line, agent: str = "generator") -> None:
        self._scripts[agent] = list(lines)

    def prompts(self, agent: str = "generator") -> list[str]:
        return [request.prompt for request in self.requests if request.agent == agent]

    def complete(self, request: Request, more: Callable[[str], bool]) -> Reply:
        self.requests.append(request)
        script = self._scripts.get(request.agent) or [""]
        line = script.pop(0) if len(script) > 1 else script[0]
        if isinstance(line, BaseException):
            raise line
        if isinstance(line, Reply):
            return line
        text = line(request) if callable(line) else line
        return Reply(text, self.count_tokens(request.prompt), self.count_tokens(text))


@dataclass(frozen=True, repr=False)
class Result:
    """``report`` is the JSON report, and empty if the run wrote none."""

    exit: int
    output: str
    report: dict[str, Any]

    @property
    def problem(self) -> dict[str, Any]:
        """The report's entry for the only problem."""
        problems: list[dict[str, Any]] = self.report.get("problems", [])
        assert len(problems) == 1, f"expected one problem, found {len(problems)}:\n{self.output}"
        return problems[0]

    @property
    def outcomes(self) -> list[str]:
        return [attempt["outcome"] for attempt in self.problem["attempts"]]

    @property
    def agents(self) -> list[str]:
        return [step["agent"] for step in self.problem["steps"]]

    def __repr__(self) -> str:
        return f"<exit {self.exit}\n{self.output}>"


class Project:
    """A folder to run ``pytest --synthesize`` in, with the real sandbox and ``model``."""

    def __init__(self, pytester: pytest.Pytester, report: Path) -> None:
        self._pytester = pytester
        self._report = report
        self.path = pytester.path
        self.model = ScriptedBackend()
        self.write({"pytest.ini": "[pytest]\n"})

    def write(self, files: Mapping[str, str | bytes]) -> None:
        """Text is dedented; bytes are written as they are."""
        for name, content in files.items():
            path = self.path / name
            path.parent.mkdir(parents=True, exist_ok=True)
            if isinstance(content, str):
                content = textwrap.dedent(content).lstrip("\n").encode()
            path.write_bytes(content)

    def synthesize(self, *args: str, plugins: tuple[object, ...] = ()) -> Result:
        """Run in this process. ``plugins`` are modules or objects with hooks."""
        self._report.unlink(missing_ok=True)
        run = self._pytester.runpytest_inprocess(
            *("--synthesize", "--synth-model=scripted:model", f"--synth-report={self._report}"),
            *("-p", "no:langsmith_plugin", *args),
            plugins=[_Provider(self.model), *plugins],
            no_reraise_ctrlc=True,
        )
        _forget_unloaded_modules()
        report = json.loads(self._report.read_bytes()) if self._report.exists() else {}
        return Result(int(run.ret), f"{run.stdout}\n{run.stderr}", report)


class _Provider:
    def __init__(self, model: ScriptedBackend) -> None:
        self._model = model

    def pytest_execugraph_backends(self) -> list[type[Backend]]:
        model = self._model

        class Shared(Backend):
            scheme = model.scheme

            def complete(self, request: Request, more: Callable[[str], bool]) -> Reply:
                return model.complete(request, more)

        return [Shared]


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_setup() -> None:
    _forget_unloaded_modules()


def _forget_unloaded_modules() -> None:
    """Take the modules that pytester has unloaded out of our packages' attributes too.

    Otherwise ``from package import module`` gives the old copy, and a patch of it has no effect.
    """
    for name, package in list(sys.modules.items()):
        if name.startswith(("pytest_execugraph", "execugraph_")):
            for attribute, value in list(vars(package).items()):
                full_name = f"{name}.{attribute}"
                is_submodule = isinstance(value, ModuleType) and value.__name__ == full_name
                if is_submodule and full_name not in sys.modules:
                    delattr(package, attribute)


@pytest.fixture(scope="session")
def _execugraph_loaded() -> None:
    """pytester unloads what is imported during a test, and these take seconds to load again."""
    for module in ("session", "workflow.parts"):
        import_module(f"pytest_execugraph.{module}")
    # NumPy refuses to load a second time at all, and a project or a plugin may import it.
    with contextlib.suppress(ImportError):
        import_module("numpy")


@pytest.fixture(scope="session")
def _execugraph_servers() -> Iterator[ServerPool]:
    """Starting the sandbox's servers would take longer than all the rest of a small run."""
    with contextlib.closing(ServerPool()) as pool:
        yield pool


@pytest.fixture
def execugraph(
    _execugraph_loaded: None,
    _execugraph_servers: ServerPool,
    pytester: pytest.Pytester,
    tmp_path: Path,
) -> Iterator[Project]:
    """An empty ``Project``."""
    with _execugraph_servers.in_use():
        yield Project(pytester, tmp_path / "report.json")
