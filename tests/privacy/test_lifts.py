import pytest

from tests.actions.erase.helpers import HER, erase
from tests.support.api import codes


@pytest.mark.parametrize(
    ("target", "name"), [({"subject": HER}, HER), ({"scope": "u1", "whole_scope": True}, "u1")]
)
def test_a_lift_admits_new_writes_and_brings_nothing_back(crm, admin, target, name):
    old = crm.admit(f"{HER} rows.", scope="u1")
    erasure = erase(admin, **target)["id"]
    assert codes(crm.write(f"{HER} sings.", scope="u1")) == ["previously_erased"]
    assert crm.post(f"/erasures/{erasure}/lift", reason="x").status_code == 404
    assert admin.post(f"/erasures/{erasure}/lift", reason=" ").status_code == 422

    admin.post(f"/erasures/{erasure}/lift", reason=f"{HER} signed up again").raise_for_status()
    crm.admit(f"{HER} sings.", scope="u1")
    assert admin.status(old) == "erased"
    assert admin.get(f"/erasures/{erasure}").json()["lifted_at"]
    assert admin.get(f"/certificates/{erasure}/verification").json()["valid"]
    assert len(admin.items("/certificates", subject=name)) == 1
    assert admin.post(f"/erasures/{erasure}/lift", reason="x").json()["code"] == "already_lifted"

    erase(admin, **target)
    assert codes(crm.write(f"{HER} skis.", scope="u1")) == ["previously_erased"]


def test_it_lifts_one_scope_and_says_what_still_stands(crm, admin):
    erasures = []
    for scope, aliases in [("u1", []), ("u1", []), ("u1", ["Izzy Q"]), ("u2", [])]:
        admin.admit(f"{HER} has {len(erasures)} cats.", scope=scope, acknowledge_erasure=True)
        erasures.append(erase(admin, HER, scope=scope, aliases=aliases)["id"])
    lifted = admin.post(f"/erasures/{erasures[1]}/lift", reason="Asked").json()
    assert (lifted["also_lifted"], lifted["still_refused_by"]) == ([erasures[0]], [erasures[2]])
    admin.post(f"/erasures/{erasures[2]}/lift", reason="Asked").raise_for_status()
    crm.admit(f"{HER} sings.", scope="u1")
    assert codes(crm.write(f"{HER} sings.", scope="u2")) == ["previously_erased"]


def test_only_a_finished_erasure_of_a_name_or_scope_can_be_lifted(crm, admin):
    of_memory = erase(admin, memory=crm.admit("The gate is red."))["id"]
    request = crm.post("/erasures", subject=HER).json()["id"]
    refusals = [
        admin.post(f"/erasures/{each}/lift", reason="x").json()["code"] for each in (of_memory, request)
    ]
    assert refusals == ["nothing_to_lift", "wrong_status"]
