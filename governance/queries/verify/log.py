"""The first pass: every event in order, and the tree that they make."""

from collections.abc import Sequence
from typing import Any

from governance.models import Document, Erasure, Event, EventType, Memory, Note, Review, TreeNode
from governance.proofs import merkle, notes
from governance.queries.verify import grants, rows
from governance.queries.verify.audit import Audit
from governance.storage import ledger, sql

AFTER_A_RESTORE = "If the database was put back from a backup, finish with `memdocket restore`"
_LINKS: dict[str, type[Memory] | type[Review] | type[Note]] = {
    "memory": Memory,
    "review": Review,
    "note": Note,
}


def check(audit: Audit, checkpoints: Sequence[notes.Checkpoint]) -> grants.Replay:
    frontier, granted = merkle.Frontier(), grants.Replay()
    for chunk in audit.chunks(Event, "events"):
        completed, uids = [], _linked_uids(chunk)
        for event in chunk:
            _check_event(audit, event, frontier.size + 1, uids)
            completed += frontier.append(merkle.leaf_hash(bytes(event.leaf)))
            if any(each.size == frontier.size and each.root != frontier.root for each in checkpoints):
                audit.fail(f"events 1 to {frontier.size}", f"they are not the ones signed. {AFTER_A_RESTORE}")
            _add_up(audit, event)
            granted.take(event)
        _check_nodes(audit, [node for node in completed if node[0] >= ledger.KEPT_LEVEL])
        _check_named_rows(audit, chunk)
        _check_reasons(audit, chunk)
    if (signed := max((each.size for each in checkpoints), default=0)) > frontier.size:
        cause = f"it is missing: the log ends short of a checkpoint of {signed} events. {AFTER_A_RESTORE}"
        audit.fail(f"event {frontier.size + 1}", cause)
    if audit.head.size != frontier.size:
        cause = f"the log has {frontier.size} events, but its head counts {audit.head.size}"
        audit.fail(f"event {min(frontier.size, audit.head.size) + 1}", cause)
    audit.summary.events, audit.summary.checkpoints = frontier.size, len(checkpoints)
    return granted


def _linked_uids(events: list[Event]) -> dict[tuple[str, int | None], str]:
    return {
        (link, row_id): uid
        for link, model in _LINKS.items()
        for row_id, uid in model.objects.filter(
            id__in={getattr(event, f"{link}_id") for event in events} - {None}
        ).values_list("id", "uid")
    }


def _check_event(audit: Audit, event: Event, seq: int, uids: dict[tuple[str, int | None], str]) -> None:
    what = f"event {seq}"
    if event.id != ledger.event_id(audit.tenant.id, seq):
        audit.fail(what, "it is missing")
    if ledger.leaf_mac(audit.tenant.id, bytes(event.leaf)) != bytes(event.mac):
        audit.fail(what, "its entry has been edited")
    entry = event.entry
    if entry["seq"] != seq:
        audit.fail(what, f"event {entry['seq']} stands in its place")
    for column, value in ledger.columns(audit.tenant.id, entry).items():
        if getattr(event, column) != value:
            audit.fail(what, f"its column `{column}` differs from its entry")
    named = {
        "memory": entry.get("memory"),
        "review": entry.get("review"),
        "note": entry.get("reason", {}).get("id"),
    }
    for link, uid in named.items():
        if (found := uids.get((link, getattr(event, f"{link}_id")))) != uid:
            audit.fail(what, f"it points at the wrong {link}" if found else f"its {link} {uid} is missing")


def _add_up(audit: Audit, event: Event) -> None:
    if event.source:
        audit.counts[event.source].update(event.counts())
    audit.statuses[event.old_status] -= 1
    audit.statuses[event.new_status] += 1
    data = event.data
    if event.type == EventType.REDACTED and "document" in data:
        before: dict[str, Any] = audit.redacted.get(data["document"], {})
        audit.redacted[data["document"]] = {
            "commitment": event.entry.get("commitment") or before.get("commitment"),
            "erased": data.get("erased") or before.get("erased"),
        }
    elif event.type == EventType.ERASURE_APPLIED:
        audit.markers += data.get("markers", 0)
    elif event.type == EventType.ERASURE_LIFTED:
        audit.markers -= data["markers"]
    elif event.type == EventType.LOG_RESTARTED:
        audit.restarted_as = data["origin"]


def _check_nodes(audit: Audit, nodes: list[tuple[int, int, bytes]]) -> None:
    """Proofs and checkpoints are made from the stored nodes."""
    for level in sorted({level for level, _, _ in nodes}):
        computed = {position: digest for each, position, digest in nodes if each == level}
        for node in TreeNode.objects.filter(tenant=audit.tenant, level=level, position__in=computed):
            if bytes(node.digest) != computed[node.position]:
                first = (node.position << level) + 1
                audit.fail(f"events {first} to {first + (1 << level) - 1}", "their stored hash is wrong")


def _check_named_rows(audit: Audit, events: list[Event]) -> None:
    """Rows that an event names in its data, where no foreign key holds them."""
    for kind, name, table in (
        (EventType.DOCUMENT_ADDED, "document", Document.objects.all()),
        (EventType.ERASURE_REQUESTED, "erasure", Erasure.objects.all()),
        (EventType.ERASURE_APPLIED, "erasure", Erasure.objects.all()),
        (EventType.ERASURE_CERTIFIED, "certificate", Erasure.objects.exclude(certificate="")),
    ):
        if named := {each.data[name]: each.seq for each in events if each.type == kind and name in each.data}:
            present = set(table.filter(tenant=audit.tenant, uid__in=named).values_list("uid", flat=True))
            for uid in named:
                if uid not in present:
                    audit.fail(f"event {named[uid]}", f"its {name} {uid} is missing")


def _check_reasons(audit: Audit, events: list[Event]) -> None:
    committed = {event.note_id: event.entry["reason"]["commitment"] for event in events if event.note_id}
    for note in rows.opened(audit, sql.by_id(Note, committed)):
        if committed[note.id] and not note.is_erased:
            rows.compare(audit, note, {"commitment": committed[note.id]})
