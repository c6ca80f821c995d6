"""Text that plainly names the person goes. Another person with a longer name stays."""

import pytest

from tests.actions.erase.helpers import HER, HIS, add_document, all_text, erase, preview
from tests.support.api import codes

PLAINLY_HER = [
    {"text": f"Call {HER} on Monday."},
    {"text": f"Nurse {HER} is on duty."},
    {"text": f"Congratulate {HER} tomorrow."},
    {"text": f"{HER.upper()} NEEDS A NEW BADGE."},
    {"text": f"{HER} Wins Regional Award"},
    {"text": f"Email {HER} Friday."},
    {"text": "On leave.", "subjects": [f"Nurse {HER}"]},
    {"text": "Bounced.", "subjects": ["ysolde.quarrie@fernlow.example"]},
    {"text": "Renewed.", "subjects": [f"{HER} (Fernlow)"]},
    {"text": "Overdue.", "subjects": ["crm:ysolde-quarrie"]},
]


def test_a_whole_name_wins_over_longer_readings(world, crm, admin):
    crm.admit(f"{HER} takes insulin.")
    crm.write_all(PLAINLY_HER)
    assert erase(admin, HER)["counts"]["memories"] == len(PLAINLY_HER) + 1
    assert "quarrie" not in all_text(world)
    assert [codes(each) for each in crm.write_all(PLAINLY_HER)] == [["previously_erased"]] * len(PLAINLY_HER)


@pytest.mark.parametrize(
    ("name", "other"),
    [
        ("Ann", "Ann Castle"),
        ("Sato", "Grace Sato"),
        ("Ann Lee", "Mary Ann Lee"),
        ("Ann Lee", "Rose Ann Lee"),
        ("Ann Lee", "Ann Lee-Castle"),
        ("John Smith", "John Smith Jr"),
    ],
)
def test_another_subject_with_a_longer_name_stays(crm, admin, name, other):
    gone, kept = crm.admit(f"{name} swims.", subjects=[name]), crm.admit(f"{other} rows.")
    candidates = admin.post("/erasures", subject=name).json()["candidates"]
    erase(admin, subject_id=next(each["subject_id"] for each in candidates if each["name"] == name))
    assert (admin.status(gone), admin.status(kept)) == ("erased", "active")
    crm.admit(f"{other} sings.")


def test_a_one_word_name_spares_a_full_name_that_is_only_mentioned(crm, admin):
    gone = [crm.admit(each) for each in ("Ann swims.", "Call Ann on Monday.", "We met Ann there.")]
    kept = crm.admit("Bram Oduya met Ann Lee.")
    assert [each["id"] for each in preview(admin, "Ann")["possible"]] == [kept]
    erase(admin, "Ann")
    assert [admin.status(each) for each in (*gone, kept)] == ["erased"] * 3 + ["active"]
    crm.admit("Ann Okafor rows.")
    for text in ("Congratulate Ann.", "Ann Okafor met Ann.", "ANN SWIMS"):
        assert codes(crm.write(text)) == ["previously_erased"]


@pytest.mark.parametrize(
    ("name", "mentions"),
    [
        ("Orla O'Neill", ["orla.oneill@example.org", "O’Neill, Orla", "orlaoneill"]),
        ("Anne-Marie Dubois", ["annemarie.dubois", "Dubois, Anne-Marie", "anne marie dubois"]),
        ("Piet van der Berg", ["van der Berg, Piet", "Berg, Piet van der", "pietvanderberg"]),
        ("Dr. Noor Sato", ["sato, noor", "noorsato"]),
    ],
)
def test_names_of_several_parts_are_found_as_people_write_them(crm, admin, name, mentions):
    for mention in mentions:
        crm.admit(f"ask {mention} about the rota")
    assert erase(admin, name)["counts"]["memories"] == len(mentions)
    assert {code for each in mentions for code in codes(crm.write(each))} == {"previously_erased"}


def test_a_full_name_is_found_through_escapes_and_camel_case(world, crm, admin):
    encoded = [
        "u/Ysolde%20Quarrie",
        "Hi\\nYsolde Quarrie",
        "<b>Ysolde</b>&nbsp;Quarrie",
        "YsoldeQuarrieCV.pdf",
    ]
    writes = [{"text": f"see {each}"} for each in encoded] + [{"text": "Team", "key": "getYsoldeQuarriePlan"}]
    crm.write_all(writes)
    crm.admit(HIS, evidence=f"{HIS} See {encoded[0]} too.")
    add_document(crm, f"{HIS} See {encoded[2]}.", origin=encoded[0], title=encoded[3])
    assert erase(admin, HER, reason=encoded[0])["counts"]["memories"] == len(writes)
    assert "quarrie" not in all_text(world)
    assert [codes(each) for each in crm.write_all(writes)] == [["previously_erased"]] * len(writes)


def test_a_hump_makes_no_name(crm, admin):
    crm.admit("ask ann lee")
    kept = [crm.admit(f"ask {each}") for each in ("MaryAnn Lee", "joAnn")]
    erase(admin, "Ann Lee", aliases=["Ann"])
    assert [admin.status(each) for each in kept] == ["active", "active"]


def test_a_surname_with_two_titles_fits_two(crm, admin):
    his, hers = crm.admit("Mr Voss rows."), crm.admit("Mrs Voss sings.")
    candidates = admin.post("/erasures", subject="Voss").json()["candidates"]
    assert {each["name"] for each in candidates} == {"Mr Voss", "Mrs Voss"}
    assert preview(admin, "Voss", aliases=["Mr Voss", "Mrs Voss"])["counts"]["memories"] == 2
    erase(admin, "Mr Voss")
    assert (admin.status(his), admin.status(hers)) == ("erased", "active")


def test_a_numbered_handle_is_found_by_the_whole_name(world, crm, admin):
    handles = ["ysoldequarrie77", "ysolde.quarrie1984@example.org", "@YsoldeQuarrie2", "YSOLDE_QUARRIE77"]
    writes = [{"text": f"ask {each} about it"} for each in handles]
    crm.write_all(writes)
    others = [crm.admit(f"ask {each} about it") for each in ("ysolde77", "ann84")]
    assert erase(admin, HER, aliases=["Ann"])["counts"]["memories"] == len(handles)
    assert ("quarrie" in all_text(world), {admin.status(each) for each in others}) == (False, {"active"})
    assert [codes(each) for each in crm.write_all(writes)] == [["previously_erased"]] * len(writes)


@pytest.mark.parametrize(
    ("name", "mention"),
    [
        ("Kowal", "anna.kowal@example.org"),
        ("Kowal", "kowal-nowak"),
        ("Kowal", "kowal-2041"),
        ("Wen Li", "wen li+"),
        ("zm77", "zm77/2026"),
    ],
)
def test_a_name_is_found_inside_what_recall_takes_for_one_word(crm, admin, name, mention):
    memory = crm.admit(f"ask {mention} about the rota")
    erase(admin, name)
    assert admin.status(memory) == "erased"
    assert codes(crm.write(f"tell {mention} too")) == ["previously_erased"]
