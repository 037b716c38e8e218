"""Plans before the first candidate, and again when the same test keeps failing."""

from pytest_execugraph import Agent, Turn

INSTRUCTION = """\
Plan the solution in three short lines of plain English, without code:
Approach: ...
Edge cases: ...
Complexity: ..."""
PREFILL = "Approach:"
FIX_INSTRUCTION = """\
Plan the change in two short lines of plain English, without code:
Cause: ...
Change: ..."""
FIX_PREFILL = "Cause:"
# Two failures bring a second plan. If that fares no better, the Generator goes on without one.
HOPELESS_AFTER = 4


def plan(turn: Turn) -> str | None:
    if len(turn.attempts) >= HOPELESS_AFTER:
        return None
    parts = [f"From the {note.agent}:\n{note.text}" for note in turn.notes]
    if turn.verdict:
        parts.append(f"The first plan keeps failing. {turn.verdict.feedback}\nFind another way.")
    is_fix = any(module.editable for module in turn.problem.modules)
    instruction, prefill = (FIX_INSTRUCTION, FIX_PREFILL) if is_fix else (INSTRUCTION, PREFILL)
    reply = turn.ask("\n\n".join([*parts, instruction]), prefill=prefill, max_tokens=160)
    return reply.prose(prefill)


AGENT = Agent("planner", "plan", plan)
