"""Single edits of code that works, to see whether its tests would notice a slip."""

import ast
import re
from collections.abc import Iterator, Set
from dataclasses import dataclass

from pytest_execugraph.source.references import chain_of
from pytest_execugraph.source.single_edits.mutations import mutations
from pytest_execugraph.source.single_edits.sites import Change, Site, sites_of
from pytest_execugraph.source.single_edits.vocabulary import Vocabulary
from pytest_execugraph.source.syntax import is_python, last_name
from pytest_execugraph.source.text.snippets import ParsedCode

_LAST_RANK = 4
_LOGGER = re.compile(r"(\w*_)?log(ger|ging)?|warnings", re.IGNORECASE)
_LOG_METHODS = {"debug", "info", "warn", "warning", "error", "exception", "critical", "log"}
_MESSAGE = re.compile(r"(\w+_)?(msg|message)")


@dataclass(frozen=True)
class Mutant:
    """Other ``text`` for one ``line``. See ``SingleEdit`` for the fields that they share."""

    line: int
    text: str
    lines: range
    description: str
    on_import: bool
    # Edits like this one often change nothing, such as a swap of the arguments of `max`.
    needs_proof: bool


def mutants(code: str, new_lines: Set[int], vocabulary: Vocabulary) -> Iterator[Mutant]:
    """Yield the mutants of a module's new lines, the most natural first.

    Messages, logging and assertions are left alone: tests are not expected to pin those down.
    """
    parsed = ParsedCode(code)
    remarks = {id(inner) for node in _remarks(parsed.tree) for inner in ast.walk(node)}
    sites = [
        site
        for site in sites_of(parsed)
        if id(site.node) not in remarks and not new_lines.isdisjoint(site.lines)
    ]
    # A fix would try the project's own exceptions. Those may be subclasses, which tests accept.
    ranked = mutations([site for site in sites if not _names_exception(site)], vocabulary)
    ranked += [entry for site in sites for entry in _further_changes(site)]
    seen = set()
    for rank, change in sorted(ranked, key=lambda entry: entry[0]):
        if rank > _LAST_RANK:
            break
        edited = None if _invents_an_order(change) else _edited_line(change, parsed)
        if edited and edited[0] in new_lines and edited not in seen:
            seen.add(edited)
            site, description = change.site, change.describe(briefly=True)
            needs_proof = rank > 0 or _is_often_equivalent(site)
            yield Mutant(*edited, site.lines, description, site.on_import, needs_proof)


def _invents_an_order(change: Change) -> bool:
    """Return True for ``==`` to ``<=`` and its like. Nobody tests a name with a "smaller" one."""
    start, end, new = change.replacements[0]
    return change.site.code.text[start:end] in ("==", "!=") and new not in ("==", "!=")


def _edited_line(change: Change, code: ParsedCode) -> tuple[int, str] | None:
    """Return the number and the new text of the line, if just one changes and still parses."""
    lines = change.apply().split("\n")
    if len(lines) != len(code.lines):
        return None
    changed = [row for row, line in enumerate(lines) if line != code.lines[row]]
    if len(changed) != 1:
        return None
    row = changed[0]
    # Parsing the whole file for each edit would take longer than testing it.
    statement = next(node for node in code.tree.body if code.last_row(node) >= row)
    text = "\n".join(lines[code.first_row(statement) : code.last_row(statement) + 1])
    return (row + 1, lines[row]) if is_python(text) else None


def _remarks(tree: ast.Module) -> Iterator[ast.AST]:
    """Yield the nodes that only tell people something."""
    for node in ast.walk(tree):
        match node:
            case ast.Assert():
                yield node
            case ast.Raise(exc=ast.Call(args=arguments, keywords=keywords)):
                # A number may be a status code, which callers act on.
                values = [*arguments, *(keyword.value for keyword in keywords)]
                yield from (value for value in values if not isinstance(value, ast.Constant))
            case ast.Assign([ast.Name(name)], ast.JoinedStr()) if _MESSAGE.fullmatch(name):
                yield node
            case ast.stmt() if _only_logs(node):
                yield node


def _only_logs(node: ast.stmt) -> bool:
    match node:
        case ast.If(_, body, orelse):
            return all(map(_only_logs, [*body, *orelse]))
        case ast.Expr(ast.Call(ast.Name("print"), _, keywords)):
            return any("stderr" in chain_of(keyword.value) for keyword in keywords)
        case ast.Expr(ast.Call(ast.Attribute(owner, method))) if method in _LOG_METHODS:
            name = last_name(owner)
            return name == "getLogger" or bool(_LOGGER.fullmatch(name))
    return False


def _names_exception(site: Site) -> bool:
    is_caught = isinstance(site.parent, ast.ExceptHandler) and site.parent.type is site.node
    return is_caught or isinstance(site.node, ast.Raise)


def _further_changes(site: Site) -> Iterator[tuple[int, Change]]:
    """Yield, with their ranks, the changes that would hardly fix a bug but do test a test."""
    match site.node:
        case ast.Raise(exc=ast.Call(func=named) | (ast.Name() as named)):
            yield 0, site.replaced("RuntimeError", named)
        case ast.Constant(int(number) | float(number)) if not isinstance(number, bool):
            # An argument may be a timeout or the size of a batch, where one more does no harm.
            is_argument = isinstance(site.parent, ast.Call | ast.keyword)
            yield int(is_argument), site.replaced(f"{round(number + 1, 9)}")


def _is_often_equivalent(site: Site) -> bool:
    """Return True for ``break``, and for a comparison that picks one of its own operands.

    Where the operands of ``a if a < b else b`` are equal, either branch gives the same.
    """
    node, parent = site.node, site.parent
    if isinstance(node, ast.Break):
        return True
    if not (isinstance(node, ast.Compare) and isinstance(parent, ast.If | ast.IfExp)):
        return False
    if not isinstance(node.ops[0], ast.Lt | ast.LtE | ast.Gt | ast.GtE):
        return False
    if isinstance(parent, ast.IfExp):
        picked = [parent.body, parent.orelse]
    else:
        steps = (each for each in parent.body if isinstance(each, ast.Assign | ast.Return))
        picked = [each.value for each in steps if each.value]
    operands = {ast.unparse(each) for each in (node.left, *node.comparators)}
    return any(ast.unparse(each) in operands for each in picked)
