"""Memdocket's memories, in the shapes that mem0 returns."""

import hashlib
from collections.abc import Iterator
from datetime import datetime
from typing import Any
from urllib.parse import quote, unquote

from ..mem0_ids import LABELS, MEMORY_ID, OWNERS, owner_of
from ..values import Memory, WriteResult

OWN_FIELDS = ("data", "hash", "text_lemmatized", "updated_at")  # of a payload: mem0 fills these itself
_NOT_METADATA = {*OWNERS, *LABELS, *OWN_FIELDS, "created_at", MEMORY_ID}


def id_of(memory: Memory) -> str:
    """`get` is given an id alone, and the server shows a memory only within its scope: so the id has both."""
    return str(memory.metadata.get(MEMORY_ID) or f"{memory.id}.{quote(memory.scope or '', safe='')}")


def parts_of(memory_id: str) -> tuple[str, str]:
    """The first version's id and the scope. An id that mem0 itself gave has no scope."""
    first, _, scope = memory_id.partition(".")
    return first, unquote(scope)


def digest(text: str) -> str:
    return hashlib.md5(text.encode(), usedforsecurity=False).hexdigest()


def payload(memory: Memory) -> dict[str, Any]:
    """What mem0 would have put in its vector store."""
    text, written = memory.text or "", memory.created_at.isoformat()
    own = {"data": text, "hash": digest(text), "updated_at": written}
    return {"created_at": written} | memory.metadata | owner_of(memory.scope or "") | own


def item(memory: Memory, **more: Any) -> dict[str, Any]:
    held = payload(memory)
    return {
        "id": id_of(memory),
        "memory": held["data"],
        "hash": held["hash"],
        "metadata": {name: value for name, value in held.items() if name not in _NOT_METADATA} or None,
        **more,
        "created_at": held["created_at"],
        "updated_at": held["updated_at"],
    } | {name: held[name] for name in (*OWNERS, *LABELS) if name in held}


def not_added(text: str, result: WriteResult) -> dict[str, Any]:
    reasons = [{"code": reason.code, "message": reason.message} for reason in result.reasons]
    held = {"id": id_of(result.memory), "review": result.review} if result.review and result.memory else {}
    return {"memory": text, "reasons": reasons} | held


def history(versions: list[Memory], ended_at: datetime | None) -> Iterator[dict[str, Any]]:
    """`versions` are those that have been active, oldest first."""
    before = None
    for version in versions:
        yield _change(version, "UPDATE" if before else "ADD", before, version.text, version.created_at)
        before = version.text
    if ended_at:
        yield _change(versions[-1], "DELETE", before, None, ended_at)


def _change(version: Memory, event: str, old: str | None, new: str | None, at: datetime) -> dict[str, Any]:
    return {
        "id": f"{version.id}-{event.lower()}",
        "memory_id": id_of(version),
        "old_memory": old,
        "new_memory": new,
        "event": event,
        "created_at": payload(version)["created_at"],
        "updated_at": at.isoformat(),
        "is_deleted": event == "DELETE",
        "actor_id": version.metadata.get("actor_id"),
        "role": version.metadata.get("role"),
    }
