"""Finding a person where their name does not stand, and sparing those who only look like them."""

import json

import pytest

from governance.queries import closure
from governance.queries.closure import Target, mentions, ownership
from governance.rules import names
from governance.rules.why import Why
from tests.actions.erase.helpers import HER, HIS, add_document, all_text, erase, preview, read, sentences
from tests.benchmarks import score_finding
from tests.support.api import codes
from tests.support.counting import watch

OWN = {"scope": "user-17"}


def store(client, *texts, **fields):
    results = client.write_all([{"text": text, **OWN, **fields} for text in texts])
    return [each["memory"]["id"] for each in results]


def offered(admin, name=HER, **fields):
    return {each["text"]: each["why"] for each in preview(admin, name, **fields)["possible"]}


def test_nobody_of_the_development_set_is_missed(crm, admin):
    scored = score_finding.score("development", crm, admin)
    assert [each for each in scored if each[0] in ("missed", "wrongly taken")] == []


def test_each_offer_says_why_and_goes_on_a_tick(world, crm, admin):
    whys = {
        "Ms Quarrie has asthma.": "title_and_surname",
        "Y. Quarrie signed.": "initials",
        "Mail to yquarrie@example.org bounced.": "mail_name",
        "Isolde Quarrie swims.": "other_spelling",
        "Pilots Ysolde, Quarrie and Bram flew.": "doubtful_name",
        "Flowers for Ysolde came.": "part_of_name",
        "Rang 555-0143 twice.": "phone_number",
        "Post for goatlady@example.org is held.": "same_contact",
        "Is allergic to peanuts": "maybe_own_scope",
    }
    kept, *_ = store(crm, HIS, f"{HER} uses goatlady@example.org.", *whys)
    aliases = ["+1 202 555 0143"]
    assert offered(admin, aliases=aliases) == whys
    ticks = [each["id"] for each in preview(admin, HER, aliases=aliases)["possible"]]
    assert offered(admin, aliases=aliases, include=ticks) == whys
    explained = {each["explanation"] for each in preview(admin, HER, aliases=aliases)["possible"]}
    assert explained == {Why(each).sentence for each in whys.values()}
    assert erase(admin, HER, aliases=aliases, include=ticks)["counts"]["memories"] == len(whys) + 1
    assert admin.status(kept) == "active"
    assert not [
        word for word in ("quarrie", "ysolde", "0143", "goatlady", "peanuts") if word in all_text(world)
    ]


def test_an_offer_is_found_behind_any_number_of_newer_records(crm, admin):
    store(crm, f"{HER} rows.", "Flowers for Quarrie came.")
    crm.write_all([{"text": f"Box {n} for Quarrie", "key": f"box{n}", **OWN} for n in range(510)])
    found = preview(admin, HER)["possible"]
    assert (len(found), found[0]["text"]) == (511, "Flowers for Quarrie came.")


@pytest.mark.parametrize(
    "mention",
    [
        f"Called {HER}",
        f"User called {HER}, the dentist",
        f"Named {HER} and Bram as executors",
        f"User, {HER} and Bram went sailing",
        f"The user, {HER}, Bram and Edda share a boat",
    ],
)
def test_a_scope_is_not_theirs_who_is_only_named_beside_its_owner(crm, admin, mention):
    _, kept = store(crm, mention, "Is allergic to peanuts")
    assert erase(admin, HER)["counts"]["memories"] == 1
    assert admin.status(kept) == "active"


@pytest.mark.parametrize(
    "naming",
    [
        {"text": f"User's name is {HER}"},
        {"text": f"Name: {HER}"},
        {"text": f"The user, {HER}, rows and sails"},
        {"text": f"The user is {HER}, a nurse."},
        {"text": HER, "key": "full_name"},
    ],
)
def test_a_scope_that_says_whose_it_is_goes_with_its_owner(crm, admin, naming):
    crm.admit(**naming, **OWN)
    theirs = store(crm, "Lives in Austin", "Birthday is 3 May", "Moved house last month")
    others = [HIS, "Jared likes tea", "Yesterday Bram Oduya fell ill", "李小红喜欢喝茶。"]
    kept = [*store(crm, *others), *store(crm, "Lives in Ghent", scope="user-18")]
    assert offered(admin) == dict.fromkeys(others, "own_scope")
    erase(admin, HER)
    assert ({admin.status(each) for each in theirs}, {admin.status(each) for each in kept}) == (
        {"erased"},
        {"active"},
    )


@pytest.mark.parametrize(
    ("mentions", "why"),
    [
        ([f"{HER} rows."], "maybe_own_scope"),
        ([f"User is {HER}'s brother"], "maybe_own_scope"),
        ([f"Name is {HER}", "Name is Bram Oduya"], "maybe_own_scope"),
        ([f"Has a sister, {HER}", "Name is Bram Oduya"], None),
    ],
)
def test_a_scope_that_may_be_anothers_is_never_taken(crm, admin, mentions, why):
    store(crm, *mentions)
    [memory] = store(crm, "Lives in Austin")
    assert offered(admin).get("Lives in Austin") == why
    erase(admin, HER)
    assert admin.status(memory) == "active"


@pytest.mark.parametrize(
    "others",
    [
        [{"text": "Works from home", "speaker": "Corvin Hale"}],
        [{"text": f"{name} has a locker."} for name in ("Corvin Hale", "Bram Oduya", "Noor Sato")],
    ],
)
def test_a_teams_scope_does_not_go_with_the_one_who_gave_a_name_there(crm, admin, others):
    crm.write_all([each | OWN for each in others])
    named, *teams = store(crm, f"The customer's name is {HER}", "Refunds are paid weekly", "Prefers email")
    found = preview(admin, HER)
    assert (found["memories"], [each["id"] for each in found["possible"]]) == ([named], teams)


def test_a_speaker_owns_a_scope_only_if_they_told_most_of_it(crm, admin):
    [said] = store(crm, "Has epilepsy", speaker=HER)
    [unsaid] = store(crm, "Lives in Austin")
    assert preview(admin, HER)["memories"] == [said]
    [more] = store(crm, "Works nights", speaker=HER)
    found = closure.preview(Target(subject=HER), actor=admin.actor)
    assert found.why == {said: "speaker", unsaid: "own_scope", more: "speaker"}
    store(crm, "Plays chess", speaker="Corvin Hale")
    assert (preview(admin, HER)["memories"], offered(admin)) == (
        [said, more],
        {"Lives in Austin": "maybe_own_scope"},
    )


def test_records_with_no_scope_are_offered_once_they_show_an_owner(crm, admin):
    crm.admit(f"{HER} rows.")
    crm.admit("Lives in Austin")
    assert offered(admin) == {}
    crm.admit(f"User's name is {HER}")
    assert offered(admin) == {"Lives in Austin": "maybe_own_scope"}


def test_a_shared_scope_is_not_read_whole(crm, admin, monkeypatch):
    monkeypatch.setattr(ownership, "CROWD", 10)
    store(crm, f"{HER} rows.", "Lives in Austin")
    crm.write_all(
        [{"text": f"Owns kiln {n}", "subjects": ["Ysolde Novak"], "key": f"k{n}", **OWN} for n in range(40)]
    )
    store(crm, *(f"Bram Odu{letter}a swims." for letter in "bcdfghjklm"))
    opened = watch(monkeypatch, mentions, "opened", lambda model, ids: len(ids))
    assert offered(admin) == {"Lives in Austin": "maybe_own_scope"}
    assert opened.total < 20


def test_a_form_on_one_person_goes_whole_but_for_lines_on_others(crm, admin):
    lines = [f"Name: {HER}", "Diagnosis: diabetes", "Corvin Hale referred her", "Anton Weiss is the porter"]
    document = add_document(crm, "\n".join(lines))
    drawn = crm.admit("Diagnosis: diabetes", evidence="Diagnosis: diabetes", document=document)
    assert drawn in preview(admin, HER)["memories"]
    assert offered(admin) == {"Corvin Hale referred her Anton Weiss is the porter": "their_file"}
    erase(admin, HER)
    assert sentences(admin, document) == [None, None, *lines[2:]]


def test_a_document_under_their_name_is_offered_and_a_tick_spares_others(crm, admin):
    document = add_document(crm, f"Born in Kiel\nTreated for cancer\n{HIS}", title=f"{HER} CV")
    assert offered(admin) == {"Born in Kiel Treated for cancer": "their_file"}
    erase(admin, HER, include=[document])
    assert sentences(admin, document) == [None, None, HIS]


def test_a_tick_on_a_document_of_their_scope_takes_what_was_offered(crm, admin):
    store(crm, f"{HER} rows.")
    text = f"I cannot sleep at night since the accident happened. {HIS} We wrote to {HER} about it last week."
    document = add_document(crm, text, **OWN)
    assert (
        list(offered(admin).values())
        == list(offered(admin, include=[document]).values())
        == ["maybe_own_scope"]
    )
    erase(admin, HER, include=[document])
    assert sentences(admin, document) == [None, HIS, None]


@pytest.mark.parametrize(
    ("name", "theirs", "doubtful"),
    [
        ("May", "May keeps goats.", {"text": "Visitors may park here."}),
        ("May", "Call May today.", {"text": "The contract ends in May."}),
        ("May", "May's goat is ill.", {"text": "Rent is due.", "tags": ["may"]}),
        ("April", "April rows.", {"text": "April has been cold."}),
        ("Will", "Will has a bad knee.", {"text": "Will attend the conference."}),
        ("Austin", "Austin rows.", {"text": "Bram Oduya lives in Austin."}),
        ("Ann Lee", "Lee, Ann: badge 4", {"text": "Ann, Lee and Bram share a shift."}),
        ("Ann Lee", "Ann Lee rows.", {"text": "We thanked Ann. Lee was away."}),
        ("Ann Lee", "Ann Lee rows.", {"text": "Bram Oduya met Mary Ann Lee."}),
        ("Mark Price", "Mark Price rows.", {"text": "Staff mark price changes in red."}),
    ],
)
def test_a_doubtful_match_is_offered_and_blocks_no_later_write(crm, admin, name, theirs, doubtful):
    gone, kept = crm.admit(theirs), crm.admit(**doubtful)
    assert [each["id"] for each in preview(admin, name)["possible"]] == [kept]
    erase(admin, name)
    assert (admin.status(gone), read(admin, kept)["text"]) == ("erased", doubtful["text"])
    assert codes(crm.write(theirs)) == ["previously_erased"]
    assert "previously_erased" not in codes(crm.write(**doubtful, key="again"))


@pytest.mark.parametrize(
    ("name", "alias", "mention"),
    [
        ("Zoë Brändli", None, r'{"customer": "Zo\u00eb Br\u00e4ndli"}'),
        ("Zoë Brändli", None, r'"{\"customer\": \"Zo\\u00eb Br\\u00e4ndli\"}"'),
        ("Jörg Müller", None, "ask Joerg Mueller"),
        ("Joerg Mueller", None, "ask Jörg Müller"),
        ("Ivan Petrov", None, "Петров Иван не ест мясо"),
        ("Иван Петров", None, "ask Ivan Petrov"),
        (HER, "202-555-0143", "Caller 2025550143 rang"),
        (HER, "+12025550143", "Text +1 (202) 555-0143 400 times"),
        (HER, "+44 7700 900461", "Missed 07700 900461"),
        (HER, "+44 7700 900461", "Missed +44 (0)7700 900 461"),
    ],
)
def test_other_spellings_go_and_do_not_come_back(crm, admin, name, alias, mention):
    memory = crm.admit(mention)
    erase(admin, name, aliases=[alias] if alias else [])
    assert (admin.status(memory), codes(crm.write(mention))) == ("erased", ["previously_erased"])


def test_a_number_of_another_country_or_kind_stays_and_may_be_written(crm, admin):
    crm.admit(f"{HER} rows.")
    texts = ["The desk is on +44 202 555 0143.", "Order 2025550143 shipped."]
    kept = [crm.admit(each) for each in texts]
    erase(admin, HER, aliases=["+1 202 555 0143"])
    assert {admin.status(each) for each in kept} == {"active"}
    assert not [each for each in texts if "previously_erased" in codes(crm.write(each, key="again"))]


def test_a_number_without_a_country_code_is_only_offered_where_one_stands(crm, admin):
    store(crm, f"{HER} rows, and is on 0161 496 0788.")
    whys = {"Texted +33 7700 900461.": "phone_number", "Faxed +44 161 496 0788.": "same_contact"}
    kept = store(crm, *whys)
    assert offered(admin, aliases=["07700 900461"]) == whys
    done = erase(admin, HER, aliases=["07700 900461"], reason="Rang from +44 7700 900461")
    assert {admin.status(each) for each in kept} == {"active"}
    assert "900461" not in admin.get(f"/erasures/{done['id']}").json()["reason"]


def test_two_people_are_not_taken_for_one_but_a_firm_is(crm, admin):
    pairs = ["Ann & Lee share a desk.", "Bram Oduya asked Ann/Lee."]
    taken = store(crm, "Ann Lee rows.", "Bram Oduya cleared /home/Ann/Lee/tmp")
    [firm, *_] = store(crm, "Hale & Weiss pay late.", *pairs)
    assert preview(admin, "Ann Lee")["memories"] == taken
    assert {offered(admin, "Ann Lee")[each] for each in pairs} == {"doubtful_name"}
    assert erase(admin, "Ann Lee")["counts"]["memories"] == 2
    erase(admin, "Hale & Weiss")
    assert admin.status(firm) == "erased"
    assert codes(crm.write("Hale & Weiss pay late.", **OWN)) == ["previously_erased"]


def test_what_shares_no_word_with_the_name_is_offered_in_a_small_scope(crm, admin):
    whys = {
        "Y.Q. wants a refund.": "initials",
        "Isolde Quarry swims.": "other_spelling",
        "Quarrie-sensei teaches judo.": "part_of_name",
        "Dodo is afraid of lifts.": "maybe_own_scope",
    }
    store(crm, f"{HER} rows.", HIS, "Corvin likes tea.", "Bram Oduya wrote to Y.Q.Z. twice.", *whys)
    assert offered(admin) == whys


def test_a_spelling_is_cut_out_of_a_bystanders_record(world, crm, admin):
    crm.admit("Ivan Petrov rows.")
    document = add_document(crm, HIS, title="Счёт: Иван Петров, 2025550143")
    erase(admin, "Ivan Petrov", aliases=["202-555-0143"])
    assert admin.get(f"/documents/{document}").json()["title"] == "Счёт: [redacted], [redacted]"


def test_someone_known_only_by_title_is_found_without_a_scope(crm, admin):
    [memory] = store(crm, "Ms Quarrie has asthma.")
    assert (preview(admin, HER)["scope"], offered(admin)) == (
        OWN["scope"],
        {"Ms Quarrie has asthma.": "title_and_surname"},
    )
    erase(admin, HER, include=[memory])
    assert admin.status(memory) == "erased"


def test_a_shared_memory_cannot_bring_back_someone_erased_from_a_scope(crm, admin):
    store(crm, f"{HER} rows.")
    erase(admin, HER, aliases=["Ann"])
    assert codes(crm.write(f"{HER} has diabetes.", shared=True)) == ["previously_erased"]
    crm.admit("Ann swims.", shared=True)


def test_an_export_holds_what_is_taken_and_marks_what_is_offered(crm, admin):
    store(crm, f"{HER} rows.", "Lives in Austin", "Mrs Quarrie sings.", HIS)
    add_document(crm, f"Born in Kiel\n{HIS}", title=f"{HER} CV", **OWN)
    lines = map(json.loads, admin.get("/export", subject=HER).text.splitlines())
    assert {
        each["content"]["text"].strip(): each.get("possible", {}).get("why")
        for each in lines
        if each["type"] in ("memory", "sentence")
    } == {
        f"{HER} rows.": None,
        "Lives in Austin": "maybe_own_scope",
        "Mrs Quarrie sings.": "title_and_surname",
        "Born in Kiel": "their_file",
    }


def test_an_export_does_not_fall_on_the_namesake_of_someone_erased(crm, admin):
    store(crm, f"{HER} rows.")
    store(crm, f"{HER} swims.", scope="birch")
    erase(admin, HER, **OWN)
    assert admin.get("/export", subject=HER).json()["code"] == "ambiguous_subject"
    assert "swims" in admin.get("/export", subject=HER, scope="birch").text


def test_a_firm_or_place_with_their_name_is_offered_and_a_heading_is_taken(crm, admin):
    theirs = [f"{HER} keeps goats.", f"{HER} Annual Review", f"We saw {HER} Monday and talked."]
    others = [f"{HER} Logistics sent an invoice.", f"The fair moved to {HER} Square last year."]
    ids = store(crm, *theirs, *others)
    assert offered(admin) == dict.fromkeys(others, "doubtful_name")
    assert names.longer_names([f"Parks at {HER} Square"], [HER]) == {f"{HER} Square"}
    erase(admin, HER)
    assert [admin.get(f"/memories/{each}").json()["text"] for each in ids] == [None] * 3 + others


def test_anothers_name_in_a_field_of_their_form_stays_without_a_tick(crm, admin):
    lines = [f"Patient: {HER}", "Ward: North Wing", "Allergy: penicillin", "Witness: Ottokar Brennwald"]
    document = crm.post("/documents", text="\n".join(lines)).json()["id"]
    assert list(offered(admin)) == lines[-1:]
    erase(admin, HER)
    left = [each["text"] for each in admin.get(f"/documents/{document}").json()["sentences"]]
    assert left == [None] * 3 + lines[-1:]
