"""Chooses between a fresh sample and a repair, by Thompson sampling over what has paid off.

Small models mend crashes but seldom wrong answers, and large ones mend both. Each kind of move
therefore starts from a weak prior, which a few results on the problem at hand outweigh.
"""

import math
from collections import Counter
from collections.abc import Sequence

from pytest_execugraph import Attempt, Move, Progress, Strategy

# Imagined successes and failures of a fresh sample, and of repairing a crash or a wrong answer.
_PRIORS = {"fresh": (2, 3), "crash": (2, 2), "wrong": (1, 3)}
_TRIES_PER_SPELL = 6


def choose(progress: Progress) -> Move:
    """Repair or start afresh, keeping the targets that already work."""
    attempts = progress.attempts
    if (index := _worth_repairing(progress)) is not None:
        return Move(repair=index, keep=index)
    best = max(range(len(attempts)), key=lambda i: attempts[i].verdict.passed)
    # Weak tests may be wrong about what works, so keeping it has spells off.
    spell = (len(attempts) - 1 - best) // _TRIES_PER_SPELL
    return Move(keep=None if spell % 2 else best)


def _worth_repairing(progress: Progress) -> int | None:
    """Return the most promising attempt, if a repair is likely enough to be worth its cost."""
    attempts, cost = progress.attempts, progress.repair_cost
    usable = [i for i, each in enumerate(attempts) if each.candidate and not each.repeated]
    model_copies = attempts[-1].repeated and attempts[-1].parent is not None
    if not usable or model_copies or math.isinf(cost):
        return None
    # A candidate's promise fades with each repair that it has had.
    repairs = Counter(each.parent for each in attempts)
    best = max(usable, key=lambda i: ((_score(attempts[i]) + 0.1) / (1 + repairs[i]), i))
    if all(each.repeated and each.parent is None for each in attempts[-math.ceil(cost) :]):
        return best  # Fresh samples bring nothing new.
    odds = {kind: progress.random.betavariate(*_tally(kind, attempts)) for kind in _PRIORS}
    return best if odds[_kind(attempts, best)] > cost * odds["fresh"] else None


def _tally(kind: str, attempts: Sequence[Attempt]) -> tuple[int, int]:
    """Count the moves of a kind that got further than all before them, and those that did not."""
    gains, losses = _PRIORS[kind]
    record = _score(attempts[0])
    for attempt in attempts[1:]:
        if _kind(attempts, attempt.parent) == kind:
            gains += _score(attempt) > record
            losses += _score(attempt) <= record
        record = max(record, _score(attempt))
    return gains, losses


def _kind(attempts: Sequence[Attempt], parent: int | None) -> str:
    if parent is None:
        return "fresh"
    return "wrong" if attempts[parent].verdict.outcome == "wrong_answer" else "crash"


def _score(attempt: Attempt) -> float:
    """Return the share of tests passed. A wrong answer is a little better than a crash."""
    verdict = attempt.verdict
    return verdict.passed / max(verdict.total, 1) + 0.01 * (verdict.outcome == "wrong_answer")


STRATEGY = Strategy(
    "search",
    choose,
    samples_ahead=True,
    keeps_targets=True,
    short_timeouts=True,
    tries_single_edits=True,
    avoids_repeats=True,
    avoids_wrong_names=True,
    saves_tokens=True,
    shows_arguments=True,
)
