"""The JSON report. Every other view of a run is derived from it.

Released fields keep their names and meanings, and new ones need a default, so that old reports
still open.
"""

from typing import Annotated, Any, Literal

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field

from pytest_execugraph.base.verdict import Outcome

FORMAT = 1
Status = Literal["solved", "unsolved", "overfit", "error"]


def _encodable(value: object) -> object:
    """Models and candidates can produce lone surrogates, which no file or terminal takes."""
    return value.encode(errors="backslashreplace").decode() if isinstance(value, str) else value


Text = Annotated[str, BeforeValidator(_encodable)]


class Record(BaseModel):
    model_config = ConfigDict(extra="allow", validate_assignment=True)


class Cost(Record):
    calls: int = 0
    prompt_tokens: int = 0
    completion_tokens: int = 0
    seconds: float = 0.0

    def add(self, other: "Cost") -> None:
        self.calls += other.calls
        self.prompt_tokens += other.prompt_tokens
        self.completion_tokens += other.completion_tokens
        self.seconds = round(self.seconds + other.seconds, 3)


class Exchange(Record):
    """One call to a model."""

    model: str
    system: Text
    prompt: Text
    prefill: Text
    reply: Text
    truncated: bool
    temperature: float
    seed: int


class Step(Cost):
    """One run of one agent. ``note`` is what it said, and ``error`` why it was passed over.

    In the ``check`` stage, ``agent`` may be a command of ``synth_checks``, and a note is a refusal.
    """

    agent: str
    stage: str = ""
    part: list[str] = []
    note: Text | None = None
    data: dict[str, Any] | None = None
    error: Text | None = None
    exchanges: list[Exchange] = []


class AttemptRecord(Record):
    outcome: Outcome
    code: Text | None = None
    repairs: list[Text] = []
    single_edits: list[Text] = []
    passed: int = 0
    total: int = 0
    test: Text | None = None
    feedback: Text = ""
    seconds: float = 0.0


class Improvement(AttemptRecord):
    """A rewrite of a candidate that had passed. It is outside the retry budget."""

    agent: str
    kept: bool
    reason: str


class Tally(Record):
    passed: int
    total: int


class GapRecord(Record):
    module: str
    line: int
    text: Text
    branch: bool


class Survivor(Record):
    """A single edit of a new line, with which the visible tests still pass."""

    module: str
    line: int
    edit: Text


class Mutants(Record):
    """How many single edits of the new code were tried, and some that no test noticed."""

    tried: int = 0
    survivors: list[Survivor] = []


class Difference(Record):
    """An input on which the solution and ``other`` code that passes give different results.

    ``test`` is its source as a test to paste, with both results and neither asserted.
    """

    other: Text
    result: Text
    other_result: Text
    test: Text


class ProblemRecord(Cost):
    """One trial of one problem. ``code`` is the solution or, failing that, the best candidate."""

    id: str
    status: Status = "error"
    trial: int = 1
    fix: bool = False
    reused: bool = False
    written: bool = False
    coverage: float | None = None
    gaps: list[GapRecord] = []
    mutants: Mutants | None = None
    differences: list[Difference] = []
    holdout: Tally | None = None
    targets: list[str] = []
    solved_targets: list[str] = []
    tests: list[Text] = []
    markers: list[str] = []
    folder: Text = ""
    code: Text | None = None
    diff: Text = ""
    warnings: list[Text] = []
    error: Text | None = None
    attempts: list[AttemptRecord] = []
    improvements: list[Improvement] = []
    steps: list[Step] = []

    def warn(self, *warnings: str) -> None:
        """Add the warnings that are new."""
        # By assignment, which makes them encodable.
        self.warnings = list(dict.fromkeys([*self.warnings, *warnings]))

    @property
    def best(self) -> AttemptRecord | None:
        """The attempt that ``code`` comes from."""
        return next((a for a in reversed(self.attempts) if a.code == self.code), None)

    @property
    def single_edits(self) -> list[str]:
        """The edits that made the model's code pass, in any part of the problem."""
        return [edit for attempt in self.attempts for edit in attempt.single_edits]

    @property
    def survivors(self) -> list[Survivor]:
        return self.mutants.survivors if self.mutants else []

    @property
    def explanations(self) -> list[Step]:
        return [step for step in self.steps if step.stage == "explain" and step.note]


class ModelRecord(Record):
    """The details are None if the run never had to load the model."""

    spec: Text
    digest: str | None = None
    quantization: str | None = None
    context_tokens: int | None = None


class Setup(Record):
    """``replayed`` means that the replies were recorded ones, so the rates measure no model.

    ``fix`` means that failing tests became problems even if they needed no missing code.
    ``instructions`` is a digest of the text in ``synth_instructions``, which may be long.
    """

    model: ModelRecord | None = None
    agent_models: dict[str, ModelRecord] = {}
    replayed: bool = False
    fix: bool = False
    workflow: str = ""
    agents: list[str] = []
    checks: list[Text] = []
    hint: Text = ""
    instructions: str = ""
    retries: int | None = None
    budget: float | None = None
    run_budget: float | None = None
    timeout: float | None = None
    seed: int = 0
    temperature: float | None = None
    trials: int = 1
    sandbox: str = ""
    versions: dict[str, str] = {}


class Rate(Record):
    problems: int
    solved: int
    pass_rate: float = Field(ge=0, le=100)


class Summary(Rate, Cost):
    """Rates are percentages. ``visible_rate`` counts overfit problems as passes."""

    visible_rate: float = 0.0
    pass_at_k: dict[int, float] = {}
    statuses: dict[str, int] = {}
    outcomes: dict[str, int] = {}
    by_marker: dict[str, Rate] = {}
    by_folder: dict[str, Rate] = {}
    by_agent: dict[str, Cost] = {}


class Gate(Record):
    name: Literal["fail-under", "baseline"]
    met: bool
    message: Text


class Report(Record):
    """``error`` is set if the run ended early; no gate is judged then."""

    format: int
    created: str = ""
    setup: Setup = Setup()
    summary: Summary
    gates: list[Gate] = []
    error: Text | None = None
    problems: list[ProblemRecord]
