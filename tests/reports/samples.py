"""Reports made without a run."""

from pathlib import Path

from pytest_execugraph.reports.model import FORMAT, ProblemRecord, Report, Setup
from pytest_execugraph.reports.summary import summarize

# Frozen: every later release must open it. Add a file beside it for another format.
FORMAT_1 = Path(__file__).with_name("format-1.json")
HOSTILE = (
    "zebra | \\| ` ``` ```` </details></pre></script><marquee>@octocat #1 www.example.com"
    "\n```\n\n# title\n<img src=x onerror='document.title=1'>\" onclick=\"x\x1b[2J\u202e{{ 7 }}"
)
STATUSES = {"+": "solved", "-": "unsolved", "~": "overfit", "!": "error"}


def report_of(problems, **fields):
    return Report(format=FORMAT, summary=summarize(problems), problems=problems, **fields)


def run(results, cost=1, **setup):
    """``results`` has a word for each problem, and in it a sign for each trial."""
    problems = [
        ProblemRecord(
            id=f"p{number}",
            trial=trial,
            status=STATUSES[sign],
            calls=cost,
            prompt_tokens=100 * cost,
            seconds=2 * cost,
        )
        for number, word in enumerate(results.split())
        for trial, sign in enumerate(word, 1)
    ]
    trials = max((problem.trial for problem in problems), default=1)
    return report_of(problems, setup=Setup(trials=trials, **setup))


def saying(text, problems=2):
    """A report with ``text`` wherever a model, a test or a plugin can put any."""
    exchange = dict.fromkeys(("model", "system", "prompt", "prefill", "reply"), text)
    exchange |= {"truncated": False, "temperature": 0, "seed": 0}
    attempt = {"outcome": "runtime", "code": text, "test": text, "feedback": text}
    rows = [
        ProblemRecord(
            id=f"{number}{text}",
            status="unsolved",
            **dict.fromkeys(("code", "error"), text),
            **{key: [text] for key in ("targets", "tests", "markers", "warnings")},
            folder=f"{number}{text}",
            diff=text * (number % 2),
            coverage=50,
            gaps=[{"module": text, "line": 1, "text": text, "branch": False}],
            mutants={"tried": 1, "survivors": [{"module": text, "line": 1, "edit": text}]},
            differences=[dict.fromkeys(("other", "result", "other_result", "test"), text)],
            solved_targets=[text] * (number % 2),
            attempts=[
                attempt | {"code": "first", "repairs": [text], "single_edits": [text]},
                attempt,
            ],
            improvements=[attempt | {"agent": text, "kept": False, "reason": text}],
            steps=[
                {"agent": text, "stage": "plan", "note": text, "exchanges": [exchange]},
                {"agent": text, "stage": "explain", "note": text, "error": text},
                {"agent": text, "stage": "check", "note": text, "part": [text]},
                *[{"agent": "evaluator", "stage": "evaluate"}] * 3,
            ],
        )
        for number in range(problems)
    ]
    return report_of(
        rows,
        created=text,
        error=text,
        gates=[{"name": "baseline", "met": False, "message": text}],
        setup={"model": {"spec": text}, "workflow": text, "versions": {text: text}},
    )
