"""Reviewers working together, and an admin trying a policy."""

from django.urls import reverse
from playwright.sync_api import expect

from tests.browser.checks import overflows, serious_findings


def test_a_review_is_discussed_and_handed_over(world, crm, chat, signed_in):
    crm.admit("Drinks tea", key="drink")
    review, _ = (chat.write(each, key="drink")["review"] for each in ("Drinks coffee", "Drinks milk"))
    world.set_policy(queue_behind_reviews=1)
    page, colleague = signed_in(), signed_in()
    page.goto(reverse("review", args=[review]))
    box, said = page.get_by_role("textbox", name="Comment"), "No one knows, or do you?"
    box.press_sequentially(said)  # full of letters that would decide
    page.get_by_label("Assign to").select_option(colleague.user.username)
    page.get_by_role("button", name="Assign", exact=True).click()
    expect(page.get_by_text(f"Assigned to {colleague.user.username}")).to_be_visible()
    expect(box).to_have_value(said)
    page.get_by_role("button", name="Add comment").click()
    expect(page.locator("#teamwork li")).to_contain_text([said])
    expect(box).to_have_value("")
    assert (len(page.loads), serious_findings(page)) == (1, [])
    page.reload()
    expect(page.locator("#teamwork li")).to_have_count(1)
    expect(box).to_have_value("")

    colleague.goto(reverse("queue"))
    expect(colleague.get_by_text("The queue is behind.")).to_be_visible()
    colleague.get_by_label("Assigned to").select_option("mine")
    expect(colleague.get_by_text("Drinks milk")).to_have_count(0)
    expect(colleague.get_by_text("For you", exact=True)).to_be_visible()


def test_a_preset_keeps_edits_and_is_tried_before_it_is_saved(world, crm, signed_in):
    crm.admit("Drinks tea", key="drink")
    crm.write("Drinks coffee", key="drink")
    page = signed_in("admin")
    page.goto(reverse("settings"))
    page.get_by_label("Trust gap").fill("0.4")
    page.get_by_role("button", name="Fill in high-volume").click()
    expect(page.get_by_text("Not saved yet: Trust gap, Own updates")).to_be_visible()
    page.get_by_role("button", name="Try on history").click()
    expect(page.locator("#trial").get_by_role("link", name="Drinks coffee")).to_be_visible()
    assert (serious_findings(page), overflows(page), world.operator.policy.tenant) == ([], False, {})
    page.get_by_role("button", name="Save the policy").click()
    expect(page.get_by_text("Saved. The change")).to_be_visible()
    saved = world.operator.policy.settings
    assert (saved.trust_gap, saved.own_updates) == (0.4, "supersede")
