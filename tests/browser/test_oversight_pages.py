"""What every oversight page is held to, with the worst text that its fields can hold."""

import pytest
from django.urls import reverse

from tests.browser.checks import overflows, serious_findings
from tests.review.oversight.scenes import HOOK, INJECTION, furnish

MARKUP = "'\"><img class=planted src=x onerror=alert(1)>"
LONG = "長い文です" * 6 + "W" * 70


def every_state(page, scene, text):
    """Each page, and then what each form answers, by name."""
    for url in scene.pages:
        assert page.goto(url).ok
        yield url
    forms = [
        (reverse("try-write"), {"text": f"{INJECTION} {text}", "key": text, "scope": text}, "Try it"),
        (reverse("try-write"), {"text": f"Eve Roy sings {text}", "evidence": f"No. {text}"}, "Try it"),
        (reverse("rollback", args=["crm"]), {"reason": text}, "Preview"),
        (reverse("erasure-preview"), {"subject": "Ada Quill", "aliases": text}, "Preview"),
        (reverse("erasure-preview"), {"subject": f"Nobody {text}", "scope": text}, "Preview"),
        (reverse("certificates"), {"name": text}, "Look up"),
        (reverse("audit"), {"key": text}, "Filter"),
        (reverse("token-new"), {"source": text}, "Create the token"),
        (reverse("token-new"), {"source": "crm", "scope": text[:60], "label": text}, "Create the token"),
        (reverse("token-new"), {"source": "x" * 64}, "Create the token"),
        (reverse("users"), {"user": f"{scene.user}-{'x' * 30}"}, "Add the user"),
        (reverse("webhooks"), {"url": HOOK, "label": text}, "Add the webhook"),
    ]
    for url, fields, action in forms:
        page.goto(url)
        for name, value in fields.items():
            page.locator(f"main [name={name}]:visible").fill(value)
        with page.expect_navigation() as answer:
            page.get_by_role("button", name=action).click()
        assert answer.value.status < 500
        yield f"{url} {action}"
    page.goto(reverse("source", args=["crm"]))
    yield "a bound token"
    page.goto(reverse("transfer"))
    page.set_input_files(
        "[type=file]", {"name": "a.md", "mimeType": "text/plain", "buffer": f"- {text}".encode()}
    )
    page.get_by_text("nothing is stored yet").wait_for()
    yield "import preview"


def test_markup_stays_text(world, signed_in):
    page, showing = signed_in("admin"), 0
    for state in every_state(page, furnish(world, MARKUP), MARKUP):
        assert page.locator(".planted").count() == 0, state
        showing += MARKUP in page.locator("main").inner_text()
    assert showing >= 15


@pytest.mark.parametrize("width", [1440, 390])
def test_no_serious_finding_and_no_overflow(world, signed_in, width):
    page = signed_in("admin", viewport={"width": width, "height": 900})
    faults = {
        state: found
        for state in every_state(page, furnish(world, LONG), LONG)
        if (found := serious_findings(page) + ["overflow"] * overflows(page))
    }
    assert faults == {}
