"""Runs a function on EvalPlus's inputs, and compares by EvalPlus's rules.

Results must be equal, with these exceptions:

- Floats, and flat sequences of them, may differ by the problem's tolerance, or else 1e-6, plus 1e-7
  of the expected value.
- HumanEval 32 accepts any point at which the polynomial is within 1e-4 of zero.
- MBPP 2, 7, 111, 140, 232, 579 and 769 accept the same elements in any order.
- MBPP 737, 787 and 794 must agree as booleans. Their ready-made tests assert nothing, so this is
  stricter than they are.

Where the file has no expected values, they are computed from the reference while the test runs.
"""

import json
import math
import reprlib
from collections.abc import Callable
from pathlib import Path
from typing import Any

_RELATIVE_TOLERANCE = 1e-7
_FLOAT_TOLERANCE = 1e-6


def check(function: Callable[..., Any], file: str, first: int | None = None) -> None:
    """Fails at the first case of ``file`` on which ``function`` is wrong."""
    __tracebackhide__ = True
    cases = json.loads(Path(__file__).with_name(file).read_text("utf-8"))
    inputs = compile(cases["inputs"], file, "eval")
    # Evaluated twice, because a function may change its arguments.
    given, untouched = _evaluate(inputs)[:first], _evaluate(inputs)[:first]
    if cases["results"]:
        results = iter(_evaluate(cases["results"]))
    else:
        scope: dict[str, Any] = {"__name__": "reference"}
        exec(cases["reference"], scope)
        results = (scope[cases["function"]](*arguments) for arguments in _evaluate(inputs))
    for arguments, original, expected in zip(given, untouched, results, strict=False):
        result = function(*arguments)
        if not _accepts(cases["oracle"], cases["atol"], original, result, expected):
            call = f"{function.__name__}({', '.join(map(_short, original))})"
            raise AssertionError(f"{call} returned {_short(result)}, expected {_short(expected)}")


def _evaluate(expression: Any) -> Any:
    return eval(expression, {"inf": math.inf, "nan": math.nan})


def _accepts(oracle: str, atol: float, arguments: Any, result: Any, expected: Any) -> bool:
    if oracle == "root":
        terms = (factor * math.pow(result, power) for power, factor in enumerate(arguments[0]))
        return bool(abs(sum(terms)) <= atol)
    if oracle == "same_elements":
        return set(result) == set(expected)
    if oracle == "found":
        return _found(result) == _found(expected)
    if not atol and _holds_floats(expected):
        atol = _FLOAT_TOLERANCE
    return bool(result == expected) or (atol > 0 and _close(result, expected, atol))


def _found(result: Any) -> bool:
    """A regular expression's match counts as True, and None as False."""
    return result if isinstance(result, bool) else result is not None


def _holds_floats(value: Any) -> bool:
    items = value if isinstance(value, list | tuple) else [value]
    return all(isinstance(item, float) for item in items)


def _close(result: Any, expected: Any, atol: float) -> bool:
    if isinstance(expected, list | tuple):
        return (
            isinstance(result, list | tuple)
            and len(result) == len(expected)
            and all(_close(a, b, atol) for a, b in zip(result, expected, strict=True))
        )
    try:
        margin = atol + _RELATIVE_TOLERANCE * abs(expected)
        return bool(result == expected or abs(result - expected) <= margin < math.inf)
    except (TypeError, OverflowError):
        return bool(result == expected)


def _short(value: Any) -> str:
    limits = reprlib.Repr()
    limits.maxlist = limits.maxtuple = limits.maxdict = limits.maxset = 20
    limits.maxstring = limits.maxother = 200
    try:
        return limits.repr(value)
    except ValueError:
        return "<an integer too long to print>"
