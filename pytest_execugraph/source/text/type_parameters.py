"""The type parameters of a header, as in ``def first[T](...)``, from Python 3.12."""

import ast
import re
from collections.abc import Sequence

from pytest_execugraph.source.syntax import DefinitionNode, last_name, type_parameters
from pytest_execugraph.source.text.changes import TextChange, changed_text
from pytest_execugraph.source.text.snippets import ParsedCode


def in_brackets(parameters: Sequence[str]) -> str:
    """Return ``[K, V]``, or "" if there are no parameters."""
    return f"[{', '.join(parameters)}]" if parameters else ""


def type_brackets(node: ast.stmt) -> str:
    """Return a definition's type parameters with their bounds, as they follow its name."""
    return in_brackets(list(map(ast.unparse, type_parameters(node).values())))


def class_header(node: ast.ClassDef) -> str:
    """Return a class's header on one line, with its type parameters and bases."""
    bases = ", ".join(map(ast.unparse, [*node.bases, *node.keywords]))
    return f"class {node.name}{type_brackets(node)}" + (f"({bases}):" if bases else ":")


def after_name(code: ParsedCode, node: DefinitionNode) -> int:
    """Return the offset at which a header's type parameters begin, or would."""
    tokens = code.header_tokens(node)
    return next(at + len(token.string) for token, at, _ in tokens if token.string == node.name)


def generic_base(node: ast.stmt) -> ast.Subscript | None:
    """Return a class's ``Generic[T]`` or ``Protocol[T]``. Python refuses it beside ``[T]``."""
    for base in node.bases if isinstance(node, ast.ClassDef) else ():
        if isinstance(base, ast.Subscript) and last_name(base.value) in ("Generic", "Protocol"):
            return base
    return None


def type_variables(node: ast.stmt) -> list[str]:
    """Return the names in which a definition is generic, in the new syntax or the old."""
    if base := generic_base(node):
        return re.findall(r"\w+", ast.unparse(base.slice))
    return list(type_parameters(node))


def with_type_names(code: ParsedCode, node: ast.stmt, own: ast.stmt) -> str:
    """Return the text with a definition's type parameters named like those of the user's version.

    It stays as it is if their numbers differ, or if a name would then mean two things.
    """
    theirs, ours = type_parameters(node), type_variables(own)
    uses = [each for each in ast.walk(node) if isinstance(each, ast.Name)]
    if len(theirs) != len(ours) or any(each.id in ours for each in uses if each.id not in theirs):
        return code.text
    names = dict(zip(theirs, ours, strict=True))
    places = [(code.start(each), each.id) for each in uses if each.id in names]
    # The name may follow a star.
    places += [(code.text.index(name, code.start(each)), name) for name, each in theirs.items()]
    return changed_text(code.text, (TextChange(at, at + len(n), names[n]) for at, n in places))
