from datetime import timedelta
from urllib.parse import parse_qs, urlsplit

import pytest
import requests
from django.contrib.auth.models import User
from django.db.models import F
from django.test import Client
from django.urls import reverse

from governance.actions import users
from governance.errors import Conflict, Invalid
from review import identity_provider
from review.project import oidc
from tests.review.sign_in.helpers import FACTOR, add_app, is_in, verifies, with_password
from tests.support.ports import free_port
from tests.support.sign_in import app_code, provider_running
from tests.support.world import PASSWORD


@pytest.fixture(scope="module")
def running():
    with provider_running() as provider:
        yield provider


@pytest.fixture
def other(new_world):
    return new_world()


@pytest.fixture
def provider(running, world, other, monkeypatch):
    roles = {
        world.name: {"admin": ["leads"], "reviewer": ["support", "cn=help,dc=acme"]},
        other.name: {"auditor": "risk"},
        "no-such-tenant": {"admin": ["lost"]},
    }
    for name, value in running.environment(roles).items():
        monkeypatch.setenv(name, value)
    return running


def answer_for(provider, client, subject, change=lambda url: url):
    url = change(client.get("/sign-in/provider/?next=/queue/").url)
    return provider.sign_in(url, subject)


@pytest.fixture
def arrive(provider, world):
    def as_person(*groups, subject="one", client=None, **claims):
        client, subject = client or Client(), f"{subject}-{world.name}"
        provider.know(subject, **{"groups": groups, "preferred_username": subject} | claims)
        client.last = client.get(answer_for(provider, client, subject))
        client.user = User.objects.filter(pk=client.session.get("_auth_user_id")).first()
        return client

    return as_person


def roles(user):
    return dict(user.memberships.values_list("tenant__name", "role"))


def test_roles_follow_groups_and_each_change_is_an_event(world, other, arrive, admin):
    first = arrive("support", "leads", "risk")
    assert (first.last.url, roles(first.user)) == ("/queue/", {world.name: "admin", other.name: "auditor"})
    assert roles(arrive("cn=help,dc=acme").user) == {world.name: "reviewer"}
    assert not is_in(arrive("sales"))
    assert (roles(first.user), is_in(first)) == ({}, False)
    assert arrive("support", preferred_username="renamed").user == first.user
    assert [each["actor"] for each in admin.items("/events", type="role_changed")] == ["system:provider"] * 4
    assert verifies(world, other)


def wait(client, minutes):
    back = timedelta(minutes=minutes)
    client.user.sign_ins.update(asked_at=F("asked_at") - back, vouched_at=F("vouched_at") - back)


@pytest.mark.parametrize("with_app", [False, True])
def test_an_open_session_follows_the_groups_within_five_minutes(world, provider, arrive, with_app):
    client = arrive("leads")
    if with_app:
        key, _ = add_app(client)
        arrive("leads", client=client).post(FACTOR, {"code": app_code(key, 1)})
    provider.know(f"one-{world.name}", groups=["support"])
    for minutes, status in ((4, 200), (2, 403), (50, 403), (50, 403)):
        wait(client, minutes)
        assert client.get("/settings/users/").status_code == status
    assert is_in(client)
    provider.know(f"one-{world.name}", groups=[])
    wait(client, 6)
    assert (is_in(client), roles(client.user), verifies(world)) == (False, {}, True)


def test_a_refused_refresh_ends_the_session_and_keeps_the_role(world, arrive):
    client = arrive("support")
    claims = {"iss": oidc.configured().issuer, "sub": "1"}
    client.user.sign_ins.update(sealed_grant=identity_provider.seal_grant("revoked", claims))
    wait(client, 6)
    assert (is_in(client), roles(client.user)) == (False, {world.name: "reviewer"})


@pytest.mark.parametrize("cause", ["an outage", "no refresh token"])
def test_a_session_outlasts_the_providers_last_word_by_an_hour(arrive, monkeypatch, cause):
    def down(*arguments, **options):
        raise requests.ConnectionError

    if cause == "no refresh token":
        monkeypatch.setattr(identity_provider, "seal_grant", lambda *_: "")
    client = arrive("support")
    monkeypatch.setattr(requests.Session, "send", down)
    for minutes, expected in ((59, True), (2, False)):
        wait(client, minutes)
        assert is_in(client) == expected


def test_without_a_mapped_group_no_account_is_made(arrive):
    before = User.objects.count()
    assert "none of your groups" in arrive("sales", "lost").get("/sign-in/").text
    assert User.objects.count() == before


def test_a_matching_name_or_address_takes_over_nothing(world, arrive, crm):
    local, _ = users.grant(f"ann@{world.name}.test", "admin", PASSWORD, actor=world.operator)
    claims = [
        {"preferred_username": local.username},
        {"preferred_username": local.username.upper()},
        {"preferred_username": "", "email": local.username, "email_verified": True},
        {"preferred_username": "crm"},
        {"preferred_username": "cli:root"},
    ]
    names = [arrive("support", subject=f"s{n}", **each).user.username for n, each in enumerate(claims)]
    assert not {name.lower() for name in names} & {local.username, "crm", "cli:root"}
    assert (len(set(names)), roles(local), is_in(with_password(local))) == (5, {world.name: "admin"}, True)


def test_the_account_gets_no_password_and_no_role_by_hand(world, arrive):
    user = arrive("support").user
    for attempt in (
        lambda: users.invite(user.username, "admin", actor=world.operator, existing=True),
        lambda: users.reset_password(user.username, actor_name="cli:test"),
        lambda: users.set_password(user, PASSWORD, actor_name="cli:test"),
    ):
        with pytest.raises(Conflict, match="through the provider"):
            attempt()


def test_an_answer_counts_once_in_its_own_browser_with_its_own_nonce(provider, world):
    provider.know(world.name, groups=["leads"])
    mine, theirs = Client(), Client()
    back = answer_for(provider, mine, world.name)
    theirs.get(back), mine.get(back)
    assert (is_in(theirs), is_in(mine)) == (False, True)
    mine.post("/sign-out/"), mine.get(back)
    assert not is_in(mine)
    mine.get(answer_for(provider, mine, world.name, lambda url: url.replace("nonce=", "nonce=x")))
    assert not is_in(mine)
    assert mine.get(reverse("sign-in-provider-done"), {"error": "access_denied"}).url == "/sign-in/"


def test_the_providers_second_factor_counts_and_ours_is_asked_where_there_is_one(world, arrive):
    world.set_policy(require_second_factor=True)
    assert is_in(arrive("support", amr=["pwd", "mfa"]))
    plain = arrive("support", amr=["pwd"])
    assert not is_in(plain)
    key, _ = add_app(plain)
    again = arrive("support", amr=["mfa"])
    assert not is_in(again)
    again.post(FACTOR, {"code": app_code(key, 1)})
    assert is_in(again)


def test_signing_in_again_asks_the_provider_to_ask(arrive):
    asked = parse_qs(urlsplit(arrive("support").get("/sign-in/provider/").url).query)
    assert (asked["prompt"], asked["max_age"], asked["code_challenge_method"]) == (["login"], ["0"], ["S256"])


@pytest.mark.parametrize(
    ("name", "claims"),
    [("realm.roles", {"realm": {"roles": ["leads"]}}), ("https://a.test/g", {"https://a.test/g": "leads"})],
)
def test_groups_can_come_from_another_claim(world, arrive, monkeypatch, name, claims):
    monkeypatch.setenv("MEMDOCKET_OIDC_GROUPS_CLAIM", name)
    assert roles(arrive("support", **claims).user) == {world.name: "admin"}


def test_a_local_admin_gets_in_while_the_provider_is_down(world, provider, monkeypatch):
    monkeypatch.setenv("MEMDOCKET_OIDC_ISSUER", f"http://127.0.0.1:{free_port()}")
    assert "cannot be reached" in Client().get("/sign-in/provider/", follow=True).text
    assert is_in(with_password(world.user("admin", PASSWORD)))


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("ISSUER", "http://id.invalid"),
        ("CLIENT_SECRET", ""),
        *(
            ("ROLES", each)
            for each in ("leads=admin", "[]", '{"a": {"agent": ["g"]}}', '{"a": {"admin": [1]}}')
        ),
    ],
)
def test_a_wrong_setting_is_named(provider, monkeypatch, name, value):
    monkeypatch.setenv(f"MEMDOCKET_OIDC_{name}", value)
    with pytest.raises(Invalid, match=f"MEMDOCKET_OIDC_{name}"):
        oidc.configured()
