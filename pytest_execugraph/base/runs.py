"""What the pytest side asks of the sandbox, and what it gets back."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

from pytest_execugraph.base.failure import CodeLocation, ErrorFacts
from pytest_execugraph.base.problem import Edit, Target
from pytest_execugraph.base.verdict import Verdict


@dataclass(frozen=True, kw_only=True)
class Invocation:
    """How the user started pytest, so that a child can start the same way.

    ``args`` is the command line with ``PYTEST_ADDOPTS`` in front, less paths and node ids.
    ``sys_path`` is the outer session's after collection.
    """

    root: Path
    directory: Path
    ini: Path | None
    args: tuple[str, ...]
    sys_path: tuple[str, ...]


@dataclass(frozen=True, kw_only=True)
class Selection:
    """The tests of one run, in collection order.

    An entry without ``::`` is a whole file, whose tests only the child can list. ``holdouts``
    says which of such a file's tests run.

    Tests in ``must_pass`` ran their bodies in the baseline, so a skip now is the candidate's
    doing. Any other may be skipped or xfailed by its own marker or code, never by the candidate.
    ``may_need_others`` use a target and did not run there. If one skips, that may be only because
    a test that it depends on is not among these.
    """

    tests: tuple[str, ...]
    must_pass: frozenset[str] = frozenset()
    may_need_others: frozenset[str] = frozenset()
    holdouts: Literal["without", "only", "with"] = "without"


@dataclass(frozen=True)
class RecordedCall:
    """What a target was called with: each parameter's name, and a description of its value."""

    target: Target
    # The function's own name. If the target is a class, this is one of its methods.
    function: str
    arguments: tuple[tuple[str, str], ...]


@dataclass(frozen=True, kw_only=True)
class TestResult:
    """One test in one run, or one file that could not be collected."""

    __test__ = False

    status: Literal["passed", "failed", "skipped"]
    # Why it failed or was skipped. A test that hung, crashed or passed by a trick is ``failed``
    # with no failing report, and then only this says so.
    message: str = ""
    # The same as fields.
    error: ErrorFacts = field(default_factory=ErrorFacts)
    seconds: float = 0.0
    # pytest's own reports, serialized, subtests included.
    reports: tuple[Mapping[str, Any], ...] = ()
    # The watched targets that it called, and those that were called while modules loaded.
    touched: frozenset[Target] = frozenset()
    touched_on_import: frozenset[Target] = frozenset()
    # Those of the `touched` that its own body called, and no fixture before it.
    touched_in_body: frozenset[Target] = frozenset()
    # Its first call of each of the `touched`. A holdout has none.
    calls: tuple[RecordedCall, ...] = ()
    timed_out: bool = False
    # It got past collection and set-up.
    started: bool = False
    # Something outside the code may be why it did not pass.
    obstructed: bool = False
    # It passed under a strict xfail.
    stale_mark: bool = False
    # Code skipped it, and no mark, so the skip may depend on the tests that ran before.
    skipped_while_running: bool = False

    # The rest is filled in only while a bug is being located. Paths start at the root directory.
    # The first lines of the statements that it ran in the project's functions.
    lines: Mapping[str, frozenset[int]] = field(default_factory=dict)
    # After a failure: every module that was loaded, with such lines that ran meanwhile.
    lines_on_import: Mapping[str, frozenset[int]] = field(default_factory=dict)
    # The frames in the project and its tests, outermost first. Those of a cause follow, and those
    # of an error that a framework caught.
    traceback: tuple[CodeLocation, ...] = ()
    # For the user: what outside the code made it fail, if that is certain.
    obstacle: str = ""

    @property
    def ran_its_body(self) -> bool:
        """True if it started and was not skipped, so that a later skip is a candidate's doing."""
        return self.started and self.status != "skipped"


@dataclass(frozen=True)
class Evaluation:
    """A verdict, and the results behind it by node id. A test that never started has none.

    After a failure, ``sound`` are the targets that seem to work, and ``stuck`` says that the time
    ran out inside the candidate's own code. ``unreachable`` describes a failure to connect to a
    server that the candidate did not choose. ``loaded`` are the project's files that ran, or None
    if a test started a program, which may have run any.
    """

    verdict: Verdict
    results: Mapping[str, TestResult] = field(default_factory=dict)
    sound: frozenset[Target] = frozenset()
    stuck: bool = False
    unreachable: str | None = None
    loaded: frozenset[str] | None = frozenset()
    # After a pass: the edits that were judged, if the formatter changed them.
    formatted: tuple[Edit, ...] | None = None
    # After `check_failed`: the targets that hold all the findings, if that is known.
    refused: frozenset[Target] = frozenset()

    @property
    def tests_pass(self) -> bool:
        """True for a pass, and for code that only a check has refused."""
        return self.verdict.outcome in ("passed", "check_failed")
