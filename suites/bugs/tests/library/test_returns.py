from decimal import Decimal

import pytest

from library.circulation.models import Loan
from library.circulation.services.returns import check_in
from library.errors import LendingError
from tests.library.factories import day, make_loan

pytestmark = [pytest.mark.django_db, pytest.mark.omission, pytest.mark.reporting]


def test_the_copy_goes_back_on_the_shelf():
    loan = make_loan()
    check_in(loan)
    loan.copy.refresh_from_db()
    assert loan.copy.status == "on_shelf"


def test_a_late_return_is_fined(member):
    check_in(make_loan(member, due_in=-4))
    assert member.fines.get().amount == Decimal("1.00")


def test_a_returned_book_is_no_longer_on_the_card(member):
    check_in(make_loan(member))
    assert member.loans.open().count() == 0


@pytest.mark.holdout
def test_a_late_return_is_recorded_once(member):
    late, kept = make_loan(member, due_in=-10), make_loan(member)
    check_in(late)
    stored = Loan.objects.get(pk=late.pk)
    with pytest.raises(LendingError):
        check_in(stored)
    assert (stored.returned_on, member.fines.count()) == (day(0), 1)
    assert list(member.loans.open()) == [kept]
