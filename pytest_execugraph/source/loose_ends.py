"""Finds what is left dangling when only some hunks of a change are applied.

Tests may pass all the same: a parameter that nothing reads does no harm, and a name that is no
longer defined does none until its line runs.
"""

import ast
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence

from pytest_execugraph.source import scopes, syntax
from pytest_execugraph.source.changes import functions_by_name
from pytest_execugraph.source.syntax import AssignmentNode, FunctionNode, ImportNode

# What is wrong, and the names that say where.
LooseEnd = tuple[str, ...]
# The text of each module, by name.
Texts = Mapping[str, str]


class LooseEnds:
    """Judges the programs between ``before`` and ``after``. What either has itself is excused."""

    def __init__(self, before: Texts, after: Texts) -> None:
        self._old_names = _defined([syntax.parse(text) for text in before.values()])
        self._old_locals = {}
        for module, text in before.items():
            for name, functions in functions_by_name(text).items():
                self._old_locals[module, name] = set().union(*map(_locals, functions))
        self._excused = {*self._find(before), *self._find(after)}

    def within(self, texts: Texts) -> set[LooseEnd]:
        """Return the loose ends of a program. Raise ``SyntaxError`` if it does not parse."""
        return set(self._find(texts)) - self._excused

    def _find(self, texts: Texts) -> Iterator[LooseEnd]:
        trees = {module: syntax.parse(text) for module, text in texts.items()}
        for module, tree in trees.items():
            yield from ((module, *end) for end in _in_module(tree))
            for name, node in syntax.walk_definitions(tree.body):
                if isinstance(node, FunctionNode):
                    known = self._old_locals.get((module, name), set())
                    yield from ((module, name, *end) for end in _in_function(node, known))
        yield from self._between_definitions(list(trees.values()))
        yield from _unfit_calls(list(trees.values()))
        # Like a new variable, a new attribute needs all its assignments, the first above all.
        for name, count in Counter(_attributes_set(list(trees.values()))).items():
            if name not in self._old_names:
                yield "assigned", name, str(count)

    def _between_definitions(self, trees: Sequence[ast.Module]) -> Iterator[LooseEnd]:
        """Yield the members that nothing defines, and the helpers that nothing uses."""
        defined, read, fetched = _defined(trees), set(), set()
        for node in _nodes(trees):
            if isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Load):
                fetched.add(node.attr)
            elif isinstance(node, ast.ImportFrom):
                fetched.update(alias.name for alias in node.names)
            elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load):
                read.add(node.id)
        yield from (("undefined", name) for name in fetched - defined)
        for name in defined - read - fetched:
            # Other modules may well use a public name that was there before.
            if name.startswith("_") or name not in self._old_names:
                yield "unused", name


def _in_module(tree: ast.Module) -> Iterator[LooseEnd]:
    """Yield the imports that a module does not use."""
    statements = list(syntax.walk_statements(tree.body))
    imported = scopes.bound(node for node in statements if isinstance(node, ImportNode))
    yield from (("unused", name) for name in imported - scopes.used(tree.body))


def _in_function(function: FunctionNode, known: set[str]) -> Iterator[LooseEnd]:
    """Yield the parameters and variables that are never read, and how new ones are set."""
    names = [node for node in ast.walk(function) if isinstance(node, ast.Name)]
    read = {node.id for node in names if isinstance(node.ctx, ast.Load)}
    yield from (("unused", name) for name in _locals(function) - read)
    # With fewer assignments than its author gave it, a new variable may be unset on some path.
    assignments = Counter(node.id for node in names if isinstance(node.ctx, ast.Store))
    declarations = (n for n in ast.walk(function) if isinstance(n, ast.Global | ast.Nonlocal))
    outer = {name for node in declarations for name in node.names}
    for name in assignments.keys() - known:
        yield "assigned outside" if name in outer else "assigned", name, str(assignments[name])


def _attributes_set(trees: Sequence[ast.Module]) -> Iterator[str]:
    """Yield an attribute's name for each assignment to it, in a class's body or anywhere else."""
    for node in _nodes(trees):
        if isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Store):
            yield node.attr
        elif isinstance(node, ast.ClassDef):
            yield from scopes.bound(each for each in node.body if isinstance(each, AssignmentNode))


def _unfit_calls(trees: Sequence[ast.Module]) -> Iterator[LooseEnd]:
    """Yield the calls that no function of that name takes."""
    functions = defaultdict(list)
    for tree in trees:
        for name, definition in syntax.walk_definitions(tree.body):
            if isinstance(definition, FunctionNode):
                functions[name.removesuffix(".__init__").rpartition(".")[2]].append(definition)
    for call in (node for node in _nodes(trees) if isinstance(node, ast.Call)):
        called = functions.get(syntax.last_name(call))
        if called and not any(_takes(function, call) for function in called):
            yield "unfit call", ast.unparse(call)


def _takes(function: FunctionNode, call: ast.Call) -> bool:
    """Return False if a call has arguments that the function lacks, or lacks one that it needs."""
    keywords = {keyword.arg for keyword in call.keywords}
    if None in keywords or any(isinstance(each, ast.Starred) for each in call.args):
        return True
    positional = syntax.positional_parameters(function)
    count = len(call.args) + (positional[:1] in (["self"], ["cls"]))
    named = syntax.named_parameters(function)
    if count > len(positional) and not function.args.vararg:
        return False
    if not keywords.issubset(named) and not function.args.kwarg:
        return False
    return set(named) <= {*positional[:count], *keywords, *syntax.parameter_defaults(function)}


def _defined(trees: Sequence[ast.Module]) -> set[str]:
    """Return the names that modules and their classes define, and the attributes that they set."""
    names = set()
    for tree in trees:
        statements = [node for node in tree.body if not isinstance(node, ImportNode)]
        names |= scopes.bound(statements) | scopes.stored_attributes(tree)
    for node in _nodes(trees):
        if isinstance(node, ast.ClassDef):
            names |= scopes.bound(node.body)
    return names


def _locals(function: FunctionNode) -> set[str]:
    return scopes.bound(function.body) | set(syntax.parameter_names(function))


def _nodes(trees: Sequence[ast.Module]) -> Iterator[ast.AST]:
    for tree in trees:
        yield from ast.walk(tree)
