from urllib.parse import urlsplit

import pytest
from django.test import Client

from governance.actions import users
from review.management.links import password_link
from tests.support.holds import conflict
from tests.support.world import PASSWORD

OTHER = "another long test password"


def sign_in(client, user, password=PASSWORD, **more):
    return client.post("/sign-in/", {"username": user.username, "password": password, **more})


def test_signing_in_and_out(world):
    client, user = Client(), world.user("reviewer", PASSWORD)
    assert client.get("/queue/").url == "/sign-in/?next=/queue/"
    assert sign_in(client, user, next="/queue/").url == "/queue/"
    assert client.get("/queue/").status_code == 200
    client.post("/sign-out/")
    assert client.get("/queue/").status_code == 302


def test_five_wrong_passwords_lock_out_the_right_one(world):
    client, user = Client(), world.user("reviewer", PASSWORD)
    for _ in range(5):
        sign_in(client, user, "wrong")
    locked = sign_in(client, user)
    assert (locked.status_code, "Wait 15 minutes" in locked.text) == (429, True)
    assert client.get("/queue/").status_code == 302


def test_the_password_link_works_once_and_leaves_an_event(world, admin):
    client, user = Client(), world.user("admin")
    link = urlsplit(password_link(user)).path
    form = client.get(link).url
    assert "too short" in client.post(form, {"new_password1": "short", "new_password2": "short"}).text
    client.post(form, {"new_password1": PASSWORD, "new_password2": PASSWORD})
    assert client.get("/queue/").status_code == 200
    assert [event["actor"] for event in admin.items("/events", type="password_set")] == [user.username]
    assert "no longer works" in Client().get(link, follow=True).text


def test_changing_the_password_needs_the_old_one_and_ends_other_sessions(world):
    here, there, user = Client(), Client(), world.user("auditor", PASSWORD)
    sign_in(here, user), sign_in(there, user)
    new = {"new_password1": OTHER, "new_password2": OTHER}
    assert "incorrectly" in here.post("/password/", {"old_password": "wrong", **new}).text
    here.post("/password/", {"old_password": PASSWORD, **new})
    assert [client.get("/queue/").status_code for client in (here, there)] == [200, 302]


def test_switching_tenant_takes_the_role_held_there(world, new_world, desk):
    other = new_world()
    assert desk.post("/tenant/", {"tenant": other.name}).status_code == 404
    users.grant(desk.user.username, "auditor", actor=other.operator)
    desk.post("/tenant/", {"tenant": other.name})
    assert desk.post("/queue/next/").status_code == 403
    desk.post("/tenant/", {"tenant": world.name})
    assert desk.post("/queue/next/").status_code == 302
    assert desk.post("/queue/next/", {"shown_tenant": other.name}).status_code == 409


def test_a_link_to_a_review_leads_into_its_tenant_only_for_members(world, new_world, desk):
    other = new_world()
    page = f"/reviews/{conflict(other.client('crm'), other.client('chat'))}/"
    assert desk.get(page).status_code == 404
    users.grant(desk.user.username, "reviewer", actor=other.operator)
    desk.post("/tenant/", {"tenant": world.name})
    assert "Lima" in desk.get(page, follow=True).text


def test_pages_are_never_stored_and_allow_no_inline_code(desk):
    for response in (desk.get("/queue/"), desk.get("/no-such-page/"), Client().get("/sign-in/")):
        assert response["Cache-Control"] == "no-store"
        assert "default-src 'none'" in response["Content-Security-Policy"]
        assert "unsafe" not in response["Content-Security-Policy"]


def test_a_post_needs_its_csrf_token(desk):
    strict = Client(enforce_csrf_checks=True)
    strict.cookies = desk.cookies
    refused = strict.post("/queue/next/")
    assert (refused.status_code, "That form has expired" in refused.text) == (403, True)


def test_signing_in_leads_to_a_tenant_that_holds_something(world, new_world):
    empty, in_use = sorted((world, new_world()), key=lambda each: each.name)
    in_use.client("crm").admit("The office is in Oslo.")
    user, by_password, by_link = empty.user("reviewer", PASSWORD), Client(), Client()
    users.grant(user.username, "reviewer", actor=in_use.operator)
    sign_in(by_password, user)
    assert "Oslo" in by_password.get("/memories/").text
    user.refresh_from_db()
    form = by_link.get(urlsplit(password_link(user)).path).url
    by_link.post(form, {"new_password1": OTHER, "new_password2": OTHER})
    assert "Oslo" in by_link.get("/memories/").text


@pytest.mark.parametrize(
    ("referrer", "back"), [("http://testserver/sources/crm/", "/sources/crm/"), ("http://other.test/a", "/")]
)
def test_a_form_sent_after_the_sign_in_ended_leads_back_to_its_page(installed, referrer, back):
    response = Client().post("/sources/crm/suspend/", headers={"Referer": referrer}, follow=True)
    assert response.redirect_chain == [(f"/sign-in/?next={back}", 302)]
    assert "nothing was changed" in response.text


def test_a_forms_address_opened_as_a_page_says_so(desk):
    response = desk.get("/queue/next/")
    assert (response.status_code, response["Allow"]) == (405, "POST")
    assert "Go to the console" in response.text
