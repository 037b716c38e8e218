"""APPS: a question, with cases for a program that reads stdin or for a function.

A program becomes a stub ``main()``, which each case runs in a new interpreter, unseen by coverage.
A problem with ``fn_name`` becomes a function, or a method of ``Solution``. The reference is the
first solution that is valid Python 3. A row is passed over if it has no cases, unequal numbers of
inputs and outputs, linked nodes as arguments, or an integer of more than 4,300 digits.
"""

import ast
import builtins
import json
import math
import re
import typing
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from typing import Any

from pytest_execugraph.experiments.importers import syntax
from pytest_execugraph.experiments.importers.records import BadRecordError, DatasetRecord
from pytest_execugraph.experiments.importers.task import PassedOverError, Task, module_name
from pytest_execugraph.source.scopes import bound
from pytest_execugraph.source.text.encoding import unix_newlines

DIFFICULTIES = ("introductory", "interview", "competition")

_VISIBLE_CASES = 3
_VISIBLE_CHARACTERS = 400
_AS_PROGRAM = "Read the input from standard input, and print the answer to standard output."
# Solutions rely on imports that the benchmark's own harness makes for them. These include all of
# those but NumPy, which is slow to load and is added only for a solution that uses it.
_PRELUDE = """\
import bisect, collections, fractions, functools, heapq, itertools
import math, random, re, string, sys, time
from collections import ChainMap, Counter, OrderedDict, defaultdict, deque
from functools import lru_cache, reduce
from heapq import *
from itertools import accumulate, combinations, permutations, product
from math import ceil, cos, exp, fabs, floor, gcd, log, log2, sin, sqrt, tan
from typing import Dict, List, Optional, Set, Tuple
"""

# The input and the expected output of each case.
_Cases = list[tuple[Any, Any]]


def difficulty(record: DatasetRecord) -> str:
    return record.text("difficulty", "").strip().lower()


def convert(record: DatasetRecord) -> Task:
    """Return the task for a row of APPS."""
    has_plain_id = "id" in record.fields and "problem_id" not in record.fields
    module = module_name("apps", record, "id" if has_plain_id else "problem_id")
    question = record.description("question")
    if "input_output" not in record.fields:
        raise BadRecordError("'input_output' is missing")
    cases = DatasetRecord(record.line, _json_field(record, "input_output", dict))
    inputs, outputs = cases.items("inputs", []), cases.items("outputs", [])
    if not inputs:
        raise PassedOverError("without test cases")
    if len(inputs) != len(outputs):
        raise PassedOverError("whose inputs and outputs differ in number")
    pairs = list(zip(inputs, outputs, strict=True))
    solutions = _json_field(record, "solutions", list)
    if cases.fields.get("fn_name"):
        name = syntax.identifier(cases.fields["fn_name"], "fn_name")
        starter = record.text("starter_code", "")
        task = _function_task(module, question, name, starter, solutions, pairs)
    else:
        task = _program_task(module, question, solutions, pairs)
    if (level := difficulty(record)) not in DIFFICULTIES:
        return replace(task, judge="judge_apps", note="of unknown difficulty, without a marker")
    return replace(task, judge="judge_apps", marker=level)


def _json_field(record: DatasetRecord, field: str, kind: type[Any]) -> Any:
    """Return a field that holds JSON inside a string, or that someone has decoded already."""
    value = record.fields.get(field)
    if isinstance(value, str):
        try:
            value = json.loads(value) if value.strip() else None
        except (json.JSONDecodeError, RecursionError) as error:
            raise BadRecordError(f"{field!r} is not valid JSON ({error})") from None
        except ValueError:
            raise PassedOverError("with an integer too long for Python to read") from None
    if value is not None and not isinstance(value, kind):
        raise BadRecordError(f"{field!r} must hold a JSON {'list' if kind is list else 'object'}")
    return value or kind()


def _program_task(module: str, question: str, solutions: list[Any], pairs: _Cases) -> Task:
    """Return a task for a program that reads standard input. Its stub is ``main()``."""
    cases = [(_as_text(given), _as_text(expected)) for given, expected in pairs]
    tests = [f"assert same_output(run(main, {given!r}), {wanted!r})" for given, wanted in cases]
    stub = syntax.stub_source("def main() -> None", f"{question}\n\n{_AS_PROGRAM}")
    # Run as it was written: indenting a script would change its strings and its globals.
    main = 'def main():\n    exec(SOLUTION, {"__name__": "__main__"})\n'
    reference = next((_as_constant(code) + main for code, _ in _python_3(solutions)), None)
    imports = (f"from {module} import main", "from judge_apps import run, same_output")
    task = Task(module, "main", stub, reference, imports)
    return _with_cases(task, cases, tests, "check_program(main")


def _as_text(value: object) -> str:
    """Return a program's input or output, which some rows give as a list of lines."""
    lines = value if isinstance(value, list) else [value]
    if not all(isinstance(line, str | int | float) for line in lines):
        raise PassedOverError("whose cases are not text, although it names no function")
    text = unix_newlines("\n".join(map(str, lines)))
    return text if text.endswith("\n") else text + "\n"


def _function_task(
    module: str, question: str, name: str, starter: str, solutions: list[Any], pairs: _Cases
) -> Task:
    """Return a task for a function, or for a method of ``Solution``."""
    if re.search(r"\b(TreeNode|ListNode)\b", starter):
        raise PassedOverError("whose arguments are linked nodes, which its cases do not build")
    if not all(isinstance(arguments, list) for arguments, _ in pairs):
        raise PassedOverError("whose inputs are not lists of arguments")
    function, is_method = _signature(name, starter, solutions)

    returns = f" -> {ast.unparse(function.returns)}" if function.returns else ""
    header = f"def {name}({ast.unparse(function.args)}){returns}"
    class_line, indent = ("class Solution:\n", "    ") if is_method else ("", "")
    annotations = syntax.names_read([function.args, function.returns])
    from_typing = ", ".join(sorted(annotations & set(typing.__all__)))
    head = f"from typing import {from_typing}\n\n\n" if from_typing else ""
    stub = head + class_line + syntax.stub_source(header, question, indent)

    reference = None
    for code, tree in _python_3(solutions):
        if body := _delegating_body(function, is_method, tree):
            definition = "".join(f"{indent}{line}\n" for line in [f"{header}:", *body])
            reference = head + _as_constant(code) + class_line + definition
            break

    imported, target = ("Solution", f"Solution.{name}") if is_method else (name, name)
    line, spelling = syntax.import_for_test(module, imported, shadowed=name == "same")
    callee = f"{spelling}().{name}" if is_method else spelling
    cases = _literal_cases(pairs, returns)
    tests = [f"assert same({callee}({given[1:-1]}), {wanted})" for given, wanted in cases]
    task = Task(module, target, stub, reference, (line, "from judge_apps import same"))
    return _with_cases(task, cases, tests, f"check_calls({callee}")


def _literal_cases(pairs: _Cases, returns: str) -> _Cases:
    """Return each list of arguments and its result as Python. ``returns`` is the annotation."""
    # Most rows put each result in a list of its own, and nothing says which rows do.
    all_single = all(isinstance(result, list) and len(result) == 1 for _, result in pairs)
    unwrap = all_single and "list" not in returns.lower()
    cases = []
    for given, wanted in pairs:
        arguments = [_with_integer_keys(argument) for argument in given]
        cases.append((_literal(arguments), _literal(wanted[0] if unwrap else wanted)))
    return cases


def _signature(name: str, starter: str, solutions: list[Any]) -> tuple[ast.FunctionDef, bool]:
    """Return the function as the starter code or a solution has it, and whether it is a method.

    A signature that needs other names than builtins and those of ``typing`` will not do.
    """
    starter = unix_newlines(starter).rstrip()
    known = set(typing.__all__) | set(dir(builtins))
    # Starter code often ends before the body, so it is also tried with a deeply indented one.
    for _, tree in _python_3([starter, f"{starter}\n{' ' * 16}pass", *solutions]):
        for function, is_method in _definitions(tree, name):
            annotations = syntax.names_read([function.args, function.returns])
            if annotations <= known and syntax.has_literal_defaults(function.args):
                return function, is_method
    unknown = syntax.parse(f"def {name}(*arguments): pass", "fn_name")
    return next(_definitions(unknown, name))


def _definitions(tree: ast.Module, name: str) -> Iterator[tuple[ast.FunctionDef, bool]]:
    """Yield the functions of that name, each with whether it is a method of ``Solution``."""
    for node in tree.body:
        is_class = isinstance(node, ast.ClassDef) and node.name == "Solution"
        for inner in ast.iter_child_nodes(node) if is_class else [node]:
            if isinstance(inner, ast.FunctionDef) and inner.name == name:
                yield inner, is_class


def _delegating_body(function: ast.FunctionDef, is_method: bool, solution: ast.Module) -> list[str]:
    """Return the lines of a body that calls the solution, or none if that lacks the function.

    The solution's parameters need not be named as the stub's are.
    """
    if any(in_class for _, in_class in _definitions(solution, function.name)):
        callee = f'_scope["Solution"]().{function.name}'
    elif function.name in bound(solution.body):
        callee = f'_scope["{function.name}"]'
    else:
        return []
    names = [argument.arg for argument in [*function.args.posonlyargs, *function.args.args]]
    names += [f"*{function.args.vararg.arg}"] if function.args.vararg else []
    return [
        '    _scope = {"__name__": "solution"}',
        "    exec(SOLUTION, _scope)",
        f"    return {callee}({', '.join(names[1:] if is_method else names)})",
    ]


def _python_3(sources: list[Any]) -> Iterator[tuple[str, ast.Module]]:
    """Yield the sources that parse, each with its tree."""
    for source in sources:
        if isinstance(source, str) and source.strip():
            with suppress(BadRecordError):  # Many solutions are Python 2.
                yield unix_newlines(source), syntax.parse(source, "solutions")


def _as_constant(solution: str) -> str:
    """Return the statement ``SOLUTION = "..."``, for a reference that runs it with ``exec``."""
    # A __future__ import has to come first.
    if "from __future__" in solution:
        prelude = ""
    else:
        prelude = _PRELUDE + ("import numpy as np\n" if re.search(r"\bnp\.", solution) else "")
    return f"SOLUTION = {syntax.long_string(prelude + solution)}\n\n\n"


def _with_integer_keys(value: object) -> object:
    """Turn back the keys that JSON made text of, as the benchmark's harness does."""
    if isinstance(value, dict) and all(re.fullmatch(r"0|-?[1-9][0-9]{0,17}", key) for key in value):
        return {int(key): inner for key, inner in value.items()}
    return value


def _literal(value: object) -> str:
    """Return a value's ``repr``, with an infinity or NaN written so that it can be evaluated."""
    if isinstance(value, list):
        return f"[{', '.join(map(_literal, value))}]"
    if isinstance(value, dict):
        return f"{{{', '.join(f'{key!r}: {_literal(inner)}' for key, inner in value.items())}}}"
    if isinstance(value, float) and not math.isfinite(value):
        return f"float('{value}')"
    return repr(value)


def _with_cases(task: Task, cases: _Cases, tests: list[str], check: str) -> Task:
    """Add the first few short cases as visible tests, and the others as a holdout.

    ``tests`` has an assertion for each case. ``check`` is the start of a call to the judge.
    """
    short = [i for i, test in enumerate(tests) if len(test) <= _VISIBLE_CHARACTERS]
    visible = short[:_VISIBLE_CASES]
    rest = [case for i, case in enumerate(cases) if i not in visible]
    task = replace(task, tests=tuple(tests[i] for i in visible))
    if not rest:
        return task
    call = f'judge_apps.{check}, "{task.cases_file}"'
    # If no case is short, the judge runs the first one from the file as the visible test.
    return replace(
        task,
        imports=(*(task.imports if visible else task.imports[:1]), "import judge_apps"),
        tests=task.tests or (f"{call}, first=1)",),
        holdout=f"{call})",
        cases=json.dumps(rest, indent=1) + "\n",
    )
