import pytest

from tests.library.factories import make_book, make_copy, make_loan

pytestmark = [pytest.mark.django_db, pytest.mark.request, pytest.mark.reporting]


def test_a_loan_shows_its_title(member_api, member):
    loan = make_loan(member, make_book("Persuasion"))
    assert member_api.get(f"/loans/{loan.id}/").json()["title"] == "Persuasion"


def test_a_loan_shows_the_branch_to_return_it_to(member_api, member):
    loan = make_loan(member, branch="Harbour")
    assert member_api.get(f"/loans/{loan.id}/").json()["branch"] == "Harbour"


@pytest.mark.holdout
def test_a_new_loan_shows_its_branch_beside_the_other_fields(member_api):
    make_copy(branch="Central")
    shown = member_api.post("/loans/borrow/", {"barcode": make_copy(branch="Hill").barcode}).json()
    assert shown["branch"] == "Hill"
    assert set(shown) == {"id", "title", "branch", "due_on", "returned_on", "renewals"}
