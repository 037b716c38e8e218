"""How many replies an embedded model writes at once.

A wider batch gives more tokens a second, but whatever is unfinished in it at the end is lost.
llama.cpp's CPU kernels work on 4 or 16 rows, and the widths between those gain nothing.
"""

import math
from statistics import median

_NARROW = 4
# A step for n replies takes about n ** 0.7 times as long as a step for one, up to the narrow width.
_SLOWDOWN = 0.7
# What a wide batch gains depends on the processor. It writes at this share of the reading speed.
SHARE_OF_READING = 0.7
# Each further reply in the batch wastes this share of a reply at the end.
_WASTE = 2 / 3
_USUAL_TOKENS = 64
# Every reply in a batch adds to the memory, and to the attention work of all the others.
_LONGEST_WHEN_WIDE = 160


class BatchWidth:
    """The width shrinks as time runs out, so that the replies under way can still finish."""

    def __init__(self) -> None:
        self._lengths: list[int] = []
        # Of a reply that is written alone.
        self.seconds_per_token = 0.0

    @property
    def usual_tokens(self) -> float:
        """The length of a typical reply."""
        return median(self._lengths or [_USUAL_TOKENS])

    def note(self, tokens: int) -> None:
        """Record the length of a finished reply."""
        self._lengths.append(tokens)

    def choose(self, slots: int, candidates: int, seconds: float, reading: float | None) -> int:
        """Return the width at which the most replies that can be used finish in ``seconds``.

        ``reading`` is the tokens of a prompt that the model reads in a second, if that is known.
        """
        tokens = self.usual_tokens
        widths = [1, min(slots, _NARROW)]
        if candidates >= slots and tokens <= _LONGEST_WHEN_WIDE:
            widths.append(slots)
        if math.isinf(seconds) or not self.seconds_per_token:
            return widths[-1]  # No timing has a say, so that a seed repeats the run.

        def finished(width: int) -> float:
            speed = width / (self.seconds_per_token * math.pow(width, _SLOWDOWN))
            if width > _NARROW and reading:
                speed = SHARE_OF_READING * reading
            return speed * seconds / tokens - _WASTE * (width - 1)

        return max(widths, key=finished)
