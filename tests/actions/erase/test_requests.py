"""Who may erase, and the way from a request to a certificate."""

import base64
import hashlib

import pytest

from tests.actions.erase.helpers import HER, all_text, erase


@pytest.fixture
def hers(crm):
    return crm.admit(f"{HER} takes insulin.")


def test_an_agent_only_files_a_request(world, crm, admin, hers):
    known, unknown = (
        crm.post("/erasures", subject=name, reason="asked in chat") for name in (HER, "Nobody Known")
    )
    assert (known.status_code, unknown.status_code, admin.status(hers)) == (202, 202, "active")
    request = known.json()["id"]
    assert admin.get(f"/erasures/{request}").json()["target"] == {"subject": HER}
    assert admin.post("/erasures", subject="Nobody Known").status_code == 404
    approved = admin.post(f"/erasures/{request}/approve")
    assert (approved.status_code, approved.json()["certificate"]["body"]["id"]) == (201, request)
    done = admin.get(f"/erasures/{request}").json()
    assert [done[name] for name in ("target", "reason", "requested_by", "decided_by")] == [
        None,
        "asked in chat",
        "crm",
        "ops",
    ]
    assert "quarrie" not in all_text(world)
    assert admin.post(f"/erasures/{request}/approve").status_code == 409


@pytest.mark.parametrize("role", ["agent", "reviewer", "auditor"])
def test_only_an_admin_decides_and_only_overseers_read(world, crm, hers, role):
    request, caller = crm.post("/erasures", subject=HER).json()["id"], world.client("caller", role)
    for verb in ("approve", "decline", "resume"):
        assert caller.post(f"/erasures/{request}/{verb}").status_code == (403 if role == "auditor" else 404)
    reads = [
        caller.get("/erasures"),
        caller.get("/certificates"),
        caller.post("/erasures", subject=HER, dry_run=True),
    ]
    assert {each.status_code for each in reads} == {200 if role == "auditor" else 403}
    assert caller.post("/erasures", subject=HER).status_code == (403 if role == "auditor" else 202)
    assert crm.status(hers) == "active"


def test_a_declined_request_goes_with_a_later_erasure(world, crm, admin, hers):
    request = crm.post("/erasures", subject=HER).json()["id"]
    assert (
        admin.post(f"/erasures/{request}/decline", reason=f"{HER} has a legal hold").json()["status"]
        == "declined"
    )
    assert (admin.post(f"/erasures/{request}/approve").status_code, admin.status(hers)) == (409, "active")
    erase(admin, HER)
    assert "quarrie" not in all_text(world)


def test_a_request_about_someone_else_stays_open_without_her_name(world, crm, admin, hers):
    request = crm.post("/erasures", subject="Corvin Hale", reason=f"{HER} passed it on").json()["id"]
    erase(admin, HER)
    left = admin.get(f"/erasures/{request}").json()
    assert (left["status"], left["reason"]) == ("requested", "[redacted] passed it on")


def test_asking_again_does_not_bring_the_name_back(world, crm, admin, hers):
    erase(admin, HER)
    assert crm.post("/erasures", subject=HER).status_code == 202
    assert admin.items("/erasures", status="requested") == []
    assert crm.post("/erasures", subject="Corvin Hale", reason=f"as for {HER}").status_code == 202
    assert "quarrie" not in all_text(world)


def test_an_ambiguous_request_is_approved_with_a_scope(crm, admin):
    first, second = (crm.admit("John Smith keeps bees.", scope=scope) for scope in ("acme", "birch"))
    request = crm.post("/erasures", subject="John Smith").json()["id"]
    assert admin.post(f"/erasures/{request}/approve").status_code == 409
    admin.post(
        f"/erasures/{request}/approve", target={"subject": "John Smith", "scope": "birch"}
    ).raise_for_status()
    assert (admin.status(first), admin.status(second)) == ("active", "erased")


@pytest.mark.parametrize("filed_by_agent", [False, True])
def test_a_second_admin(world, crm, admin, hers, filed_by_agent):
    world.set_policy(second_admin=True)
    second = world.client("legal", "admin")
    request = (crm if filed_by_agent else admin).post("/erasures", subject=HER).json()["id"]
    approve = f"/erasures/{request}/approve"
    if filed_by_agent:
        assert admin.post(approve).status_code == 202
    assert admin.post(approve).json()["code"] == "second_admin"
    # Changing the target needs the other admin's consent anew.
    assert second.post(approve, target={"subject": HER, "aliases": ["yq7"]}).status_code == 202
    assert (second.post(approve).status_code, admin.status(hers)) == (403, "active")
    assert (admin.post(approve).status_code, admin.status(hers)) == (201, "erased")


def test_a_certificate_is_found_by_name_and_opened_by_its_salt(admin, hers):
    reply = admin.post("/erasures", subject=HER, aliases=["yq7"]).json()
    certificate = reply["certificate"]
    opened = hashlib.sha256(base64.b64decode(reply["subject_salt"]) + HER.encode()).digest()
    assert base64.b64decode(certificate["body"]["subject_commitment"]) == opened
    assert admin.get(f"/certificates/{reply['id']}").json() == certificate
    found = [admin.items("/certificates", subject=name) for name in ("quarrie, ysolde", "YQ7", "Ysolde")]
    assert found == [[certificate], [certificate], []]
    assert admin.get(f"/certificates/{reply['id']}/verification").json()["valid"]


def test_an_override_can_be_erased_again(admin, hers):
    erase(admin, HER)
    again = admin.admit(f"{HER} keeps bees.", acknowledge_erasure=True)
    erase(admin, HER)
    assert (admin.status(again), len(admin.items("/certificates", subject=HER))) == ("erased", 2)


def test_open_requests_are_limited(world, crm):
    world.set_policy(open_review_limit=1)
    assert [crm.post("/erasures", subject=HER).status_code for _ in range(2)] == [202, 429]


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ({}, "give one of"),
        ({"subject": HER, "memory": "0" * 16}, "give one of"),
        ({"subject": "?!"}, "no letter or digit"),
        ({"whole_scope": True, "scope": ""}, "needs `scope`"),
        ({"subject": HER, "alias": "yq"}, "alias: unknown field"),
    ],
)
def test_a_bad_target_names_its_cause(admin, body, cause):
    reply = admin.post("/erasures", **body)
    assert (reply.status_code, cause in reply.json()["detail"]) == (422, True)


@pytest.mark.parametrize("target", [{"subject": HER}, {"whole_scope": True}])
def test_a_request_does_not_bring_an_erased_scope_back(world, crm, admin, target):
    crm.admit(f"{HER} takes insulin.", scope="quarrie-ltd")
    erase(admin, whole_scope=True, scope="quarrie-ltd")
    assert crm.post("/erasures", scope="quarrie-ltd", **target).status_code == 202
    assert "quarrie" not in all_text(world)


def test_no_reason_of_a_request_brings_a_name_back_into_its_scope(world, crm, admin):
    crm.write_all([{"text": f"{name} swims.", "scope": "acme"} for name in (HER, "Corvin Hale")])
    erase(admin, HER)
    world.set_policy(second_admin=True)
    target = {"subject": "Corvin Hale", "scope": "acme", "reason": f"as for {HER}"}
    request = crm.post("/erasures", **target).json()["id"]
    assert "quarrie" not in all_text(world)
    admin.post(f"/erasures/{request}/approve", target=target | {"aliases": ["ch7"]}).raise_for_status()
    assert "quarrie" not in all_text(world)


@pytest.mark.parametrize(("text", "overrides"), [(f"{HER} keeps wasps.", 1), ("Corvin Hale keeps bees.", 0)])
def test_a_rewrite_that_keeps_an_erased_name_is_an_override(crm, admin, hers, text, overrides):
    erase(admin, HER)
    held = crm.write(f"{HER} keeps bees.", acknowledge_erasure=True)
    admin.decide(held["review"], "edit", text=text).raise_for_status()
    assert len(admin.items("/events", type="erasure_overridden", actor="ops")) == overrides


def test_requests_are_listed_by_scope(crm, admin):
    filed = [crm.post("/erasures", subject=HER, scope=scope).json()["id"] for scope in ("acme", "birch")]
    assert [each["id"] for each in admin.items("/erasures", scope="acme")] == filed[:1]
