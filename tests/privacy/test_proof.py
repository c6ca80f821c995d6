"""Holds, lifts and retention in `verify`, and through an export."""

import io

import pytest

from governance import clock
from governance.errors import Damaged
from governance.models import LegalHold, Lift, Marker, Memory
from governance.queries import legal_holds, retention, verify
from governance.transfer.importer import import_file
from tests.actions.erase.helpers import HER, HIS, erase
from tests.privacy.helpers import delete, hold, retain, stopped_by


@pytest.fixture
def busy(new_world):
    """Not `world`, which must verify at the end."""
    world = new_world()
    world.admin = admin = world.client("ops", "admin")
    admin.admit(f"{HER} rows.", scope="u1")
    admin.admit(HIS, shared=True)
    world.held = hold(admin, subject=HER, scope="u1")
    admin.post(f"/holds/{hold(admin, scope='u2')}/release", reason="Settled")
    admin.post(f"/erasures/{erase(admin, 'Corvin Hale')['id']}/lift", reason="Asked").raise_for_status()
    world.set_policy(retention_days=1)
    delete(admin, admin.admit("The gate is red.", shared=True))
    assert retain(world, 2) == 1
    verify.verify_tenant(world.tenant, deep=True)
    return world


@pytest.mark.parametrize(
    ("tamper", "cause"),
    [
        (lambda holds, lifts: holds.update(released_at=clock.now()), "released without an event"),
        (lambda holds, lifts: holds.update(held_scope=7), "held_scope"),
        (lambda holds, lifts: holds.update(kind="memory"), "kind"),
        (lambda holds, lifts: holds.delete(), "is missing"),
        (lambda holds, lifts: lifts.delete(), "lift is not the one"),
    ],
)
def test_verify_finds_a_hold_or_lift_that_was_tampered_with(busy, tamper, cause):
    tamper(LegalHold.objects.filter(uid=busy.held), Lift.objects.filter(tenant=busy.tenant))
    with pytest.raises(Damaged, match=cause):
        verify.verify_tenant(busy.tenant)


def test_a_lift_excuses_only_its_own_markers(busy):
    busy.admin.admit("Ada Quill skis.", shared=True)
    Marker.objects.filter(erasure__uid=erase(busy.admin, "Ada Quill")["id"]).delete()
    with pytest.raises(Damaged, match="markers"):
        verify.verify_tenant(busy.tenant)


def test_deep_finds_an_erasure_that_went_through_a_hold(busy, monkeypatch):
    monkeypatch.setattr(legal_holds, "against", lambda *_, **__: [])
    hold(busy.admin, scope="u3")
    erase(busy.admin, memory=busy.admin.admit("Likes tea.", scope="u3"))
    with pytest.raises(Damaged, match="erased while legal hold"):
        verify.verify_tenant(busy.tenant, deep=True)


def test_deep_finds_retention_that_came_early(busy, monkeypatch):
    early = Memory.objects.filter(uid=delete(busy.admin, busy.admin.admit("Likes tea.", shared=True)))
    monkeypatch.setattr(retention, "lapsed", lambda *_, **__: early)
    assert retain(busy, 0) == 1
    with pytest.raises(Damaged, match="before its time"):
        verify.verify_tenant(busy.tenant, deep=True)


def test_an_export_carries_them_to_another_tenant(busy, world, admin):
    import_file(io.BytesIO(busy.admin.get("/export").content), actor=world.operator, name="all.jsonl")
    assert admin.items("/holds") == busy.admin.items("/holds")
    assert stopped_by(admin, subject=HER) == [busy.held]
    admin.admit("Corvin Hale is back.", shared=True)
    assert len(admin.items("/certificates", subject="Corvin Hale")) == 1
    admin.post(f"/holds/{busy.held}/release").raise_for_status()
    erase(admin, HER)
