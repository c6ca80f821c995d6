"""Back and reload, on the way from a name to its certificate."""

from django.urls import reverse
from playwright.sync_api import expect

from tests.browser.checks import overflows, serious_findings


def test_back_and_reload_repeat_nothing_and_lose_nothing(crm, signed_in, tmp_path):
    crm.write_all([{"text": f"locker {n}", "key": f"k{n}", "subjects": ["José Álvarez"]} for n in range(70)])
    unticked = crm.admit("The shop lent Álvarez a ladder", subjects=["The shop"])
    page, addresses = signed_in("admin"), []
    page.on("request", lambda request: addresses.append(request.url))
    page.goto(reverse("erasure-preview"))
    page.get_by_label("Whole name").fill("jose alvarez")
    page.get_by_role("button", name="Preview").click()
    page.get_by_role("button", name="Next").click()
    page.get_by_role("link", name="locker 69").click()
    page.go_back()
    page.reload()
    expect(page.get_by_text("51 to 70 of 70")).to_be_visible()
    assert (serious_findings(page), overflows(page)) == ([], False)
    page.screenshot(path=tmp_path / "preview.png", full_page=True)

    page.get_by_label("to confirm").fill("erase")
    page.keyboard.press("Enter")
    salt = page.locator("#secret").inner_text()
    page.go_back()
    expect(page.get_by_text("This preview is closed")).to_be_visible()
    page.go_forward()
    page.reload()
    expect(page.locator("#secret")).to_have_text(salt)
    page.get_by_label("Whole name, alias or scope").fill("José Álvarez")
    page.get_by_role("button", name="Check the name").click()
    expect(page.get_by_text("It is about the name given.")).to_be_visible()
    assert serious_findings(page) == []
    page.screenshot(path=tmp_path / "certificate.png", full_page=True)
    assert crm.status(unticked) == "active"
    assert not any("varez" in each for each in addresses)
