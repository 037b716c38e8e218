import pytest

from cowork.models import BookingStatus
from tests.cowork.factories import at

pytestmark = [pytest.mark.condition, pytest.mark.tuning]


def titles(client, make, room):
    """What the room's display shows at 9:00 on 3 March."""
    make.device_key("door", room_id=room.id)
    shown = client.get(f"/displays/{room.id}/upcoming", headers={"X-Device-Key": "door"})
    return [booking["title"] for booking in shown.json()]


def test_later_meetings_are_shown_and_past_ones_are_not(client, make):
    room = make.room()
    make.booking(room, at(8, day=3), hours=0.5, title="Past")
    make.booking(room, at(11, day=3), title="Later")
    assert titles(client, make, room) == ["Later"]


def test_the_meeting_in_progress_is_shown(client, make):
    room = make.room()
    make.booking(room, at(8, 30, day=3), title="Stand-up")
    assert titles(client, make, room) == ["Stand-up"]


@pytest.mark.holdout
def test_a_long_meeting_comes_before_the_next(client, make):
    room = make.room()
    make.booking(room, at(12, day=3), title="Lunch")
    make.booking(room, at(6, day=3), hours=4, title="Workshop")
    make.booking(room, at(8, day=3), hours=2, status=BookingStatus.CANCELLED)
    make.booking(room, at(5, day=3), title="Over")
    assert titles(client, make, room) == ["Workshop", "Lunch"]
