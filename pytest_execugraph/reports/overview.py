"""What the Markdown and HTML reports both say at the top. None of it is a model's text."""

from collections import Counter
from collections.abc import Iterable, Iterator

from pytest_execugraph.reports.interval import estimate, finished
from pytest_execugraph.reports.model import ProblemRecord, Report
from pytest_execugraph.reports.wording import count, duration, percent

STATUSES = ("error", "overfit", "unsolved", "solved")


def headline(report: Report) -> str:
    """Return a line such as "3 of 4 problems solved (75%)"."""
    rows, found = finished(report.problems), estimate(report.problems)
    if found is None:
        return "no problem was finished" if report.problems else "no problems found"
    noun = "trial" if report.setup.trials > 1 else "problem"
    noun = noun if len(rows) == len(report.problems) else f"finished {noun}"
    solved = sum(row.status == "solved" for row in rows)
    return f"{solved:,} of {count(len(rows), noun)} solved ({percent(found.rate)})"


def figures(report: Report) -> Iterator[str]:
    """Yield a sentence each on the interval, pass@k, the holdouts and the cost."""
    summary = report.summary
    if found := estimate(report.problems):
        once = ", each counted once for all its trials" * (report.setup.trials > 1)
        yield (
            f"95% interval {percent(found.low)} to {percent(found.high)}"
            f" (Wilson, {count(found.problems, 'problem')}{once})."
        )
    # The summary's figures count an unfinished trial as a miss.
    if report.setup.trials > 1 and len(finished(report.problems)) == len(report.problems):
        shown = {1, 2, 3, 5, 10, 25, 50, 100, report.setup.trials}
        rates = (f"pass@{k} {percent(rate)}" for k, rate in summary.pass_at_k.items() if k in shown)
        yield f"{', '.join(rates)}."
    if overfit := sum(row.status == "overfit" for row in report.problems):
        yield f"{overfit:,} of the misses passed the visible tests but failed a holdout."
    if report.problems:
        yield (
            f"{count(summary.calls, 'model call')}, {summary.prompt_tokens:,} tokens read,"
            f" {summary.completion_tokens:,} written, {duration(summary.seconds)}."
        )


def caveats(report: Report) -> Iterator[str]:
    """Yield each reason why the figures may not measure the model."""
    if report.setup.replayed:
        yield "The replies were replayed from a file: this run measures no model."
    if unfinished := len(report.problems) - len(finished(report.problems)):
        yield f"{unfinished:,} did not finish. They are left out, not counted as misses."
    if reused := sum(problem.reused for problem in report.problems):
        yield f"{count(reused, 'stored solution')} reused. To measure a model, use --synth-fresh."


def failures(report: Report) -> list[tuple[str, int]]:
    """Return the number of failed attempts in each class, commonest first."""
    outcomes = (attempt.outcome for row in report.problems for attempt in row.attempts)
    return Counter(str(outcome) for outcome in outcomes if outcome != "passed").most_common()


def checks(report: Report) -> list[tuple[str, int, int]]:
    """Return the name of each of the team's checks, its runs, and its refusals."""
    runs, refusals = Counter[str](), Counter[str]()
    for row in report.problems:
        for step in row.steps:
            if step.stage == "check":
                runs[step.agent] += 1
                refusals[step.agent] += bool(step.note)
    return [(name, number, refusals[name]) for name, number in runs.items()]


def groups(report: Report) -> list[tuple[str, str, int, int]]:
    """Return kind, name, solved and finished for each marker and folder.

    One that covers the whole run is left out.
    """
    rows = finished(report.problems)
    sizes, solved = Counter[tuple[str, str]](), Counter[tuple[str, str]]()
    for row in rows:
        for group in [("folder", row.folder), *(("marker", marker) for marker in row.markers)]:
            sizes[group] += 1
            solved[group] += row.status == "solved"
    return [(*g, solved[g], size) for g, size in sorted(sizes.items()) if size < len(rows)]


def worst_first(problems: Iterable[ProblemRecord]) -> list[ProblemRecord]:
    return sorted(problems, key=lambda problem: STATUSES.index(problem.status))


def label(problem: ProblemRecord, report: Report) -> str:
    return f"{problem.id} #{problem.trial}" if report.setup.trials > 1 else problem.id


def result(problem: ProblemRecord) -> str:
    """Say in a few words how far a trial got."""
    parts = ["fix"] * problem.fix
    if problem.status == "unsolved" and problem.solved_targets:
        parts.append(f"{len(problem.solved_targets)}/{len(problem.targets)} targets")
    if problem.status == "unsolved" and (best := problem.best):
        parts += [f"best {best.passed}/{best.total}"] * bool(best.total) + [best.outcome]
    parts += measures(problem)
    return ", ".join(parts + ["reused"] * problem.reused + ["written"] * problem.written)


def measures(problem: ProblemRecord) -> Iterator[str]:
    """Yield a trial's single edits, coverage, mutants and holdout score, where it has them."""
    if problem.single_edits:
        yield count(len(problem.single_edits), "single edit")
    if problem.coverage is not None:
        yield f"coverage {int(problem.coverage)}%"
    if mutants := problem.mutants:
        yield f"{count(mutants.tried, 'edit')} tried, {len(mutants.survivors)} unnoticed"
    if problem.holdout and problem.holdout.total:
        yield f"holdout {problem.holdout.passed}/{problem.holdout.total}"
