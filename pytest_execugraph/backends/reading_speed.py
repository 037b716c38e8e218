"""How fast a model reads a prompt, from the wait for the first piece of its replies."""

import time
from collections.abc import Callable

from pytest_execugraph.base.backend import Request

# The wait for a shorter prompt is mostly latency.
_SHORTEST_PROMPT_TOKENS = 48


class ReadingSpeed:
    """``tokens_per_second`` is the best seen so far, or None before any measurement.

    Loading, a queue and other work on the machine only ever make a model look slower. A cache would
    make it look faster, so only the first prompt about each problem counts.
    """

    def __init__(self) -> None:
        self.tokens_per_second: float | None = None
        self._problems: set[str] = set()

    def stopwatch(self, request: Request, prompt_tokens: int) -> Callable[[], None]:
        """Start timing a request. Call the result once, when its first piece arrives."""
        counts = request.problem not in self._problems and prompt_tokens >= _SHORTEST_PROMPT_TOKENS
        self._problems.add(request.problem)
        start = time.perf_counter()

        def stop() -> None:
            if counts:
                speed = prompt_tokens / max(time.perf_counter() - start, 1e-6)
                self.tokens_per_second = max(speed, self.tokens_per_second or 0.0)

        return stop
