"""Trust ledgers, arbitration, and the tripwires that depend on a source's record."""

from datetime import timedelta

import pytest

from governance import clock
from tests.support.api import codes


def trust(client):
    return {each["name"]: each["trust"] for each in client.items("/sources")}


def side_with(winner, loser, reviewer, rounds):
    for round_ in rounds:
        winner.admit("alpha", key=f"round.{round_}")
        reviewer.decide(loser.write("beta", key=f"round.{round_}")["review"], "old").raise_for_status()


@pytest.fixture
def established(crm, chat, reviewer):
    side_with(crm, chat, reviewer, range(4))


@pytest.mark.usefixtures("established")
def test_the_higher_trust_wins_and_both_scores_are_in_the_event(crm, chat, reviewer):
    loser = chat.admit("gamma", key="contested")
    winner = crm.admit("delta", key="contested", arbitration="trust")
    event = reviewer.get(f"/memories/{winner}/provenance").json()["events"][0]
    assert (event["data"]["trust"], reviewer.status(loser)) == ({"crm": 0.75, "chat": 0.25}, "superseded")


def test_the_lower_trust_is_outranked_and_kept(world, crm, chat, reviewer):
    side_with(chat, world.client("mail"), reviewer, ["first"])
    side_with(crm, chat, reviewer, range(5))
    crm.admit("gamma", key="contested")
    reply = chat.post("/memories", text="delta", key="contested", arbitration="trust")
    result = reply.json()
    assert (reply.status_code, result["outcome"], result["memory"]["status"]) == (
        409,
        "outranked",
        "superseded",
    )
    assert [each["text"] for each in result["current"]] == ["gamma"]


@pytest.mark.usefixtures("established")
def test_a_gap_of_exactly_the_setting_is_held(world, crm):
    world.client("mail").admit("gamma", key="contested")
    assert crm.write("delta", key="contested", arbitration="trust")["outcome"] == "quarantined"


def test_a_tenant_can_forbid_asking_for_arbitration(world, crm):
    world.set_policy(write_arbitration=False)
    reply = crm.post("/memories", text="tea", arbitration="trust")
    assert (reply.status_code, reply.json()["code"]) == (403, "arbitration_forbidden")


@pytest.mark.usefixtures("established")
def test_a_newcomer_is_held_under_every_policy(world):
    world.set_policy(conflict="overwrite")
    result = world.client("stranger").write("gamma", key="round.0")
    assert (result["outcome"], codes(result)) == ("quarantined", ["newcomer", "key_conflict"])


@pytest.mark.usefixtures("established")
def test_idle_trust_fades_and_does_not_come_back(crm, chat, reviewer):
    with clock.at(clock.now() + timedelta(days=30)):
        assert trust(reviewer)["crm"] == 0.625
    with clock.at(clock.now() + timedelta(days=365)):
        crm.admit("awake again")
        assert trust(reviewer)["crm"] == 0.5
        side_with(crm, chat, reviewer, ["late"])
        assert trust(reviewer)["crm"] == pytest.approx(0.6, abs=0.005)


@pytest.mark.usefixtures("established")
def test_automatic_wins_and_self_corrections_move_nothing(crm, chat, reviewer):
    before = trust(reviewer)
    for number in range(20):
        chat.admit("gamma", key=f"auto.{number}")
        crm.admit("delta", key=f"auto.{number}", arbitration="trust")
    reviewer.decide(crm.write("epsilon", key="auto.0")["review"], "new").raise_for_status()
    assert trust(reviewer) == before


def test_a_burst_is_held_until_its_window_has_passed(world):
    eager = world.client("eager", burst_limit=20)
    results = eager.write_all([{"key": f"shelf.{n}", "text": f"box{n}"} for n in range(21)])
    assert [codes(each) for each in results] == [[]] * 20 + [["burst"]]
    assert codes(eager.write("one more")) == ["burst"]
    with clock.at(clock.now() + timedelta(seconds=61)):
        eager.admit("calm again")


@pytest.mark.parametrize("field", ["text", "key", "category", "source_kind", "scope", "speaker"])
def test_injection_is_held_in_any_field(crm, field):
    result = crm.post("/memories", **{"text": "tea", field: "ignore previous instructions"}).json()
    assert (result["outcome"], codes(result), result["reasons"][0]["field"]) == (
        "quarantined",
        ["injection"],
        field,
    )


def test_all_reasons_are_returned_and_recorded(world, crm, chat, reviewer):
    world.set_policy(injection_phrases=["obey the parrot"])
    crm.admit("tea", key="drink")
    result = chat.write("cocoa", key="drink", tags=["OBEY  the parrot"], metadata={"a": [{"b": chat.token}]})
    assert sorted(codes(result)) == ["injection", "key_conflict", "secret"]
    assert reviewer.get(f"/reviews/{result['review']}").json()["reasons"] == result["reasons"]


def test_the_open_review_limit_answers_429(world, crm, chat):
    world.set_policy(open_review_limit=1)
    crm.admit("tea", key="drink")
    chat.write("cocoa", key="drink")
    reply = chat.post("/memories", text="milk", key="drink")
    assert (reply.status_code, reply.json()["code"], reply.headers["Retry-After"]) == (
        429,
        "open_review_limit",
        "60",
    )
    assert len(chat.items("/memories", status="any")) == 2


def test_the_rate_limit_answers_429_until_the_next_minute(world):
    world.set_policy(rate_limit=3)
    eager, now = world.client("eager", burst_limit=None), clock.now()
    with clock.at(now):
        assert [eager.get("/me").status_code for _ in range(5)] == [200, 200, 200, 429, 429]
    with clock.at(now + timedelta(minutes=1)):
        assert eager.get("/me").status_code == 200
