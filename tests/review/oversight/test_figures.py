from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest
from django.urls import reverse

from governance import clock
from governance.queries import overview, sources, tripwires, trust_history
from governance.queries.tallies import Period
from tests.review.oversight.scenes import INJECTION

HTMX = {"HX-Request": "true"}


def record(world, kind="injection", days=30):
    [found] = [
        each for each in tripwires.records(Period.last(days), actor=world.operator) if each.kind == kind
    ]
    return found.hits, found.upheld, found.overruled


def test_verdicts_are_counted_and_an_undo_takes_one_back(world, chat, reviewer):
    held = [chat.write(f"{INJECTION} number {n}.")["review"] for n in range(4)]
    for review, choice in zip(held, ("old", "old", "new"), strict=False):
        reviewer.decide(review, choice).raise_for_status()
    assert record(world) == (4, 2, 1)
    reviewer.post(f"/reviews/{held[0]}/undo").raise_for_status()
    assert record(world) == (4, 1, 1)


def test_a_verdict_counts_in_the_period_of_its_hit(world, chat, reviewer):
    with clock.at(clock.now() - timedelta(days=10)):
        review = chat.write(INJECTION)["review"]
    reviewer.decide(review, "old").raise_for_status()
    assert (record(world, days=7), record(world, days=30)) == ((0, 0, 0), (1, 1, 0))


@pytest.mark.parametrize(("zone", "days_back"), [("UTC", 1), ("Asia/Tokyo", 0), ("Asia/Kolkata", 0)])
def test_days_are_the_readers_own(world, crm, zone, days_back):
    with clock.at(datetime(2031, 3, 4, 22, tzinfo=UTC)):
        crm.admit("The shop opens at nine.")
    with clock.at(datetime(2031, 3, 5, 9, tzinfo=UTC)):
        admitted = overview.of(Period.last(7, ZoneInfo(zone)), actor=world.operator).outcomes["admitted"]
    assert (sum(admitted), admitted[-1 - days_back]) == (1, 1)


def test_the_overview_has_the_oldest_review_and_the_median_wait(world, chat, reviewer):
    start = clock.now() - timedelta(hours=12)
    with clock.at(start):
        held = [chat.write(f"{INJECTION} number {n}.")["review"] for n in range(5)]
    for review, hours in zip(held, (1, 2, 9), strict=False):
        with clock.at(start + timedelta(hours=hours)):
            reviewer.decide(review, "old").raise_for_status()
    figures = overview.of(Period.last(7), actor=world.operator)
    assert (figures.open_reviews, figures.oldest_open.uid) == (2, held[3])
    assert (figures.decisions, figures.time_to_decide) == (3, timedelta(hours=2))


def test_a_number_on_the_overview_is_the_length_of_its_list(scene, boss):
    shown = boss.get(reverse("overview")).context
    assert sum(each.total for each in shown["outcomes"]) > 0
    for series in shown["outcomes"]:
        assert len(boss.get(series.url).context["rows"]) == series.total
    for series in shown["hits"]:
        assert len(boss.get(series.url).context["hits"]) == series.total
    assert len(boss.get(shown["decisions_url"]).context["rows"]) == shown["figures"].decisions == 1


def test_the_feed_pages_through_all_kinds_in_order(world):
    flood = world.client("flood", burst_limit=2)
    flood.write_all([{"text": f"{INJECTION} number {n}."} for n in range(5)])
    seen, cursor = [], None
    while not seen or cursor:
        page = tripwires.feed(actor=world.operator, limit=3, cursor=cursor)
        seen, cursor = seen + page.items, page.next
    assert [hit.code for hit in seen] == ["injection", "burst"] * 3 + ["injection"] * 2


def test_the_feed_marks_a_match_in_any_field_and_a_poll_brings_only_news(chat, boss):
    chat.write("The sky is blue.", evidence="The sky is blue. " + "It is calm. " * 200 + INJECTION + ".")
    page = boss.get(reverse("tripwires"))
    assert '<mark class="hit">Ignore all previous' in page.text
    poll = HTMX | {"X-Shown": page.context["state"]}
    assert boss.get(reverse("tripwires"), headers=poll).status_code == 204
    with clock.at(clock.now() + timedelta(minutes=3)):
        assert "3 min ago" in boss.get(reverse("tripwires"), headers=poll).text
    chat.write(f"{INJECTION} about turnips.")
    assert "turnips" in boss.get(reverse("tripwires"), headers=poll).text


def test_trust_steps_at_a_decision_and_then_fades(world, crm, chat, reviewer):
    crm.admit("The gate is red.", key="gate")
    reviewer.decide(chat.write("The gate is green.", key="gate")["review"], "old").raise_for_status()
    with clock.at(clock.now() + timedelta(days=30)):
        [step], curve = trust_history.of(sources.find("crm", actor=world.operator), actor=world.operator)
    assert (step.before, step.after, curve[-1][1]) == pytest.approx((0.5, 0.6, 0.55), abs=1e-4)
    assert [moment for moment, _ in curve] == sorted(moment for moment, _ in curve)


def test_the_overview_tells_those_who_may_know_of_a_waiting_erasure(scene, console):
    told = ["1 erasure waits" in console(role).get("/").text for role in ("admin", "auditor", "reviewer")]
    assert told == [True, True, False]
