import math

import pytest

from pytest_execugraph.workflow.generation.batch_width import BatchWidth


def after(tokens):
    width = BatchWidth()
    width.seconds_per_token = 0.1
    width.note(tokens)
    return width


@pytest.mark.parametrize(
    ("tokens", "slots", "candidates", "seconds", "reading", "expected"),
    [
        (50, 16, 999, 60, 40, 16),
        (50, 16, 999, 60, 25, 4),
        (50, 16, 999, 200, 25, 16),
        (50, 16, 999, 200, None, 16),
        (50, 16, 999, 25, 40, 4),
        (50, 16, 999, 10, 40, 1),
        (50, 16, 999, math.inf, 1, 16),
        (50, 16, 8, math.inf, 40, 4),
        (400, 16, 999, math.inf, 40, 4),
        (50, 2, 999, 60, 40, 2),
    ],
)
def test_the_width_that_finishes_most(tokens, slots, candidates, seconds, reading, expected):
    assert after(tokens).choose(slots, candidates, seconds, reading) == expected


def test_it_widens_when_replies_turn_out_short_and_narrows_near_the_end():
    width = after(100)
    assert width.choose(16, 999, 50, 40) == 4
    width.note(20)
    width.note(30)
    assert [width.choose(16, 999, seconds, 40) for seconds in (50, 15, 1)] == [16, 4, 1]
