import pytest

from tests.helpdesk.factories import make_agent, make_comment, make_customer, make_ticket

pytestmark = [pytest.mark.condition, pytest.mark.tuning]


def test_a_customer_deletes_their_own_comment(client_for):
    ticket = make_ticket()
    comment = make_comment(ticket, ticket.requester)
    assert client_for(ticket.requester).delete(f"/comments/{comment.id}").status_code == 204


def test_a_stranger_may_not(client_for):
    ticket = make_ticket()
    comment = make_comment(ticket, ticket.requester)
    assert client_for(make_customer()).delete(f"/comments/{comment.id}").status_code == 403


def test_a_customer_may_not_delete_an_agents_answer(client_for):
    ticket = make_ticket()
    comment = make_comment(ticket, make_agent())
    assert client_for(ticket.requester).delete(f"/comments/{comment.id}").status_code == 403


@pytest.mark.holdout
def test_only_the_author_deletes_a_comment(client_for):
    agent, colleague = make_agent(), make_customer()
    ticket = make_ticket(assignee=agent)
    answer, remark = make_comment(ticket, agent), make_comment(ticket, colleague)
    for user in (ticket.requester, agent):
        assert client_for(user).delete(f"/comments/{remark.id}").status_code == 403
    assert client_for(agent).delete(f"/comments/{answer.id}").status_code == 204
    assert ticket.comments == [remark]
