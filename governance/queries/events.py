"""The audit trail: a memory's provenance, the filtered log, and the feedback summary."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from datetime import datetime, timedelta

from django.db.models import Count, QuerySet

from governance import clock
from governance.models import Event, EventType, Memory, StatusGroup
from governance.models.base import ROW_BITS
from governance.queries import access, memories, paging, unseal
from governance.queries.actors import Actor
from governance.queries.paging import Page
from governance.storage import ledger, spans
from governance.storage.terms import Terms

_LAST_SEQ = 2**ROW_BITS - 1
_CHUNK = 500
SIGNALS: dict[str, str] = {
    EventType.IMPORTANT: "up_vote",
    EventType.UNIMPORTANT: "down_vote",
    EventType.ARCHIVED: "status_change",
    EventType.DELETED: "status_change",
    EventType.RESTORED: "status_change",
    EventType.REJECTED: "status_change",
    EventType.PINNED: "other",
    EventType.UNPINNED: "other",
}


@dataclass(frozen=True)
class EventFilter:
    key: str | None = None
    types: tuple[str, ...] = ()
    actor: str | None = None
    source: str | None = None
    memory: Memory | None = None
    after: int | None = None
    since: datetime | None = None
    until: datetime | None = None
    scope: str | None = None


def matching(wanted: EventFilter, *, actor: Actor, within: spans.Range = (1, _LAST_SEQ)) -> QuerySet[Event]:
    conditions = {
        "type__in": wanted.types,
        "actor": wanted.actor,
        "source": wanted.source,
        "memory": wanted.memory,
        "at__gte": wanted.since,
        "at__lt": wanted.until,
    }
    rows = access.events(actor, wanted.scope).filter(
        **{name: value for name, value in conditions.items() if value}
    )
    # One range of ids, which the primary key has in order. Of two, SQLite may seek by the wider.
    first, last = max(within[0], (wanted.after or 0) + 1), within[1]
    rows = rows.filter(id__range=[ledger.event_id(actor.tenant.id, seq) for seq in (first, last)])
    if wanted.key:
        term, scopes = Terms(actor.tenant.id).key(wanted.key), access.scopes(actor, wanted.scope)
        rows = rows.filter(memory__in=memories.posted_under(term, StatusGroup.values, scopes))
    return rows


def _ranges(
    wanted: EventFilter, actor: Actor, cursor: str | None = None, newest_first: bool = False
) -> Iterable[spans.Range]:
    """The parts of the ledger that are worth reading, from the cursor on."""
    first, last = 1, _LAST_SEQ
    if cursor:
        seq = paging.numbers_in(cursor, 1)[0] - ledger.event_id(actor.tenant.id, 0)
        first, last = (first, min(last, seq - 1)) if newest_first else (max(first, seq + 1), last)
    if wanted.key or wanted.memory or not (wanted.source or wanted.since or wanted.until):
        return [(first, last)]
    return spans.holding(
        actor.tenant.id,
        (first, last),
        source=wanted.source,
        types=wanted.types,
        since=wanted.since,
        until=wanted.until,
        newest_first=newest_first,
    )


def listed(
    wanted: EventFilter,
    *,
    actor: Actor,
    limit: int = paging.DEFAULT_LIMIT,
    cursor: str | None = None,
    newest_first: bool = False,
) -> Page[Event]:
    each_type = [replace(wanted, types=(kind,)) for kind in set(wanted.types)] or [wanted]
    found: list[Event] = []
    for within in _ranges(wanted, actor, cursor, newest_first):
        parts = [matching(each, actor=actor, within=within) for each in each_type]
        found += paging.merged(parts, limit + 1 - len(found), None, newest_first=newest_first).items
        if len(found) > limit:
            return Page(unseal.events(found[:limit]), paging.cursor_of(found[limit - 1].id))
    return Page(unseal.events(found))


def provenance(uid: str, *, actor: Actor, scope: str | None = None) -> tuple[Memory, list[Event]]:
    memory = memories.find(uid, actor=actor, scope=scope)
    return memory, unseal.events(access.told_to(actor, memory.events.order_by("id")))


def feedback(
    window: timedelta, *, actor: Actor, scope: str | None, limit: int, cursor: str | None
) -> tuple[Page[Event], dict[str, int]]:
    """The feedback of the last `window`, newest first, and all of it counted by signal."""
    wanted = EventFilter(types=tuple(SIGNALS), since=clock.now() - window, scope=scope)
    counts = dict.fromkeys(SIGNALS.values(), 0)
    for within in _ranges(wanted, actor):
        rows = matching(wanted, actor=actor, within=within)
        for kind, count in rows.values_list("type").annotate(Count("id")):
            counts[SIGNALS[kind]] += count
    return listed(wanted, actor=actor, limit=limit, cursor=cursor, newest_first=True), counts


def chunks(wanted: EventFilter, *, actor: Actor) -> Iterator[list[Event]]:
    """All that match, oldest first, with only one chunk in memory."""
    page = listed(wanted, actor=actor, limit=_CHUNK)
    while page.items:
        yield page.items
        page = listed(wanted, actor=actor, limit=_CHUNK, cursor=page.next) if page.next else Page([])
