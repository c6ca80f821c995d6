"""Lists, search, the past, and the compiled file."""

from datetime import timedelta

import pytest

from governance import clock


def texts(client, **query):
    return [each["text"] for each in client.items("/memories", **query)]


@pytest.mark.parametrize("query", [{}, {"q": "crate"}, {"subject": "Dock"}, {"status": "any"}])
def test_pages_give_every_memory_once(crm, query):
    writes = [
        {"key": f"k{n}", "text": f"crate c{n}", "subjects": ["Dock"], "importance": n % 3 / 2}
        for n in range(23)
    ]
    stored = [each["memory"]["id"] for each in crm.write_all(writes)]
    for memory in stored[:4]:
        crm.post(f"/memories/{memory}/feedback", action="pin")
    seen, cursor = [], {}
    while cursor is not None:
        page = crm.get("/memories", limit=5, **query, **cursor).json()
        seen += [each["id"] for each in page["items"]]
        cursor = page["next"] and {"cursor": page["next"]}
    assert sorted(seen) == sorted(stored)


def test_search_ranks_by_relevance_and_then_score(crm):
    crm.admit("A red kayak", importance=0.1)
    crm.admit("A red door", importance=0.9)
    crm.admit("A red scarf", importance=0.5)
    crm.admit("A green gate")
    assert texts(crm, q="RED kayaks") == ["A red kayak", "A red door", "A red scarf"]


@pytest.mark.parametrize(
    ("text", "query"),
    [
        ("小岚每周三去游泳", "游泳"),
        ("Tomas is playing chess", "play"),
        ("Ирина любит чай", "ЧАЙ"),
        ("Zoë likes crème brûlée", "creme"),
        ("ฉันชอบกาแฟ", "กาแฟ"),
    ],
)
def test_search_works_in_any_script(crm, text, query):
    crm.admit(text)
    crm.admit("Something else")
    assert texts(crm, q=query) == [text]


def test_as_of_shows_what_the_store_held(crm):
    start = clock.now()
    moments = [start + timedelta(hours=n) for n in range(6)]
    with clock.at(moments[1]):
        old = crm.admit("tea", key="drink")
    with clock.at(moments[2]):
        new = crm.admit("cocoa", key="drink", supersedes=[old])
    with clock.at(moments[3]):
        crm.post(f"/memories/{new}/delete")
    with clock.at(moments[4]):
        crm.admit("milk", key="drink", ttl_seconds=60)
    assert [texts(crm, as_of=clock.rfc3339(each)) for each in moments] == [
        [],
        ["tea"],
        ["cocoa"],
        [],
        ["milk"],
        [],
    ]


def test_the_audit_trail_filters_by_key_actor_and_position(crm, chat, reviewer):
    crm.admit("tea", key="drink")
    crm.admit("aisle", key="seat")
    reviewer.decide(chat.write("cocoa", key="drink")["review"], "new")
    trail = reviewer.items("/events", key="drink")
    assert [each["type"] for each in trail] == ["admitted", "quarantined", "accepted", "superseded"]
    assert reviewer.items("/events", key="drink", actor="desk") == trail[2:]
    assert reviewer.items("/events", key="drink", after=trail[2]["seq"]) == trail[3:]


def test_the_compiled_file_is_best_first_bounded_and_inert(crm):
    crm.admit("minor", importance=0.1)
    crm.admit("one\n# two <b> [x](y) @file", importance=0.9)
    whole = crm.get("/compiled").text
    assert whole == "# Memory\n\n- one # two \\<b\\> \\[x\\](y) \\@file\n- minor\n"
    assert crm.get("/compiled", max_bytes=len(whole) - 1).text == whole.removesuffix("- minor\n")


def test_metrics_are_for_overseers_and_count_what_happened(world, crm, chat, admin):
    crm.admit("tea", key="drink")
    chat.write("cocoa", key="drink")
    assert crm.get("/metrics").status_code == 403
    lines = admin.get("/metrics").text.replace(f'tenant="{world.name}"', "T").splitlines()
    assert {"memdocket_open_reviews{T} 1", 'memdocket_reasons_total{T,code="key_conflict"} 1'} <= set(lines)
