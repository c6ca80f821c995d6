from datetime import timedelta

import pytest

from governance import clock
from governance.actions.erase import paperwork, reasons
from governance.models import LegalHold
from governance.storage import keyring
from tests.actions.erase.helpers import HER, HIS, add_document, all_text, erase, preview
from tests.privacy.helpers import hold, stopped_by


def test_a_hold_stops_an_erasure_until_it_is_released_and_then_keeps_no_name(world, crm, admin):
    memory = crm.admit(f"{HER} takes insulin.", scope="u1")
    held = hold(admin, subject=HER, reason=f"{HER} against the clinic")
    request = crm.post("/erasures", subject=HER).json()["id"]
    assert stopped_by(admin, subject=HER.lower()) == [held]
    assert preview(admin, HER)["holds"] == [held]
    assert admin.post(f"/erasures/{request}/approve").json()["code"] == "legal_hold"
    assert admin.status(memory) == "active"
    [listed] = admin.items("/holds", status="active")
    assert (listed["subject"], listed["placed_by"]) == (HER, "ops")

    released = admin.post(f"/holds/{held}/release", reason="Settled").json()
    assert (released["status"], released["subject"], released["release_reason"]) == (
        "released",
        None,
        "Settled",
    )
    assert admin.post(f"/holds/{held}/release").json()["code"] == "already_released"
    key = LegalHold.objects.get(uid=held).key_id
    assert keyring.fetch([key]) == {key: None}
    erase(admin, HER)
    assert "quarrie" not in all_text(world)


@pytest.mark.parametrize("on", ["subject", "subject in scope", "scope", "memory"])
def test_a_hold_stops_every_target_that_overlaps_it(crm, admin, on):
    said = f"{HER} takes insulin."
    document = add_document(crm, said, scope="u1")
    memory = crm.admit(said, evidence=said, document=document, scope="u1")
    targets = {
        "subject": {"subject": HER},
        "subject in scope": {"subject": HER, "scope": "u1"},
        "scope": {"scope": "u1"},
        "memory": {"memory": memory},
    }
    held = hold(admin, **targets[on])
    for target in (
        {"subject": HER},
        {"scope": "u1", "whole_scope": True},
        {"memory": memory},
        {"document": document},
    ):
        assert stopped_by(admin, **target) == [held]


@pytest.mark.parametrize("target", [{"subject": HER}, {"scope": "u1"}])
def test_it_covers_what_is_written_later(crm, admin, target):
    held = hold(admin, **target)
    assert stopped_by(admin, memory=crm.admit(f"{HER} rows.", scope="u1")) == [held]


def test_a_name_without_a_scope_is_held_in_every_scope(crm, admin):
    for scope in ("u1", "u2"):
        crm.admit(f"{HER} rows.", scope=scope)
    in_part = crm.admit("The shop lent Quarrie a ladder.", scope="u2")
    held = hold(admin, subject=HER)
    assert stopped_by(admin, subject=HER, scope="u1") == stopped_by(admin, memory=in_part) == [held]


def test_erasing_someone_else_stops_where_it_would_change_a_held_record(crm, admin):
    crm.admit(f"{HER} takes insulin.", evidence=f"{HER} takes insulin. {HIS}")
    crm.admit(HIS)
    held = hold(admin, subject=HER)
    assert stopped_by(admin, subject="Corvin Hale") == [held]


def test_it_leaves_other_people_scopes_and_tenants_erasable(new_world, crm, admin):
    for text, scope in [(f"{HER} rows.", "u1"), (f"{HER} sings.", "u2"), ("Ysolde Brandt skis.", "u3")]:
        crm.admit(text, scope=scope)
    held = hold(admin, subject=HER, scope="u1")
    erase(admin, HER, scope="u2")
    hold(admin, subject=HER)
    erase(admin, "Ysolde Brandt")
    stranger = new_world().client("ops", "admin")
    stranger.admit(f"{HER} rows.")
    erase(stranger, HER)
    assert stranger.items("/holds") == []
    assert stranger.post(f"/holds/{held}/release").status_code == 404


def test_a_declined_request_keeps_its_name_while_the_person_is_held(world, crm, admin):
    requests = [crm.post("/erasures", subject=name).json()["id"] for name in (HER, "Corvin Hale")]
    hold(admin, subject=HER)
    for each in requests:
        admin.post(f"/erasures/{each}/decline").raise_for_status()
    with clock.at(clock.now() + timedelta(days=100)):
        paperwork.expire_declined(actor=world.operator)
    assert [admin.get(f"/erasures/{each}").json()["target"] for each in requests] == [{"subject": HER}, None]
    assert admin.post(f"/erasures/{requests[0]}/redact").json()["code"] == "legal_hold"


def test_a_hold_on_one_declined_requests_reason_stops_no_other_from_expiring(world, crm, admin, monkeypatch):
    requests = [crm.post("/erasures", subject=name).json()["id"] for name in ("Noor Sato", "Corvin Hale")]
    with monkeypatch.context() as patch:  # release 1 kept such a reason whole
        patch.setattr(reasons, "note", lambda change, reason, *_: change.note(reason))
        admin.post(f"/erasures/{requests[0]}/decline", reason=f"{HER} posed as Noor Sato").raise_for_status()
    admin.post(f"/erasures/{requests[1]}/decline").raise_for_status()
    held = hold(admin, subject=HER)

    def left():
        with clock.at(clock.now() + timedelta(days=100)):
            paperwork.expire_declined(actor=world.operator)
        return [admin.get(f"/erasures/{each}").json()["target"] for each in requests]

    assert left() == [{"subject": "Noor Sato"}, None]
    admin.post(f"/holds/{held}/release").raise_for_status()
    assert (left(), "sato" in all_text(world)) == ([None, None], False)


def test_only_admins_place_and_release_and_only_overseers_see(world, crm, reviewer, admin):
    held, auditor = hold(admin, scope="u1"), world.client("audit", "auditor")
    for client, seen in ((crm, 404), (reviewer, 404), (auditor, 200)):
        assert client.post("/holds", scope="u2", reason="x").status_code == 403
        assert client.get(f"/holds/{held}").status_code == seen
        assert client.post(f"/holds/{held}/release").status_code in (403, 404)
    assert crm.get("/holds").status_code == 403
    assert [each["status"] for each in auditor.items("/holds")] == ["active"]


@pytest.mark.parametrize(
    ("body", "status"),
    [
        ({"reason": "x"}, 422),
        ({"scope": "", "reason": "x"}, 422),
        ({"subject": HER}, 422),
        ({"subject": HER, "reason": " "}, 422),
        ({"subject": HER, "memory": "0" * 16, "reason": "x"}, 422),
        ({"memory": "0" * 16, "reason": "x"}, 404),
    ],
)
def test_a_hold_on_nothing_is_refused(admin, body, status):
    assert admin.post("/holds", **body).status_code == status
    assert admin.items("/holds") == []
