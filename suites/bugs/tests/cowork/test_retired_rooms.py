import pytest

from tests.cowork.factories import NOW

pytestmark = [pytest.mark.omission, pytest.mark.reporting]


def names(client, query=""):
    return [room["name"] for room in client.get(f"/rooms{query}").json()["items"]]


def test_a_room_in_use_is_offered(client, make):
    make.room("Loft")
    assert names(client) == ["Loft"]


def test_an_archived_room_is_not_offered(client, make):
    make.room("Loft")
    make.room("Cellar", archived_at=NOW)
    assert names(client) == ["Loft"]


@pytest.mark.holdout
def test_archived_rooms_take_no_place_on_a_page_or_in_the_total(client, make):
    make.room("Attic", archived_at=NOW)
    for name in ("Barn", "Cabin", "Den"):
        make.room(name)
    make.room("Booth", capacity=1)
    assert names(client, "?people=2&limit=2") == ["Barn", "Cabin"]
    assert client.get("/rooms?people=2&limit=2").json()["total"] == 3
