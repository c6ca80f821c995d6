"""Real Chromium against the live server. A page fails its test if it breaks the CSP or throws."""

import os
import shutil
from pathlib import Path

import pytest
from django.conf import settings
from django.test import Client
from playwright.sync_api import expect, sync_playwright

expect.set_options(timeout=20_000)

_FONTS = Path(__file__).parent.parent / "support/fonts.conf"
_REPORT_VIOLATIONS = """document.addEventListener("securitypolicyviolation",
    (event) => reportFault(`CSP ${event.violatedDirective}: ${event.blockedURI}`))"""


@pytest.fixture(scope="package")
def browser():
    with sync_playwright() as playwright:
        found = shutil.which("chromium") or shutil.which("chromium-browser")
        environment = os.environ | {"FONTCONFIG_FILE": str(_FONTS)}
        chromium = playwright.chromium.launch(executable_path=found, env=environment)
        yield chromium
        chromium.close()


@pytest.fixture
def new_page(browser, server):
    """Makes signed-out pages. `page.loads` lists the full page loads so far."""
    contexts, faults = [], []

    def make(**options):
        options = {"viewport": {"width": 1440, "height": 900}} | options
        contexts.append(browser.new_context(base_url=server.url, **options))
        page = contexts[-1].new_page()
        page.loads = []
        page.expose_function("reportFault", lambda fault: faults.append(fault))
        page.add_init_script(_REPORT_VIOLATIONS)
        page.on("pageerror", lambda error: faults.append(f"Script error: {error}"))
        page.on("load", lambda loaded: page.loads.append(loaded.url))
        return page

    yield make
    for context in contexts:
        context.close()
    assert faults == []


@pytest.fixture
def signed_in(new_page, server, world):
    """Makes a page for a new user of `world` with a role. `page.user` is that user."""

    def make(role="reviewer", **options):
        page, client = new_page(**options), Client()
        page.user = world.user(role)
        client.force_login(page.user, backend="django.contrib.auth.backends.ModelBackend")
        name = settings.SESSION_COOKIE_NAME
        page.context.add_cookies([{"name": name, "value": client.cookies[name].value, "url": server.url}])
        return page

    return make
