import pytest

from tests.library.factories import make_junior, make_loan, make_user

pytestmark = [pytest.mark.django_db, pytest.mark.omission, pytest.mark.tuning]


def test_staff_close_a_loan(api):
    loan, clerk = make_loan(), make_user(is_staff=True)
    loan.copy.branch.staff.add(clerk)
    api.force_authenticate(clerk)
    assert api.post(f"/loans/{loan.id}/close/").status_code == 200


def test_a_borrower_extends_their_loan(member_api, member):
    assert member_api.post(f"/loans/{make_loan(member).id}/extend/").status_code == 200


def test_a_borrower_cannot_close_their_loan(member_api, member):
    assert member_api.post(f"/loans/{make_loan(member).id}/close/").status_code == 403


@pytest.mark.holdout
def test_a_refusal_leaves_the_copy_on_loan(api):
    junior = make_junior()
    loan = make_loan(junior, branch="Harbour")
    for member in (junior, junior.guardian):
        api.force_authenticate(member.user)
        assert api.post(f"/loans/{loan.id}/close/").status_code == 403
        assert api.get(f"/loans/{loan.id}/").status_code == 200
    loan.copy.refresh_from_db()
    assert loan.copy.status == "on_loan"
