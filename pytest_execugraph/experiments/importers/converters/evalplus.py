"""HumanEval+ and MBPP+: the original tests stay visible, and the extra inputs are a holdout.

EvalPlus's own format of MBPP+ is not read, because its inputs have lost their tuples and sets.
"""

import ast
import json
from dataclasses import replace
from typing import Any

from pytest_execugraph.experiments.importers import syntax
from pytest_execugraph.experiments.importers.converters import humaneval, mbpp
from pytest_execugraph.experiments.importers.records import BadRecordError, DatasetRecord
from pytest_execugraph.experiments.importers.task import Task
from pytest_execugraph.source.text.encoding import unix_newlines

# HumanEval+ in the original format lists the base inputs first, and does not say how many.
_ASSUMED_BASE_CASES = 3


def convert_humaneval(record: DatasetRecord) -> Task:
    """Return the task for a HumanEval+ record, in EvalPlus's own format or in the original one."""
    task = humaneval.without_tests(record)
    if "plus_input" in record.fields:
        cases, visible = _cases_from_inputs(record), len(record.items("base_input"))
        if record.text("test", ""):
            task = humaneval.with_check(task, record)
    else:
        cases, visible = _cases_from_test(record), _ASSUMED_BASE_CASES
        note = f"whose base tests are not marked, so that the first {visible} cases are visible"
        task = replace(task, note=note)
    if task.target == "find_zero":  # Any root of the polynomial is right.
        cases |= {"oracle": "root", "atol": cases["atol"] or 1e-4}
    return _with_holdout(task, cases, visible)


def convert_mbpp(record: DatasetRecord) -> Task:
    """Return the task for an MBPP+ record in the original format."""
    return _with_holdout(mbpp.convert(record), _cases_from_test(record), visible=0)


def _with_holdout(task: Task, cases: dict[str, Any], visible: int) -> Task:
    """Add a holdout that runs all ``cases``, which are in the form that the judge reads.

    A task without tests also gets a visible one, which runs the first ``visible`` cases.
    """
    if not cases["results"]:
        if task.reference is None:
            raise BadRecordError("'canonical_solution' is missing, and expected values need it")
        cases |= {"reference": task.reference, "function": task.target}
    line, spelling = syntax.import_for_test(task.module, task.target)
    call = f'judge_evalplus.check({spelling}, "{task.cases_file}"'
    return replace(
        task,
        imports=(*task.imports, line, "import judge_evalplus"),
        tests=task.tests or (f"{call}, first={visible})",),
        holdout=f"{call})",
        judge="judge_evalplus",
        cases=json.dumps(cases, indent=1) + "\n",
    )


def _cases_from_inputs(record: DatasetRecord) -> dict[str, Any]:
    """Return the cases of a record in EvalPlus's own format, which has no expected results."""
    base = record.items("base_input")
    # EvalPlus writes {} where a problem has no extra inputs.
    inputs = base + ([] if record.fields["plus_input"] == {} else record.items("plus_input"))
    if not base or not all(isinstance(arguments, list) for arguments in inputs):
        raise BadRecordError("'base_input' and 'plus_input' must be lists of argument lists")
    atol = record.fields.get("atol") or 0
    if not isinstance(atol, int | float):
        raise BadRecordError(f"'atol' must be a number, not {atol!r:.40}")
    return {"oracle": "equal", "atol": atol, "inputs": repr(inputs), "results": None}


def _cases_from_test(record: DatasetRecord) -> dict[str, Any]:
    """Take the cases out of a generated test, which needs NumPy and can run to megabytes."""
    source = unix_newlines(record.text("test"))
    body = syntax.parse(source, "test").body
    functions = {node.name: node for node in body if isinstance(node, ast.FunctionDef)}
    if "check" in functions:
        body = functions["check"].body
    lists = {}
    for node in body:
        if isinstance(node, ast.Assign) and isinstance(node.value, ast.List):
            lists[ast.unparse(node.targets[0])] = node.value
    if "inputs" not in lists or not lists["inputs"].elts:
        raise BadRecordError("'test' has no list of inputs, as EvalPlus's tests have")
    if "results" in lists and len(lists["results"].elts) != len(lists["inputs"].elts):
        raise BadRecordError("'test' does not have one result for each input")
    return {
        "oracle": _oracle(functions.get("assertion")),
        "atol": _tolerance(body),
        "inputs": _source_of(source, lists["inputs"]),
        "results": _source_of(source, lists["results"]) if "results" in lists else None,
    }


def _source_of(source: str, node: ast.expr) -> str:
    # ast.get_source_segment goes through the source character by character, in Python.
    lines = source.encode().split(b"\n")[node.lineno - 1 : node.end_lineno]
    lines[-1] = lines[-1][: node.end_col_offset]
    return b"\n".join(lines)[node.col_offset :].decode()


def _oracle(assertion: ast.FunctionDef | None) -> str:
    """Return the judge's name for the way in which a generated test compares results."""
    source = ast.unparse(assertion) if assertion else ""
    if "set(out)" in source:
        return "same_elements"
    return "found" if "out is not None" in source else "equal"


def _tolerance(body: list[ast.stmt]) -> float:
    """Return the ``atol`` that a generated test's loop passes to ``assertion``, or else 0."""
    loops = [node for node in body if isinstance(node, ast.For)]
    for node in (inner for loop in loops for inner in ast.walk(loop)):
        match node:
            case ast.Call(ast.Name("assertion"), [_, _, ast.Constant(float(atol) | int(atol))]):
                return atol
    return 0
