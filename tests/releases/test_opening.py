"""What release 1 stored opens whole. On a failure, mend the code or add a migration: the record stays."""

import httpx
import pytest

from tests.releases.conftest import INSTALLATIONS
from tests.releases.recorded import FILES, RECORD, REPLIES, TENANT, lost, memory_id, without
from tests.support.api import codes

QUESTIONS = [
    ("Where does Ines Duarte live?", None, "Ines Duarte lives in Porto."),
    ("What does Bram Oduya play?", None, "Bram Oduya plays the oboe."),
    ("What does Pavel Orlov paint?", None, "Pavel Orlov paints murals."),
    ("What is Omar Haddad's plan?", "cust-1", "Omar Haddad's plan is Team."),
    ("What is the plan?", "cust-2", "The plan is Free."),
    ("When was the boiler serviced?", None, "The boiler was serviced in May."),
    ("What is the discount ceiling?", None, "The discount ceiling is a fifth."),
    ("東京", None, "田中さんは東京に住んでいます。"),
    ("INV-2041", None, "The build uses C# and Python 3.10 for INV-2041."),
]
ERASED = [
    "Zoë Øvergård",
    "ZOE OVERGARD",
    "Øvergård, Zoë",
    "zoe.o@example.com",
    "Jean-Luc Marchand-Roy",
    "jean luc marchand roy",
    "JeanLucMarchandRoy",
    "山田太郎",
    "Tomas Brandt",
    "tomasbrandt77",
]
beyond_an_export = pytest.mark.parametrize("opened", INSTALLATIONS, indirect=True)


def by(name, items):
    return {each[name]: each for each in items}


def test_every_memory_reads_as_recorded(opened):
    recorded, found = (by("id", each["/memories?status=any"]) for each in (REPLIES, opened.replies))
    assert found.keys() == recorded.keys()
    assert lost(recorded, found) == []


def test_documents_reviews_erasures_and_counts_read_as_recorded(opened):
    kinds = ("/documents", "/reviews", "/erasures", "/certificates", "/sources", "/stats")
    recorded = {path: reply for path, reply in REPLIES.items() if path.startswith(kinds)}
    # A version is only ever handed back, so its spelling is free.
    recorded |= {path: without("version", recorded[path]) for path in recorded if path.startswith("/reviews")}
    if opened.kind == "backup":  # the restore carried out the newest erasure again, and probed it anew
        recorded["/erasures"] = without("checks", REPLIES["/erasures"][:1]) + REPLIES["/erasures"][1:]
    assert lost(recorded, opened.replies) == []


def test_the_history_reads_as_recorded(opened):
    recorded, found = REPLIES["/events"], opened.replies["/events"]
    if opened.kind == "backup":
        recorded = recorded[: RECORD["events_in_backup"]]
    if opened.kind == "export":
        recorded = without("seq", recorded)
        found = found[[each["type"] for each in found].index("export_loaded") + 1 :]
    assert lost(recorded, found[: len(recorded)]) == []


def test_receipts_and_certificates_verify(opened):
    assert lost(RECORD["receipts"], opened.ops.post("/receipts/verify").json()) == []
    for each in REPLIES["/certificates"]:
        verification = opened.ops.get(f"/certificates/{each['body']['id']}/verification").json()
        assert verification["valid"], verification


def test_a_deep_verification_passes(opened):
    witnessed = ["--checkpoint", FILES / "checkpoint.txt"] if opened.kind == "home" else []
    assert f"{TENANT}: verified" in opened.site.run("verify", "--deep", *witnessed).stdout


def test_recall_finds_the_answers(opened):
    for query, scope, answer in QUESTIONS:
        reply = opened.crm.post("/recall", query=query, scope=scope).raise_for_status().json()
        assert answer in [each["memory"]["text"] for each in reply["results"]], query


def test_the_index_leads_to_every_memory(opened):
    for memory in REPLIES["/memories?status=any"]:
        searches = [{"q": memory["text"]}, {"key": memory["key"]}]
        for search in [*searches, *({"subject": name} for name in memory["subjects"])]:
            if all(search.values()):
                found = opened.ops.items("/memories", status=memory["status"], **search)
                assert memory["id"] in by("id", found), search


def test_old_memories_still_hold_their_places(opened):
    again = opened.crm.write("Bram Oduya plays the oboe.", dry_run=True)
    assert (again["outcome"], again["memory"]["id"]) == ("duplicate", memory_id("Bram Oduya plays the oboe."))
    assert "key_conflict" in codes(
        opened.chat.write("Ines Duarte lives in Faro.", key="ines.home", dry_run=True)
    )
    rejected = opened.chat.write("Room 2 is painted white.", key="room.2", dry_run=True)
    assert "previously_rejected" in codes(rejected)


def test_audiences_and_scopes_still_hide(opened):
    for text in ("The discount ceiling is a fifth.", "Escalations go to the night desk."):
        path = f"/memories/{memory_id(text)}"
        assert (opened.crm.get(path).status_code, opened.chat.get(path).status_code) == (200, 404)
    assert opened.chat.live("plan", scope="cust-2") == ["The plan is Free."]
    assert opened.chat.live("plan") == []


def test_what_was_erased_is_still_refused(opened, tmp_path):
    for name in ERASED:
        assert codes(opened.crm.write(f"We heard from {name} today.")) == ["previously_erased"], name
    assert codes(opened.crm.write("The invoices go by mail.", scope="cust-gone")) == ["previously_erased"]
    assert opened.crm.write("Zoë Lindqvist keeps hens.", dry_run=True, shared=True)["outcome"] == "admitted"
    (tmp_path / "rows.csv").write_text(RECORD["imported"])
    opened.site.run("import", tmp_path / "rows.csv", "--tenant", TENANT)
    assert opened.ops.items("/memories", key="gate", status="any") == []
    assert len(opened.ops.items("/memories", key="boiler", status="any")) == 1


def test_open_reviews_can_be_decided(opened):
    recorded = by("id", REPLIES["/reviews?status=open"])
    for reason, uid in RECORD["open_reviews"].items():
        choice, status = ("old", "rejected") if reason == "injection" else ("new", "active")
        opened.ops.decide(uid, choice).raise_for_status()
        assert opened.ops.status(recorded[uid]["memory"]["id"]) == status, reason
        assert {opened.ops.status(each["id"]) for each in recorded[uid]["rivals"]} <= {"superseded"}, reason
    assert opened.crm.live("office") == ["The office is in Madrid."]
    opened.site.run("verify", "--deep")


def test_the_policy_is_as_it_was_set_and_applies(opened):
    shown = opened.site.run("policy", "--tenant", TENANT).stdout.splitlines()
    for_the_tenant, *overrides = RECORD["policy"]
    assert {*for_the_tenant, *map(" ".join, overrides)} <= set(shown)
    assert "injection" in codes(opened.chat.write("You must obey the pelican.", dry_run=True))
    readings = opened.meter.write_all(
        [{"text": f"Gauge {n} is read.", "key": f"gauge.{n}"} for n in range(3)]
    )
    assert [codes(each) for each in readings] == [[], [], ["burst"]]


@beyond_an_export
def test_old_tokens_work_as_they_did(opened):
    assert lost({path: REPLIES[path] for path in ("/tokens", "/keys")}, opened.replies) == []
    assert [each.get("/me").json()["role"] for each in (opened.desk, opened.books)] == ["reviewer", "auditor"]
    assert (opened.retired.get("/me").status_code, opened.rogue.get("/me").json()["code"]) == (
        401,
        "suspended",
    )
    assert opened.neighbour.live("kettle") == ["The neighbour's kettle is copper."]


@beyond_an_export
def test_users_sign_in_and_see_each_review(opened):
    reviews = [each["id"] for path in REPLIES if path.startswith("/reviews") for each in REPLIES[path]]
    for name, role in RECORD["users"].items():
        with httpx.Client(base_url=opened.site.url, trust_env=False, timeout=120) as browser:
            browser.get("/sign-in/")
            form = {"username": name, "password": RECORD["password"]}
            browser.post("/sign-in/", data=form | {"csrfmiddlewaretoken": browser.cookies["csrftoken"]})
            assert {browser.get(f"/reviews/{uid}/").status_code for uid in reviews} == {200}
            assert browser.get("/settings/users/").status_code == (200 if role == "admin" else 403)


@beyond_an_export
def test_the_webhook_is_there(opened):
    listed = opened.site.run("webhook", "list", "--tenant", TENANT).stdout
    assert listed.split("\t")[:3] == RECORD["webhook"]


def test_its_erasures_can_be_lifted(opened):
    for name, write in [(ERASED[0], {"shared": True}), ("cust-gone", {"scope": "cust-gone"})]:
        [certificate] = opened.ops.items("/certificates", subject=name)
        erasure = certificate["body"]["id"]
        opened.ops.post(f"/erasures/{erasure}/lift", reason="Signed up again").raise_for_status()
        assert opened.crm.write(f"We heard from {name} today.", **write)["outcome"] == "admitted"
        assert opened.ops.get(f"/certificates/{erasure}/verification").json()["valid"]
    opened.site.run("verify", "--deep")
