"""Existing code that may be why tests fail."""

from dataclasses import dataclass

from pytest_execugraph.base.problem import Target


@dataclass(frozen=True)
class Suspect:
    """A function, a method, a class body or a module-level value, with the case against it.

    A ``target`` without a name stands for its module, as the place for something new.
    """

    target: Target
    # From 0 to 1.
    score: float
    # For the user, such as "run by 2 of 2 failing and 1 of 9 passing tests".
    reason: str
    # The first lines of its statements that failing tests ran, the most suspicious first.
    lines: tuple[int, ...] = ()
