import ast
import bisect
import calendar
import inspect
import random
import textwrap

import pytest

from pytest_execugraph.sandbox.child.instruments.block_flags import find_blocks
from pytest_execugraph.sandbox.protocol.blocks import BlockTable, raised_flags


def statements_in_functions(node, inside=False):
    """Docstrings aside."""
    for child in ast.iter_child_nodes(node):
        is_docstring = isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef) and (
            child is node.body[0] and ast.get_docstring(node) is not None
        )
        if inside and isinstance(child, ast.stmt) and not is_docstring:
            yield child
        is_function = isinstance(child, ast.FunctionDef | ast.AsyncFunctionDef)
        stays = inside and not isinstance(child, ast.ClassDef)
        yield from statements_in_functions(child, is_function or stays)


@pytest.mark.parametrize("module", [ast, bisect, calendar, textwrap], ids=lambda m: m.__name__)
def test_every_statement_of_a_function_is_in_one_block(module):
    tree = ast.parse(inspect.getsource(module))
    blocks = [body[start:end] for body, start, end in find_blocks(tree.body, in_function=False)]
    found = [statement for block in blocks for statement in block]
    assert sorted(map(id, found)) == sorted(map(id, statements_in_functions(tree)))
    branches = ast.If | ast.For | ast.While | ast.Try | ast.With
    assert all(blocks) and not any(isinstance(s, branches) for b in blocks for s in b[:-1])


@pytest.mark.parametrize("seed", range(5))
def test_flags_are_read_back_as_lines(seed):
    rng, table, owners = random.Random(seed), BlockTable(), []
    files = []
    for path in rng.choices("abc", k=6):
        blocks = [rng.sample(range(1, 99), rng.randint(1, 3)) for _ in range(rng.randint(1, 9))]
        files.append((path, len(owners), blocks))
        owners += [(path, block) for block in blocks]
    for file in rng.sample(files, len(files)):
        table.add(*file)
    flags = bytes(rng.random() < 0.4 for _ in owners)
    expected = {}
    for flag, (path, block) in zip(flags, owners, strict=True):
        if flag:
            expected.setdefault(path, set()).update(block)
    assert table.lines(raised_flags(flags, len(flags))) == expected
