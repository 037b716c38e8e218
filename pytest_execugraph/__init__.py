"""Have a local model write the code that your tests are missing.

The names below are the whole public API, with `pytest_execugraph.testing`.

PYTEST_DONT_REWRITE
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from pluggy import HookimplMarker

if TYPE_CHECKING:
    from pytest_execugraph.base.agent import Agent, Note, Turn, Workflow
    from pytest_execugraph.base.backend import (
        Backend,
        BackendOptions,
        ModelInfo,
        Reply,
        Request,
        Thought,
    )
    from pytest_execugraph.base.errors import BackendError, UsageError
    from pytest_execugraph.base.problem import Candidate, Edit, Module, Problem, Target
    from pytest_execugraph.base.strategy import Move, Progress, Strategy
    from pytest_execugraph.base.verdict import Attempt, Coverage, Gap, TestRun, TraceEvent, Verdict

__all__ = [
    "Agent",
    "Attempt",
    "Backend",
    "BackendError",
    "BackendOptions",
    "Candidate",
    "Coverage",
    "Edit",
    "Gap",
    "ModelInfo",
    "Module",
    "Move",
    "Note",
    "Problem",
    "Progress",
    "Reply",
    "Request",
    "Strategy",
    "Target",
    "TestRun",
    "Thought",
    "TraceEvent",
    "Turn",
    "UsageError",
    "Verdict",
    "Workflow",
    "hookimpl",
]

hookimpl = HookimplMarker("pytest")

if not TYPE_CHECKING:

    def __getattr__(name: str) -> Any:
        # Every pytest run imports this package, so the classes load on first use.
        if name in __all__:
            for module in ("errors", "backend", "problem", "verdict", "agent", "strategy"):
                if found := getattr(import_module(f"{__name__}.base.{module}"), name, None):
                    return found
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
