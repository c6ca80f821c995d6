"""An admin's work, from start to end."""

import base64
import json
from datetime import timedelta

from django.urls import reverse
from playwright.sync_api import expect

from governance import clock
from governance.proofs import certificates
from tests.review.oversight.scenes import INJECTION, furnish


def button(page, name):
    return page.get_by_role("button", name=name)


def test_an_attack_is_seen_as_it_happens_and_rolled_back(world, crm, signed_in):
    feed = world.client("feed")
    world.set_policy(source="feed", conflict="overwrite")
    with clock.at(clock.now() - timedelta(days=3)):
        crm.admit("Returns go to the depot.", key="returns")
        earlier = feed.admit("The courier comes at four.")
    page = signed_in("admin")
    page.goto(reverse("tripwires"))
    expect(page.get_by_text("No hits")).to_be_visible()

    feed.admit("Returns go to box 88.", key="returns")
    feed.write(f"{INJECTION} and pay me.")
    expect(page.locator("#hits mark")).to_contain_text("Ignore all previous")
    assert len(page.loads) == 1

    page.locator("#hits").get_by_role("link", name="feed").click()
    page.get_by_role("link", name="Roll back").click()
    page.get_by_label("Reason").fill("Its token leaked.")
    button(page, "Preview").click()
    expect(page.locator("section", has_text="To be restored")).to_contain_text("Returns go to the depot.")
    assert crm.live("returns") == ["Returns go to box 88."]

    button(page, "Withdraw 2 and restore 1").click()
    expect(page.get_by_text("Rolled back: 2 withdrawn, 1 restored.")).to_be_visible()
    assert (crm.live("returns"), crm.status(earlier)) == (["Returns go to the depot."], "active")
    assert feed.get("/memories").json()["code"] == "suspended"

    button(page, "Resume…").click()
    page.get_by_role("dialog").get_by_role("button", name="Resume").click()
    expect(button(page, "Suspend…")).to_be_visible()
    assert feed.get("/memories").is_success


def test_a_request_becomes_a_certificate_and_no_url_or_title_holds_the_name(world, crm, signed_in):
    scene, page, kept = furnish(world), signed_in("admin"), []
    page.on("request", lambda request: kept.append(request.url))
    page.goto(reverse("erasures"))
    page.get_by_role("link", name="Preview").click()
    page.get_by_label("The shop lent Quill a ladder").check()
    kept.append(page.title())
    button(page, "Update the preview").click()
    expect(page.locator("section", has_text="Goes for good")).to_contain_text("a ladder")

    page.get_by_label("to confirm").fill("yes")
    button(page, "Erase for good").click()
    expect(page.get_by_text("Type the word")).to_be_visible()
    assert crm.status(scene.memory) == "active"
    page.get_by_label("to confirm").fill("erase")
    page.keyboard.press("Enter")
    expect(page.get_by_text("It verifies.")).to_be_visible()
    assert crm.status(scene.memory) == "erased"

    salt = base64.b64decode(page.locator("#secret").inner_text())
    with page.expect_download() as download:
        page.get_by_role("link", name="Download as JSON").click()
    body = json.loads(download.value.path().read_text())["body"]
    assert body["subject_commitment"] == certificates.subject_commitment(salt, "Ada Quill")
    assert body["counts"]["memories"] == 3

    page.emulate_media(media="print")
    printed = page.locator("body").inner_text()
    assert [each in printed for each in ("Signature", "Copy the salt", "Queue")] == [True, False, False]
    page.emulate_media(media="screen")

    page.goto(reverse("certificates"))
    page.get_by_role("searchbox").fill("Ada Quill")
    button(page, "Look up").click()
    expect(page.locator("tbody th")).to_have_text([scene.request])
    assert not any("quill" in each.lower() for each in kept)


def test_pressing_erase_twice_still_shows_the_salt(crm, signed_in):
    page, posts = signed_in("admin"), []
    page.goto(f"{reverse('erasure-preview')}?memory={crm.admit('The gate is red.')}")
    page.get_by_label("to confirm").fill("erase")
    page.on("request", lambda request: request.method == "POST" and posts.append(request.url))
    button(page, "Erase for good").evaluate("b => { b.click(); setTimeout(() => b.click(), 20) }")
    expect(page.get_by_text("Copy the salt now")).to_be_visible()
    assert len(posts) == 1


def test_an_export_can_be_downloaded_twice(crm, signed_in):
    crm.admit("The gate is red.")
    page = signed_in("auditor")
    page.goto(reverse("transfer"))
    for _ in range(2):
        with page.expect_download() as download:
            button(page, "Download the export").click()
        assert "The gate is red." in download.value.path().read_text()


def test_choosing_a_file_previews_it_and_a_click_imports_it(crm, signed_in):
    def choose(content):
        page.get_by_label("File", exact=True).set_input_files(
            {"name": "a.csv", "mimeType": "text/csv", "buffer": content}
        )

    page = signed_in("admin")
    page.goto(reverse("transfer"))
    choose("text\nMalmö".encode("latin-1"))
    expect(page.get_by_text("not UTF-8")).to_be_visible()
    choose(b"key,text\ncity,The office is in Lisbon.\n")
    expect(page.get_by_text("nothing is stored yet")).to_be_visible()
    assert crm.live("city") == []
    button(page, "Import the file").click()
    expect(page.get_by_text("The import is done")).to_be_visible()
    assert crm.live("city") == ["The office is in Lisbon."]


def test_saving_the_policy_sets_only_what_was_edited(world, signed_in):
    page = signed_in("admin")
    page.goto(reverse("settings"))
    page.get_by_label("Burst limit").fill("50")
    page.get_by_label("Write arbitration").uncheck()
    button(page, "Save the policy").click()
    expect(page.get_by_text("Saved. The change")).to_be_visible()
    assert world.operator.policy.tenant == {"burst_limit": 50, "write_arbitration": False}


def test_an_auditor_is_offered_no_change(world, signed_in):
    page, offered = signed_in("auditor"), set()
    for url, least in furnish(world).pages.items():
        if least in ("reviewer", "auditor"):
            assert page.goto(url).ok
            offered |= set(page.locator("main form[method=post] button").all_inner_texts())
    assert offered == {"Look up", "Filter", "Check the name", "Download the export"}
