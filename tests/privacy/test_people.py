import re
from html import unescape

from django.urls import reverse

from tests.actions.erase.helpers import HER, HIS, erase
from tests.privacy.helpers import hold


def look_up(client, **fields):
    return client.post(reverse("people"), fields, follow=True)


def form_on(page, action):
    """The hidden fields of the page's form that posts there."""
    form = page.text.partition(f'action="{reverse(action)}"')[2].partition("</form>")[0]
    return {
        name: unescape(value) for name, value in re.findall(r'type="hidden" name="(\w+)" value="(.*?)"', form)
    }


def test_a_person_who_is_only_a_scope_has_a_page(crm, chat, admin, console):
    crm.admit("Prefers dark mode", scope="user-42")
    chat.admit("Allergic to nuts", scope="user-42")
    crm.admit("Owns a kayak", scope="user-43")
    crm.post("/erasures", scope="user-42", whole_scope=True, reason="Closed the account")
    hold(admin, scope="user-42", reason="Case 99")
    browser = console("admin")
    page = look_up(browser, scope="user-42")
    [(address, _)] = page.redirect_chain
    assert "user-42" not in address
    for shown in (
        "Prefers dark mode",
        "Allergic to nuts",
        "Closed the account",
        "Case 99",
        ">crm<",
        ">chat<",
    ):
        assert shown in page.text
    assert "kayak" not in page.text
    exported = browser.post(reverse("person-export"), form_on(page, "person-export")).getvalue().decode()
    assert "dark mode" in exported
    assert "kayak" not in exported
    preview = browser.post(reverse("erasure-preview"), form_on(page, "erasure-preview"), follow=True)
    assert "Allergic to nuts" in preview.text
    found = admin.post("/people/lookup", scope="user-42").json()
    assert (found["written_by"], len(found["requests"]), len(found["holds"])) == ({"crm": 1, "chat": 1}, 1, 1)


def test_after_the_erasure_the_name_still_finds_its_holds_and_certificate(crm, admin, console):
    crm.admit(f"{HER} rows.", scope="u1")
    crm.admit(HIS, scope="u9")
    held, other = hold(admin, subject=HER), hold(admin, subject="Corvin Hale")
    admin.post(f"/holds/{held}/release")
    certificate = erase(admin, HER)["id"]
    page = look_up(console("auditor"), subject=HER.upper()).text
    assert (held in page, certificate in page, other in page) == (True, True, False)


def test_an_admin_records_a_request_that_came_by_mail(crm, admin, console):
    memory, browser = crm.admit(f"{HER} rows.", scope="u1"), console("admin")
    form = form_on(look_up(browser, subject=HER), "person-request")
    for _ in range(2):  # a reload
        assert "Due" in browser.get(browser.post(reverse("person-request"), form)["Location"]).text
    [request] = admin.items("/erasures", due="first")
    assert (request["target"]["subject"], admin.status(memory)) == (HER, "active")
    assert reverse("person-request") not in look_up(browser, subject=HER).text


def test_the_export_holds_what_the_page_shows_under_an_alias(crm, console):
    crm.admit(f"{HER} rows.")
    crm.admit("Izzy Brandt sings.")
    browser = console("auditor")
    page = look_up(browser, subject=HER, aliases="Izzy Brandt")
    exported = browser.post(reverse("person-export"), form_on(page, "person-export")).getvalue().decode()
    assert all(text in shown for text in ("rows.", "sings.") for shown in (page.text, exported))


def test_a_name_in_two_scopes_asks_which(crm, console):
    crm.admit(f"{HER} rows.", scope="u1")
    crm.admit(f"{HER} sings.", scope="u2")
    browser = console("auditor")
    choices = re.findall(r'name="who" value="(.*?)"', look_up(browser, subject=HER).text)
    pages = [look_up(browser, who=unescape(each)).text for each in choices]
    assert sorted(("rows." in page, "sings." in page) for page in pages) == [(False, True), (True, False)]


def test_all_of_a_long_file_can_be_read(crm, console):
    crm.write_all([{"text": f"Bought item{n}x", "key": f"k{n}", "scope": "u1"} for n in range(60)])
    browser = console("auditor")
    first = look_up(browser, scope="u1")
    second = browser.get(unescape(re.search(r'href="([^"]*)" rel="next"', first.text)[1]))
    assert len(set(re.findall(r"item\d+x", first.text + second.text))) == 60


def test_roles_tenants_and_markup(new_world, crm, admin, console):
    markup = "<i>u1</i>"
    memory = crm.admit(f"Likes {markup}", scope=markup)
    held = hold(admin, scope=markup, reason=markup)
    crm.admit(HIS, scope="u9")
    lift = reverse("erasure-lift", args=[erase(admin, "Corvin Hale")["id"]])
    posts = [reverse("hold-new"), reverse("hold", args=[held]), lift]
    pages = [
        reverse("people"),
        reverse("holds"),
        reverse("person", args=["scope", memory]),
        reverse("person", args=["hold", held]),
        *posts[1:],
    ]
    reviewer, auditor = console("reviewer"), console("auditor")
    assert {reviewer.get(each).status_code for each in pages} == {403}
    assert {(page.status_code, markup in page.text) for page in map(auditor.get, pages)} == {(200, False)}
    assert {auditor.post(each, {"scope": "u", "reason": "x"}).status_code for each in posts} == {403}
    assert crm.post("/people/lookup", scope=markup).status_code == 403
    theirs = new_world().client("crm").admit("Likes tea", scope="u1")
    assert auditor.get(reverse("person", args=["scope", theirs])).status_code == 404
