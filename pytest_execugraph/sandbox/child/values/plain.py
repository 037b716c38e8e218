"""Writes numbers, texts, dates and their like, with the standard library's own ``repr``."""

import enum

from pytest_execugraph.sandbox.child.values.introspection import (
    bases_of,
    is_a,
    module_of,
    name_of,
    namespace_of,
    stored_attributes,
)

# By name, since freezegun replaces a class in every module that has imported it.
_BUILT_IN = {
    *("builtins.NoneType", "builtins.bool", "builtins.int", "builtins.float", "builtins.complex"),
    *("builtins.str", "builtins.bytes", "builtins.range", "decimal.Decimal", "zoneinfo.ZoneInfo"),
    *("datetime.datetime", "datetime.date", "datetime.time", "datetime.timedelta"),
}
# Their `repr` is written in Python, and would call what a subclass overrides.
_EXACT = {"UUID", "Fraction", "PosixPath", "WindowsPath", "PurePosixPath"}
_EXACT_MODULES = ("uuid", "fractions", "pathlib")
_CHARACTERS = 80


def plain_text(value: object) -> str | None:
    """Return the text for a plain value, and None for a container or any other object.

    A long value is never cut, since half of a secret would not be redacted. It gets its type.
    """
    kind = type(value)
    if is_a(value, enum.Enum):
        name = stored_attributes(value).get("_name_")
        return f"{name_of(kind)}.{name}" if type(name) is str else placeholder(value)
    if name_of(kind) in _EXACT and module_of(kind).partition(".")[0] in _EXACT_MODULES:
        text = repr(value)
    elif built_in := _built_in_class(kind):
        text = _built_in_text(value, built_in)
    else:
        return None
    return text if len(text) <= _CHARACTERS else placeholder(value)


def placeholder(value: object) -> str:
    """Return what stands for a value that is not shown."""
    return f"<{name_of(type(value))}>"


def _built_in_class(kind: type) -> type | None:
    for base in bases_of(kind):
        if f"{module_of(base)}.{name_of(base)}" in _BUILT_IN:
            return base
    return None


def _built_in_text(value: object, built_in: type) -> str:
    methods = namespace_of(built_in)
    if "__len__" in methods and is_a(value, str, bytes):
        if (length := methods["__len__"](value)) > _CHARACTERS:
            return f"<{name_of(built_in)} of length {length}>"
    elif built_in is int and methods["bit_length"](value) > 3 * _CHARACTERS:
        return placeholder(value)
    elif "tzinfo" in methods:
        zone = type(methods["tzinfo"].__get__(value))
        if module_of(zone) not in ("builtins", "datetime", "zoneinfo"):
            return f"<{name_of(built_in)} with a time zone>"
    text = str(methods["__repr__"](value))
    return text.replace("datetime.", "") if module_of(built_in) == "datetime" else text
