from contextlib import ExitStack

from django.db import connections
from django.test.utils import CaptureQueriesContext
from django.urls import reverse

from governance.actions import erase, tokens
from governance.actions.webhooks import subscribe
from governance.queries.closure import Target
from tests.review.oversight.scenes import HOOK, INJECTION


def queries(client, url):
    with ExitStack() as stack:
        captured = [stack.enter_context(CaptureQueriesContext(connections[alias])) for alias in connections]
        assert client.get(url).status_code == 200
        return sum(map(len, captured))


def add_rows(world, numbers):
    crm, desk = world.client("crm"), world.client("desk", "reviewer")
    for n in numbers:
        rival = world.client(f"rival{n}")
        crm.admit(f"Shelf {n} holds tea.", key=f"shelf/{n}")
        desk.decide(rival.write(f"Shelf {n} holds salt.", key=f"shelf/{n}")["review"], "old", reason="No.")
        rival.write(f"{INJECTION} number {n}.")
        crm.post(f"/memories/{crm.admit(f'Bin {n} is empty.')}/delete", reason="Full.")
        erase.erase(Target(memory=crm.admit(f"Box {n} is blue."), reason="Pasted."), actor=world.operator)
        erase.request(Target(subject=f"Person{n}", reason="Asked."), actor=rival.actor)
        tokens.create("crm", actor=world.operator)
        subscribe.add(HOOK, actor=world.operator)
        world.user("reviewer")


def test_no_list_asks_more_for_more_rows(world, boss):
    names = (
        "overview tripwires sources audit deletions erasures certificates overrides users webhooks try-write"
    )
    urls = [*map(reverse, names.split()), reverse("source", args=["crm"])]
    add_rows(world, range(2))
    few = {url: queries(boss, url) for url in urls}
    add_rows(world, range(2, 6))
    assert {url: queries(boss, url) for url in urls} == few
