import pytest

from library.circulation.models import Hold
from tests.library.factories import make_book, make_hold, make_ready_hold, make_user

pytestmark = [pytest.mark.django_db, pytest.mark.request, pytest.mark.tuning]


def test_a_waiting_hold_is_listed(member_api, member):
    hold = make_hold(make_book(), member)
    assert [shown["id"] for shown in member_api.get("/holds/").json()] == [hold.id]


def test_a_member_deletes_a_waiting_hold(member_api, member):
    hold = make_hold(make_book(), member)
    assert member_api.delete(f"/holds/{hold.id}/").status_code == 204
    assert member.holds.count() == 0


def test_other_holds_are_not_found(member_api, member):
    for hold in (make_hold(make_book()), make_ready_hold(member)):
        assert member_api.delete(f"/holds/{hold.id}/").status_code == 404


@pytest.mark.holdout
def test_only_that_hold_goes(member_api, member):
    book = make_book()
    other, mine, behind = make_hold(make_book(), member), make_hold(book, member), make_hold(book)
    statuses = [member_api.delete(f"/holds/{mine.id}/").status_code for _ in range(2)]
    assert (statuses, set(Hold.objects.all())) == ([204, 404], {other, behind})


@pytest.mark.holdout
def test_it_takes_a_library_card(api):
    api.force_authenticate(make_user())
    assert api.delete(f"/holds/{make_hold(make_book()).id}/").status_code == 403
