import base64
import hashlib
import hmac
import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
import rfc8785

from governance import transfer
from governance.errors import Conflict
from governance.models import Erasure
from governance.proofs import merkle, notes
from governance.queries import export_rows
from governance.transfer import archive
from tests.transfer.support import events, exported, records

# Local to an installation, or worked out again by a load.
LEFT_BEHIND = {"id", "tenant", "key_id", "sealed", "rank", "plan"}


@pytest.mark.parametrize("kind", sorted(set(archive.TYPES) - {"event"}))
def test_no_column_is_forgotten(kind):
    model, columns = archive.TYPES[kind]
    carried = {*columns.split(), *export_rows.reference_fields(model)}
    assert carried == {field.name for field in model._meta.fields} - LEFT_BEHIND


def hold_and_lift(admin):
    admin.post("/holds", scope="acme", reason="a dispute").raise_for_status()
    admin.admit("Likes tea.", scope="closed")
    erasure = admin.post("/erasures", scope="closed", whole_scope=True).json()["id"]
    admin.post(f"/erasures/{erasure}/lift", reason="asked to").raise_for_status()


def settle_by_rule(admin, chat):
    admin.post("/policy/rules", source="chat", reasons=["contradiction"], choice="new").raise_for_status()
    for text in ("Has 2 children", "Has 3 children"):
        chat.admit(text, scope="user-7")


def test_an_export_holds_every_type_and_can_be_checked_on_its_own(lived_in, admin, chat):
    hold_and_lift(admin)
    settle_by_rule(admin, chat)
    reply = admin.get("/export")
    header, *body, end = records(reply.content)
    assert (reply.headers["Content-Type"], header["version"]) == ("application/x-ndjson", 2)
    assert {each["type"] for each in body} == set(archive.TYPES)
    before_end = reply.content[: reply.content.rindex(b'{"type":"end"')]
    assert (end["records"], end["sha256"]) == (len(body), hashlib.sha256(before_end).hexdigest())
    assert b"goats" not in reply.content

    entries = [each["entry"] for each in records(reply.content, "event")]
    note = notes.open_note(header["checkpoint"], base64.b64decode(header["public_keys"][0]))
    tree = merkle.Tree([merkle.leaf_hash(rfc8785.dumps(entry)) for entry in entries])
    assert notes.Checkpoint.parse(note).root == tree.root

    memory = records(reply.content, "memory")[2]
    filled = {name: value for name, value in memory["content"].items() if value}
    plain = json.dumps(filled, ensure_ascii=False, separators=(",", ":")).encode()
    commitment = hmac.new(base64.b64decode(memory["commitment_key"]), plain, "sha256").hexdigest()
    assert commitment == next(each for each in entries if each.get("memory") == memory["id"])["commitment"]


def test_an_export_is_an_event_even_if_nobody_reads_it(world):
    transfer.export(actor=world.client("audit", "auditor").actor).close()
    [event] = events(world, type="exported")
    assert (event.actor, event.data["selection"]) == ("audit", "tenant")


def test_agents_and_reviewers_cannot_export(world, crm, reviewer):
    assert [client.get("/export").status_code for client in (crm, reviewer)] == [403, 403]
    assert not events(world, type="exported")


def test_an_export_holds_nothing_of_another_tenant(world, crm, new_world):
    crm.admit("The gate is green.")
    new_world().client("crm").admit("The shed is locked.")
    assert [each["content"]["text"] for each in records(exported(world), "memory")] == ["The gate is green."]


def test_a_subject_gets_all_that_is_held_on_them_and_no_more(lived_in, admin):
    export = admin.get("/export", subject="oriel vance").content
    assert [each["status"] for each in records(export, "memory")] == ["superseded", "active", "pending"]
    assert [each["status"] for each in records(export, "review")] == ["decided", "open"]
    assert [each["content"]["text"] for each in records(export, "note")] == ["asked them"]
    assert "superseded" in [each["entry"]["type"] for each in records(export, "event")]
    assert not [word for word in (b"Bram", b"runner", b"marker_key", b"commitment_key") if word in export]
    assert b"riel" not in bytes(events(lived_in, type="exported").get().leaf)


def test_a_subject_gets_their_own_sentences_of_a_document(lived_in):
    export = exported(lived_in, subject="Bram Oduya")
    offered = {each["content"]["text"]: "possible" in each for each in records(export, "sentence")}
    assert offered == {"Bram Oduya plays the oboe.": False, "The café opens at nine. ": True}


def test_namesakes_are_told_apart_by_scope(world, crm, admin):
    for scope in ("north", "south"):
        crm.admit(f"John Smith farms in the {scope}.", scope=scope)
    assert admin.get("/export", subject="John Smith").json()["code"] == "ambiguous_subject"
    assert admin.get("/export", subject="Nobody Known").status_code == 404
    for query in ({"subject": "John Smith", "scope": "north"}, {"scope": "north"}):
        export = admin.get("/export", **query).content
        assert (len(records(export, "memory")), b"south" in export) == (1, False)


def test_an_unfinished_erasure_holds_the_export_back(lived_in):
    request = Erasure.objects.filter(tenant=lived_in.tenant, status="requested")
    request.update(status="failed")
    with pytest.raises(Conflict, match="has not reached its certificate"):
        exported(lived_in)
    Erasure.objects.filter(tenant=lived_in.tenant, status="failed").update(status="requested")


def test_an_export_shows_one_moment(world, crm):
    crm.admit("The gate is green.")
    stream = transfer.export(actor=world.operator)
    header = next(stream)
    with ThreadPoolExecutor(1) as other_connection:
        other_connection.submit(crm.admit, "The shed is locked.").result()
    assert len(records(header + b"".join(stream), "memory")) == 1


def test_the_manual_names_every_field_and_its_reader_works(lived_in, admin, tmp_path):
    hold_and_lift(admin)
    manual = (Path(__file__).parents[2] / "docs/transfer.md").read_text("utf-8")
    (tmp_path / "acme.jsonl").write_bytes(export := exported(lived_in))
    fields = {name for each in records(export) for name in [*each, *(each.get("content") or ())]}
    assert [name for name in fields if f"`{name}`" not in manual] == []
    reader = manual.partition("```python\n")[2].partition("```")[0]
    done = subprocess.run([sys.executable, "-Ic", reader], cwd=tmp_path, capture_output=True, check=True)
    assert b"Bram Oduya plays the oboe." in done.stdout
