import pytest

from helpdesk.mail import send_email
from helpdesk.tasks.alerts import alert_supervisors
from helpdesk.tasks.notifications import notify_participants
from tests.helpdesk.factories import make_agent, make_comment, make_ticket

pytestmark = [pytest.mark.request, pytest.mark.tuning]


def test_ordinary_mail_has_no_importance(outbox):
    send_email("ada@example.com", "News", "Nothing much.")
    assert outbox[0]["Importance"] is None


def test_mail_can_be_marked_as_important(outbox):
    send_email("ada@example.com", "Outage", "All is down.", important=True)
    assert outbox[0]["Importance"] == "high"


def test_an_alert_is_important(outbox):
    make_agent(role="supervisor")
    alert_supervisors.call_local(make_ticket().id)
    assert outbox[0]["Importance"] == "high"


@pytest.mark.holdout
def test_every_alert_is_important_and_no_other_mail(outbox):
    supervisor, _ = make_agent(role="supervisor"), make_agent(role="supervisor")
    ticket = make_ticket()
    alert_supervisors.call_local(ticket.id)
    notify_participants.call_local(make_comment(ticket, supervisor).id)
    send_email(supervisor.email, ticket.email_subject, "Never mind.", important=False)
    assert [message["Importance"] for message in outbox] == ["high", "high", None, None]
