"""Writes a value as the Python source that builds it."""

import enum
import inspect
import math
from typing import Any

from pytest_execugraph.sandbox.child.values.introspection import (
    LoadedProject,
    is_a,
    module_of,
    name_of,
    stored_attributes,
)
from pytest_execugraph.sandbox.child.values.secrecy import gives_away, is_settings

_MOST_CHARACTERS = 200
_MOST_ITEMS = 50
_MOST_DEPTH = 6
# By module, the classes whose `repr` builds them again.
_SELF_WRITING = {"decimal": "Decimal", "fractions": "Fraction", "uuid": "UUID"}


class UnwritableError(Exception):
    """The value has no short source, or may be a secret."""


class ValueWriter:
    """``imports`` gathers the statements that its sources need."""

    def __init__(self, project: LoadedProject) -> None:
        self._project = project
        self.imports: set[str] = set()

    def write(self, value: object) -> str:
        """Return a value's source, or raise ``UnwritableError``."""
        try:
            text = self._write(value, _MOST_DEPTH)
        except (TypeError, ValueError) as error:  # no signature, or too many digits
            raise UnwritableError from error
        if len(text) > _MOST_CHARACTERS or gives_away(text, self._project):
            raise UnwritableError
        return text

    def name(self, kind: type) -> str:
        """Return the name of a top-level class, and note its import."""
        if kind.__qualname__ != name_of(kind):
            raise UnwritableError
        self.imports.add(f"from {module_of(kind)} import {name_of(kind)}")
        return name_of(kind)

    def _write(self, value: Any, depth: int) -> str:
        kind, module = type(value), module_of(type(value))
        if not depth:
            raise UnwritableError
        if kind is float and not math.isfinite(value):
            return f"float('{value}')"
        if value is None or kind in (bool, int, float, str, bytes):
            return repr(value)
        if is_a(value, enum.Enum) and str(value.name).isidentifier():
            return f"{self.name(kind)}.{value.name}"
        if _SELF_WRITING.get(module) == name_of(kind):
            self.name(kind)
            return repr(value)
        if module == "datetime":
            zone = module_of(type(getattr(value, "tzinfo", None)))
            if zone not in ("builtins", "datetime", "zoneinfo"):
                raise UnwritableError
            self.imports.update(f"import {each}" for each in {module, zone} - {"builtins"})
            return repr(value)
        if kind in (list, tuple, set) or (is_a(value, dict) and not self._project.has_class(kind)):
            return self._write_collection(value, depth)
        return self._write_object(value, depth)

    def _write_collection(self, value: Any, depth: int) -> str:
        if len(value) > _MOST_ITEMS or is_settings(value):
            raise UnwritableError
        items = [self._write(each, depth - 1) for each in value]
        if type(value) is list:
            return f"[{', '.join(items)}]"
        if type(value) is tuple:
            return f"({', '.join(items)}{',' * (len(items) == 1)})"
        if type(value) is set:
            return "{" + ", ".join(sorted(items)) + "}" if items else "set()"
        values = (self._write(each, depth - 1) for each in value.values())
        return "{" + ", ".join(map(": ".join, zip(items, values, strict=True))) + "}"

    def _write_object(self, value: object, depth: int) -> str:
        """Write a call of a project's class that keeps each argument under its own name."""
        kind = type(value)
        if not self._project.has_class(kind) or is_settings(value):
            raise UnwritableError
        attributes, arguments = stored_attributes(value), []
        for name in inspect.signature(kind).parameters:
            stored = name if name in attributes else f"_{name}"
            if stored not in attributes:
                raise UnwritableError
            arguments.append(f"{name}={self._write(attributes[stored], depth - 1)}")
        return f"{self.name(kind)}({', '.join(arguments)})"
