"""A problem's steps in order, each with the candidate that it judged."""

import difflib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from pytest_execugraph.reports.model import AttemptRecord, ProblemRecord, Step

_MOST_LINES = 400
_KINDS = {"+": "added", "-": "removed", "@": "hunk"}


@dataclass(frozen=True)
class TimelineEntry:
    """A step. ``change`` is the diff from the candidate before, or None if there was none.

    The first step of each part of a large problem has a ``heading``.
    """

    step: Step
    heading: str
    title: str = ""
    attempt: AttemptRecord | None = None
    change: str | None = None


def entries(problem: ProblemRecord) -> Iterator[TimelineEntry]:
    """Yield a problem's steps, pairing each evaluation with its attempt or rewrite."""
    attempts = [(f"attempt {n}", attempt) for n, attempt in enumerate(problem.attempts, 1)]
    rewrites, previous = list(problem.improvements), None
    # A record that was made by a script may have attempts and no steps.
    spare = len(attempts) - sum(_judges(step, problem) for step in problem.steps)
    steps = [*problem.steps, *[Step(agent="evaluator", stage="evaluate")] * spare]
    for step, heading in zip(steps, _headings(steps), strict=True):
        # The code of two parts has nothing to compare.
        previous = None if heading else previous
        attempt: AttemptRecord
        if _judges(step, problem) and attempts:
            title, attempt = attempts.pop(0)
            accepted = True
        elif rewrites and (
            # A reply without code is never evaluated, so it belongs to the agent's own step.
            _judges(step, problem) if rewrites[0].code else step.agent == rewrites[0].agent
        ):
            attempt = rewrite = rewrites.pop(0)
            accepted = rewrite.kept
            title = f"rewrite {'kept' if accepted else 'dropped'}: {rewrite.reason}"
        else:
            yield TimelineEntry(step, heading)
            continue
        change = _diff(previous, attempt.code) if previous and attempt.code else None
        yield TimelineEntry(step, heading, title, attempt, change)
        previous = (attempt.code or previous) if accepted else previous


def diff_lines(diff: str) -> Iterator[tuple[str, str]]:
    """Yield each line of a diff with its CSS class."""
    lines = diff.replace("\r\n", "\n").rstrip("\n").split("\n")
    for line in lines[:_MOST_LINES]:
        is_header = line.startswith(("--- a/", "--- /dev/null", "+++ b/"))
        yield "hunk" if is_header else _KINDS.get(line[:1], ""), line
    if len(lines) > _MOST_LINES:
        yield "hunk", f"... {len(lines) - _MOST_LINES:,} more lines in the JSON report"


def _headings(steps: Sequence[Step]) -> Iterator[str]:
    """Yield a heading for each step that turns to other targets, and "" for the rest."""
    part, number = list[str](), 0
    for step in steps:
        if step.part == part:
            yield ""
            continue
        part, number = step.part, number + bool(step.part)
        names = ", ".join(target.rpartition(":")[2] for target in part)
        yield f"Part {number}: {names}" if part else "All parts together"


def _judges(step: Step, problem: ProblemRecord) -> bool:
    return step.stage == "evaluate" or (step.stage == "reuse" and problem.reused)


def _diff(before: str, after: str) -> str:
    old, new = (code.rstrip().split("\n") for code in (before, after))
    lines = difflib.unified_diff(old, new, lineterm="")
    return "\n".join(list(lines)[2:])
