"""Every tool of every set, over both transports, against a live server."""

import pytest

from governance.clients import Client

PORTO, BRAGA = "Ines Duarte lives in Porto.", "Ines Duarte lives in Braga."


def test_the_memory_set(site, connect):
    agent = connect(site.token("bot"), "--any-scope")
    assert agent.ok("memory_pending_conflicts") == {"reviews": [], "more": False}
    assert agent.ok("memory_read", key="home") == {"found": False, "memory": None, "others": []}

    first = agent.ok(
        "memory_write", key="home", text=PORTO, evidence="I live in Porto.", speaker="Ines Duarte"
    )
    assert first["outcome"] == "admitted"
    assert agent.ok("memory_read", key="home")["memory"]["id"] == first["memory"]["id"]
    assert PORTO in agent.text
    assert agent.ok("memory_recall", query="Where does Ines Duarte live?")["results"]
    assert PORTO in agent.text
    assert agent.ok("memory_recall", query="Where does Omar Haddad live?")["abstained"]
    assert "do not guess" in agent.text

    token = agent.ok("memory_reserve", key="home", ttl_seconds=60)["token"]
    assert token in agent.text
    moved = agent.ok("memory_write", key="home", text=BRAGA, reservation=token)["memory"]
    stale = agent.fails("memory_write", key="home", text=PORTO, reservation=token)
    assert (stale["outcome"], stale["current"][0]["text"]) == ("stale", BRAGA)

    voted = agent.ok("memory_feedback", memory_id=moved["id"], action="important", reason="Asked twice")
    assert voted["memory"]["importance"] == 0.65
    assert agent.ok("memory_provenance", memory_id=moved["id"])["events"][-1]["reason"] == "Asked twice"
    assert agent.ok("memory_delete", key="home", reason="Wrong")["memory"]["status"] == "deleted"
    assert agent.fails("memory_delete", key="home")["error"]["code"] == "not_found"

    boats = "Omar Haddad owns 2 boats."
    call = {"text": f"We met at the Café. {boats}", "title": "call-7", "scope": "acme"}
    document = agent.ok("memory_add_document", **call)["document"]
    assert document["id"] in agent.text
    assert agent.ok("memory_add_document", **call)["document"] == document
    cited = agent.ok("memory_write", text=boats, evidence=boats, document=document["id"], scope="acme")
    receipt = cited["memory"]["receipt"]
    assert call["text"].encode()[receipt["byte_start"] : receipt["byte_end"]].decode() == boats

    site.client("crm").write("The plan is Team.", key="plan")
    assert agent.fails("memory_delete", key="plan")["error"]["code"] == "not_own"
    held = agent.ok(
        "memory_write", key="plan", text="The plan is Free.", arbitration="trust", ttl_seconds=600
    )
    assert held["outcome"] == "quarantined"
    assert held["review"] in agent.text
    assert agent.ok("memory_read", key="plan")["memory"]["disputed"]
    assert "disputed: it may be out of date" in agent.text
    assert [each["id"] for each in agent.ok("memory_pending_conflicts")["reviews"]] == [held["review"]]
    assert agent.ok("memory_review_status", review_id=held["review"])["review"]["status"] == "open"
    trust = {each["name"]: each["trust"] for each in agent.ok("memory_trust_report")["sources"]}
    assert (trust["bot"], trust["crm"]) == (0.5, 0.5)
    assert agent.succeeded == set(agent.tools())


def test_only_a_reviewer_is_offered_release_and_only_when_it_is_exposed(site, connect):
    site.client("crm").write("The plan is Team.", key="plan")
    agent = connect(site.token("bot"), "--expose-release")
    first, second = (
        agent.ok("memory_write", key="plan", text=f"The plan is {plan}.")["review"]
        for plan in ("Free", "Pro")
    )
    assert "memory_release" not in agent.tools()
    assert (
        agent.fails("memory_release", quarantine_id=first, decision="accept")["error"]["code"] == "forbidden"
    )
    assert "memory_release" not in connect(site.token("rita", "reviewer")).tools()

    reviewer = connect(site.token("rita", "reviewer"), "--expose-release")
    assert "memory_release" in reviewer.tools()
    seen = reviewer.ok("memory_review_status", review_id=second)["review"]["version"]
    reviewer.ok("memory_release", quarantine_id=first, decision="accept")
    reviewer.fails("memory_release", quarantine_id=second, decision="accept", version=seen)
    rejected = reviewer.ok("memory_release", quarantine_id=second, decision="reject")
    assert rejected["review"]["memory"]["status"] == "rejected"
    assert agent.ok("memory_read", key="plan")["memory"]["text"] == "The plan is Free."


def test_the_mm_set(site, connect):
    agent = connect(site.token("bot"), "--tools", "mm")
    assert agent.ok("mm_search", query="Porto") == {"memories": []}
    assert agent.ok("mm_rejections")["events"] == []

    first = agent.ok("mm_remember", text=PORTO, source="crm")["memory"]
    assert (first["source"], first["source_kind"]) == ("bot", "crm")
    second = agent.ok("mm_remember", text=BRAGA, supersedes=first["id"])["memory"]
    assert [each["id"] for each in agent.ok("mm_search", query="Duarte")["memories"]] == [second["id"]]

    agent.ok("mm_feedback", mem_id=second["id"], action="unimportant", reason="Old `news`\n# Heading")
    assert agent.ok("mm_provenance", mem_id=second["id"])["markdown"] == agent.text
    assert agent.text.endswith('**unimportant** by `bot`: 0.5 → 0.35, reason ``"Old `news`\\n# Heading"``')
    assert agent.ok("mm_rejections", window="7d")["signal_counts"]["down_vote"] == 1
    assert agent.succeeded == set(agent.tools())


def test_the_fireweed_set(site, connect):
    agent = connect(site.token("bot"), "--tools", "fireweed")
    call, boats = f"We met at the Café. {PORTO}", "Omar Haddad owns 2 boats."
    assert agent.ok("export_memory")["memories"] == agent.ok("review_quarantine")["reviews"] == []
    unknown = agent.fails("remember", claim=PORTO, evidence=PORTO, source_id="call-7")
    assert unknown["error"]["code"] == "unknown_source"

    document = agent.ok("add_source", source_id="call-7", text=call, origin="phone")["document"]
    assert agent.ok("add_source", source_id="call-7", text=call)["document"] == document
    receipt = agent.ok("remember", claim=PORTO, evidence=PORTO, source_id="call-7")["memory"]["receipt"]
    assert call.encode()[receipt["byte_start"] : receipt["byte_end"]].decode() == PORTO
    assert agent.ok("remember", claim=boats, evidence=boats, source_text=boats)["memory"]["receipt"]
    assert agent.fails("remember", claim="Omar Haddad owns 3 boats.", evidence=boats)["outcome"] == "refused"
    assert "numeral_invented" in agent.text
    assert 'Words at fault: ["3"' in agent.text

    assert agent.ok("recall", query="Where does Ines Duarte live?")["results"][0]["memory"]["text"] == PORTO
    traced = agent.ok("trace_evidence", claim="ines duarte lives in porto")
    assert (traced["exact"], traced["memories"][0]["receipt"]) == (True, receipt)
    assert not agent.ok("trace_evidence", claim="Ines Duarte never lived in Porto.")["exact"]
    assert (agent.ok("verify_receipts")["checked"], agent.ok("verify_receipts")["failed"]) == (2, [])
    assert agent.ok("memory_stats")["memories"]["active"] == 2
    assert [agent.ok("export_memory", limit=limit)["more"] for limit in (1, 2)] == [True, False]

    assert not agent.ok("forget", subject="Ines Duarte")["erased"]
    assert len(agent.ok("export_memory")["memories"]) == 2
    root = site.token("root", "admin")
    asked = connect(root, "--tools", "fireweed").ok("forget", subject="Ines Duarte")
    assert (asked["erased"], len(agent.ok("export_memory")["memories"])) == (False, 2)
    with Client(site.url, root) as admin:
        seen = admin.erase("Ines Duarte", dry_run=True).fingerprint
        assert (
            admin.approve_erasure(asked["id"], previewed=seen).certificate["body"]["counts"]["memories"] == 1
        )
    assert agent.fails("remember", claim=PORTO, evidence=PORTO)["reasons"][0]["code"] == "previously_erased"
    held = agent.ok("remember", claim=PORTO, evidence=PORTO, acknowledge_erasure=True)
    assert [each["id"] for each in agent.ok("review_quarantine", limit=5)["reviews"]] == [held["review"]]
    assert agent.succeeded == set(agent.tools())


def test_arguments_as_hosts_and_models_send_them(site, connect):
    agent = connect(site.token("bot"))
    memory = agent.ok(
        "memory_write", key="k", text="[1,2]", tags='["garden"]', metadata='{"a": 1}', ttl_seconds="600"
    )["memory"]
    assert (memory["text"], memory["tags"], memory["metadata"]) == ("[1,2]", ["garden"], {"a": 1})
    memory = agent.ok("memory_write", key="null", text='{"a": 1}', tags="garden", evidence=None)["memory"]
    assert (memory["key"], memory["text"], memory["tags"]) == ("null", '{"a": 1}', ["garden"])
    assert agent.ok("memory_pending_conflicts", limit=None)["reviews"] == []
    for bad in [
        {"tags": '["garden"'},
        {"metadata": "[]"},
        {"colour": "red"},
        {"importance": 7},
        {"key": "\0"},
    ]:
        assert agent.fails("memory_write", text=PORTO, **bad)["error"]["code"] == "invalid"
        assert next(iter(bad)) in agent.text


def test_a_delete_stays_in_its_scope(site, connect):
    agent = connect(site.token("bot"), "--any-scope")
    agent.ok("memory_write", key="plan", text="The plan is Free.")
    private = agent.ok("memory_write", key="plan", text="The plan is Pro.", audience="private")["memory"]
    agent.ok("memory_write", key="plan", text="The plan is Team.", scope="acme")
    assert agent.ok("memory_delete", key="plan", scope="acme")["memory"]["text"] == "The plan is Team."
    agent.fails("memory_delete", key="plan", scope="acme")
    assert agent.fails("memory_delete", key="plan")["error"]["code"] == "ambiguous"
    agent.ok("memory_delete", key="plan", memory_id=private["id"])
    assert agent.ok("memory_read", key="plan", scope="acme")["memory"]["text"] == "The plan is Free."


@pytest.mark.parametrize(("tools", "tool"), [("memory", "memory_write"), ("mm", "mm_remember")])
def test_a_model_can_follow_the_hint_on_an_erased_subject(site, connect, tools, tool):
    admin = site.client("root", "admin")
    admin.write(PORTO)
    admin.erase("Ines Duarte")
    agent = connect(site.token("bot"), "--tools", tools)
    agent.fails(tool, text=BRAGA)
    assert "acknowledge_erasure" in agent.text
    assert agent.ok(tool, text=BRAGA, acknowledge_erasure=True)["outcome"] == "quarantined"
