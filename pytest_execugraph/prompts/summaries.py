"""Other modules' definitions in as few tokens as will do: fields and signatures, and no bodies."""

import ast
import re
from collections.abc import Iterator, Sequence

from pytest_execugraph.prompts.definition_text import clip, header, signature
from pytest_execugraph.source.module import Definition
from pytest_execugraph.source.project_settings import settings_in, type_of
from pytest_execugraph.source.references import CALL
from pytest_execugraph.source.relations import ReverseRelation
from pytest_execugraph.source.scopes import bound
from pytest_execugraph.source.syntax import AssignmentNode, FunctionNode, alias_name, last_name

_LONGEST_VALUE = 100  # characters
_LONGEST_CLASS = 3_000
_FEW_METHODS = 6
_PROPERTIES = {"property", "cached_property", "hybrid_property"}
# A string with digits or punctuation could be an address or a key, under any name.
_PLAIN_WORDS = re.compile(r"[A-Za-z_ -]{0,40}")
_MAPPED = re.compile(r"^Mapped\[(.*)\]$")
_MASKED = re.compile(r"""["']\*+["']""")


def summary(definition: Definition, gained: Sequence[ReverseRelation] = ()) -> str:
    """Return a function's signature, a class's fields, a variable, or what a block defines.

    ``gained`` are the attributes that a model has from other models.
    """
    node = definition.node
    indent = " " * node.col_offset
    if isinstance(node, AssignmentNode):
        return _assignment(definition, node)
    if alias_name(node):
        return _alias(definition, node)
    if isinstance(node, ast.ClassDef):
        return _class(definition, node, gained)
    if not isinstance(node, FunctionNode):
        # A block such as `try` or `if`, of which only the names can be told.
        names = bound([node]) - {entry.alias for entry in definition.references.imports}
        return f"{', '.join(sorted(names))} = ..." if names else ""
    if _is_property(definition):
        # A small model calls whatever is shown with `def`.
        kind = ast.unparse(node.returns) if node.returns else "property"
        return f"{indent}{node.name}: {kind}{_first_line_of_docstring(node)}"
    lines = [line.strip() for line in signature(definition).split("\n")]
    decorators = node.lineno - definition.first_line
    kept = [line for line in lines[:decorators] if line in ("@classmethod", "@staticmethod")]
    if not any("#" in line for line in lines[decorators:-1]):
        joined = " ".join(lines[decorators:]).replace("( ", "(").replace(", )", ")")
        return "\n".join(indent + line for line in [*kept, joined.replace(" )", ")")])
    return signature(definition)


def is_in_class_summary(member: Definition) -> bool:
    """Return True for a member that is shown with its class's fields."""
    is_public = not member.name.startswith("_")
    return member.name == "__init__" or (is_public and _is_property(member))


def name_and_type(definition: Definition) -> str:
    """Return a variable without its value."""
    assert isinstance(definition.node, AssignmentNode)
    names = definition.name or ", ".join(sorted(bound([definition.node])))
    return f"{names}: {type_of(definition.node)}" if names else ""


def settings_summary(definition: Definition) -> str:
    """Return a class of settings without their values."""
    indent = _inner_indent(definition)
    fields = [f"{indent}{each.name}: {each.type}" for each in settings_in(definition)]
    return clip("\n".join([header(definition), *fields]))


def gained_fields(definition: Definition, gained: Sequence[ReverseRelation]) -> list[str]:
    """Return a line of a class for each attribute that it has from other models."""
    return [f"{_inner_indent(definition)}{each.name}: {each.type}" for each in gained]


def attribute_comment(definition: Definition, shown: str = "") -> list[str]:
    """Return a line of a class, if any, with what its methods use of ``self`` and it does not say.

    Attributes that are words of the text ``shown`` are left out.
    """
    found = set()
    for method in definition.children():
        read = (chain for chain in method.references.chains if chain[2:3] != (CALL,))
        chains = [*method.references.values, *read]
        found |= {chain[1] for chain in chains if len(chain) > 1 and chain[0] == "self"}
    found -= {*definition.references.bound, *definition.members, *re.findall(r"\w+", shown), CALL}
    names = ", ".join(sorted(name for name in found if not name.endswith("__")))
    return [f"{_inner_indent(definition)}# attributes: {names}"] if names else []


def method_comment(definition: Definition) -> list[str]:
    """Return a line that names a large class's methods, since few of their signatures may fit."""
    if not is_large(definition):
        return []
    names = [name for name in definition.members if not name.endswith("__")]
    return [f"{_inner_indent(definition)}# methods: {', '.join(names)}"]


def is_large(definition: Definition) -> bool:
    """Return True for a class with many methods."""
    methods = [each for each in definition.children() if each.kind == "function"]
    named = [each for each in methods if not (each.name.endswith("__") or _is_property(each))]
    return len(named) > _FEW_METHODS


def _is_property(member: Definition) -> bool:
    return member.kind == "function" and bool(member.decorator_words & _PROPERTIES)


def _class(definition: Definition, node: ast.ClassDef, gained: Sequence[ReverseRelation]) -> str:
    indent = _inner_indent(definition)
    lines = [indent + each for each in _fields(definition, node)]
    lines += gained_fields(definition, gained)
    lines += [summary(each) for each in definition.children() if is_in_class_summary(each)]
    lines += attribute_comment(definition) + method_comment(definition)
    if definition.members and not lines:
        lines.append(f"{indent}...")  # Its methods may or may not follow.
    filler = "" if lines else " ..."
    first_line = header(definition) + filler + _first_line_of_docstring(node)
    return clip("\n".join([first_line, *lines]), _LONGEST_CLASS)


def _fields(definition: Definition, node: ast.ClassDef) -> Iterator[str]:
    for statement in node.body:
        if isinstance(statement, AssignmentNode):
            text = _assignment(definition, statement)
            if not text.startswith("__"):
                yield text
        elif alias_name(statement):
            yield _alias(definition, statement)


def _alias(definition: Definition, node: ast.stmt) -> str:
    """Return a ``type`` statement as it is written."""
    return clip(definition.outline.masked_text(node.lineno, node.end_lineno or 0).strip())


def _assignment(definition: Definition, node: AssignmentNode) -> str:
    """Return an assignment with a short form of its value, and the comment on its line."""
    last = node.end_lineno or node.lineno
    source = definition.outline.masked_text(node.lineno, last).encode()
    rest = source.rpartition(b"\n")[2][node.end_col_offset :].decode(errors="ignore").strip()
    comment = f"  {rest}" if rest.startswith("#") else ""
    targets = node.targets if isinstance(node, ast.Assign) else [node.target]
    text = " = ".join(map(ast.unparse, targets))
    value = _short_value(node.value, source.decode(errors="ignore")) if node.value else None
    if isinstance(node, ast.AnnAssign):
        text += ": " + _MAPPED.sub(r"\1", ast.unparse(node.annotation))
        if value is None or isinstance(node.value, ast.Call):
            return text + comment
    return (f"{text} = {value}" if value else f"{text}: {type_of(node)}") + comment


def _short_value(value: ast.expr, masked: str) -> str | None:
    """Return a value that is short and harmless, or what a call makes. Otherwise return None."""
    if isinstance(value, ast.Call):
        # Of a column's arguments, its target and whether it may be null matter to other code.
        first = [
            each for each in value.args[:1] if not isinstance(getattr(each, "value", None), int)
        ]
        shown = [_short_value(each, masked) or "..." for each in first]
        for keyword in value.keywords:
            given = getattr(keyword.value, "value", None)
            is_null = keyword.arg in ("null", "nullable") and given is True
            if is_null or (keyword.arg == "default" and isinstance(given, str) and given):
                shown.append(f"{keyword.arg}={_short_value(keyword.value, masked) or '...'}")
        is_plain = isinstance(value.func, ast.Name) or last_name(value)[:1].isupper()
        function = last_name(value) if is_plain else _short_value(value.func, masked) or "..."
        return f"{function}({', '.join(shown)})"
    for node in ast.walk(value):
        if isinstance(node, ast.Constant) and isinstance(node.value, str | bytes):
            text = str(node.value)
            # The tree has the real strings, so a statement with any masked one shows none.
            if not _PLAIN_WORDS.fullmatch(text.replace(".", " ")) or _MASKED.search(masked):
                return None
    text = ast.unparse(value)
    return text if len(text) <= _LONGEST_VALUE else None


def _first_line_of_docstring(node: ast.ClassDef | FunctionNode) -> str:
    line = (ast.get_docstring(node) or "").partition("\n")[0]
    return f"  # {line}" if line else ""


def _inner_indent(definition: Definition) -> str:
    first = getattr(definition.node, "body", [definition.node])[0]
    is_one_liner = first.lineno == definition.node.lineno
    return " " * (definition.node.col_offset + 4 if is_one_liner else first.col_offset)
