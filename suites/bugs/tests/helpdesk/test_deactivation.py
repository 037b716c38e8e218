import pytest

from tests.helpdesk.factories import make_agent, make_customer, make_ticket, save

pytestmark = [pytest.mark.omission, pytest.mark.reporting]


def test_a_signed_in_user_sees_their_profile(client_for):
    assert client_for(make_agent()).get("/me").status_code == 200


def test_a_visitor_does_not(app):
    assert app.test_client().get("/me").status_code == 401


def test_deactivation_ends_a_session(client_for):
    agent = make_agent()
    client = client_for(agent)
    agent.active = False
    save(agent)
    assert client.get("/me").status_code == 401


@pytest.mark.holdout
def test_a_deactivated_user_reaches_no_other_page(client_for):
    ticket = make_ticket(requester=make_customer(active=False))
    posted = client_for(ticket.requester).post(
        f"/tickets/{ticket.id}/comments", json={"body": "Hi"}
    )
    assert posted.status_code == 401
    assert client_for(make_agent(active=False)).get("/inbox").status_code == 401


@pytest.mark.holdout
def test_an_agent_who_is_away_stays_signed_in(client_for):
    assert client_for(make_agent(away=True)).get("/me").status_code == 200
