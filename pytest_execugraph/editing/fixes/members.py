"""Decides where a class's new members go, and a new route of an application factory."""

import ast
from collections.abc import Iterator, Sequence

from pytest_execugraph.editing.spacing import join_statements
from pytest_execugraph.source import syntax
from pytest_execugraph.source.scopes import bound, used_eagerly
from pytest_execugraph.source.syntax import AssignmentNode, DefinitionNode
from pytest_execugraph.source.target_module import TargetModule
from pytest_execugraph.source.text.changes import TextChange
from pytest_execugraph.source.text.indentation import reindent
from pytest_execugraph.source.text.snippets import Snippet


def member_changes(
    module: TargetModule, name: str, members: Sequence[Snippet], shown: Sequence[ast.stmt]
) -> Iterator[TextChange]:
    """Add members to a definition. ``shown`` are the reply's versions of existing statements."""
    code = module.code
    owner = module.classes.get(name) or dict(module.all_definitions)[name]
    indent, unit = module.indentation(owner)

    def text(snippets: Sequence[Snippet]) -> str:
        parts = [(reindent(each.text, indent, unit), each.is_definition) for each in snippets]
        return join_statements(parts, blank_lines=1)

    docstring, body = syntax.split_docstring(owner)
    if code.is_one_liner(owner):
        kept = [] if syntax.is_filler(body) else [Snippet(code, each) for each in body]
        kept = [Snippet(code, docstring), *kept] if docstring else kept
        yield TextChange(code.colon(owner), code.end(owner), "\n" + text([*kept, *members]))
        return
    if body and syntax.is_filler(body):
        end = code.row_end(code.last_row(body[-1]))
        yield TextChange(code.start(body[0]), end, text(members).lstrip())
        return
    by_slot: dict[int, list[Snippet]] = {}
    for member in members:
        by_slot.setdefault(_slot(member, owner, members, shown), []).append(member)
    for slot, added in sorted(by_slot.items()):
        previous = owner.body[slot - 1] if slot else None
        following = owner.body[slot] if slot < len(owner.body) else None
        if previous:
            is_apart = added[0].is_definition or not isinstance(previous, AssignmentNode)
            at = code.row_end(code.last_row(previous if following else owner))
            yield TextChange.insert(at, "\n" * (1 + is_apart) + text(added))
        elif following:
            is_apart = added[-1].is_definition or isinstance(following, DefinitionNode)
            at = code.starts[code.comment_row(following)]
            yield TextChange.insert(at, text(added) + "\n" * (1 + is_apart))


def _slot(
    member: Snippet, owner: DefinitionNode, members: Sequence[Snippet], shown: Sequence[ast.stmt]
) -> int:
    """Return the index of the statement that a member goes ahead of."""
    body, names = owner.body, bound([member.node])
    if not isinstance(owner, ast.ClassDef):
        inner = [at + 1 for at, node in enumerate(body) if isinstance(node, DefinitionNode)]
        return max(inner, default=len(body) - isinstance(body[-1], ast.Return))
    slot = len(body)
    if not member.is_definition:
        methods = [at for at, node in enumerate(body) if isinstance(node, DefinitionNode)]
        fields = [at + 1 for at, node in enumerate(body) if isinstance(node, AssignmentNode)]
        slot = max(fields, default=min(methods, default=slot))
        # The order of fields can matter, so one that the reply has ahead of another stays so.
        later = [n for n in shown if _is_later_field(n, member)]
        ahead_of = bound(later[:1])
        slot = next((at for at, node in enumerate(body) if bound([node]) & ahead_of), slot)
        if not later and isinstance(member.node, ast.AnnAssign) and not member.node.value:
            slot = min([slot, *_optional_fields(owner)])
    for at, node in enumerate(body[:slot]):
        versions = [each for each in shown if bound([each]) & bound([node])]
        if used_eagerly([node, *versions]) & names:
            return at
    needed = [at + 1 for at, node in enumerate(body) if bound([node]) & member.eager_uses]
    for other in members[: members.index(member)]:
        if bound([other.node]) & member.eager_uses:
            needed.append(_slot(other, owner, members, shown))
    return max([slot, *needed])


def _is_later_field(node: ast.stmt, member: Snippet) -> bool:
    """Return True for a field that follows a member in the same class of the reply."""
    for parent in ast.walk(member.code.tree) if isinstance(node, AssignmentNode) else ():
        if isinstance(parent, ast.ClassDef) and member.node in parent.body:
            return node in parent.body[parent.body.index(member.node) :]
    return False


def _optional_fields(owner: ast.ClassDef) -> list[int]:
    """Return where a dataclass has fields with defaults, which a required one cannot follow."""
    is_ordered = "dataclass" in syntax.decorator_names(owner)
    is_ordered |= any(syntax.last_name(base) == "NamedTuple" for base in owner.bases)
    fields = enumerate(owner.body if is_ordered else ())
    return [at for at, node in fields if isinstance(node, ast.AnnAssign) and node.value]
