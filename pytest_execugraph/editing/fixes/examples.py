"""Tells a reply's tests and sample calls from the statements that set a module up."""

import ast
import re
from collections.abc import Container

from pytest_execugraph.source import syntax
from pytest_execugraph.source.scopes import bound, contains, own_scope, used_eagerly
from pytest_execugraph.source.target_module import TargetModule

_CONSOLE = {"print", "pprint", "input", "exit", "quit"}
_STARTS_A_PROGRAM = {"main", "run", "testmod", "mainloop", "serve_forever", "run_forever"}
_TEST_NAME = re.compile(r"test(?:_|$)|Test(?:[A-Z]|$)")


def is_test_or_demo(node: ast.stmt) -> bool:
    """Return True for a statement that never goes into a module, whatever else the reply has."""
    if isinstance(node, syntax.DefinitionNode):
        bases = map(syntax.last_name, getattr(node, "bases", ()))
        is_for_pytest = any("pytest.mark." in ast.unparse(each) for each in node.decorator_list)
        is_for_pytest |= "fixture" in syntax.decorator_names(node)
        is_case = any(base.endswith("TestCase") for base in bases)
        return is_for_pytest or is_case or bool(_TEST_NAME.match(node.name))
    if syntax.is_main_guard(node) or used_eagerly([node]) & _CONSOLE:
        return True
    if isinstance(node, ast.Expr):
        is_call = isinstance(node.value, ast.Call)
        return not is_call or syntax.last_name(node.value) in _STARTS_A_PROGRAM
    is_filler = isinstance(node, ast.Pass | ast.Delete | ast.Global | ast.Break | ast.Continue)
    return is_filler or contains([node], ast.Assert, ast.Return, ast.Yield, ast.Await)


def subjects(node: ast.stmt) -> set[str]:
    """Return the names whose values a statement changes in place, or calls for an effect."""
    found = set()
    for each in own_scope([node]):
        match each:
            case ast.Expr(ast.Call() as call):
                found.add(syntax.root_name(call))
            case ast.Attribute(ctx=ast.Store()) | ast.Subscript(ctx=ast.Store()):
                found.add(syntax.root_name(each))
            case ast.AugAssign(target):
                found.add(syntax.root_name(target))
    return found - {""}


def sets_up(node: ast.stmt, module: TargetModule, new_names: Container[str]) -> bool:
    """Return True if a statement that defines nothing belongs in a module.

    ``new_names`` are those that the module gains from the reply.
    """
    if not (isinstance(node, ast.Expr) and isinstance(node.value, ast.Call)):
        return any(name in module.names or name in new_names for name in subjects(node))
    call = node.value
    root = syntax.root_name(call)
    for other in module.body:
        match other:
            case ast.Expr(ast.Call(function)) if ast.dump(function) == ast.dump(call.func):
                return True
    # As in `app.include_router(...)`, where `app` is the module's own object.
    is_variable = any(isinstance(each, syntax.AssignmentNode) for each in module.definitions(root))
    if isinstance(call.func, ast.Attribute) and (is_variable or root in new_names):
        return True
    # As in `register("csv", export_csv)`, which hands a definition over.
    for argument in [*call.args, *(keyword.value for keyword in call.keywords)]:
        if isinstance(argument, ast.Name):
            own = module.definitions(argument.id)
            is_definition = any(isinstance(each, syntax.DefinitionNode) for each in own)
            if is_definition or argument.id in new_names or argument.id in module.imports:
                return root not in module.target_names
    return False


def is_setting(node: ast.stmt, demonstrated: Container[str], functions: Container[str]) -> bool:
    """Return True if an assignment that no code reads may still be meant for the module.

    ``demonstrated`` are the names that the reply's sample calls read, and ``functions`` those of
    the modules' own definitions.
    """
    calls = [each for each in own_scope([node]) if isinstance(each, ast.Call)]
    tries_code = any(syntax.root_name(call) in functions for call in calls)
    for name in bound([node]) if isinstance(node, syntax.AssignmentNode) else ():
        if name.isupper() or not (tries_code or name in demonstrated):
            return True
    return False
