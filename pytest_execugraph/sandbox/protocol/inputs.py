"""Calls as Python source, and what code answers to them. See ``child/inputs/``."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from pytest_execugraph.sandbox.protocol.screening import Variant


@dataclass(frozen=True)
class Calls:
    """Inputs to one function. They run at the end of ``test``, while its fixtures are there."""

    # Such as "shop.cart:Cart.total".
    function: str
    test: str
    # The fixtures that this test asks for.
    fixtures: Sequence[str]
    imports: Sequence[str]
    # Each ends in a line with the call. Any lines before that build the object of a method.
    inputs: Sequence[str]
    # The numbers among the globals and class attributes that the function can see.
    numbers: Sequence[str] = ()


@dataclass(frozen=True)
class InputOptions:
    """Asks for the results of inputs, and how each variant's compare, within ``seconds``."""

    calls: Sequence[Calls]
    variants: Sequence[Variant]
    seconds: float

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> "InputOptions":
        calls = [Calls(**each) for each in data["calls"]]
        return cls(calls, [Variant(**each) for each in data["variants"]], data["seconds"])


@dataclass(frozen=True)
class Result:
    """What an input gave. ``text`` is such as ``5`` or ``raises KeyError``, or "" if unwritable."""

    text: str
    raised: bool
    # Digests: of the value, the same for those that are equal or nearly so, and of all the
    # objects in the input as the call left them.
    value: str
    state: str

    def contradicts(self, other: "Result") -> bool:
        """Return True if the two differ in a way that an assertion can show.

        Two errors do not: the input is then most likely one that nobody cares about.
        """
        can_be_shown = bool(self.text and other.text) and not (self.raised and other.raised)
        return can_be_shown and self.value != other.value


@dataclass(frozen=True)
class VariantComparison:
    """How a variant did on the inputs that run its lines."""

    variant: int
    # It gave the same results, and left the same state, on every one of them.
    agrees: bool
    # The first input on which it contradicts the candidate, by its index, with its result there.
    example: tuple[int, Result] | None = None


@dataclass(frozen=True)
class Answers:
    """The candidate's result for each input of a function, or None where it took too long.

    A function has no answers if they change by themselves, or if it uses files or the network.
    """

    function: str
    results: Sequence[Result | None]
    comparisons: Sequence[VariantComparison]
