"""Memories, reviews and events as JSON."""

from datetime import datetime
from typing import Any

from typing_extensions import TypedDict

from governance import clock, models
from governance.actions.holding import Reason as Finding
from governance.queries import memories
from governance.queries.actors import Actor
from governance.queries.reviews import Case


class Receipt(TypedDict):
    document: str
    sha256: str | None
    byte_start: int
    byte_end: int
    root: str
    proofs: list[dict[str, Any]]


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
    decision: DecisionMade | None
    count: int
    opened_at: str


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
        "score": round(memories.score(row, actor, now), 6),
        "pinned": row.pinned,
        "date": content.date,
        "created_at": clock.rfc3339(row.created_at),
        "expires_at": time(row.expires_at),
        "supersedes": row.supersedes,
        "superseded_by": row.superseded_by or None,
        "grounding": row.grounding,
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
        "proofs": row.receipt["proofs"],
    }


def reason(found: Finding) -> Reason:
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
        "reasons": [reason(Finding.of(each)) for each in case.findings],
        "memory": memory(case.memory, actor),
        "rivals": [memory(rival, actor) for rival in case.rivals],
        "decision": decision if row.choice else None,
        "count": row.count,
        "opened_at": clock.rfc3339(row.opened_at),
    }


def event(row: models.Event) -> Event:
    return {
        "seq": row.seq,
        "at": clock.rfc3339(row.at),
        "type": row.type,
        "memory": row.entry.get("memory"),
        "review": row.entry.get("review"),
        "source": row.source or None,
        "old": row.old,
        "new": row.new,
        "actor": row.actor,
        "reason": row.reason,
        "data": row.data,
    }
