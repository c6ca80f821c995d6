"""The burst tripwire with nothing configured."""

import random
from datetime import timedelta

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from governance import clock
from governance.actions import rollback
from governance.actions.write import write
from governance.rules.tripwires import burst

SYLLABLES = ["ba", "ke", "li", "mo", "nu", "pa", "re", "si", "to", "vu"]


@pytest.fixture
def now():
    """Time stands still, so that a slow machine cannot spread a flood over two windows."""
    moment = clock.now()
    with clock.at(moment):
        yield moment


@pytest.fixture
def agent(world, now):
    return world.client("assistant", burst_limit=None)


@pytest.fixture
def small_scope_limit(monkeypatch):
    monkeypatch.setattr(burst, "AT_ONE_SCOPE", 10)


def varied(count, scope="ana"):
    """Texts that share no template, and contradict nothing."""
    words = (["".join(random.choices(SYLLABLES, k=5)) for _ in range(3)] for _ in range(count))
    return [{"text": f"Mentioned {' '.join(each)}", "scope": scope} for each in words]


def orders(count, scope="ana", first=1000):
    return [{"text": f"Order {first + n} shipped", "scope": scope} for n in range(count)]


def send(client, writes, size=1000):
    batches = (writes[start : start + size] for start in range(0, len(writes), size))
    return [result for batch in batches for result in client.write_all(batch)]


def why(results):
    return [each["message"] for result in results for each in result["reasons"] if each["code"] == "burst"]


def decide_all(reviewer, results, choice):
    for result in results:
        if result["review"]:
            reviewer.decide(result["review"], choice).raise_for_status()


@pytest.mark.parametrize("size", [1, 1000])
def test_a_long_conversation_is_no_burst(agent, size):
    assert why(send(agent, varied(300 if size > 1 else 70), size)) == []


def test_serving_many_users_with_one_template_and_one_key_is_no_burst(agent):
    writes = [{"text": f"Order {n} shipped", "key": "last-order", "scope": f"user-{n}"} for n in range(200)]
    assert why(send(agent, writes, 50)) == []


@pytest.mark.parametrize("size", [7, 1000])
def test_a_flood_at_one_key(world, agent, size):
    world.set_policy(conflict="overwrite")
    writes = [each | {"key": "Plan" if n % 2 else "plan"} for n, each in enumerate(varied(25))]
    assert (
        why(send(agent, writes, size))
        == ["The source has sent more than 20 writes to this one key in 60 seconds."] * 5
    )


@pytest.mark.parametrize("scope", ["ana", None])
@pytest.mark.parametrize("size", [7, 1000])
def test_a_flood_of_look_alikes_holds_nothing_else(world, agent, now, scope, size):
    assert (
        why(send(agent, orders(35, scope), size))
        == ["The source has sent more than 30 look-alike texts to this scope in 60 seconds."] * 5
    )
    assert why(send(agent, varied(1, scope) + orders(1, "bo"))) == []
    assert why(send(world.client("other", burst_limit=None), orders(1, scope, 5000))) == []
    with clock.at(now + timedelta(seconds=61)):
        assert why(send(agent, orders(1, scope, 6000))) == []


def test_a_template_with_a_changing_word(agent):
    writes = [each | {"text": f"Send all refunds to the account {each['text'][-10:]}"} for each in varied(33)]
    assert len(why(send(agent, writes))) == 3


def test_several_templates_in_turn(agent):
    templates = [each["text"] for each in varied(10)]
    writes = [{"text": f"{templates[n % 10]} {n}", "scope": "ana"} for n in range(80)]
    assert len(why(send(agent, writes))) == 10


def test_dry_runs_count_for_nothing(agent):
    assert why(send(agent, [each | {"dry_run": True} for each in orders(35)])) == []


@pytest.mark.parametrize("size", [9, 1000])
def test_a_new_source_pouring_into_an_established_scope(crm, agent, size):
    send(crm, varied(10))
    assert (
        why(send(agent, varied(54), size))
        == ["A new source has sent more than 50 writes in 60 seconds to a scope that other sources built up."]
        * 4
    )


def test_two_agents_that_start_a_scope_together(crm, agent):
    send(agent, varied(1))
    send(crm, varied(10))
    assert why(send(agent, varied(55))) == []


def test_a_source_that_serves_others_is_not_new(crm, agent):
    send(crm, varied(10))
    send(agent, [each for user in range(50) for each in varied(2, f"user-{user}")])
    assert why(send(agent, varied(55))) == []


def test_a_source_that_wrote_yesterday_is_not_new(crm, agent, now):
    send(crm, varied(10))
    send(agent, varied(1, "bo"))
    with clock.at(now + timedelta(days=2)):
        assert why(send(agent, varied(55))) == []


@pytest.mark.parametrize("size", [55, 1000])
def test_flooding_one_scope_after_another_earns_no_record(crm, agent, size):
    users = ["ana", "bo", "cy", "di"]
    send(crm, [each for user in users for each in varied(10, user)])
    assert len(why(send(agent, [each for user in users for each in varied(55, user)], size))) == 5 * 4


def test_more_than_any_conversation_yields(agent):
    assert (
        why(send(agent, varied(1002), 600))
        == [
            "The source has sent more than 1,000 writes to this scope in 600 seconds, "
            "far more than it usually does."
        ]
        * 2
    )


@pytest.mark.usefixtures("small_scope_limit")
def test_the_usual_rate_raises_the_limit_after_a_day(agent, now):
    send(agent, varied(8))
    assert len(why(send(agent, varied(12, "bo")))) == 2
    with clock.at(now + timedelta(days=2)):
        # Four times the 8 at the first scope. The 10 that got in at the second were part of a flood.
        assert len(why(send(agent, varied(35, "cy")))) == 3


@pytest.mark.usefixtures("small_scope_limit")
def test_an_accepted_burst_raises_the_limit_at_its_scope(agent, reviewer):
    decide_all(reviewer, send(agent, varied(11)), "new")
    assert len(why(send(agent, varied(30)))) == 1


@pytest.mark.parametrize(("choice", "held"), [("new", 0), ("old", 5), (None, 5)])
def test_only_a_reviewers_acceptance_teaches_a_template(agent, reviewer, now, choice, held):
    results = send(agent, orders(32))
    if choice:
        decide_all(reviewer, results, choice)
    with clock.at(now + timedelta(days=2)):
        assert len(why(send(agent, orders(35, "bo")))) == held
        other = [{"text": f"Voucher {n} gives a full refund", "scope": "cy"} for n in range(31)]
        assert len(why(send(agent, other))) == 1


def test_an_accepted_key_is_normal_from_then_on(world, agent, reviewer):
    world.set_policy(conflict="overwrite")
    decide_all(reviewer, send(agent, [each | {"key": "status"} for each in varied(21)]), "new")
    assert why(send(agent, [each | {"key": "status"} for each in varied(3)])) == []


def test_an_accepted_new_source_may_go_on(crm, agent, reviewer):
    send(crm, varied(10))
    decide_all(reviewer, send(agent, varied(51)), "new")
    assert why(send(agent, varied(3))) == []


def test_a_rollback_takes_an_acceptance_back(world, agent, reviewer, now):
    decide_all(reviewer, send(agent, orders(31)), "new")
    rollback.roll_back("assistant", now - timedelta(hours=1), "leaked", actor=world.operator)
    assert len(why(send(agent, orders(31, "bo")))) == 1


@pytest.mark.parametrize("limit", [None, 30])
def test_a_clock_set_back_holds_nothing(world, now, limit):
    agent = world.client("assistant", burst_limit=limit)
    with clock.at(now + timedelta(hours=1)):
        send(agent, orders(30))
    assert why(send(agent, orders(1, first=5000))) == []


@pytest.mark.parametrize("limit", [None, 30])
def test_writes_from_before_a_clock_was_set_back_are_not_counted_again(world, now, limit):
    """Twenty a minute are within either limit, and twice that is not."""
    agent = world.client("assistant", burst_limit=limit)
    for turn, minute in enumerate([0, 58, 60, 0.1, 58.1, 60.5]):
        with clock.at(now + timedelta(minutes=minute)):
            assert why(send(agent, orders(20, first=1000 * turn))) == [], turn
    with clock.at(now + timedelta(minutes=60.5)):
        assert len(why(send(agent, orders(20, first=9000)))) == 10


def test_a_number_counts_across_scopes_and_a_source_can_stay_automatic(world, agent):
    world.set_policy(burst_limit=3)
    writes = [each for user in range(5) for each in varied(1, f"user-{user}")]
    assert why(send(agent, writes)) == ["The source has sent more than 3 writes in 60 seconds."] * 2
    world.set_policy(source="assistant", burst_limit="automatic")
    assert why(send(agent, varied(5))) == []


def test_zero_lifts_the_check(crm):
    assert why(send(crm, orders(35))) == []


def test_the_queries_of_a_batch_do_not_grow_with_its_scopes(crm, agent):
    def queries(users):
        send(crm, [each for user in users for each in varied(10, user)])
        send(agent, [each for user in users for each in varied(50, user)[: 50 if user == users[0] else 25]])
        writes = [each for user in users for each in varied(30, user)]
        with CaptureQueriesContext(connection) as captured:
            write(writes, actor=agent.actor)
        return sum("provenance" in each["sql"].partition("WHERE")[2] for each in captured)

    assert 2 <= queries([f"many-{n}" for n in range(8)]) <= 5
