"""A trial's prediction is held against a second tenant that really has the other policy."""

import random
from collections import Counter

import pytest

from governance.actions import change
from governance.actions.policy_trial import report
from governance.judges.base import Answer
from governance.models import Event
from governance.storage import read_log

DRINKS = ("tea", "coffee", "cocoa", "milk")
HOMES = ("Lives in Austin", "Moved to Denver last month")
POLICIES = [
    {},
    {"conflict": "overwrite"},
    {"conflict": "keep_both"},
    {"conflict": "trust", "trust_gap": 0.1},
    {"preset": "high-volume"},
    {"contradictions": "own"},
    {"require_evidence": "quote"},
    {"unsupported": "refuse"},
    {"unsupported": "mark"},
    {"personal_data": "refuse", "injection_phrases": ["purple monkey"]},
    {"burst_limit": 9, "burst_window_seconds": 3600},
    {"open_review_limit": 3},
]


def traffic(seed):
    """No two are the same text, since a repeat leaves no record."""
    pick, writes = random.Random(seed), []
    for n in range(10):
        scope = {"scope": f"u{pick.randrange(2)}"}
        said = f"Order {n}00 has shipped."
        writes += [
            {"text": f"{pick.choice(DRINKS)} blend {n}", "key": pick.choice(("drink", "bar/drink")), **scope},
            {"text": f"Noor Sato has {n + 2} cats.", **scope},
            pick.choice(
                [
                    {"text": said, "evidence": said, "scope": f"o{n}"},
                    {"text": f"Order {n}00 has shipped by air.", "evidence": said, "scope": f"o{n}"},
                    {"text": "Card 4111 1111 1111 1111", "scope": f"o{n}"},
                    {"text": "Likes the purple monkey", "scope": f"o{n}"},
                ]
            ),
        ]
    homes = [("crm", {"text": each, "scope": "home"}) for each in HOMES]
    return [(pick.choice(("crm", "chat")), each) for each in writes] + homes


def live(world, writes, **policy):
    """Two decisions first, so that trust differs. Then the writes, under the policy."""
    world.set_policy(unsupported="review")
    agents = {name: world.client(name, burst_limit=None) for name in ("crm", "chat")}
    desk = world.client("desk", "reviewer")
    for key in ("a", "b"):
        agents["crm"].admit("one", key=key, scope="start")
        desk.decide(agents["chat"].write("two", key=key, scope="start")["review"], "old").raise_for_status()
    world.set_policy(**policy)
    results = []
    for name in agents:  # each source in turn, as one batch
        results += agents[name].write_all([each for source, each in writes if source == name])
    return results


def trial(client, settings, **more):
    return client.post("/policy/trial", settings=settings, **more).raise_for_status().json()


def test_it_predicts_what_the_other_policy_does(world, new_world, admin, judge, monkeypatch):
    monkeypatch.setattr(report, "EXAMPLES", 100)
    judge.opposes(*HOMES)
    writes = traffic(seed=3)
    recorded = live(world, writes)
    for policy in POLICIES:
        really = [each["outcome"] for each in live(new_world(), writes, **policy)]
        found = trial(admin, policy, limit=len(writes))
        instead = {e["memory"]: each["would_be"] for each in found["changes"] for e in each["examples"]}
        predicted = [instead.get(each["memory"]["id"], each["outcome"]) for each in recorded]
        assert (policy, predicted) == (policy, really)
        assert found["would_be"] == Counter(really)
        assert found["cut_short"]
        assert bool(instead) == bool(policy), f"{policy} changes nothing, and so proves nothing"


def test_the_same_policy_changes_nothing_whatever_people_did(world, crm, chat, reviewer, admin):
    first = crm.admit("tea", key="drink")
    crm.admit("green tea", key="drink", supersedes=[first])
    token = crm.post("/reservations", key="drink").json()["token"]
    crm.admit("black tea", key="drink", reservation=token)
    reviewer.decide(chat.write("coffee", key="drink")["review"], "old").raise_for_status()
    again = chat.write("coffee", key="drink")["review"]
    reviewer.decide(again, "edit", text="decaf").raise_for_status()
    reviewer.post(f"/reviews/{again}/undo").raise_for_status()
    reviewer.decide(again, "neither").raise_for_status()
    milk = chat.admit("milk", key="drink")
    assert crm.write("cocoa", key="drink", arbitration="trust")["outcome"] == "quarantined"
    chat.post(f"/memories/{milk}/delete").raise_for_status()
    said = "Noor Sato lives in Oslo."
    crm.admit(said, evidence=said, document=crm.post("/documents", text=said).json()["id"])
    crm.admit("juice", key="drink")
    found = trial(admin, {})
    assert (found["tried"], found["changes"], found["unknown"]) == (9, [], [])


def test_an_earlier_policy_is_not_taken_for_the_writers_wish(world, crm, admin):
    world.set_policy(own_updates="supersede")
    crm.admit("tea", key="drink")
    crm.admit("coffee", key="drink")
    world.set_policy(own_updates="hold")
    assert trial(admin, {})["would_be"] == {"admitted": 1, "quarantined": 1}


def test_overrides_and_what_people_rejected(held, reviewer, admin):
    reviewer.decide(held["review"], "old").raise_for_status()
    for layer, count in (({"source": "chat"}, 1), ({"source": "crm"}, 0), ({"prefix": "dr"}, 1)):
        changes = trial(admin, {"conflict": "overwrite"}, **layer)["changes"]
        assert [(each["would_be"], each["rejected"]) for each in changes] == [("admitted", 1)] * count


def test_a_models_recorded_word_is_used_and_its_silence_is_named(world, crm, admin, judge):
    claim = {"evidence": "I always switch my apps to the dark theme.", "scope": "u1"}
    judge.answer = Answer.SUPPORTED
    crm.admit("Prefers dark mode", **claim)
    world.set_policy(model_support="off")
    assert crm.write("Dislikes bright screens", **claim)["outcome"] == "refused"
    world.set_policy(unsupported="review")
    crm.write("Enjoys dim colours", **claim)
    admin.post("/erasures", memory=crm.admit("Has a quokka", scope="u2")).raise_for_status()
    asked, found = len(judge.claims), trial(admin, {"model_support": "review"})
    assert found["changes"][0]["examples"][0]["reasons"] == ["model_paraphrase"]
    unknown = {each["code"]: each["count"] for each in found["unknown"]}
    assert (unknown, len(judge.claims)) == ({"refused_text": 1, "model_not_asked": 1, "erased": 1}, asked)


def test_it_takes_no_lock_saves_nothing_and_records_what_it_shows(world, held, admin, reviewer, monkeypatch):
    events = Event.objects.filter(tenant=world.tenant).count()
    with monkeypatch.context() as patched:
        patched.setattr(change, "Change", None)
        assert trial(admin, {"conflict": "overwrite"})["tried"] == 2
    assert Event.objects.filter(tenant=world.tenant).count() == events
    assert world.operator.policy.settings.conflict == "manual"
    read_log.flush()
    assert [each["memories"] for each in admin.items("/reads", actor="ops")] == [[held["memory"]["id"]]]
    assert reviewer.post("/policy/trial", settings={}).status_code == 403


@pytest.mark.parametrize(
    "body", [{"settings": {"conflict": "x"}}, {"settings": {"colour": 1}}, {"limit": 2001}]
)
def test_bad_input_is_named(admin, body):
    assert admin.post("/policy/trial", **{"settings": {}} | body).status_code == 422
    assert trial(admin, {})["tried"] == 0
