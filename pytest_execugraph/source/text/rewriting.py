"""Changing names and annotations in a snippet, while its comments and layout stay."""

import ast
import sys
from collections.abc import Container, Mapping, Set
from contextlib import suppress
from typing import Literal

from pytest_execugraph.source.scopes import annotation_slots, annotations, free_uses, used
from pytest_execugraph.source.syntax import DefinitionNode, FunctionNode
from pytest_execugraph.source.text.changes import TextChange, changed_text
from pytest_execugraph.source.text.snippets import ParsedCode, Snippet


def unused_name(name: str, taken: Container[str]) -> str:
    """Return a private variant of a name. Two leading underscores would be mangled in a class."""
    name = "_" + name.strip("_")
    while name in taken:
        name += "_"
    return name


def rename(
    snippet: Snippet,
    names: Mapping[str, str],
    *,
    scope: Literal["module", "member", "local"] = "module",
) -> Snippet:
    """Rename module-level names in a statement or a class's member, or a function's variables.

    A ``local`` renaming leaves the signature alone, since only the body is used afterwards.
    """
    if not any(name in snippet.text for name in names):
        return snippet
    code = ParsedCode(snippet.text)
    node = code.tree.body[0]
    local = scope == "local"
    replacements = []
    for use in free_uses(node.body if local and isinstance(node, FunctionNode) else [node]):
        old, start = use.node.id, code.start(use.node)
        # What a member assigns belongs to its class, not to the module.
        is_member = scope == "member" and use.eager and isinstance(use.node.ctx, ast.Store)
        if old in names and not is_member:
            replacements.append(TextChange(start, start + len(old), names[old]))
            use.node.id = names[old]
    if scope == "module" and isinstance(node, DefinitionNode) and node.name in names:
        replacements.append(_rename_definition(code, node, names[node.name]))
    for each in ast.walk(node):
        if isinstance(each, ast.Nonlocal if local else ast.Global):
            each.names = [names.get(name, name) for name in each.names]
    return _rewrite(code, replacements)


def rename_method(snippet: Snippet, new: str, receivers: Container[str]) -> Snippet:
    """Rename a method, and its own mentions of itself on any of the ``receivers``."""
    code = ParsedCode(snippet.text)
    node = code.tree.body[0]
    assert isinstance(node, FunctionNode)
    old = node.name
    replacements = [_rename_definition(code, node, new)]
    for each in ast.walk(node):
        match each:
            case ast.Attribute(receiver, name) if (
                name == old and ast.unparse(receiver) in receivers
            ):
                replacements.append(TextChange(code.end(each) - len(old), code.end(each), new))
                each.attr = new
    return _rewrite(code, replacements)


def quote_annotations(snippet: Snippet, names: Set[str]) -> Snippet:
    """Quote the annotations that use any of the names, which do not exist yet when they run."""
    if not used(annotations(snippet.node)) & names:
        return snippet
    code = ParsedCode(snippet.text)
    replacements = []
    for holder, field in annotation_slots(code.tree.body[0]):
        annotation = getattr(holder, field)
        if used([annotation]) & names:
            text = ast.unparse(annotation)
            quoted = repr(text) if '"' in text or "\\" in text else f'"{text}"'
            replacements.append(TextChange(code.start(annotation), code.end(annotation), quoted))
            setattr(holder, field, ast.Constant(text))
    return _rewrite(code, replacements)


def _rename_definition(code: ParsedCode, node: DefinitionNode, new: str) -> TextChange:
    """Rename a definition in the tree, and return the same change for the text."""
    keyword = "class" if isinstance(node, ast.ClassDef) else "def"
    start = code.skip_separators(code.text.index(keyword, code.start(node)) + len(keyword))
    old, node.name = node.name, new
    return TextChange(start, start + len(old), new)


def _rewrite(code: ParsedCode, replacements: list[TextChange]) -> Snippet:
    """Make the text agree with its changed tree, keeping comments and layout if possible."""
    _renew_templates(code.tree)
    with suppress(SyntaxError):
        rewritten = ParsedCode(changed_text(code.text, replacements))
        _renew_templates(rewritten.tree)
        if ast.dump(rewritten.tree) == ast.dump(code.tree):
            return Snippet(rewritten, rewritten.tree.body[0])
    # Before Python 3.12, positions inside an f-string can be wrong.
    return Snippet.of(ast.unparse(code.tree))


def _renew_templates(tree: ast.AST) -> None:
    """Update the source that each field of a t-string keeps beside its tree."""
    if sys.version_info >= (3, 14):
        for node in ast.walk(tree):
            if isinstance(node, ast.Interpolation):
                node.str = ast.unparse(node.value)
