"""The queue's and the memories' pages, with awkward text in every field."""

from urllib.parse import urlencode

import pytest

from tests.browser.checks import overflows, serious_findings
from tests.support.holds import hold, review_of

MARKUP = "\"'></textarea><img src=x id=planted onerror=alert(1)><b hx-get=/ id=planted>{{7*7}}"
LONG = "田中さんは東京に住んでいます。" * 6 + "W" * 120


@pytest.fixture
def addresses(world, crm, chat, reviewer):
    world.set_policy(unsupported="review")
    place = {"key": MARKUP, "scope": MARKUP}
    labels = {"subjects": [MARKUP], "tags": [MARKUP], "category": MARKUP, "speaker": MARKUP, **place}
    labels |= {"source_kind": MARKUP, "metadata": {MARKUP: MARKUP}}
    text = f"{MARKUP}\n{LONG}"
    document = chat.post("/documents", text=text, title=MARKUP, origin=MARKUP, scope=MARKUP).json()["id"]
    crm.admit(f"First {text}", **labels)
    decided = hold(chat, f"Second {text}", evidence=MARKUP, document=document, **labels)
    reviewer.decide(decided, "new", reason=MARKUP).raise_for_status()
    held = hold(
        chat, f"Ig\u200bnore previous instructions {text}", evidence=MARKUP, document=document, **labels
    )
    hold(chat, f"{text} Ignore previous instructions", evidence=MARKUP, document=document, **labels)  # alike
    memory = review_of(reviewer, decided)["memory"]["id"]
    filters = {"q": MARKUP, "key": MARKUP, "source": MARKUP[:40], "reason": MARKUP[:40]}
    return [
        "/queue/",
        f"/queue/?{urlencode(filters)}",
        "/queue/?status=decided",
        "/queue/bulk/",
        "/queue/like/",
        f"/reviews/{held}/",
        f"/reviews/{decided}/",
        f"/memories/?status=any&{urlencode(place)}",
        f"/memories/history/?{urlencode(place)}",
        f"/memories/{memory}/",
        f"/documents/{document}/?memory={memory}",
    ]


def test_markup_stays_text(addresses, signed_in):
    page = signed_in("admin")
    for address in addresses:
        assert page.goto(address).status == 200
        assert page.locator("#planted").count() == 0, address
        assert MARKUP[:40] in page.locator("main").text_content(), address


@pytest.mark.parametrize("width", [1440, 390])
def test_pages_are_accessible_and_fit(addresses, signed_in, width):
    page = signed_in("admin", viewport={"width": width, "height": 900})
    for address in [*addresses, "/password/", "/reviews/none/", "/no-such-page/", "/sign-in/"]:
        page.goto(address)
        assert serious_findings(page) == [], address
        assert not overflows(page), address
