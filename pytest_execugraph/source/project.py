"""The project's own modules by import name, found without importing them."""

import ast
import fnmatch
import os
import sys
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from importlib.machinery import ModuleSpec, all_suffixes
from itertools import islice
from pathlib import Path

from pytest_execugraph.base import limits
from pytest_execugraph.source.dependencies import declared_imports
from pytest_execugraph.source.module import SourceModule
from pytest_execugraph.source.references import chain_of
from pytest_execugraph.source.text.encoding import decode

_INSTALLED = {"site-packages", "dist-packages"}
_TEST_FOLDERS = {"test", "tests"}


@dataclass(frozen=True, kw_only=True)
class ProjectLayout:
    """Where the project keeps things, from pytest's ini keys of the same names."""

    root: Path
    pythonpath: tuple[Path, ...] = ()
    testpaths: tuple[Path, ...] = ()
    python_files: tuple[str, ...] = ("test_*.py", "*_test.py")
    norecursedirs: tuple[str, ...] = (".*",)


@dataclass(frozen=True)
class MissingModule:
    """A first-party module that does not exist yet."""

    name: str


class ProjectIndex:
    """Finds the project's files by path or by import name, and reads each once.

    ``unreadable`` has the reason for each file that could not be read.
    """

    def __init__(self, layout: ProjectLayout) -> None:
        self.layout = layout
        self.unreadable: dict[Path, str] = {}
        self._root = layout.root.resolve()
        self._files: dict[Path, SourceModule | None] = {}
        self._modules: dict[str, SourceModule | MissingModule | None] = {}
        self._owned: dict[Path, bool] = {}
        self._wanted_by: dict[str, Path] = {}  # the test file that asks for a top-level module
        self._marks: dict[Path, list[str]] = {}
        self._listings: dict[Path, list[Path]] = {}
        self._scripts: dict[str, Path] = {}  # files that no import name leads to, by our name

    def forget_modules(self) -> None:
        """Look names up afresh: pytest extends ``sys.path`` as it collects."""
        self._modules.clear()

    def owns(self, path: Path) -> bool:
        """Return True if a file is the project's: under the root, and not installed there."""
        path = Path(os.path.abspath(path))  # noqa: PTH100 (a symlink's own place counts)
        if path not in self._owned:
            self._owned[path] = self._lies_inside(path)
        return self._owned[path]

    def _lies_inside(self, path: Path) -> bool:
        for root in (self.layout.root, self._root):
            if path.is_relative_to(root):
                return not _INSTALLED & set(path.relative_to(root).parts)
        return False

    def is_test_file(self, path: Path) -> bool:
        """Return True if a file matches pytest's ``python_files``."""
        return any(
            path.match(pattern) if "/" in pattern else fnmatch.fnmatch(path.name, pattern)
            for pattern in self.layout.python_files
        )

    def is_test_code(self, path: Path) -> bool:
        """Return True for test files, conftests, and helpers in a folder of tests.

        A file in such a folder is no helper if a marker or a test file's name points to it.
        """
        if path.name == "conftest.py" or self.is_test_file(path):
            return True
        root = self.layout.root
        if not path.is_relative_to(root) or not _TEST_FOLDERS & set(path.relative_to(root).parts):
            return False
        return path.stem not in self._pointed_to

    def file(self, path: Path, name: str | None = None) -> SourceModule | None:
        """Return the outline of a Python file, or None with the reason in ``unreadable``."""
        if path not in self._files:
            self._files[path] = self._read(path, name or _name_from_folders(path))
        outline = self._files[path]
        if outline and name:
            outline.name = name
        return outline

    def module(self, name: str) -> SourceModule | MissingModule | None:
        """Return the module of that import name, or None if it is not ours to read or write."""
        if name in self._scripts:
            return self.file(self._scripts[name], name)
        if name not in self._modules:
            self._modules[name] = self._submodule(name) if "." in name else self._top_level(name)
        return self._modules[name]

    def module_at(self, path: Path) -> SourceModule | None:
        """Return the module in a file, under a name by which ``module`` finds it from now on.

        A script that cannot be imported is named by its path from the root.
        """
        starts = (Path(entry).absolute() for entry in sys.path)
        dotted = [_dotted(path, start) for start in starts if path.is_relative_to(start)]
        # The packages around it come first, unless one lacks `__init__.py`.
        for name in (_name_from_folders(path), *sorted(dotted, key=len)):
            found = self.module(name)
            if isinstance(found, SourceModule) and found.path == path:
                return found
        name = _dotted(path, self.layout.root)
        if not name or self.module(name) or name in sys.stdlib_module_names or not self.owns(path):
            return None
        self._scripts[name] = path
        return self.file(path, name)

    def python_files(self, start: Path) -> Iterator[Path]:
        """Yield the Python files under a folder, less those in the folders that pytest skips."""
        for folder, folders, files in os.walk(start):
            folders[:] = sorted(d for d in folders if not self._ignored(Path(folder, d)))
            yield from (Path(folder, name) for name in sorted(files) if name.endswith(".py"))

    def source_files(self, folder: Path) -> list[Path]:
        """Return the Python files under a folder that are no test code, up to a limit."""
        if folder not in self._listings:
            files = (path for path in self.python_files(folder) if not self.is_test_code(path))
            self._listings[folder] = list(islice(files, limits.NEIGHBOURING_FILES))
        return self._listings[folder]

    def want(self, name: str, test_file: Path) -> None:
        """Record that a marker names this module, so that it may be created."""
        top = name.partition(".")[0]
        if top not in self._wanted_by:
            self._wanted_by[top] = test_file
            self.forget_modules()

    def place(self, name: str, *, package: bool) -> Path:
        """Return the path at which a missing module is to be created."""
        parent, _, last = name.rpartition(".")
        if not parent:
            folder = self._source_root(self._wanted_by[name])
        elif isinstance(owner := self.module(parent), SourceModule):
            folder = owner.folders[0]
        else:
            folder = self.place(parent, package=True).parent
        return folder / last / "__init__.py" if package else folder / f"{last}.py"

    @cached_property
    def test_files(self) -> list[Path]:
        """Every test file of the project, whether or not this run selected it."""
        found = [path for path in self.layout.testpaths if path.is_file()]
        for start in self.layout.testpaths or (self.layout.root,):
            found += filter(self.is_test_file, self.python_files(start))
        return found

    @cached_property
    def _pointed_to(self) -> set[str]:
        """The stems of the files that a marker or a test file's name points to."""
        stems = set()
        for path in self.test_files:
            stems.add(path.stem.removeprefix("test_").removesuffix("_test"))
            stems.update(module.rpartition(".")[2] for module in self._marked_modules(path))
        return stems

    def _ignored(self, folder: Path) -> bool:
        patterns = (*self.layout.norecursedirs, "__pycache__", *_INSTALLED)
        return (folder / "pyvenv.cfg").exists() or any(map(folder.match, patterns))

    def _read(self, path: Path, name: str) -> SourceModule | None:
        try:
            if path.stat().st_size > limits.SOURCE_BYTES:
                raise ValueError(f"it is over the limit of {limits.SOURCE_BYTES:,} bytes")
            content = path.read_bytes()
            folders = (path.parent,) if path.name == "__init__.py" else ()
            return SourceModule(name, path, content, decode(content), folders)
        except (OSError, SyntaxError, ValueError, LookupError, RecursionError) as error:
            self.unreadable[path] = str(error)
            return None

    def _top_level(self, name: str) -> SourceModule | MissingModule | None:
        """Find a module with no dot in its name, as the import system would."""
        if not name.isidentifier():
            return None
        spec = _find_spec(name)
        if spec is None:
            return MissingModule(name) if self._may_create(name) else None
        if spec.origin and spec.has_location:
            path = Path(spec.origin)
            return self.file(path, name) if path.suffix == ".py" and self.owns(path) else None
        folders = tuple(filter(self.owns, map(Path, spec.submodule_search_locations or ())))
        # A folder of settings may share its name with a library that is not installed.
        if not folders or name.lower() in self._declared:
            return None
        if name not in self._wanted_by and not any(any(f.rglob("*.py")) for f in folders):
            return None
        return _namespace(name, folders)

    def _submodule(self, name: str) -> SourceModule | MissingModule | None:
        """Find a module in the folders of its parent package."""
        parent_name, _, last = name.rpartition(".")
        parent = self.module(parent_name)
        if not isinstance(parent, SourceModule):
            return parent and MissingModule(name)
        if not parent.folders:
            return None
        for folder in parent.folders:
            for path in (folder / last / "__init__.py", folder / f"{last}.py"):
                if path.is_file():
                    return self.file(path, name)
        portions = tuple(folder / last for folder in parent.folders if (folder / last).is_dir())
        if portions:
            return _namespace(name, portions)
        # A compiled module, the stub file or source of one that is not built, or a part of the
        # package that is installed elsewhere.
        endings = (*all_suffixes(), ".pyi", ".pyx", ".c")
        if any((f / f"{last}{end}").exists() for f in parent.folders for end in endings):
            return None
        elsewhere = getattr(sys.modules.get(name), "__spec__", None)
        return None if elsewhere else MissingModule(name)

    def _may_create(self, name: str) -> bool:
        """Return True if a marker names the module, or a test file named for it imports it."""
        if name in sys.stdlib_module_names:
            return False
        if name not in self._wanted_by:
            tests = dict.fromkeys([*self._files, *self.test_files])
            stems = () if name.lower() in self._declared else (f"test_{name}", f"{name}_test")
            asking = [path for path in tests if path.stem in stems and self._imports(path, name)]
            asking = asking or [path for path in tests if name in self._marked_packages(path)]
            if asking:
                self._wanted_by[name] = asking[0]
        return name in self._wanted_by

    def _imports(self, path: Path, name: str) -> bool:
        """Return True if a file cannot do without the module ``name``."""
        outline = self.file(path)
        entries = (entry for entry, _ in outline.imports) if outline else ()
        return any(entry.module.lstrip(".") == name and not entry.optional for entry in entries)

    def _marked_packages(self, path: Path) -> set[str]:
        return {module.partition(".")[0] for module in self._marked_modules(path)}

    def _marked_modules(self, path: Path) -> list[str]:
        """Return the modules that a file's markers name.

        They are read from the source, since a file's imports run before its markers exist.
        """
        if path not in self._marks:
            self._marks[path] = []
            with suppress(OSError):
                if b"synthesize" in path.read_bytes():
                    specs = marked_targets(self.file(path))
                    self._marks[path] = [spec.partition(":")[0] for spec in specs]
        return self._marks[path]

    @cached_property
    def _declared(self) -> set[str]:
        return declared_imports(self.layout.root)

    def _source_root(self, test_file: Path) -> Path:
        """Return the importable folder in which a new top-level module belongs."""
        importable = [Path(entry).absolute() for entry in sys.path]
        preferred = [self.layout.root / "src", *self.layout.pythonpath, *test_file.parents]
        usable = (f for f in preferred if f in importable and f.is_dir() and self.owns(f))
        return next(usable, test_file.parent)


def marked_targets(outline: SourceModule | None) -> list[str]:
    """Return the literal arguments of a file's ``synthesize`` markers."""
    if not outline or b"synthesize" not in (outline.content or b""):
        return []
    found = []
    for node in ast.walk(outline.tree):
        if isinstance(node, ast.Call) and chain_of(node.func)[-2:] == ("mark", "synthesize"):
            found += [each.value for each in node.args if isinstance(each, ast.Constant)]
    return [value for value in found if isinstance(value, str)]


def _find_spec(name: str) -> ModuleSpec | None:
    """Ask the import system where a top-level module is, without importing it."""
    if isinstance(spec := getattr(sys.modules.get(name), "__spec__", None), ModuleSpec):
        return spec
    for finder in sys.meta_path:
        try:
            spec = finder.find_spec(name, None)
        except (ImportError, AttributeError, ValueError):
            continue
        if spec:
            return spec
    return None


def _namespace(name: str, folders: tuple[Path, ...]) -> SourceModule:
    return SourceModule(name, folders[0] / "__init__.py", None, "", folders)


def _dotted(path: Path, start: Path) -> str:
    """Return the name that a file would be imported by, if ``start`` were on the path."""
    parts = path.relative_to(start).with_suffix("").parts
    return ".".join(parts[:-1] if parts[-1] == "__init__" else parts)


def _name_from_folders(path: Path) -> str:
    """Return a file's import name, going by the packages that it is in."""
    parts = [] if path.name == "__init__.py" else [path.stem]
    for folder in path.parents:
        if not (folder / "__init__.py").exists():
            break
        parts.insert(0, folder.name)
    return ".".join(parts)
