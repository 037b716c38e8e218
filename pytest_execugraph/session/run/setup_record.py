"""The report's account of how a run was set up."""

import hashlib
import platform
from collections.abc import Iterable
from contextlib import suppress
from importlib.metadata import PackageNotFoundError, version

from pytest_execugraph.base.settings import Settings
from pytest_execugraph.reports.model import Setup
from pytest_execugraph.session.run.models import ModelConnections
from pytest_execugraph.workflow.resolution import ResolvedWorkflow

_VERSIONS = ("pytest-execugraph", "pytest", "langgraph", "langchain-ollama", "llama-cpp-python")


def describe_setup(
    settings: Settings,
    workflow: ResolvedWorkflow | None,
    models: ModelConnections,
    sandboxes: Iterable[str],
) -> Setup:
    """Return the report's ``setup``. ``workflow`` is None if the run ended before it had one."""
    return Setup(
        model=models.describe(models.spec) if models.spec else None,
        agent_models={a: models.describe(spec) for a, spec in settings.agent_models.items()},
        replayed=any(spec.startswith("replay:") for spec in models.specs),
        fix=settings.fixes,
        workflow=workflow.name if workflow else settings.workflow,
        agents=[agent.name for agent in workflow.agents] if workflow else [],
        checks=list(settings.checks),
        hint=settings.hint,
        instructions=_digest(settings.instruction_text),
        retries=workflow.retries if workflow else settings.retries,
        budget=settings.budget,
        run_budget=settings.run_budget,
        timeout=settings.sandbox.timeout,
        seed=settings.seed,
        temperature=settings.temperature,
        trials=settings.trials,
        sandbox=", ".join(sorted(sandboxes)),
        versions=_versions(),
    )


def _digest(text: str) -> str:
    return text and hashlib.sha256(text.encode()).hexdigest()[:12]


def _versions() -> dict[str, str]:
    found = {"python": platform.python_version()}
    for name in _VERSIONS:
        with suppress(PackageNotFoundError):
            found[name] = version(name)
    return found
