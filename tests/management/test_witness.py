"""`memdocket witness` against real servers, whose operators restore, rewrite and change keys."""

import base64
import json
from datetime import timedelta

import httpx
import pytest
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from django.test import Client

from governance import clock
from governance.actions import checkpoint
from governance.clients import witness
from governance.clients.witness import Exit
from governance.models import Event
from governance.models import Installation as InstallationRow
from governance.proofs import notes, statements
from governance.proofs.statements import Statement
from governance.queries import ledger
from governance.storage import signing
from tests.management.scripts import run_script
from tests.support.installation import Installation
from tests.support.ports import free_port

NONCE = "0" * 32

# With the master secret and both databases: another name on an event, and all that covers it made anew.
_REWRITE = """
import json, rfc8785
from django.db import connection
from governance.actions import checkpoint
from governance.models import *
from governance.queries import actors
from governance.storage import ledger, sql
if sql.is_sqlite():
    for (name,) in sql.query("SELECT name FROM sqlite_master WHERE type = 'trigger'"):
        sql.query(f"DROP TRIGGER {name}")
else:
    sql.query("ALTER TABLE governance_event DISABLE TRIGGER USER")
event = Event.objects.get(type="token_created")
leaf = rfc8785.dumps(event.entry | {"actor": "someone-else"})
mac = ledger.leaf_mac(event.tenant_id, leaf)
Event.objects.filter(id=event.id).update(leaf=leaf, actor="someone-else", mac=mac)
if sys.argv[1:]:
    for model in (TreeNode, Checkpoint, KeptCheckpoint):
        model.objects.all().delete()
    checkpoint.sign_checkpoint(actor=actors.operator("default"))
"""


@pytest.fixture
def watch(tmp_path, capsys):
    """Looks at a server, with the key that it had at the first look. Gives the status and what was said."""
    file = tmp_path / "key"

    def look(url, *options):
        if not file.exists():
            file.write_text(httpx.get(f"{url}/api/v1/keys").json()["keys"][0]["public_key"])
        status = witness.main([url, "--public-key", str(file), *options])
        return status, "".join(capsys.readouterr())

    return look


def ask(last=None, **more):
    return Client(headers={"host": "localhost"}).post(
        "/api/witness", {"nonce": NONCE, "last": last}, "application/json", **more
    )


def test_a_rewritten_and_signed_ledger_passes_verify_but_not_the_witness(new_installation, watch, tmp_path):
    site = new_installation().start("--no-worker")
    crm = site.client("crm")
    assert watch(site.url)[0] == Exit.CONSISTENT
    crm.admit("Corvin Hale owns a bookshop.")
    elsewhere = Installation(tmp_path / "nowhere")
    assert "Consistent" in elsewhere.run("witness", site.url, "--public-key", "key").stdout

    assert run_script(site, _REWRITE).stderr == ""
    status, said = watch(site.url, "--state", str(tmp_path / "newcomer"))
    assert (status, "no longer matches" in said) == (Exit.INCONSISTENT, True)
    assert run_script(site, _REWRITE, "and sign").stderr == ""
    crm.admit("Tea is at four.")
    site.run("verify")
    done = elsewhere.run("witness", site.url, "--public-key", "key", check=False)
    assert (done.returncode, ": fork." in done.stderr, elsewhere.home.exists()) == (4, True, False)

    [file] = tmp_path.glob("key.witness.evidence-*.json")
    evidence, key = json.loads(file.read_text()), base64.b64decode((tmp_path / "key").read_text())
    before, after = (
        Statement.parse(notes.open_note(note, key))
        for note in (evidence["before"], evidence["after"]["statement"])
    )
    assert before.logs.keys() == after.logs.keys()
    assert before.logs != after.logs
    site.kill()
    assert watch(site.url)[0] == Exit.INCONSISTENT  # it stands, whatever the server does next


def test_a_restored_backup_is_a_rewind_only_if_it_loses_what_was_seen(new_installation, watch, tmp_path):
    site = new_installation().start("--no-worker")
    crm = site.client("crm")
    site.run("backup", "monday")
    watch(site.url)
    site.kill()
    site.run("restore", "monday", "--replace")
    site.run("tenant", "create", "acme")
    site.start("--no-worker")
    for number in range(3):
        crm.admit(f"Shelf {number} is full.", key=f"shelf {number}")
    assert watch(site.url)[0] == Exit.CONSISTENT
    site.kill()
    site.run("restore", "monday", "--replace")
    site.start("--no-worker")
    status, said = watch(site.url)
    assert (status, said.count(": rewind."), "is gone" in said, "after a restore" in said) == (
        4,
        2,
        True,
        True,
    )
    assert [watch(site.url, *options)[0] for options in ([], ["--accept"], [])] == [4, 0, 0]
    assert len(list(tmp_path.glob("*.evidence-*"))) == 1


def test_it_follows_new_signing_keys_and_then_refuses_the_retired_one(server, watch, monkeypatch, tmp_path):
    watch(server.url)
    retired = signing.current_key()
    newest = [checkpoint.rotate_signing_key(actor_name="cli:test") for _ in range(2)][-1]
    assert f"handed over to {newest}" in watch(server.url)[1]
    kept, ask_server, thiefs = (
        (tmp_path / "key.witness.json").read_text(),
        witness._ask,
        Ed25519PrivateKey.generate(),
    )

    def signed_by(key, *handovers):
        def answer(*arguments):
            text = Statement.parse(ask_server(*arguments).statement).text
            return witness.Answer(
                statement=notes.sign(text, "name", key), proofs={}, handovers=list(handovers)
            )

        return answer

    to_the_thief = notes.sign(statements.handover(thiefs.public_key().public_bytes_raw()), "name", retired)
    replayed = ask_server(server.url, NONCE, None)
    for answer in (signed_by(retired), signed_by(thiefs, to_the_thief), lambda *_: replayed):
        monkeypatch.setattr(witness, "_ask", answer)
        assert watch(server.url)[0] == Exit.UNTRUSTED
    assert (tmp_path / "key.witness.json").read_text() == kept


def test_no_answer_and_bad_files_have_statuses_of_their_own(server, watch, tmp_path):
    keys = httpx.get(f"{server.url}/api/v1/keys")
    for text, encoding in (
        (keys.text, "utf-16"),
        (keys.json()["keys"][0]["verifier_key"] + "\r\n", "utf-8-sig"),
    ):
        (tmp_path / "key").write_text(text, encoding)
        assert "not signed" not in watch(f"{server.url}/api/v1/")[1]
        assert json.loads((tmp_path / "key.witness.json").read_text())["trusted_key"] in keys.text
    fresh = ("--state", str(tmp_path / "fresh"))
    for url in (f"http://127.0.0.1:{free_port()}", f"{server.url}/api/elsewhere"):
        assert watch(url, *fresh)[0] == Exit.UNREACHED
    assert watch("127.0.0.1", *fresh)[0] == Exit.CANNOT_RUN
    for name in ("key.witness.json", "key"):
        (tmp_path / name).write_text("{")
        status, said = watch(server.url)
        assert (status, f"{tmp_path / name}" in said, (tmp_path / name).read_text()) == (2, True, "{")


def test_the_route_names_nobody_and_proves_only_from_what_it_signed(world, crm):
    first, alias = ask().json()["statement"], statements.alias(world.tenant.uid)
    crm.admit("Tea is at four.")
    reply = ask(first)
    assert reply.json()["proofs"][alias]
    assert not any(name in reply.text for name in (world.name, world.tenant.uid, "default"))
    assert not ask(first.replace(NONCE, "1" * 32)).json()["proofs"][alias]


@pytest.mark.parametrize("body", ["", "[]", '{"nonce": "%s\\n"}' % NONCE, '{"nonce": "x"}', b"\xff"])  # noqa: UP031
def test_the_route_signs_nothing_but_a_nonce(installed, body):
    assert Client().post("/api/witness", body, "application/json").status_code == 422


def test_a_token_closes_the_route(installed, monkeypatch):
    monkeypatch.setenv("MEMDOCKET_WITNESS_TOKEN", "open sesame")
    given = [{}, {"Authorization": "Bearer öpen"}, {"Authorization": "Bearer open sesame"}]
    assert [ask(headers=each).status_code for each in given] == [401, 401, 200]


def test_the_console_shows_when_a_witness_last_looked(world):
    browser = Client(headers={"host": "localhost"})
    browser.force_login(world.user("auditor"), "django.contrib.auth.backends.ModelBackend")
    InstallationRow.objects.update(witnesses={})
    assert "None has looked" in browser.get("/").text
    with clock.at(clock.now() - timedelta(hours=3)):
        ask()
    assert "3 h" in browser.get("/").text.partition("Last looked")[2].partition("</time>")[0]


def test_strangers_cannot_look_as_a_witness_or_push_it_off_the_list(installed):
    InstallationRow.objects.update(witnesses={})
    began = clock.now()

    def look(seconds, last=None):
        with clock.at(began + timedelta(seconds=seconds)):
            statement = ask(last).json()["statement"]
        return statement, [
            [round((at - began).total_seconds()) for at in each] for each in ledger.witnesses()
        ]

    ours, _ = look(0)
    for seconds in (20, 40, 60, 80):
        theirs, _ = look(seconds)
    forged = theirs.replace(Statement.parse(theirs).since, Statement.parse(ours).since)
    listed = [[0, 0], [20, 20], [40, 40], [100, 100]]
    assert (look(100, forged)[1], look(101)[1]) == (listed, listed)
    assert look(120, ours)[1] == [[0, 120], *listed[1:]]


def test_no_leaf_can_be_guessed_from_its_hash(world, crm, chat, reviewer):
    world.user("admin"), world.set_policy(second_admin=True)
    crm.admit("The plan is Team.", key="plan")
    reviewer.decide(chat.write("The plan is Solo.", key="plan")["review"], "new").raise_for_status()
    entries = [event.entry for event in Event.objects.filter(tenant=world.tenant)]
    salts = [each["salt"] for each in entries if not (each.get("memory") and each.get("commitment"))]
    assert (len(set(salts)), {len(salt) for salt in salts}) == (len(salts), {32})
