"""The project's settings: their names and types, and how its code reads them. Never a value."""

import ast
import os
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from pytest_execugraph.source.module import Definition, SourceModule
from pytest_execugraph.source.neighbourhood import Neighbourhood
from pytest_execugraph.source.project import ProjectIndex
from pytest_execugraph.source.syntax import AssignmentNode, last_name

_MODULES = {"settings", "config", "conf", "configuration", "secrets", "credentials"}
_CLASS = re.compile(r"\w*(Settings|Config|Configuration)")
_READS_ENVIRONMENT = re.compile(r"\b(environ|getenv)\b")


@dataclass(frozen=True)
class Setting:
    """One setting, with the line that defines it."""

    name: str
    type: str
    line: int


def is_settings_module(module: SourceModule) -> bool:
    """Return True for ``config.py``, ``settings/base.py``, ``local_settings.py`` and the like."""
    *packages, last = module.name.split(".")
    is_named = last in _MODULES or last.endswith("settings") or packages[-1:] == ["settings"]
    return is_named or module.name == os.environ.get("DJANGO_SETTINGS_MODULE")


def is_settings_class(definition: Definition) -> bool:
    """Return True for a top-level class whose fields are settings."""
    if definition.kind != "class" or definition.parent:
        return False
    bases = {base[-1] for base in definition.bases}
    is_named = _CLASS.fullmatch(definition.name) and "AppConfig" not in bases
    return bool(is_named) or "BaseSettings" in bases


def django_settings(index: ProjectIndex, neighbourhood: Neighbourhood) -> list[SourceModule]:
    """Return the modules behind ``django.conf.settings``, which no import leads to."""
    if "django" not in neighbourhood.libraries:
        return []
    modules = [index.module(os.environ.get("DJANGO_SETTINGS_MODULE", ""))]
    found: list[SourceModule] = []
    for module in modules:  # The list grows by `from .base import *`.
        if isinstance(module, SourceModule) and module not in found:
            found.append(module)
            modules += [index.module(module.absolute(star)) for star in module.stars]
    return found


def settings_in(holder: SourceModule | Definition) -> Iterator[Setting]:
    """Yield the public fields of a class, or the constants of a module."""
    is_module = isinstance(holder, SourceModule)
    body = (
        holder.tree.body if isinstance(holder, SourceModule) else getattr(holder.node, "body", [])
    )
    for node in body:
        if isinstance(node, AssignmentNode):
            target = node.targets[0] if isinstance(node, ast.Assign) else node.target
            name = getattr(target, "id", "_")
            if not name.startswith("_") and (name.isupper() or not is_module):
                yield Setting(name, type_of(node), node.lineno)


def type_of(assignment: AssignmentNode) -> str:
    """Return the annotation, or else the type that the value shows."""
    if isinstance(assignment, ast.AnnAssign):
        return ast.unparse(assignment.annotation)
    return _type_of_value(assignment.value)


def _type_of_value(value: ast.expr | None) -> str:
    match value:
        case ast.Constant(constant) if constant is not None:
            return type(constant).__name__
        case ast.JoinedStr():
            return "str"
        case ast.Compare():
            return "bool"
        case ast.UnaryOp(_, operand) | ast.BinOp(operand):
            return _type_of_value(operand)
        case ast.Dict([key, *_], [first, *_]):
            return f"dict[{_type_of_value(key)}, {_type_of_value(first)}]"
        case ast.List([first, *_]) | ast.Set([first, *_]):
            return f"{type(value).__name__.lower()}[{_type_of_value(first)}]"
        case ast.Dict() | ast.List() | ast.Tuple():
            return type(value).__name__.lower()
        case ast.Call(function) | ast.Subscript(function):
            if _READS_ENVIRONMENT.search(ast.unparse(function)):
                return "str"
            return last_name(function) if isinstance(value, ast.Call) else "Any"
    return "Any"


def usual_access(names: Sequence[str], readers: Sequence[SourceModule]) -> str | None:
    """Return how the project reads any of these settings, such as ``settings.{}``, if it does."""
    name = "|".join(names)
    access = re.compile(rf"""\b(\w+)((?:\.\w+|\(\))*?)(?:\.({name})\b|\[["'](?:{name})["']\])""")
    forms: Counter[str] = Counter()
    for reader in readers:
        source = (reader.content or b"").decode(errors="replace")
        if not any(each in source for each in names):
            continue
        for root, path, attribute in access.findall(source):
            # A local name, such as `self` or `app`, means nothing in other code.
            if root in reader.aliases and root != "os":
                forms[root + path + (".{}" if attribute else '["{}"]')] += 1
    return forms.most_common(1)[0][0] if forms else None
