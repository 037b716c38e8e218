from datetime import date

import pytest
from django.utils import timezone

from library.members.ages import age_on, is_minor

pytestmark = [pytest.mark.django_db, pytest.mark.condition, pytest.mark.tuning]

BORN = date(2007, 9, 5)


@pytest.fixture
def today(monkeypatch):
    return lambda *parts: monkeypatch.setattr(timezone, "localdate", lambda: date(*parts))


def test_a_minor_on_the_eve_of_the_birthday(today):
    today(2025, 9, 4)
    assert is_minor(BORN)


def test_a_minor_in_the_spring_before(today):
    today(2025, 3, 20)
    assert is_minor(BORN)


def test_an_adult_from_the_birthday_on(today):
    today(2025, 9, 5)
    assert not is_minor(BORN)


@pytest.mark.holdout
def test_the_age_goes_up_once_a_year():
    days = [date(2020, month, number) for month in (5, 6, 7) for number in (1, 15, 30)]
    assert [age_on(day, date(1990, 6, 15)) for day in days] == [29] * 4 + [30] * 5
