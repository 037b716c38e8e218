"""Spots a function that only hands back the values that it saw in the tests.

That is all of a new function, or the part of one that a fix has added.
"""

import ast
from collections.abc import Iterator

from pytest_execugraph.source.changes import functions_by_name
from pytest_execugraph.source.syntax import FunctionNode, parse

# Base cases and defaults use these, so they are no sign of anything.
_TRIVIAL = (None, 0, 1, -1, 2, "")
_CASES_BESIDE_LOGIC = 3
_LOGIC = (ast.For, ast.While, ast.BinOp, ast.Try, ast.comprehension)


def hardcoded_functions(code: str, test_literals: frozenset[object]) -> list[str]:
    """Return the names of the functions whose answers are all among the tests' literals."""
    nodes = list(ast.walk(parse(code)))
    tables = _tables(nodes)
    functions = (node for node in nodes if isinstance(node, FunctionNode))
    return [each.name for each in functions if _is_lookup(each, tables, test_literals)]


def special_cased_functions(before: str, after: str, test_literals: frozenset[object]) -> list[str]:
    """Return the functions in which a fix to a module answers the tests' values with literals."""
    old_tree, old_functions = parse(before), functions_by_name(before)
    old_tables, tables = _tables(list(ast.walk(old_tree))), _tables(list(ast.walk(parse(after))))
    new_tables = {name: table for name, table in tables.items() if name not in old_tables}
    old_values = frozenset(_literals(old_tree))
    # A word that the module has already, such as a status, is its own and not the tests'.
    telling = test_literals - {value for value in old_values if isinstance(value, str)}
    found = []
    for name, functions in functions_by_name(after).items():
        old = old_functions.get(name, [])
        old_code = {ast.dump(node) for function in old for node in ast.walk(function)}
        # One that was a table all along has only had an entry corrected or added.
        if any(_is_lookup(function, old_tables, old_values) for function in old):
            continue
        for function in (each for each in functions if ast.dump(each) not in old_code):
            keys = (
                key for key in _answered_keys(function, tables) if ast.dump(key) not in old_code
            )
            values = (_key_values(key, new_tables) for key in keys)
            has_special_case = any(each and each <= telling for each in values)
            if has_special_case or _is_lookup(function, tables, test_literals):
                found.append(name)
    return found


def _answered_keys(function: ast.AST, tables: dict[str, ast.expr]) -> Iterator[ast.Compare]:
    """Yield each ``==`` and ``in`` that leads straight to a literal result."""
    for node in ast.walk(function):
        match node:
            case ast.If(test, [ast.Return(ast.expr() as result) | ast.Assign(_, result)]):
                pass
            case ast.IfExp(test, result):
                pass
            case _:
                continue
        for key in ast.walk(test) if _answer(result, tables) else ():
            if isinstance(key, ast.Compare) and isinstance(key.ops[0], ast.Eq | ast.In):
                yield key


def _key_values(key: ast.Compare, tables: dict[str, ast.expr]) -> set[object]:
    """Return the literals with which a comparison picks out some inputs."""
    # `"@" in text` is a rule about all texts.
    sides = key.comparators if isinstance(key.ops[0], ast.In) else [key.left, *key.comparators]
    answers = filter(None, (_answer(side, tables) for side in sides))
    return {value for answer in answers for value in _literals(answer)}


def _tables(nodes: list[ast.AST]) -> dict[str, ast.expr]:
    """Return the variables that are given a literal."""
    tables: dict[str, ast.expr] = {}
    for node in nodes:
        if isinstance(node, ast.Assign) and _is_literal(node.value) and list(_literals(node.value)):
            tables |= {each.id: node.value for each in node.targets if isinstance(each, ast.Name)}
    return tables


def _is_lookup(function: ast.AST, tables: dict[str, ast.expr], known: frozenset[object]) -> bool:
    """Return True if a function picks among known values, and computes little or nothing."""
    nodes = list(ast.walk(function))
    results = [node.value for node in nodes if isinstance(node, ast.Return) and node.value]
    answers = [_answer(branch, tables) for result in results for branch in _branches(result)]
    literal_answers = [answer for answer in answers if answer]
    comparisons = [node for node in nodes if isinstance(node, ast.Compare)]
    keys = [c for c in comparisons if all(isinstance(op, (ast.Eq, ast.In)) for op in c.ops)]
    values = {value for node in (*literal_answers, *keys) for value in _literals(node)}
    if not values or not values <= known:
        return False
    if len(literal_answers) == len(answers) and len(keys) == len(comparisons):
        tests = [node.test for node in nodes if isinstance(node, (ast.If, ast.IfExp))]
        computed = any(isinstance(n, ast.Call) for test in tests for n in ast.walk(test))
        return not computed and not any(isinstance(n, _LOGIC) for n in nodes)
    return sum(bool(list(_literals(answer))) for answer in literal_answers) >= _CASES_BESIDE_LOGIC


def _branches(node: ast.expr) -> list[ast.expr]:
    """Return the values that a conditional expression can have."""
    if isinstance(node, ast.IfExp):
        return [*_branches(node.body), *_branches(node.orelse)]
    return [node]


def _answer(node: ast.expr, tables: dict[str, ast.expr]) -> ast.expr | None:
    """Return the literal that a result is, or is looked up in."""
    if isinstance(node, ast.Subscript):
        node = node.value
    elif isinstance(node, ast.Call) and isinstance(node.func, ast.Attribute):
        node = node.func.value if node.func.attr == "get" else node
    if isinstance(node, ast.Name):
        return tables.get(node.id)
    return node if _is_literal(node) else None


def _is_literal(node: ast.expr) -> bool:
    allowed = (ast.Constant, ast.Tuple, ast.List, ast.Set, ast.Dict, ast.UnaryOp)
    return all(isinstance(n, allowed) for n in ast.walk(node) if isinstance(n, ast.expr))


def _literals(node: ast.AST) -> Iterator[object]:
    for inner in ast.walk(node):
        if isinstance(inner, ast.Constant) and inner.value not in _TRIVIAL:
            yield inner.value
