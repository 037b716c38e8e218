import pytest

from helpdesk.services.comments import add_comment
from tests.helpdesk.factories import ago, make_agent, make_ticket

pytestmark = [pytest.mark.condition, pytest.mark.reporting]


def test_the_first_answer_is_the_first_response():
    ticket = make_ticket()
    add_comment(ticket, make_agent(), "We are on it.")
    assert ticket.first_response_at is not None


def test_a_later_answer_is_not():
    answered = ago(hours=5)
    ticket = make_ticket(first_response_at=answered)
    add_comment(ticket, make_agent(), "It is mended.")
    assert ticket.first_response_at == answered


@pytest.mark.holdout
def test_only_a_public_answer_by_staff_counts():
    ticket, agent = make_ticket(), make_agent()
    add_comment(ticket, ticket.requester, "Hello?")
    add_comment(ticket, agent, "Looks like the cache.", internal=True)
    assert ticket.first_response_at is None


@pytest.mark.holdout
def test_a_later_answer_still_hands_the_ticket_over():
    answered = ago(days=2)
    ticket = make_ticket(first_response_at=answered)
    add_comment(ticket, make_agent(role="supervisor"), "Please try again.")
    assert (ticket.status, ticket.first_response_at) == ("pending", answered)
