"""Shows what the tests leave open in code that has passed them. It asks no model."""

from pytest_execugraph import Agent, Turn


def audit(turn: Turn) -> None:
    turn.audit()


AGENT = Agent("auditor", "audit", audit)
