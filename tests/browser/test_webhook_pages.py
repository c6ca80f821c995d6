import pytest
from django.urls import reverse
from playwright.sync_api import expect

from governance.actions.webhooks import queue, subscribe
from governance.models import Event, EventType, WebhookMessage
from tests.browser.checks import overflows, serious_findings
from tests.review.oversight.scenes import HOOK, INJECTION


def changes(world):
    return [
        each.new
        for each in Event.objects.filter(tenant=world.tenant, type=EventType.WEBHOOK_CHANGED).order_by("id")
    ]


@pytest.mark.parametrize("width", [1440, 390])
def test_failed_messages_are_sent_again_once_despite_reload_and_back(world, chat, signed_in, width):
    uid = subscribe.add(HOOK, actor=world.operator)[0].uid
    chat.write(INJECTION)
    queue.fill()
    WebhookMessage.objects.filter(webhook__uid=uid, topic="tripwire.hit").update(
        failed=True, attempts=10, last_error="Answered 500."
    )
    page = signed_in("admin", viewport={"width": width, "height": 900})
    page.goto(reverse("webhooks"))
    page.get_by_role("link", name="See the undelivered messages").click()
    expect(page.get_by_text("1 given up", exact=True)).to_be_visible()
    assert (serious_findings(page), overflows(page)) == ([], False)
    page.get_by_role("button", name="Send all again now").click()
    expect(page.get_by_text("2 messages will be sent again")).to_be_visible()
    for move in (page.reload, page.go_back):
        move()
        expect(page.get_by_text("2 waiting", exact=True)).to_be_visible()
    assert changes(world) == ["added", "retried"]


def test_a_reload_adds_no_second_webhook(world, signed_in):
    page = signed_in("admin")
    page.goto(reverse("webhooks"))
    page.get_by_label("Address").fill(HOOK)
    page.get_by_role("button", name="Add the webhook").click()
    secret = page.locator("#secret").inner_text()
    assert secret.startswith("whsec_")
    page.reload()
    expect(page.locator("#secret")).to_have_text(secret)
    page.go_back()
    expect(page.get_by_role("button", name="Remove")).to_have_count(1)
    assert changes(world) == ["added"]
