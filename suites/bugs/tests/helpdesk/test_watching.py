import pytest

from tests.helpdesk.factories import make_agent, make_ticket

pytestmark = [pytest.mark.request, pytest.mark.reporting]


def test_a_watcher_may_read_the_ticket(client_for):
    agent = make_agent("Billing")
    ticket = make_ticket(watchers=[agent])
    assert client_for(agent).get(f"/tickets/{ticket.id}").status_code == 200


def test_an_agent_watches_a_ticket_once(client_for):
    ticket, agent = make_ticket(), make_agent()
    for _ in range(2):
        assert client_for(agent).post(f"/tickets/{ticket.id}/watch").status_code == 204
    assert ticket.watchers == [agent]


def test_watching_is_for_staff(client_for):
    ticket = make_ticket()
    assert client_for(ticket.requester).post(f"/tickets/{ticket.id}/watch").status_code == 403


@pytest.mark.holdout
def test_earlier_watchers_stay(client_for):
    first, second = make_agent(), make_agent(role="supervisor")
    other, ticket = make_ticket(), make_ticket(watchers=[first])
    assert client_for(second).post(f"/tickets/{ticket.id}/watch").status_code == 204
    assert (set(ticket.watchers), other.watchers) == ({first, second}, [])


@pytest.mark.holdout
def test_a_visitor_and_an_unknown_ticket(app, client_for):
    assert app.test_client().post(f"/tickets/{make_ticket().id}/watch").status_code == 401
    assert client_for(make_agent()).post("/tickets/999/watch").status_code == 404
