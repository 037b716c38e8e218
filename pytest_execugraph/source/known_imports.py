"""Which import a bare name stands for in this project: one of its own, or of its libraries."""

import ast
import sys
from collections.abc import Iterator, Sequence, Set
from dataclasses import replace
from functools import cached_property
from importlib.util import find_spec

from pytest_execugraph.source.imports import Import, is_standard
from pytest_execugraph.source.libraries import has_attributes, library_imports
from pytest_execugraph.source.module import Definition, SourceModule
from pytest_execugraph.source.neighbourhood import Neighbourhood
from pytest_execugraph.source.project import MissingModule, ProjectIndex
from pytest_execugraph.source.resolver import NameResolver
from pytest_execugraph.source.scopes import bound
from pytest_execugraph.source.stdlib import guess_imports

_TEST_TOOLS = ("pytest", "_pytest", "hypothesis", "mock", "unittest")


class KnownImports:
    """Finds imports for code that goes into the homes of a neighbourhood.

    ``tests`` are the files of the visible tests. Their imports count, but they are never imported.
    """

    def __init__(
        self,
        index: ProjectIndex,
        names: NameResolver,
        neighbourhood: Neighbourhood,
        tests: Sequence[SourceModule],
    ) -> None:
        self._index = index
        self._names = names
        self._neighbourhood = neighbourhood
        self._tests = tests
        self._found: dict[object, bool] = {}

    def __contains__(self, name: object) -> bool:
        """Return True if a name has an import, whatever is read from it."""
        if name not in self._found:
            self._found[name] = isinstance(name, str) and bool(self.find("", name, set()))
        return self._found[name]

    def find(self, home: str, name: str, attributes: Set[str]) -> Import | None:
        """Return the import for a name, given the attributes read from it.

        None leaves the name to the standard library.
        """
        modules = self._neighbourhood
        own = [*self._as_imported(name, attributes), *self._as_defined(name, modules.near)]
        if not own and not guess_imports(name, attributes):
            own = list(self._as_defined(name, modules.far))
            imports = [entry for module in modules.near for entry in module.aliases.values()]
            # A bare `title` is a slip for the field, and not Django's template filter. An import
            # would hide the NameError that tells the model so.
            if attributes or name not in self._fields:
                own += library_imports(name, attributes, modules.libraries, imports)
        own = [entry for entry in own if entry.module != home]
        if not own:
            return None
        # A package may pass a name on, and only the module that defines it be free of a circle.
        same = [entry for entry in own if self._value(entry) is self._value(own[0])]
        return next((entry for entry in same if not self.is_circular(home, entry)), own[0])

    def is_circular(self, home: str, entry: Import) -> bool:
        """Return True if an absolute import, at the top of ``home``, would lead back there."""
        submodule = self._index.module(f"{entry.module}.{entry.name}") if entry.name else None
        module = self._index.module(entry.module)
        if isinstance(submodule, SourceModule):
            module = submodule
        return isinstance(module, SourceModule) and self._neighbourhood.loads(module, home)

    def is_wrong(self, entry: Import) -> bool:
        """Return True if an absolute ``from`` import names a module or a name that is not there."""
        if entry.name in (None, "*") or is_standard(entry.module):
            return False
        module = self._index.module(entry.module)
        if isinstance(module, SourceModule):
            is_there = entry.name in module.aliases or module.stars
            return not (is_there or isinstance(self._value(entry), Definition | SourceModule))
        top = entry.module.partition(".")[0]
        if isinstance(module, MissingModule) or not top:
            return True
        # What lies below a plain module of the project is no module.
        return bool(self._index.module(top)) or not (top in sys.modules or find_spec(top))

    @cached_property
    def _fields(self) -> set[str]:
        """The names of the data in the nearby classes, such as a model's columns."""
        fields: set[str] = set()
        for module in self._neighbourhood.near:
            for *_, definition in module.members.values():
                if isinstance(definition.node, ast.ClassDef):
                    body = definition.node.body
                    fields |= bound(s for s in body if isinstance(s, ast.Assign | ast.AnnAssign))
        return fields

    def _as_imported(self, name: str, attributes: Set[str]) -> Iterator[Import]:
        """Yield the imports by which other modules get the name."""
        for importer in (*self._neighbourhood.near, *self._tests):
            if not (entry := importer.aliases.get(name)):
                continue
            entry = replace(entry, module=importer.absolute(entry), optional=False)
            if is_standard(entry.module) and guess_imports(name, attributes):
                continue  # The guess goes by the attributes, as in `datetime.now`.
            if entry.module.startswith(_TEST_TOOLS) or self.is_wrong(entry):
                continue
            value = self._value(entry) or self._index.module(entry.module)
            source = value.outline if isinstance(value, Definition) else value
            if isinstance(source, SourceModule):
                if not self._index.is_test_code(source.path):
                    yield entry
            elif has_attributes(entry, attributes):
                yield entry

    def _as_defined(self, name: str, modules: Sequence[SourceModule]) -> Iterator[Import]:
        """Yield the imports from the modules that define the name, or are called so."""
        found = [module.members[name][-1] for module in modules if name in module.members]
        for definition in found:
            # A variable that many modules have, such as `logger`, belongs to each of them.
            if definition.kind in ("function", "class") or len(found) == 1:
                yield Import(definition.outline.name, name)

    def _value(self, entry: Import) -> object:
        """Return what an absolute import binds, if that is the project's."""
        module = self._index.module(entry.module)
        if not isinstance(module, SourceModule) or entry.name is None:
            return None
        found = self._names.lookup(module, entry.name)
        return found or self._index.module(f"{entry.module}.{entry.name}")
