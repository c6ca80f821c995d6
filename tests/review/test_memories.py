from datetime import timedelta

import pytest

from governance import clock
from governance.models import Sentence
from governance.queries import events, memories
from review.views import significance
from tests.support.holds import conflict, review_of


def test_the_store_as_of_a_past_moment(crm, chat, reviewer, desk):
    now = clock.now()
    with clock.at(now - timedelta(days=3)):
        uid = conflict(crm, chat)
    reviewer.decide(uid, "new")
    then = desk.get("/memories/", {"as_of": f"{now - timedelta(days=1):%Y-%m-%dT%H:%M}"}).text
    today = desk.get("/memories/").text
    assert ["Oslo" in then, "Lima" in then, "Oslo" in today, "Lima" in today] == [True, False, False, True]


def test_the_chain_shows_replacements_from_both_ends(crm, chat, reviewer, desk):
    uid = conflict(crm, chat)
    reviewer.decide(uid, "new", reason="They moved")
    review = review_of(reviewer, uid)
    for memory in (review["memory"], *review["rivals"]):
        page = desk.get(f"/memories/{memory['id']}/").text
        chain = page.partition('id="chain"')[2]
        assert chain.index("Oslo") < chain.index("Lima")
        assert "They moved" in page


def test_feedback_delete_and_restore_are_events_of_the_user(crm, reviewer, desk):
    uid = crm.admit("The office is in Oslo.")
    for action in ("important", "pin", "delete", "restore"):
        assert desk.post(f"/memories/{uid}/", {"action": action, "reason": "Why"}).status_code == 302
    made = reviewer.get(f"/memories/{uid}/provenance").json()["events"][1:]
    assert [event["type"] for event in made] == ["important", "pinned", "deleted", "restored"]
    assert {(event["actor"], event["reason"]) for event in made} == {(desk.user.username, "Why")}
    refused = desk.post(f"/memories/{uid}/", {"action": "restore", "reason": "Typed"})
    assert (refused.status_code, 'value="Typed"' in refused.text) == (409, True)


def test_a_reviewer_is_told_on_the_page_why_a_rolled_back_memory_stays_deleted(crm, admin, desk):
    since = clock.rfc3339(clock.now())
    uid = crm.admit("The office is in Oslo.")
    admin.post("/sources/crm/rollback", since=since).raise_for_status()
    refused = desk.post(f"/memories/{uid}/", {"action": "restore", "reason": "Typed"})
    assert refused.status_code == 403
    assert "has rolled back" in refused.text
    assert 'value="Typed"' in refused.text


def test_only_admins_are_offered_an_erasure_and_its_page_survives_one(crm, chat, admin, console):
    uid = conflict(crm, chat, old="Ada Byron lives in Oslo.", new="Ada Byron lives in Lima.")
    page = f"/memories/{review_of(admin, uid)['memory']['id']}/"
    boss = console("admin")
    assert ["/erasures/preview/" in each.get(page).text for each in (boss, console())] == [True, False]
    admin.post("/erasures", subject="Ada Byron", scope="city", reason="Asked").raise_for_status()
    for address in (page, f"/reviews/{uid}/", "/queue/?status=withdrawn", "/memories/?status=any"):
        response = boss.get(address)
        assert (response.status_code, "Byron" in response.text) == (200, False)


def test_the_curve_replays_votes_and_pins(crm, desk):
    now = clock.now()
    born, voted, pinned = (now - timedelta(days=days) for days in (60, 30, 10))
    with clock.at(born):
        uid = crm.admit("The office is in Oslo.", importance=0.8)
    for moment, action in ((voted, "unimportant"), (pinned, "pin")):
        with clock.at(moment):
            crm.post(f"/memories/{uid}/feedback", action=action).raise_for_status()
    changes = events.provenance(uid, actor=desk.actor)[1][1:]
    points = significance.curve(memories.find(uid, actor=desk.actor), changes, 30, now)
    at_the_vote = [score for moment, score in points if moment == voted]
    assert (points[0][1], at_the_vote[0], at_the_vote[-1], points[-1][1]) == pytest.approx(
        (0.8, 0.4, 0.325, 0.65)
    )


def test_a_long_document_opens_at_the_quote_and_a_damaged_one_fails_its_receipt(world, crm, desk):
    document = crm.post("/documents", text="Größe zählt.\n" * 450 + "Ada lives in Oslo.").json()["id"]
    uid = crm.admit("Ada lives in Oslo.", evidence="Ada lives in Oslo.", document=document)
    page = desk.get(f"/documents/{document}/", {"memory": uid}).text
    assert '<mark class="quote">Ada lives in Oslo.</mark>' in page
    assert "Sentences 401–451 of 451" in page
    assert "Receipt verifies" in desk.get(f"/memories/{uid}/").text
    cited = Sentence.objects.filter(tenant=world.tenant, position=450)
    intact = cited.get().sealed
    cited.update(sealed=bytes(64))
    page = desk.get(f"/memories/{uid}/").text
    cited.update(sealed=intact)  # other tests verify the whole installation
    assert "Receipt fails" in page
