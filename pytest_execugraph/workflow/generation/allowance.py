"""How much of the project a prompt may hold, when ``synth_prompt_tokens`` does not say.

On a CPU, reading a prompt can take longer than writing the answer, so the window is not the limit.
"""

import math

from pytest_execugraph.backends import Connection
from pytest_execugraph.base.settings import Settings

LEAST_TOKENS = 700
_READING_SECONDS = 60.0
_SHARE_OF_BUDGET = 1 / 3


def allowance(settings: Settings, model: Connection, wanted: int) -> int:
    """Return the tokens for the project's code and tests. About ``wanted`` are on offer."""
    if settings.prompt_tokens is not None:
        return settings.prompt_tokens
    window = model.info().context_tokens
    if wanted <= LEAST_TOKENS:
        return window  # All of it is shown, however slow the model.
    speed = model.reading_speed()
    if speed is None:
        # A server shows its speed only with its first reply.
        return LEAST_TOKENS if settings.budget else window // 2
    seconds = min(_READING_SECONDS, (settings.budget or math.inf) * _SHARE_OF_BUDGET)
    # Coarse steps, so that the noise in the measurement seldom changes a prompt.
    tokens = LEAST_TOKENS
    while tokens * 3 // 2 <= speed * seconds:
        tokens = tokens * 3 // 2
    return tokens
