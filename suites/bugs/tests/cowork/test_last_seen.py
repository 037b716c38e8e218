import pytest

from tests.cowork.factories import NOW, at

pytestmark = [pytest.mark.omission, pytest.mark.tuning]


def poll(client, room, token):
    return client.get(f"/displays/{room.id}/upcoming", headers={"X-Device-Key": token}).status_code


def test_a_refused_display_is_not_marked_as_seen(client, make):
    key = make.device_key("door", room_id=make.room().id)
    assert (poll(client, make.room(), "door"), key.last_seen_at) == (403, None)


def test_a_display_that_polls_is_marked_as_seen(client, make):
    key = make.device_key("lobby")
    assert poll(client, make.room(), "lobby") == 200
    assert key.last_seen_at == NOW


@pytest.mark.holdout
def test_every_page_of_a_display_counts(client, make):
    room = make.room()
    idle = make.device_key("k1")
    used = make.device_key("k2", room_id=room.id, last_seen_at=at(8, day=1))
    client.get(f"/displays/{room.id}/free?day=2025-03-10", headers={"X-Device-Key": "k2"})
    assert (idle.last_seen_at, used.last_seen_at) == (None, NOW)
