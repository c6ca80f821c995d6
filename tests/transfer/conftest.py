import pytest

CALL = "Ilse Marten keeps goats. The café opens at nine. Bram Oduya plays the oboe."


@pytest.fixture
def lived_in(world, crm, chat, admin):
    """A tenant with some of everything: decisions, receipts, scopes, an erasure and an override of it."""
    world.set_policy(half_life_days=10)
    document = crm.post("/documents", text=CALL, title="A call").json()["id"]
    for claim in ("Ilse Marten keeps goats.", "Bram Oduya plays the oboe."):
        crm.admit(claim, evidence=claim, document=document)
    crm.admit("Oriel Vance cycles to work.", key="commute", metadata={"z": 1.5, "a": ["🛶", None]})
    held = chat.write("Oriel Vance takes the tram.", key="commute")
    admin.decide(held["review"], "new", reason="asked them").raise_for_status()
    crm.write("Oriel Vance walks to work.", key="commute")
    crm.admit("The plan is Team.", key="plan", scope="acme", audience="private", ttl_seconds=10**6)
    gone = crm.admit("The runner is blue.", shared=True)
    crm.post(f"/memories/{gone}/delete", reason="retired").raise_for_status()
    admin.post("/erasures", subject="Ilse Marten", reason="asked to").raise_for_status()
    admin.admit("Ilse Marten has come back.", acknowledge_erasure=True)
    crm.post("/erasures", subject="Tamsin Roe").raise_for_status()
    return world
