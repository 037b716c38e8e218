"""What a screening is asked to try, and what it answers. See ``child/running/screening.py``."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Variant:
    """A candidate with other text on some lines of one module."""

    module: str
    # Each line's number, with its new text.
    changes: Sequence[tuple[int, str]]
    # It is passed over unless a test runs one of these lines: the first failing one, if any.
    lines: Sequence[int]


@dataclass(frozen=True)
class ScreenOptions:
    """The variants to try in order, for at most ``seconds``. The ``failing`` tests run first.

    With none failing, the variants are mutants, and the screening goes on after one that passes.
    """

    variants: Sequence[Variant]
    failing: Sequence[str]
    seconds: float
    # What a passing test takes, if there is one. It tells a hang from a slow test.
    usual_seconds: float | None = None

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> "ScreenOptions":
        variants = [Variant(**each) for each in data["variants"]]
        return cls(variants, data["failing"], data["seconds"], data["usual_seconds"])


@dataclass(frozen=True)
class Screened:
    """How far the tests got with one variant."""

    # An index into the variants, or None for the candidate itself, which gets only the first test.
    variant: int | None
    passed: int
    # The test that failed, and its error. None if all passed.
    test: str | None = None
    error: str = ""
    # For each of the candidate's frames in the traceback, the offset of its last instruction.
    offsets: Sequence[int] = ()

    @property
    def progress(self) -> tuple[int, bool, Sequence[int]]:
        """Greater for more tests passed, then for code that ran to its end, or crashed later."""
        return self.passed, not self.offsets, self.offsets
