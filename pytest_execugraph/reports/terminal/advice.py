"""What to run next, given how this run was set up."""

import shlex
from collections.abc import Iterable, Mapping
from itertools import pairwise

from pytest_execugraph.base.naming import first_few
from pytest_execugraph.base.settings import Settings
from pytest_execugraph.reports.wording import count

_LONGEST_COMMAND = 200
_NOT_REPEATED = ("--synthesize", "--synth-fresh", "--synth-trials", "--synth-report")
_WITH_A_VALUE = ("--synth-trials", "--synth-report")


def to_apply(args: Iterable[object]) -> str:
    """Return the command that writes the diffs shown, given this run's arguments.

    It repeats them, since another model, workflow or selection would give other diffs.
    """
    kept = []
    for before, word in pairwise(["", *map(str, args)]):
        if word.partition("=")[0] not in _NOT_REPEATED and before not in _WITH_A_VALUE:
            kept.append(word)
    command = shlex.join(["pytest", "--synthesize", "--synth-write", *kept])
    if len(command) > _LONGEST_COMMAND:
        return "To apply, run the same command with --synth-write, and without --synth-fresh."
    return f"To apply: {command}"


def for_left_out(reasons: Mapping[str, str], settings: Settings) -> list[str]:
    """Return what to say of the failing tests that are in no problem."""
    if reasons and not settings.fixes:
        failures = count(len(reasons), "failure")
        return [f"{failures} not from missing code: --synth-fix lets existing code change too."]
    by_reason: dict[str, list[str]] = {}
    for test, reason in reasons.items():
        by_reason.setdefault(reason, []).append(test)
    return [f"Left alone: {first_few(tests, 3)}: {why}." for why, tests in by_reason.items() if why]


def for_stale_mark(test: str) -> str:
    """Return what to do about a test that now passes under a strict xfail."""
    return (
        f"{test} passes with the new code, so its strict xfail mark can go."
        " Plain pytest fails the test until it does."
    )


def for_unsolved(settings: Settings) -> str:
    """Return what to try next for the problems that were not solved."""
    if settings.retries is not None and settings.workflow != "one-shot":
        more = "more --synth-retries"
    elif settings.workflow == "one-shot" or not (settings.budget or settings.run_budget):
        more = "more candidates (--synth-workflow search --synth-budget 180)"
    else:
        more = f"a larger {'--synth-budget' if settings.budget else 'synth_run_budget'}"
    guidance = "a docstring that says more"
    if settings.fix:
        guidance = "--synth-target to name the code at fault"
    return (
        f"For what is unsolved, try {more}, {guidance}, or a larger"
        " --synth-model. -vv shows every prompt and reply."
    )
