"""Strategies: after a failed attempt, what to ask the Generator for next."""

from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass
from random import Random

from pytest_execugraph.base.verdict import Attempt


@dataclass(frozen=True)
class Progress:
    """What a strategy chooses from."""

    # Oldest first. There is at least one, and all of them failed.
    attempts: tuple[Attempt, ...]
    # Seeded by the run, the problem and the number of attempts, so that a run can be repeated.
    random: Random
    # Advice for a strategy with `samples_ahead`: the time that a repair takes, in fresh samples. It
    # is above 1 where those are written in a batch, and infinite if a repair would waste one.
    repair_cost: float = 1.0


@dataclass(frozen=True, kw_only=True)
class Move:
    """What to ask for. ``Move()`` is a fresh sample. Both fields are indexes into the attempts."""

    # The attempt whose code and failure the Generator is shown.
    repair: int | None = None
    # The attempt whose working targets stay, so that only the others are written again.
    keep: int | None = None


@dataclass(frozen=True)
class Strategy:
    """A way to try again, which a ``Workflow`` names in ``retry``.

    ``choose`` is called after each failure, while retries and time are left. It returns the next
    ``Move``, or None to give up.
    """

    name: str
    choose: Callable[[Progress], Move | None]
    _: KW_ONLY
    # False allows one attempt only, whatever `--synth-retries` says.
    may_retry: bool = True
    # Write fresh samples ahead of need, where the model can write several at once. The plan is
    # then never made again, which would waste them.
    samples_ahead: bool = False
    # Set this to use `Move.keep` with `samples_ahead`. That otherwise saves time by finding out
    # which targets work only for an attempt that gets further than all before it.
    keeps_targets: bool = False
    # Put a candidate that seems to hang aside after a moment, even without `--synth-budget`.
    short_timeouts: bool = False
    # Try small edits of an attempt that nearly passed, before the model is asked again.
    tries_single_edits: bool = False
    # In llama.cpp, never sample a program that has been tried. Other models are sampled at a
    # higher temperature after each repeat.
    avoids_repeats: bool = False
    # In llama.cpp, never sample a name that an attempt has shown not to exist.
    avoids_wrong_names: bool = False
    # In llama.cpp, keep a stub's code short: no comments, and nothing after a lone function.
    # A hint, instructions or a check's refusal turn it off.
    saves_tokens: bool = False
    # Show in the prompt what the tests really passed to each target.
    shows_arguments: bool = False
