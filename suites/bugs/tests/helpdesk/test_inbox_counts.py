import pytest

from tests.helpdesk.factories import make_agent, make_ticket

pytestmark = [pytest.mark.omission, pytest.mark.tuning]


def test_tickets_are_counted_by_status(client_for):
    for status in ("open", "open", "pending"):
        make_ticket(status=status)
    assert client_for(make_agent()).get("/inbox/counts").json == {"open": 2, "pending": 1}


def test_another_departments_tickets_are_not_counted(client_for):
    make_ticket(department="Support")
    make_ticket(department="Billing")
    assert client_for(make_agent("Support")).get("/inbox/counts").json == {"open": 1}


@pytest.mark.holdout
def test_each_department_has_its_own_counts(client_for):
    make_ticket(department="Support")
    make_ticket(department="Billing", status="closed", assignee=make_agent("Billing"))
    make_ticket(department="Billing", status="pending")
    counts = [client_for(make_agent(name)).get("/inbox/counts").json for name in ("Billing", "HR")]
    assert counts == [{"closed": 1, "pending": 1}, {}]
