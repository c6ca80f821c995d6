"""A form that is sent again, as a reload does, changes nothing and gets the first answer."""

import re
import threading
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from django.conf import settings
from django.db import connections
from django.db.models import F
from django.urls import URLResolver, reverse

from governance.actions import once, tokens
from governance.models import SentForm, Token
from review import urls
from tests.review.oversight.test_roles import changes, size

TOKEN = re.compile(r"mdk_[\w-]+")


def filled(client, **fields):
    """As a browser sends a form of a page that it has just opened."""
    page = client.get(reverse("change-password")).text
    return fields | {"csrfmiddlewaretoken": re.search(r'csrfmiddlewaretoken" value="(\w+)', page)[1]}


def seen(response):
    return response.status_code, response.get("Location"), response.content


def test_every_change_is_made_once_and_answered_alike(world, scene, boss):
    for url, data in changes(scene).items():
        form, before = filled(boss, **data), size(world)
        first, after = boss.post(url, form), size(world)
        assert after > before, url
        assert (seen(boss.post(url, form)), size(world)) == (seen(first), after), url


def test_every_form_of_every_template_carries_the_token_that_tells_a_reload():
    forms = [
        (file.name, form)
        for file in settings.TEMPLATES[0]["DIRS"][0].rglob("*.html")
        for form in re.findall(r'<form[^>]*method="post".*?</form>', file.read_text(), re.DOTALL)
    ]
    assert len(forms) > 30
    assert [name for name, form in forms if "{% csrf_token %}" not in form] == []


def test_every_address_is_behind_the_guard_but_those_of_signing_in():
    def walk(patterns):
        for each in patterns:
            yield from walk(each.url_patterns) if isinstance(each, URLResolver) else [each]

    unguarded = {each.name for each in walk(urls.urlpatterns) if not hasattr(each.callback, "roles")}
    # Each of these ends in a redirect, and replaces the session.
    assert {name for name in unguarded if not name.startswith("sign-in")} == {"sign-out", "set-password"}


def test_the_same_values_from_a_new_page_are_a_new_submission(boss):
    made = [boss.post(reverse("token-new"), filled(boss, source="bot", role="agent")) for _ in range(2)]
    assert len({TOKEN.search(each.text)[0] for each in made}) == 2


def test_a_refused_form_can_be_sent_again(world, boss):
    form, url = filled(boss), reverse("suspend", args=["late"])
    assert boss.post(url, form).status_code == 404
    world.client("late")
    assert boss.post(url, form).status_code == 302


def test_a_download_can_be_asked_for_twice(boss):
    form = filled(boss)
    assert all(boss.post(reverse("export"), form).getvalue().startswith(b"{") for _ in range(2))


@pytest.mark.parametrize("action", ["create", "rotate"])
def test_two_copies_at_once_show_one_working_secret(world, boss, monkeypatch, action):
    old = world.client("bot").actor.token
    url = reverse("token-new") if action == "create" else reverse("token-rotate", args=[old.uid])
    form, together = filled(boss, source="bot", role="agent"), threading.Barrier(2)
    real = getattr(tokens, action)

    def in_step(*arguments, **named):
        together.wait(20)
        return real(*arguments, **named)

    def send(_):
        try:
            return TOKEN.search(boss.post(url, form).text)[0]
        finally:
            connections.close_all()

    monkeypatch.setattr(tokens, action, in_step)
    with ThreadPoolExecutor(2) as pool:
        first, second = pool.map(send, range(2))
    assert first == second
    assert Token.objects.filter(tenant=world.tenant).count() == 2


def test_a_kept_secret_is_unreadable_and_goes_while_the_form_stays_spent(world, boss):
    form = filled(boss, source="bot", role="agent")
    secret = TOKEN.search(boss.post(reverse("token-new"), form).text)[0]
    assert secret.encode() not in bytes(SentForm.objects.latest("at").sealed_answer)
    SentForm.objects.update(at=F("at") - once.ANSWER_KEPT)
    late = boss.post(reverse("token-new"), form)
    assert (late.status_code, "was sent before" in late.text, secret in late.text) == (409, True, False)
    once.sweep()
    assert not SentForm.objects.exclude(sealed_answer=None).exists()
    assert boss.post(reverse("token-new"), form).status_code == 409
    assert Token.objects.filter(tenant=world.tenant).count() == 1
    SentForm.objects.update(at=F("at") - timedelta(hours=12))
    once.sweep()
    assert not SentForm.objects.exists()
