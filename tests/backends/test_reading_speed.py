from types import SimpleNamespace

import pytest

from pytest_execugraph.backends import Connection, reading_speed
from pytest_execugraph.base.backend import Backend, BackendOptions, Reply, Request
from pytest_execugraph.base.settings import Settings
from pytest_execugraph.workflow.generation.allowance import LEAST_TOKENS, allowance

PROMPT = "word " * 1000


class Server(Backend):
    """Takes the given seconds of a pretended clock to read each prompt, and far longer to reply."""

    scheme = "server"

    def __init__(self, *waits):
        super().__init__("model", BackendOptions())
        self.waits, self.now = list(waits), 0.0

    def complete(self, request, more):
        self.now += self.waits.pop(0)
        more("a")
        self.now += 1000
        more("b")
        return Reply("ab")


@pytest.fixture
def after(monkeypatch):
    """Returns a connection that has had one request for each ``(problem, seconds)``."""

    def after(*requests):
        server = Server(*(seconds for _, seconds in requests))
        monkeypatch.setattr(reading_speed, "time", SimpleNamespace(perf_counter=lambda: server.now))
        connection = Connection(server)
        for problem, _ in requests:
            connection.ask(Request(prompt=PROMPT, problem=problem), bool)
        return connection

    return after


def test_loading_and_the_cache_do_not_count(after):
    connection = after(("a", 100), ("a", 0.1), ("b", 20), ("c", 50))
    assert connection.reading_speed() == pytest.approx(1000 / 20)


def test_a_server_is_sent_nothing_to_measure_it(after):
    assert after().reading_speed() is None


@pytest.mark.parametrize(
    ("seconds", "settings", "least", "most"),
    [
        (None, {}, 4096, 4096),
        (None, {"budget": 120}, LEAST_TOKENS, LEAST_TOKENS),
        (1000, {}, LEAST_TOKENS, LEAST_TOKENS),
        (20, {}, 2000, 3000),
        (20, {"budget": 90}, 800, 1400),
        (0.1, {}, 100_000, 600_000),
        (0.1, {"prompt_tokens": 77}, 77, 77),
    ],
)
def test_the_allowance_follows_the_speed_and_the_budget(after, seconds, settings, least, most):
    connection = after(("a", seconds)) if seconds else after()
    assert least <= allowance(Settings(**settings), connection, 50_000) <= most
