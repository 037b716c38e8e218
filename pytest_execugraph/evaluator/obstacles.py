"""Recognizes tests that no code could make pass, so that no model is asked for any."""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from pytest_execugraph.base.failure import Failure
from pytest_execugraph.base.naming import relative_path
from pytest_execugraph.base.problem import Edit, Module, is_fix
from pytest_execugraph.evaluator.probe.results import NodeResult, Probe
from pytest_execugraph.sandbox.protocol.run_log import HiddenInput
from pytest_execugraph.sandbox.protocol.value_text import clip

_STAND_IN = "unwritten_definition"
_STAND_IN_CODE = f"""
def {_STAND_IN}(*args, **kwargs):
    raise NotImplementedError
"""
# A value yet to be written, as it shows in a message: the path "None/data.csv", say.
_PLACEHOLDER = re.compile(rf"\bNone\b|{_STAND_IN}")
_ADDRESS = re.compile(rb"localhost|\d+\.\d+\.\d+\.\d+|://|\bimport\b")
_ERROR_CHARACTERS = 400


def with_stand_ins(module: Module) -> Edit:
    """Return the unchanged module with a stub for each missing name, so that tests can start."""
    names = [t.name for t in module.targets if t.kind == "missing" and t.name.isidentifier()]
    code = "".join(f"globals()[{name!a}] = {_STAND_IN}\n" for name in names)
    addition = f"\n{_STAND_IN_CODE}{code}" if names else ""
    return Edit(module, (module.original or b"") + addition.encode(), frozenset())


def find_obstacle(probes: Iterable[Probe], modules: Sequence[Module], root: Path) -> str | None:
    """Say what keeps the tests from running, given their probes on the unchanged source.

    Only a failure before any target was called is sure not to be the missing code's doing.
    """
    kinds = {target.kind for module in modules for target in module.targets}
    # Unlike a call, the use of an unwritten value leaves no trace.
    has_values = bool(kinds & {"constant", "missing"})
    called = False
    for probe in probes:
        if hidden := probe.log.hidden:
            return describe_hidden(hidden, root)
        if any(node.called for node in probe.log.collectors.values()):
            return None
        for test, result in (probe.collectors | probe.tests).items():
            if result.log.called:
                called = True
            elif is_fix(modules) and result.failure and result.failure.cause == "set-up":
                continue  # A fixture or an import may be what runs into the bug.
            elif result.failure and _is_obstacle(result.failure, has_values, called):
                return describe_failure(test, result.failure)
    return None


def _is_obstacle(failure: Failure, has_values: bool, called_earlier: bool) -> bool:
    """Return True if the failure of a test that called no target lies outside the missing code."""
    if has_values and _PLACEHOLDER.search(failure.text):
        return False
    if failure.cause == "set-up":
        # An earlier test may have been meant to prepare what a later fixture expects.
        return not (called_earlier or has_values)
    return failure.cause in ("environment", "connection")


def describe_obstacle(test: str, result: NodeResult, probe: Probe, root: Path) -> str:
    """Say why no change to existing code would make a test pass, or return "" if one may."""
    while_loading = (each for node in probe.log.collectors.values() for each in node.hidden)
    if hidden := result.log.hidden.union(while_loading):
        return describe_hidden(hidden, root)
    if result.failure and result.failure.cause in ("environment", "connection"):
        return describe_failure(test, result.failure, "the code")
    return ""


def describe_failure(test: str | None, failure: Failure, code: str = "the missing code") -> str:
    """Tell the user of a failure that no code can mend, and what to do about it."""
    error = " ".join(clip(failure.text, _ERROR_CHARACTERS).split()).rstrip(".")
    advice = failure.advice or "Mend that, and run again."
    return f"{test or 'pytest'} fails for a reason outside {code}: {error}. {advice}"


def describe_hidden(hidden: Iterable[HiddenInput], root: Path) -> str:
    """Name what the tests read and the sandbox hides, with the ini lines that would show it."""
    variables = sorted({each.name for each in hidden if each.kind == "variable"})
    paths = {Path(each.name) for each in hidden if each.kind == "file"}
    files = sorted(relative_path(path, root.resolve()) for path in paths)
    lines = [f"`synth_readable = {name}`" for name in files]
    otherwise = ""
    if variables:
        lines.insert(0, f"`synth_env = {' '.join(variables)}`")
        otherwise = ", or unset what the tests should go without"
    return (
        f"the tests read {', '.join([*variables, *files])}, which the sandbox hides, so they would"
        f" not run as in your shell. Add {' and '.join(lines)} to the ini file{otherwise}."
    )


def may_choose_a_server(edits: Sequence[Edit]) -> bool:
    """Return True if the synthesized lines hold an address, or import what may have a default."""
    for edit in edits:
        for number, line in enumerate(edit.content.splitlines(), 1):
            if number in edit.lines and _ADDRESS.search(line):
                return True
    return False
