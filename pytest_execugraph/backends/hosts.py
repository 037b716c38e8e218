"""Spreads requests over several servers, and drops one that fails while others are left."""

import threading
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Generic, TypeVar

from pytest_execugraph.base.errors import BackendError

T = TypeVar("T")
_FAILURES_IN_A_ROW = 2


class Hosts(Generic[T]):
    """The least busy host gets a request. On a tie the earlier one does, whose cache is warm."""

    def __init__(self, hosts: Sequence[T], say: Callable[[str], None]) -> None:
        self._busy = dict.fromkeys(hosts, 0)
        self._failures: Counter[T] = Counter()
        self._say = say
        self._lock = threading.Lock()

    @contextmanager
    def borrow(self) -> Iterator[T]:
        """A failure of a host that is dropped becomes a passing one, so it is tried elsewhere."""
        with self._lock:
            host = min(self._busy, key=self._busy.__getitem__)
            self._busy[host] += 1
        try:
            yield host
        except BackendError as error:
            if self._drop(host, error):
                raise BackendError(str(error), passing=True) from None
            raise
        else:
            self._failures[host] = 0
        finally:
            with self._lock:
                if host in self._busy:
                    self._busy[host] -= 1

    def _drop(self, host: T, error: BackendError) -> bool:
        with self._lock:
            self._failures[host] += 1
            may_recover = error.passing and self._failures[host] < _FAILURES_IN_A_ROW
            if may_recover or self._busy.keys() == {host}:
                return False
            news = self._busy.pop(host, None) is not None
        if news:
            self._say(f"{error} Going on without that host.")
        return True
