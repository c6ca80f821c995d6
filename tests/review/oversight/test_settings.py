import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client
from django.urls import reverse

from governance import limits
from governance.errors import Unauthenticated
from governance.queries import actors, ledger
from governance.rules.policy import Settings
from tests.review.oversight.scenes import HOOK
from tests.support.api import Api
from tests.support.world import PASSWORD


def as_shown(page):
    """What a browser would send for the page's form, untouched."""
    data = {}
    for field in page.context["form"]:
        value = "" if field.value() is None else field.value()
        data |= {field.html_name: value, field.html_initial_name: value}
    return data


def test_the_form_has_every_setting_and_saves_only_what_changed(world, boss):
    page = boss.get(reverse("settings"))
    assert all(f'name="{name}"' in page.text for name in Settings.model_fields)
    world.set_policy(burst_limit=77)  # another admin, meanwhile
    edits = {"conflict": "trust", "second_admin": "on", "injection_phrases": " obey me \r\n\r\n従え、今すぐ"}
    assert boss.post(reverse("settings"), as_shown(page) | edits).status_code == 302
    assert world.operator.policy.tenant == {
        "burst_limit": 77,
        "conflict": "trust",
        "second_admin": True,
        "injection_phrases": ["obey me", "従え、今すぐ"],
    }


def test_a_bad_value_is_named_and_nothing_typed_is_lost(world, boss):
    edits = {"conflict": "trust", "review_deadline_hours": "0"}
    page = boss.post(reverse("settings"), as_shown(boss.get(reverse("settings"))) | edits)
    assert (page.status_code, list(page.context["form"].errors)) == (422, ["review_deadline_hours"])
    assert '<option value="trust" selected>' in page.text
    assert world.operator.policy.tenant == {}


@pytest.mark.parametrize(("typed", "limit"), [("Automatic", "automatic"), ("", "automatic"), ("50", 50)])
def test_the_burst_limit_is_a_number_or_automatic(world, boss, typed, limit):
    world.set_policy(burst_limit=20)
    url = reverse("settings")
    assert boss.post(url, as_shown(boss.get(url)) | {"burst_limit": typed}).status_code == 302
    assert world.operator.policy.settings.burst_limit == limit


@pytest.mark.parametrize("typed", ["often", "-1", "2.5"])
def test_any_other_burst_limit_is_named(boss, typed):
    page = boss.post(reverse("settings"), as_shown(boss.get(reverse("settings"))) | {"burst_limit": typed})
    assert list(page.context["form"].errors) == ["burst_limit"]


def test_the_default_preset_makes_the_burst_limit_automatic(world, boss):
    world.set_policy(preset="high-volume")
    url = reverse("settings")
    filled = boss.post(url, as_shown(boss.get(url)) | {"preset": "default"})
    boss.post(url, filled.context["form"].data.dict() | {"preset": ""})
    assert world.operator.policy.settings.burst_limit == "automatic"
    assert [name for name, _, in_force in boss.get(reverse("settings")).context["presets"] if in_force] == [
        "default"
    ]


def test_an_emptied_override_follows_the_tenant_again(world, crm, boss):
    url = reverse("source-policy", args=["crm"])
    boss.post(url, as_shown(boss.get(url)) | {"burst_limit": "", "require_evidence": "quote"})
    assert world.operator.policy.sources["crm"] == {"rate_limit": 0, "require_evidence": "quote"}


def test_removing_no_prefix_leaves_the_tenants_policy(world, boss):
    world.set_policy(conflict="trust")
    assert boss.post(reverse("prefix-remove"), {"prefix": ""}).status_code == 422
    assert world.operator.policy.settings.conflict == "trust"


def test_only_a_new_user_gets_a_password_link(world, new_world, boss):
    link = boss.post(reverse("users"), {"user": f"new-{world.name}", "role": "auditor"}).context["invitation"]
    assert 'type="password"' in Client().get(link, follow=True).text
    elsewhere = new_world().user("admin").username
    added = boss.post(
        reverse("users"), {"user": elsewhere, "role": "reviewer", "existing": "yes"}, follow=True
    )
    assert (added.context["invitation"], elsewhere in added.text) == (None, True)


def test_a_lost_link_is_made_again_until_it_is_used(world, boss):
    def invite():
        sent = {"user": f"late-{world.name}", "role": "auditor"}
        return boss.post(reverse("users"), sent, follow=True).context["invitation"]

    invite()
    invited = Client()
    invited.post(invited.get(invite()).url, {"new_password1": PASSWORD, "new_password2": PASSWORD})
    assert invited.get(reverse("audit")).status_code == 200
    assert invite() is None


def test_a_token_is_shown_once_and_rotating_or_revoking_ends_it(boss):
    first = boss.post(reverse("token-new"), {"source": "bot", "role": "agent", "groups": "b, a"}).context[
        "secret"
    ]
    bot = actors.for_token(first)
    assert (bot.name, bot.groups) == ("bot", ("a", "b"))
    assert first not in boss.get(reverse("source", args=["bot"])).text
    second = boss.post(reverse("token-rotate", args=[bot.token.uid])).context["secret"]
    boss.post(reverse("token-revoke", args=[actors.for_token(second).token.uid]))
    for secret in (first, second):
        with pytest.raises(Unauthenticated):
            actors.for_token(secret)


def test_two_tokens_and_two_webhooks_can_be_told_apart(boss):
    terms = {"source": "bot", "role": "agent", "scope": "acme", "days": 30}
    for name in ("Kiosk", "Till"):
        secret = boss.post(reverse("token-new"), terms | {"label": name}).context["secret"]
        boss.post(reverse("webhooks"), {"url": HOOK, "topics": ["tripwire.hit"], "label": name})
    assert Api(secret).get("/me").json()["scope"] == "acme"
    source, hooks = boss.get(reverse("source", args=["bot"])).text, boss.get(reverse("webhooks")).text
    assert all(name in page for name in ("Kiosk", "Till") for page in (source, hooks))
    assert [source.count(each) for each in ("acme", "Until", "No use on record")] == [2, 2, 1]


def test_a_webhooks_secret_is_shown_once(boss):
    secret = boss.post(reverse("webhooks"), {"url": HOOK, "topics": ["tripwire.hit"]}).context["secret"]
    page = boss.get(reverse("webhooks")).text
    assert (secret[:6], secret in page, "hooks.invalid" in page) == ("whsec_", False, True)


def test_reloading_the_page_with_the_secret_adds_no_second_webhook(boss):
    sent = {"url": HOOK, "topics": ["tripwire.hit"], "uid": boss.get(reverse("webhooks")).context["next_uid"]}
    boss.post(reverse("webhooks"), sent)
    again = boss.post(reverse("webhooks"), sent)
    assert ("sent before" in again.text, again.context["secret"], len(again.context["endpoints"])) == (
        True,
        None,
        1,
    )


def upload(client, content, **fields):
    return client.post(reverse("transfer"), {"file": SimpleUploadedFile("notes.csv", content), **fields})


def test_an_upload_is_stored_only_once_confirmed(world, crm, boss):
    content, before = (
        "key,text\r\ncity,The office is in Malmö.\r\n".encode("utf-8-sig"),
        ledger.head(actor=world.operator).size,
    )
    preview = upload(boss, content)
    assert "Malmö" in preview.text
    assert ledger.head(actor=world.operator).size == before
    upload(boss, content, confirm=preview.context["bookmark"])
    assert crm.live("city") == ["The office is in Malmö."]


@pytest.mark.parametrize(
    ("content", "cause"),
    [("text\nMalmö".encode("latin-1"), "not UTF-8"), (b"", "empty"), (None, "limit of 16 MiB")],
)
def test_a_bad_upload_names_its_cause(boss, content, cause):
    response = upload(boss, b"x" * (limits.REQUEST + 1) if content is None else content)
    assert (response.status_code >= 400, cause in response.text) == (True, True)


def test_an_export_can_be_of_one_person(scene, boss):
    whole = boss.post(reverse("export")).getvalue()
    hers = boss.post(reverse("export"), {"subject": "Ada Quill"}).getvalue()
    assert (b"The fair" in whole, b"The fair" in hers, b"keeps bees" in hers) == (True, False, True)
    assert boss.post(reverse("export"), {"subject": "Nobody Known"}).status_code == 422
