"""Lists the public members that a class or a module offers."""

import sys
from collections.abc import Mapping
from dataclasses import dataclass
from enum import IntEnum
from functools import partialmethod
from types import FunctionType, ModuleType
from typing import Any

from pytest_execugraph.sandbox.child.values.introspection import (
    ABSENT,
    LoadedProject,
    bases_of,
    class_attribute,
    function_behind,
    is_a,
    module_of,
    name_of,
    namespace_of,
    stored_attributes,
)
from pytest_execugraph.sandbox.child.values.relations import Relation, find_relation
from pytest_execugraph.sandbox.child.values.signatures import parameters

if sys.version_info >= (3, 14):
    import annotationlib


class Kind(IntEnum):
    """What a member is, from the most telling to the least."""

    FIELD = 0
    RELATION = 1
    METHOD = 2  # also a function or a class in a module
    CONSTANT = 3
    GENERATED = 4  # what a framework has put into the project's class, other than a field
    LIBRARY = 5  # what is inherited or imported from a library


@dataclass(frozen=True)
class Member:
    """A name that may follow a dot."""

    name: str
    kind: Kind
    # In brackets, if it is a function that is to be called.
    parameters: str = ""
    relation: Relation | None = None

    @property
    def text(self) -> str:
        if self.relation is None:
            return self.name + self.parameters
        holder = f"{self.relation.holder} of " if self.relation.holder else ""
        return f"{self.name}: {holder}{name_of(self.relation.target)}"


# Following a model's relations takes tens of milliseconds. Each entry keeps its class alive, so
# that the id stays its own: hashing a class would ask its metaclass.
_known: dict[tuple[int, int, bool, int], tuple[type, list[Member]]] = {}


def members_of(value: object, project: LoadedProject) -> list[Member]:
    """Return the public members of an instance, a class or a module, the most telling first."""
    if is_a(value, ModuleType):
        return _module_members(value, project)
    if is_a(value, type):
        return class_members(value, project, of_instance=False)  # type: ignore[arg-type]
    members = {member.name: member for member in class_members(type(value), project)}
    kind = Kind.FIELD if project.classes_of(type(value)) else Kind.LIBRARY
    for name in filter(_is_public, stored_attributes(value)):
        if name not in members or members[name].kind >= Kind.CONSTANT:
            members[name] = Member(name, kind)
    return sorted(members.values(), key=lambda member: member.kind)


def class_members(kind: type, project: LoadedProject, *, of_instance: bool = True) -> list[Member]:
    """Return the public members that a class and its ancestors define, the most telling first."""
    # An ORM adds relations to a class later on, so its size is part of the key.
    size = sum(len(namespace_of(base)) for base in bases_of(kind))
    key = id(kind), size, of_instance, id(project)
    if key not in _known:
        _known[key] = kind, _find_class_members(kind, project, of_instance)
    return list(_known[key][1])


def _find_class_members(kind: type, project: LoadedProject, of_instance: bool) -> list[Member]:
    members: dict[str, Member] = {}
    for base in bases_of(kind):
        is_ours, namespace = project.has_class(base), namespace_of(base)
        annotations = _annotations(namespace) if is_ours else None
        declared = dict.fromkeys(annotations if type(annotations) is dict else (), ABSENT)
        for name, attribute in {**declared, **namespace}.items():
            if not _is_public(name) or name in members:
                continue
            # Django refuses to give an instance its class's manager.
            if of_instance and name_of(type(attribute)) == "ManagerDescriptor":
                continue
            members[name] = _class_member(name, attribute, kind, is_ours, project)
    for name, member in members.items():
        # `order_id` leads to the same class as `order`, but holds only the key.
        if member.relation and name.endswith("_id") and name.removesuffix("_id") in members:
            members[name] = Member(name, Kind.FIELD)
    return sorted(members.values(), key=lambda member: member.kind)


def _annotations(namespace: Mapping[str, Any]) -> object:
    """Return a class's own annotations, without evaluating any."""
    if sys.version_info >= (3, 14):
        # The class has only a function that computes them. As strings, they run no code.
        annotate = annotationlib.get_annotate_from_class_namespace(namespace)
        if type(annotate) is FunctionType:
            return annotationlib.call_annotate_function(annotate, annotationlib.Format.STRING)
    return namespace.get("__annotations__")


def _class_member(
    name: str, attribute: Any, owner: type, is_ours: bool, project: LoadedProject
) -> Member:
    is_descriptor = class_attribute(type(attribute), "__get__") is not ABSENT
    is_method = callable(attribute) or is_a(attribute, classmethod, partialmethod)
    function = function_behind(attribute)
    if function and project.has_function(function):
        bound = not is_a(attribute, staticmethod)
        return Member(name, Kind.METHOD, parameters(function, bound=bound) if is_method else "")
    # A library's class gets relations too, as a user model does from the project's models.
    if is_descriptor and not is_method and (relation := find_relation(attribute, owner, project)):
        return Member(name, Kind.RELATION, relation=relation)
    if not is_ours:
        return Member(name, Kind.LIBRARY)
    if is_a(attribute, type):
        is_written = project.has_class(attribute) and not issubclass(attribute, Exception)
        return Member(name, Kind.CONSTANT if is_written else Kind.GENERATED)
    if is_method:
        return Member(name, Kind.GENERATED, "()")
    is_field = attribute is ABSENT or is_descriptor
    return Member(name, Kind.FIELD if is_field else Kind.CONSTANT)


def _module_members(module: object, project: LoadedProject) -> list[Member]:
    members = []
    for name, value in stored_attributes(module).items():
        if not _is_public(name):
            continue
        function = function_behind(value)
        if not project.has_module(module):
            members.append(Member(name, Kind.LIBRARY))
        elif function and project.has_function(function):
            members.append(Member(name, Kind.METHOD, parameters(function)))
        elif (is_a(value, type) and project.has_class(value)) or project.has_module(value):
            members.append(Member(name, Kind.METHOD))
        else:
            is_imported = is_a(value, type, ModuleType, FunctionType)
            is_imported |= module_of(type(value)) in ("typing", "__future__")
            members.append(Member(name, Kind.LIBRARY if is_imported else Kind.CONSTANT))
    return sorted(members, key=lambda member: member.kind)


def _is_public(name: object) -> bool:
    return type(name) is str and name.isidentifier() and not name.startswith("_")
