"""Who and what an erasure takes, and what it leaves."""

import pytest

from tests.actions.erase.helpers import (
    HER,
    HIS,
    add_document,
    all_text,
    erase,
    preview,
    read,
    sentences,
    spread_her_around,
)
from tests.support.api import codes


def test_257_memories_all_go(world, crm, admin):
    crm.write_all([{"text": f"Locker {n}", "key": f"locker.{n}", "subjects": [HER]} for n in range(257)])
    assert erase(admin, HER)["counts"]["memories"] == 257
    assert "locker" not in all_text(world)


@pytest.mark.parametrize(("erased", "other"), [("Anouk", "Anoush"), ("Ann", "Joanna"), ("小岚", "小明")])
def test_a_similar_name_is_untouched(crm, admin, erased, other):
    gone, kept = (crm.admit(f"{name} swims.", subjects=[name]) for name in (erased, other))
    erase(admin, erased)
    assert (admin.status(gone), read(admin, kept)["text"]) == ("erased", f"{other} swims.")
    crm.admit(f"{other} rows.")


@pytest.mark.parametrize(
    "mention",
    [
        "ZOË MARTEN",
        "zoe marten's",
        "zoe.marten@example.org",
        "Marten, Zoe",
        "zoemarten",
        "Zoe\nMarten",
        "zm77",
    ],
)
def test_spellings_and_aliases_are_found(crm, admin, mention):
    memory = crm.admit(f"ask {mention} about the rota")
    erase(admin, "Zoë Marten", aliases=["zm77"])
    assert admin.status(memory) == "erased"
    assert codes(crm.write(f"tell {mention} too")) == ["previously_erased"]


def test_a_name_of_words_too_common_to_index_is_found(crm, admin):
    gone, kept = crm.admit("The parcel went to An Do."), crm.admit("The parcel was late.")
    erase(admin, "An Do")
    assert (admin.status(gone), admin.status(kept)) == ("erased", "active")


def test_a_namesake_in_another_scope_is_untouched(crm, admin):
    first, second = (crm.admit("John Smith keeps bees.", scope=scope) for scope in ("acme", "birch"))
    shared = crm.admit("the rota lists john smith", shared=True)
    ambiguous = admin.post("/erasures", subject="John Smith")
    assert ambiguous.status_code == 409
    assert {each["scope"] for each in ambiguous.json()["candidates"]} == {"acme", "birch"}
    assert [(each["id"], each["why"]) for each in preview(admin, "John Smith", scope="acme")["possible"]] == [
        (shared, "unscoped")
    ]
    erase(admin, "John Smith", scope="acme")
    assert [admin.status(each) for each in (first, second, shared)] == ["erased", "active", "active"]
    crm.admit("John Smith plays chess.", scope="birch")
    assert codes(crm.write("John Smith plays chess.", scope="acme")) == ["previously_erased"]


def test_a_name_that_fits_two_is_refused_with_both(crm, admin):
    noor, kenji = crm.admit("Noor Sato has a cat."), crm.admit("Kenji Sato has a dog.")
    reply = admin.post("/erasures", subject="Sato")
    candidates = {each["name"]: each["subject_id"] for each in reply.json()["candidates"]}
    assert (reply.status_code, set(candidates)) == (409, {"Noor Sato", "Kenji Sato"})
    assert (admin.status(noor), admin.status(kenji)) == ("active", "active")
    erase(admin, subject_id=candidates["Noor Sato"])
    assert (admin.status(noor), admin.status(kenji)) == ("erased", "active")


def test_a_part_that_fits_one_means_the_whole_name(crm, admin):
    crm.admit("Noor Sato has a cat.")
    assert preview(admin, "Sato")["subject"] == "Noor Sato"
    erase(admin, "Sato")
    assert codes(crm.write("Noor Sato has a dog.")) == ["previously_erased"]
    crm.admit("Kenji Sato has a dog.")


def test_erasing_a_short_name_never_falls_on_a_longer_one(crm, admin):
    ann, lee = crm.admit("Ann swims.", subjects=["Ann"]), crm.admit("Ann Lee rows.")
    candidates = admin.post("/erasures", subject="Ann").json()["candidates"]
    erase(admin, subject_id=next(each["subject_id"] for each in candidates if each["name"] == "Ann"))
    assert admin.post("/erasures", subject="Ann").status_code == 404
    assert (admin.status(ann), admin.status(lee)) == ("erased", "active")


def test_a_longer_name_is_never_guessed_to_be_hers_but_is_offered(crm, admin):
    crm.admit(f"{HER} takes insulin.")
    longer = {crm.admit("On duty.", subjects=[name]) for name in (f"{HER} Lopez", "Ysolde M. Quarrie")}
    candidates = admin.post("/erasures", subject=HER).json()["candidates"]
    hers = next(each["subject_id"] for each in candidates if each["name"] == HER)
    assert {each["id"] for each in preview(admin, subject_id=hers)["possible"]} == longer
    assert preview(admin, HER, aliases=[f"{HER} Lopez"])["counts"]["memories"] == 2
    assert any("another subject's: 2" in line for line in erase(admin, subject_id=hers)["survives"])


def test_a_whole_name_goes_even_if_her_only_subject_is_longer(world, crm, admin):
    crm.admit("On duty.", subjects=[f"{HER} Lopez"])
    crm.admit(f"ask {HER.lower()} for the keys")
    erase(admin, HER)
    assert "quarrie" not in all_text(world)


def test_the_name_goes_from_every_kind_of_record(world, crm, chat, admin):
    citing, quoting = spread_her_around(crm, chat, admin)
    expected = preview(admin, HER)["counts"]
    assert erase(admin, HER, reason=f"{HER} wrote in")["counts"] == expected
    assert expected | {"keys_destroyed": 0} == {
        "memories": 4,
        "keys_destroyed": 0,
        "sentences_redacted": 2,
        "documents": 1,
        "bystanders_surviving": 2,
    }
    assert not [word for word in ("ysolde", "quarrie", "insulin", "91000") if word in all_text(world)]
    assert read(admin, citing)["evidence"] == f"[redacted] {HIS}"
    assert read(admin, citing)["receipt"]["sha256"] is None
    assert read(admin, quoting)["evidence"] == "[redacted] Noor Sato has a cat."
    assert (crm.live("keys"), admin.items("/reviews")) == (["Ask the porter for the keys."], [])
    assert [(each["status"], each["reason"]) for each in admin.items("/erasures")] == [
        ("certified", "[redacted] wrote in"),
        ("fulfilled", None),
    ]
    assert [each["id"] for each in admin.items("/memories", q="cat")] == [quoting]


@pytest.mark.parametrize(
    ("text", "left"),
    [
        (
            f"{HER} takes insulin\nShe earns 91000\n{HIS[:-1]}\nHe is tall",
            [None, None, HIS[:-1], "He is tall"],
        ),
        (f"{HIS} Mrs. Quarrie is away. {HER} left.", [HIS, None, None]),
        (f"{HIS} We thanked Ms. Quarrie. {HER} left.", [HIS, None, None]),
        (f"{HIS} We met Ysolde\nQuarrie at the clinic.", [HIS, None, None]),
    ],
)
def test_a_bystanders_receipt_outlives_the_redaction(crm, admin, text, left):
    document = add_document(crm, text)
    crm.admit(HIS, evidence=HIS[:-1], document=document)
    erase(admin, HER)
    assert sentences(admin, document) == left
    assert admin.post("/receipts/verify").json() == {"checked": 1, "failed": []}


def test_a_claim_that_only_goes_on_about_her_goes_too(world, crm, admin):
    document = add_document(crm, f"{HER} takes insulin. She earns 91000 a year.")
    crm.admit("She earns 91000 a year.", evidence="She earns 91000 a year.", document=document)
    assert erase(admin, HER)["counts"]["memories"] == 1
    assert "91000" not in all_text(world)


def test_her_own_words_go_though_they_hold_no_name(world, crm, admin):
    document = add_document(crm, f"I take insulin. {HIS}")
    crm.admit(f"{HER} takes insulin.", evidence="I take insulin.", speaker=HER, document=document)
    other = crm.admit(HIS, evidence=f"{HIS} I have asthma.", speaker=HER)
    erase(admin, HER)
    assert sentences(admin, document) == [None, HIS]
    assert (read(admin, other)["evidence"], read(admin, other)["speaker"]) == (
        f"{HIS} [redacted]",
        "[redacted]",
    )


def test_two_erasures_share_a_document(crm, admin):
    text = f"{HER} takes insulin. {HIS} Noor Sato has a cat."
    document = add_document(crm, text)
    kept = crm.admit("Noor Sato has a cat.", evidence=text, document=document)
    erase(admin, HER)
    erase(admin, "Corvin Hale")
    assert read(admin, kept)["evidence"] == "[redacted] [redacted] Noor Sato has a cat."


def test_possible_matches_go_only_when_included(crm, admin):
    crm.admit(f"{HER} takes insulin.")
    ticked, left = crm.admit("call ysolde on Monday"), crm.admit("the quarrie account is closed")
    crm.admit("Tomas Quarrie rows.")
    document = add_document(crm, f"Ysolde is away. {HIS}")
    assert {each["id"] for each in preview(admin, HER)["possible"]} == {ticked, left, document}
    assert admin.post("/erasures", subject=HER, include=["0" * 16]).status_code == 422
    erase(admin, HER, include=[ticked, document])
    assert (admin.status(ticked), admin.status(left), sentences(admin, document)) == (
        "erased",
        "active",
        [None, HIS],
    )


def test_a_subject_goes_with_its_last_memory(world, crm, admin):
    crm.admit(f"Tomas Brandt married {HER}.", subjects=["Tomas Brandt", "Corvin Hale"])
    crm.admit(HIS)
    erase(admin, HER)
    assert "brandt" not in all_text(world)
    assert preview(admin, "Hale")["subject"] == "Corvin Hale"


def test_a_whole_scope(world, crm, admin):
    crm.admit("Team plan", key="plan", scope="acme")
    add_document(crm, "The contract ends in May.", scope="acme")
    kept = crm.admit("Solo", key="plan", scope="birch")
    certificate = erase(admin, scope="acme", whole_scope=True, reason="acme left")
    assert not [word for word in ("acme", "team", "contract") if word in all_text(world)]
    assert (admin.status(kept), codes(crm.write("Back", scope="acme"))) == ("active", ["previously_erased"])
    assert [each["body"] for each in admin.items("/certificates", subject="acme")] == [certificate]


def test_one_memory_goes_with_its_sentence_and_reasons(world, crm, admin):
    secret = "The door code is 4417."
    document = add_document(crm, f"{secret} {HIS}")
    memory, kept = (crm.admit(each, evidence=each, document=document) for each in (secret, HIS))
    crm.post(f"/memories/{memory}/delete", reason="4417 is private")
    assert erase(admin, memory=memory)["kind"] == "memory"
    assert "door code" not in all_text(world)
    assert "is private" not in all_text(world)
    assert admin.status(kept) == "active"
    assert admin.post("/erasures", memory=memory).json()["code"] == "already_erased"


def test_one_document_goes_with_its_verbatim_copies(crm, admin):
    document = add_document(crm, f"The door code is 4417. {HIS[:-1]} in Leeds.", title="Handover")
    copy = crm.admit("The door code is 4417.", evidence="The door code is 4417.", document=document)
    drawn = crm.admit(
        "Corvin Hale owns a bookshop in Leeds.", evidence=f"{HIS[:-1]} in Leeds.", document=document
    )
    assert set(preview(admin, document=document)["memories"]) == {copy, drawn}
    erase(admin, document=document)
    assert sentences(admin, document) == [None, None]


def test_a_claim_in_other_words_outlives_its_document_unless_included(crm, admin):
    document = add_document(crm, "I own a bookshop.")
    drawn = crm.admit(HIS, evidence="I own a bookshop.", speaker="Corvin Hale", document=document)
    assert [each["id"] for each in preview(admin, document=document)["possible"]] == [drawn]
    assert preview(admin, document=document, include=[drawn])["memories"] == [drawn]
    erase(admin, document=document)
    assert (read(admin, drawn)["text"], read(admin, drawn)["evidence"]) == (HIS, "[redacted]")


def test_another_tenant_is_untouched(new_world, crm, admin):
    elsewhere = new_world().client("crm")
    kept = elsewhere.admit(f"{HER} takes insulin.")
    assert (
        admin.post("/erasures", subject=HER).status_code
        == admin.post("/erasures", memory=kept).status_code
        == 404
    )
    crm.admit(f"{HER} takes insulin.")
    erase(admin, HER)
    assert elsewhere.status(kept) == "active"
    elsewhere.admit(f"{HER} keeps bees.")
