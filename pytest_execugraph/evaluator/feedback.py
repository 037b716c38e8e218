"""Puts a failure into a few plain lines that a small model can act on."""

import os
import re
import sys
import tempfile
import textwrap
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from pytest_execugraph.base.failure import CodeLocation, Failure
from pytest_execugraph.base.limits import FEEDBACK_CHARACTERS
from pytest_execugraph.base.verdict import TraceEvent
from pytest_execugraph.evaluator.source_lookup import SourceLookup
from pytest_execugraph.sandbox.protocol.job import SCRATCH_PREFIX
from pytest_execugraph.sandbox.protocol.value_text import clip, encodable

HOLDOUT = "A held-out test failed."

_ERROR_LINES = 12
_HINT_CHARACTERS = 480
# pytest's and unittest's hints to a person, the markers under a diff, and blank lines.
_NOISE = re.compile(r"Use -v+ to|use '-v+' to|Set self.maxDiff|^\s*\?[ ^+-]*$|^\s*$")
# pytest ends a comparison with this part only under -v or on CI, where prompts must be the same.
_FULL_DIFF = re.compile(r"^\s*Full diff:.*", re.MULTILINE | re.DOTALL)


def compose(
    failure: Failure,
    test: str | None,
    source: SourceLookup,
    root: Path,
    suspects: Sequence[str] = (),
    caught: Failure | None = None,
) -> str:
    """Return the feedback on a failure: the test's line, the error, and the candidate's line.

    ``suspects`` are the synthesized lines that only failing tests ran. ``caught`` is an error of
    the candidate's that other code kept from the test.
    """
    parts = []
    statement = _quote(failure.in_test, source)
    if test:
        name = clip(test.partition("::")[2] or test, 120)
        parts.append(f"{name} failed:" if statement else f"{name} failed.")
    parts += [statement, _shortened(scrub(failure.text, root))]
    if caught:
        # The test's own error is only a consequence, so its start will do.
        parts[-1] = clip("\n".join(parts[-1].splitlines()[:2]), 240)
        parts += ["Before that, your code raised:", _shortened(scrub(caught.text, root))]
        failure = caught
    if quoted := _quote(failure.in_candidate, source):
        lead = "It was stuck here" if failure.outcome == "timeout" else "At this line"
        parts.append(f"{lead} in your code:\n{quoted}")
    parts.append(clip(failure.hint, _HINT_CHARACTERS))
    if unquoted := [line for line in suspects if line not in quoted]:
        lines = textwrap.indent(clip("\n".join(unquoted), 250), "    ")
        parts.append(f"Only the failing tests ran these lines:\n{lines}")
    return clip(encodable(scrub("\n".join(filter(None, parts)), root)), FEEDBACK_CHARACTERS)


def scrub(text: str, root: Path) -> str:
    """Take out the paths that differ between machines and between runs."""
    temporary = re.escape(os.path.realpath(tempfile.gettempdir()) + os.sep)
    text = re.sub(rf"{temporary}{SCRATCH_PREFIX}\w*(?:/work(?:/pytest|/tmp)?)?", "<tmp>", text)
    names = {sys.prefix: "<python>", sys.base_prefix: "<python>", str(root): "."}
    names.setdefault(os.path.expanduser("~"), "~")  # noqa: PTH111 (Path.home raises if there is none)
    for path in sorted(names, key=len, reverse=True):
        if path not in (os.sep, "/usr"):
            text = re.sub(rf"(?<![\w.>]){re.escape(path)}(?![\w-])", names[path], text)
    return text


def scrub_event(event: TraceEvent, root: Path) -> TraceEvent:
    """Take such paths out of the values in one step of a trace."""
    variables = tuple((name, scrub(text, root)) for name, text in event.variables)
    return replace(event, variables=variables, result=event.result and scrub(event.result, root))


def _quote(location: CodeLocation | None, source: SourceLookup) -> str:
    """Return the statement at a location, with the values of the variables that it names."""
    if location is None or not (statement := source.quote(location)):
        return ""
    names = dict.fromkeys(re.findall(r"(?<![\w.])\w+", statement))
    # In a test, self is the test case, whose attributes are unittest's.
    if not source.is_synthesized(location):
        names.pop("self", None)
    known = location.variables
    # A client or a session that the line only calls: a cut dump of its insides tells nothing.
    only_called = set(names) - set(re.findall(r"(?<![\w.])(\w+)\b(?!\.\w+\()", statement))
    shown = [n for n in names if n in known and not (n in only_called and _is_dump(known[n]))]
    values = [f"{name} = {known[name]}" for name in shown]
    quoted = textwrap.indent(clip(statement, 250), "    ")
    return f"{quoted}\nwith {clip(', '.join(values), 200)}" if values else quoted


def _is_dump(value: str) -> bool:
    """Return True for the attributes of an object that was too large to show whole."""
    return bool(re.match(r"\w+\(\w+=.* \.\.\. ", value))


def _shortened(text: str) -> str:
    """Return the first lines of an error, without the noise."""
    text = _FULL_DIFF.sub("", text)
    lines = [clip(line.rstrip(), 240) for line in text.splitlines() if not _NOISE.search(line)]
    return clip("\n".join(lines[:_ERROR_LINES]), 600)
