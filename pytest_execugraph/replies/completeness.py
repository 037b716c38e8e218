"""Whether the code that a model has written so far still needs a helper."""

import ast
from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache

from pytest_execugraph.base.errors import UnusableReplyError
from pytest_execugraph.base.problem import Module
from pytest_execugraph.replies.entities import without_entities
from pytest_execugraph.source.scopes import bound, stored_attributes, used
from pytest_execugraph.source.stdlib import BUILTINS, guess_imports
from pytest_execugraph.source.syntax import FunctionNode, parse
from pytest_execugraph.source.target_module import TargetModule, read_module


@lru_cache(maxsize=32)
def is_finished(text: str) -> bool:
    """Return True if code ends in a function that always returns, and reads no undefined name."""
    try:
        body = parse(without_entities(text)).body
        functions = (last for last in body[-1:] if isinstance(last, FunctionNode))
        returns = any(always_returns(function.body) for function in functions)
        return returns and not used(body) - bound(body) - BUILTINS
    except (SyntaxError, RecursionError, MemoryError):
        return False


@lru_cache(maxsize=32)
def undefined_names(text: str) -> frozenset[str]:
    """Return the names that the code reads but does not define, or none if it does not parse.

    A method that is called on ``self`` or ``cls`` is spelled ``.name``. A name from the standard
    library is left out, since its import is added for the model.
    """
    try:
        tree = parse(without_entities(text))
    except SyntaxError:
        return frozenset()
    attributes = defaultdict(set)
    methods = set()
    for node in ast.walk(tree):
        match node:
            case ast.Call(func=ast.Attribute(value=ast.Name(id="self" | "cls"), attr=method)):
                methods.add(f".{method}")
            case ast.Attribute(value=ast.Name(id=name), attr=attribute):
                attributes[name].add(attribute)
    unknown = used(tree.body) - bound(tree.body) - BUILTINS
    names = {name for name in unknown if not guess_imports(name, attributes[name])}
    return frozenset(names | (methods - _members(tree)))


def names_in(modules: Sequence[Module]) -> frozenset[str]:
    """Return what the user's modules define already, spelled as by ``undefined_names``.

    A stub that is no target does not count: a reply that calls it may go on to write it.
    """
    return frozenset[str]().union(*map(_names_in_file, modules))


@lru_cache(maxsize=64)  # Every sample asks.
def _names_in_file(file: Module) -> frozenset[str]:
    try:
        module = read_module(file)
    except UnusableReplyError:  # reported when a reply is put into it
        return frozenset()
    own = module.names.keys() | module.typing_only | _members(module.code.tree)
    enclosing = map(module.enclosing_names, module.outer_functions)
    return frozenset(own - _other_stubs(module)).union(*enclosing)


def _other_stubs(module: TargetModule) -> set[str]:
    """Return the functions and methods that are stubs, and no targets."""
    spelled = {name: name for name in module.names}
    for owner, node in module.classes.items():
        spelled |= {f"{owner}.{name}": f".{name}" for name in bound(node.body)}
    stubs = set()
    for name in spelled.keys() - module.target_names:
        if module.is_stub(name) and isinstance(module.find(name)[0], FunctionNode):
            stubs.add(spelled[name])
    return stubs


def _members(tree: ast.Module) -> set[str]:
    """Return the attributes that any class or assignment defines, each spelled ``.name``."""
    names = stored_attributes(tree)
    for node in ast.walk(tree):
        if isinstance(node, ast.ClassDef):
            names |= bound(node.body)
    return {f".{name}" for name in names}


def always_returns(body: list[ast.stmt]) -> bool:
    """Return True if a block ends in ``return`` or ``raise`` on every branch."""
    last = body[-1] if body else None
    if isinstance(last, ast.If):
        return always_returns(last.body) and always_returns(last.orelse)
    return isinstance(last, ast.Return | ast.Raise)
