"""A worker's end of its channel."""

import signal
import sys
import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from queue import SimpleQueue
from typing import Any

from pytest_execugraph.session.distributed import messages
from pytest_execugraph.store import StoreError


class WorkerChannel:
    """Sorts what the controller sends: orders wait their turn, and an interruption does not."""

    def __init__(self, channel: messages.Channel) -> None:
        self._channel = channel
        self._orders: SimpleQueue[messages.Message] = SimpleQueue()
        # None means that the controller is gone.
        self._answers: SimpleQueue[messages.StoreAnswer | None] = SimpleQueue()
        self._sending = threading.Lock()
        self._store_calls = 0
        self._working = False
        self._called_off = False
        channel.setcallback(self._receive, endmarker=None)

    def send(self, message: messages.Message) -> None:
        with self._sending:  # a backend may report from its own threads
            messages.send(self._channel, message)

    def next_order(self) -> messages.Message:
        """Wait for a briefing, an assignment or the dismissal."""
        return self._orders.get()

    def call_store(self, method: Any, *arguments: object) -> str | None:
        """Call a method of the controller's store, and wait for its result."""
        self._store_calls += 1
        self.send(messages.StoreCall(number=self._store_calls, method=method, arguments=arguments))
        # An interrupt can leave the answer to an earlier call behind.
        while answer := self._answers.get():
            if answer.number == self._store_calls:
                if answer.error:
                    raise StoreError(answer.error)
                return answer.value
        self._answers.put(None)
        raise StoreError("the controller is gone")

    @contextmanager
    def interruptible(self) -> Iterator[None]:
        """Let the first Ctrl-C end the block. Both the terminal and the controller send one."""
        if threading.current_thread() is not threading.main_thread():
            yield
            return
        previous = signal.signal(signal.SIGINT, self._interrupt)
        self._working = True
        try:
            if self._called_off:
                self._interrupt()
            yield
        finally:
            self._working = False
            signal.signal(signal.SIGINT, previous)

    def _interrupt(self, *_: object) -> None:
        if self._working:
            self._working = False
            raise KeyboardInterrupt

    def _receive(self, text: str | None) -> None:
        """Take in one message, in execnet's thread. None means that the controller is gone."""
        match messages.decode(text) if text else None:
            case None:
                self._answers.put(None)
                self._call_off()
                self._orders.put(messages.Dismissal())
            case messages.Interruption():
                self._call_off()
            case messages.StoreAnswer() as answer:
                self._answers.put(answer)
            case order:
                self._orders.put(order)

    def _call_off(self) -> None:
        self._called_off = True
        if not self._working:
            return
        if sys.platform == "win32":  # which cannot signal one thread
            signal.raise_signal(signal.SIGINT)
        else:
            signal.pthread_kill(threading.main_thread().ident or 0, signal.SIGINT)


class RemoteStore:
    """The controller's store. It knows a model's file by its path under the controller's root."""

    def __init__(self, channel: WorkerChannel, here: Path, there: Path) -> None:
        self._call = channel.call_store
        self._roots = f":{here}/", f":{there}/"

    def load(self, problem: str, setup: str, inputs: Mapping[str, str]) -> str | None:
        return self._call("load", problem, setup.replace(*self._roots), inputs)

    def save(self, problem: str, setup: str, inputs: Mapping[str, str], code: str) -> None:
        self._call("save", problem, setup.replace(*self._roots), inputs, code)

    def keep_unsolved(self, problem: str, code: str) -> Path:
        return Path(str(self._call("keep_unsolved", problem, code)))
