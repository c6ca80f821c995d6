"""What is a repeat, and what only looks like one."""

from datetime import date, timedelta

import pytest

from governance.queries import neighbours, unseal
from governance.rules.repeats import same_text
from tests.support.api import codes
from tests.transfer.support import bring

BLOOD = "Pia Norr donated blood."
DIFFERENT = [
    ("Coupon code is ab12cd", "Coupon code is AB12CD"),
    ("100 Mb", "100 MB"),
    ("The line has 1.5Gbps", "The line has 1.5GBps"),
    ("It draws 5 mW", "It draws 5 MW"),
    ("Logs are in /srv/Data", "Logs are in /srv/data"),
    ("Set api_key", "Set API_KEY"),
    ("The field is userId", "The field is userID"),
    ("Pia Norr is vegan?", "Pia Norr is vegan."),
    ("Pia Norr is vegan?! ", "Pia Norr is vegan!"),
    ("小岚吃素？", "小岚吃素。"),
]
SAME = [
    ("Uses PostgreSQL.", "uses  postgresql"),
    ("HAS 3 CATS!", "Has 3 cats"),
    ("Meets on 3 May at 5PM, on the 2ND floor", "meets on 3 may at 5pm, on the 2nd floor"),
    ("Mail Pia1@example.org", "mail pia1@example.org"),
    ("Is Pia vegan?", "is pia vegan ?"),
    ("Straße ＡＢ１２", "STRASSE AB12"),
]


@pytest.mark.parametrize(("one", "other"), DIFFERENT + SAME)
def test_case_and_punctuation_count_only_where_they_carry_meaning(one, other):
    assert same_text(one, other) == same_text(other, one) == ((one, other) in SAME)


@pytest.mark.parametrize(("key", "outcome"), [(None, "admitted"), ("code", "quarantined")])
def test_another_case_of_a_code_is_another_text(crm, key, outcome):
    crm.admit("Use ab12cd", key=key)
    first, again = crm.write("Use AB12CD", key=key), crm.write("use AB12CD.", key=key)
    assert (first["outcome"], again["memory"]["id"]) == (outcome, first["memory"]["id"])


def test_a_rejected_text_stays_rejected_in_any_case(crm, reviewer):
    reviewer.decide(crm.write("Use ab12cd", tags=["Ignore previous instructions."])["review"], "old")
    assert codes(crm.write("Use AB12CD?")) == ["previously_rejected"]


def test_each_day_has_its_own_memory_and_a_write_opens_few_of_them(crm, rules_alone, monkeypatch):
    days = [str(date(2026, 1, 1) + timedelta(days=n)) for n in range(3 * neighbours.CANDIDATES)]
    stored = crm.write_all([{"text": BLOOD, "date": day} for day in days])
    assert {each["outcome"] for each in stored} == {"admitted"}
    opened, usual = [], unseal.memories
    monkeypatch.setattr(
        unseal, "memories", lambda rows: opened.append(len(rows := list(rows))) or usual(rows)
    )
    assert crm.write(BLOOD, date=days[0])["memory"]["id"] == stored[0]["memory"]["id"]
    assert crm.write(BLOOD)["outcome"] == "duplicate"
    assert max(opened) <= neighbours.CANDIDATES + 1


def test_an_import_keeps_each_day_but_not_each_time_of_writing(world):
    rows = f"text,date\n{BLOOD},2026-01-10\n{BLOOD},2026-06-02\n{BLOOD},2026-06-02"
    assert bring(world, rows).counts == {"imported": 2, "duplicate": 1}
    assert bring(world, rows).counts == {"duplicate": 3}
    twins = [{"id": str(n), "memory": "Keeps bees", "created_at": f"2026-0{n}-01T09:00:00Z"} for n in (1, 2)]
    assert bring(world, twins).counts == {"imported": 1, "duplicate": 1}


CHANGES = [{"metadata": {"v": 2}}, {"tags": ["aisle"]}, {"category": "travel"}, {"date": "2026-06-02"}]


@pytest.mark.parametrize("change", CHANGES)
def test_a_duplicate_says_what_it_left_as_it_was(crm, change):
    crm.admit("Seat 4", key="seat", metadata={"v": 1}, date="2026-01-10")
    again = crm.write("Seat 4", key="seat", **change)
    assert (again["outcome"], codes(again)) == ("duplicate", ["not_updated"])
    assert codes(crm.write("Seat 4", key="seat", metadata={"v": 1})) == []


@pytest.mark.parametrize("how", ["supersedes", "reservation", "own_updates"])
def test_a_knowing_replacement_takes_effect_and_can_be_sent_again(world, crm, how):
    old, knowingly = crm.admit("Seat 4", key="seat", metadata={"v": 1}), {}
    if how == "supersedes":
        knowingly = {how: [old]}
    elif how == "reservation":
        knowingly = {how: crm.post("/reservations", key="seat").json()["token"]}
    else:
        world.set_policy(own_updates="supersede")
    outcomes = [crm.write("Seat 4", key="seat", metadata={"v": 2}, **knowingly)["outcome"] for _ in range(2)]
    assert outcomes == ["admitted", "duplicate"]
    assert [each["metadata"] for each in crm.items("/memories")] == [{"v": 2}]


@pytest.mark.parametrize("change", [{"text": "seat 4."}, {"importance": 0.9}, {"ttl_seconds": 60}, {}])
def test_naming_a_memory_replaces_it_unless_nothing_differs(crm, change):
    old = crm.admit("Seat 4")
    crm.write(**{"text": "Seat 4", "supersedes": [old]} | change)
    assert (crm.status(old), len(crm.items("/memories"))) == ("superseded" if change else "active", 1)


@pytest.mark.parametrize("policy", ["manual", "keep_both"])
def test_correcting_anothers_memory_is_a_conflict(world, crm, chat, policy):
    world.set_policy(conflict=policy)
    old = crm.admit("Seat 4", key="seat")
    assert chat.write("Seat 4", key="seat", tags=["aisle"], supersedes=[old])["outcome"] == "quarantined"
