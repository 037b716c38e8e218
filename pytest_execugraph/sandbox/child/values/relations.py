"""Finds the class that an ORM's relation leads to, from the descriptor and without a query."""

from dataclasses import dataclass

from pytest_execugraph.sandbox.child.values.introspection import (
    ABSENT,
    LoadedProject,
    bases_of,
    class_attribute,
    is_a,
    stored_attributes,
)

# The attributes through which Django, SQLAlchemy and their like link a descriptor to its classes.
_LINKS = (
    *("field", "rel", "related", "remote_field", "related_model", "model", "rel_model"),
    *("comparator", "prop", "property", "entity", "mapper", "class_"),
)
_STEPS = 5


@dataclass(frozen=True)
class Relation:
    """The class at the other end, and what holds its instances: nothing, if there is only one."""

    target: type
    holder: str = ""


def find_relation(descriptor: object, owner: type, project: LoadedProject) -> Relation | None:
    """Return where a class attribute of ``owner`` leads, if that is a class of the project."""
    own = {id(base) for base in bases_of(owner)}
    holder, target = "", None
    level, seen = [descriptor], {id(descriptor)}
    for _ in range(_STEPS):
        further = []
        for each in level:
            attributes = stored_attributes(each)
            holder = holder or _holder(each, attributes)
            for linked in (attributes[name] for name in _LINKS if name in attributes):
                if id(linked) in seen or id(linked) in own:
                    continue
                seen.add(id(linked))
                if not is_a(linked, type):
                    further.append(linked)
                elif target is None:
                    target = linked
        level = further
    if target is None:
        # Only a relation has a holder, so this one is between instances of one class.
        return Relation(owner, holder) if holder else None
    is_of_interest = project.has_class(target) or project.classes_of(owner)
    return Relation(target, holder) if is_of_interest else None


def _holder(link: object, attributes: dict[str, object]) -> str:
    if class_attribute(type(link), "related_manager_cls") is not ABSENT:
        return "related manager"
    if attributes.get("uselist") is not True:
        return ""
    lazy = attributes.get("lazy")
    return "query" if type(lazy) is str and lazy in ("dynamic", "write_only") else "list"
