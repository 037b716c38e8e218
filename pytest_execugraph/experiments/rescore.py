"""Judges the candidates in a report against the tests as they are now, with no model.

The candidates are written to a replay file, and pytest is run with that file as its model.
"""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from pytest_execugraph.base.errors import UsageError
from pytest_execugraph.experiments import launch
from pytest_execugraph.experiments.pairing import pair_by_tests
from pytest_execugraph.reports.interval import finished
from pytest_execugraph.reports.markup import listing, name, table
from pytest_execugraph.reports.model import ModelRecord, ProblemRecord, Report
from pytest_execugraph.reports.summary import summarize
from pytest_execugraph.reports.wording import count


def rescore(before: Report, source: str, args: Sequence[str]) -> tuple[Report, str]:
    """Judge a report again, in the working directory. Return the new report, and what changed.

    The new report has the problems that are both in the old one and among today's. ``source`` is
    what to call the old report, and ``args`` go to pytest.
    """
    stored = finished(before.problems)
    if not any(any(_candidates(record)) for record in stored):
        raise UsageError(f"{source} holds no candidate to judge: no finished problem has code")
    # A replay file knows a fix by the id that it has while it is unsolved.
    found_as = {record.id: record.id for record in stored}
    if before.setup.fix:
        has_targets = any(arg.startswith("--synth-target") for arg in args)
        args = [*args, *([] if has_targets else ["--synth-fix"])]
        found_as = pair_by_tests(stored, _replay({}, args).problems)
    # A replay file has one queue for each problem, so each trial needs a run of its own.
    runs = {}
    today: dict[tuple[str, int], ProblemRecord] = {}
    for trial in sorted({record.trial for record in stored}):
        records = [r for r in stored if r.trial == trial and r.id in found_as]
        replies = {found_as[r.id]: _candidates(r, fix=before.setup.fix) for r in records}
        runs[trial] = _replay(replies, args)
        old_ids = pair_by_tests(runs[trial].problems, stored) if before.setup.fix else {}
        today |= {(old_ids.get(r.id, r.id), trial): r for r in runs[trial].problems}
    found = dict.fromkeys(p for p, _ in today if all((p, trial) in today for trial in runs))

    problems = []
    for old in before.problems:
        if old.id in found and old.status == "error":
            unjudged = ProblemRecord(id=old.id, trial=old.trial, tests=old.tests, error=old.error)
            problems.append(unjudged)
        elif old.id in found:
            problems.append(_trimmed(today[old.id, old.trial], old))
    if not problems:
        raise UsageError(
            f"none of the problems in {source} is among today's. Start where that run started,"
            " with the same test paths. Code that has been written since is no longer a problem"
        )
    report = next(iter(runs.values()))
    report.problems, report.summary = problems, summarize(problems)
    report.setup.model = ModelRecord(spec=f"replay:{source}")
    report.setup.trials = before.setup.trials
    return report, "\n\n".join(_changes(before, report) + _left_out(before, list(found)))


def _candidates(record: ProblemRecord, *, fix: bool = False) -> list[str | None]:
    """Return the code of each attempt in order. One that passed is given as it was delivered.

    The code of a ``fix`` cannot show a definition that it removes, so its diff comes last.
    """
    codes = [record.code if each.outcome == "passed" else each.code for each in record.attempts]
    return [*(codes or [record.code]), *([record.diff] if fix and record.diff else [])]


def _replay(candidates: Mapping[str, list[str | None]], args: Sequence[str]) -> Report:
    """Run pytest with each problem's candidates for the model's replies."""
    lines = []
    for problem, codes in candidates.items():
        for code in codes:
            # Fenced, or it could be taken to continue the Generator's prefill and be cut short.
            reply = f"```python\n{code}\n```" if code and "```" not in code else code or ""
            lines.append(json.dumps({"problem": problem, "reply": reply}) + "\n")
    with TemporaryDirectory(prefix="execugraph-") as folder:
        replies = Path(folder, "replies.jsonl")
        replies.write_text("".join(lines), "utf-8")
        options = {
            "synth_model": f"replay:{replies}",
            "synth_rescoring": True,  # best-of-n, with the project's check agents and no others
            "synth_retries": str(max(map(len, candidates.values()), default=1) - 1),
            # The project's own settings for these are taken back.
            **dict.fromkeys(("synth_budget", "synth_run_budget", "synth_trials"), ""),
            "synth_agent_models": [],
        }
        return launch.run(launch.Launch(directory=Path.cwd(), args=args, options=options))


def _trimmed(new: ProblemRecord, old: ProblemRecord) -> ProblemRecord:
    """Drop the repeats that fill a short queue of replies, and the calls, since none was made."""
    tried = len(new.attempts) if new.status == "solved" else len(_candidates(old))
    steps = [step for step in new.steps if step.stage == "evaluate"][:tried]
    update = {"trial": old.trial, "attempts": new.attempts[:tried], "steps": steps, "calls": 0}
    return new.model_copy(update={"id": old.id, **update})


def _changes(before: Report, after: Report) -> list[str]:
    """Return a sentence on the two scores, and a table of the problems whose status changed."""
    old_status = {(record.id, record.trial): record.status for record in before.problems}
    several = before.setup.trials > 1
    judged = finished(after.problems)
    rows = []
    for new in judged:
        if old_status[new.id, new.trial] != new.status:
            label = f"{name(new.id)} #{new.trial}" if several else name(new.id)
            rows.append([label, old_status[new.id, new.trial], new.status, _cause(new)])
    solved_then = sum(old_status[new.id, new.trial] == "solved" for new in judged)
    solved_now = sum(new.status == "solved" for new in judged)
    return [
        f"{solved_now} of {count(len(judged), 'trial' if several else 'problem')} solved under"
        f" today's tests, and {solved_then} before. No model was called.",
        table(["problem", "before", "now", "why"], rows, "<<<<") if rows else "No change.",
    ]


def _left_out(before: Report, today: list[str]) -> list[str]:
    """Return a sentence on each kind of problem that was not judged."""
    known = dict.fromkeys(record.id for record in before.problems)
    unfinished = dict.fromkeys(record.id for record in before.problems if record.status == "error")
    reasons = {
        "Left out, as no selected test needs them now": [p for p in known if p not in today],
        "Left out, as the report has no code for them": [p for p in today if p not in known],
        "Left unfinished by that run, and not judged": [p for p in unfinished if p in today],
    }
    return [f"{reason}: {listing(problems)}" for reason, problems in reasons.items() if problems]


def _cause(record: ProblemRecord) -> str:
    """Return a few words on why a problem has its status."""
    if record.status == "solved":
        return f"attempt {len(record.attempts)} passes"
    if record.status == "overfit" and record.holdout:
        return f"holdout {record.holdout.passed}/{record.holdout.total}"
    best = record.best
    if best and best.test:
        return f"{name(best.test.rpartition('::')[2])}: {best.outcome}"
    return best.outcome if best else ""
