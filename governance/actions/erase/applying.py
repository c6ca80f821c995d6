"""Carrying out a plan in the main database, batch by batch: for a new erasure, or after a restore."""

import base64
import time
from collections import defaultdict
from collections.abc import Sequence

from governance.actions.change import Change, changing, under_way
from governance.actions.reviews.open import withdraw_reviews
from governance.models import (
    UNSCOPED,
    Document,
    Erasure,
    ErasureStatus,
    EventType,
    LedgerHead,
    Marker,
    Memory,
    Review,
    SealedRow,
    Sentence,
    Source,
    Status,
)
from governance.models.ledger import Erasing
from governance.queries import unseal
from governance.queries.actors import Actor
from governance.queries.paging import where
from governance.storage import index, keyring, records, terms, vectors
from governance.storage.plans import Plan, Step

BATCH = 500  # records in one transaction
_PER_QUERY = 500
_PAUSE_SECONDS = 0.02  # between batches, so that whoever waits for the lock gets it
# A request can be decided at any moment, so it goes first. A record goes before what it rests on.
_ORDER = {"erasure": 0, "memory": 1, "sentence": 3, "document": 4}


def apply(change: Change, erasure: Erasure, plan: Plan, *, replayed: bool = False) -> None:
    """The markers and the first batch. If there are more, their scopes close until `go_on` is through."""
    if change.head.erasing:
        raise under_way(change.head.erasing)
    change.erases = True
    _open_erasure(change, erasure, plan)
    steps = _in_order(plan)
    first = steps if replayed else steps[:BATCH]
    _apply_steps(change, erasure, plan, first)
    if len(first) < len(steps):
        shared = where(Document.objects.filter(scope=UNSCOPED).only("id"), "id", plan.documents)
        change.head.erasing = Erasing(
            erasure=erasure.uid,
            done=len(first),
            total=len(steps),
            scopes=plan.scopes,
            documents=[each.id for each in shared],
        )
    _mark(change, erasure, plan, replayed)


def go_on(actor: Actor) -> None:
    """Apply the batches that the tenant's large erasure has left. Several processes may take turns."""
    while erasing := LedgerHead.objects.get(tenant=actor.tenant).erasing:
        erasure = Erasure.objects.get(tenant=actor.tenant, uid=erasing["erasure"])
        plan = Plan.of(erasure)
        steps = _in_order(plan)
        while _next_batch(erasure, plan, steps, actor):
            time.sleep(_PAUSE_SECONDS)


def _next_batch(erasure: Erasure, plan: Plan, steps: list[Step], actor: Actor) -> bool:
    with changing(actor=actor) as change:
        erasing = change.head.erasing
        if not erasing or erasing["erasure"] != erasure.uid:
            return False
        change.erases = True
        done: int = min(erasing["done"] + BATCH, len(steps))
        _apply_steps(change, erasure, plan, steps[erasing["done"] : done])
        change.head.erasing = erasing | {"done": done} if done < len(steps) else None
        change.record(EventType.ERASURE_CONTINUED, erasure=erasure.uid, done=done, total=len(steps))
    return done < len(steps)


def _in_order(plan: Plan) -> list[Step]:
    return sorted(plan.steps, key=lambda step: _ORDER.get(step.model, 2))


def _apply_steps(change: Change, erasure: Erasure, plan: Plan, steps: list[Step]) -> None:
    rows = [(step, row) for step, row in plan.rows(change.tenant.id, steps) if not row.is_erased]
    index.remove([row.id for _, row in rows])
    vectors.remove([row.id for _, row in rows if isinstance(row, Memory)])
    _reseal([(step, row) for step, row in rows if step.sealed])
    for step, row in rows:
        if step.sealed is None:
            row.sealed = None
        if isinstance(row, Erasure) and row.is_erased and row.status != ErasureStatus.DECLINED:
            row.status = ErasureStatus.FULFILLED
        change.save(row)
    _record_memories(change, erasure, [(step, row) for step, row in rows if isinstance(row, Memory)])
    _record_documents(change, erasure, rows)


def _mark(change: Change, erasure: Erasure, plan: Plan, replayed: bool) -> None:
    for digest, length in plan.markers:
        change.add(Marker(erasure_id=erasure.id, digest=digest, scope=plan.scope, length=length))
    change.head.marker_lengths = sorted(
        {*change.head.marker_lengths, *(length for _, length in plan.markers)}
    )
    change.record(
        EventType.ERASURE_APPLIED,
        note=erasure.note,
        erasure=erasure.uid,
        target=plan.kind,
        counts=plan.counts,
        markers=len(plan.markers),
        replayed=replayed or None,
    )


def _open_erasure(change: Change, erasure: Erasure, plan: Plan) -> None:
    erasure.kind, erasure.scope, erasure.plan = plan.kind, plan.scope, plan.as_json()
    erasure.status, erasure.key_id = ErasureStatus.APPLIED, plan.own_key
    erasure.requested_by, erasure.requested_at = plan.requested_by, plan.requested_at
    erasure.decided_by, erasure.decided_at = plan.decided_by, plan.decided_at
    erasure.first_approved_by, erasure.first_approved_at = plan.first_approved_by, plan.first_approved_at
    # From here on its name serves the probe. It stays indexed, so that a failed erasure can be erased too.
    if erasure.id is None:
        change.add(erasure)
    else:
        index.remove([erasure.id])
        index.add([] if erasure.is_erased else [(erasure, terms.of(erasure))])
        change.save(erasure)


def _reseal(rows: Sequence[tuple[Step, SealedRow]]) -> None:
    """In a replay a new key may be destroyed since, by an erasure that is replayed next, or lost for good."""
    keys = keyring.fetch({step.new_key for step, _ in rows if step.new_key})
    readable = []
    for step, row in rows:
        if step.new_key is None or step.new_key not in keys:
            row.sealed = None
            continue
        row.key_id, row.sealed = step.new_key, base64.b64decode(str(step.sealed))
        if keys[step.new_key]:
            readable.append(row)
    index.add((row, terms.of(row)) for row in records.unseal(readable))


def _record_memories(change: Change, erasure: Erasure, rows: Sequence[tuple[Step, Memory]]) -> None:
    unseal.attach([memory for _, memory in rows], "source", Source)
    gone = [memory for _, memory in rows if memory.is_erased]
    reviews: dict[int, Review] = {}
    for start in range(0, len(gone), _PER_QUERY):
        reviews |= withdraw_reviews(change, gone[start : start + _PER_QUERY])
    for step, memory in rows:
        if memory.is_erased:
            memory.document = memory.receipt = memory.support = None
            review = reviews.get(memory.id)
            change.move(
                memory, Status.ERASED, EventType.ERASED, review=review, note=erasure.note, erasure=erasure.uid
            )
        else:  # its revision stays, so that a decision on it can still be undone
            memory.support = memory.support and memory.support | {"span": None}  # the evidence has changed
            change.record(
                EventType.REDACTED, memory=memory, commitment=str(step.commitment), erasure=erasure.uid
            )


def _record_documents(change: Change, erasure: Erasure, rows: Sequence[tuple[Step, SealedRow]]) -> None:
    documents = {row.id: row for _, row in rows if isinstance(row, Document)}
    commitments = {row.id: step.commitment for step, row in rows if not row.is_erased}
    positions = defaultdict(list)
    for _, row in rows:
        if isinstance(row, Sentence):
            positions[row.document_id].append(row.position)
    for document_id in sorted({*documents, *positions}):
        document = documents.get(document_id) or Document.objects.get(id=document_id)
        document.redactions += len(positions[document_id])
        change.save(document)
        change.record(
            EventType.REDACTED,
            source=document.source,
            commitment=commitments.get(document_id) or "",
            document=document.uid,
            sentences=len(positions[document_id]),
            erased=document.is_erased or None,
            erasure=erasure.uid,
        )
