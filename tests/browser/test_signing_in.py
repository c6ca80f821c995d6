"""The provider, an authenticator app and a passkey, as a person meets them."""

from playwright.sync_api import expect

from governance.models import Token
from tests.browser.checks import overflows, serious_findings
from tests.conftest import HOME, STORAGE
from tests.support.installation import Installation
from tests.support.sign_in import app_code, provider_running
from tests.support.world import PASSWORD


def press(page, name):
    page.get_by_role("button", name=name, exact=True).or_(page.get_by_role("link", name=name)).click()


def at(page, heading):
    expect(page.locator("h1")).to_have_text(heading)
    assert (serious_findings(page), overflows(page)) == ([], False)


def test_through_the_provider_and_with_an_app(new_page, world):
    world.set_policy(require_second_factor=True)
    with provider_running() as provider:
        provider.know(world.name, groups=["leads"], preferred_username=f"sam-{world.name}")
        site = Installation(HOME, **STORAGE, **provider.environment({world.name: {"admin": ["leads"]}}))
        page, address = new_page(), HOME / "address"
        noted = address.read_text()

        def sign_in():
            press(page, "Sign in with Acme ID")
            page.get_by_placeholder("sub").fill(world.name)
            press(page, "Authorize")

        try:
            page.goto(f"{site.start('--no-worker').url}/settings/users/")
            at(page, "Sign in")
            sign_in()
            at(page, "Add a second factor")
            press(page, "Add an authenticator app")
            at(page, "Add an authenticator app")
            key = page.locator("#secret").inner_text()
            page.get_by_label("Code", exact=True).fill(app_code(key))
            press(page, "Add the app")
            at(page, "Recovery codes")
            codes = page.locator("#secret").inner_text()
            page.reload()
            expect(page.locator("#secret")).to_have_text(codes)

            page.context.clear_cookies()
            page.goto(f"{site.url}/settings/users/")
            sign_in()
            page.get_by_label("Code").fill(app_code(key, 1))
            press(page, "Continue")
            expect(page.get_by_role("row", name=f"sam-{world.name}")).to_contain_text("from groups")
        finally:
            site.kill()
            address.write_text(noted)


def test_with_a_passkey(new_page, server, world):
    page, user = new_page(), world.user("admin", PASSWORD)
    site, devtools = f"http://localhost:{server.port}", page.context.new_cdp_session(page)
    devtools.send("WebAuthn.enable")
    options = {
        "protocol": "ctap2",
        "transport": "internal",
        "hasUserVerification": True,
        "isUserVerified": True,
    }
    devtools.send("WebAuthn.addVirtualAuthenticator", {"options": options | {"hasResidentKey": True}})

    def with_password():
        page.context.clear_cookies()
        page.goto(f"{site}/account/")
        page.get_by_label("Username").fill(user.username)
        page.get_by_label("Password").fill(PASSWORD)
        press(page, "Sign in")

    with_password()
    press(page, "Add a passkey")
    at(page, "Add a passkey")
    press(page, "Create the passkey")
    press(page, "Done")
    press(page, "Add a passkey")
    press(page, "Create the passkey")
    expect(page.get_by_role("alert")).to_contain_text("on your account already")

    with_password()
    at(page, "Second factor")
    with page.expect_request(lambda request: request.method == "POST") as sent:
        press(page, "Use a passkey")
    at(page, "Account")
    expect(page.get_by_role("row", name="Passkey")).not_to_contain_text("Never")

    user.authenticators.update(counter=0)  # so that only the challenge stands against the old answer
    with_password()
    expect(page.locator("h1")).to_have_text("Second factor")
    page.locator("[name=passkey]").evaluate(
        "(field, answer) => { field.value = answer; field.form.submit() }",
        sent.value.post_data_json["passkey"],
    )
    expect(page.get_by_role("alert")).to_contain_text("not accepted")
    user.authenticators.update(counter=1000)
    press(page, "Use a passkey")
    expect(page.get_by_role("alert")).to_contain_text("removed or copied")


def test_a_reload_shows_the_same_token_and_makes_no_other(signed_in, world):
    page = signed_in("admin")
    page.goto("/tokens/new/?source=bot")
    page.locator("main form .button.primary").click()
    secret = page.locator("#secret").inner_text()
    page.reload()
    expect(page.locator("#secret")).to_have_text(secret)
    assert Token.objects.filter(tenant=world.tenant).count() == 1
