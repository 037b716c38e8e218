import pytest

from tests.library.factories import day, make_book, make_copy, make_member

pytestmark = [pytest.mark.django_db, pytest.mark.condition, pytest.mark.reporting]


def borrow(api, member):
    api.force_authenticate(member.user)
    return api.post("/loans/borrow/", {"barcode": make_copy().barcode})


def test_a_card_that_expires_tomorrow_is_valid(api):
    assert borrow(api, make_member(expires_on=day(1))).status_code == 201


def test_a_card_is_valid_on_its_last_day(api):
    assert borrow(api, make_member(expires_on=day(0))).status_code == 201


def test_an_expired_card_is_refused(api):
    response = borrow(api, make_member(expires_on=day(-1)))
    assert (response.status_code, response.json()["code"]) == (409, "membership_inactive")


@pytest.mark.holdout
def test_a_hold_can_be_placed_on_the_last_day(api):
    api.force_authenticate(make_member(expires_on=day(0)).user)
    assert api.post("/holds/", {"isbn": make_book().isbn}).status_code == 201


@pytest.mark.holdout
def test_a_suspension_holds_on_the_last_day(api):
    assert borrow(api, make_member(expires_on=day(0), suspended=True)).status_code == 409
