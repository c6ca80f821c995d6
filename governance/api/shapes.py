"""Memories, reviews and events as JSON."""

from collections.abc import Collection, Sequence
from datetime import datetime
from itertools import accumulate
from typing import Any

from typing_extensions import TypedDict

from governance import clock, limits, models
from governance.proofs import documents as proofs
from governance.queries import access, disputes
from governance.queries.actors import Actor
from governance.queries.memories import score
from governance.queries.reviews import Case
from governance.rules import reasons


class Receipt(TypedDict):
    document: str
    sha256: str | None
    byte_start: int
    byte_end: int
    root: str
    proofs: list[dict[str, Any]]


class Support(TypedDict):
    model: str
    score: float


class Memory(TypedDict):
    id: str
    key: str | None
    text: str | None
    status: str
    subjects: list[str]
    source: str
    source_kind: str
    tenant: str
    provenance: str
    scope: str | None
    category: str | None
    tags: list[str]
    metadata: dict[str, Any]
    audience: str
    importance: float
    score: float
    pinned: bool
    date: str | None
    created_at: str
    expires_at: str | None
    supersedes: list[str]
    superseded_by: str | None
    grounding: str
    support: Support | None
    disputed: bool
    receipt: Receipt | None
    evidence: str | None
    speaker: str | None


class Reason(TypedDict):
    code: str
    message: str
    words: list[str]
    other_words: list[str]
    hint: str | None
    field: str | None
    model: str | None
    model_score: float | None


class DecisionMade(TypedDict):
    choice: str
    actor: str
    at: str | None
    reason: str | None


class Review(TypedDict):
    id: str
    status: str
    version: str
    reasons: list[Reason]
    memory: Memory
    rivals: list[Memory]
    rival_count: int
    decision: DecisionMade | None
    count: int
    opened_at: str
    assignee: str | None


class Event(TypedDict):
    seq: int
    at: str
    type: str
    memory: str | None
    review: str | None
    source: str | None
    old: Any
    new: Any
    actor: str
    reason: str | None
    data: dict[str, Any]


def time(moment: datetime | None) -> str | None:
    return clock.rfc3339(moment) if moment else None


def memory(row: models.Memory, actor: Actor) -> Memory:
    return memories([row], actor)[0]


def memories(
    rows: Sequence[models.Memory], actor: Actor, disputed: Collection[str] | None = None
) -> list[Memory]:
    hidden = _hidden_links(rows, actor)
    disputed = disputes.among(rows) if disputed is None else disputed
    return [_memory(row, actor, hidden, disputed) for row in rows]


def holders(
    rows: Sequence[models.Memory], actor: Actor, disputed: Collection[str] | None = None
) -> list[Memory]:
    """The newest few of those that hold a place, oldest first."""
    return memories(_few(rows[::-1])[::-1], actor, disputed)


def _few(rows: Sequence[models.Memory]) -> Sequence[models.Memory]:
    """The first, and as many more as fit: a batch or a page repeats them for each of its items."""
    sizes = accumulate(len(row.sealed or b"") for row in rows[: limits.RIVALS_SHOWN])
    return rows[: max(sum(size <= limits.RIVALS_SIZE for size in sizes), 1)]


def _hidden_links(rows: Sequence[models.Memory], actor: Actor) -> set[str]:
    """A source knows what its own write replaced, so the answer to a write costs no query here."""
    linked = {uid for row in rows if row.source.name != actor.name for uid in row.supersedes}
    return access.hidden_memories(actor, linked | {row.superseded_by for row in rows if row.superseded_by})


def _memory(row: models.Memory, actor: Actor, hidden: set[str], disputed: Collection[str]) -> Memory:
    content, now = row.content, clock.now()
    return {
        "id": row.uid,
        "key": content.key,
        "text": content.text or None,
        "status": row.status_at(now),
        "subjects": content.subjects,
        "source": row.source.name,
        "source_kind": row.source_kind,
        "tenant": actor.tenant.name,
        "provenance": row.provenance,
        "scope": content.scope,
        "category": content.category,
        "tags": content.tags,
        "metadata": content.metadata,
        "audience": row.audience_name,
        "importance": row.importance,
        "score": round(score(row, actor, now), 6),
        "pinned": row.pinned,
        "date": content.date,
        "created_at": clock.rfc3339(row.created_at),
        "expires_at": time(row.expires_at),
        "supersedes": [uid for uid in row.supersedes if uid not in hidden],
        "superseded_by": None if row.superseded_by in hidden else row.superseded_by or None,
        "grounding": row.grounding,
        "support": {"model": row.support["model"], "score": row.support["score"]} if row.support else None,
        "disputed": row.uid in disputed,
        "receipt": _receipt(row),
        "evidence": content.evidence,
        "speaker": content.speaker,
    }


def _receipt(row: models.Memory) -> Receipt | None:
    if not row.receipt or not row.document:
        return None
    return {
        "document": row.document.uid,
        "sha256": row.document.content.sha256,
        "byte_start": row.receipt["byte_start"],
        "byte_end": row.receipt["byte_end"],
        "root": row.document.root,
        "proofs": proofs.proved(row.receipt["proofs"], limits.RECEIPT_PROOFS),  # release 1 stored them all
    }


def reason(found: reasons.Reason) -> Reason:
    return {
        "code": found.code,
        "message": found.message,
        "words": list(found.words),
        "other_words": list(found.other_words),
        "hint": found.hint,
        "field": found.field,
        "model": found.model or None,
        "model_score": found.model_score,
    }


def review(case: Case, actor: Actor) -> Review:
    return reviews([case], actor)[0]


def reviews(cases: Sequence[Case], actor: Actor) -> list[Review]:
    rows = {row.uid: row for case in cases for row in (case.memory, *_few(case.rivals))}
    shown = dict(zip(rows, memories(list(rows.values()), actor), strict=True))
    return [_review(case, shown, actor) for case in cases]


def _review(case: Case, shown: dict[str, Memory], actor: Actor) -> Review:
    row = case.review
    decision: DecisionMade = {
        "choice": row.choice,
        "actor": row.decided_by,
        "at": time(row.decided_at),
        "reason": (row.note.content.text or None) if row.note else None,
    }
    return {
        "id": row.uid,
        "status": row.status,
        "version": case.version,
        "reasons": [reason(each.reason) for each in case.findings],
        "memory": shown[case.memory.uid],
        "rivals": [shown[rival.uid] for rival in _few(case.rivals)],
        "rival_count": len(case.rivals),
        "decision": decision if row.choice else None,
        "count": row.count,
        "opened_at": clock.rfc3339(row.opened_at),
        "assignee": None if actor.is_agent else row.assignee or None,
    }


def events(rows: Sequence[models.Event], actor: Actor, scope: str | None) -> list[Event]:
    hidden = access.hidden_memories(actor, {row.data["by"] for row in rows if "by" in row.data})
    hidden |= access.hidden_reviews(actor, {row.entry["review"] for row in rows if row.review_id})
    scopes = access.scopes(actor, scope)
    return [_event(row, hidden, scopes) for row in rows]


def _event(row: models.Event, hidden: set[str], scopes: list[int] | None) -> Event:
    review = row.entry.get("review")
    return {
        "seq": row.seq,
        "at": clock.rfc3339(row.at),
        "type": row.type,
        "memory": row.entry.get("memory"),
        "review": None if review in hidden else review,
        "source": row.source or None,
        "old": row.old,
        "new": row.new,
        "actor": row.actor,
        "reason": row.reason if row.note and (scopes is None or row.note.scope in scopes) else None,
        "data": {name: value for name, value in row.data.items() if name != "by" or value not in hidden},
    }
