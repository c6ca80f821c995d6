import json
from datetime import timedelta

from django.urls import reverse

from governance import clock
from governance.actions.reviews import lag
from governance.actions.webhooks import payload
from governance.models import Event, Webhook
from governance.queries import webhooks


def messages(world):
    for _ in range(2):
        lag.announce(actor=world.operator)
    news = webhooks.news(Webhook(tenant=world.tenant, queued_seq=0, topics=["queue.behind"]), 10**6)
    return [json.loads(payload.of(*each))["data"] for each in news]


def metric(world, admin):
    return int(admin.get("/metrics").text.split(f'queue_behind{{tenant="{world.name}"}} ')[1][0])


def test_one_webhook_for_each_time_and_none_for_hovering(world, crm, reviewer, admin):
    world.set_policy(queue_behind_reviews=5)
    crm.admit("0", key="n")
    waiting, numbers, seen = [], iter(range(1, 99)), []
    for size in (5, 6, 5, 6, 4, 6):
        while len(waiting) < size:
            waiting.append(crm.write(str(next(numbers)), key="n")["review"])
        while len(waiting) > size:
            reviewer.decide(waiting.pop(), "old").raise_for_status()
        seen.append((len(messages(world)), metric(world, admin)))
    assert seen == [(0, 0), (1, 1), (1, 1), (1, 1), (1, 0), (2, 1)]
    assert messages(world)[0]["open_reviews"] == 6
    assert messages(world)[0]["url"].endswith("/queue/")


def test_the_oldest_review_puts_the_queue_behind(world, held, desk, monkeypatch):
    assert "The oldest open review has waited" in desk.get(reverse("queue")).text
    world.set_policy(queue_behind_hours=0.05)
    later = clock.now() + timedelta(minutes=4)
    monkeypatch.setattr(clock, "now", lambda: later)
    assert "The queue is behind" in desk.get(reverse("queue")).text
    assert len(messages(world)) == 1
    world.set_policy(queue_behind_hours=0)
    assert len(messages(world)) == 1
    assert "The queue is behind" not in desk.get(reverse("queue")).text
    assert Event.objects.filter(tenant=world.tenant, type="queue_caught_up").count() == 1
