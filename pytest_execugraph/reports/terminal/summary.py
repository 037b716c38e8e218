"""The section at the end of a run: diffs, warnings, figures and gates."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from pytest_execugraph.base.naming import first_few, relative_path
from pytest_execugraph.base.problem import Module
from pytest_execugraph.base.settings import Settings
from pytest_execugraph.reports.model import ProblemRecord, Report
from pytest_execugraph.reports.terminal import advice
from pytest_execugraph.reports.terminal.screen import Terminal
from pytest_execugraph.reports.wording import count, percent
from pytest_execugraph.reports.write_result import WriteResult

_HUNK = re.compile(r"@@ -\S+ \+(\d+)")
_MOST_DIFFS = 20
_ONE_WAY = "tests take only one way from here"


@dataclass(frozen=True)
class ShownProblem:
    """A record, with the paths that a report leaves out. See ``Solution`` for ``kept_at``."""

    record: ProblemRecord
    modules: Sequence[Module]  # those of its diff
    kept_at: Path | None


def show_summary(
    terminal: Terminal,
    report: Report,
    problems: Sequence[ShownProblem],
    writing: WriteResult,
    settings: Settings,
    root: Path,
    arguments: Iterable[object],
    left_out: Mapping[str, str],
) -> None:
    """Write the summary. ``arguments`` are the run's, for the command that applies the diffs.

    ``left_out`` are the failing tests that are in no problem, each with the reason if it has one.
    """
    summary = report.summary
    noun = "problem" if settings.trials == 1 else "trial"
    title = f"{summary.solved} of {count(summary.problems, noun)} solved"
    if summary.problems:
        title = f"{'stopped, ' * bool(report.error)}{title} ({percent(summary.pass_rate)})"
        if overfit := summary.statuses.get("overfit"):
            title += f", {overfit} overfit"
    else:
        title = "stopped" if report.error else "no problems found"
    complete = summary.problems and summary.solved == summary.problems
    colour = "red" if report.error else "green" if complete else "yellow"
    terminal.title(f"synthesis: {title}", **{colour: True})
    solved = [each for each in problems if each.modules or each.record.status == "solved"]
    unseen = [each for each in solved if each.record.id not in writing.reviewed]
    shown = unseen if terminal.verbosity > 0 else unseen[:_MOST_DIFFS]
    for problem in shown:
        _show_diff(terminal, problem, root)
    if len(shown) < len(unseen):
        terminal.line(f"... and {count(len(unseen) - len(shown), 'more diff')}, shown with -v")
    for problem in problems:
        _show_remarks(terminal, problem, root, writing)
    _show_figures(terminal, report)
    for remark in writing.remarks:
        terminal.paragraph(f"warning: {remark}", yellow=True)
    for name, reason in writing.refusals.items():
        terminal.paragraph(f"{name} was not written: {reason}", red=True)
    written = [o for o in solved if o.record.written]
    if paths := [relative_path(m.path, root) for o in written for m in o.modules]:
        terminal.paragraph(f"Wrote {', '.join(dict.fromkeys(paths))}", green=True)
    elif solved and not writing.refusals:
        terminal.line(f"Your files are unchanged. {advice.to_apply(arguments)}")
    if not settings.partial and any(p.record.solved_targets and not p.modules for p in problems):
        terminal.paragraph("With --synth-partial, a write also applies the targets that pass.")
    if summary.statuses.get("unsolved"):
        terminal.paragraph(advice.for_unsolved(settings))
    if not summary.problems and not report.error:
        need = "points to code that may change" if settings.fixes else "needs missing code"
        terminal.paragraph(f"No failing test {need}. --collect-only says more.")
    for line in advice.for_left_out(left_out, settings):
        terminal.paragraph(line)
    for gate in report.gates:
        verdict = "met" if gate.met else "MISSED"
        terminal.paragraph(f"Gate {gate.name} {verdict}: {gate.message}", red=not gate.met)
    if report.error:
        terminal.paragraph(f"execugraph: {report.error}", red=True, bold=True)


def show_problem(terminal: Terminal, problem: ShownProblem, root: Path) -> None:
    """Write one problem's diff, and all that the summary would say of it before a write."""
    _show_diff(terminal, problem, root)
    _show_remarks(terminal, problem, root, WriteResult())


def _show_figures(terminal: Terminal, report: Report) -> None:
    summary, setup = report.summary, report.setup
    if any(problem.holdout and problem.holdout.total for problem in report.problems):
        terminal.paragraph(
            f"Visible tests: {percent(summary.visible_rate)} of problems pass."
            f" With held-out tests: {percent(summary.pass_rate)},"
            f" a drop of {summary.visible_rate - summary.pass_rate:.3g} points."
        )
    if setup.trials > 1:
        chances = (f"pass@{k} {percent(rate)}" for k, rate in summary.pass_at_k.items())
        terminal.paragraph(", ".join(chances))
    for rates in (summary.by_marker, summary.by_folder):
        if len(rates) > 1:
            terminal.paragraph(", ".join(f"{n} {r.solved}/{r.problems}" for n, r in rates.items()))
    if summary.calls:
        terminal.paragraph(
            f"{count(summary.calls, 'model call')}, {summary.prompt_tokens:,} tokens read,"
            f" {summary.completion_tokens:,} written, {summary.seconds:.0f} s"
        )
    for agent, cost in summary.by_agent.items() if terminal.verbosity > 0 else ():
        tokens = cost.prompt_tokens + cost.completion_tokens
        effort = f"{cost.calls:4} calls {tokens:8,} tokens {cost.seconds:7.1f} s"
        terminal.line(f"  {agent:<12} {effort}")
    if setup.replayed:
        terminal.line("The replies were replayed from a file: this run measures no model.")


def _show_diff(terminal: Terminal, shown: ShownProblem, root: Path) -> None:
    """Write a solution's diff, with a mark on each line that the tests leave open."""
    paths = {m.name: f"+++ b/{relative_path(m.path, root)}" for m in shown.modules}
    gaps = {(paths[gap.module], gap.line): gap for gap in shown.record.gaps}
    unnoticed = {(paths[each.module], each.line): each.edit for each in shown.record.survivors}
    file, number = "", 0
    for line in shown.record.diff.rstrip("\n").split("\n"):
        line = line.rstrip("\r")
        if line in paths.values() or line.startswith(("--- a/", "--- /dev/null")):
            file = line
            terminal.line(line, bold=True)
        elif hunk := _HUNK.match(line):
            number = int(hunk[1])
            terminal.line(line, cyan=True)
        elif line.startswith(("-", "\\")):
            terminal.line(line, red=line.startswith("-"))
        else:
            remarks = []
            if gap := gaps.get((file, number)):
                remarks.append(_ONE_WAY if gap.branch else "no test ran this")
            if edit := unnoticed.get((file, number)):
                remarks.append(f"no test notices a change from {edit}")
            if remarks:
                terminal.line(f"{line}    <- {'; '.join(remarks)}", yellow=True)
            else:
                terminal.line(line, green=line.startswith("+"))
            number += 1


def _show_differences(terminal: Terminal, record: ProblemRecord) -> None:
    """Write each input on which code that passes disagrees, as a test that can be pasted."""
    if record.differences:
        news = "code that passes the tests disagrees here. Fill in the right result, and add"
        tests = "this test" if len(record.differences) == 1 else "these tests"
        terminal.paragraph(f"{record.id}: {news} {tests}:", yellow=True)
    for difference in record.differences:
        terminal.line(f"\n{difference.test}")


def _show_remarks(
    terminal: Terminal, shown: ShownProblem, root: Path, writing: WriteResult
) -> None:
    record = shown.record
    for warning in record.warnings:
        if warning not in writing.notes_on(record):
            terminal.paragraph(f"{record.id}: warning: {warning}", yellow=True)
    if record.error and record.status != "error":
        terminal.paragraph(f"{record.id}: {record.error}", red=True)
    if path := shown.kept_at:
        kept_at = relative_path(path, root)
        terminal.paragraph(f"{record.id} is {record.status}; best candidate: {kept_at}")
    if record.solved_targets and record.status != "solved":
        left = [t.partition(":")[2] for t in record.targets if t not in record.solved_targets]
        tally = f"{len(record.solved_targets)} of {len(record.targets)} targets pass their tests"
        terminal.paragraph(f"{record.id}: {tally}" + f"; left: {first_few(left)}" * bool(left))
    for each in record.survivors if not record.diff else ():
        terminal.paragraph(f"{record.id}: no test notices a change from {each.edit}", yellow=True)
    _show_differences(terminal, record)
    for step in record.explanations:
        if terminal.verbosity > 0:
            terminal.line(f"{record.id}, from the {step.agent}:", bold=True)
            for line in (step.note or "").splitlines():
                terminal.paragraph(line or " ", "  ")
    if record.explanations and terminal.verbosity <= 0:
        agents = " and the ".join(dict.fromkeys(step.agent for step in record.explanations))
        terminal.paragraph(f"{record.id}: -v shows what the {agents} wrote")
    for edit in record.single_edits if terminal.verbosity > 0 else ():
        terminal.paragraph(f"{record.id}: a single edit of the model's code changed {edit}")
    for rewrite in record.improvements if terminal.verbosity > 0 else ():
        fate = "kept" if rewrite.kept else "dropped"
        news = f"the {rewrite.agent}'s rewrite was {fate}: {rewrite.reason}"
        terminal.paragraph(f"{record.id}: {news}")
