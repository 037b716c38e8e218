import pytest

from cowork.models import Role
from tests.cowork.factories import NOW, signed_in

pytestmark = [pytest.mark.request, pytest.mark.reporting]


@pytest.fixture
def admin(make):
    return make.user(role=Role.ADMIN)


def remove(client, user_id, by):
    return client.delete(f"/team/users/{user_id}", headers=signed_in(by)).status_code


def test_the_teams_users_are_listed(client, make, admin):
    make.user(admin.team)
    assert len(client.get("/team/users", headers=signed_in(admin)).json()) == 2


def test_an_admin_archives_a_user(client, make, admin):
    user = make.user(admin.team)
    assert remove(client, user.id, by=admin) == 204
    assert user.archived_at == NOW


def test_a_member_may_not(client, make, admin):
    assert remove(client, admin.id, by=make.user(admin.team)) == 403


def test_another_teams_user_is_not_found(client, make, admin):
    assert remove(client, make.user().id, by=admin) == 404


@pytest.mark.holdout
def test_only_that_user_loses_access(client, make, admin):
    stays, leaves = make.user(admin.team), make.user(admin.team)
    assert [remove(client, number, by=admin) for number in (999, leaves.id)] == [404, 204]
    assert client.get("/team/users", headers=signed_in(leaves)).status_code == 401
    listed = client.get("/team/users", headers=signed_in(stays)).json()
    assert {user["id"] for user in listed} == {admin.id, stays.id}
