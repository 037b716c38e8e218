import pytest
from paging import page

NAMES = ["Ada", "Bo", "Cy", "Di", "Ed"]


def test_a_page_is_full():
    assert page(NAMES, 1, size=2) == ["Ada", "Bo"]


def test_the_last_page_may_be_short():
    assert page(NAMES, 2, size=3) == ["Di", "Ed"]


def test_a_page_past_the_end_is_empty():
    assert page(NAMES, 9, size=2) == []


@pytest.mark.holdout
def test_the_pages_hold_every_item_once():
    pages = [page(list(range(10)), number, size=4) for number in (1, 2, 3)]
    assert pages == [[0, 1, 2, 3], [4, 5, 6, 7], [8, 9]]
