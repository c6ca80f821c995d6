"""The second pass: every sealed row opens, and is what the events say that it is."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from datetime import datetime
from typing import Any

from governance.errors import Damaged
from governance.models import (
    SEALED_MODELS,
    Document,
    Erasure,
    Event,
    EventType,
    Memory,
    Review,
    ReviewStatus,
    SealedRow,
    Sentence,
    Source,
    Status,
)
from governance.queries import erasures, receipts, unseal
from governance.queries.verify import deep
from governance.queries.verify.audit import Audit
from governance.storage import kept_decisions, keyring, ledger, records, sql, tenants


def check(audit: Audit) -> None:
    further: dict[type[SealedRow], Callable[[Audit, Any], None]] = {
        Memory: _check_memories,
        Document: _check_documents,
        Erasure: _check_certificates,
    }
    # Memories first: a document's receipts can be judged only once they are known to be sound.
    for model in sorted(SEALED_MODELS.values(), key=lambda model: (model is Document, model is not Memory)):
        for chunk in audit.chunks(model, f"{model._meta.model_name} records"):
            rows = opened(audit, chunk)
            if model in further:
                further[model](audit, rows)
            if audit.deep:
                deep.check(audit, rows)
            audit.summary.records += len(chunk)


def opened(audit: Audit, rows: Sequence[SealedRow]) -> list[SealedRow]:
    """Without the rows that an erasure is at work on."""
    keys = keyring.fetch({row.key_id for row in rows})
    if lost := {row for row in rows if row.sealed is not None and row.key_id not in keys}:
        _check_lost(audit, lost)
        rows = [row for row in rows if row not in lost]
    if odd := [row for row in rows if (row.sealed is None) != (keys.get(row.key_id) is None)]:
        excused = {key for plan in audit.erasures_under_way() for key in (*plan.keys, plan.own_key)}
        excused |= kept_decisions.released_keys()  # a release, too, goes to the keyring first
        for row in odd:
            if row.key_id not in excused:
                emptied = "its text was removed, but not by an erasure"
                audit.fail(row.label, emptied if row.sealed is None else "its key is destroyed")
        rows = [row for row in rows if row not in odd]
    try:
        records.unseal(rows, with_commitments=True)
    except Damaged:
        bad = next(row for row in rows if not hasattr(row, "content"))
        audit.fail(bad.label, "its ciphertext does not open: it was altered, or belongs to another row")
    for row in rows:
        # A request's scope is the one that its name was found in, which its text need not say.
        scope = getattr(row.content, "scope", None)
        if hasattr(row.content, "scope") and not (row.is_erased or isinstance(row, Erasure)):
            compare(audit, row, {"scope": tenants.scope_digest(audit.tenant, scope)}, "its sealed text")
    return [row for row in rows if row.is_erased == (keys.get(row.key_id) is None)]


def _check_lost(audit: Audit, rows: set[SealedRow]) -> None:
    """Only what can be erased by its id fails. A subject, reason or request without a key is counted."""
    for row in sorted(rows, key=lambda row: row.id):
        if isinstance(row, Memory | Document | Sentence):
            whole = row.document if isinstance(row, Sentence) else row
            audit.fail(row.label, f"its key is lost. Put back a keyring that has it, or erase {whole.label}")
        audit.summary.lost.add(row.label)


def compare(audit: Audit, row: SealedRow, expected: dict[str, Any], witness: str = "the ledger") -> None:
    for name, value in expected.items():
        if (stored := getattr(row, name)) != value:
            if name == "commitment":
                audit.fail(row.label, "its text is not the one that the ledger commits to")
            audit.fail(row.label, f"its {name} is {stored}, but {witness} says {value}")


def _check_memories(audit: Audit, memories: list[Memory]) -> None:
    history = defaultdict(list)
    for event in sorted(
        sql.select(Event, *sql.among("memory_id", [each.id for each in memories])), key=lambda e: e.id
    ):
        history[event.memory_id].append(event)
    unseal.attach(memories, "source", Source)
    reviews = list(Review.objects.filter(memory__in=memories))
    held = {review.memory_id for review in reviews if review.status == ReviewStatus.OPEN}
    for review in reviews:
        _check_bulk(audit, review, history[review.memory_id])
    for memory in memories:
        events = history[memory.id]
        if not events:
            audit.fail(memory.label, "no event accounts for it")
        expected = _replayed(audit, events)
        if memory.is_erased:
            expected.pop("commitment", None)
        compare(audit, memory, expected)
        if memory.admitted and memory.status in (Status.PENDING, Status.REJECTED):
            audit.fail(memory.label, f"it is {memory.status}, but marked for every agent to read")
        if events[0].source != memory.source.name:
            audit.fail(
                memory.label, f"its source is {memory.source.name}, but the ledger says {events[0].source}"
            )
        if (memory.id in held) != (memory.status == Status.PENDING):
            audit.fail(
                memory.label,
                f"it is {memory.status}, but has {'an' if memory.id in held else 'no'} open review",
            )


def _check_bulk(audit: Audit, review: Review, events: list[Event]) -> None:
    """Or undoing a bulk decision would reopen other reviews than it decided."""
    moves = [event for event in events if event.review_id == review.id and event.new_status]
    if moves and review.bulk != moves[-1].data.get("bulk"):
        audit.fail(f"review {review.uid}", "its bulk decision is not the one that the ledger names")


def _replayed(audit: Audit, events: list[Event]) -> dict[str, Any]:
    """A memory's columns, from its events alone."""
    born = events[0].data
    state = {name: born[name] for name in ("audience", "importance", "grounding") if name in born}
    state |= {"status": "", "pinned": born.get("pinned", False)}
    ends = born.get("expires_at", "never")
    for event in events:
        if event.new_status:
            if event.old_status != state["status"]:
                cause = f"it found its memory {event.old_status}, where the ledger has {state['status']}"
                audit.fail(f"event {event.seq}", cause)
            state["status"] = event.new_status
        if "commitment" in event.entry:
            state["commitment"] = event.entry["commitment"]
        if event.type in (EventType.IMPORTANT, EventType.UNIMPORTANT):
            state["importance"] = event.new
        elif event.type in (EventType.PINNED, EventType.UNPINNED):
            state["pinned"] = event.type == EventType.PINNED
        elif event.type == EventType.EXTENDED:
            ends = event.new
    return state | {"expires_at": None if ends == "never" else datetime.fromisoformat(ends)}


def _check_documents(audit: Audit, documents: list[Document]) -> None:
    ids = [ledger.event_id(audit.tenant.id, each.added_seq) for each in documents]
    added = {event.data.get("document"): event for event in sql.by_id(Event, ids)}
    for document in documents:
        if (event := added.get(document.uid)) is None:
            audit.fail(document.label, "no event accounts for it")
        since = audit.redacted.get(document.uid, {})
        expected = {name: event.data[name] for name in ("audience", "root") if name in event.data}
        if not document.is_erased:
            expected["commitment"] = since.get("commitment") or event.entry.get("commitment")
        compare(audit, document, expected)
        _check_receipts(audit, document)


def _check_receipts(audit: Audit, document: Document) -> None:
    _, fault = receipts.document_state(document)
    report = receipts.Report() if fault else receipts.check(Memory.objects.filter(document=document))
    audit.summary.receipts += report.checked
    faults = (
        {document.label: fault} if fault else {f"memory {uid}": why for uid, why in report.failed.items()}
    )
    if faults and not any(document.id in plan.documents for plan in audit.erasures_under_way()):
        what, why = next(iter(faults.items()))
        audit.fail(what, why[0].lower() + why[1:].rstrip("."))


def _check_certificates(audit: Audit, found: list[Erasure]) -> None:
    for erasure in found:
        if erasure.certificate:
            for check in erasures.verify_certificate(erasure):
                if not check["passed"]:
                    audit.fail(
                        f"certificate {erasure.uid}",
                        f"{check['name']} fails: {check['at_fault'][0].rstrip('.')}",
                    )
            audit.summary.certificates += 1
