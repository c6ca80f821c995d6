import pytest

from governance.models import TRIPWIRES
from governance.rules import learning
from governance.rules.learning import Decided, ErrorRate, Hold


def decided(count, choice, against="own", **labels):
    hold = Hold("chat", frozenset({"contradiction"}), against, labels, False)
    return [Decided(hold, choice) for _ in range(count)]


def suggested(decisions):
    return [(each.label, each.value, each.choice) for each in learning.worth_suggesting(decisions)]


def test_a_source_that_is_decided_two_ways_gets_a_rule_for_each_label():
    history = decided(20, "new", category="home", kind="said") + decided(20, "both", category="trips")
    assert suggested(history) == [("category", "home", "new"), ("category", "trips", "both")]


def test_a_small_category_that_disagrees_is_not_swallowed():
    rest = decided(50, "new", category="home") + decided(50, "new", category="work")
    assert suggested(rest + decided(1, "both", category="health")) == [("", "", "new")]
    assert {value for _, value, _ in suggested(rest + decided(3, "both", category="health"))} == {
        "home",
        "work",
    }


def test_disagreement_and_rewrites_suggest_nothing():
    assert suggested(decided(20, "new") + decided(2, "old")) == suggested(decided(30, "edit")) == []


@pytest.mark.parametrize(
    "code", [*TRIPWIRES, "missing_scope", "previously_erased", "not_judged", "unheard_of"]
)
def test_a_reason_for_people_spoils_any_hold(code):
    assert learning.reasons_of(["contradiction", code]) is None


@pytest.mark.parametrize(
    ("checked", "wrong", "bounds"), [(10, 0, (0, 0.2775)), (100, 10, (0.0552, 0.1744)), (0, 0, (0, 1))]
)
def test_the_interval_is_wilsons(checked, wrong, bounds):
    rate = ErrorRate(checked, wrong)
    assert (rate.low, rate.high) == pytest.approx(bounds, abs=1e-4)


def test_scattered_slips_stop_no_rule():
    slip = [True, False, False, False]
    assert not learning.must_stop(slip * 4)
    assert learning.must_stop(slip * 5)
    assert not learning.is_watched([False] * 10 + [True])
