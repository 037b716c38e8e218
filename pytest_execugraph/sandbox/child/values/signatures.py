"""Writes a function's parameters as a caller needs to know them."""

import inspect
from types import FunctionType

from pytest_execugraph.sandbox.child.values.introspection import is_a

_Parameter = inspect.Parameter


class _Text(str):
    """Stands for a default, and is shown as it is."""

    def __repr__(self) -> str:
        return str(self)


def parameters(function: FunctionType, *, bound: bool = False) -> str:
    """Return the parameters in brackets, without annotations. ``bound`` leaves out ``self``."""
    # A bare copy, since `inspect` would follow `__signature__` and evaluate annotations.
    bare = FunctionType(function.__code__, {}, None, function.__defaults__, function.__closure__)
    bare.__kwdefaults__ = function.__kwdefaults__
    shown = []
    for parameter in inspect.signature(bare).parameters.values():
        if parameter.default is not _Parameter.empty:
            parameter = parameter.replace(default=_Text(_default(parameter.default)))
        shown.append(parameter)
    if bound and shown and shown[0].kind is not _Parameter.VAR_POSITIONAL:
        del shown[0]
    return str(inspect.Signature(shown))


def _default(value: object) -> str:
    """Any other default may be a secret or a setting, or have a ``repr`` of its own."""
    return repr(value) if value is None or is_a(value, bool) else "..."
