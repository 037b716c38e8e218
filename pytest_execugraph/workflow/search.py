"""Chooses between a fresh sample and a repair, by Thompson sampling over what has paid off.

Small models mend crashes but seldom wrong answers, and large ones mend both. Each kind of move
therefore starts from a weak prior, which a few results on the problem at hand outweigh.
"""

import math
import random
from collections import Counter
from dataclasses import dataclass
from typing import Literal

from pytest_execugraph.base.verdict import Attempt, Verdict

Kind = Literal["fresh", "crash", "wrong"]
# Imagined successes and failures.
_PRIORS: dict[Kind, tuple[int, int]] = {"fresh": (2, 3), "crash": (2, 2), "wrong": (1, 3)}


@dataclass(frozen=True)
class Move:
    """How one attempt came about: ``parent`` is the index of the attempt that it repaired."""

    parent: int | None
    repeated: bool


def choose(
    attempts: tuple[Attempt, ...], moves: tuple[Move, ...], seed: object, price: float = 1.0
) -> int | None:
    """The index of the attempt to repair, or None for a fresh sample.

    A repair takes as long as ``price`` fresh samples, and has to be that much likelier to pay off.
    """
    tries = Counter(move.parent for move in moves)
    usable = [i for i, a in enumerate(attempts) if a.candidate and not moves[i].repeated]
    if not usable:
        return None
    # The most promising candidate, which fades with each repair that it has had.
    best = max(usable, key=lambda i: ((_score(attempts[i].verdict) + 0.1) / (1 + tries[i]), i))
    if moves[-1].repeated and moves[-1].parent is not None:
        return None
    if all(move.repeated and move.parent is None for move in moves[-math.ceil(price) :]):
        return best
    dice = random.Random(f"{seed} {len(attempts)}")
    odds = {kind: dice.betavariate(*_tally(kind, attempts, moves)) for kind in _PRIORS}
    return best if odds[_kind(attempts, best)] > price * odds["fresh"] else None


def _tally(kind: Kind, attempts: tuple[Attempt, ...], moves: tuple[Move, ...]) -> tuple[int, int]:
    """A move paid off if it got further than every attempt before it."""
    gains, losses = _PRIORS[kind]
    record = _score(attempts[0].verdict)
    for attempt, move in zip(attempts[1:], moves[1:], strict=True):
        score = _score(attempt.verdict)
        if _kind(attempts, move.parent) == kind:
            gains += score > record
            losses += score <= record
        record = max(record, score)
    return gains, losses


def _kind(attempts: tuple[Attempt, ...], parent: int | None) -> Kind:
    if parent is None:
        return "fresh"
    return "wrong" if attempts[parent].verdict.outcome == "wrong_answer" else "crash"


def _score(verdict: Verdict) -> float:
    """The share of tests passed. Running to a wrong answer is a little better than crashing."""
    return verdict.passed / max(verdict.total, 1) + 0.01 * (verdict.outcome == "wrong_answer")
