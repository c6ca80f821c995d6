import pytest
from django.test import Client
from django.urls import resolve, reverse

from governance.queries import ledger
from review.oversight.urls import urlpatterns
from tests.review.oversight.scenes import HOOK, furnish

MAY_OPEN = {
    "reviewer": {"reviewer", "decider"},
    "auditor": {"reviewer", "auditor"},
    "admin": {"reviewer", "decider", "auditor", "admin"},
}


def downloads(scene):
    return [
        reverse("audit-csv"),
        reverse("deletions-csv"),
        reverse("certificate-json", args=[scene.certificate]),
    ]


def changes(scene):
    """Posts that each succeed for an admin, in this order."""
    return {
        reverse("token-new"): {"source": "new", "role": "admin"},
        reverse("token-rotate", args=[scene.token]): {},
        reverse("suspend", args=["crm"]): {},
        reverse("resume", args=["chat"]): {},
        reverse("overrides"): {"key_prefix": "a/", "conflict": "overwrite"},
        reverse("prefix-remove"): {"prefix": "p/"},
        reverse("source-policy", args=["crm"]): {"conflict": "overwrite"},
        reverse("source-policy-remove", args=["crm"]): {},
        reverse("users"): {"user": scene.user, "role": "admin"},
        reverse("user-remove", args=[scene.user]): {},
        reverse("webhooks"): {"url": HOOK, "topics": "review.opened"},
        reverse("webhook-remove", args=[scene.webhook]): {},
        reverse("erasure-decline", args=[scene.request]): {},
        reverse("erasure-preview"): {
            "step": "erase",
            "fingerprint": scene.fingerprint,
            "target": f'{{"memory": "{scene.memory}"}}',
            "confirmation": "erase",
        },
        reverse("rollback", args=["crm"]): {
            "since": "2020-01-01T00:00",
            "confirm": "2020-01-01T00:00:00+00:00",
        },
    }


def other_admin_posts(scene):
    return [
        reverse("settings"),
        reverse("transfer"),
        reverse("token-revoke", args=[scene.token]),
        reverse("webhook-retry", args=[scene.webhook]),
        reverse("webhook-discard", args=[scene.webhook]),
        reverse("erasure-resume", args=[scene.request]),
        reverse("erasure-redact", args=[scene.certificate]),
    ]


def size(world):
    return ledger.head(actor=world.operator).size


def test_these_tests_know_every_address(scene):
    known = [*scene.pages, *downloads(scene), *changes(scene), *other_admin_posts(scene), reverse("export")]
    known.append(reverse("erasure-progress", args=[scene.certificate]))  # a page only while it is under way
    assert {resolve(url.partition("?")[0]).url_name for url in known} == {each.name for each in urlpatterns}


@pytest.mark.parametrize("role", MAY_OPEN)
def test_each_role_opens_its_pages_and_no_others(scene, console, role):
    client, pages = console(role), scene.pages | dict.fromkeys(downloads(scene), "auditor")
    expected = {url: 200 if least in MAY_OPEN[role] else 403 for url, least in pages.items()}
    assert {url: client.get(url).status_code for url in pages} == expected


@pytest.mark.parametrize("role", ["reviewer", "auditor"])
def test_only_an_admin_changes_anything(world, scene, console, role):
    client, before = console(role), size(world)
    posts = changes(scene) | {url: {} for url in other_admin_posts(scene)}
    assert {url: client.post(url, data).status_code for url, data in posts.items()} == dict.fromkeys(
        posts, 403
    )
    assert size(world) == before


def test_each_of_an_admins_changes_is_an_event(world, scene, boss):
    for url, data in changes(scene).items():
        before = size(world)
        assert boss.post(url, data).status_code in (200, 302), url
        assert size(world) > before, url


def test_posts_that_only_read_follow_their_pages(scene, console):
    reviewer, auditor = console("reviewer"), console("auditor")
    assert auditor.post(reverse("try-write"), {"source": "crm", "text": "A."}).status_code == 403
    for url in (reverse("certificates"), reverse("export")):
        assert reviewer.post(url, {"name": "Cy Dunn"}).status_code == 403
        allowed = auditor.post(url, {"name": "Cy Dunn"}, follow=True)
        assert (allowed.status_code, bool(allowed.getvalue())) == (200, True)


def test_a_stranger_is_sent_to_sign_in(scene):
    client = Client()
    answers = [client.get(url) for url in [*scene.pages, *downloads(scene)]]
    answers += [client.post(url, data) for url, data in changes(scene).items()]
    assert all(answer.url.startswith(reverse("sign-in")) for answer in answers)


def test_another_tenants_records_are_not_found(new_world, boss):
    theirs = furnish(new_world())
    ids = [*vars(theirs).values(), "/crm/"]
    pages = [url for url in [*theirs.pages, *downloads(theirs)] if any(each in url for each in ids)]
    posts = [
        url for url in [*changes(theirs), *other_admin_posts(theirs)] if any(each in url for each in ids)
    ]
    assert {boss.get(url).status_code for url in pages} == {404}
    assert {boss.post(url).status_code for url in posts} == {404}


def test_an_empty_tenant_has_every_page(boss):
    for pattern in urlpatterns:
        if not pattern.pattern.converters:
            assert boss.get(reverse(pattern.name)).status_code in (200, 405), pattern.name
