"""Why a test failed, as data that the sandbox's child builds from the exception itself."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from pytest_execugraph.base.verdict import Outcome

# A failed ``connection`` and the ``environment`` (a missing file or library, a refusal by the
# sandbox) lie outside the code. ``set-up`` is any other error of a fixture or an import that does
# not look like the use of an unwritten name.
FailureCause = Literal["code", "set-up", "environment", "connection"]


@dataclass(frozen=True)
class CodeLocation:
    """A line of the project, with the values of the local variables where they are known."""

    path: str
    line: int
    function: str = ""
    variables: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True, kw_only=True)
class ErrorFacts:
    """What went wrong in a test, as fields, so that no caller has to search a message."""

    # The exception's class. It is empty if nothing was raised, as in a hang or a crash.
    type_name: str = ""
    # The attributes, variables and modules that were not found.
    missing_names: tuple[str, ...] = ()
    # The module and the line that looked up the missing name.
    looked_up_at: tuple[str, int] | None = None
    # The classes that the error is about: one lacks a member, say, or takes no arguments.
    classes: tuple[str, ...] = ()
    # The classes that could not be instantiated because they have abstract methods left.
    abstract_classes: tuple[str, ...] = ()
    # The functions that were called with arguments which their headers do not take.
    miscalled: tuple[str, ...] = ()
    # The classes that lack a special method, as for `len` or `+`.
    unsupported: tuple[str, ...] = ()
    # The error is a NotImplementedError, or quotes one.
    not_implemented: bool = False
    # The test expected an error that was not raised.
    not_raised: bool = False


@dataclass(frozen=True)
class Failure:
    """One reason why a test, an import, a whole run or a check did not pass."""

    outcome: Outcome
    # What the model and the user are told.
    text: str
    # Where the test was.
    in_test: CodeLocation | None = None
    # The innermost synthesized line.
    in_candidate: CodeLocation | None = None
    # For the user alone: a model cannot change a setting.
    advice: str = ""
    cause: FailureCause = "code"
    error: ErrorFacts = field(default_factory=ErrorFacts)
    # For the model: what is really there, after a wrong name, key or call.
    hint: str = ""
    # Only while a bug is being located: the frames of the project and its tests, outermost first.
    traceback: tuple[CodeLocation, ...] = ()
