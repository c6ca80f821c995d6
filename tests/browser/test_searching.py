"""Searching the memories, and who read what."""

import re

from playwright.sync_api import expect

from tests.browser.checks import overflows, serious_findings


def test_a_search_enters_no_url_and_survives_back_and_reload(crm, signed_in, tmp_path):
    crm.admit("Pia Norr paid invoice INV-2041.", tags=["billing"], scope="pia")
    crm.admit("Bo Lind rows.", scope="bo")
    page, urls = signed_in("auditor"), []
    page.on("request", lambda request: urls.append(request.url))
    page.goto("/memories/")
    page.get_by_label("Search").fill("Pia Norr INV-2041")
    page.get_by_text("Tags, metadata and dates").click()
    with page.expect_request(lambda request: "billing" in (request.post_data or "")):
        page.get_by_label("Tags, with commas").fill("billing")
    expect(page.get_by_label("Why it ranks here")).to_contain_text("About Pia Norr")
    expect(page).to_have_url(re.compile(r"v=[\w-]+$"))
    page.wait_for_load_state("networkidle")
    assert serious_findings(page) == []
    page.screenshot(path=tmp_path / "search.png")

    page.get_by_role("link", name="Pia Norr paid").click()
    expect(page.get_by_role("link", name="Who read this")).to_be_visible()
    for come_back in (page.go_back, page.reload):
        come_back()
        expect(page.get_by_label("Search")).to_have_value("Pia Norr INV-2041")
        expect(page.locator(".queue > li")).to_have_count(1)

    page.get_by_role("link", name="Who read what").click()
    page.get_by_label("Subject").fill("Pia Norr")
    page.get_by_role("button", name="Filter").click()
    expect(page).to_have_url(re.compile(r"/reads/\?v="))
    expect(page.get_by_role("row").nth(1)).to_contain_text(page.user.username)
    assert serious_findings(page) == []
    page.screenshot(path=tmp_path / "reads.png")
    page.set_viewport_size({"width": 375, "height": 700})
    assert not overflows(page)
    assert [url for url in urls if re.search("Norr|billing|INV-2041", url)] == []
