import pytest

from cowork.models import Booking
from cowork.services.reservations import reserve
from tests.cowork.factories import NOW, at, signed_in

pytestmark = [pytest.mark.request, pytest.mark.tuning]


@pytest.fixture
def user(make):
    return make.user(make.team(credits=100))


def book(client, make, user, **fields):
    period = {"starts_at": at(10).isoformat(), "ends_at": at(11).isoformat()}
    body = {"room_id": make.room().id, "attendees": 2, **period, **fields}
    return client.post("/bookings", json=body, headers=signed_in(user))


def test_the_title_is_optional(client, make, user):
    assert book(client, make, user).json()["title"] == "Meeting"


def test_a_booking_can_be_given_a_title(client, make, user):
    assert book(client, make, user, title="Retro").json()["title"] == "Retro"


def test_the_service_takes_the_title(session, make, user):
    booking = reserve(session, user, make.room(), at(9), at(10), attendees=2, now=NOW, title="Demo")
    assert booking.title == "Demo"


@pytest.mark.holdout
def test_each_title_is_stored(client, session, make, user):
    responses = [book(client, make, user, title="Hiring"), book(client, make, user)]
    stored = [session.get(Booking, response.json()["id"]) for response in responses]
    assert [booking.title for booking in stored] == ["Hiring", "Meeting"]
    assert (
        reserve(session, user, make.room(), at(9), at(10), attendees=2, now=NOW).title == "Meeting"
    )
