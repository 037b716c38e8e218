"""Finds the values of the simple expressions on a line that failed, without running any code."""

import ast
import builtins
from collections.abc import Iterator
from types import FrameType
from typing import Any, TypeVar

from pytest_execugraph.sandbox.child.origins import CodeOrigins
from pytest_execugraph.sandbox.child.values.introspection import (
    ABSENT,
    behind_proxy,
    class_attribute,
    is_a,
    stored_attributes,
)

_Node = TypeVar("_Node", bound=ast.expr)


def on_line(
    kind: type[_Node], frame: FrameType, line: int, origins: CodeOrigins
) -> Iterator[_Node]:
    """Yield the expressions of a kind that touch a synthesized line."""
    source = origins.module_at(frame.f_code.co_filename)
    for node in ast.walk(origins.trees[source.path]) if source else ():
        if isinstance(node, kind) and node.lineno <= line <= (node.end_lineno or node.lineno):
            yield node


def names_in_scope(frame: FrameType) -> dict[str, Any]:
    return {**vars(builtins), **frame.f_globals, **frame.f_locals}


def stored_value(node: ast.expr, frame: FrameType) -> Any:
    """Return the value of a name with any attributes and constant keys after it, or ``ABSENT``.

    A property gives its descriptor, since it is not run.
    """
    match node:
        case ast.Name(id=name):
            return names_in_scope(frame).get(name, ABSENT)
        case ast.Attribute(value=owner_node, attr=name):
            owner = behind_proxy(stored_value(owner_node, frame))
            kind = owner if is_a(owner, type) else type(owner)
            return stored_attributes(owner).get(name, class_attribute(kind, name))  # type: ignore[arg-type]
        case ast.Subscript(value=owner_node, slice=ast.Constant(value=key)):
            owner = stored_value(owner_node, frame)
            return dict.get(owner, key, ABSENT) if is_a(owner, dict) else ABSENT
    return ABSENT
