"""Reads a reply that has only a few lines from the inside of a function."""

import ast
import re
from collections.abc import Sequence

from pytest_execugraph.editing.fixes.alignment import align_lines, line_likeness
from pytest_execugraph.editing.fixes.elisions import is_paired
from pytest_execugraph.editing.fixes.logical_lines import logical_lines
from pytest_execugraph.replies.fences import Block
from pytest_execugraph.source import syntax
from pytest_execugraph.source.scopes import bound, contains
from pytest_execugraph.source.target_module import TargetModule
from pytest_execugraph.source.text.indentation import UNIT, indent_of, reindent
from pytest_execugraph.source.text.snippets import ParsedCode, Snippet

# The functions that share the most words with the lines are compared with them line by line.
_FUNCTIONS_COMPARED = 5


def as_function(block: Block, modules: Sequence[TargetModule]) -> Block | None:
    """Return lines under the header of the function that they are from, between two ``...``."""
    if not (fragment := _parsed(block.text)):
        return None
    lines = logical_lines(fragment)[1:-1]
    words = set(re.findall(r"\w+", fragment.text))
    leaves = contains(fragment.tree.body, ast.Return, ast.Raise, ast.Yield)
    functions = []
    for module in modules:
        for name, node in module.all_definitions:
            if isinstance(node, syntax.FunctionNode):
                variables = bound(node.body).union(syntax.parameter_names(node))
                if leaves or words & variables - module.names.keys():
                    shared = words.intersection(re.findall(r"\w+", module.code.source(node)))
                    functions.append((len(shared), name in module.target_names, module, name, node))
    best, found = 0.0, None
    functions.sort(key=lambda each: each[:2], reverse=True)
    for *_, module, name, node in functions[:_FUNCTIONS_COMPARED]:
        own = logical_lines(ParsedCode(Snippet(module.code, node).text))[1:-1]
        pairs = filter(is_paired, align_lines(own, lines))
        if (score := sum(line_likeness(step.old[0], step.new[0]) for step in pairs)) > best:
            best, found = score, (module, name, node)
    if not found:
        return None
    module, name, node = found
    body = reindent(f"...\n{fragment.text}\n...", UNIT)
    text = f"{module.code.header(node)}\n{body}"
    if name.rpartition(".")[0] in module.classes:
        text = f"class {name.split('.')[-2]}:\n{reindent(text, UNIT)}"
    return Block(f"# module: {module.file.name}\n{text}")


def _parsed(text: str) -> ParsedCode | None:
    """Parse lines at any indentation, the last of which may be a header without its block."""
    rows = text.strip("\n").rstrip().split("\n")
    margin = indent_of(rows[0])
    rows = [row.removeprefix(margin) for row in rows]
    for ending in ("", f"\n{indent_of(rows[-1])}{UNIT}..."):
        if syntax.is_python(code := "\n".join(rows) + ending):
            return ParsedCode(code)
    return None
