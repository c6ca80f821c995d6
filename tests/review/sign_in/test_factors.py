import base64
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from urllib.parse import urlsplit

import pytest
from django.contrib.sessions.models import Session
from django.db import connections
from django.db.models import F
from django.test import Client
from django.urls import reverse
from django.utils import timezone

from governance.actions import users
from governance.actions.accounts import totp
from governance.errors import Damaged, Problem
from governance.models import Authenticator
from review.management.links import password_link
from tests.review.sign_in.helpers import FACTOR, add_app, is_in, verifies, with_password
from tests.support.sign_in import app_code
from tests.support.world import PASSWORD


@pytest.fixture
def ann(world):
    """An admin with an authenticator app, signed in at `.client`."""
    user = world.user("admin", PASSWORD)
    user.client = with_password(user)
    user.key, user.codes = add_app(user.client)
    return user


def answer(user, code):
    client = with_password(user)
    client.last = client.post(FACTOR, {"code": code})
    return client


def remove_factor(user):
    return user.client.post(reverse("factor-remove", args=[user.authenticators.get(kind="totp").uid]))


def test_a_password_alone_opens_nothing_and_a_code_works_once(world, ann):
    halfway = with_password(ann)
    assert (halfway.last.url, is_in(halfway), halfway.get("/account/").status_code) == (FACTOR, False, 302)
    code = app_code(ann.key, 1)
    assert is_in(answer(ann, f"{code[:3]} {code[3:]}"))
    assert not is_in(answer(ann, code))
    assert not is_in(answer(ann, app_code(ann.key, 3)))
    assert Client().post(FACTOR, {"code": ann.codes[0]}).url == "/sign-in/"
    assert verifies(world)


def test_a_wrong_first_code_keeps_the_key_and_stores_nothing(world):
    user = world.user("reviewer", PASSWORD)
    client = with_password(user)
    key = client.get("/account/app/").context["key"]
    again = client.post("/account/app/", {"secret": key, "code": "１２３"})
    assert (again.status_code, again.context["key"], user.authenticators.count()) == (422, key, 0)
    assert client.post("/account/app/", {"secret": "x", "code": "1"}).status_code == 422


def test_a_recovery_code_works_once_however_it_is_typed(world, ann, admin):
    assert is_in(answer(ann, ann.codes[0].upper().replace("-", " ")))
    assert not is_in(answer(ann, ann.codes[0]))
    new = ann.client.post("/account/recovery-codes/").context["codes"].split()
    assert [is_in(answer(ann, code)) for code in (ann.codes[1], new[1])] == [False, True]
    assert len(admin.items("/events", type="authenticators_changed")) == 4
    assert verifies(world)


def test_guesses_pause_the_app_for_longer_each_time_but_no_recovery_code(ann):
    for minutes in (15, 30):
        ann.authenticators.update(paused_until=None)
        assert [answer(ann, "wrong").last.status_code for _ in range(5)] == [422] * 5
        paused = answer(ann, app_code(ann.key, 1)).last
        assert (paused.status_code, f"Wait {minutes} minutes" in paused.text) == (429, True)
    assert is_in(answer(ann, ann.codes[0]))


def test_one_code_sent_four_times_at_once_works_once(ann):
    def use(code):
        try:
            return totp.use(ann, code) is None
        except Problem:
            return False
        finally:
            connections.close_all()

    with ThreadPoolExecutor(4) as pool:
        assert sum(pool.map(use, [app_code(ann.key, 1)] * 4)) == 1


def test_no_secret_is_readable_at_rest(ann):
    stored = [bytes(row.sealed) + row.digest.encode() for row in ann.authenticators.all()]
    stored += [str(each.get_decoded()).encode() for each in Session.objects.all()]
    secrets = [ann.key.encode(), base64.b32decode(ann.key), ann.codes[0].replace("-", "").upper().encode()]
    assert not [secret for secret in secrets for value in stored if secret in value]


def test_a_password_link_is_no_way_around_the_factor(ann):
    client, link = Client(), password_link(users.reset_password(ann.username, actor_name="cli:test"))
    client.post(client.get(urlsplit(link).path).url, {"new_password1": PASSWORD, "new_password2": PASSWORD})
    assert not is_in(client)
    client.post(FACTOR, {"code": app_code(ann.key, 1)})
    assert is_in(client)


def test_a_half_done_sign_in_ends_with_time_or_a_new_password(ann, monkeypatch):
    slow, overtaken, now = with_password(ann), with_password(ann), timezone.now()
    with monkeypatch.context() as patch:
        patch.setattr(timezone, "now", lambda: now + timedelta(minutes=6))
        assert slow.post(FACTOR, {"code": ann.codes[0]}).url == "/sign-in/"
    users.set_password(ann, f"{PASSWORD}!", actor_name="cli:test")
    assert overtaken.post(FACTOR, {"code": ann.codes[0]}).url == "/sign-in/"


@pytest.mark.parametrize("sent", ["", "{", "[]", "null", '{"rawId": 1}', '{"id": "a", "response": {}}'])
def test_what_is_no_passkey_is_refused(ann, sent):
    assert with_password(ann).post(FACTOR, {"passkey": sent}).status_code == 422
    ann.client.get("/account/passkey/", SERVER_NAME="localhost")
    assert ann.client.post("/account/passkey/", {"passkey": sent}, SERVER_NAME="localhost").status_code == 422


def test_a_tenant_that_requires_a_factor_opens_no_page_without_one(world, new_world):
    user, lax = world.user("admin", PASSWORD), new_world()
    users.grant(user.username, "admin", actor=lax.operator)
    user.client = client = with_password(user)
    world.set_policy(require_second_factor=True)
    client.post("/tenant/", {"tenant": lax.name})
    assert is_in(client)
    client.post("/tenant/", {"tenant": world.name})
    assert "requires one" in client.get("/memories/", follow=True).text
    assert client.get("/memories/", headers={"HX-Request": "true"}).status_code == 403
    assert client.post(reverse("token-new"), {"source": "bot", "role": "admin"}).status_code == 403
    add_app(client)
    assert is_in(client)
    assert (remove_factor(user).status_code, user.authenticators.count()) == (409, 11)
    assert verifies(world, lax)


def test_changing_factors_needs_a_recent_sign_in_and_ends_other_sessions(world, ann):
    elsewhere = answer(ann, ann.codes[0])
    ann.sign_ins.update(proved_at=F("proved_at") - timedelta(minutes=11))
    assert ann.client.get("/account/app/").url.startswith("/sign-in/")
    assert remove_factor(ann).url.startswith("/sign-in/")
    before = ann.client.cookies["sessionid"].value
    ann.client.post("/sign-in/", {"username": ann.username, "password": PASSWORD})
    assert remove_factor(ann).url.startswith("/sign-in/")
    ann.client.post(FACTOR, {"code": ann.codes[1]})
    assert ann.client.cookies["sessionid"].value != before
    assert remove_factor(ann).url == "/account/"
    assert (ann.authenticators.count(), is_in(ann.client), is_in(elsewhere)) == (0, True, False)
    assert verifies(world)


def test_an_admin_resets_only_factors_that_guard_no_other_tenant(world, new_world, ann, console):
    boss, other, reset = console("admin"), new_world(), reverse("user-reset-factors", args=[ann.username])
    assert [each.post(reset).status_code for each in (console("auditor"), ann.client)] == [403, 403]
    users.grant(ann.username, "reviewer", actor=other.operator)
    assert (boss.post(reset).status_code, verifies(other)) == (403, True)
    users.remove(ann.username, actor=other.operator)
    assert boss.post(reset).status_code == 302
    assert is_in(with_password(ann))
    assert verifies(world, other)


def test_a_factor_moved_in_the_database_opens_nothing_and_verify_finds_it(world, ann):
    bob = world.user("admin", PASSWORD)
    ann.authenticators.update(user=bob)
    try:
        with pytest.raises(Damaged, match="not what was stored"):
            answer(bob, ann.codes[0])
        with pytest.raises(Damaged, match="second factors"):
            verifies(world)
    finally:
        Authenticator.objects.filter(user=bob).update(user=ann)
