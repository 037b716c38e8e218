"""Tells the user how the accepted code works."""

from pytest_execugraph import Agent, Turn

INSTRUCTION = """\
This solution passes the tests:
{code}

Explain it in two short lines of plain English, without code:
Approach: ...
Complexity: ..."""
PREFILL = "Approach:"
FIX_INSTRUCTION = """\
With the code changed to this, the tests pass:
{code}

Explain the change in two short lines of plain English, without code:
Cause: ...
Change: ..."""
FIX_PREFILL = "Cause:"


def explain(turn: Turn) -> str | None:
    if turn.candidate is None:
        return None
    is_fix = any(module.editable for module in turn.problem.modules)
    template, prefill = (FIX_INSTRUCTION, FIX_PREFILL) if is_fix else (INSTRUCTION, PREFILL)
    instruction = template.format(code=turn.candidate.markdown)
    return turn.ask(instruction, prefill=prefill, max_tokens=160).prose(prefill)


AGENT = Agent("explainer", "explain", explain)
