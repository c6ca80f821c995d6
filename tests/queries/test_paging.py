"""Paging neither skips nor repeats, whatever happens between two pages."""

import random

import pytest

from governance.queries import filters
from tests.queries.walking import walk

WORDS = ["crate", "crate pallet", "crate pallet drum", "pallet", "drum"]
LISTS = [
    {},
    {"tags": "yard"},
    {"subject": "Depot"},
    {"status": "any"},
    {"q": "crate"},
    {"q": "crate pallet drum"},
]


def stock(crm, numbers):
    writes = [
        {
            "text": f"Bay {n} has: {WORDS[n % 5]}.",
            "key": f"k{n}",
            "tags": ["yard"],
            "subjects": ["Depot"],
            "importance": 0.3 + n % 3 / 5,
        }
        for n in numbers
    ]
    return [each["memory"]["id"] for each in crm.write_all(writes)]


@pytest.mark.parametrize("few", [1000, 7], ids=["rare words", "common words"])
@pytest.mark.parametrize("query", LISTS, ids=str)
def test_the_first_pages_order_holds_to_the_end(crm, monkeypatch, query, few):
    monkeypatch.setattr(filters, "FEW", few)
    stored, chance, numbers = stock(crm, range(15)), random.Random(1), iter(range(15, 999))
    crm.post(f"/memories/{stored[1]}/feedback", action="pin")
    before, gone = walk(crm, limit=50, **query), set()

    def meddle(seen):
        for action in ("important", "important", "unimportant", "unimportant", "pin", "unpin"):
            crm.post(f"/memories/{chance.choice(stored)}/feedback", action=action)
        crm.post(f"/memories/{seen[-1]}/delete")
        gone.add(seen[-1])
        stock(crm, [next(numbers)])

    walked = walk(crm, limit=3, between=meddle, **query)
    assert len(before) >= 9
    assert gone
    assert [uid for uid in walked if uid in stored] == before
    assert len(set(walked)) == len(walked)


def test_a_search_reaches_every_match_of_common_words(crm, monkeypatch):
    monkeypatch.setattr(filters, "FEW", 4)
    stored = stock(crm, range(15))
    rare = crm.admit("A barrel is lost.")
    found = walk(crm, limit=4, q="crate pallet barrel")
    assert found[0] == rare
    assert set(found[1:7]) == {uid for n, uid in enumerate(stored) if n % 5 in (1, 2)}
    assert set(found[7:]) == {uid for n, uid in enumerate(stored) if n % 5 in (0, 3)}


def test_a_new_half_life_ends_a_walk_and_says_why(world, crm):
    stock(crm, range(3))
    cursor = crm.get("/memories", limit=1).json()["next"]
    world.set_policy(half_life_days=3)
    answer = crm.get("/memories", cursor=cursor)
    assert (answer.status_code, answer.json()["code"]) == (409, "order_changed")
