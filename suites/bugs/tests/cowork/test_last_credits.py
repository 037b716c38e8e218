import pytest

from cowork.errors import InsufficientCredits
from cowork.services.credits import require_credits
from tests.cowork.factories import at, signed_in

pytestmark = [pytest.mark.condition, pytest.mark.reporting]


def book_an_hour(client, make, team):
    period = {"starts_at": at(10).isoformat(), "ends_at": at(11).isoformat()}
    body = {"room_id": make.room(hourly_rate=10).id, "attendees": 2, **period}
    return client.post("/bookings", json=body, headers=signed_in(make.user(team))).status_code


def test_a_team_with_credits_to_spare(client, make):
    assert book_an_hour(client, make, make.team(credits=25)) == 201


def test_a_team_may_spend_its_last_credits(client, make):
    assert book_an_hour(client, make, make.team(credits=10)) == 201


def test_a_team_with_too_few_credits(client, make):
    assert book_an_hour(client, make, make.team(credits=4)) == 402


@pytest.mark.holdout
def test_one_credit_makes_the_difference(make):
    team = make.team(credits=7)
    require_credits(team, 7)
    with pytest.raises(InsufficientCredits, match="needs 1 more"):
        require_credits(team, 8)
