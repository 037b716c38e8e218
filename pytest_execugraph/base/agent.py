"""Agents, what they are handed, and the workflows that line them up."""

from collections.abc import Callable, Mapping
from dataclasses import KW_ONLY, dataclass
from typing import Any, Literal, Protocol, get_args

from pytest_execugraph.base.backend import Reply
from pytest_execugraph.base.problem import Candidate, Problem
from pytest_execugraph.base.verdict import Attempt, TestRun, TraceEvent, Verdict

Stage = Literal[
    "mend", "plan", "generate", "review", "check", "diagnose", "improve", "explain", "audit"
]
STAGES: tuple[Stage, ...] = get_args(Stage)


@dataclass(frozen=True)
class Note:
    """Advice for the Generator or, from the explain stage, text for the user.

    ``data`` is any JSON, and goes to the report only. A review with ``revise`` sends the
    candidate back, in a workflow that has ``review_rounds``. Any note from the check stage
    refuses it. ``agent`` is filled in for you.
    """

    text: str
    _: KW_ONLY
    data: Mapping[str, Any] | None = None
    revise: bool = False
    agent: str = ""


class Turn(Protocol):
    """What an agent can see and do. Nothing in it shows a holdout test or accepts code."""

    @property
    def problem(self) -> Problem: ...

    @property
    def task(self) -> str:
        """The stubs with their docstrings and the missing names, or a fix's first suspect."""

    @property
    def attempts(self) -> tuple[Attempt, ...]:
        """The candidates evaluated so far, oldest first."""

    @property
    def candidate(self) -> Candidate | None:
        """The one to review, check, diagnose, repair, improve or explain. None at a fresh start."""

    @property
    def verdict(self) -> Verdict | None:
        """The verdict on ``candidate``, or on a reply without code. None before evaluation."""

    @property
    def notes(self) -> tuple[Note, ...]:
        """The plan, and what has been said about ``candidate``."""

    def ask(
        self,
        instruction: str,
        *,
        prefill: str = "",
        max_tokens: int = 256,
        schema: Mapping[str, Any] | None = None,
    ) -> Reply:
        """Ask this agent's model. The prompt is the problem, then ``instruction``.

        The reply may continue ``prefill`` or, where the backend cannot do that, start afresh.
        """

    def ask_for_code(self, instruction: str = "") -> Reply:
        """Ask for the targets' code, which is what a generate or improve agent returns."""

    def try_single_edits(self) -> Reply | None:
        """Return the most natural single edit of a fix's suspects that passes the tests, if any."""

    def resample_lines(self) -> Reply | None:
        """Have this agent's model write suspect lines again. Return the first fix that passes.

        That takes a model that continues a prefill, and a workflow that may draw many samples.
        """

    def outline(self) -> str:
        """Return the project's modules with the names in them that matter most to the problem."""

    def definition(self, name: str) -> str | None:
        """Return the source of ``name``, ``Class.name`` or ``module.name``, or None if unknown.

        Only the project's source is read, and no test. Settings come without their values.
        """

    def trace(self, test: str) -> tuple[TraceEvent, ...]:
        """Run one visible test against ``candidate`` in the sandbox, line by line."""

    def try_tests(self, source: str) -> TestRun:
        """Run a test file against ``candidate`` in the sandbox, beside the visible tests."""

    def audit(self) -> None:
        """Report what the visible tests leave open in ``candidate``. Only for the audit stage."""


@dataclass(frozen=True)
class Agent:
    """One role. ``run`` returns code in the mend, generate and improve stages, else a note.

    Plain text will do for either, and None means nothing to add. Within a stage, a lower
    ``order`` runs first; generate agents take turns instead. A mend agent runs once, before all
    others, and only for a fix. Its code becomes an attempt only if it passes. A check agent runs
    after every pass, and its note refuses the candidate. An audit agent runs once, on the code that
    a problem ends with, be it new or stored, and can change nothing.
    """

    name: str
    stage: Stage
    run: Callable[[Turn], Note | Reply | str | None]
    _: KW_ONLY
    order: int = 0


@dataclass(frozen=True)
class Workflow:
    """Which agents run beside the Evaluator, and the rule for trying again.

    ``retry`` names the ``Strategy`` that follows a failure, up to ``retries`` times. The built-in
    ones show the Generator its last code and the failure (``repair``), draw an independent sample
    (``resample``), choose between those by what has paid off (``search``), or stop (``never``).

    Before the first evaluation, reviews may send back ``review_rounds`` candidates.
    ``--synth-retries N`` replaces ``retries``, and caps both together at N + 1 candidates.
    ``--synth-budget`` alone lifts the limit on retries.
    """

    name: str
    agents: tuple[str, ...] = ("generator",)
    _: KW_ONLY
    retry: str = "repair"
    retries: int = 2
    review_rounds: int = 0
