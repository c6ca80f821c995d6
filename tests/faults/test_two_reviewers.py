"""Decisions that race through several workers. The run on PostgreSQL is the one with row locks."""

from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

from tests.support.holds import conflict, hold, review_of

ROUNDS = 6


def test_of_two_decisions_at_once_one_stands(new_installation):
    site = new_installation().start("--workers", "3")
    crm, chat = site.client("crm"), site.client("chat")
    ann, bob = (site.client(name, role="reviewer") for name in ("ann", "bob"))
    barrier = Barrier(2)

    def decide(reviewer, uid, version, choice):
        barrier.wait(timeout=60)
        return reviewer.post(f"/reviews/{uid}/decision", choice=choice, version=version)

    def race(*sides):
        sides = [(who, uid, review_of(who, uid)["version"], choice) for who, uid, choice in sides]
        with ThreadPoolExecutor(2) as pool:
            replies = list(pool.map(lambda side: decide(*side), sides))
        assert sorted(reply.status_code for reply in replies) == [200, 409]
        return replies[0].is_success, next(each.json()["code"] for each in replies if not each.is_success)

    wins = Counter()
    for n in range(ROUNDS):
        uid = conflict(crm, chat, f"same-{n}", "Oslo", "Lima")
        ann_won, code = race((ann, uid, "new"), (bob, uid, "old"))
        assert (ann.live(f"same-{n}"), code) == (["Lima" if ann_won else "Oslo"], "already_decided")
        wins["chat" if ann_won else "crm"] += 1

        key = f"rivals-{n}"
        one, other = conflict(crm, chat, key, "Oslo", "Lima"), hold(chat, "Rome", key=key, scope=key)
        ann_won, code = race((ann, one, "new"), (bob, other, "new"))
        assert (ann.live(key), code) == (["Lima" if ann_won else "Rome"], "stale_version")
        wins["chat"] += 1
    assert Counter({each["name"]: each["wins"] for each in ann.items("/sources")}) == wins
    site.run("verify", "--deep")
