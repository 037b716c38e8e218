"""Applies a patch to the user's source, leaving every other byte as it is."""

import ast
import tokenize
import warnings
from collections.abc import Iterable, Iterator, Sequence
from itertools import takewhile

from pytest_execugraph.base.errors import UnusableReplyError
from pytest_execugraph.base.problem import Edit, Module, Target
from pytest_execugraph.editing import imports
from pytest_execugraph.editing.headers import header_changes
from pytest_execugraph.editing.ordering import Placement, arrange
from pytest_execugraph.editing.spacing import between_statements, import_block, join_statements
from pytest_execugraph.patches import ModulePatch, Patch
from pytest_execugraph.source.scopes import bound
from pytest_execugraph.source.syntax import (
    DefinitionNode,
    FunctionNode,
    describe_error,
    parse,
    split_docstring,
)
from pytest_execugraph.source.target_module import TargetModule, owner_name
from pytest_execugraph.source.text.changes import TextChange, apply
from pytest_execugraph.source.text.encoding import decode, encoding_of
from pytest_execugraph.source.text.indentation import reindent, tokens
from pytest_execugraph.source.text.snippets import Snippet


def splice(patch: Patch) -> tuple[Edit, ...]:
    """Return the patched files. Raise ``UnusableReplyError`` if one would not compile."""
    files = [part.module.file for part in patch]
    return tuple(_spliced(part, files) for part in patch)


def _spliced(patch: ModulePatch, files: Sequence[Module]) -> Edit:
    module = patch.module
    placements = arrange(patch)
    # Changes at one offset keep this order: a body, members from the inside out, top-level
    # statements, decorators.
    changes: list[TextChange] = []
    for target, snippet in patch.fills.items():
        stub = module.node(target)
        if isinstance(stub, DefinitionNode):
            changes += _body(module, stub, snippet.body(), is_stub=target.kind == "stub")
        elif "." in target.name or any(each.target == target for each in placements):
            changes.append(_value(module, target, snippet))
    for owner in sorted(patch.members, key=lambda owner: -owner.count(".")):
        changes += _members(patch, owner)
    changes += top_level_changes(patch, placements, files)
    for target, snippet in patch.fills.items():
        if isinstance(stub := module.node(target), DefinitionNode):
            changes += header_changes(module, stub, snippet)
    for name, header in patch.class_headers.items():
        changes += header_changes(module, module.classes[name], header)
    return checked_edit(module, changes)


def checked_edit(module: TargetModule, changes: Iterable[TextChange]) -> Edit:
    """Return the file with these changes. Raise ``UnusableReplyError`` if it would not compile."""
    content, meant, lines = apply(module.file.original or b"", changes)
    _check(content, meant, module)
    return Edit(module.file, content, lines)


def _body(
    module: TargetModule, stub: DefinitionNode, body: str, *, is_stub: bool
) -> Iterator[TextChange]:
    """Replace a definition's body. Its docstring stays, and so do the comments of a stub."""
    code = module.code
    indent, unit = module.indentation(stub)
    docstring, old = split_docstring(stub)
    last = code.last_row(stub)
    start = code.end(docstring) if docstring else code.colon(stub)
    kept_until = code.row_end(last) if is_stub or not old else code.start(old[0])
    body = reindent(_less_comments(body, code.text[start:kept_until]), indent, unit)
    end = code.skip_separators(code.end(stub.body[-1]))
    line_end = (code.text + "\n").index("\n", end)
    if code.is_one_liner(stub):
        yield from _unfold(module, stub, [docstring] if docstring else [])
        yield TextChange.insert(line_end, "\n" + body)
    elif not old:  # only a docstring
        yield TextChange.insert(code.row_end(last), "\n" + body)
    elif code.follows(start, old[0]):  # on the docstring's line
        yield TextChange(start, code.end(old[-1]), "")
        yield TextChange.insert(line_end, "\n" + body)
    else:
        first = code.starts[code.first_row(old[0])]
        comments = _comments(code.text[first:line_end]) if is_stub else []
        if comments:
            text = "\n".join(indent + each for each in comments)
            yield TextChange(first, line_end, text, moved=True)
            yield TextChange.insert(line_end, "\n" + body)
        else:
            yield TextChange(first, line_end, body)


def _unfold(
    module: TargetModule, node: DefinitionNode, kept: list[ast.stmt]
) -> Iterator[TextChange]:
    """Clear the line of ``def f(): pass`` after its colon, and move what stays to the next."""
    code = module.code
    end = code.end(node)
    text = ""
    if kept:
        indent = module.indentation(node)[0]
        text = f"\n{indent}{code.text[code.start(kept[0]) : code.end(kept[-1])]}"
    end += len(code.text[end : code.skip_separators(end)].rstrip(" \t"))
    yield TextChange(code.colon(node), end, text, moved=True)


def _comments(text: str) -> list[str]:
    return [token.string for token in tokens(text) if token.type == tokenize.COMMENT]


def _less_comments(body: str, kept: str) -> str:
    """Drop the comments that the stub already has, which a reply tends to repeat."""
    if "#" not in kept or "#" not in body:
        return body
    own = {line[line.index("#") :].strip() for line in kept.split("\n") if "#" in line}
    rows = {
        token.start[0]
        for token in tokens(body)
        if token.type == tokenize.COMMENT and token.line.strip() in own
    }
    lines = [line for row, line in enumerate(body.split("\n"), 1) if row not in rows]
    return "\n".join(lines).strip("\n")


def _value(module: TargetModule, target: Target, snippet: Snippet) -> TextChange:
    """Give a placeholder constant its value."""
    code, stub, node = module.code, module.node(target), snippet.node
    assert isinstance(stub, ast.Assign | ast.AnnAssign) and isinstance(node, ast.Assign)
    whole = reindent(snippet.text, code.indent(stub), module.unit).lstrip()
    value = whole.partition("=")[2].lstrip(" ")
    end = code.end(stub)
    if stub.value is None:  # `LIMIT: int`
        return TextChange.insert(end, f" = {value}")
    if isinstance(stub, ast.Assign) and list(map(type, stub.targets)) != [ast.Name]:
        # In "A = B = None" the value is also another name's.
        return TextChange.insert(end, f"; {whole}")
    return TextChange(code.start(stub.value), code.end(stub.value), value)


def _members(patch: ModulePatch, owner: str) -> Iterator[TextChange]:
    """Add members at the end of a class, or above a target whose header or value needs them."""
    module, members = patch.module, patch.members[owner]
    code, node = module.code, module.classes[owner]
    indent, unit = module.indentation(node)

    def text(snippets: list[Snippet], indent: str) -> str:
        parts = [(reindent(each.text, indent, unit), each.is_definition) for each in snippets]
        return join_statements(parts, 1)

    # Fields go above the methods, where a reader looks for them.
    fields = list(takewhile(lambda each: _is_field(each, node), members))
    method = next((each for each in node.body if isinstance(each, FunctionNode)), None)
    if fields and method:
        yield TextChange.insert(
            code.starts[code.comment_row(method)], text(fields, indent) + "\n\n"
        )
        members = members[len(fields) :]
    fills = [target for target in patch.fills if owner_name(target) == owner]
    for target in sorted(fills, key=lambda target: target.line or 0):
        stub, needs = module.find(target.name, target.line)[0], patch.fills[target].eager_uses
        # They keep their order, since one may be built on another.
        count = max((n for n, m in enumerate(members, 1) if bound([m.node]) & needs), default=0)
        if count and not code.is_one_liner(node):
            above = text(members[:count], code.indent(stub)) + "\n\n"
            yield TextChange.insert(code.starts[code.comment_row(stub)], above)
            members = members[count:]
    if members:
        if code.is_one_liner(node):
            yield from _unfold(module, node, node.body)
        yield TextChange.insert(code.row_end(code.last_row(node)), "\n\n" + text(members, indent))


def _is_field(member: Snippet, owner: ast.ClassDef) -> bool:
    """Return True for an annotated attribute that is built on none of its class's own members."""
    return isinstance(member.node, ast.AnnAssign) and not member.eager_uses & bound(owner.body)


def top_level_changes(
    patch: ModulePatch, placements: list[Placement], beside: Sequence[Module] = ()
) -> Iterator[TextChange]:
    """Add the imports, ahead of all new code, and the new top-level statements."""
    module = patch.module
    users = [module.find(target.name, target.line)[1] for target in patch.fills]
    users += [module.find(owner)[1] for owner in patch.members] + [p.slot for p in placements]
    before = min([*users, imports.last_position(patch.imports, module, module)])
    changes, blocks = imports.place(patch.imports, module, before, beside)
    yield from changes

    by_slot: dict[int, list[Snippet]] = {}
    for each in placements:
        if not each.target:
            by_slot.setdefault(each.slot, []).append(each.snippet)
    for slot in blocks.keys() - by_slot.keys():
        yield import_block(module, slot, blocks[slot])
    for slot, snippets in sorted(by_slot.items()):
        parts = [(reindent(each.text, "", module.unit), each.is_definition) for each in snippets]
        text = join_statements(parts, blank_lines=2)
        # Two blank lines beside a definition, and one beside anything else.
        above, below = 1 + parts[0][1], 1 + parts[-1][1]
        if slot in blocks:
            text, above = blocks[slot] + "\n" * (above + 1) + text, 1
        yield between_statements(module, slot, text, above, below)


def _check(content: bytes, meant: str, module: TargetModule) -> None:
    """Raise unless the text compiles, and the bytes say the same in the file's encoding."""
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            compile(meant, "<candidate>", "exec", dont_inherit=True)
    except SyntaxError as error:
        raise UnusableReplyError(describe_error(error, meant)) from None
    try:
        saved = decode(content)
        # An escape means the same in a string, but not in a name or a raw string.
        if saved == meant or ast.dump(parse(saved)) == ast.dump(parse(meant)):
            return
    except (SyntaxError, UnicodeError):
        pass
    encoding = encoding_of(module.file.original or b"")
    raise UnusableReplyError(
        f"The file is saved as {encoding}, and the code cannot be. Use only ASCII characters,"
        " and no coding comment."
    )
