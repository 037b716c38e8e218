"""Compiles a workflow into a LangGraph graph, with a node for each agent."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

from langgraph.graph import END, START, StateGraph
from langgraph.graph.state import CompiledStateGraph
from langgraph.runtime import Runtime
from langsmith import tracing_context

from pytest_execugraph.base.agent import Stage
from pytest_execugraph.workflow.resolution import EVALUATOR, ResolvedWorkflow
from pytest_execugraph.workflow.state import State
from pytest_execugraph.workflow.steps import Steps


@dataclass(frozen=True)
class _Context:
    """What LangGraph hands to each node beside the state."""

    steps: Steps


Graph = CompiledStateGraph[State, _Context, State, State]
_LEGACY_TRACING = ("LANGCHAIN_TRACING", "LANGCHAIN_HANDLER")


def compile_graph(workflow: ResolvedWorkflow) -> Graph:
    """Return the graph: mend, plan, generate, review, evaluate, and then retry or finish.

    A stage without agents has no node, and only the edges that can be taken are drawn. Check
    agents have none either: they are part of every verdict, within the graph or outside it.
    """
    graph = StateGraph(State, context_schema=_Context)

    def node(name: str, step: Callable[..., dict[str, Any]], **arguments: object) -> str:
        def run(state: State, runtime: Runtime[_Context]) -> dict[str, Any]:
            return step(runtime.context.steps, state, **arguments)

        graph.add_node(name, run)
        return name

    def advisers(stage: Stage) -> list[str]:
        return [node(agent.name, Steps.advise, agent=agent) for agent in workflow.stage(stage)]

    def link(sources: Sequence[str], rule: Callable[..., str], targets: Sequence[str]) -> None:
        """Lead from each source to the one of the targets that ``rule`` chooses."""

        def route(state: State, runtime: Runtime[_Context]) -> str:
            return rule(state, runtime.context.steps)

        for source in sources:
            if len(set(targets)) == 1:
                graph.add_edge(source, targets[0])
            else:
                graph.add_conditional_edges(source, route, list(dict.fromkeys(targets)))

    mend = [node(each.name, Steps.mend, agent=each) for each in workflow.stage("mend")]
    plan, review, diagnose = advisers("plan"), advisers("review"), advisers("diagnose")
    generate = [node(each.name, Steps.generate, agent=each) for each in workflow.stage("generate")]
    first = [*plan, *generate][0]
    replan = [] if workflow.strategy.samples_ahead else plan[:1]
    node(EVALUATOR, Steps.evaluate)
    finish = []  # the nodes that follow a pass
    for agent in workflow.stage("improve"):
        finish.append(node(agent.name, Steps.improve, agent=agent))
        finish.append(node(f"{EVALUATOR}_after_{agent.name}", Steps.evaluate_rewrite, agent=agent))
    finish += [*advisers("explain"), END]
    for chain in ([START, *mend], plan, review, diagnose, finish):
        for source, target in pairwise(chain):
            graph.add_edge(source, target)

    # The rules at the forks. Each returns the name of the next node.

    def to_generator(state: State, steps: Steps) -> str:
        # Several generate agents take turns.
        return generate[state.generated % len(generate)]

    def after_mending(state: State, steps: Steps) -> str:
        if steps.history.solution:
            return finish[0]
        return END if state.move is None else first

    def after_review(state: State, steps: Steps) -> str:
        # The last candidate that the limits allow is always evaluated.
        has_round = state.generated < min(workflow.review_rounds + 1, workflow.candidates)
        is_sent_back = any(note.revise for note in state.notes) and not steps.history.entries
        again = is_sent_back and has_round and steps.has_time()
        return to_generator(state, steps) if again else EVALUATOR

    def to_retry(state: State, steps: Steps) -> str:
        # Plan again if the same test has failed twice running under this plan.
        tests = [entry.verdict.test for entry in steps.history.entries[state.planned_at :][-2:]]
        is_stuck = len(tests) == 2 and tests[0] is not None and tests[0] == tests[1]
        return replan[0] if replan and is_stuck else to_generator(state, steps)

    def after_evaluation(state: State, steps: Steps) -> str:
        if steps.history.solution:
            return finish[0]
        if state.move is None:
            return END
        return diagnose[0] if diagnose and state.proposal else to_retry(state, steps)

    def after_generation(state: State, steps: Steps) -> str:
        return review[0] if review and state.proposal else EVALUATOR

    retry = [*generate, *replan]
    on_failure = [*diagnose[:1], *retry] if workflow.retries else []
    sent_back = generate if workflow.review_rounds else []
    if mend:
        link(mend[-1:], after_mending, [finish[0], first, END])
    else:
        graph.add_edge(START, first)
    link(plan[-1:], to_generator, generate)
    link(generate, after_generation, [*review[:1], EVALUATOR])
    link(review[-1:], after_review, [EVALUATOR, *sent_back])
    link([EVALUATOR], after_evaluation, [finish[0], *on_failure, END])
    link(diagnose[-1:], to_retry, retry)
    return graph.compile()


def run_graph(workflow: ResolvedWorkflow, steps: Steps) -> None:
    """Run one trial. Its results are in ``steps.history``."""
    most_steps = (workflow.candidates + 2) * (len(workflow.agents) + 2)
    graph = compile_graph(workflow)
    with _untraced(), closing(steps):
        if (state := steps.first_state()).move:
            graph.invoke(state, {"recursion_limit": most_steps}, context=_Context(steps))


def mermaid(workflow: ResolvedWorkflow) -> str:
    """Return a drawing of the graph, for `execugraph graph`."""
    return compile_graph(workflow).get_graph().draw_mermaid(with_styles=False)


@contextmanager
def _untraced() -> Iterator[None]:
    """Switch off tracing, which would upload the user's code, and the switches that now raise."""
    hidden = {name: os.environ.pop(name) for name in _LEGACY_TRACING if name in os.environ}
    try:
        with tracing_context(enabled=False):
            yield
    finally:
        os.environ.update(hidden)
