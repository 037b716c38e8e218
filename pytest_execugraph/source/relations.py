"""The attributes that a database model gains from the fields of other models."""

import ast
from collections.abc import Iterator
from dataclasses import dataclass

from pytest_execugraph.source.module import Definition
from pytest_execugraph.source.syntax import AssignmentNode, last_name

_DJANGO_FIELDS = {"ForeignKey", "OneToOneField", "ManyToManyField"}


@dataclass(frozen=True)
class ReverseRelation:
    """The class named ``model`` has an attribute ``name`` of this ``type``, from ``source``."""

    model: str
    name: str
    type: str
    source: Definition


def reverse_relations(source: Definition) -> Iterator[ReverseRelation]:
    """Yield what a class's fields add to other classes, by Django's rules and SQLAlchemy's."""
    for statement in getattr(source.node, "body", ()):
        if not isinstance(statement, AssignmentNode) or not isinstance(statement.value, ast.Call):
            continue
        call, field = statement.value, last_name(statement.value.func)
        keywords = {keyword.arg: keyword.value for keyword in call.keywords}
        model = _text(call.args[0] if call.args else keywords.get("to")).rpartition(".")[2]
        model = source.name if model == "self" else model
        if field in _DJANGO_FIELDS:
            is_one = field == "OneToOneField"
            default = source.name.lower() + ("" if is_one else "_set")
            name = _text(keywords.get("related_name")) or default
            kind = source.name if is_one else f"RelatedManager[{source.name}]"
        else:
            name, kind = _text(keywords.get("backref")), f"relationship({source.name})"
        if model and name.isidentifier():
            yield ReverseRelation(model, name, kind, source)


def _text(node: ast.expr | None) -> str:
    """Return a string, the last part of a name, or the string that a call starts with."""
    match node:
        case ast.Constant(str(text)) | ast.Call(_, [ast.Constant(str(text)), *_]):
            return text
        case ast.Name(name) | ast.Attribute(_, name):
            return name
    return ""
