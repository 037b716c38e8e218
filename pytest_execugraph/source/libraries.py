"""What the libraries that the tests have loaded hold. Nothing is imported or run to find out."""

import sys
from collections.abc import Collection, Sequence, Set
from types import FunctionType, ModuleType

from pytest_execugraph.source.imports import Import


def library_imports(
    name: str, attributes: Set[str], libraries: Collection[str], usual: Sequence[Import]
) -> list[Import]:
    """Return the public imports of a name from these packages, the likeliest first.

    ``usual`` are the imports that the project has, those nearest to the new code first.
    """
    if name.startswith("_"):
        return []
    found = []
    for module_name, module in list(sys.modules.items()):
        parts = module_name.split(".")
        is_public = not any(part.startswith(("_", "test")) for part in parts)
        if parts[0] in libraries and is_public and _offers(module, name, attributes):
            found.append(module_name)
    modules = {entry.module for entry in usual} | {f"{e.module}.{e.name}" for e in usual}
    packages = list(dict.fromkeys(entry.module.partition(".")[0] for entry in usual))

    def distance(module_name: str) -> tuple[bool, int, int, str]:
        package = module_name.partition(".")[0]
        position = packages.index(package) if package in packages else len(packages)
        return module_name not in modules, position, module_name.count("."), module_name

    return [Import(module_name, name) for module_name in sorted(found, key=distance)]


def has_attributes(entry: Import, attributes: Set[str]) -> bool:
    """Return False if an import binds a loaded module that lacks any of the attributes."""
    module = sys.modules.get(f"{entry.module}.{entry.name}" if entry.name else entry.module)
    members = _members(module)
    return not members or "__getattr__" in members or attributes <= members.keys()


def _offers(module: object, name: str, attributes: Set[str]) -> bool:
    """Return True if a module has the name for others, and not just for its own use."""
    members = _members(module)
    if name not in members:
        return False
    value = members[name]
    # Not isinstance(), which would wake a lazy object such as Flask's `request`.
    kind = type(value)
    if issubclass(kind, ModuleType):
        is_submodule = _members(value).get("__name__") == f"{members.get('__name__')}.{name}"
        return is_submodule and bool(attributes) and attributes <= _members(value).keys()
    if isinstance(listed := members.get("__all__"), list | tuple):
        return name in listed
    if "__path__" in members or name.isupper():
        return True
    defined_in = value.__module__ if issubclass(kind, type | FunctionType) else kind.__module__
    return defined_in == members.get("__name__")


def _members(module: object) -> dict[str, object]:
    return vars(module) if issubclass(type(module), ModuleType) else {}
