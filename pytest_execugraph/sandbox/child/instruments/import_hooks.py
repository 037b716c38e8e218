"""Observes how the tests use the candidate's files. Python and the project do the importing."""

import __future__

import ast
import builtins
import sys
from collections.abc import Callable
from contextlib import AbstractContextManager
from functools import partial
from importlib.machinery import PathFinder, SourceFileLoader
from types import ModuleType
from typing import Any

from pytest_execugraph.sandbox.child.instruments import audit
from pytest_execugraph.sandbox.child.origins import CodeOrigins
from pytest_execugraph.sandbox.protocol.events import EventWriter
from pytest_execugraph.sandbox.protocol.job import ChildJob, ModuleFile

Rewrite = Callable[[ModuleFile, ast.Module], None]
ImportWrapper = Callable[[ModuleFile], AbstractContextManager[object]]

_LAUNCHES = ("subprocess.Popen", "os.system", "os.exec", "os.spawn", "os.posix_spawn")
_ALWAYS_OURS = {"pytest", "_pytest", "pluggy", "pytest_execugraph", "__main__"}


def forget_preloaded(job: ChildJob, origins: CodeOrigins) -> None:
    """Unload the libraries that the fork server has loaded, where the project has their names."""
    folders = [entry for entry in sys.path if origins.is_in_project(f"{entry}/")]
    loaded = {name.partition(".")[0] for name in sys.modules}
    shadowed = {source.name.partition(".")[0] for source in job.sources} - _ALWAYS_OURS
    for name in loaded - _ALWAYS_OURS - sys.stdlib_module_names:
        if (spec := PathFinder.find_spec(name, folders)) and spec.origin:
            shadowed.add(name)
    for name in list(sys.modules) if shadowed & loaded else ():
        if name.partition(".")[0] in shadowed:
            del sys.modules[name]


def report_use(origins: CodeOrigins, events: EventWriter) -> None:
    """Report a candidate's file that is opened, a project's file that runs, and any program."""
    reported = set()

    def on_open(event: str, arguments: tuple[Any, ...]) -> None:
        if (source := origins.module_at(str(arguments[0]))) and source.name not in reported:
            reported.add(source.name)
            events.send("opened", module=source.name)

    def on_exec(event: str, arguments: tuple[Any, ...]) -> None:
        path = getattr(arguments[0], "co_filename", "")
        if origins.is_in_project(path) or origins.module_at(path):
            events.send("executed", path=path)

    audit.listen(["open"], on_open)
    audit.listen(["exec"], on_exec)
    audit.listen(_LAUNCHES, lambda *_: events.send("launched"))


def wrap_imports(origins: CodeOrigins, around: ImportWrapper) -> None:
    """Run the import of a candidate's module inside ``around``."""
    plain = SourceFileLoader.exec_module

    class ExecModule:
        """A descriptor, so that no other import gets a frame: warnings count those."""

        def __get__(self, loader: SourceFileLoader | None, owner: type) -> object:
            source = origins.module_at(str(getattr(loader, "path", "")))
            if loader is None or source is None:
                return plain.__get__(loader, owner)

            def exec_module(module: ModuleType) -> None:
                __tracebackhide__ = True
                with around(source):
                    plain(loader, module)

            return exec_module

    SourceFileLoader.exec_module = ExecModule()  # type: ignore[method-assign, assignment]


def rewrite_on_compile(origins: CodeOrigins, rewrite: Rewrite) -> None:
    """Apply ``rewrite`` to a candidate's file when it is compiled."""

    def apply(source: ModuleFile, tree: ast.Module) -> None:
        rewrite(source, tree)
        _complete_locations(tree)

    def rewrite_for(filename: str) -> Callable[[ast.Module], None] | None:
        source = origins.module_at(filename)
        return partial(apply, source) if source else None

    on_compile(rewrite_for)


def on_compile(rewrite_for: Callable[[str], Callable[[ast.Module], None] | None]) -> None:
    """Rewrite the files that ``rewrite_for`` picks when they are compiled.

    Compiling is what every import hook does last.
    """
    plain = builtins.compile

    def compile(
        source: Any,
        filename: Any,
        mode: str,
        flags: int = 0,
        dont_inherit: bool = False,
        *others: Any,
        **options: Any,
    ) -> Any:
        __tracebackhide__ = True
        caller = sys._getframe(1)
        if not dont_inherit:
            flags |= caller.f_code.co_flags & __future__.annotations.compiler_flag
        # coverage.py compiles a file to find its lines, and must see it as it is.
        measuring = str(caller.f_globals.get("__name__")).startswith("coverage.")
        to_run = mode == "exec" and not flags & ast.PyCF_ONLY_AST and not measuring
        if to_run and (rewrite := rewrite_for(str(filename))):
            source = plain(source, filename, mode, flags | ast.PyCF_ONLY_AST, True)
            rewrite(source)
        return plain(source, filename, mode, flags, True, *others, **options)

    builtins.compile = compile


def _complete_locations(tree: ast.Module) -> None:
    # pytest's own rewriting makes nodes with a start and no end, which would get line 1.
    for node in ast.walk(tree):
        if "lineno" in (place := vars(node)) and place.get("end_lineno") is None:
            place.update(end_lineno=place["lineno"], end_col_offset=place.get("col_offset"))
    ast.fix_missing_locations(tree)
