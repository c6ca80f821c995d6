"""Webhooks, sent to a receiver on loopback and checked with the specification's own library."""

import socket
import threading
import time
from datetime import timedelta

import pytest
import standardwebhooks
from django.conf import settings

from governance import clock
from governance.actions import maintenance
from governance.actions.webhooks import allowed_destinations, queue, send, subscribe
from governance.actions.webhooks.deliver import deliver_due
from governance.errors import Conflict, Forbidden, Invalid, NotFound
from governance.models import Event, EventType
from governance.queries.webhooks import TOPICS, listed
from tests.actions.webhooks.helpers import ATTACK, endpoint, ids, in_another_thread, reviews
from tests.support.receiver import Answer, receiving, refusing


def test_every_topic_is_signed_and_carries_ids_but_no_text(
    world, receiver, secret, hold, chat, reviewer, admin
):
    held, tripped = hold(), chat.write(ATTACK)
    reviewer.decide(held["review"], "old", reason="Marigold is right").raise_for_status()
    with clock.at(clock.now() + timedelta(days=2)):
        maintenance.mark_overdue(actor=world.operator)
    chat.admit("Ines Duarte lives in Porto.")
    chat.post("/erasures", subject="Ines Duarte").raise_for_status()
    certificate = admin.post("/erasures", subject="Ines Duarte").json()["certificate"]
    deliver_due()

    sent = [standardwebhooks.Webhook(secret).verify(each.body, each.headers) for each in receiver.requests]
    assert [(each["type"], each["data"].get("review")) for each in sent] == [
        ("review.opened", held["review"]),
        ("review.opened", tripped["review"]),
        ("tripwire.hit", tripped["review"]),
        ("review.decided", held["review"]),
        ("review.overdue", tripped["review"]),
        ("erasure.requested", None),
        ("erasure.certified", None),
    ]
    # These are tested in tests/privacy, tests/teamwork and tests/learning.
    elsewhere = {"erasure.due_soon", "erasure.overdue", "queue.behind", "rule.stopped"}
    assert {each["type"] for each in sent} == set(TOPICS) - elsewhere
    assert len(set(ids(receiver))) == len(sent)
    opened, _, hit, decided, _, requested, certified = (each["data"] for each in sent)
    assert opened["url"] == f"{settings.PUBLIC_URL}/reviews/{held['review']}/"
    assert (opened["memory"], hit["codes"], decided["choice"]) == (held["memory"]["id"], ["injection"], "old")
    assert requested["erasure"]
    assert certified["certificate"] == certificate["body"]["id"]
    assert certified["url"] == f"{settings.PUBLIC_URL}/erasures/"
    everything = b"".join(each.body for each in receiver.requests).decode().lower()
    assert not [
        word for word in ("marigold", "juniper", "quillfeather", "duarte", "plan") if word in everything
    ]
    assert deliver_due() == 0


def test_a_webhook_hears_only_its_tenant_its_topics_and_what_comes_after_it(
    world, new_world, receiver, hold, chat
):
    chat.write(ATTACK, key="before")
    subscribe.add(receiver.url, ["tripwire.hit"], actor=world.operator)
    hold()
    chat.write(ATTACK, key="tried", dry_run=True)
    new_world().client("other").write(ATTACK)
    wanted = chat.write(ATTACK, key="after")
    deliver_due()
    assert [each.json["data"]["review"] for each in receiver.requests] == [wanted["review"]]


def test_an_undone_decision_opens_the_review_again(receiver, secret, hold, reviewer):
    review = hold()["review"]
    reviewer.decide(review, "new")
    reviewer.post(f"/reviews/{review}/undo", reason="Too hasty").raise_for_status()
    deliver_due()
    assert [each.json["type"] for each in receiver.requests] == [
        "review.opened",
        "review.decided",
        "review.opened",
    ]


def test_a_redirect_is_not_followed(world, receiver, secret, hold):
    hold()
    receiver.answers.append(Answer(307, headers={"location": f"{receiver.url}/elsewhere"}))
    assert deliver_due() == 0
    assert len(receiver.requests) == 1
    assert "Redirects are not followed" in listed(actor=world.operator)[0].last_error


def test_dead_and_slow_receivers_do_not_stop_the_others(world, receiver, hold, monkeypatch):
    monkeypatch.setattr(send, "TIMEOUT_SECONDS", 1)
    released = threading.Event()
    with refusing() as dead, receiving() as slow:
        slow.answers.append(Answer(before=lambda: released.wait(20)))
        for url in (dead, slow.url, receiver.url):
            subscribe.add(url, actor=world.operator)
        hold()
        assert deliver_due() == 1
        released.set()
    errors = [each.last_error.split(".")[0] for each in listed(actor=world.operator)]
    assert errors == ["Could not connect", "No answer within 1 seconds", ""]


def test_a_receiver_that_drips_its_answer_is_hung_up_on(world, receiver, secret, hold, monkeypatch):
    monkeypatch.setattr(send, "TIMEOUT_SECONDS", 2)
    hold("first"), hold("second")
    receiver.answers += [Answer(), Answer(drips=100)]
    assert deliver_due() == 1
    assert listed(actor=world.operator)[0].last_error == "No answer within 2 seconds."


def test_while_one_worker_sends_writes_go_on_and_another_worker_stands_by(receiver, secret, hold, crm):
    hold()
    seen = []

    def meanwhile():
        seen.extend([crm.write("The door is blue.", key="door")["outcome"], deliver_due()])

    receiver.answers.append(Answer(before=lambda: in_another_thread(meanwhile)))
    assert deliver_due() == 1
    assert (seen, len(receiver.requests)) == (["admitted", 0], 1)


def test_of_two_workers_that_find_the_same_news_one_sends_it(receiver, secret, hold, monkeypatch):
    hold()
    news = queue.webhooks.news

    def overtaken(*arguments):
        monkeypatch.setattr(queue.webhooks, "news", news)
        assert deliver_due() == 1
        return news(*arguments)

    monkeypatch.setattr(queue.webhooks, "news", overtaken)
    assert (deliver_due(), len(receiver.requests)) == (0, 1)


def test_what_a_dead_worker_was_sending_is_sent_again_under_the_same_id(receiver, secret, hold):
    hold()
    queue.fill()
    send.send(queue.take(*queue.ready()))
    assert deliver_due() == 0
    with clock.at(clock.now() + queue.LEASE):
        assert deliver_due() == 1
    first, again = ids(receiver)
    assert first == again


def test_a_backlog_is_queued_in_parts_and_sent_in_order(receiver, secret, hold, monkeypatch):
    monkeypatch.setattr(queue, "_EVENTS_AT_A_TIME", 1)
    held = [hold(key)["review"] for key in ("first", "second", "third")]
    assert max(deliver_due() for _ in range(20)) == 1
    assert reviews(receiver) == held


def test_a_cookie_from_one_answer_goes_with_no_later_message(receiver, secret, hold):
    hold("first"), hold("second")
    receiver.answers.append(Answer(headers={"set-cookie": "session=1"}))
    assert (deliver_due(), "cookie" in receiver.requests[1].headers) == (2, False)


def test_changes_are_events_and_only_admins_make_them(world, new_world, receiver, secret, hold, reviewer):
    added = endpoint(world)
    assert added.origin == receiver.url
    with pytest.raises(Forbidden):
        subscribe.add(receiver.url, actor=reviewer.actor)
    with pytest.raises(Forbidden):
        subscribe.remove(added.uid, actor=world.client("audit", "auditor").actor)
    with pytest.raises(Forbidden):
        listed(actor=reviewer.actor)
    with pytest.raises(NotFound):
        subscribe.remove(added.uid, actor=new_world().operator)
    hold()
    subscribe.remove(added.uid, actor=world.operator)
    assert (deliver_due(), listed(actor=world.operator)) == (0, [])
    events = Event.objects.filter(tenant=world.tenant, type=EventType.WEBHOOK_CHANGED).order_by("seq")
    assert [(each.data["webhook"], each.new) for each in events] == [
        (added.uid, "added"),
        (added.uid, "removed"),
    ]


@pytest.mark.parametrize(
    ("url", "cause"),
    [
        ("", "blank"),
        ("localhost/hooks", "whole address"),
        ("ftp://localhost/", "whole address"),
        ("https:///hooks", "whole address"),
        ("https://localhost:99999/", "whole address"),
        ("https://localhost:port/", "whole address"),
        ("https://hooks..invalid/", "whole address"),
        ("http://localhost/a\nb", "whole address"),
        ("http://hooks.invalid/", "must use https"),
    ],
)
def test_a_bad_address_is_refused_with_its_cause(world, url, cause):
    with pytest.raises(Invalid, match=cause):
        subscribe.add(url, actor=world.operator)


def last_error(world):
    return endpoint(world).last_error


def resolving_to(*addresses):
    return [(socket.AF_INET, socket.SOCK_STREAM, 6, "", (each, 443)) for each in addresses]


@pytest.mark.parametrize(
    ("opened", "cause"),
    [("", "not public"), ("10.0.0.0/8, ::1", "not public"), ("all", "must list networks")],
)
def test_loopback_waits_until_the_operator_opens_it(
    world, receiver, secret, hold, monkeypatch, opened, cause
):
    monkeypatch.setenv(allowed_destinations.VARIABLE, opened)
    hold()
    assert (deliver_due(), receiver.requests, cause in last_error(world)) == (0, [], True)
    monkeypatch.setenv(allowed_destinations.VARIABLE, "10.0.0.0/8,127.0.0.0/8")
    with clock.at(clock.now() + timedelta(minutes=1)):
        assert deliver_due() == 1


@pytest.fixture
def dialled(world, receiver, hold, monkeypatch):
    """A message is due, and where it would have connected to is noted instead."""
    attempts = []

    def refuse(place, *_, **__):
        attempts.append(place)
        raise ConnectionRefusedError

    monkeypatch.setattr(socket, "create_connection", refuse)
    subscribe.add("https://hooks.invalid/", actor=world.operator)
    hold()
    return attempts


PUBLIC = "93.184.216.34"


@pytest.mark.parametrize(
    "private",
    [
        "10.1.2.3",
        "192.168.0.9",
        "169.254.1.1",
        "100.64.0.1",
        "0.0.0.0",
        "::1",
        "fd00::1",
        "fe80::1%1",
        "fec0::1",
        "::ffff:10.1.2.3",
        "::10.1.2.3",
        "64:ff9b::a01:203",
        "2002:a01:203::",
    ],
)
def test_a_name_with_any_private_address_is_not_dialled(world, dialled, monkeypatch, private):
    monkeypatch.setattr(socket, "getaddrinfo", lambda *_, **__: resolving_to(PUBLIC, private))
    assert (deliver_due(), dialled, "not public" in last_error(world)) == (0, [], True)


@pytest.mark.parametrize("public", [PUBLIC, "2606:2800:220:1::1", f"64:ff9b::{PUBLIC}"])
def test_a_public_name_is_dialled(dialled, monkeypatch, public):
    monkeypatch.setattr(socket, "getaddrinfo", lambda *_, **__: resolving_to(public))
    deliver_due()
    assert dialled == [("hooks.invalid", 443)]


def test_a_name_that_does_not_resolve_is_tried_again(world, dialled, monkeypatch):
    def unknown(*_, **__):
        raise socket.gaierror

    monkeypatch.setattr(socket, "getaddrinfo", unknown)
    assert (deliver_due(), last_error(world).split(".")[0]) == (0, "Could not connect")


def test_a_name_that_turns_private_after_its_check_is_sent_nothing(
    world, receiver, secret, hold, monkeypatch
):
    monkeypatch.delenv(allowed_destinations.VARIABLE)
    monkeypatch.setattr(allowed_destinations, "require_open_host", lambda *_: None)
    hold()
    assert (deliver_due(), receiver.requests, "not public" in last_error(world)) == (0, [], True)


def test_topics_and_the_number_of_webhooks_are_bounded(world, receiver):
    with pytest.raises(Invalid, match="topics"):
        subscribe.add(receiver.url, ["memory.admitted"], actor=world.operator)
    for _ in range(subscribe.PER_TENANT):
        subscribe.add(receiver.url, actor=world.operator)
    with pytest.raises(Conflict, match="limit of 10"):
        subscribe.add(receiver.url, actor=world.operator)


def test_the_command_adds_a_webhook_and_the_servers_worker_sends_it(new_installation, receiver):
    live = new_installation(**{allowed_destinations.VARIABLE: "127.0.0.0/8"})
    secret = live.run(
        "webhook", "add", f"{receiver.url}/pathsecret", "--topic", "tripwire.hit"
    ).stdout.strip()
    review = live.start().client("bot").write(ATTACK)["review"]
    deadline = time.monotonic() + 60
    while not receiver.requests and time.monotonic() < deadline:
        time.sleep(0.1)
    [request] = receiver.requests
    payload = standardwebhooks.Webhook(secret).verify(request.body, request.headers)
    assert payload["data"]["url"] == f"{live.url}/reviews/{review}/"
    assert live.files_holding("pathsecret") == live.files_holding(secret) == []
    uid, *rest = live.run("webhook", "list").stdout.split()
    assert rest == [receiver.url, "tripwire.hit", "ok"]
    live.run("webhook", "remove", uid)
    assert live.run("webhook", "list").stdout == ""


def test_only_a_success_counts_as_the_last_delivery(world, receiver, secret, hold):
    hold()
    receiver.answers.append(Answer(500))
    deliver_due()
    assert endpoint(world).delivered_at is None
    later = clock.now() + timedelta(hours=1)
    with clock.at(later):
        deliver_due()
    assert abs(endpoint(world).delivered_at - later) < timedelta(minutes=1)
