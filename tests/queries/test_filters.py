"""Filters on sealed labels and days."""

import json
from datetime import date, timedelta

import pytest

from governance import clock
from governance.models import Memory
from governance.queries import filters, scopes
from governance.storage.terms import Terms
from tests.queries.walking import walk

TODAY = clock.now().date()
STORED = {
    "leak": {"tags": ["Gear", "urgent"], "category": "Kit", "metadata": {"trip": "oslo", "n": 2}},
    "pitch": {"tags": ["booking"], "metadata": {"trip": "rome", "n": "2"}, "date": "2024-02-29"},
    "pole": {"tags": ["gear"], "metadata": {"n": True, "at": {"x": 1, "y": [2.0]}}, "date": "2024-03-01"},
}
CASES = [
    ({"tags": ["gear"]}, {"leak", "pole"}),
    ({"tags": ["GEAR", "urgent"]}, {"leak"}),
    ({"tags": ["kit"]}, set()),
    ({"category": "kit"}, {"leak"}),
    ({"metadata": {"trip": "rome"}}, {"pitch"}),
    ({"metadata": {"trip": "Rome"}}, set()),
    ({"metadata": {"n": 2.0}}, {"leak"}),
    ({"metadata": {"n": 1}}, set()),
    ({"metadata": {"at": {"y": [2], "x": 1}}}, {"pole"}),
    ({"metadata": {"trip": "oslo", "n": "2"}}, set()),
    ({"date_to": "2024-02-29"}, {"pitch"}),
    ({"date_from": "2024-03-01"}, {"pole", "leak"}),
    ({"date_from": str(TODAY - timedelta(1)), "date_to": str(TODAY + timedelta(1))}, {"leak"}),
    ({"date_to": "2024-12-31", "tags": ["gear"]}, {"pole"}),
    ({"date_from": "2024-03-02", "tags": ["gear"]}, {"leak"}),
]


@pytest.fixture(params=[filters.FEW, 0], ids=["few match", "many match"])
def stored(request, crm, chat, monkeypatch):
    monkeypatch.setattr(filters, "FEW", request.param)
    for name, fields in STORED.items():
        crm.write(f"A note on the tent {name}.", key=name, scope="b", **fields)
        chat.write(f"My tent {name}.", key=name, scope="a", audience="private", **fields)
    return {
        crm.write(f"A note on the tent {name}.", key=name, scope="a", **fields)["memory"]["id"]: name
        for name, fields in STORED.items()
    }


def test_which_memories_pass(crm, stored):
    actor = crm.actor
    for given, expected in CASES:
        ids = filters.passing(filters.Filter(**given), actor, "a")
        assert {stored[row.uid] for row in Memory.objects.filter(id__in=ids)} == expected, given
    assert filters.passing(filters.Filter(tags=[], metadata={}), actor, "a") is None


def test_a_period_has_one_term_for_each_of_its_days_and_none_for_others(world):
    terms, first, last = Terms(world.tenant.id), date(2019, 11, 30), date(2026, 1, 2)
    period = set(terms.days(first, last))
    for day in (first + timedelta(n) for n in range(-40, 2300)):
        assert len(period.intersection(terms.on_day(day))) == (first <= day <= last)
    assert len(terms.days(date.min, date.max)) < 300


def in_a_url(given):
    return given | {"metadata": json.dumps(given["metadata"])} if "metadata" in given else given


@pytest.mark.parametrize("more", [{}, {"q": "tent"}, {"status": "any"}])
def test_lists_are_filtered_before_they_are_cut(crm, stored, more):
    for given, expected in CASES:
        assert {stored[uid] for uid in walk(crm, scope="a", **in_a_url(given), **more)} == expected, given


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        ({"metadata": "trip=rome"}, "metadata"),
        ({"metadata": "[1]"}, "metadata"),
        ({"metadata": '{"a": NaN}'}, "metadata"),
        ({"date_from": "20"}, "date_from: must be a date"),
        ({"date_from": "2025-01-02", "date_to": "2025-01-01"}, "is after date_to"),
        ({"tags": ["a", " "]}, "is blank"),
    ],
)
def test_a_bad_filter_is_named(crm, given, cause):
    answer = crm.get("/memories", **given)
    assert answer.status_code == 422
    assert cause in answer.json()["detail"]


def test_scopes_are_those_with_an_active_memory_that_the_token_may_read(
    crm, chat, admin, new_world, monkeypatch
):
    for scope in ("eu/ann", "eu/bo", "eu/cy", "us/di", None):
        chat.admit("Keeps a diary.", scope=scope or "eu/ann", audience="private", key=str(scope))
        crm.admit("Drinks tea.", scope=scope, key="drink") if scope else chat.write("Opens at nine.")
    chat.admit("Drinks milk.", scope="eu/hidden", audience="private")
    crm.post(f"/memories/{crm.admit('Drinks rum.', scope='eu/gone')}/delete", scope="eu/gone")
    new_world().client("crm").admit("Drinks tea.", scope="eu/other")

    assert crm.items("/scopes") == ["eu/ann", "eu/bo", "eu/cy", "us/di"]
    assert admin.items("/scopes", prefix="eu/") == ["eu/ann", "eu/bo", "eu/cy", "eu/hidden"]
    assert sorted(walk(crm, "/scopes", prefix="eu/")) == ["eu/ann", "eu/bo", "eu/cy"]
    monkeypatch.setattr(scopes, "SCANNED", 2)
    monkeypatch.setattr(scopes, "_AT_ONCE", 2)
    assert sorted(walk(crm, "/scopes", prefix="eu/", limit=9)) == ["eu/ann", "eu/bo", "eu/cy"]
