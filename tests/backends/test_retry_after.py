import random
import time

import pytest

from pytest_execugraph.backends.retry_after import seconds_to_wait

NOON = 1_767_268_800  # 1 January 2026, GMT


@pytest.mark.parametrize(
    ("header", "seconds"),
    [
        ("8", 8),
        (" 0.5 ", 0.5),
        ("Thu, 01 Jan 2026 12:00:30 GMT", 30),
        ("Thursday, 01-Jan-26 12:00:30 GMT", 30),
        ("Thu Jan  1 12:00:30 2026", 30),
        ("Thu, 01 Jan 2026 13:00:30 +0100", 30),
        ("Thu, 01 Jan 2026 11:00:00 GMT", 0),
        *((header, 0) for header in ("", "soon", "-3", "nan", "inf")),
    ],
)
def test_seconds_and_dates_are_read(header, seconds, monkeypatch):
    monkeypatch.setattr(time, "time", lambda: NOON)
    assert seconds_to_wait(header) == seconds


def test_a_damaged_date_is_no_error():
    chance = random.Random(0)
    for _ in range(1000):
        words = ["Thu,", "01", "Jan", "2026", "12:00:30", "GMT"]
        for _ in range(2):
            words[chance.randrange(6)] = chance.choice(["", ",", "-", ":", "0", "9" * 30, "x"])
        assert seconds_to_wait(" ".join(words)) >= 0
