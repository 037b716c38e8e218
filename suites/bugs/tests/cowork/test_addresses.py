import pytest

from cowork.models import Role
from tests.cowork.factories import signed_in

pytestmark = [pytest.mark.value, pytest.mark.tuning]


def invite(client, make, email):
    headers = signed_in(make.user(role=Role.ADMIN))
    return client.post("/team/users", json={"email": email}, headers=headers).status_code


def test_a_plain_address(client, make):
    assert invite(client, make, "ada@example.com") == 201


@pytest.mark.parametrize("email", ["ada.byron@example.com", "ada+rooms@example.com"])
def test_an_address_with_punctuation(client, make, email):
    assert invite(client, make, email) == 201


@pytest.mark.parametrize("email", ["ada", "ada byron@example.com"])
def test_what_is_no_address(client, make, email):
    assert invite(client, make, email) == 422


@pytest.mark.holdout
def test_other_addresses(client, make):
    assert invite(client, make, "j.r.r+desk.2@mail.example.org") == 201
    for email in ("@example.org", "a.b@", "a@b@example.org", "a.b@example .org"):
        assert invite(client, make, email) == 422
