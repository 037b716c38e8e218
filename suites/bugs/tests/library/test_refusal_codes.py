import pytest

from tests.library.factories import make_copy, make_junior, make_loan

pytestmark = [pytest.mark.django_db, pytest.mark.value, pytest.mark.tuning]


def borrow(api, copy):
    return api.post("/loans/borrow/", {"barcode": copy.barcode})


def test_a_copy_that_is_out(member_api):
    assert borrow(member_api, make_copy(status="on_loan")).json()["code"] == "copy_unavailable"


def test_a_member_at_the_limit(member_api, member):
    for _ in range(4):
        make_loan(member)
    assert borrow(member_api, make_copy()).json()["code"] == "loan_limit_reached"


@pytest.mark.holdout
def test_a_junior_at_the_limit(api):
    junior = make_junior()
    api.force_authenticate(junior.user)
    assert borrow(api, make_copy(status="withdrawn")).json()["code"] == "copy_unavailable"
    responses = [borrow(api, make_copy()) for _ in range(3)]
    assert [response.status_code for response in responses] == [201, 201, 409]
    assert responses[2].json() == {"code": "loan_limit_reached", "detail": "Return a book first."}
