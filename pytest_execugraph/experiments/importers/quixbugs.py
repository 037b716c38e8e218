"""QuixBugs: a checkout of programs that each have one faulty line, read into tasks."""

import ast
import copy
import json
from collections.abc import Iterator
from importlib.util import decode_source
from pathlib import Path
from typing import Any

from pytest_execugraph.base.errors import UsageError
from pytest_execugraph.experiments.importers import syntax
from pytest_execugraph.experiments.importers.records import BadRecordError
from pytest_execugraph.experiments.importers.suite_files.judge_quixbugs import GRAPH_INPUTS
from pytest_execugraph.experiments.importers.task import Task

KIND = "quixbugs"
_BUGGY, _CORRECT, _TESTS = "python_programs", "correct_python_programs", "python_testcases"
_CASES = "json_testcases"
_JUDGE = "judge_quixbugs"
# The variables of a test that QuixBugs runs on each JSON case.
_ARGUMENTS, _EXPECTED = "input_data", "expected"
# QuixBugs runs these cases too, but their references are exponential, and take seconds when traced.
_TOO_SLOW = (["rosettacode", "raisethysword"], ["thisisatest", "testing123testing"])

# The arguments of a call, and its result.
Case = tuple[list[Any], Any]


def read_tasks(checkout: Path) -> list[Task]:
    """Return a task for each program that has tests, or raise UsageError."""
    for folder in (_BUGGY, _CORRECT, _TESTS):
        if not (checkout / folder).is_dir():
            raise UsageError(
                f"{checkout} is not a checkout of QuixBugs: it has no folder {folder}. "
                "Give the folder of a clone of https://github.com/jkoppel/QuixBugs."
            )
    tasks = []
    for path in sorted((checkout / _TESTS).glob("test_*.py")):
        try:
            tasks.append(_task(checkout, path.stem.removeprefix("test_")))
        except (BadRecordError, RecursionError) as error:
            raise UsageError(
                f"{checkout}: {error}. Mend that, or remove {_TESTS}/{path.name}."
            ) from None
    return tasks


def _task(checkout: Path, name: str) -> Task:
    module = f"{KIND}_{syntax.identifier(name, 'program')}"
    buggy, description = _program(checkout, _BUGGY, name)
    # The string after a correct program is no description: it holds other solutions.
    correct, _ = _program(checkout, _CORRECT, name)
    imports = [f"from {module} import {name}"]
    test_file = f"{_TESTS}/test_{name}.py"
    tree = syntax.parse(_read(checkout, test_file), test_file)

    cases: list[Case] = []
    definitions = []
    if "load_json_testcases" in syntax.names_read([tree]):
        cases = _quick_cases(checkout, name, tree)
        # The shortest come first, since a prompt has room for few.
        tests = sorted(_case_tests(tree, cases, test_file), key=len)
    else:
        tests = list(_written_tests(tree))
        if "Node" in syntax.names_read([tree]):
            # In a module of its own, the class would be a suspect of every graph program.
            definitions.append(_read(checkout, f"{_TESTS}/node.py").strip())
    if not tests:
        raise BadRecordError(f"{test_file} has no test")
    if any("pytest." in test for test in tests):
        imports.append("import pytest")

    has_holdout = bool(cases) or name in GRAPH_INPUTS
    # Imported in the holdout alone, the judge is no part of what the visible tests use.
    holdout = f"from {_JUDGE} import check\n\ncheck({name}, {module!r})"
    data = {"name": name, "reference": correct, "inputs": [arguments for arguments, _ in cases]}
    return Task(
        module,
        name,
        _with_docstring(buggy, name, description),
        _with_docstring(correct, name, description),
        imports=tuple(imports),
        definitions=tuple(definitions),
        tests=tuple(tests),
        holdout=holdout if has_holdout else None,
        judge=_JUDGE if has_holdout else None,
        cases=json.dumps(data) + "\n" if has_holdout else None,
    )


def _read(checkout: Path, file: str) -> str:
    try:
        return decode_source((checkout / file).read_bytes())
    except OSError as error:
        raise BadRecordError(f"cannot read {file}: {error.strerror}") from None
    except (SyntaxError, ValueError):
        raise BadRecordError(f"{file} is not text in UTF-8") from None


def _program(checkout: Path, folder: str, name: str) -> tuple[str, str]:
    """Return a program's code, and the text of the string that follows it."""
    file = f"{folder}/{name}.py"
    source = _read(checkout, file)
    tree = syntax.parse(source, file)
    if not _function(tree, name):
        raise BadRecordError(f"{file} has no function {name} with a body on lines of its own")
    strings: list[str] = []
    while (text := _string(tree.body[-1])) is not None:
        strings.insert(0, text)
        tree.body.pop()
    code = "\n".join(source.split("\n")[: tree.body[-1].end_lineno])
    return code.strip() + "\n", "\n".join(strings)


def _function(tree: ast.Module, name: str) -> ast.FunctionDef | None:
    for node in tree.body:
        if isinstance(node, ast.FunctionDef) and node.name == name:
            return node if node.body[0].lineno > node.lineno else None
    return None


def _string(statement: ast.stmt) -> str | None:
    match statement:
        case ast.Expr(ast.Constant(str(text))):
            return text
    return None


def _with_docstring(code: str, name: str, description: str) -> str:
    """Return a program whose function has the description as its docstring."""
    function = _function(syntax.parse(code, name), name)
    if not function or not description.strip():
        return code
    lines = code.split("\n")
    first = function.body[0]
    indent = lines[first.lineno - 1][: first.col_offset]
    # Go back over blank lines and comments, to just below the signature.
    position = first.lineno - 1
    while lines[position - 1].strip()[:1] in ("", "#"):
        position -= 1
    paragraphs = [part for part in description.split("\n\n") if part.strip()]
    text = "\n\n".join(part.strip("\n") for part in paragraphs)
    lines.insert(position, indent + syntax.docstring(text, indent))
    return "\n".join(lines)


def _quick_cases(checkout: Path, name: str, tree: ast.Module) -> list[Case]:
    """Return a program's JSON cases, but for the slow ones, such as those that its test skips."""
    skipped = list(map(repr, _TOO_SLOW))
    for node in ast.walk(tree):
        match node:
            case ast.Compare(ast.Name(variable), [ast.Eq()], [value]) if variable == _ARGUMENTS:
                skipped.append(ast.unparse(value))
    # JSON has no tuples. A test file that needs them converts the items of each result.
    needs_tuples = "tuple" in syntax.names_read([tree])

    file = f"{_CASES}/{name}.json"
    cases = []
    for number, line in enumerate(_read(checkout, file).split("\n"), start=1):
        if not line.strip():
            continue
        try:
            arguments, result = json.loads(line)
            result = [tuple(item) for item in result] if needs_tuples else result
        except (ValueError, TypeError):
            arguments = None
        if not isinstance(arguments, list):
            raise BadRecordError(f"{file}, line {number}, is not [[ARGUMENTS], RESULT] in JSON")
        if repr(arguments) not in skipped:
            cases.append((arguments, result))
    return cases


def _case_tests(tree: ast.Module, cases: list[Case], file: str) -> Iterator[str]:
    """Yield the test file's assertion once for each case, with the case's values written out."""
    assertions = [node for node in ast.walk(tree) if isinstance(node, ast.Assert)]
    if len(assertions) != 1 or not syntax.names_read(assertions) >= {_ARGUMENTS, _EXPECTED}:
        raise BadRecordError(f"{file} must have one assertion, on {_ARGUMENTS} and {_EXPECTED}")
    for arguments, result in cases:
        assertion = copy.deepcopy(assertions[0])
        yield ast.unparse(_CaseWriter(arguments, result).visit(assertion))


class _CaseWriter(ast.NodeTransformer):
    """Puts a case's values in the place of the variables that stand for them."""

    def __init__(self, arguments: list[Any], result: Any) -> None:
        self._arguments = [_literal(argument) for argument in arguments]
        self._values = {_ARGUMENTS: _literal(arguments), _EXPECTED: _literal(result)}
        for index in range(-len(arguments), len(arguments)):
            self._values[f"{_ARGUMENTS}[{index}]"] = self._arguments[index]

    def visit(self, node: ast.AST) -> Any:
        source = ast.unparse(node)
        if source == f"*{_ARGUMENTS}":
            return self._arguments
        return self._values.get(source) or self.generic_visit(node)


def _literal(value: Any) -> ast.expr:
    return ast.parse(repr(value), mode="eval").body


def _written_tests(tree: ast.Module) -> Iterator[str]:
    """Yield the body of each test in a file that builds its own inputs.

    Some tests change the module's nodes, so each gets its own and they pass in any order.
    """
    shared = [node for node in tree.body if isinstance(node, ast.Assign)]
    names = {ast.unparse(target) for node in shared for target in node.targets}
    for function in tree.body:
        if not (isinstance(function, ast.FunctionDef) and function.name.startswith("test")):
            continue
        body = [node for node in function.body if _string(node) is None]
        setup = shared if names & syntax.names_read(body) else []
        yield syntax.body_source([*setup, *body])
