"""What running a candidate showed."""

from dataclasses import dataclass
from typing import Literal

from pytest_execugraph.base.problem import Candidate

Outcome = Literal[
    "passed",
    "syntax",
    "runtime",
    "timeout",
    "wrong_answer",
    "sandbox_violation",
    "check_failed",
    "harness_error",
]


@dataclass(frozen=True)
class Gap:
    """A synthesized line that no test ran or, with ``branch``, left in only one direction."""

    module: str
    line: int
    text: str
    branch: bool = False


@dataclass(frozen=True)
class Coverage:
    """Lines and branches of the synthesized code that the tests ran, from 0 to 100."""

    percent: float
    gaps: tuple[Gap, ...] = ()


@dataclass(frozen=True)
class Verdict:
    """The Evaluator's decision.

    ``test`` is the node id of the first failure, and ``feedback`` has its real values. ``total``
    is 0 for a reply with no usable code.
    """

    outcome: Outcome
    passed: int = 0
    total: int = 0
    test: str | None = None
    feedback: str = ""
    coverage: Coverage | None = None
    seconds: float = 0.0


@dataclass(frozen=True)
class Attempt:
    """A candidate with its verdict. ``candidate`` is None if the reply had no usable code.

    ``parent`` is the index of the attempt that it was to repair, or None for a fresh start. A
    ``repeated`` one is the same program as an earlier attempt, but for comments and layout.
    """

    candidate: Candidate | None
    verdict: Verdict
    parent: int | None = None
    repeated: bool = False


@dataclass(frozen=True)
class TraceEvent:
    """A synthesized line that has just run, with the ``repr`` of each local variable after it.

    ``call`` numbers the invocations, so that recursive ones can be told apart. The first event of
    each is the ``def`` line with the arguments. ``result`` is set on the last: ``returned 3`` or
    ``raised KeyError('a')``.
    """

    module: str
    function: str
    call: int
    line: int
    variables: tuple[tuple[str, str], ...]
    result: str | None = None


@dataclass(frozen=True)
class TestRun:
    """Extra tests, run against a candidate outside any verdict. Names are the test functions'."""

    __test__ = False

    passed: tuple[str, ...]
    failed: tuple[str, ...]
    coverage: Coverage | None
