"""Says what is really there, after code has used a name, a key or a parameter that is not."""

import ast
import difflib
import gc
import inspect
import itertools
import pkgutil
import re
import sys
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from types import BuiltinFunctionType, FrameType, FunctionType, MethodDescriptorType, ModuleType
from typing import Any

from pytest_execugraph.sandbox.child.failures.expressions import (
    names_in_scope,
    on_line,
    stored_value,
)
from pytest_execugraph.sandbox.child.origins import CodeOrigins
from pytest_execugraph.sandbox.child.values.description import Describer
from pytest_execugraph.sandbox.child.values.introspection import (
    ABSENT,
    LoadedProject,
    bases_of,
    behind_proxy,
    class_attribute,
    function_behind,
    is_a,
    module_of,
    name_of,
    stored_attributes,
)
from pytest_execugraph.sandbox.child.values.members import Kind, Member, class_members, members_of
from pytest_execugraph.sandbox.child.values.secrecy import Hidden, hidden_under, is_settings
from pytest_execugraph.sandbox.child.values.signatures import parameters
from pytest_execugraph.sandbox.protocol.value_text import short_repr

Place = tuple[FrameType, int]
"""A frame, and the synthesized line in it."""

_CHARACTERS = 320
# A library's class has dozens of members, which a model knows better than the project's.
_LIBRARY_CHARACTERS = 140
_CLOSEST = 3
_SIMILARITY = 0.6
_KEYS = 200
# Python gives these facts only in words.
_NOT_IMPORTED = re.compile(r"cannot import name '(\w+)' from '")
_MISCALLED = re.compile(
    r"([\w.<>]+)\(\) (?:takes|missing|got)|invalid keyword argument for ([\w.]+)"
)
_UNSUPPORTED = re.compile(r"'(\w+)' (?:object is not|object does not support|has no len)")


class HintFinder:
    """Looks at the objects behind one error. It runs none of their code."""

    def __init__(self, origins: CodeOrigins, project: LoadedProject) -> None:
        self._origins = origins
        self._project = project

    def hint(self, error: BaseException, place: Place | None, *, shows_values: bool) -> str:
        """Return a line or two for the model, or "" if there is nothing to add to the error."""
        if isinstance(error, AttributeError) and type(error.name) is str:
            return self._on_attribute(behind_proxy(error.obj), error.name)
        if isinstance(error, ImportError) and type(error.name) is str:
            return self._on_import(error, error.name)
        if isinstance(error, NameError) and type(error.name) is str and place:
            return self._on_name(error.name, place[0])
        if isinstance(error, TypeError) and place:
            return self._on_call(str(error), place) or self._on_operation(str(error))
        if isinstance(error, KeyError) and error.args and place and shows_values:
            return self._on_key(error.args[0], place)
        return ""

    def _on_attribute(self, owner: Any, name: str) -> str:
        if owner is None:
            return ""
        if is_a(owner, ModuleType):
            return self._on_module(owner, name)
        members = members_of(owner, self._project)
        if is_settings(owner):
            # A framework's object holds the project's settings among a hundred defaults.
            written = {each for _, names in self._project.modules() for each in names}
            members = [replace(m, kind=Kind.FIELD) if m.name in written else m for m in members]
        kind = owner if is_a(owner, type) else type(owner)
        if module_of(kind) == "builtins":
            members = [m for m in members if m.name in _closest(name, (m.name for m in members))]
        return _sentence(f"{name_of(kind)} has", _listed(members, name))

    def _on_module(self, module: object, name: str) -> str:
        title = f"Module {stored_attributes(module).get('__name__')} has"
        offered = _sentence(title, _listed(members_of(module, self._project), name))
        return f"{offered}\n{self._defined_elsewhere(name)}".strip()

    def _on_import(self, error: ImportError, module: str) -> str:
        if wanted := _NOT_IMPORTED.match(str(error)):
            return self._on_module(sys.modules[module], wanted[1])
        if not isinstance(error, ModuleNotFoundError):
            return ""
        package, _, name = module.rpartition(".")
        if not package:
            loaded = [each for each, _ in self._project.modules()]
            similar = [each for each in loaded if _closest(name, [each.rpartition(".")[2]])]
            return _sentence("The project has the modules", ", ".join(similar[:_CLOSEST]))
        folders = stored_attributes(sys.modules.get(package)).get("__path__", ())
        found = [Member(each.name, Kind.METHOD) for each in pkgutil.iter_modules(list(folders))]
        return _sentence(f"Package {package} has the modules", _listed(found, name))

    def _on_name(self, name: str, frame: FrameType) -> str:
        scope = names_in_scope(frame)
        similar = _closest(name, (each for each in scope if each.isidentifier()))
        if "self" in scope:
            members = (member.name for member in members_of(scope["self"], self._project))
            similar = [f"self.{each}" for each in _closest(name, members)] + similar
        close = _sentence("Similar names in scope", ", ".join(similar[:_CLOSEST]))
        return f"{self._defined_elsewhere(name)}\n{close}".strip()

    def _defined_elsewhere(self, name: str) -> str:
        """Name the project's module that defines a class or a function, if one is loaded."""
        for module, names in self._project.modules():
            value = names.get(name)
            if function := function_behind(value):
                home, name_and_parameters = function.__module__, name + parameters(function)
            else:
                home, name_and_parameters = module_of(value) if is_a(value, type) else "", name  # type: ignore[arg-type]
            is_test = module.rpartition(".")[2].startswith(("test", "conftest"))
            if home == module and not is_test:
                return f"{name_and_parameters} is defined in module {module}."
        return ""

    def _on_call(self, message: str, place: Place) -> str:
        if not (match := _MISCALLED.search(message)):
            return ""
        name = match[1] or match[2]
        owner, _, last = name.rpartition(".")
        names = {last, owner.rpartition(".")[2]} if last in ("__init__", "__new__") else {last}
        callees = [stored_value(c.func, place[0]) for c in on_line(ast.Call, *place, self._origins)]
        for callee in callees:
            # The error names the class that defines the constructor, which may be an ancestor.
            function = _constructor(callee) if is_a(callee, type) else function_behind(callee)
            if _callee_name(callee) in names or (function and function.__qualname__ == name):
                return self._signature(callee)
        # A bare name may be that of a built-in method, and a library's function only a namesake.
        functions = [f for f in _live_functions(name) if owner or self._project.has_function(f)]
        found = self._only(functions) or self._only(_live_classes(name))
        return self._signature(found) if found is not None else ""

    def _signature(self, callee: Any) -> str:
        if is_a(callee, type):
            function = _constructor(callee)
            taken = parameters(function, bound=True) if function else "()"
            if "**" in taken and self._project.classes_of(callee):
                # A model's constructor takes any keywords, and checks them against its fields.
                members = class_members(callee, self._project)
                fields = [member for member in members if member.kind <= Kind.RELATION]
                if fields:
                    return _sentence(f"{name_of(callee)} has the fields", _listed(fields, ""))
            # A class that is written in C has a constructor which cannot be seen.
            is_known = function or all(map(self._project.has_class, bases_of(callee)))
            return f"The signature is {name_of(callee)}{taken}." if is_known else ""
        if function := function_behind(callee):
            name = function.__qualname__.rpartition("<locals>.")[2]
            return f"The signature is {name}{parameters(function)}."
        # Many built-in functions have no signature, and then the caller drops the ValueError.
        return f"The signature is {callee.__name__}{inspect.signature(callee)}."

    def _on_operation(self, message: str) -> str:
        """List the members of an object that cannot be iterated, indexed, called or measured."""
        match = _UNSUPPORTED.search(message)
        classes = list(_live_classes(match[1])) if match else []
        # A framework makes a class of one name for each relation, and all have the same members.
        kind = classes[0] if len(set(map(module_of, classes))) == 1 else self._only(classes)
        if kind is None or module_of(kind) == "builtins":
            return ""
        return _sentence(f"{name_of(kind)} has", _listed(class_members(kind, self._project), ""))

    def _only(self, found: Iterable[Any]) -> Any:
        """Return the one class or function among these that can be meant, or else None."""
        project, everything = self._project, list(found)
        ours = [
            each
            for each in everything
            if (project.has_class(each) if is_a(each, type) else project.has_function(each))
        ]
        likely = ours or everything
        return likely[0] if len(likely) == 1 else None

    def _on_key(self, key: object, place: Place) -> str:
        frame = place[0]
        for node in on_line(ast.Subscript, *place, self._origins):
            mapping, source = stored_value(node.value, frame), ast.unparse(node.value)
            if not is_a(mapping, dict) or not isinstance(node.ctx, (ast.Load, ast.Del)):
                continue
            describer = Describer(self._project)
            wanted = describer.text(key, 0)
            if isinstance(node.slice, ast.Constant) and repr(node.slice.value) != wanted:
                continue
            keys = [describer.text(each, 0) for each in itertools.islice(dict.keys(mapping), _KEYS)]
            # The keys of a table of tokens are the secrets. Those of settings are only names.
            is_secret = hidden_under(source) == Hidden.KEYS_AND_VALUES
            if wanted in keys or is_secret or _is_quoted_whole(node.value, mapping, frame):
                continue
            listed = _listed([Member(text, Kind.FIELD) for text in dict.fromkeys(keys)], wanted)
            return _sentence(f"{source} has the keys", listed) or f"{source} is empty."
        return ""


def _is_quoted_whole(node: ast.expr, mapping: object, frame: FrameType) -> bool:
    """Return True if the feedback shows all of a mapping anyway, as one of the line's variables."""
    is_local = isinstance(node, ast.Name) and node.id in frame.f_locals
    return is_local and type(mapping) is dict and "..." not in short_repr(mapping)


def _constructor(kind: type) -> FunctionType | None:
    for name in ("__init__", "__new__"):
        if function := function_behind(class_attribute(kind, name)):
            return function
    return None


def _callee_name(callee: Any) -> str:
    if callee is ABSENT:
        return ""
    if is_a(callee, type):
        return name_of(callee)
    if is_a(callee, BuiltinFunctionType, MethodDescriptorType):
        return str(callee.__name__)
    return ""


def _live_functions(qualified_name: str) -> Iterator[FunctionType]:
    """Yield the functions of a name, for a call such as ``find(x).send()`` that names no object."""
    for each in gc.get_objects():
        is_named = type(each) is FunctionType and each.__qualname__ == qualified_name
        if is_named and "__wrapped__" not in vars(each):
            yield each


def _live_classes(name: str) -> Iterator[type]:
    classes, seen = [object], {id(object)}
    for kind in classes:
        for subclass in type.__subclasses__(kind):
            if id(subclass) not in seen:
                seen.add(id(subclass))
                classes.append(subclass)
                if name_of(subclass) == name:
                    yield subclass


def _closest(name: str, names: Iterable[str]) -> list[str]:
    """Return the few names that are most like one, or that hold it or are a part of it."""
    scores = {}
    wanted = name.lower()
    for other in names:
        lowered = other.lower()
        score = difflib.SequenceMatcher(None, wanted, lowered).ratio()
        is_part = min(len(wanted), len(lowered)) > 3 and (wanted in lowered or lowered in wanted)
        if is_part or score >= _SIMILARITY:
            scores[other] = score
    return sorted(scores, key=lambda other: -scores[other])[:_CLOSEST]


def _listed(members: Sequence[Member], missing: str) -> str:
    """List the members closest to a missing name, and then the project's own, while they fit.

    If none is the project's, the library's short names follow, which tend to be the common ones.
    """
    by_name = {member.name: member for member in reversed(members) if member.name != missing}
    rest = [member.name for member in members if member.kind < Kind.LIBRARY]
    room = _CHARACTERS if rest else _LIBRARY_CHARACTERS
    texts: list[str] = []
    names = dict.fromkeys([*_closest(missing, by_name), *(rest or sorted(by_name, key=len))])
    for name in filter(by_name.__contains__, names):
        room -= len(by_name[name].text) + 2
        if texts and room < 0:
            return ", ".join([*texts, "..."])
        texts.append(by_name[name].text)
    return ", ".join(texts)


def _sentence(title: str, listed: str) -> str:
    return f"{title}: {listed}" if listed else ""
