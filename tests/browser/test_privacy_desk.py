"""A request from its arrival, through a legal hold, to a certificate that verifies under the real name."""

import re

from django.urls import reverse
from playwright.sync_api import expect

from tests.browser.checks import overflows, serious_findings

NAME = "José Álvarez"


def button(page, name):
    return page.get_by_role("button", name=name)


def link(page, name):
    return page.get_by_role("main").get_by_role("link", name=name, exact=True)


def looks_right(page):
    assert (serious_findings(page), overflows(page)) == ([], False)


def try_to_erase(page):
    page.goto(reverse("erasures"))
    link(page, "Preview").click()
    page.get_by_label("to confirm").fill("erase")
    button(page, "Erase for good").click()


def test_from_a_request_through_a_hold_to_a_certificate(crm, admin, signed_in, server, tmp_path):
    memory = crm.admit(f"{NAME} takes insulin.", scope="user-42")
    bystander = crm.admit("Noor Sato keeps bees.", scope="user-43")
    crm.post("/erasures", subject="jose alvarez", reason="Asked in chat").raise_for_status()
    page = signed_in("admin")

    page.goto(reverse("erasures"))
    expect(page.get_by_text(re.compile(r"due .*in 29 d"))).to_be_visible()
    link(page, "Their page").click()
    expect(page.get_by_text("takes insulin")).to_be_visible()
    page.get_by_label("Reason for a new hold").fill("Claim 2041")
    button(page, "Place a hold").click()
    expect(page.get_by_text("The hold is placed")).to_be_visible()
    page.reload()
    assert len(admin.items("/holds")) == 1
    looks_right(page)
    link(page, "Their page").click()
    looks_right(page)

    page.goto(reverse("erasures"))
    expect(page.get_by_text("Legal hold", exact=True)).to_be_visible()
    looks_right(page)
    try_to_erase(page)
    expect(page.get_by_text("Release the hold first")).to_be_visible()
    expect(page.get_by_text("Claim 2041").first).to_be_visible()
    assert admin.status(memory) == "active"

    page.goto(reverse("holds"))
    page.get_by_role("link", name="user-42").click()
    button(page, "Release the hold").click()
    expect(page.get_by_text("The hold is released")).to_be_visible()
    try_to_erase(page)
    expect(page.get_by_text("It verifies.")).to_be_visible()
    salt = page.locator("#secret").inner_text()
    with page.expect_download() as download:
        link(page, "Download as JSON").click()
    download.value.save_as(tmp_path / "certificate.json")
    key = admin.get("/keys").json()["keys"][0]["public_key"]
    checked = server.run(
        "verify-certificate",
        tmp_path / "certificate.json",
        f"--public-key={key}",
        f"--name={NAME}",
        f"--salt={salt}",
    )
    assert "It is about the name given" in checked.stdout
    assert (admin.status(memory), admin.status(bystander)) == ("erased", "active")

    page.goto(reverse("people"))
    page.get_by_label("Whole name").fill(NAME)
    button(page, "Show what is held").click()
    link(page, "Lift…").click()
    page.get_by_label("How did they agree?").fill("Signed up again")
    button(page, "Allow new memories").click()
    expect(page.get_by_text("Lifted by")).to_be_visible()
    crm.admit(f"{NAME} rows.", scope="user-42")
    assert not re.search("jos|lvarez|user-42", " ".join(page.loads), re.I)
