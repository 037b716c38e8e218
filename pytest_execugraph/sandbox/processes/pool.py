"""Keeps idle fork servers for the next sandbox, in a process that opens many: a test suite.

A server runs none of a project's code and its folder is emptied after each run, so one that was
started in the same way is as good as new.
"""

import contextlib
from collections.abc import Iterator
from typing import ClassVar

from pytest_execugraph.sandbox.files import scratch
from pytest_execugraph.sandbox.processes.launchers import Launcher

# A sandbox has a server for each of two hash seeds, so this is enough for three environments.
_MOST_IDLE = 6


class ServerPool:
    """Idle launchers, each with a ``key`` that is equal for those that start in the same way."""

    # The pool that a new sandbox uses. In a user's run there is none.
    current: ClassVar["ServerPool | None"] = None

    def __init__(self) -> None:
        # Oldest first.
        self._idle: list[tuple[object, Launcher]] = []

    @contextlib.contextmanager
    def in_use(self) -> Iterator[None]:
        """Have the sandboxes that are made in this block share the pool's servers."""
        previous, ServerPool.current = ServerPool.current, self
        try:
            yield
        finally:
            ServerPool.current = previous

    def take(self, key: object) -> Launcher | None:
        """Remove a living launcher with this key from the pool and return it, if there is one."""
        for entry in [entry for entry in self._idle if entry[0] == key]:
            self._idle.remove(entry)
            launcher = entry[1]
            if launcher.is_alive():
                return launcher
            discard(launcher)
        return None

    def put(self, key: object, launcher: Launcher) -> None:
        """Keep a launcher that is between runs."""
        self._idle.append((key, launcher))
        if len(self._idle) > _MOST_IDLE:
            discard(self._idle.pop(0)[1])

    def close(self) -> None:
        """End every idle server."""
        while self._idle:
            discard(self._idle.pop()[1])


def discard(launcher: Launcher) -> None:
    """End a launcher's processes, and remove its folder."""
    launcher.stop()
    scratch.remove(launcher.folder)
