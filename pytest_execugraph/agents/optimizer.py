"""Proposes a rewrite of a candidate that passed. The workflow decides whether it is kept."""

from pytest_execugraph import Agent, Reply, Turn

INSTRUCTION = """\
This solution passes the tests:
{code}

Make it faster or simpler, with the same behaviour."""


def optimize(turn: Turn) -> Reply | None:
    # A fix is to change as little as it can, and the code around it is the user's.
    if turn.candidate is None or any(module.editable for module in turn.problem.modules):
        return None
    return turn.ask_for_code(INSTRUCTION.format(code=turn.candidate.markdown))


AGENT = Agent("optimizer", "improve", optimize)
