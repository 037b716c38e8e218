import pytest

from tests.helpdesk.factories import make_agent, make_comment, make_ticket

pytestmark = [pytest.mark.value, pytest.mark.reporting]


def authors(client, ticket):
    return [comment["author"] for comment in client.get(f"/tickets/{ticket.id}").json["comments"]]


def test_a_question_is_shown_under_the_customers_address(client_for):
    ticket = make_ticket()
    make_comment(ticket, ticket.requester)
    assert authors(client_for(ticket.requester), ticket) == [ticket.requester.email]


def test_an_answer_is_shown_under_the_agents_address(client_for):
    ticket, agent = make_ticket(), make_agent()
    make_comment(ticket, agent)
    assert authors(client_for(ticket.requester), ticket) == [agent.email]


@pytest.mark.holdout
def test_a_new_comment_is_returned_under_its_authors_address(client_for):
    ticket, supervisor = make_ticket(assignee=make_agent()), make_agent(role="supervisor")
    posted = client_for(supervisor).post(f"/tickets/{ticket.id}/comments", json={"body": "Sorry."})
    assert posted.json["author"] == supervisor.email
