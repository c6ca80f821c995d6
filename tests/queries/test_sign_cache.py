"""What a process keeps of vectors: bounded, and never behind the ledger for long."""

import numpy as np
import pytest
from django.db import OperationalError

from governance.queries import changes, sign_cache
from governance.queries.signs import Signs
from governance.storage import vectors
from tests.queries.test_recall import admit_all, texts
from tests.support.waiting import wait_until


@pytest.fixture(autouse=True)
def _all_are_kept(monkeypatch):
    monkeypatch.setattr(sign_cache, "LARGE", 1)


def kept():
    return [sum(map(len, scope.signs.values())) for scope, _ in list(sign_cache._kept.values())]


def films(client, count, **fields):
    admit_all(client, [{"text": f"Saw film{n}", **fields} for n in range(count)])
    texts(client, "film", **fields)


def test_it_follows_writes_and_erasures_and_drops_what_is_idle(crm, admin, judge, monkeypatch):
    films(crm, 4)
    judge.means["Rows"] = "boating"
    memory = crm.admit("Rows")
    assert (texts(crm, "boating"), kept()) == (["Rows"], [5])
    admin.post("/erasures", memory=memory).raise_for_status()
    sign_cache.follow()
    assert kept() == [4]
    monkeypatch.setattr(sign_cache, "IDLE_SECONDS", 0)
    sign_cache.follow()
    assert kept() == []


def test_the_least_recent_scope_makes_room_and_one_too_large_is_still_searched(crm, monkeypatch):
    monkeypatch.setattr(sign_cache, "most_bytes", lambda: 44 * 10)  # the fake's signs take 32 bytes, not 48
    for scope, count in (("a", 3), ("b", 4), ("c", 5), ("d", 11)):
        films(crm, count, scope=scope)
    assert kept() == [4, 5]
    assert texts(crm, "Saw film3", scope="d") == ["Saw film3"]


def test_nothing_is_kept_while_the_ledger_cannot_be_read(crm, monkeypatch):
    def fail(_):
        raise OperationalError

    films(crm, 3)
    assert kept() == [3]
    monkeypatch.setattr(changes, "position", fail)
    wait_until(lambda: not kept())


def test_the_scan_agrees_with_a_plain_count():
    chance = np.random.default_rng(1)
    rows = np.zeros(300, vectors.layout(100))
    rows["width"], rows["vector"] = 100, chance.integers(-127, 127, (300, 100))
    signs, asked = Signs.of({n: rows[3 * n : 3 * n + 3].tobytes() for n in range(100)}), rows["vector"][7]
    plain = ((rows["vector"] > 0) != (asked > 0)).sum(1).reshape(100, 3).min(1)
    even = sorted(range(0, 100, 2), key=lambda n: (plain[n], -n))[:20]
    found = signs.closest(signs.distances(asked), signs.among(range(0, 100, 2)), 20)
    assert list(found.items()) == [(n, plain[n]) for n in even]
