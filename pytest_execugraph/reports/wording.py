"""How figures and settings are put into words, the same way in every view."""

import re

from pytest_execugraph.reports.model import ModelRecord, Setup

# Terminal escapes, and the marks that make text display in another order than it runs.
_HIDDEN = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
# CI runners take orders from a log: `::name` at the start of a line, and anywhere `##[name]`,
# `##vso[name]` or `##teamcity[name]`. Wrapping can bring any word to the start of a line.
_LINE_COMMAND = re.compile(r"(?<!\S)::")
_BRACKET_COMMAND = re.compile(r"(##[A-Za-z]*)\[")


def printable(text: str) -> str:
    """Return a text with its control characters spelled out, so that it shows as it is."""
    return _HIDDEN.sub(lambda found: ascii(found[0])[1:-1], text.replace("\r\n", "\n"))


def for_terminal(text: str) -> str:
    """Return ``printable`` text in which a backslash also disarms each command to a CI runner."""
    text = _LINE_COMMAND.sub(r"\\::", printable(text))
    return _BRACKET_COMMAND.sub(r"\1\\[", text)


def shorten(text: str, limit: int) -> str:
    return text if len(text) <= limit else f"{text[:limit]}... ({len(text) - limit:,} more)"


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def percent(rate: float) -> str:
    return f"{rate:.1f}".removesuffix(".0") + "%"


def duration(seconds: float) -> str:
    return f"{seconds:.1f} s" if seconds < 100 else f"{seconds:,.0f} s"


def setup_facts(setup: Setup) -> dict[str, str]:
    """Return the settings that the run had, by name."""
    facts = _model_facts("model", setup.model)
    for agent, model in setup.agent_models.items():
        facts |= _model_facts(f"{agent} model", model)
    facts |= {
        "workflow": setup.workflow,
        "agents": ", ".join(setup.agents),
        "checks": "; ".join(setup.checks),
        "hint": setup.hint,
        "instructions": setup.instructions,
        "existing code": "may change" if setup.fix else None,
        "retries": setup.retries,
        "budget": setup.budget and f"{setup.budget:g} s",
        "run budget": setup.run_budget and f"{setup.run_budget:g} s",
        "timeout": setup.timeout and f"{setup.timeout:g} s",
        "seed": setup.seed,
        "temperature": setup.temperature,
        "trials": setup.trials,
        "sandbox": setup.sandbox,
        **setup.versions,
    }
    return {fact: str(value) for fact, value in facts.items() if value not in (None, "")}


def _model_facts(role: str, model: ModelRecord | None) -> dict[str, object]:
    if model is None:
        return {}
    return {
        role: model.spec,
        f"{role} digest": model.digest and model.digest.removeprefix("sha256:")[:12],
        f"{role} quantization": model.quantization,
        f"{role} window": None if model.spec.startswith("replay:") else model.context_tokens,
    }
