import pytest

from library.circulation.services.checkout import check_out
from library.errors import LoanLimitReached
from tests.library.factories import make_copy, make_member

pytestmark = [pytest.mark.django_db, pytest.mark.value, pytest.mark.reporting]


def borrow(member, books):
    for _ in range(books):
        check_out(member, make_copy())


def test_a_standard_member_may_have_four_books(member):
    borrow(member, 4)
    assert member.loans.count() == 4


def test_a_premium_member_may_have_eight_books_and_no_more():
    member = make_member(tier="premium")
    borrow(member, 8)
    with pytest.raises(LoanLimitReached):
        borrow(member, 1)


@pytest.mark.holdout
def test_the_limits_come_from_the_settings(settings):
    settings.LOAN_LIMITS = {"junior": 1, "standard": 2, "premium": 3}
    member = make_member(tier="premium")
    with pytest.raises(LoanLimitReached):
        borrow(member, 9)
    assert member.loans.count() == 3


@pytest.mark.holdout
def test_the_standard_limit_stays(member):
    with pytest.raises(LoanLimitReached):
        borrow(member, 5)
