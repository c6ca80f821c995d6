"""Password links, names that are taken, and the last admin."""

import os
import pty
import re
import subprocess

import pytest
from django.urls import reverse

from governance.actions import users
from governance.errors import Conflict
from review.management import welcome
from review.management.links import password_link
from tests.review.sign_in.helpers import add_app, is_in, link_works, verifies, with_password
from tests.support.world import PASSWORD


@pytest.fixture
def boss(console):
    return console("admin")


def invite(boss, name, role="reviewer"):
    return boss.post(reverse("users"), {"user": name, "role": role}).context["invitation"]


def test_only_the_newest_link_works(world, boss):
    name = f"new-{world.name}"
    links = [invite(boss, name), invite(boss, name), invite(boss, name, "admin")]
    assert list(map(link_works, links)) == [False, False, True]
    boss.post(reverse("user-remove", args=[name]))
    assert not link_works(links[-1])
    assert list(map(link_works, [*links, invite(boss, name, "admin")])) == [False, False, False, True]


def test_a_removal_ends_links_and_sessions_though_another_tenant_remains(world, new_world):
    invited, active, other = world.user("reviewer"), world.user("reviewer", PASSWORD), new_world()
    link, client = password_link(invited), with_password(active)
    for user in (invited, active):
        users.grant(user.username, "reviewer", actor=other.operator)
        users.remove(user.username, actor=world.operator)
    assert (link_works(link), is_in(client), is_in(with_password(active))) == (False, False, True)


def test_a_name_that_is_added_again_starts_from_nothing(world, boss):
    user = world.user("reviewer", PASSWORD)
    add_app(client := with_password(user))
    users.remove(user.username, actor=world.operator)
    assert link_works(invite(boss, user.username, "admin"))
    assert (is_in(client), with_password(user).last.status_code, user.authenticators.count()) == (
        False,
        200,
        0,
    )
    assert verifies(world)


def test_the_operators_link_ends_the_password_and_sessions(world, server):
    user = world.user("reviewer", PASSWORD)
    client = with_password(user)
    link = server.run("user", "password", user.username).stdout.strip()
    assert link.startswith(f"{server.url}/password/")
    assert (link_works(link), is_in(client), is_in(with_password(user))) == (True, False, False)


def test_user_create_prints_the_servers_address_and_ends_older_links(world, server):
    create = ("user", "create", f"new-{world.name}", "--role", "admin", "--tenant", world.name)
    links = [server.run(*create).stdout.split()[-1] for _ in range(2)]
    assert [(link.startswith(f"{server.url}/"), link_works(link)) for link in links] == [
        (True, False),
        (True, True),
    ]


def test_the_first_link_goes_to_a_terminal_and_never_to_a_log(server):
    log = server.log.read_text()
    assert ("/password/" in log, "memdocket user password admin" in log) == (False, True)
    links = [
        re.search(r"http\S+/password/\S+", welcome.prepare(False, on_terminal=True))[0] for _ in range(2)
    ]
    welcome.prepare(False, on_terminal=False)
    assert list(map(link_works, links)) == [False, True]


def test_a_name_from_another_tenant_gets_no_role_before_the_question(world, new_world, boss):
    stranger = new_world().user("admin", PASSWORD)
    form = {"user": stranger.username, "role": "admin"}
    assert "Is this the same person?" in boss.post(reverse("users"), form).text
    assert stranger.memberships.count() == 1
    boss.post(reverse("users"), form | {"existing": "yes"})
    assert stranger.memberships.count() == 2


@pytest.mark.parametrize(("typed", "roles"), [(b"\n", 1), (b"y\n", 2)])
def test_the_command_asks_too_at_a_terminal(world, new_world, server, typed, roles):
    stranger, (keyboard, terminal) = new_world().user("admin", PASSWORD), pty.openpty()
    os.write(keyboard, typed)
    command = [server.command, "user", "create", stranger.username, "--role", "admin", "--tenant", world.name]
    done = subprocess.run(command, env=server.environment, stdin=terminal, capture_output=True, text=True)
    os.close(keyboard), os.close(terminal)
    assert ("[y/N]" in done.stdout, stranger.memberships.count()) == (True, roles)


@pytest.mark.parametrize("password", [None, PASSWORD])
def test_an_admin_steps_down_only_for_one_who_has_signed_in(world, boss, password):
    other, me = world.user("admin", password), boss.user.username
    assert "last admin" in boss.post(reverse("users"), {"user": me, "role": "auditor"}).text
    assert boss.post(reverse("user-remove", args=[me])).status_code == 409
    users.set_password(other, PASSWORD, actor_name="cli:test")
    with_password(other)
    assert boss.post(reverse("users"), {"user": me, "role": "auditor"}).status_code == 302


def test_the_operator_keeps_an_admin_who_can_sign_in(world):
    first, _ = world.user("admin", PASSWORD), world.user("admin")
    with pytest.raises(Conflict, match="last admin"):
        users.remove(first.username, actor=world.operator)
    world.user("admin", PASSWORD)
    users.remove(first.username, actor=world.operator)
