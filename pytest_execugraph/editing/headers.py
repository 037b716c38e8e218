"""Inserts what a stand-in header has gained into the user's own, of which no character changes."""

import ast
import tokenize
from collections.abc import Iterator

from pytest_execugraph.patches.stand_ins import is_own
from pytest_execugraph.source import syntax
from pytest_execugraph.source.syntax import DefinitionNode, FunctionNode
from pytest_execugraph.source.target_module import TargetModule
from pytest_execugraph.source.text.changes import TextChange, changed_text
from pytest_execugraph.source.text.indentation import UNIT, indent_of, reindent
from pytest_execugraph.source.text.snippets import ParsedCode, Snippet
from pytest_execugraph.source.text.type_parameters import after_name, in_brackets

# A new parameter or base, with the offset of the own one that it goes ahead of, or None for last.
_Item = tuple[str, int | None]
_LAYOUT = {tokenize.NL, tokenize.COMMENT}


def header_changes(module: TargetModule, own: DefinitionNode, fill: Snippet) -> list[TextChange]:
    """Return the insertions for the header of the definition ``own``."""
    code, node = module.code, fill.node
    changes = [*_decorators(module, own, fill), *_type_parameters(code, own, node)]
    if isinstance(own, FunctionNode):
        assert isinstance(node, FunctionNode)
        changes += _defaults(code, own, fill.code, node)
        items = list(_parameters(code, own, fill.code, node))
    else:
        assert isinstance(node, ast.ClassDef)
        items = list(_bases(code, own, fill.code, node))
    return changes + (list(_in_brackets(code, own, items)) if items else [])


def header_text(module: TargetModule, own: DefinitionNode, fill: Snippet) -> str:
    """Return the header with its insertions, unindented."""
    code = module.code
    text = changed_text(code.text[: code.colon(own)], header_changes(module, own, fill))
    return reindent(text[code.starts[code.first_row(own)] :])


def _decorators(module: TargetModule, own: DefinitionNode, fill: Snippet) -> Iterator[TextChange]:
    code = module.code
    assert isinstance(fill.node, DefinitionNode)
    rows = [*map(code.decorator_row, own.decorator_list), own.lineno - 1]
    for decorator in fill.node.decorator_list:
        if is_own(decorator):
            rows.pop(0)
        else:
            # Indented once, it shows how wide a level is in its further rows.
            text = reindent(f"@{fill.code.expression(decorator)}", UNIT)
            text = reindent(text, code.indent(own), module.unit)
            yield TextChange.insert(code.starts[rows[0]], text + "\n")


def _type_parameters(code: ParsedCode, own: DefinitionNode, node: ast.stmt) -> Iterator[TextChange]:
    present = syntax.type_parameters(own)
    wanted = syntax.type_parameters(node).items()
    new = [ast.unparse(each) for name, each in wanted if name not in present]
    if new and present:
        yield TextChange.insert(max(map(code.end, present.values())), ", " + ", ".join(new))
    elif new:
        yield TextChange.insert(after_name(code, own), in_brackets(new))


def _defaults(
    code: ParsedCode, own: FunctionNode, new_code: ParsedCode, node: FunctionNode
) -> Iterator[TextChange]:
    defaults, own_defaults = syntax.parameter_defaults(node), syntax.parameter_defaults(own)
    for each in syntax.parameter_nodes(own.args):
        if each.arg in defaults and each.arg not in own_defaults:
            yield TextChange.insert(code.end(each), _default(each, new_code, defaults[each.arg]))


def _default(parameter: ast.arg, code: ParsedCode, value: ast.expr) -> str:
    return (" = " if parameter.annotation else "=") + code.expression(value)


def _parameters(
    code: ParsedCode, own: FunctionNode, new_code: ParsedCode, node: FunctionNode
) -> Iterator[_Item]:
    """Yield the new parameters."""
    starts = {each.arg: code.start(each) for each in syntax.parameter_nodes(own.args)}
    arguments, defaults = node.args, syntax.parameter_defaults(node)
    parameters = syntax.parameter_nodes(arguments)
    for index, each in enumerate(parameters):
        if each.arg in starts:
            continue
        following = (starts[later.arg] for later in parameters[index:] if later.arg in starts)
        ahead_of = next(following, None)
        if arguments.kwonlyargs[:1] == [each] and not arguments.vararg:
            yield "*", ahead_of
        stars = "*" if each is arguments.vararg else "**" if each is arguments.kwarg else ""
        default = _default(each, new_code, defaults[each.arg]) if each.arg in defaults else ""
        yield stars + new_code.source(each) + default, ahead_of


def _bases(
    code: ParsedCode, own: ast.ClassDef, new_code: ParsedCode, node: ast.ClassDef
) -> Iterator[_Item]:
    """Yield the new bases and keywords."""
    starts = [*map(code.start, own.bases), *map(code.start, own.keywords), None]
    for base in node.bases:
        if is_own(base):
            starts.pop(0)
        else:
            yield new_code.source(base), starts[0]
    for keyword in node.keywords:
        yield new_code.source(keyword), None


def _in_brackets(code: ParsedCode, own: DefinitionNode, items: list[_Item]) -> Iterator[TextChange]:
    """Insert items between a header's brackets, each on a line of its own if the others are."""
    tokens = _bracketed_tokens(code, own)
    if not tokens:
        yield TextChange.insert(code.colon(own) - 1, f"({', '.join(text for text, _ in items)})")
        return
    *_, (last, last_start), (_, closing) = tokens
    end = last_start + len(last)
    is_empty = len(tokens) == 2
    for text, ahead_of in items:
        if ahead_of is not None:
            start = _item_start(tokens, ahead_of)
            before = _row_until(code, start)
            yield TextChange.insert(start, text + (", " if before.strip() else f",\n{before}"))
        elif last == "," and "\n" in code.text[end:closing]:
            indent = indent_of(_row_until(code, last_start))
            yield TextChange.insert(code.text.index("\n", end), f"\n{indent}{text},")
        else:
            yield TextChange.insert(
                end, f" {text}," if last == "," else ", " * (not is_empty) + text
            )
            is_empty = False


def _bracketed_tokens(code: ParsedCode, own: DefinitionNode) -> list[tuple[str, int]]:
    """Return the text and offset of each token from a header's ``(`` to its ``)``, if any."""
    found: list[tuple[str, int]] = []
    for token, offset, depth in code.header_tokens(own):
        is_bracket = token.type == tokenize.OP and not depth
        if (found or (is_bracket and token.string == "(")) and token.type not in _LAYOUT:
            found.append((token.string, offset))
            if is_bracket and token.string == ")":
                break
    return found


def _item_start(tokens: list[tuple[str, int]], offset: int) -> int:
    """Return where the item at an offset starts, with any stars or brackets ahead of it."""
    index = max(at for at, (_, start) in enumerate(tokens) if start <= offset)
    while index > 1 and tokens[index - 1][0] != ",":
        index -= 1
    # A bare `*` belongs to the parameter after it.
    is_after_star = index > 2 and tokens[index - 2][0] == "*"
    return tokens[index - 2 if is_after_star else index][1]


def _row_until(code: ParsedCode, offset: int) -> str:
    return code.text[code.text.rfind("\n", 0, offset) + 1 : offset]
