"""Nothing typed is lost, and nothing of it outlasts a sign-out."""

from playwright.sync_api import expect

from governance.actions import users
from tests.browser.test_reviewing import press, showing
from tests.support.holds import conflict, review_of
from tests.support.world import PASSWORD

REASON, TEXT = "I phoned them", "The office is in Bern."


def type_both(page):
    page.get_by_label("Reason").fill(REASON)
    page.get_by_role("button", name="Rewrite").click()
    page.get_by_label("Text to keep").fill(TEXT)
    page.keyboard.press("Escape")


def has_both(page):
    expect(page.get_by_label("Reason", exact=True)).to_have_value(REASON)
    expect(page.get_by_label("Text to keep")).to_have_value(TEXT)


def stored(page):
    return page.evaluate("JSON.stringify([{...localStorage}, {...sessionStorage}, document.cookie])")


def sign_in(page, user):
    page.get_by_label("Username").fill(user.username)
    page.get_by_label("Password").fill(PASSWORD)
    page.keyboard.press("Enter")


def test_a_draft_outlasts_links_a_reload_and_a_colleagues_decision(crm, chat, reviewer, signed_in, server):
    first, second, page = conflict(crm, chat, "a"), conflict(crm, chat, "b"), signed_in()
    page.goto(f"/reviews/{first}/")
    type_both(page)
    page.get_by_role("link", name="Provenance").first.click()
    page.get_by_label("Reason").fill("For the memory")
    page.go_back()
    has_both(page)
    press(page, "j", second)
    expect(page.get_by_label("Reason")).to_have_value("")
    press(page, "k", first)
    has_both(page)
    page.reload()
    has_both(page)

    reviewer.decide(first, "old")
    page.get_by_role("link", name="Look again").click()
    expect(page.get_by_label("Your reason")).to_have_value(REASON)
    expect(page.get_by_label("Your text")).to_have_value(TEXT)
    assert server.files_holding("phoned") == []

    asked = []
    page.once("dialog", lambda dialog: (asked.append(dialog.message), dialog.dismiss()))
    page.keyboard.press("u")
    assert asked == ["desk made this decision: kept the old. Undo it?"]
    assert review_of(reviewer, first)["status"] == "decided"
    page.once("dialog", lambda dialog: dialog.accept())
    page.keyboard.press("u")
    has_both(page)

    page.keyboard.press("e")
    press(page, "Control+Enter", second)
    expect(page.locator(".last-text")).to_have_text(TEXT)
    assert "phoned" not in stored(page)
    page.reload()
    showing(page, second)
    assert review_of(reviewer, second)["status"] == "open"

    page.goto(f"/memories/{review_of(reviewer, second)['rivals'][0]['id']}/")
    page.get_by_label("Reason").fill("Worth more")
    page.reload()
    expect(page.get_by_label("Reason")).to_have_value("Worth more")
    page.get_by_role("button", name="Important", exact=True).click()
    expect(page.get_by_text("Marked as important")).to_be_visible()
    page.reload()
    expect(page.get_by_label("Reason")).to_have_value("")
    assert [event["type"] for event in reviewer.items("/events")].count("important") == 1


def test_a_draft_and_its_tenant_outlast_an_expiry_but_no_sign_out(new_world, new_page):
    first, second = sorted((new_world(), new_world()), key=lambda world: world.name)
    user, page = first.user("reviewer", PASSWORD), new_page()
    users.grant(user.username, "reviewer", actor=second.operator)
    memory = first.client("crm").admit("The first tenant holds a memory too.")
    uid = conflict(second.client("crm"), second.client("chat"))
    page.goto(f"/reviews/{uid}/")
    sign_in(page, user)
    type_both(page)

    page.context.clear_cookies(name="sessionid")
    page.keyboard.press("n")
    with page.context.expect_page() as opened:
        page.get_by_role("link", name="Sign in again").click()
    other_tab = opened.value
    sign_in(other_tab, user)
    expect(other_tab.locator("body")).to_have_attribute("data-tenant", second.name)
    page.context.clear_cookies(name="sessionid")
    page.reload()
    sign_in(page, user)
    has_both(page)

    other_tab.goto(f"/memories/{memory}/")
    expect(other_tab.get_by_text(f"You are now in the tenant {first.name}")).to_be_visible()
    assert "phoned" in stored(page)
    other_tab.locator(".user-menu summary").click()
    other_tab.get_by_role("button", name="Sign out").click()
    expect(other_tab.get_by_label("Username")).to_be_visible()
    assert "phoned" not in stored(page) + stored(other_tab)
    assert "Bern" not in stored(page)


def test_a_rewrite_changes_only_what_was_typed(crm, chat, reviewer, signed_in):
    held = "Pays 20\u00a0000 for می\u200cخواهم,\r\nwritten [U+00A0] in Lima."
    page = signed_in()
    page.goto(f"/reviews/{conflict(crm, chat, new=held)}/")
    page.keyboard.press("e")
    field = page.get_by_label("Text to keep")
    field.fill(field.input_value().replace("Lima", "Bern"))
    page.keyboard.press("Control+Enter")
    expect(page.get_by_text("The queue is clear")).to_be_visible()
    assert reviewer.live("city") == [held.replace("Lima", "Bern")]
