"""A report for a job summary or a pull request comment."""

from collections.abc import Callable, Iterator, Sequence
from itertools import accumulate
from typing import TypeVar

from pytest_execugraph.reports import overview
from pytest_execugraph.reports.markup import block, span, table
from pytest_execugraph.reports.model import ProblemRecord, Report
from pytest_execugraph.reports.wording import count, duration, percent, setup_facts

# GitHub takes 65,536 characters in a comment, and 1 MiB in a job summary.
MOST_BYTES = 60_000
_ROWS_BYTES = 25_000
_SMALL_TABLE_BYTES = 3_000
_OPEN_ROWS = 25
_NOTE_BYTES = 200
_T = TypeVar("_T")


def render(report: Report) -> str:
    """Return a report as Markdown of at most ``MOST_BYTES``."""
    problems = overview.worst_first(report.problems)
    parts = [*_opening(report), *_problem_table(report, problems)]
    closing = list(_breakdowns(report))
    details = [text for problem in problems if (text := _details(report, problem))]
    shown = _fitting(details, MOST_BYTES - _NOTE_BYTES - sum(map(_size, [*parts, *closing])), _size)
    if left := len(details) - len(shown):
        shown.append(f"Details of {left:,} more are in the JSON and HTML reports.")
    return "\n\n".join([*parts, *closing, *(["### Details", *shown] if shown else [])]) + "\n"


def _opening(report: Report) -> Iterator[str]:
    setup = report.setup
    yield f"## Synthesis: {overview.headline(report)}"
    if report.error:
        yield "**The run stopped early, and no gate was judged.**"
        yield block(report.error, limit=1_000)
    lines = [
        f"Gate {gate.name} {'met' if gate.met else '**missed**'}: {span(gate.message, 1_000)}"
        for gate in report.gates
    ]
    lines += [f"**{caveat}**" for caveat in overview.caveats(report)]
    if setup.model:
        lines.append(f"Model {span(setup.model.spec)}, workflow {span(setup.workflow)}.")
    if lines := [*lines, *overview.figures(report)]:
        yield "\n".join(f"- {line}" for line in lines)


def _problem_table(report: Report, problems: list[ProblemRecord]) -> Iterator[str]:
    rows = []
    for problem in problems:
        status = problem.status if problem.status == "solved" else f"**{problem.status}**"
        effort = [str(len(problem.attempts)), duration(problem.seconds)]
        label = span(overview.label(problem, report))
        rows.append([label, status, *effort, overview.result(problem)])
    if rows:
        header = ["problem", "status", "attempts", "time", "result"]
        text = _table(header, rows, "<<>><", _ROWS_BYTES)
        yield text if len(rows) <= _OPEN_ROWS else _folded("Problems, worst first", [text])


def _breakdowns(report: Report) -> Iterator[str]:
    failures = [[outcome, str(number)] for outcome, number in overview.failures(report)]
    groups, costs = [], []
    for kind, name, solved, size in overview.groups(report):
        groups.append([f"{kind} {span(name)}", f"{solved}/{size}", percent(100 * solved / size)])
    for agent, cost in report.summary.by_agent.items():
        counts = [f"{n:,}" for n in (cost.calls, cost.prompt_tokens, cost.completion_tokens)]
        costs.append([span(agent), *counts, duration(cost.seconds)])
    facts = [[span(fact), span(value)] for fact, value in setup_facts(report.setup).items()]
    for title, header, rows, align in (
        ("Failed attempts by class", ["class", "attempts"], failures, "<>"),
        ("Rates by marker and folder", ["group", "solved", "rate"], groups, "<>>"),
        ("Cost by agent", ["agent", "calls", "tokens read", "written", "time"], costs, "<>>>>"),
        ("Set-up", ["setting", "value"], facts, "<<"),
    ):
        if rows:
            yield _folded(title, [_table(header, rows, align, _SMALL_TABLE_BYTES)])


def _details(report: Report, problem: ProblemRecord) -> str:
    parts = [f"Warning: {span(warning, 300)}" for warning in problem.warnings[:5]]
    parts += [f"Single edit: {span(edit, 300)}" for edit in problem.single_edits[:5]]
    if problem.error:
        parts.append(block(problem.error, limit=1_000))
    best = problem.best or next(reversed(problem.attempts), None)
    if problem.status == "unsolved" and best and best.feedback:
        parts.append(block(best.feedback, limit=1_000))
    if problem.diff:
        parts.append(block(problem.diff, "diff"))
    elif problem.code:
        parts.append(block(problem.code, "python"))
    for survivor in problem.survivors:
        place = span(f"{survivor.module}:{survivor.line}")
        parts.append(f"No test notices this change at {place}: {span(survivor.edit, 300)}")
    for difference in problem.differences:
        parts += ["The tests leave this open:", block(difference.test, "python", limit=1_500)]
    for step in problem.explanations[:3]:
        parts += [f"From the {span(step.agent)}:", block(step.note or "", limit=1_500)]
    # Markdown is off inside <summary>, so the name goes on a line of its own.
    title = f"\n\n{span(overview.label(problem, report))} {problem.status}\n\n"
    return _folded(title, parts) if parts else ""


def _table(header: list[str], rows: list[list[str]], align: str, room: int) -> str:
    shown = _fitting(rows, room, lambda row: sum(_size(c) + c.count("|") + 2 for c in row))
    text = table(header, shown, align, pad=False)
    left = len(rows) - len(shown)
    return f"{text}\n\nAnd {count(left, 'more row')}, in the full report." if left else text


def _folded(title: str, parts: list[str]) -> str:
    return "\n\n".join([f"<details><summary>{title}</summary>", *parts, "</details>"])


def _fitting(items: Sequence[_T], room: int, size: Callable[[_T], int]) -> list[_T]:
    """Return the first items that fit, whole: a cut could leave a fence open."""
    totals = accumulate(map(size, items))
    return [item for item, total in zip(items, totals, strict=True) if total <= room]


def _size(text: str) -> int:
    return len(text.encode()) + 2
