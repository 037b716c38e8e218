"""A workflow with its agents looked up and the user's changes applied."""

from dataclasses import dataclass, field

from pytest_execugraph.base.agent import STAGES, Agent, Stage, Workflow
from pytest_execugraph.base.backend import Backend
from pytest_execugraph.base.errors import UsageError
from pytest_execugraph.base.settings import MOST_RETRIES, Settings
from pytest_execugraph.base.strategy import Strategy

# The one step that is no agent, and that no plugin can replace.
EVALUATOR = "evaluator"
# The agents that join every workflow where existing code may change.
_MEND_AGENTS = ("mutator", "resampler")


@dataclass(frozen=True)
class Catalog:
    """What the plugins provide, by name. ``origins`` has the plugin behind each kind and name."""

    agents: dict[str, Agent] = field(default_factory=dict)
    backends: dict[str, type[Backend]] = field(default_factory=dict)
    strategies: dict[str, Strategy] = field(default_factory=dict)
    workflows: dict[str, Workflow] = field(default_factory=dict)
    origins: dict[tuple[str, str], str] = field(default_factory=dict)


@dataclass(frozen=True)
class ResolvedWorkflow:
    """The agents in the order that they run, the strategy, and the limits.

    At most ``retries`` candidates follow a failure, and ``candidates`` are made in all.
    """

    name: str
    agents: tuple[Agent, ...]
    strategy: Strategy
    retries: int
    review_rounds: int
    candidates: int

    def stage(self, stage: Stage) -> list[Agent]:
        return [agent for agent in self.agents if agent.stage == stage]


def resolve_workflow(settings: Settings, catalog: Catalog) -> ResolvedWorkflow:
    """Return the workflow that the settings ask for. Raise ``UsageError`` for an unknown name."""
    workflows, agents = catalog.workflows, catalog.agents
    if settings.workflow not in workflows:
        raise UsageError(
            f"unknown workflow {settings.workflow!r}. Choose from: {', '.join(sorted(workflows))}"
        )
    workflow = workflows[settings.workflow]
    if EVALUATOR in settings.without_agents or EVALUATOR in settings.agent_models:
        raise UsageError("the evaluator runs the tests: it uses no model and cannot be dropped")
    wanted = [name for name in (*workflow.agents, *settings.with_agents) if name != EVALUATOR]
    if settings.fixes:
        # The mutator cannot read a hint, and would only find the fix that the hint is against.
        menders = [name for name in _MEND_AGENTS if not (name == "mutator" and settings.hint)]
        wanted += [name for name in menders if name in agents and agents[name].stage == "mend"]
    for name in (*wanted, *settings.without_agents, *settings.agent_models):
        if name not in agents:
            raise UsageError(f"unknown agent {name!r}. Choose from: {', '.join(sorted(agents))}")
    chosen = [agents[n] for n in dict.fromkeys(wanted) if n not in settings.without_agents]
    if settings.rescoring:
        # Each candidate stands alone, and no agent may find a fix of its own.
        workflow = workflows["best-of-n"]
        chosen = [agents["generator"], *(agent for agent in chosen if agent.stage == "check")]
    if not any(agent.stage == "generate" for agent in chosen):
        raise UsageError("without the generator, --synth-with must add another generate agent")
    chosen.sort(key=lambda agent: (STAGES.index(agent.stage), agent.order))
    strategy, rounds = catalog.strategies[workflow.retry], workflow.review_rounds
    if not strategy.may_retry:
        retries, candidates = 0, 1 + rounds
    elif settings.retries is not None:
        retries, candidates = settings.retries, settings.retries + 1
    else:
        retries = workflow.retries if settings.budget is None else MOST_RETRIES
        candidates = 1 + retries + rounds
    return ResolvedWorkflow(workflow.name, tuple(chosen), strategy, retries, rounds, candidates)
