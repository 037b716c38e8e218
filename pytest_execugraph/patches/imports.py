"""Decides which import, if any, gives a name to a patch's code."""

from collections.abc import Callable, Sequence, Set
from dataclasses import replace

from pytest_execugraph.patches.patch import ModulePatch
from pytest_execugraph.replies.symbols import SymbolTable
from pytest_execugraph.source.imports import Import, is_standard
from pytest_execugraph.source.known_imports import KnownImports
from pytest_execugraph.source.stdlib import BUILTINS, exports, guess_imports
from pytest_execugraph.source.target_module import TargetModule

# A name that is in several of these means the same in each.
_TYPING_MODULES = {"typing", "collections.abc", "typing_extensions"}


class ImportFinder:
    """Weighs a module's own imports, the reply's, the project's, and the standard library.

    ``circular`` collects the imports that must stand inside the functions that use them.
    """

    def __init__(
        self,
        symbols: SymbolTable,
        module: TargetModule,
        modules: Sequence[TargetModule],
        known: KnownImports | None,
    ) -> None:
        self.circular: list[Import] = []
        self._known = known
        self._symbols = symbols
        self._module = module
        self._siblings = [each for each in modules if each is not module]
        self._own_stars = module.imports.get("*", [])

    def sibling_with(self, name: str) -> TargetModule | None:
        """Return the problem's other module that defines a name, or is going to."""
        given = self._symbols.imports.get(name, [])
        # Another module's `set` or `add` does not hide the built-in, or a standard import.
        if any(is_standard(each.module) for each in given) or (name in BUILTINS and not given):
            return None
        sources = {each.module for each in given}
        for other in sorted(self._siblings, key=lambda other: other.file.name not in sources):
            defines = name in other.names and name not in other.imports
            if name in other.target_names or (defines and name not in self._symbols.providers):
                return other
        return None

    def add_to(
        self, patch: ModulePatch, name: str, attributes: Set[str], give_alias: Callable[[str], str]
    ) -> None:
        """Add what a name needs to the patch. ``attributes`` are what the code reads of it."""
        module = self._module
        given = self._symbols.imports.get(name, [])
        given = [each for each in given if each.module != "__future__" and not self._is_self(each)]
        own = module.imports.get(name, [])
        is_starred = any(name in (exports(star.module) or ()) for star in self._own_stars)
        if is_starred and not own:
            own = [replace(star, name=name) for star in self._own_stars]
        # A reply may repeat the module's own import, and a prefill does.
        if set(given) <= set(own) and len(own) == 1 and _is_mistaken(own[0], attributes):
            given = [Import(name) if own[0].name else Import(name, name)]

        hides_builtin = given and name in BUILTINS and name in module.used
        if name in module.names or is_starred or hides_builtin:
            for each in given:
                if any(are_alike(each, other) for other in own):
                    continue
                if each.is_plain and any(other.is_plain for other in own):
                    # `import os.path` can stand beside `import os`.
                    if "." in each.module and each.module.split(".")[1] in attributes:
                        patch.imports.append(each)
                elif is_standard(each.module) or name not in module.names:
                    # The reply means something else by a name that is taken.
                    source = name if each.is_plain else each.module
                    patch.imports.append(replace(each, module=source, asname=give_alias(name)))
                    break
        elif sibling := self.sibling_with(name):
            relative = [each for each in given if each.module.startswith(".")]
            patch.imports += relative or [Import(sibling.file.name, name)]
        elif found := given or self._from_star(name, attributes):
            for each in found:
                self._add(patch, self.corrected(patch, each))
        elif name not in BUILTINS and not module.gets_by_star(name):
            own_name = self._known and self._known.find(module.file.name, name, attributes)
            for guess in [own_name] if own_name else guess_imports(name, attributes):
                self._add(patch, guess)
                patch.repairs.append(f"added `{guess}`")

    def corrected(self, patch: ModulePatch, entry: Import) -> Import:
        """Return an import of the reply's or, if it leads nowhere, the project's for that name."""
        absolute = self._module.absolute_import(entry)
        if not (self._known and entry.name and self._known.is_wrong(absolute)):
            return entry
        if not (found := self._known.find(self._module.file.name, entry.name, set())):
            return entry
        right = replace(found, asname=entry.asname or found.asname)
        patch.repairs.append(f"changed `{entry}` to `{right}`")
        return right

    def _add(self, patch: ModulePatch, entry: Import) -> None:
        absolute = self._module.absolute_import(entry)
        if self._known and self._known.is_circular(self._module.file.name, absolute):
            self.circular.append(entry)
        else:
            patch.imports.append(entry)

    def _from_star(self, name: str, attributes: Set[str]) -> list[Import]:
        """Import one name in place of the reply's ``*``, which could replace the module's own."""
        if name in BUILTINS or name.startswith("__"):
            return []
        unknown = []
        for star in self._symbols.imports.get("*", []):
            names = exports(star.module)
            if names and name in names:
                return [replace(star, name=name)]
            if names is None and star not in self._own_stars and not self._is_self(star):
                unknown = [replace(star, name=name)]
        return [] if guess_imports(name, attributes) else unknown

    def _is_self(self, entry: Import) -> bool:
        """Return True if the module would import a name from itself."""
        if entry.name is None or is_standard(entry.module):
            return False
        file = self._module.file
        if entry.module.startswith("."):
            return self._module.absolute_import(entry).module == file.name
        return f".{file.name}".endswith(f".{entry.module}")


def _is_mistaken(own: Import, attributes: Set[str]) -> bool:
    """Return True if code takes the class ``datetime``, say, for the module, or the reverse."""
    if own.asname or not is_standard(own.module):
        return False
    in_module = exports(own.name or own.module) or set()
    if own.name:
        return bool(attributes) and attributes <= in_module
    return own.module == "datetime" and not attributes & in_module


def are_alike(one: Import, other: Import) -> bool:
    """Return True if two imports give the same thing."""
    same_module = one.module == other.module or {one.module, other.module} <= _TYPING_MODULES
    return same_module and one.name == other.name
