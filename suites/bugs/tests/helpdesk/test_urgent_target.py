from datetime import timedelta

import pytest

from helpdesk.tasks.escalation import escalate_unanswered
from tests.helpdesk.factories import ago, make_ticket

pytestmark = [pytest.mark.value, pytest.mark.tuning]


def escalated(priority, **age):
    ticket = make_ticket(priority=priority, created_at=ago(**age))
    escalate_unanswered.call_local()
    return ticket.escalated_at is not None


def test_a_high_ticket_is_due_within_two_hours():
    assert not escalated("high", minutes=115)
    assert escalated("high", minutes=125)


def test_an_urgent_ticket_is_due_within_half_an_hour():
    assert not escalated("urgent", minutes=25)
    assert escalated("urgent", minutes=35)


@pytest.mark.holdout
def test_the_half_hour_is_exact():
    assert not escalated("urgent", minutes=28)
    assert escalated("urgent", minutes=31)


@pytest.mark.holdout
def test_the_targets_come_from_the_configuration(app):
    app.config["FIRST_RESPONSE_TARGETS"] = {"urgent": timedelta(hours=3)}
    assert not escalated("urgent", hours=2)
