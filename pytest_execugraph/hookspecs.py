"""The hooks that a `conftest.py` or a `pytest_execugraph` entry point can implement.

A conftest's hooks apply to the problems whose first test is under its folder. Where names clash, a
conftest wins over an entry point, and both win over a built-in. pluggy calls the hooks, so
``wrapper=True``, ``tryfirst`` and ``trylast`` work as they do for pytest's own. A wrapper of a hook
that provides things gets a list of each plugin's list, and what it adds wins over all of them.

Entry points are loaded only under ``--synthesize``. If a hook that provides things raises, the run
exits 3, or 4 for a ``UsageError``. If an event's hook raises, that is only a warning.

Under pytest-xdist, agents and backends run in the workers, and events reach only the controller.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import pytest

if TYPE_CHECKING:
    from collections.abc import Sequence

    from pytest_execugraph import Agent, Attempt, Backend, Problem, Strategy, Workflow


@pytest.hookspec
def pytest_execugraph_agents(config: pytest.Config) -> Sequence[Agent] | None:
    """Provide agents. One runs only if the workflow or ``--synth-with`` names it."""


@pytest.hookspec
def pytest_execugraph_backends(config: pytest.Config) -> Sequence[type[Backend]] | None:
    """Provide backend classes, each for the ``--synth-model`` specs that start with its scheme."""


@pytest.hookspec
def pytest_execugraph_strategies(config: pytest.Config) -> Sequence[Strategy] | None:
    """Provide retry strategies. One is used by the workflows that name it in ``retry``."""


@pytest.hookspec
def pytest_execugraph_workflows(config: pytest.Config) -> Sequence[Workflow] | None:
    """Provide workflows for ``--synth-workflow``."""


@pytest.hookspec
def pytest_execugraph_problem_start(problem: Problem) -> None:
    """Work on a problem begins. With trials, this is called for each."""


@pytest.hookspec
def pytest_execugraph_attempt(problem: Problem, attempt: Attempt) -> None:
    """The Evaluator has judged a candidate.

    One that was put aside because it seemed to hang comes again after its run with the full
    timeout. ``attempt`` is a copy, so no plugin can change a verdict.
    """


@pytest.hookspec
def pytest_execugraph_problem_end(problem: Problem, result: dict[str, Any]) -> None:
    """Work on a problem is over. ``result`` is a copy of its entry in the JSON report."""
