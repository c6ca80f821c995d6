"""Pages tell the truth about the past, and about what a decision did."""

from datetime import UTC, datetime, timedelta

from playwright.sync_api import expect

from governance import clock
from governance.actions import maintenance
from tests.browser.test_reviewing import LIMA, OSLO, press
from tests.support.holds import conflict, hold, review_of


def test_the_store_as_of_a_day_and_of_an_hour_that_repeats(crm, chat, reviewer, signed_in):
    with clock.at(datetime(2025, 10, 26, 12, tzinfo=UTC)):
        uid = conflict(crm, chat)
    reviewer.decide(uid, "new")
    page = signed_in(timezone_id="Europe/Oslo")
    page.goto("/memories/")
    page.get_by_label("As of").fill("2025-10-26")
    expect(page.locator(".queue-link")).to_have_text([OSLO])
    page.get_by_label("Time of day").fill("02:30")
    expect(page.get_by_text("as it stood on 26 Oct 2025, 02:30")).to_be_visible()
    expect(page.locator(".queue-link")).to_have_count(0)
    page.get_by_label("Time of day").fill("")
    page.get_by_label("Search").fill("office")
    page.wait_for_url("**v=**")
    page.reload()
    expect(page.locator(".queue-link")).to_have_text([OSLO])


def test_votes_rewrites_and_expiry(world, crm, chat, reviewer, signed_in):
    first, second, page = conflict(crm, chat, "a"), conflict(crm, chat, "b"), signed_in()
    page.goto(f"/reviews/{first}/")
    press(page, "n", second)
    voted = review_of(reviewer, first)["memory"]["id"]
    crm.post(f"/memories/{voted}/feedback", action="important", scope="a").raise_for_status()
    press(page, "u", first)
    assert reviewer.live("a") == [OSLO]

    page.keyboard.press("e")
    page.get_by_label("Text to keep").fill("The office is in Bern.")
    press(page, "Control+Enter", second)
    page.goto(f"/reviews/{hold(chat, 'The office is in Rome.', key='a', scope='a')}/")
    press(page, "o", second)
    expect(page.locator(".last-text")).to_have_text("The office is in Bern.")
    trust = {each["name"]: each["trust"] for each in reviewer.items("/sources")}
    assert (trust[page.user.username], trust["chat"]) == (0.5, 0.4)

    with clock.at(clock.now() - timedelta(hours=1)):
        lapsed = conflict(crm, chat, "c", ttl_seconds=60)
    maintenance.record_expiries(actor=world.operator)
    page.goto(f"/reviews/{lapsed}/")
    expect(page.get_by_text("The write was deleted, expired or erased")).to_be_visible()
    expect(page.locator(".side-text")).to_have_text([OSLO, LIMA])
