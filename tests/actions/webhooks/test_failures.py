"""Receivers that fail, hang, ask for a rest or have gone."""

import threading
import time
from datetime import timedelta
from email.utils import format_datetime

import pytest
from django.test import Client
from django.urls import reverse

from governance import clock
from governance.actions.webhooks import allowed_destinations, backoff, failures, queue, subscribe
from governance.actions.webhooks.deliver import deliver_due
from governance.errors import Damaged, Forbidden, NotFound
from governance.models import Event, EventType, Webhook, WebhookMessage
from governance.queries import webhooks
from governance.queries.verify import verify_tenant
from tests.actions.webhooks.helpers import (
    ATTACK,
    deliver_at,
    endpoint,
    ids,
    in_another_thread,
    reviews,
    use_up_attempts,
)
from tests.support.receiver import Answer, receiving, refusing
from tests.support.waiting import wait_until

SECOND, HOUR = timedelta(seconds=1), timedelta(hours=1)


def undelivered(world):
    return webhooks.undelivered(endpoint(world).uid, actor=world.operator).items


def changes(world):
    events = Event.objects.filter(tenant=world.tenant, type=EventType.WEBHOOK_CHANGED).order_by("id")
    return [(each.new, each.actor, each.data.get("messages")) for each in events][1:]


def test_a_message_is_tried_ten_times_over_three_days_and_then_given_up(world, receiver, secret, hold, admin):
    hold()
    receiver.answers += [Answer(500)] * 11
    moment, waits = clock.now(), []
    deliver_at(moment)
    while due := undelivered(world)[0].retry_at:
        deliver_at(due - SECOND)
        assert len(receiver.requests) == len(waits) + 1
        waits.append((due - moment).total_seconds())
        deliver_at(moment := due)
    advised = [5, 300, 1800, 7200, 18000, 36000, 50400, 72000, 86400]
    assert all(least < wait <= least * 1.1 for wait, least in zip(waits, advised, strict=True))
    deliver_at(moment + timedelta(days=365))
    [message] = undelivered(world)
    assert ids(receiver) == [message.public_id] * 10
    assert (message.failed, message.attempts, message.last_error) == (True, 10, "Answered 500.")
    metrics = admin.get("/metrics").text
    assert [line[-1] for line in metrics.splitlines() if line.startswith("memdocket_webhook_m")] == ["0", "1"]


def test_a_failing_message_does_not_hold_up_later_ones(world, receiver, secret, hold):
    held, now = [hold(key)["review"] for key in ("first", "second", "third")], clock.now()
    receiver.answers.append(Answer(400))
    assert (deliver_at(now), reviews(receiver)) == (2, held)
    assert (endpoint(world).failures, endpoint(world).waiting) == (0, 1)
    assert (deliver_at(now + 6 * SECOND), reviews(receiver)[3:]) == (1, held[:1])
    assert undelivered(world) == []


def test_what_was_given_up_is_sent_again_under_its_id(world, receiver, secret, hold):
    hold()
    use_up_attempts(receiver)
    assert (deliver_due(), endpoint(world).failed) == (0, 1)
    assert failures.retry(endpoint(world).uid, actor=world.operator) == 1
    assert (deliver_due(), len(ids(receiver)), len(set(ids(receiver)))) == (1, 11, 1)
    assert failures.retry(endpoint(world).uid, actor=world.operator) == 0
    assert changes(world) == [("retried", world.operator.name, 1)]


def test_discarding_drops_only_what_was_given_up(world, receiver, secret, hold):
    hold("first")
    use_up_attempts(receiver)
    later = hold("second")["review"]
    queue.fill()
    assert failures.discard(endpoint(world).uid, actor=world.operator) == 1
    assert (deliver_due(), reviews(receiver)[10:], undelivered(world)) == (1, [later], [])
    assert changes(world) == [("discarded", world.operator.name, 1)]


@pytest.mark.parametrize("action", [failures.retry, failures.discard])
def test_only_the_tenants_admins_act_on_failures(world, new_world, secret, action):
    with pytest.raises(Forbidden):
        action(endpoint(world).uid, actor=world.client("audit", "auditor").actor)
    with pytest.raises(NotFound):
        action(endpoint(world).uid, actor=new_world().operator)


def test_a_receiver_that_is_down_is_tried_once_a_minute_and_its_backlog_given_up(world, receiver, hold):
    with refusing() as dead:
        subscribe.add(dead, actor=world.operator)
        for number in range(12):
            hold(f"key{number}")
        start = moment = clock.now()
        pauses = []
        for _ in range(6):
            deliver_at(moment)
            pauses.append((endpoint(world).paused_until - moment) / SECOND)
            moment = endpoint(world).paused_until
        assert (pauses, endpoint(world).failures, endpoint(world).failed) == ([5, 10, 20, 40, 60, 60], 6, 0)
        deliver_at(start + backoff.LONGEST_WAIT)
    assert (endpoint(world).waiting, endpoint(world).failed) == (0, 12)


def test_410_disables_the_webhook_and_nothing_is_lost_when_it_is_enabled(world, receiver, secret, hold):
    held = [hold("first")["review"], hold("second")["review"]]
    receiver.answers.append(Answer(410))
    deliver_due()
    held.append(hold("third")["review"])
    assert (deliver_at(clock.now() + 1000 * HOUR), len(receiver.requests)) == (0, 1)
    assert (endpoint(world).disabled, changes(world)) == (True, [("disabled", "system:worker", None)])
    verify_tenant(world.tenant)
    failures.retry(endpoint(world).uid, actor=world.operator)
    assert (deliver_due(), reviews(receiver)[1:]) == (3, held)
    verify_tenant(world.tenant)


@pytest.mark.parametrize(
    ("status", "header", "rest"),
    [
        (429, "3600", HOUR),
        (500, "3600", HOUR),
        (503, lambda: format_datetime(clock.now() + 2 * HOUR, usegmt=True), 2 * HOUR),
        (503, "99999999", 24 * HOUR),
        *((503, each, 5 * SECOND) for each in ("soon", "-1", "0", "9" * 30, "Fri, 31 Dec 1999 23:59:59 GMT")),
        *((each, "", 5 * SECOND) for each in (429, 502, 504)),
    ],
)
def test_a_receiver_gets_the_rest_that_it_asks_for(world, receiver, secret, hold, status, header, rest):
    held, now = [hold("first")["review"], hold("second")["review"]], clock.now()
    receiver.answers.append(Answer(status, headers={"retry-after": header() if callable(header) else header}))
    deliver_at(now)
    assert (deliver_at(now + rest * 0.9), len(receiver.requests)) == (0, 1)
    assert (deliver_at(now + rest * 1.1), reviews(receiver)[1:]) == (2, held)


def test_a_receiver_that_takes_six_seconds_is_sent_the_message_once(receiver, secret, hold):
    hold()
    receiver.answers.append(Answer(before=lambda: time.sleep(6)))
    assert (deliver_due(), deliver_at(clock.now() + HOUR), len(receiver.requests)) == (1, 0, 1)


def test_a_tenants_hanging_webhooks_do_not_delay_anothers(world, new_world, receiver, hold):
    other, released = new_world(), threading.Event()
    subscribe.add(receiver.url, actor=other.operator)
    bot = other.client("bot")
    with receiving() as hanging:

        def write_once_all_hang():
            wait_until(lambda: len(hanging.requests) == subscribe.PER_TENANT)
            in_another_thread(lambda: bot.write(ATTACK))
            released.wait(60)

        # They answer only once the other tenant's second message has come. Waiting for them would time out.
        hanging.answers += [Answer(before=write_once_all_hang)]
        hanging.answers += [Answer(before=lambda: released.wait(60))] * (subscribe.PER_TENANT - 1)
        receiver.answers += [Answer(), Answer(before=released.set)]
        for _ in range(subscribe.PER_TENANT):
            subscribe.add(hanging.url, actor=world.operator)
        hold()
        assert deliver_due() == subscribe.PER_TENANT + 2


def test_a_damaged_address_stops_no_other_webhook(world, receiver, secret, hold):
    damaged, _ = subscribe.add(receiver.url, actor=world.operator)
    Webhook.objects.filter(uid=damaged.uid).update(sealed_address=b"")
    hold()
    assert deliver_due() == 1
    assert "DoesNotOpen" in Webhook.objects.get(uid=damaged.uid).last_error

    browser = Client()
    browser.force_login(world.user("admin"))
    for page in (reverse("webhooks"), reverse("webhook", args=[damaged.uid])):
        assert "Its stored address is damaged" in browser.get(page).text
    assert [each.damaged for each in webhooks.listed(actor=world.operator)] == [False, True]
    browser.post(reverse("webhook-remove", args=[damaged.uid]))
    verify_tenant(world.tenant)


def test_a_webhook_can_be_removed_while_its_message_is_on_its_way(world, receiver, secret, hold):
    hold("first"), hold("second")
    uid, operator = endpoint(world).uid, world.operator
    receiver.answers.append(
        Answer(410, before=lambda: in_another_thread(lambda: subscribe.remove(uid, actor=operator)))
    )
    assert (deliver_due(), len(receiver.requests), WebhookMessage.objects.count()) == (0, 1, 0)
    verify_tenant(world.tenant)


@pytest.mark.parametrize(
    ("model", "column", "value", "cause"),
    [
        (Webhook, "uid", "0" * 16, "is missing"),
        (Webhook, "topics", ["review.opened"], "in its topics"),
        (Webhook, "disabled", True, "disabled without an event"),
        (Webhook, "queued_seq", 10**6, "place in the ledger"),
        (Webhook, "sealed_address", b"", "does not open"),
        (WebhookMessage, "topic", "erasure.certified", "a message in its queue"),
    ],
)
def test_verify_finds_a_changed_row(world, secret, hold, model, column, value, cause):
    hold()
    queue.fill()
    verify_tenant(world.tenant)
    true = model.objects.values(column).get()
    model.objects.update(**{column: value})
    with pytest.raises(Damaged, match=cause):
        verify_tenant(world.tenant)
    model.objects.update(**true)


def test_the_console_shows_what_was_given_up_and_sends_it_again(world, receiver, secret, hold):
    hold()
    use_up_attempts(receiver)
    browser, uid = Client(), endpoint(world).uid
    browser.force_login(world.user("admin"), backend="django.contrib.auth.backends.ModelBackend")
    assert "1 given up" in browser.get(reverse("webhooks")).text
    assert ids(receiver)[0] in browser.get(reverse("webhook", args=[uid])).text
    answer = browser.post(reverse("webhook-retry", args=[uid]), follow=True)
    assert ("1 message will be sent again" in answer.text, deliver_due()) == (True, 1)


def test_a_backup_keeps_the_queue_and_the_command_sends_it_again(new_installation, receiver, tmp_path):
    live, restored = (new_installation(**{allowed_destinations.VARIABLE: "127.0.0.1"}) for _ in range(2))
    live.run("webhook", "add", receiver.url, "--topic", "tripwire.hit")
    live.start("--no-worker").client("bot").write(ATTACK)
    receiver.answers.append(Answer(410))
    live.run("worker", "--once")
    live.run("backup", str(tmp_path / "backup"))
    restored.run("restore", str(tmp_path / "backup"), "--allow-erased-to-return")
    restored.run("verify")
    uid, *_, state = restored.run("webhook", "list").stdout.strip().split("\t")
    public_id, _, *rest = restored.run("webhook", "messages", uid).stdout.strip().split("\t")
    assert (state, rest) == ("Answered 410. Disabled.", ["tripwire.hit", "waiting", "1", "Answered 410."])
    restored.run("webhook", "retry", uid)
    restored.run("worker", "--once")
    assert ids(receiver) == [public_id] * 2
