"""HumanEval: a prompt that ends in a docstring, and a ``check`` function."""

import ast
import textwrap
from dataclasses import replace

from pytest_execugraph.experiments.importers import syntax
from pytest_execugraph.experiments.importers.records import BadRecordError, DatasetRecord
from pytest_execugraph.experiments.importers.task import Task, module_name
from pytest_execugraph.source.scopes import bound
from pytest_execugraph.source.text.encoding import unix_newlines

_SEED_FIXTURE = "@pytest.fixture(autouse=True)\ndef same_cases_in_every_run():\n    random.seed(0)"


def convert(record: DatasetRecord) -> Task:
    """Return the task for a HumanEval record."""
    return with_check(without_tests(record), record)


def without_tests(record: DatasetRecord) -> Task:
    """Return a task with only the record's stub and reference."""
    module = module_name("humaneval", record, "task_id")
    entry = syntax.identifier(record.text("entry_point"), "entry_point")
    prompt = unix_newlines(record.text("prompt"))
    solution = unix_newlines(record.text("canonical_solution", ""))
    reference = f"{prompt.rstrip()}\n{solution}" if solution.strip() else None
    stub = stub_of(prompt, entry, "prompt")
    if reference:
        syntax.parse(reference, "canonical_solution")
    return Task(module, entry, stub, reference)


def with_check(task: Task, record: DatasetRecord) -> Task:
    """Add the tests that the record's ``check(candidate)`` function makes."""
    tree = syntax.parse(record.text("test"), "test")
    check = _find_function(tree.body, "check")
    if check is None or len(check.args.args) != 1:
        raise BadRecordError("'test' does not define check(candidate)")
    others = [node for node in tree.body if node is not check and not _is_boilerplate(node)]
    own_names = bound([*check.body, *others])
    shadowed = task.target in own_names
    line, spelling = syntax.import_for_test(task.module, task.target, shadowed=shadowed)
    imports, spellings = [line], {check.args.args[0].arg: spelling}
    # The benchmark runs its tests in the solution's namespace, and some rely on that.
    offered = bound(syntax.parse(task.stub, "prompt").body)
    for name in sorted(syntax.names_read([check, *others]) & offered - own_names):
        line, spellings[name] = syntax.import_for_test(task.module, name)
        imports.append(line)
    syntax.rename([check, *others], spellings)
    tests = tuple(syntax.body_source(test) for test in _split_into_tests(check.body))
    if not tests:
        raise BadRecordError("the check function in 'test' checks nothing")
    definitions = [ast.unparse(node) for node in others]
    if _uses_random(tree):
        imports += ["import pytest", "import random"]
        definitions.append(_SEED_FIXTURE)
    return replace(task, imports=tuple(imports), definitions=tuple(definitions), tests=tests)


def _find_function(body: list[ast.stmt], name: str) -> ast.FunctionDef | None:
    """Return the last function of that name, which is the one that Python would keep."""
    found = [node for node in body if isinstance(node, ast.FunctionDef) and node.name == name]
    return found[-1] if found else None


def stub_of(prompt: str, entry: str, field: str) -> str:
    """Return the prompt with ``raise NotImplementedError`` as the body of its last function."""
    prompt = prompt.strip("\n").rstrip()
    if prompt.endswith(":"):
        prompt += '\n    """Not described."""'
    body = syntax.parse(prompt, field).body
    function = _find_function(body, entry)
    if function is None or function is not body[-1]:
        raise BadRecordError(f"{field!r} does not end with the function {entry}")
    lines = prompt.split("\n")
    first = function.body[0]
    indent = lines[first.lineno - 1][: first.col_offset]
    imports = [node for node in function.body if isinstance(node, ast.Import | ast.ImportFrom)]
    if indent.strip() or not all(node in imports or _does_nothing(node) for node in function.body):
        raise BadRecordError(f"in {field!r}, {entry} already has a body")
    # With an import in it, the function would be no stub and its description no docstring.
    for node in reversed(imports):
        del lines[node.lineno - 1 : node.end_lineno]
    head = [syntax.body_source(imports), "", ""] if imports else []
    return "\n".join([*head, *lines, textwrap.indent("raise NotImplementedError\n", indent)])


def _does_nothing(node: ast.stmt) -> bool:
    """Return True for the likes of ``pass``, a docstring and ``assert True``."""
    if isinstance(node, ast.Assert):
        return isinstance(node.test, ast.Constant) and bool(node.test.value)
    if isinstance(node, ast.Expr):
        return isinstance(node.value, ast.Constant | ast.Name)
    return isinstance(node, ast.Pass)


def _is_boilerplate(node: ast.stmt) -> bool:
    """Return True for a statement beside ``check`` that a test file has no use for."""
    calls_check = isinstance(node, ast.Expr) and "check" in syntax.names_read([node])
    return calls_check or _does_nothing(node) or bound([node]) == {"METADATA"}


def _split_into_tests(body: list[ast.stmt]) -> list[list[ast.stmt]]:
    """Return a test for each assertion that stands alone, and one for all the rest, in order."""
    local = bound(body)
    body = [node for node in body if not _does_nothing(node)]
    alone: list[list[ast.stmt]] = []
    rest: list[ast.stmt] = []
    for node in body:
        if isinstance(node, ast.Assert):
            node.msg = None  # pytest shows the values, which say more than "Error".
        if isinstance(node, ast.Assert) and not syntax.names_read([node]) & local:
            alone.append([node])
        else:
            rest.append(node)
    if any(isinstance(node, ast.Expr | ast.Return) for node in rest):
        # A bare call is there for its effect, which any later assertion may need.
        return [body]
    rest_checks = any(isinstance(n, ast.Assert | ast.Call) for s in rest for n in ast.walk(s))
    return [*alone, rest] if rest_checks else alone


def _uses_random(tree: ast.Module) -> bool:
    for node in ast.walk(tree):
        match node:
            case ast.alias("random") | ast.ImportFrom("random") | ast.Name("random"):
                return True
    return False
