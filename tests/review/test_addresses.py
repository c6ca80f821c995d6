"""No user text in a URL that the console makes."""

import base64
import html
import re
from urllib.parse import unquote, urlsplit

from django.test import Client
from django.urls import resolve

from tests.review import crawling

SEALED = re.compile(r"(?<=[?&]v=)[\w-]{80,}")


def tells(url):
    """Any two letters turn up in a ciphertext, but not the text that it seals."""
    url = unquote(unquote(url))
    decoded = b"".join(base64.urlsafe_b64decode(f"{each}==") for each in SEALED.findall(url))
    return crawling.TELLTALE in SEALED.sub("", url).lower() or b'":"zq' in decoded.lower()


def test_no_link_form_or_redirect_holds_user_text(world, console):
    crawling.furnish(world).chat.write("Zqname Zqother likes zqalike zqtext.", **crawling.LABELS)  # a group
    by_hand = ["/memories/?q=zqtext&scope=zqscope", "/queue/?q=zqtext&key=zqkey", "/audit/?key=zqkey"]
    reached = set()
    for url, response, _, made in crawling.crawl(console("admin"), "/", *by_hand, alike=1):
        assert response.status_code < 500, url
        assert [each for each in made if tells(each)] == [], url
        reached.add(resolve(urlsplit(url).path).url_name)
    assert reached >= {"search", "key-history", "review", "bulk", "document", "reads", "erasure", "audit-csv"}


def test_the_way_back_from_signing_in_holds_none(installed):
    assert not tells(Client().get("/memories/?q=zqtext").url)


def test_a_search_survives_paging_and_reloading_in_its_own_browser_only(crm, console):
    crm.write_all(
        [{"text": f"Bay {n} is free.", "key": f"k{n}", "tags": ["yärd" if n else "x"]} for n in range(53)]
    )
    desk, colleague = console(), console()
    address = desk.post("/search/memories/", {"tags": "yärd", "status": "active", "q": ""}).url
    assert re.fullmatch(r"/memories/\?status=active&v=[\w-]+", address)
    first = desk.get(address)
    second = desk.get(html.unescape(re.search(r'href="([^"]+)" rel="next"', first.text)[1]))
    assert [len(each.context["rows"]) for each in (first, second, desk.get(address))] == [50, 2, 50]
    assert 'value="yärd"' in second.text

    for theirs in (colleague.get(address), desk.get(address[:-3]), desk.get("/memories/?v=é")):
        assert (theirs.status_code, "yärd" in theirs.text) == (200, False)
        assert "made in another browser" in theirs.text
