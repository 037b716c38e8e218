"""Lets a project have a module with the same name as a library that we use, such as `h11`.

Python keeps one module for each name. So for each name that both sides have, one side's modules
are in ``sys.modules`` and the other's are set aside. The project's are there by default, for
pytest and the tests. Ours are there inside ``library_imports()``. While no name is shared,
nothing is moved.

This file is imported before any other of the session's, so it needs only what pytest has loaded.
"""

import os
import pkgutil
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from functools import cache
from importlib.machinery import ModuleSpec, PathFinder
from pathlib import Path
from types import ModuleType

import pytest

# A package with its submodules, by their full names.
_Modules = dict[str, ModuleType]
# Python and careless wheels install these too. The project's may hold a conftest's agents.
_TEST_CODE = {"conftest", "test", "tests"}
# Whichever copy is running must stay. xdist puts one in a remote worker's project, for example.
_RUNNING = {"_pytest", "execnet", "pluggy", "py", "pytest", "pytest_execugraph", "xdist"}


def library_imports() -> AbstractContextManager[None]:
    """Make a shared name mean the installed library, for code that uses our dependencies."""
    return _switch.use(libraries=True)


def project_imports() -> AbstractContextManager[None]:
    """Undo ``library_imports()`` for a block that looks names up as the tests would."""
    return _switch.use(libraries=False)


class SharedNames:
    """A pytest plugin that sets our libraries aside before a conftest or test can import them.

    pytest adds a folder to ``sys.path`` and imports from it with no hook in between, so this goes
    by the folders that may be added. A wrong guess is harmless: the library is then given back.
    """

    def __init__(self, config: pytest.Config) -> None:
        self._seen: set[str] = set()
        root, here = config.rootpath, config.invocation_params.dir
        given = [here / arg.partition("::")[0] for arg in config.known_args_namespace.file_or_dir]
        folders = [here, root, *root.glob("[!.]*/"), *config.getini("pythonpath")]
        for path in [*given, *(root / name for name in config.getini("testpaths"))]:
            folders += [folder for folder in (path, *path.parents) if folder.is_relative_to(root)]
        self._make_way(folders)

    @pytest.hookimpl(tryfirst=True)
    def pytest_collectstart(self, collector: pytest.Collector) -> None:
        # Any collector will do to notice a folder that a conftest has added to sys.path.
        self._make_way([collector.path] if isinstance(collector, pytest.Directory) else [])

    def _make_way(self, folders: Iterable[Path]) -> None:
        # What a package holds is imported under the package's name, and so shadows nothing.
        tops = [str(f) for f in folders if f.is_dir() and not any(f.glob("__init__.py"))]
        new = {*tops, *sys.path} - self._seen
        self._seen |= new
        _switch.set_aside(_shared_names(new))


class _Switch:
    """Moves modules in and out of ``sys.modules``, and is the import hook for the shared names."""

    def __init__(self) -> None:
        self._using_libraries = False
        self._shared: set[str] = set()
        self._known: set[str] = set()  # what sys.modules held at the last switch to the libraries
        self._imported_by_us: set[str] = set()
        self._libraries_aside: dict[str, _Modules] = {}
        self._project_aside: _Modules = {}

    @contextmanager
    def use(self, *, libraries: bool) -> Iterator[None]:
        before = self._using_libraries
        self._turn(libraries)
        try:
            yield
        finally:
            self._turn(before)

    def set_aside(self, names: set[str]) -> None:
        """Take out the libraries that are loaded only because of us.

        One that pytest or another plugin has loaded stays, since it does under plain pytest too.
        """
        for name in names & self._imported_by_us & sys.modules.keys():
            if _is_library(name):
                self._libraries_aside[name] = _take(name)
                self._install()

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if self._using_libraries:
            return _find_library(name) if name in self._shared else None
        if name not in self._libraries_aside:
            return None
        # If the tests want the library after all, they get our copy: some cannot be loaded twice.
        found, library = PathFinder.find_spec(name), _find_library(name)
        if found and library and found.origin == library.origin:
            return ModuleSpec(name, self, origin=found.origin)  # type: ignore[arg-type]
        return None

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        # An import gives whatever sys.modules holds once this returns.
        sys.modules.update(self._libraries_aside.pop(module.__name__))
        self._imported_by_us.discard(module.__name__)

    def _turn(self, libraries: bool) -> None:
        if libraries and not self._using_libraries:
            self._bring_in_libraries()
        elif self._using_libraries and not libraries:
            self._bring_in_project()
        self._using_libraries = libraries

    def _bring_in_libraries(self) -> None:
        self._shared = _shared_names(sys.path) | self._libraries_aside.keys()
        for name in self._shared:
            if name in sys.modules and not _is_library(name):
                self._project_aside |= _take(name)
        self._known = set(sys.modules)
        while self._libraries_aside:
            name, modules = self._libraries_aside.popitem()
            if name not in sys.modules:
                sys.modules.update(modules)
        if self._shared:
            self._install()

    def _bring_in_project(self) -> None:
        self._imported_by_us |= sys.modules.keys() - self._known
        self.set_aside(self._shared)
        sys.modules.update(self._project_aside)
        self._project_aside = {}

    def _install(self) -> None:
        if self not in sys.meta_path:
            sys.meta_path.insert(0, self)


def _take(package: str) -> _Modules:
    names = [name for name in list(sys.modules) if name.partition(".")[0] == package]
    return {name: sys.modules.pop(name) for name in names}


def _is_library(name: str) -> bool:
    """Return True unless the loaded module of this name comes from a file of the project."""
    spec = getattr(sys.modules[name], "__spec__", None)
    if spec is None or not spec.has_location:
        return True
    library = _find_library(name)
    return library is not None and library.origin == spec.origin


def _find_library(name: str) -> ModuleSpec | None:
    return PathFinder.find_spec(name, [entry for entry in sys.path if _installed_in(str(entry))])


def _shared_names(folders: Iterable[str]) -> set[str]:
    """Return the names of the modules in ``folders`` that an installed library has too."""
    own = [folder for folder in map(str, folders) if not _installed_in(folder)]
    modules = pkgutil.iter_modules([folder for folder in own if _may_share_a_name(folder)])
    names = {module.name for module in modules} - _TEST_CODE - _RUNNING
    shared: set[str] = set()
    for entry in sys.path if names else ():
        shared |= names & _installed_in(str(entry))
    return shared


def _may_share_a_name(folder: str) -> bool:
    """Rule most folders out by their own entries, since `pkgutil` reads each subfolder too."""
    try:
        names = {name.partition(".")[0] for name in os.listdir(folder or ".")}  # noqa: PTH208
    except (OSError, ValueError):
        # It may be a zip file.
        return True
    names -= _TEST_CODE | _RUNNING | {"", "__pycache__"}
    return any(names & _installed_in(str(entry)) for entry in sys.path)


@cache
def _installed_in(folder: str) -> frozenset[str]:
    """Return the names in a folder of installed packages or of Python's own, else none."""
    path = Path(folder)
    try:
        names = [entry.name for entry in path.iterdir()]
    except (OSError, ValueError):
        return frozenset()
    installed = (
        path == Path(os.__file__).parent
        or path.name in ("site-packages", "dist-packages", "lib-dynload")
        or any(name.endswith(".dist-info") for name in names)
    )
    return frozenset(name.partition(".")[0] for name in names) if installed else frozenset()


_switch = _Switch()
