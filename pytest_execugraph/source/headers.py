"""What a function's header says about it."""

import ast
import re

from pytest_execugraph.source.scopes import annotations

_NAME = re.compile(r"[^\W\d]\w*")


def annotation_names(node: ast.stmt) -> set[str]:
    """Return the names in a statement's annotations, those in quotes included."""
    names = set()
    for annotation in annotations(node):
        for part in ast.walk(annotation):
            match part:
                case ast.Name(name) | ast.Attribute(_, name):
                    names.add(name)
                case ast.Constant(str(text)):
                    names.update(_NAME.findall(text))
    return names


def is_route(node: ast.stmt) -> bool:
    """Return True for a request handler, whose decorator gives the path of a URL."""
    for decorator in getattr(node, "decorator_list", ()):
        match decorator:
            case ast.Call(_, [ast.Constant(str(path)), *_]) if path[:1] in ("", "/"):
                return True
    return False
