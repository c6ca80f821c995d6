"""Who read what."""

import threading
from datetime import timedelta

import pytest
from django.db import OperationalError, connections

from governance import clock, limits
from governance.actions import reads
from governance.actions.change import changing
from governance.api.root import api
from governance.models.reads import Read, ReadRecord
from governance.storage import read_log
from governance.storage.opened import Opened
from tests.queries.walking import walk
from tests.review import crawling


@pytest.fixture
def scene(world):
    return crawling.furnish(world)


@pytest.fixture
def auditor(world):
    return world.client("audit", "auditor")


def taken(world):
    """The tenant's reads since the last call."""
    read_log.flush()
    found = list(Read.objects.filter(tenant=world.tenant.uid).order_by("id"))
    read_log.remove(found)
    return found


def require_recorded(world, scene, what, body):
    """Gives whether the body shows any memory."""
    found = taken(world)
    assert "zq" not in str([vars(read) for read in found]).lower(), what
    recorded = {uid for read in found for uid in read.memories}
    if any(read.everything for read in found):
        recorded |= set(scene.texts)
    if any(scene.document in read.documents for read in found):
        recorded.add(scene.memory)  # which quotes it
    shown = {uid for uid, word in scene.texts.items() if word in body}
    assert shown <= recorded, what
    return bool(shown)


def test_every_page_that_shows_a_memory_records_it(world, scene, console):
    taken(world)
    pages = crawling.crawl(console("admin"), "/", alike=1)
    assert sum(require_recorded(world, scene, url, body) for url, _, body, _ in pages) > 15


def test_every_route_that_shows_a_memory_records_it(world, scene, admin):
    ids = {"memories": scene.memory, "reviews": scene.review, "documents": scene.document}
    schema, scoped = api.get_openapi_schema(path_prefix=""), {"scope": "zqscope"}
    bodies = [
        {"query": "zqquoted", **scoped},
        {"query": "Where does Zqname Zqother work?", **scoped},  # abstains, and says what is known
        {"text": "Zqname Zqother likes zqquoted zqtext.", "key": "zqkey", **scoped},
        {"writes": [{"text": "Likes rye.", "key": "zqkey", **scoped}]},
        {"key": "zqkey", **scoped},
        {"action": "important", **scoped},
        {"subject": "Zqname Zqother", "dry_run": True, **scoped},
        scoped,
    ]
    showing = set()
    taken(world)
    for route, methods in sorted(schema["paths"].items(), key=lambda each: "delete" in each[0]):
        route = "/" + route.lstrip("/")
        path = route.replace("{id}", ids.get(route.split("/")[1], "0" * 16))
        for method in methods:
            for given in [{}, scoped] if method == "get" else bodies:
                if route == "/erasures" and method == "post" and "dry_run" not in given:
                    continue
                answer = admin.get(path, **given) if method == "get" else admin.post(path, **given)
                if require_recorded(world, scene, (method, route, given), answer.text):
                    showing.add(route)
    assert showing >= {"/recall", "/memories", "/memories/batch", "/compiled", "/export", "/reviews/{id}"}


def test_an_agents_reads_are_what_it_was_shown(world, crm, chat, auditor):
    ghent = crm.admit("Pia Norr lives in Ghent.")
    crm.admit("Pia Norr lives for chess.")
    chat.admit("Pia Norr rows.")
    assert auditor.items("/reads") == []  # neither a write nor its neighbours
    chat.post("/recall", query="Pia Norr lives in Ghent", limit=1)
    chat.post("/recall", query="zebras")
    [read] = auditor.items("/reads")
    assert read | {"at": None} == {
        "at": None,
        "actor": "chat",
        "reader": "agent",
        "token": chat.actor.token.uid,
        "kind": "search",
        "route": "POST /api/v1/recall",
        "memories": [ghent],
        "documents": [],
        "everything": False,
    }


def test_auditors_find_reads_by_memory_actor_subject_and_scope(
    crm, chat, admin, auditor, reviewer, new_world
):
    pia, own = crm.admit("Pia Norr rows."), crm.admit("Likes rye.", scope="u7")
    crm.get(f"/memories/{pia}")
    chat.get("/memories", scope="u7")
    admin.get("/export")
    later = crm.admit("Bo Lind sails.", shared=True)

    def readers(**wanted):
        return [read["actor"] for read in auditor.items("/reads", **wanted)]

    assert readers(memory=pia) == readers(subject="pia norr") == ["ops", "chat", "crm"]
    assert readers(memory=own) == readers(subject="u7") == readers(scope="u7") == ["ops", "chat"]
    assert readers(memory=pia, actor="crm") == readers(actor="crm") == ["crm"]
    assert readers(reader="agent") == ["chat", "crm"]
    assert readers(memory=later) == []
    first = auditor.get("/reads", memory=pia, limit=2).json()
    assert readers(memory=pia, cursor=first["next"]) == ["crm"]
    assert [each.get("/reads").status_code for each in (crm, reviewer)] == [403, 403]
    stranger = new_world().client("audit", "auditor")
    assert stranger.items("/reads") == stranger.items("/reads", memory=pia) == []


def test_a_persons_search_is_stored_before_the_reply_even_if_it_finds_nothing(world, desk, console):
    desk.get("/memories/", {"q": "zebras"})
    [read] = Read.objects.filter(tenant=world.tenant.uid)
    assert (read.actor, read.kind, read.reader) == (desk.user.username, "search", "person")
    assert desk.user.username in console("auditor").get("/reads/").text
    assert desk.get("/reads/").status_code == 403


def test_a_page_that_polls_is_recorded_once(world, crm, desk):
    memory = crm.admit("Pia Norr rows.")
    for headers in ({"HX-Request": "true"}, {}) * 3:
        desk.get(f"/memories/{memory}/", headers=headers)
    assert len(taken(world)) == 1 + 3


def test_no_read_waits_for_a_writer(world, crm, desk, auditor):
    memory, locked, done = crm.admit("Pia Norr rows."), threading.Event(), threading.Event()

    def hold():
        with changing(actor=world.operator):
            locked.set()
            done.wait(20)
        connections.close_all()

    writer = threading.Thread(target=hold)
    writer.start()
    locked.wait()
    desk.get(f"/memories/{memory}/")
    crm.get(f"/memories/{memory}")
    found, was_held = auditor.items("/reads"), writer.is_alive()
    done.set()
    writer.join()
    assert (len(found), was_held) == (2, True)


def test_reads_wait_out_a_failure_within_a_bound(world, crm, desk, monkeypatch, caplog):
    def fail(reads):
        raise OperationalError("database or disk is full")

    memory = crm.admit("Pia Norr rows.")
    read_log.flush()
    with monkeypatch.context() as broken:
        broken.setattr(read_log, "_insert", fail)
        broken.setattr(read_log, "MOST_WAITING", 4)
        assert [desk.get(f"/memories/{memory}/").status_code for _ in range(3)] == [200] * 3
    assert len(taken(world)) == 2
    assert "1 reads were not recorded" in caplog.text


def test_old_reads_go_and_agents_push_out_no_persons(world, crm, desk, auditor, monkeypatch):
    memory = crm.admit("Pia Norr rows.")
    desk.get(f"/memories/{memory}/")
    for _ in range(5):
        crm.get(f"/memories/{memory}")
    before = auditor.items("/reads")
    monkeypatch.setattr(reads, "QUOTA", 4)
    reads.prune(actor=world.operator)
    assert auditor.items("/reads") == [*before[:2], before[-1]]
    Read.objects.filter(tenant=world.tenant.uid).update(at=clock.now() - reads.KEPT - timedelta(1))
    reads.prune(actor=world.operator)
    assert (walk(auditor, "/reads"), ReadRecord.objects.filter(uid=memory).count()) == ([], 0)


def test_of_very_many_opened_memories_only_those_in_the_reply_are_read(world, desk):
    opened = Opened({f"{n:016x}": f"Bay n{n} is free." for n in range(limits.PAGE + 1)})
    reads.record(opened, "GET /", actor=desk.actor, reply=b"<p>Bay n7 is free.</p> 0000000000000009")
    assert taken(world)[0].memories == [f"{7:016x}", f"{9:016x}"]
