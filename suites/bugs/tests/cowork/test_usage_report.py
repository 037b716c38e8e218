from datetime import datetime

import pytest

from cowork.models import Role
from tests.cowork.factories import at, signed_in

pytestmark = [pytest.mark.value, pytest.mark.reporting]


def test_the_report_is_for_admins(client, make):
    assert client.get("/billing/usage/2025/3", headers=signed_in(make.user())).status_code == 403


def test_the_report_has_the_months_bookings(client, make):
    admin = make.user(role=Role.ADMIN)
    make.booking(make.room("Loft"), at(10), hours=2, organizer=admin)
    assert client.get("/billing/usage/2025/3", headers=signed_in(admin)).json() == {"Loft": 2}


@pytest.mark.holdout
def test_each_month_has_its_own_report(client, make):
    admin, room = make.user(role=Role.ADMIN), make.room("Cellar")
    make.booking(room, datetime(2024, 11, 5, 9), hours=1.5, organizer=admin)
    make.booking(room, datetime(2025, 11, 5, 9), hours=3, organizer=admin)
    reports = [
        client.get(f"/billing/usage/{month}", headers=signed_in(admin)).json()
        for month in ("2024/11", "2024/12")
    ]
    assert reports == [{"Cellar": 1.5}, {}]
    assert admin.team.hours_by_room(2025, 11) == {"Cellar": 3}
