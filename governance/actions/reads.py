"""Recording who read what, and forgetting it in time. A read changes nothing, so it has no event."""

import html
import re
import time
from collections import OrderedDict
from collections.abc import Collection, Hashable, Mapping
from datetime import timedelta

from django.db.models import Model, Sum

from governance import clock, limits
from governance.models import Document, Memory, SealedRow
from governance.models.base import new_row
from governance.models.reads import Read, Reader, ReadKind
from governance.queries import paging
from governance.queries.actors import Actor
from governance.storage import opened, read_log
from governance.storage.opened import Opened, not_shown, note, note_quoted, note_search, noted_in

__all__ = [
    "Opened",
    "not_shown",
    "note",
    "note_quoted",
    "note_search",
    "noted_in",
    "prune",
    "record",
    "record_export",
]

KEPT = timedelta(days=400)
QUOTA = 2_000_000  # by weight, for each tenant and kind of reader
_REPEAT_SECONDS = 600
_REPEATS_KEPT = 4096
_WORD = re.compile(r"[^\W_]+")
_recent: OrderedDict[int, float] = OrderedDict()


def record(
    found: Opened,
    route: str,
    *,
    actor: Actor,
    reply: bytes = b"",
    is_file: bool = False,
    poll: Hashable = None,
) -> None:
    """One reply. With `poll`, which names a request that a page repeats by itself, a repeat is left out."""
    kind = ReadKind.EXPORT if is_file else ReadKind.SEARCH if found.searched else ReadKind.VIEW
    if found.is_recorded or not (found.memories or found.documents or kind != ReadKind.VIEW):
        return
    if actor.is_agent and not (found.memories or found.documents):
        return
    memories = list(found.memories) if is_file else _shown(found, reply)
    documents = _uids(Document, found.documents)
    if poll and _is_repeat((actor.tenant.uid, actor.name, poll, *memories, *documents)):
        return
    read = _read(actor, kind, route, memories, documents)
    (read_log.add_now if actor.is_person else read_log.add_soon)(read)


def record_export(chosen: Mapping[type[Model], Collection[int]] | None, *, actor: Actor) -> None:
    """Before its first byte. `chosen` has the ids of its rows, or is None for the whole tenant."""
    memories, documents = (_uids(model, (chosen or {}).get(model, ())) for model in (Memory, Document))
    read = _read(actor, ReadKind.EXPORT, "export", memories, documents)
    read.everything = chosen is None
    read_log.add_now(read)
    opened.note_recorded()


def _uids(model: type[SealedRow], ids: Collection[int]) -> list[str]:
    return list(paging.where(model._default_manager.values_list("uid", flat=True), "id", ids)) if ids else []


def _read(actor: Actor, kind: str, route: str, memories: list[str], documents: list[str]) -> Read:
    return new_row(
        Read,
        tenant=actor.tenant.uid,
        at=clock.now(),
        actor=actor.name,
        reader=Reader.PERSON if actor.is_person else Reader.AGENT if actor.is_agent else Reader.STAFF_TOKEN,
        token=actor.token.uid if actor.token else "",
        kind=kind,
        route=route[:120],
        memories=memories,
        documents=documents,
        weight=1 + len(memories) + len(documents),
    )


def _shown(found: Opened, reply: bytes) -> list[str]:
    """More than a page's worth were opened to be searched, as for an erasure. The reply tells which show."""
    if len(found.memories) <= limits.PAGE or not reply:
        return list(found.memories)
    words = set(_WORD.findall(html.unescape(reply.decode(errors="replace"))))
    return [
        uid
        for uid, start in found.memories.items()
        if uid in words or words.issuperset(_WORD.findall(start)[:-1][:6])  # the last word may be cut
    ]


def _is_repeat(request: Hashable) -> bool:
    now, key = time.monotonic(), hash(request)
    if now < _recent.get(key, 0):
        return True
    _recent[key] = now + _REPEAT_SECONDS
    if len(_recent) > _REPEATS_KEPT:
        _recent.popitem(last=False)
    return False


def prune(*, actor: Actor) -> None:
    """Oldest first: what is past its time, and what is over a quota."""
    too_old = clock.now() - KEPT
    for reader in Reader:
        rows = Read.objects.filter(tenant=actor.tenant.uid, reader=reader)
        excess = (rows.aggregate(total=Sum("weight"))["total"] or 0) - QUOTA
        for chunk in paging.chunks(rows, 200):
            going = []
            for read in chunk:
                if excess > 0 or read.at < too_old:
                    going.append(read)
                    excess -= read.weight
            if going:
                read_log.remove(going)
            if len(going) < len(chunk):
                break
