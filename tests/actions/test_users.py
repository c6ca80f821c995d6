"""A password link hands an account over, so who may be given one is a rule."""

import pytest

from governance import clock
from governance.actions import users
from governance.errors import Forbidden
from tests.support.world import PASSWORD


def may_have_link(world, name):
    return users.invite(name, "reviewer", actor=world.operator, existing=True)[1]


def test_a_new_user_may_have_a_link_and_another_until_one_is_used(world):
    assert [may_have_link(world, f"new-{world.name}") for _ in range(2)] == [True, True]


def test_not_once_there_is_a_password(world):
    assert not may_have_link(world, world.user("auditor", PASSWORD).username)


def test_not_once_they_have_signed_in(world):
    user = world.user("auditor")
    user.last_login = clock.now()
    user.save()
    assert not may_have_link(world, user.username)


def test_not_while_the_account_opens_another_tenant(world, new_world):
    assert not may_have_link(world, new_world().user("admin").username)


def test_only_an_admin_invites(reviewer):
    with pytest.raises(Forbidden):
        users.invite("robin", "admin", actor=reviewer.actor)
