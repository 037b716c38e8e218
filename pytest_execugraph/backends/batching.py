"""The base class of backends that generate several replies at once, in the caller's thread."""

import abc
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import dataclass

from pytest_execugraph import Backend, Reply, Request


@dataclass(frozen=True, kw_only=True)
class DistinctRequest(Request):
    """Asks a batching backend for a reply that this prompt has not had in the same ``series``.

    A reply that ``more`` ends rules out all that start like it. ``resume`` is the start of an
    earlier reply, of which this one keeps as much as it can.
    """

    series: int
    resume: str = ""


class BatchingBackend(Backend):
    """A backend whose replies all grow by one token with each call to ``advance``.

    Replies finish in the order of their lengths, so a seed gives the same run every time.
    It honours a ``DistinctRequest``, which no other backend is sent.
    """

    @abc.abstractmethod
    def submit(self, request: Request, more: Callable[[str], bool]) -> Future[Reply]:
        """Queue a request and return its future reply. Cancelling the future frees its slot."""

    @abc.abstractmethod
    def advance(self) -> None:
        """Generate one more token of each reply that is under way."""

    def complete(self, request: Request, more: Callable[[str], bool]) -> Reply:
        future = self.submit(request, more)
        try:
            while not future.done():
                self.advance()
        finally:
            future.cancel()
        return future.result()
