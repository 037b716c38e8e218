"""The project's own modules around those that are being written. Test code is never among them."""

from collections.abc import Iterable, Iterator
from functools import cached_property
from pathlib import Path

from pytest_execugraph.base import limits
from pytest_execugraph.source.import_graph import loaded_by, reachable
from pytest_execugraph.source.imports import is_standard
from pytest_execugraph.source.module import SourceModule
from pytest_execugraph.source.project import ProjectIndex
from pytest_execugraph.source.references import ends_like_a_stub
from pytest_execugraph.source.stubs import as_stub
from pytest_execugraph.source.syntax import FunctionNode

# Importing one of these runs a program.
_SCRIPTS = {"__main__", "setup", "manage", "noxfile"}


class Neighbourhood:
    """The modules that code in the ``homes`` could use, nearest first.

    Attributes:
        homes: The modules with the targets, as far as they exist.
        near: The homes, the rest of their top-level packages, the modules that the tests use, and
            all that any of those import.
        far: The other modules in the folder that the homes are imported from.
    """

    def __init__(
        self, index: ProjectIndex, homes: Iterable[str], used_by_tests: Iterable[SourceModule]
    ) -> None:
        self._index = index
        self._names = list(homes)
        found = map(index.module, self._names)
        self.homes = [module for module in found if isinstance(module, SourceModule)]
        around = dict.fromkeys(module for name in self._names for module in self._around(name))
        packages = {name.partition(".")[0] for name in self._names}
        in_packages = [module for module in around if module.name.partition(".")[0] in packages]
        self.near = self._with_imports([*self.homes, *in_packages, *used_by_tests])
        near = set(self.near)
        # A folder of exercises has many modules with stubs, which have nothing to do with another.
        self.far = [module for module in around if module not in near and not _has_stub(module)]

    @cached_property
    def libraries(self) -> set[str]:
        """The installed packages that the near modules import, less the standard library."""
        imported = set()
        for module in self.near:
            imported |= {module.absolute(entry).partition(".")[0] for entry, _ in module.imports}
        return {name for name in imported if not is_standard(name) and not self._index.module(name)}

    def loads(self, module: SourceModule, home: str) -> bool:
        """Return True if importing a module imports ``home``, which then cannot import it back."""

        def imports(importer: SourceModule) -> Iterator[SourceModule]:
            named = {importer.absolute(entry) for entry in importer.aliases.values()}
            named |= {importer.absolute(entry) for entry in importer.stars}
            for other in self._imported_by(importer, eager=True):
                # The packages around `home` are loading already, unless a name is taken from one.
                if other.name in named or not home.startswith(f"{other.name}."):
                    yield other

        parents = (self._index.module(name) for name in loaded_by(module.name, None)[:-1])
        start = [each for each in parents if isinstance(each, SourceModule)]
        start = [each for each in start if not home.startswith(f"{each.name}.")]
        return any(each.name == home for each in reachable([module, *start], imports))

    def _with_imports(self, modules: list[SourceModule]) -> list[SourceModule]:
        """Return the modules, and then those that they import, directly or not."""
        found = list(dict.fromkeys(modules))
        seen = set(found)
        for module in found:  # The list grows as modules are found.
            if len(found) >= 2 * limits.NEIGHBOURING_FILES:
                break
            for other in self._imported_by(module, eager=False):
                if other not in seen:
                    seen.add(other)
                    found.append(other)
        is_test_code = self._index.is_test_code
        return [each for each in found if each in self.homes or not is_test_code(each.path)]

    def _imported_by(self, importer: SourceModule, *, eager: bool) -> Iterator[SourceModule]:
        """Yield what a module imports. If ``eager``, that is only what loading it imports."""
        for entry, where in importer.imports:
            if eager and (where.kind == "function" or "TYPE_CHECKING" in where.text):
                continue
            for name in loaded_by(importer.absolute(entry), entry.name):
                if isinstance(module := self._index.module(name), SourceModule):
                    yield module

    def _around(self, home: str) -> Iterator[SourceModule]:
        """Yield the modules in a module's folder, and then in each folder above it."""
        # One that is yet to be written has the neighbours of its package.
        existing = (self._index.module(name) for name in reversed(loaded_by(home, None)))
        start = next((each for each in existing if isinstance(each, SourceModule)), None)
        if start is None:
            return
        depth = start.name.count(".") + bool(start.folders)
        folders = [folder for folder in start.path.parents[: depth + 1] if self._index.owns(folder)]
        paths: dict[Path, None] = {}
        for folder in folders:
            if len(paths) < limits.NEIGHBOURING_FILES:
                paths |= dict.fromkeys(self._index.source_files(folder))
        for path in list(paths)[: limits.NEIGHBOURING_FILES]:
            parts = [*path.parent.parts[len(folders[-1].parts) :], path.stem]
            if all(map(str.isidentifier, parts)) and path.stem not in _SCRIPTS:
                module = self._index.module(".".join(parts).removesuffix(".__init__"))
                if isinstance(module, SourceModule) and module.path == path:
                    yield module


def _has_stub(module: SourceModule) -> bool:
    functions = (each.node for each in module.top if isinstance(each.node, FunctionNode))
    if any(len(node.body) <= 2 and ends_like_a_stub(node) for node in functions):
        return True
    # Many a method is empty on purpose, so those get a closer look.
    classes = [each for each in module.top if each.kind == "class"]
    for owner in classes:
        subclasses = [c for c in classes if any(base[-1] == owner.name for base in c.bases)]
        for method in owner.children():
            stub = method.kind == "function" and as_stub(method, [owner], subclasses, ())
            if stub and stub.looks_unfinished:
                return True
    return False
