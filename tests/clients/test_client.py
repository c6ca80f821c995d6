"""The Python client against a live server."""

import inspect
import io
import json
import re
import threading
from datetime import UTC, date, datetime, timedelta

import httpx
import pytest

from governance.clients import ApiError, Client, Outcome, ReviewTimeout
from review.project.wsgi import application
from tests.support.waiting import wait_until

PORTO, BRAGA = "Ines Duarte lives in Porto.", "Ines Duarte lives in Braga."


@pytest.fixture
def bot(site):
    return site.client("bot")


@pytest.fixture
def held(site, bot):
    site.client("crm").write(PORTO, key="home")
    return bot.write(BRAGA, key="home")


def test_a_memory_comes_back_typed(bot):
    written = bot.write(PORTO, key="home", date=date(2026, 3, 14), tags=["🛶"], metadata={"a": None})
    memory = bot.read("home")
    assert memory.id == written.memory.id == bot.memory(memory.id).id
    assert (memory.date, memory.tags, memory.metadata) == (date(2026, 3, 14), ["🛶"], {"a": None})
    assert memory.created_at.tzinfo
    assert bot.read("elsewhere") is None
    assert (bot.me().source, bot.me().role) == ("bot", "agent")
    assert "Porto" in bot.compiled()


def test_outcomes_are_values(bot, held):
    assert (held.outcome, held.current[0].text) == (Outcome.QUARANTINED, PORTO)
    assert "key_conflict" in held.codes
    assert bot.write(PORTO, key="home").outcome == Outcome.DUPLICATE
    assert bot.write(BRAGA, key="other", reservation="unknown").outcome == Outcome.STALE
    refused = bot.write("Omar Haddad owns 3 boats.", evidence="Omar Haddad owns 2 boats.")
    assert (refused.outcome, refused.memory) == (Outcome.REFUSED, None)
    assert "numeral_invented" in refused.codes


def test_failures_are_exceptions(bot, held):
    for call, status, cause in [
        (lambda: bot.memory("0" * 16), 404, "no such memory"),
        (lambda: bot.decide(held.review, "new", version="1"), 403, "agent"),
        (lambda: bot.write(PORTO, audience="group:finance"), 403, "group:finance"),
        (lambda: bot.write(PORTO, colour="red"), 422, "colour"),
        (lambda: bot.write("half \ud83d"), 422, "text"),
        (lambda: bot.read("half \ud83d"), 422, "key"),
    ]:
        with pytest.raises(ApiError, match=cause) as raised:
            call()
        assert raised.value.status == status


def test_it_pages_by_itself(bot):
    results = bot.write_many({"text": f"Locker {n} is free.", "key": f"locker.{n}"} for n in range(520))
    assert {each.outcome for each in results} == {Outcome.ADMITTED}
    assert sorted(each.id for each in bot.memories()) == sorted(each.memory.id for each in results)
    assert len(list(bot.memories(limit=7))) == 7


def test_a_scopes_own_memory_comes_before_the_unscoped_one(site, bot):
    bot.write("The plan is Free.", key="plan", importance=1)
    bot.scoped("acme").write_many([{"text": "The plan is Team.", "key": "plan"}])
    assert bot.scoped("acme").read("plan").text == "The plan is Team."
    assert bot.scoped("birch").read("plan").text == "The plan is Free."
    assert [each.scope for each in site.client("root", "admin").holders("plan")] == [None]


def test_it_waits_for_a_decision(site, bot, held):
    with pytest.raises(ReviewTimeout):
        bot.wait_for_decision(held.review, timeout=0.05)
    reviewer = site.client("rita", "reviewer")
    [review] = reviewer.reviews()
    later = threading.Timer(0.2, reviewer.decide, (review.id, "new"), {"version": review.version})
    later.start()
    decided = bot.wait_for_decision(held.review, timeout=30, interval=0.05)
    later.join()
    assert (decided.decision.choice, decided.memory.status) == ("new", "active")
    assert {each.name: each.wins for each in reviewer.sources()}["bot"] == 1
    with pytest.raises(ApiError) as stale:
        reviewer.undo(review.id, version=review.version)
    assert stale.value.status == 409
    assert reviewer.undo(review.id, "Too hasty", version=decided.version).status == "open"


def test_a_memorys_life(site, bot):
    first = bot.write(PORTO, key="home", reservation=bot.reserve("home").token).memory
    assert bot.give_feedback(first.id, "important").importance == 0.65
    assert bot.delete(first.id, "Moved").status == "deleted"
    assert bot.restore(first.id).status == "active"
    types = ["admitted", "important", "deleted", "restored"]
    assert [each.type for each in bot.provenance(first.id).events] == types
    assert [each.type for each in bot.events(key="home")] == types
    assert bot.feedback("7d").signal_counts["up_vote"] == 1
    assert [each.id for each in bot.memories(as_of=datetime.now(UTC))] == [first.id]
    since = datetime.now(UTC) - timedelta(hours=1)
    assert site.client("root", "admin").roll_back("bot", since, "Poisoned").withdrawn == [first.id]


def test_documents_receipts_and_erasure(site, bot):
    document = bot.add_document(f"The call began at nine. {PORTO}")
    receipt = bot.write(PORTO, evidence=PORTO, document=document.id).memory.receipt
    assert (receipt.byte_start, receipt.sha256) == (24, document.sha256)
    assert (bot.verify_receipts().checked, bot.verify_receipts().failed) == (1, [])
    assert bot.recall("Where does Ines Duarte live?").results[0].memory.text == PORTO
    assert bot.erase("Ines Duarte").certificate is None

    admin = site.client("root", "admin")
    certificate = admin.erase("Ines Duarte", reason="Asked to").certificate
    assert list(admin.certificates()) == [certificate] == [admin.certificate(certificate["body"]["id"])]
    assert [each.text for each in bot.document(document.id).sentences][1:] == [None]
    assert bot.recall("Where does Ines Duarte live?").abstained
    assert admin.checkpoint().splitlines()[1].isdigit()


@pytest.mark.parametrize("title", ["call 7", "🛶", "the"])
def test_a_title_finds_only_the_sources_own_latest_document(site, bot, title):
    bot.add_document(PORTO, title=title)
    latest = bot.add_document(BRAGA, title=title)
    bot.add_document(PORTO, title=f"{title} again")
    bot.scoped("acme").add_document(PORTO, title=title)
    site.client("crm").add_document(PORTO, title=title, audience="tenant")
    assert bot.document_titled(title).id == latest.id
    assert site.client("stranger").document_titled(title) is None


def test_an_admin_works_through_erasure_requests(site, bot):
    kept, gone = (bot.write(text).memory.id for text in ("Omar Haddad owns 2 boats.", PORTO))
    declined, approved = (bot.erase(name).id for name in ("Omar Haddad", "Ines Duarte"))
    admin = site.client("root", "admin")
    assert [each.id for each in admin.erasures("requested")] == [approved, declined]
    assert admin.decline_erasure(declined, "Not theirs to ask").status == "declined"
    assert admin.erase("Ines Duarte", dry_run=True).memories == [gone]
    certificate = admin.approve_erasure(approved, {"subject": "Ines Duarte", "scope": ""}).certificate
    assert (admin.erasure(approved).status, admin.erasure(approved).target) == ("certified", None)
    assert admin.verify_certificate(approved).valid
    assert certificate["public_key"] == admin.public_keys()[0].public_key
    with pytest.raises(ApiError) as raised:
        admin.resume_erasure("0" * 16)
    assert raised.value.status == 404
    assert admin.erase(memory=kept).certificate["body"]["counts"]["memories"] == 1
    assert list(admin.certificates("Ines Duarte")) == [certificate]


def test_an_admin_audits_exports_and_manages_tokens(site, bot):
    bot.write(PORTO)
    admin, file = site.client("root", "admin"), io.BytesIO()
    assert admin.consistency_proof(1, 2) == admin.inclusion_proof(1, 2).proof != []
    assert "memdocket_" in admin.metrics()
    with pytest.raises(ApiError, match="export"):
        bot.export(file)
    admin.export(file)
    assert PORTO.encode() in file.getvalue()
    assert json.loads(file.getvalue().splitlines()[-1])["type"] == "end"

    [old] = (each for each in admin.tokens() if each.source == "bot")
    new = admin.rotate_token(old.id)
    assert new.token not in repr(new)
    with Client(site.url, new.token) as successor:
        assert successor.me().source == "bot"
    assert admin.revoke_token(new.id).revoked_at


def test_it_lists_who_read_a_memory(site):
    with Client(site.url, site.token("bot")) as bot, Client(site.url, site.token("ops", "admin")) as admin:
        memory = bot.write("Noor Sato keeps bees.").memory.id
        admin.memory(memory)
        [read] = wait_until(lambda: list(admin.reads(memory=memory, actor="ops")))
    assert read.memories == [memory]


def test_it_has_a_method_for_every_route(server):
    routes = httpx.get(f"{server.url}/api/v1/openapi.json").json()["paths"]
    called = re.findall(r'"(/.+?)"', inspect.getsource(Client))
    assert {re.sub("{.+?}", "{}", f"/api/v1{path}") for path in called} == {
        re.sub("{.+?}", "{}", path) for path in routes
    }


def test_it_sends_again_what_the_models_did_not_reach(world, judge):
    token, requests = world.client("bot").token, []
    with Client("http://127.0.0.1", token, timeout=1) as client:  # so it prefers not to wait at all
        http = client._api.http
        http._transport, http.event_hooks = (
            httpx.WSGITransport(app=application),
            {"request": [requests.append]},
        )
        texts = [f"Read volume{n}" for n in range(40)]
        results = client.write_many({"text": text} for text in texts)
    assert [(each.outcome, each.memory.text) for each in results] == [("admitted", text) for text in texts]
    assert len(requests) == 3
