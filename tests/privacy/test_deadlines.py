import json
from datetime import datetime, timedelta

from django.urls import reverse

from governance import clock
from governance.actions.privacy import reminders
from governance.actions.webhooks import payload, subscribe
from governance.models import Webhook
from governance.queries import actors, ledger, webhooks


def ask(client, name, days_ago):
    with clock.at(clock.now() - timedelta(days=days_ago)):
        return client.post("/erasures", subject=name).json()["id"]


def test_requests_have_due_dates_and_the_overdue_come_first(world, crm, admin, console):
    late, soon, new = ask(crm, "Ada Quill", 31), ask(crm, "Ben Ott", 25), ask(crm, "Cy Dunn", 0)
    listed = admin.items("/erasures", due="first")
    assert [(each["id"], each["overdue"]) for each in listed] == [(late, True), (soon, False), (new, False)]
    asked, due = (datetime.fromisoformat(listed[0][name]) for name in ("requested_at", "due_at"))
    assert due - asked == timedelta(days=30)
    page = console("auditor").get(reverse("erasures")).text
    assert page.index("Ada Quill") < page.index("Overdue") < page.index("Ben Ott") < page.index("Cy Dunn")
    world.set_policy(erasure_deadline_days=10)
    admin.post(f"/erasures/{late}/decline")
    assert [each["id"] for each in admin.items("/erasures", due="overdue")] == [soon]


def test_a_webhook_hears_once_before_a_request_falls_due_and_once_after(world, crm, admin):
    hook, _ = subscribe.add(
        "http://127.0.0.1:1/", ["erasure.due_soon", "erasure.overdue"], actor=world.operator
    )
    request = ask(crm, "Ada Quill", 0)
    admin.post(f"/erasures/{ask(crm, 'Ben Ott', 0)}/decline")

    def heard_by(day):
        with clock.at(clock.now() + timedelta(days=day)):
            reminders.remind(actor=actors.system(world.tenant))
        news = webhooks.news(Webhook.objects.get(uid=hook.uid), ledger.head(actor=world.operator).size)
        return [json.loads(payload.of(*each)) for each in news]

    assert [len(heard_by(day)) for day in (22, 24, 29, 31, 40)] == [0, 1, 1, 2, 2]
    due_at = admin.get(f"/erasures/{request}").json()["due_at"]
    assert [(each["type"], each["data"]["erasure"], each["data"]["due_at"]) for each in heard_by(40)] == [
        ("erasure.due_soon", request, due_at),
        ("erasure.overdue", request, due_at),
    ]
