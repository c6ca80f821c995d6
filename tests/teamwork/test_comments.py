import io
from datetime import timedelta

import pytest

from governance import clock
from governance.actions.privacy import retention
from governance.errors import Damaged
from governance.models import Event, Note
from governance.queries.verify.installation import verify
from governance.storage import read_log
from governance.transfer import exporter, loader
from governance.transfer.report import no_progress

SAID = "Ask Ilse Novak about the quokka."


@pytest.fixture
def path(held, reviewer):
    path = f"/reviews/{held['review']}/comments"
    assert reviewer.post(path, text=SAID).status_code == 201
    return path


def texts(client, path):
    return [each["text"] for each in client.items(path)]


def check(world):
    return list(verify(tenant=world.operator.tenant, deep=True))


def test_a_comment_is_sealed_listed_and_in_the_provenance(world, held, reviewer, path):
    assert [(each["author"], each["text"]) for each in reviewer.items(path)] == [("desk", SAID)]
    assert SAID in reviewer.get(f"/memories/{held['memory']['id']}/provenance").text
    event = Event.objects.get(tenant=world.tenant, type="review_commented")
    assert b"quokka" not in bytes(event.leaf) + bytes(event.note.sealed)
    check(world)


def test_comments_and_assignments_turn_no_decision_and_no_undo_away(world, held, reviewer):
    review = f"/reviews/{held['review']}"
    version = reviewer.get(review).json()["version"]
    reviewer.post(f"{review}/comments", text="Looks right.").raise_for_status()
    reviewer.post(f"{review}/assign", user=world.user("reviewer").username).raise_for_status()
    reviewer.post(f"{review}/decision", choice="new", version=version).raise_for_status()
    reviewer.post(f"{review}/comments", text="On second thought, no.").raise_for_status()
    assert reviewer.post(f"{review}/undo").status_code == 200


def test_an_agent_never_sees_one(world, held, chat, reviewer, path):
    user = world.user("reviewer").username
    reviewer.post(f"/reviews/{held['review']}/assign", user=user).raise_for_status()
    reviewer.decide(held["review"], "new").raise_for_status()
    assert chat.get(path, scope="u1").status_code == chat.post(path, text="Hi", scope="u1").status_code == 403
    assert chat.get("/reviews", assignee=user, scope="u1").status_code == 403
    for route in (f"/memories/{held['memory']['id']}/provenance", "/events", f"/reviews/{held['review']}"):
        reply = chat.get(route, scope="u1").raise_for_status().text
        assert not any(each in reply for each in ("quokka", "review_commented", user)), route


def test_who_may_comment_and_with_what(world, new_world, reviewer, path):
    auditor = world.client("audit", "auditor")
    assert (texts(auditor, path), auditor.post(path, text="Hm").status_code) == ([SAID], 403)
    stranger = new_world().client("desk", "admin")
    assert stranger.get(path).status_code == stranger.post(path, text="Hm").status_code == 404
    assert [reviewer.post(path, text=each).status_code for each in (" ", "x" * 10**4)] == [422, 422]


@pytest.mark.parametrize("target", ["person", "scope", "memory", "rival"])
def test_an_erasure_reaches_it(world, held, admin, path, target):
    fields = {
        "person": {"subject": "Ilse Novak", "scope": "u1"},
        "scope": {"scope": "u1", "whole_scope": True},
        "memory": {"memory": held["memory"]["id"]},
        "rival": {"memory": held["rival"]},
    }[target]
    admin.post("/erasures", **fields).raise_for_status()
    assert texts(admin, path) == [None]
    again = admin.post(path, text=SAID)
    assert again.status_code == {"person": 422, "rival": 201}.get(target, 409)
    assert target != "person" or again.json()["detail"].startswith("text: ")
    check(world)


def test_retention_reaches_it(world, held, reviewer, path, monkeypatch):
    reviewer.decide(held["review"], "old").raise_for_status()
    world.set_policy(retention_days=1)
    later = clock.now() + timedelta(days=2)
    monkeypatch.setattr(clock, "now", lambda: later)
    assert retention.enforce(actor=world.operator) == 1
    assert Event.objects.get(tenant=world.tenant, type="review_commented").note.is_erased


def test_an_export_carries_comments_and_frees_the_reviews_of_absent_users(
    world, new_world, held, admin, path
):
    admin.post(f"/reviews/{held['review']}/assign", user=world.user("admin").username).raise_for_status()
    assert b"quokka" in b"".join(exporter.export(actor=world.operator, scope="u1"))
    file, other = io.BytesIO(b"".join(exporter.export(actor=world.operator))), new_world()
    loader.load(file, actor=other.operator, dry_run=False, progress=no_progress)
    there = other.client("ops", "admin")
    assert texts(there, path) == [SAID]
    assert there.get(f"/reviews/{held['review']}").json()["assignee"] is None
    check(other)


@pytest.mark.parametrize("route", ["comments", "events"])
def test_reading_one_is_recorded(world, held, admin, path, route):
    world.client("reader", "auditor").get(path if route == "comments" else "/events").raise_for_status()
    read_log.flush()
    assert "reader" in [each["actor"] for each in admin.items("/reads", memory=held["memory"]["id"])]


def test_verify_misses_no_comment(world, path):
    note = Note.objects.filter(id=Event.objects.get(tenant=world.tenant, type="review_commented").note_id)
    sealed = note.get().sealed
    note.update(sealed=None)
    try:
        with pytest.raises(Damaged, match="not by an erasure"):
            check(world)
    finally:
        note.update(sealed=sealed)
