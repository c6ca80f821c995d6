import time
from datetime import timedelta

import pytest
from axes.models import AccessAttempt
from django.contrib.sessions.models import Session
from django.db.models import F
from django.test import Client
from django.urls import reverse

from tests.review.sign_in.helpers import is_in, with_password
from tests.support.world import PASSWORD


@pytest.fixture
def user(world):
    return world.user("reviewer", PASSWORD)


@pytest.fixture
def wait(user, monkeypatch):
    def minutes(count):
        user.sign_ins.update(started_at=F("started_at") - timedelta(minutes=count))
        now = time.time
        monkeypatch.setattr(time, "time", lambda: now() + count * 60)

    return minutes


def test_half_an_hour_idle_ends_a_session_and_polling_is_idle(user, wait):
    working, polling = with_password(user), with_password(user)
    for expected in (200, 401):
        wait(20)
        assert is_in(working)
        assert polling.get("/queue/count/", headers={"HX-Request": "true"}).status_code == expected


def test_work_does_not_stretch_twelve_hours(user):
    client = with_password(user)
    for hours, expected in ((11.9, True), (0.2, False)):
        assert is_in(client)
        user.sign_ins.update(started_at=F("started_at") - timedelta(hours=hours))
        assert is_in(client) == expected


def test_the_sessions_table_signs_nobody_in(user):
    before = set(Session.objects.values_list("pk", flat=True))
    client, thief = with_password(user), Client()
    thief.cookies["sessionid"] = stored = Session.objects.exclude(pk__in=before).get().pk
    assert (is_in(thief), is_in(client)) == (False, True)
    client.post("/sign-out/")
    assert not Session.objects.filter(pk=stored).exists()


def test_the_eleventh_session_ends_the_oldest(user):
    clients = [with_password(user) for _ in range(11)]
    assert [is_in(each) for each in clients[:2]] == [False, True]


def test_a_user_sees_and_ends_their_other_sessions(user):
    here, there = with_password(user), with_password(user)
    assert len(here.get("/account/").context["sign_ins"]) == 2
    here.post(reverse("sign-out-elsewhere"))
    assert (is_in(here), is_in(there)) == (True, False)
    here.post("/sign-out/")
    assert not user.sign_ins.exists()


def test_an_admin_ends_a_members_sessions_and_no_strangers(user, console, new_world, admin):
    client, boss = with_password(user), console("admin")
    assert console("auditor").post(reverse("user-sign-out", args=[user.username])).status_code == 403
    assert boss.post(reverse("user-sign-out", args=[new_world().user("admin").username])).status_code == 404
    boss.post(reverse("user-sign-out", args=[user.username]))
    assert not is_in(client)
    assert [event["actor"] for event in admin.items("/events", type="signed_out")] == [boss.user.username]


def test_guessing_the_old_password_at_an_open_session_locks_out(user):
    client, new = with_password(user), dict.fromkeys(("new_password1", "new_password2"), f"{PASSWORD}!")
    for _ in range(5):
        client.post("/password/", {"old_password": "wrong", **new})
    assert client.post("/password/", {"old_password": PASSWORD, **new}).status_code == 429


def test_a_refused_form_leaves_no_password_in_the_database(user):
    before = AccessAttempt.objects.count()
    typed = dict.fromkeys(("old_password", "new_password1", "new_password2"), "plum orchard lantern")
    with_password(user).post("/password/", typed)
    Client().post("/sign-in/", dict.fromkeys(("username", "password"), "plum orchard lantern"))
    stored = list(AccessAttempt.objects.values())
    assert (len(stored) - before, "orchard" in str(stored)) == (2, False)


@pytest.mark.parametrize("to", ["//other.invalid/", "https://other.invalid/", "sign-out"])
def test_signing_in_leads_to_no_other_site(user, to):
    assert (
        Client().post("/sign-in/", {"username": user.username, "password": PASSWORD, "next": to}).url == "/"
    )


def test_the_log_names_users_but_nothing_else_that_was_typed(user, caplog):
    with_password(user), with_password(user, "wrong")
    Client().post("/sign-in/", {"username": "hunter2", "password": "x"})
    assert caplog.messages == [
        f"{user.username} signed in.",
        f"A password for {user.username} was refused.",
        "A password for no known user was refused.",
    ]
