"""What an erasure keeps about itself holds neither the name nor a secret, and can be erased in turn."""

from datetime import timedelta

import pytest

from governance import clock
from governance.actions import erase as erasing
from governance.actions.erase.paperwork import DECLINED_KEPT
from tests.actions.erase.helpers import HER, all_text, erase
from tests.actions.erase.test_destruction import ciphertexts, opened_by_any_key


def reason_of(admin, uid):
    return admin.get(f"/erasures/{uid}").json()["reason"]


@pytest.mark.parametrize(
    ("text", "reason", "kept"),
    [
        (f"{HER} takes insulin.", f"{HER} asked for it", "[redacted] asked for it"),
        ("Lent a ladder to Corvin Hale", "Hale objected in 2026", "[redacted] objected in 2026"),
        (
            "The gate opens with tulip-88x.",
            "It held tulip-88x, the gate code.",
            "It held [redacted], the gate code.",
        ),
        ("The van is green.", "Pasted API_KEY=Zq7Lm2Xv9Tb4Kd8Rw3Nf6Hs1", "Pasted [redacted]"),
    ],
)
def test_erasing_one_memory_cuts_its_names_and_secrets_from_the_reason(crm, admin, text, reason, kept):
    assert reason_of(admin, erase(admin, memory=crm.admit(text), reason=reason)["id"]) == kept


def test_a_reason_with_an_erased_name_is_cut_and_not_refused(crm, admin):
    crm.admit(f"{HER} takes insulin.")
    erase(admin, HER)
    uid = crm.post("/erasures", subject="Corvin Hale").json()["id"]
    declined = admin.post(f"/erasures/{uid}/decline", reason=f"Meant {HER}, not Corvin Hale").json()
    assert declined["reason"] == "Meant [redacted], not [redacted]"


def test_the_reasons_of_two_admins_can_be_erased(world, crm, admin):
    world.set_policy(second_admin=True)
    memory, legal = crm.admit("The van is green."), world.client("legal", "admin")
    uid = admin.post("/erasures", memory=memory, reason="marmalade").json()["id"]
    assert admin.post(f"/erasures/{uid}/redact").status_code == 409  # still open
    legal.post("/erasures", memory=memory, reason="quince").raise_for_status()
    copies = ciphertexts(world)
    assert world.client("audit", "auditor").post(f"/erasures/{uid}/redact").status_code == 403
    assert all(word in opened_by_any_key(copies) for word in ("marmalade", "quince"))
    left = admin.post(f"/erasures/{uid}/redact").json()
    assert (left["status"], left["reason"], left["first_approval"]["by"]) == ("certified", None, "ops")
    assert opened_by_any_key(copies) == ""
    assert admin.post(f"/erasures/{uid}/redact").json()["code"] == "already_erased"


@pytest.mark.parametrize("by_hand", [False, True])
def test_a_declined_request_loses_its_name(world, crm, admin, by_hand):
    uid = crm.post("/erasures", subject=HER).json()["id"]
    admin.post(f"/erasures/{uid}/decline", reason="Not identified").raise_for_status()
    with clock.at(clock.now() + DECLINED_KEPT - timedelta(days=1)):
        erasing.expire_declined(actor=world.operator)
    assert "quarrie" in all_text(world)
    if by_hand:
        admin.post(f"/erasures/{uid}/redact").raise_for_status()
    else:
        with clock.at(clock.now() + DECLINED_KEPT):
            erasing.expire_declined(actor=world.operator)
    left = admin.get(f"/erasures/{uid}").json()
    assert (left["status"], left["target"], "quarrie" in all_text(world)) == ("declined", None, False)
    assert left["reason"] == (None if by_hand else "Not identified")
    crm.admit(f"{HER} keeps bees.")  # she herself was not erased
