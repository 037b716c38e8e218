"""Sets new imports among a module's own, where isort would. None of the module's own moves.

A *block* is a run of imports with no code between them, as a range of positions.
"""

import ast
import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import takewhile

from pytest_execugraph.base.problem import Module
from pytest_execugraph.editing.spacing import after_statement
from pytest_execugraph.source.import_style import (
    ImportSection,
    ImportStyle,
    can_share,
    name_key,
    style_of,
)
from pytest_execugraph.source.imports import Import, imports_of
from pytest_execugraph.source.syntax import (
    DefinitionNode,
    ImportNode,
    is_literal,
    split_docstring,
    walk_statements,
)
from pytest_execugraph.source.target_module import TargetModule
from pytest_execugraph.source.text.changes import TextChange, changed_text
from pytest_execugraph.source.text.snippets import ParsedCode

# Code without which some modules cannot be imported.
_SET_UP = re.compile(
    r"\bsys\.path\b|\b(addsitedir|django\.setup|settings\.configure|get_[aw]sgi_application)\("
)


def place(
    entries: Collection[Import], module: TargetModule, before: int, beside: Iterable[Module] = ()
) -> tuple[list[TextChange], dict[int, str]]:
    """Return the changes that add imports to the blocks ahead of the position ``before``.

    Imports that need a block of their own are returned as its text, by its position. For
    ``beside``, see ``style_of``.
    """
    if not entries:
        return [], {}
    style = style_of(module.file, module.unit, beside)
    head = list(takewhile(lambda node: not isinstance(node, DefinitionNode), module.body[:before]))
    blocks = _blocks(module.code, head)
    top = int(split_docstring(module.code.tree)[0] is not None)
    ready = max(top, _after_set_up(module.code, head))

    by_block, apart = defaultdict(list), defaultdict(list)
    for entry in entries:
        section = style.section(entry.module)
        start = top if section <= ImportSection.STANDARD else ready
        allowed = [block for block in blocks if block.start >= start]
        if section == ImportSection.FUTURE:
            allowed = [block for block in blocks if block.start == top]
        if allowed:
            best = max(allowed, key=lambda block: _affinity(entry, module, block, style))
            by_block[best].append(entry)
        else:
            apart[start].append(entry)
    changes: list[TextChange] = []
    for block, new in by_block.items():
        changes += _into_block(new, module, block, style)
    return changes, {at: style.text(style.statements(new)) for at, new in apart.items()}


def last_position(entries: Iterable[Import], module: TargetModule, original: TargetModule) -> int:
    """Return the position of a star import, if a new name could replace one that it brings.

    That is a name which the user's code, in ``original``, relies on. Else return the end.
    """
    names = {entry.alias for entry in entries} - original.names.keys()
    if any(map(original.gets_by_star, names)):
        for position, node in enumerate(module.body):
            if isinstance(node, ImportNode) and node.names[0].name == "*":
                return position
    return len(module.body)


def _blocks(code: ParsedCode, head: Sequence[ast.stmt]) -> list[range]:
    """Return the blocks. A comment such as ``# isort: split`` ends one, as code does."""
    blocks: list[range] = []
    for at, node in enumerate(head):
        if not isinstance(node, ImportNode):
            continue
        goes_on = blocks and blocks[-1].stop == at and "isort:" not in _gap(code, at)
        blocks.append(range(blocks.pop().start if goes_on else at, at + 1))
    return blocks


def _gap(code: ParsedCode, position: int) -> str:
    """Return the text between a top-level statement and the one before."""
    body = code.tree.body
    return code.text[code.end(body[position - 1]) : code.start(body[position])]


def _after_set_up(code: ParsedCode, head: Sequence[ast.stmt]) -> int:
    """Return the position after the last statement that an import may have to wait for."""
    found = 0
    for at, node in enumerate(head):
        if isinstance(node, ImportNode) or is_literal(node):
            continue
        # Where the user has put imports below a call, that is likely to be for a reason.
        is_waited_for = any(isinstance(later, ImportNode) for later in head[at:])
        has_effect = any(map(_has_effect, walk_statements([node])))
        if (is_waited_for and has_effect) or _SET_UP.search(code.source(node)):
            found = at + 1
    return found


def _has_effect(node: ast.stmt) -> bool:
    match node:
        case ast.Expr(ast.Call()) | ast.Assign([ast.Attribute() | ast.Subscript()]):
            return True
    return False


def _affinity(
    entry: Import, module: TargetModule, block: range, style: ImportStyle
) -> tuple[bool, bool, bool]:
    """Rate a block for an import: by its module, by its section, and by having any ordinary one."""
    own = {_names(module, at)[0].module for at in block}
    sections = set(map(style.section, own))
    return entry.module in own, style.section(entry.module) in sections, own != {"__future__"}


def _names(module: TargetModule, position: int) -> list[Import]:
    node = module.body[position]
    assert isinstance(node, ImportNode)
    return imports_of(node)


def _into_block(
    entries: Iterable[Import], module: TargetModule, block: range, style: ImportStyle
) -> Iterator[TextChange]:
    """Add names to the statements that can take them, and new statements for the others."""
    first = {at: _names(module, at)[0] for at in block}  # the name that each is sorted by
    new = []
    for names in style.statements(entries):
        takers = [at for at in block if first[at].module == names[0].module]
        takers = [at for at in takers if any(map(can_share, _names(module, at)))]
        if not (can_share(names[0]) and takers):
            new.append(names)
        elif len(takers) > 1:  # The user keeps this module's names apart.
            new += ([entry] for entry in names)
        else:
            yield from _widen(module, takers[0], names, style)
            first[takers[0]] = min(first[takers[0]], names[0], key=name_key)

    sections = {at: style.section(first[at].module) for at in block}
    by_slot = defaultdict(list)
    for names in sorted(new, key=lambda names: style.key(names[0])):
        by_slot[_slot(names[0], first, style)].append(names)
    for slot, statements in by_slot.items():
        yield from _insert(
            module, slot, statements, sections.get(slot - 1), sections.get(slot), style
        )


def _slot(entry: Import, first: dict[int, Import], style: ImportStyle) -> int:
    """Return the position that a statement goes ahead of, which is near its like in any block."""
    key, package = style.key(entry), entry.module.partition(".")[0]
    keys = {at: style.key(own) for at, own in first.items()}
    section = [at for at in first if keys[at].section == key.section]
    form = [at for at in section if keys[at].is_from == key.is_from]
    kin = [at for at in form if first[at].module.partition(".")[0] == package] or section
    if kin:
        return max((at + 1 for at in kin if keys[at] <= key), default=kin[0])
    return next((at for at in first if keys[at].section > key.section), max(first) + 1)


def _insert(
    module: TargetModule,
    slot: int,
    statements: Sequence[Sequence[Import]],
    previous: ImportSection | None,
    following: ImportSection | None,
    style: ImportStyle,
) -> Iterator[TextChange]:
    """Insert statements between two of these sections. None is an end of the block."""
    sections = [style.section(names[0].module) for names in statements]
    if previous is None:
        blank = "\n" * (sections[-1] != following)
        yield _above(module, slot, f"{style.text(statements)}\n{blank}")
        return
    gap = [] if following is None else _gap(module.code, slot).split("\n")[1:-1]
    has_blank = not all(map(str.strip, gap))
    # What starts the next section goes below the blank line, unless a comment heads that section.
    count = len(statements)
    if previous != following and following in sections and not "".join(gap).strip():
        count = sections.index(following)
    if count:
        text = "\n" * (1 + (sections[0] != previous)) + style.text(statements[:count])
        is_unparted = following is not None and sections[count - 1] != previous and not has_blank
        yield after_statement(module, slot - 1, text + "\n" * is_unparted)
    if statements[count:]:
        yield _above(module, slot, style.text(statements[count:]) + "\n")


def _above(module: TargetModule, position: int, text: str) -> TextChange:
    """Insert text above a top-level statement, or after it if it shares a line with the last."""
    code, node = module.code, module.body[position]
    if position and code.follows(code.end(module.body[position - 1]), node):
        return after_statement(module, position, "\n" + text.rstrip())
    return TextChange.insert(code.starts[node.lineno - 1], text)


def _widen(
    module: TargetModule, position: int, new: Sequence[Import], style: ImportStyle
) -> list[TextChange]:
    """Add names to a ``from`` import. If its lines grow too long, it gets one for each name."""
    code, node = module.code, module.body[position]
    assert isinstance(node, ast.ImportFrom)
    own = imports_of(node)
    indents = [code.text[code.starts[each.lineno - 1] : code.start(each)] for each in node.names]
    last_end = code.end(node.names[-1])
    is_column = not "".join(indents).strip() and code.text.startswith(",", last_end)
    is_column &= node.names[-1].lineno != node.end_lineno and "\\" not in code.source(node)

    changes: list[TextChange] = []
    names = list(own)
    for entry in new:
        at = next((n for n, each in enumerate(own) if name_key(each) > name_key(entry)), len(own))
        names.insert(at + len(changes), entry)
        if is_column:
            # Below the line before, so that a comment above the next name stays with that.
            row = (node.names[at - 1] if at else node).lineno - 1
            changes.append(TextChange.insert(code.row_end(row), f"\n{indents[0]}{entry.name},"))
        elif at < len(own):
            changes.append(TextChange.insert(code.start(node.names[at]), f"{entry.name}, "))
        else:
            changes.append(TextChange.insert(last_end, f", {entry.name}"))
    rows = changed_text(code.text, changes).split("\n")[node.lineno - 1 : node.end_lineno]
    if is_column or max(map(len, rows)) <= style.width:
        return changes
    start, end = code.start(node), code.end(node)
    row_end = code.row_end(code.last_row(node))
    if code.text[end:row_end].lstrip().startswith("#"):
        end = row_end
    # On the first line, a `noqa` or a `type: ignore` still covers the whole statement.
    comments = "".join(f"  {each}" for each in re.findall("#.*", code.text[start:end]))
    return [TextChange(start, end, style.wrapped(names, comments))]
