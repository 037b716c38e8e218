"""Classifies an exception, and finds the lines and values that explain it."""

import contextlib
import doctest
import errno
import traceback
import unittest
from collections.abc import Iterator
from dataclasses import replace
from types import FrameType

import pytest

from pytest_execugraph.base.failure import CodeLocation, ErrorFacts, Failure, FailureCause
from pytest_execugraph.base.verdict import Outcome
from pytest_execugraph.sandbox.child.failures import causes
from pytest_execugraph.sandbox.child.failures.hints import HintFinder
from pytest_execugraph.sandbox.child.failures.violations import ViolationWatcher
from pytest_execugraph.sandbox.child.origins import CodeOrigins
from pytest_execugraph.sandbox.child.values.description import Describer
from pytest_execugraph.sandbox.child.values.introspection import LoadedProject
from pytest_execugraph.sandbox.child.values.secrecy import is_settings, redact
from pytest_execugraph.sandbox.confinement.resources import FILE_MIB
from pytest_execugraph.sandbox.protocol.job import ChildJob
from pytest_execugraph.sandbox.protocol.value_text import clip, encodable, without_addresses

_CHARACTERS = 4000
_SETTINGS_CHARACTERS = 100
_EVASIONS = (pytest.skip.Exception, pytest.xfail.Exception, unittest.SkipTest)
_FAILED = pytest.fail.Exception
# What code raises when it uses a name, a parameter or a body that is yet to be written.
_UNWRITTEN = (AttributeError, NameError, ImportError, TypeError, NotImplementedError)

Frames = list[tuple[FrameType, int]]


class FailureExplainer:
    """Turns the exceptions of one run into ``Failure`` objects."""

    def __init__(self, job: ChildJob, origins: CodeOrigins, violations: ViolationWatcher) -> None:
        self._job = job
        self._origins = origins
        self._violations = violations
        self._project = LoadedProject(origins)
        self._hints = HintFinder(origins, self._project)
        self._has_candidate = any(source.lines for source in job.sources)
        self._is_locating = "project-lines" in job.instruments

    def evasion(self, error: BaseException) -> BaseException | None:
        """Return the skip or xfail behind an error, if the candidate raised it.

        A test may also skip itself on meeting ``NotImplementedError``, which counts the same.
        """
        evasions = (*_EVASIONS, NotImplementedError) if isinstance(error, _EVASIONS) else _EVASIONS
        for link in _chain(_unwrap(error)):
            if isinstance(link, evasions) and self._candidate_frame(_frames(link)):
                return link
        return None

    def explain(
        self, error: BaseException, test_file: str | None, *, setting_up: bool = False
    ) -> Failure:
        """Describe an error from a test in ``test_file`` or, with None, from an import.

        An import's variables are not shown, since they may hold a holdout's parameters.
        """
        wrapper, error = error, _unwrap(error)
        if isinstance(error, MemoryError):
            traceback.clear_frames(error.__traceback__)
        chain = list(_chain(error))
        frames = (self._candidate_frame(_frames(link)) for link in chain)
        in_candidate = next(filter(None, frames), None)
        outcome, text, advice = self._classify(error, chain)
        cause, remedy = self._cause(error, chain, setting_up=setting_up or not test_file)
        failure = Failure(
            "runtime" if outcome == "wrong_answer" and not test_file else outcome,
            encodable(without_addresses(clip(text, _CHARACTERS))),
            self._in_test(_frames(error) or _frames(wrapper), test_file) if test_file else None,
            self._locate(*in_candidate, variables=bool(test_file)) if in_candidate else None,
            advice or remedy,
            cause,
            _facts(error),
            self._hint(chain, shows_values=bool(test_file)),
            self._traceback([wrapper, *chain]) if self._is_locating else (),
        )
        return self._without_secrets(failure)

    def _traceback(self, errors: list[BaseException]) -> tuple[CodeLocation, ...]:
        """Return the project's lines that the errors passed through, each at its last mention."""
        found: dict[tuple[str, int], CodeLocation] = {}
        for error in errors:
            for frame, line in _frames(error):
                path = frame.f_code.co_filename
                if line and self._origins.is_in_project(path):
                    found.pop((path, line), None)
                    found[path, line] = CodeLocation(path, line, frame.f_code.co_name)
        return tuple(found.values())

    def _hint(self, chain: list[BaseException], *, shows_values: bool) -> str:
        """Return what is really there, for the first of the chained errors that is a bad guess."""
        for link in chain if self._has_candidate else ():
            place = self._candidate_frame(_frames(link))
            # Behind the error itself, only what the candidate ran into is of any use to it.
            if place or link is chain[0]:
                with contextlib.suppress(Exception):  # a hint is never worth a lost failure
                    if hint := self._hints.hint(link, place, shows_values=shows_values):
                        return encodable(hint)
        return ""

    def _locate(self, frame: FrameType, line: int, *, variables: bool) -> CodeLocation:
        """Describe a line, with only the names and types of any settings among its variables."""
        location = self._origins.locate(frame, line, variables=variables)
        values = dict(location.variables)
        for name in location.variables:
            if is_settings(value := frame.f_locals.get(name)):
                del values[name]
                with contextlib.suppress(Exception):
                    values[name] = Describer(self._project).text(value, _SETTINGS_CHARACTERS)
        return replace(location, variables=values)

    def _without_secrets(self, failure: Failure) -> Failure:
        """Replace the secrets of the project's settings, which any message or value may quote."""

        def redacted(location: CodeLocation | None) -> CodeLocation | None:
            if location is None:
                return None
            values = {
                name: redact(text, self._project) for name, text in location.variables.items()
            }
            return replace(location, variables=values)

        with contextlib.suppress(Exception):
            # The failures of existing code go into a prompt too.
            if self._has_candidate or self._is_locating:
                return replace(
                    failure,
                    text=redact(failure.text, self._project),
                    in_test=redacted(failure.in_test),
                    in_candidate=redacted(failure.in_candidate),
                )
        return failure

    def _cause(
        self, error: BaseException, chain: list[BaseException], *, setting_up: bool
    ) -> tuple[FailureCause, str]:
        """Return what lies behind an error, and what the user could do about that."""
        rules = self._job.rules
        with contextlib.suppress(Exception):  # an error's own __str__ may raise
            if causes.is_failed_connection(chain):
                return "connection", self._violations.advice_on_connections()
            if path := causes.missing_file(chain, rules):
                hidden = causes.in_real_home(path, rules)
                return "environment", f"Add `synth_readable = {hidden}`." if hidden else ""
            if database := next(filter(None, map(self._violations.missing_database, chain)), None):
                return "environment", encodable(f"There is no database at {database}.")
        if any(map(self._violations.refusal_behind, chain)) or isinstance(
            error, ModuleNotFoundError
        ):
            return "environment", ""
        return "set-up" if setting_up and not isinstance(error, _UNWRITTEN) else "code", ""

    def _classify(
        self, error: BaseException, chain: list[BaseException]
    ) -> tuple[Outcome, str, str]:
        """Return an error's outcome, the text for the model, and advice for the user."""
        if isinstance(error, doctest.DocTestFailure):
            example = error.example
            expected, got = example.want.strip() or "nothing", error.got.strip() or "nothing"
            return "wrong_answer", f">>> {example.source}Expected: {expected}\nGot: {got}", ""
        text = _describe(error)
        if refusal := next(filter(None, map(self._violations.refusal_behind, chain)), None):
            return "sandbox_violation", f"{refusal.text}\n{text}", refusal.advice
        if isinstance(error, _EVASIONS):
            return "runtime", f"{text}\nThe code must not skip or xfail a test.", ""
        if isinstance(error, _FAILED) and str(error).startswith("Timeout"):
            return "timeout", text, ""
        if isinstance(error, (AssertionError, _FAILED)):
            return "wrong_answer", text, ""
        if isinstance(error, MemoryError):
            limit = f"the limit of {self._job.rules.memory_mib} MiB was reached"
            return "runtime", f"MemoryError: {limit}.", "`synth_memory` sets the limit."
        if isinstance(error, OSError) and error.errno == errno.EFBIG:
            return "runtime", f"{text}\nOutput and files are limited to {FILE_MIB} MiB.", ""
        return "runtime", text, ""

    def _candidate_frame(self, frames: Frames) -> tuple[FrameType, int] | None:
        """Return the innermost frame that is on a synthesized line."""
        for frame, line in reversed(frames):
            if self._origins.is_synthesized(frame.f_code.co_filename, line):
                return frame, line
        return None

    def _in_test(self, frames: Frames, test_file: str) -> CodeLocation | None:
        """Return the last line of the test, or else of the project, before the candidate's file."""
        in_file, in_project = None, None
        for frame, line in frames:
            filename = frame.f_code.co_filename
            if self._origins.module_at(filename):
                break
            if frame.f_code.co_name.startswith("<"):
                # A lambda may stand in a table beside a holdout's parameters.
                continue
            if filename == test_file:
                in_file = frame, line
            elif self._origins.is_in_project(filename):
                in_project = in_project or (frame, line)
        found = in_file or in_project
        return self._locate(*found, variables=True) if found else None


def _facts(error: BaseException) -> ErrorFacts:
    """Return what an exception holds as fields about a name or a body that is missing."""
    missing, classes = [], []
    if (
        isinstance(error, (AttributeError, NameError, ModuleNotFoundError))
        and type(error.name) is str
    ):
        missing.append(error.name)
        if isinstance(error, AttributeError):
            # Not isinstance, which would ask a lazy proxy for its class.
            is_class = issubclass(type(error.obj), type)
            classes.append(error.obj.__name__ if is_class else type(error.obj).__name__)  # type: ignore[attr-defined]
    return ErrorFacts(
        type_name=type(error).__name__,
        missing_names=tuple(missing),
        looked_up_at=_place_of_lookup(error) if missing else None,
        classes=tuple(classes),
        not_implemented=isinstance(error, NotImplementedError),
    )


def _place_of_lookup(error: BaseException) -> tuple[str, int] | None:
    """Return the module and the line that raised an error, outside any hook for attributes."""
    for frame, line in reversed(_frames(error)):
        if frame.f_code.co_name not in ("__getattr__", "__getattribute__"):
            module = frame.f_globals.get("__name__")
            return (module, line) if type(module) is str and line else None
    return None


def _unwrap(error: BaseException) -> BaseException:
    """Return the first real error inside a group, a doctest's report or a collection error."""
    inner: object = None
    name = type(error).__name__
    if isinstance(error, doctest.UnexpectedException):
        inner = error.exc_info[1]
    elif name in ("CollectError", "ConftestImportFailure"):
        inner = error.__cause__
    elif name == "MultipleDoctestFailures":
        inner = vars(error)["failures"][0]
    elif any(base.__name__ == "BaseExceptionGroup" for base in type(error).__mro__):
        inner = next(iter(getattr(error, "exceptions", ())), None)
    return _unwrap(inner) if isinstance(inner, BaseException) else error


def _chain(error: BaseException | None) -> Iterator[BaseException]:
    """Yield an exception, then the one that caused it, and so on."""
    seen = set()
    while error is not None and id(error) not in seen:
        seen.add(id(error))
        yield error
        error = error.__cause__ or error.__context__


def _frames(error: BaseException) -> Frames:
    return list(traceback.walk_tb(error.__traceback__))


def _describe(error: BaseException) -> str:
    name = type(error).__name__
    try:
        lines = [str(error), *map(str, getattr(error, "__notes__", ()))]
    except BaseException:
        return name
    message = "\n".join(lines).strip()
    return f"{name}: {message}" if message else name
