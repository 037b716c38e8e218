"""Whether the code that a model has written so far is owed anything more."""

import ast
import builtins
from functools import lru_cache

from pytest_execugraph.editing.names import bound, used
from pytest_execugraph.editing.syntax import Function, parse


@lru_cache(maxsize=32)
def is_finished(text: str) -> bool:
    """It ends with a function that returns on every path, and defines every name that it reads."""
    try:
        body = parse(text).body
        closed = any(isinstance(last, Function) and _leaves(last.body) for last in body[-1:])
        return closed and not used(body) - bound(body) - set(dir(builtins))
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return False


def _leaves(body: list[ast.stmt]) -> bool:
    last = body[-1] if body else None
    if isinstance(last, ast.If):
        return _leaves(last.body) and _leaves(last.orelse)
    return isinstance(last, ast.Return | ast.Raise)
