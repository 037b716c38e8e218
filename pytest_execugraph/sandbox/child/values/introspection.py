"""Reads objects and classes without running a property, a ``__getattr__`` or a metaclass.

Even ``isinstance`` and ``vars`` are avoided: a lazy proxy answers them by loading its object.
"""

import functools
import sys
from collections.abc import Iterator, Mapping
from types import FunctionType, GetSetDescriptorType, MemberDescriptorType, MethodType, ModuleType
from typing import Any

from pytest_execugraph.sandbox.child.origins import CodeOrigins

ABSENT: Any = object()

_OF_EVERY_CLASS = vars(type)
_WRAPPERS = 10


def is_a(value: object, *kinds: type) -> bool:
    """Return True if the value's real type is one of these classes, or derives from one."""
    return any(type.__subclasscheck__(kind, type(value)) for kind in kinds)


def name_of(kind: type) -> str:
    return str(_OF_EVERY_CLASS["__name__"].__get__(kind))


def module_of(kind: type) -> str:
    module = _OF_EVERY_CLASS["__module__"].__get__(kind)
    return module if type(module) is str else ""


def bases_of(kind: type) -> tuple[type, ...]:
    """Return a class and its ancestors, nearest first, without ``object``."""
    return tuple(_OF_EVERY_CLASS["__mro__"].__get__(kind)[:-1])


def namespace_of(kind: type) -> Mapping[str, Any]:
    """Return what a class defines itself."""
    return _named(_OF_EVERY_CLASS["__dict__"].__get__(kind).copy())


def class_attribute(kind: type, name: str) -> Any:
    """Return what a class or an ancestor stores under a name, or ``ABSENT``."""
    for base in bases_of(kind):
        if (found := _OF_EVERY_CLASS["__dict__"].__get__(base).get(name, ABSENT)) is not ABSENT:
            return found
    return ABSENT


def stored_attributes(value: object) -> dict[str, Any]:
    """Return what an instance or a module holds in its ``__dict__`` and its slots."""
    attributes: dict[str, Any] = {}
    if is_a(value, type):
        return attributes
    for base in reversed(bases_of(type(value))):
        namespace = _OF_EVERY_CLASS["__dict__"].__get__(base)
        # A `__dict__` of any other type is a property, as a proxy has.
        if is_a(own := namespace.get("__dict__"), GetSetDescriptorType, MemberDescriptorType):
            attributes |= _named(dict.copy(own.__get__(value)))
        for name, slot in list(namespace.items()) if "__slots__" in namespace else ():
            if is_a(slot, MemberDescriptorType):
                try:
                    attributes[name] = slot.__get__(value)
                except (AttributeError, TypeError):  # It is empty, or another class's.
                    continue
    fields = class_attribute(type(value), "_fields")
    if is_a(value, tuple) and type(fields) is tuple:
        attributes |= _named(dict(zip(fields, tuple.__iter__(value), strict=False)))  # type: ignore[arg-type]
    return attributes


def behind_proxy(value: object) -> object:
    """Return the object that a lazy proxy has loaded already, or else the value itself."""
    if is_a(class_attribute(type(value), "__class__"), property):
        attributes = stored_attributes(value)
        inner = attributes.get("_wrapped", attributes.get("__wrapped__", ABSENT))
        # A bare `object()` stands in until the real one is loaded.
        if type(inner) is not object:
            return inner
    return value


def function_behind(value: object) -> FunctionType | None:
    """Return the Python function in a method, a property or a decorator's wrapper."""
    found = None
    for _ in range(_WRAPPERS):
        if type(value) is FunctionType:
            found = value
        for wrapper, field in ((MethodType, "__func__"), (property, "fget")):
            if is_a(value, wrapper):
                value = vars(wrapper)[field].__get__(value)
                break
        else:
            attributes = stored_attributes(value)
            if is_a(value, staticmethod, classmethod):
                value = value.__func__  # type: ignore[attr-defined]
            elif is_a(value, functools.cached_property):
                value = attributes.get("func")
            elif (value := attributes.get("__wrapped__")) is None:
                break
    return found


class LoadedProject:
    """Tells the project's classes, functions and modules from those of libraries."""

    def __init__(self, origins: CodeOrigins) -> None:
        self._origins = origins
        self._edited = {source.path for source in origins.sources}

    def has_class(self, kind: type) -> bool:
        return self.has_module(sys.modules.get(module_of(kind)))

    def has_function(self, function: FunctionType) -> bool:
        return self._has_file(function.__code__.co_filename)

    def has_module(self, module: object) -> bool:
        # A module of any other type may be lazy, and load when it is touched.
        return type(module) is ModuleType and self._has_file(vars(module).get("__file__"))

    def classes_of(self, kind: type) -> list[type]:
        """Return those of a class and its ancestors that are the project's."""
        return [base for base in bases_of(kind) if self.has_class(base)]

    def modules(self) -> Iterator[tuple[str, dict[str, Any]]]:
        """Yield the name and the globals of each of the project's modules that is loaded."""
        for name, module in sys.modules.copy().items():
            if self.has_module(module):
                yield name, stored_attributes(module)

    def _has_file(self, path: object) -> bool:
        if type(path) is not str:
            return False
        return self._origins.is_in_project(path) or path in self._edited


def _named(namespace: dict[Any, Any]) -> dict[str, Any]:
    return {name: value for name, value in namespace.items() if type(name) is str}
