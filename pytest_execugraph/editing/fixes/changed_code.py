"""The statements that a fix changes or adds, as Python."""

import ast
from collections.abc import Iterator, Sequence

from pytest_execugraph.editing.spacing import join_statements
from pytest_execugraph.source.secrets import mask_secrets
from pytest_execugraph.source.syntax import DefinitionNode
from pytest_execugraph.source.text.indentation import UNIT, reindent
from pytest_execugraph.source.text.snippets import ParsedCode, Snippet


def changed_code(old: ParsedCode, new: ParsedCode) -> str:
    """Return what differs, as it now reads. Of a class, that is the members that differ."""
    statements = list(_changed(old, old.tree.body, new, new.tree.body))
    if not statements:
        return "# Statements were only removed."
    # The code goes into prompts and reports, and most of it is the user's.
    return mask_secrets(join_statements(statements, blank_lines=2))


def whole_source(code: ParsedCode, node: ast.stmt) -> str:
    """Return a statement's text from its first decorator on."""
    if isinstance(node, DefinitionNode):
        return code.text[code.starts[code.first_row(node)] : code.end(node)]
    return code.source(node)


def _changed(
    old: ParsedCode, before: Sequence[ast.stmt], new: ParsedCode, after: Sequence[ast.stmt]
) -> Iterator[tuple[str, bool]]:
    """Yield the text of each statement that is new in a block, and True if it is a definition."""
    unchanged = [whole_source(old, node) for node in before]
    classes = {node.name: node for node in before if isinstance(node, ast.ClassDef)}
    for node in after:
        if (source := whole_source(new, node)) in unchanged:
            unchanged.remove(source)
        elif isinstance(node, ast.ClassDef) and node.name in classes:
            members = _changed(old, classes[node.name].body, new, node.body)
            body = join_statements(members, blank_lines=1) or "..."
            yield f"{new.header(node)}\n{reindent(body, UNIT)}", True
        else:
            yield Snippet(new, node, new.first_row(node)).text, isinstance(node, DefinitionNode)
