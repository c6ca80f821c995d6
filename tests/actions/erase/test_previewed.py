"""Over the API: only what was previewed goes, and the certificate is the real person's."""

import base64

import pytest

from governance.actions.erase import searching
from governance.proofs import certificates
from tests.actions.erase.helpers import HER, erase, preview


@pytest.fixture
def hers(crm):
    return crm.admit(f"{HER} takes insulin.")


def test_a_changed_closure_erases_nothing(crm, admin, hers):
    seen = preview(admin, HER)["fingerprint"]
    request = crm.post("/erasures", subject=HER).json()["id"]
    later = crm.admit(f"{HER} keeps bees.")
    for path, target in (("/erasures", {"subject": HER}), (f"/erasures/{request}/approve", {})):
        assert admin.post(path, previewed=seen, **target).json()["code"] == "preview_changed"
    assert (admin.status(hers), admin.status(later)) == ("active", "active")


def test_a_record_that_arrives_between_the_search_and_the_lock_erases_nothing(crm, admin, hers, monkeypatch):
    shown, search, late = preview(admin, HER)["fingerprint"], searching.search, [f"{HER} sings."]

    def overtaken(*arguments):
        found = search(*arguments)
        if late:
            crm.admit(late.pop())
        return found

    monkeypatch.setattr(searching, "search", overtaken)
    assert admin.post("/erasures", subject=HER, previewed=shown).json().get("code") == "preview_changed"
    assert admin.status(hers) == "active"


def test_the_other_scopes_that_hold_the_name_are_not_passed_over_in_silence(crm, admin):
    crm.admit(f"User's name is {HER}", scope="user-17")
    crm.admit(f"{HER} is on sick leave.", scope="team")
    assert preview(admin, HER, scope="user-17")["other_scopes"] == ["team"]
    assert "records in other scopes" in " ".join(erase(admin, HER, scope="user-17")["survives"])
    assert preview(admin, HER, scope="team")["other_scopes"] == []


def test_what_does_not_touch_the_closure_changes_no_preview(crm, admin, hers):
    seen = preview(admin, HER)["fingerprint"]
    crm.admit("The van is green.", scope="depot")
    request = crm.post("/erasures", subject=HER).json()["id"]
    assert admin.post(f"/erasures/{request}/approve", previewed=seen).status_code == 201


def test_confirming_twice_leaves_the_unticked_record(crm, admin):
    crm.admit(f"{HER} takes insulin.", scope="clinic")
    shared = crm.admit(
        f"The rota was drawn up with help from {HER.lower()}", subjects=["The rota"], shared=True
    )
    seen = preview(admin, HER)
    assert [each["id"] for each in seen["possible"]] == [shared]
    first = erase(admin, HER, previewed=seen["fingerprint"])["id"]
    again = admin.post("/erasures", subject=HER, previewed=seen["fingerprint"]).json()
    assert (again["code"], again["erasure"]) == ("already_erased", first)
    assert admin.post("/erasures", subject=HER).status_code in (404, 409)  # a retry with no fingerprint
    assert admin.status(shared) == "active"


def test_two_people_redacted_from_one_record_are_two_erasures(crm, admin):
    crm.admit("Mira Voss sings.", evidence=f"{HER} is away. Tomas Brandt rows. Mira Voss sings.")
    for name in (HER, "Tomas Brandt"):
        erase(admin, name, previewed=preview(admin, name)["fingerprint"])


def test_a_second_request_does_not_fall_on_the_namesake(crm, admin):
    ids = [crm.admit("Anna Kowal keeps bees.", scope=scope) for scope in ("north", "south")]
    first, second = (crm.post("/erasures", subject="Anna Kowal").json()["id"] for _ in range(2))
    admin.post(f"/erasures/{first}/approve", target={"subject": "Anna Kowal", "scope": "north"})
    asked = admin.post(f"/erasures/{second}/approve").json()
    assert (asked["just_erased"], [each["scope"] for each in asked["candidates"]]) == (first, ["south"])
    assert [admin.status(each) for each in ids] == ["erased", "active"]
    erase(admin, "Anna Kowal", scope="south")


@pytest.mark.parametrize(
    ("real", "typed", "stranger"),
    [
        ("Noor Sato", "sato", "Emi Sato"),
        ("José Álvarez", "jose alvarez", "José"),
        ("Søren Møller", "soren moller", "Karen Møller"),
        ("Ilse Marten", "Marten, Ilse", "Ilse Martens"),
    ],
)
def test_the_real_name_verifies(crm, admin, real, typed, stranger):
    crm.admit(f"{real} keeps bees.")
    reply = admin.post("/erasures", subject=typed).json()
    body, salt = reply["certificate"]["body"], base64.b64decode(reply["subject_salt"])
    fits = [certificates.is_about(body, salt, name) for name in (real, real.upper(), typed, stranger)]
    assert fits == [True, True, True, False]
    assert not certificates.is_about(body, bytes(32), real)
    assert body["subject_commitment"] == certificates.subject_commitment(salt, typed)


def test_an_admin_can_file_a_request_that_approves_nothing(world, admin, hers):
    uid = admin.post("/erasures", subject=HER, request_only=True).json()["id"]
    filed = admin.get(f"/erasures/{uid}").json()
    assert (filed["status"], filed["decided_by"], admin.status(hers)) == ("requested", None, "active")


class TestTwoAdmins:
    @pytest.fixture
    def legal(self, world):
        world.set_policy(second_admin=True)
        return world.client("legal", "admin")

    @pytest.mark.parametrize("kind", ["subject", "memory"])
    def test_starting_the_same_erasure_makes_one_request(self, admin, legal, hers, kind):
        ours, theirs = (
            ({"memory": hers},) * 2 if kind == "memory" else ({"subject": HER}, {"subject": HER.lower()})
        )
        started = [admin.post("/erasures", **ours) for _ in range(2)]
        assert ([each.status_code for each in started], admin.status(hers)) == ([202, 202], "active")
        done = legal.post("/erasures", **theirs)
        assert (done.status_code, {each.json()["id"] for each in started}) == (201, {done.json()["id"]})
        assert len(admin.items("/erasures")) == 1

    def test_the_first_is_named_with_their_reason(self, crm, admin, legal, hers):
        uid = crm.post("/erasures", subject=HER, reason="asked in chat").json()["id"]
        admin.post(f"/erasures/{uid}/approve", target={"subject": HER, "reason": f"Saw {HER}'s passport"})
        waiting = admin.get(f"/erasures/{uid}").json()["first_approval"]
        assert (waiting["by"], waiting["reason"]) == ("ops", "Saw [redacted]'s passport")
        legal.post(f"/erasures/{uid}/approve").raise_for_status()
        done = admin.get(f"/erasures/{uid}").json()
        assert (done["first_approval"], done["decided_by"], done["reason"]) == (
            waiting,
            "legal",
            "asked in chat",
        )

    def test_both_must_have_seen_the_same_records(self, crm, admin, legal, hers):
        def confirm(who):
            return who.post("/erasures", subject=HER, previewed=preview(who, HER)["fingerprint"]).status_code

        assert confirm(admin) == 202
        later = crm.admit(f"{HER} keeps bees.")
        assert (confirm(legal), admin.status(later)) == (202, "active")
        assert (confirm(admin), admin.status(later)) == (201, "erased")

    def test_the_preview_counts_the_keys_that_the_certificate_does(self, crm, admin, legal, hers):
        uid = crm.post("/erasures", subject=HER).json()["id"]
        admin.post(f"/erasures/{uid}/approve", target={"subject": HER, "aliases": ["yq7"]})
        counts = preview(legal, HER, aliases=["yq7"])["counts"]
        assert legal.post(f"/erasures/{uid}/approve").json()["certificate"]["body"]["counts"] == counts
