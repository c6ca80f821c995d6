"""The audit trail: a memory's provenance, the filtered log, and the feedback summary."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import datetime, timedelta

from django.db.models import Count, QuerySet

from governance import clock
from governance.models import Event, EventType, Memory, Shelf
from governance.queries import access, memories, opening, paging
from governance.queries.actors import Actor
from governance.queries.paging import Page
from governance.storage import ledger
from governance.storage.terms import Terms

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


def matching(wanted: EventFilter, *, actor: Actor) -> QuerySet[Event]:
    conditions = {
        "type__in": wanted.types,
        "actor": wanted.actor,
        "source": wanted.source,
        "memory": wanted.memory,
        "id__gt": wanted.after and ledger.event_id(actor.tenant.id, wanted.after),
        "at__gte": wanted.since,
        "at__lt": wanted.until,
    }
    rows = access.events(actor, wanted.scope).filter(
        **{name: value for name, value in conditions.items() if value}
    )
    # Says again what the tenant column says, in a form that lets the primary key give the order.
    rows = rows.filter(
        id__range=(ledger.event_id(actor.tenant.id, 0), ledger.event_id(actor.tenant.id + 1, -1))
    )
    if wanted.key:
        term, scopes = Terms(actor.tenant.id).key(wanted.key), access.scopes(actor, wanted.scope)
        rows = rows.filter(memory__in=memories.posted_under(term, Shelf.values, scopes))
    return rows


def listed(
    wanted: EventFilter,
    *,
    actor: Actor,
    limit: int = paging.DEFAULT_LIMIT,
    cursor: str | None = None,
    newest_first: bool = False,
) -> Page[Event]:
    each_type = [replace(wanted, types=(kind,)) for kind in set(wanted.types)] or [wanted]
    parts = [matching(each, actor=actor) for each in each_type]
    page = paging.merged(parts, limit, cursor, newest_first=newest_first)
    opening.events(page.items)
    return page


def provenance(uid: str, *, actor: Actor, scope: str | None = None) -> tuple[Memory, list[Event]]:
    memory = memories.find(uid, actor=actor, scope=scope)
    return memory, opening.events(memory.events.order_by("id"))


def feedback(
    window: timedelta, *, actor: Actor, scope: str | None, limit: int, cursor: str | None
) -> tuple[Page[Event], dict[str, int]]:
    """The feedback of the last `window`, newest first, and all of it counted by signal."""
    wanted = EventFilter(types=tuple(SIGNALS), since=clock.now() - window, scope=scope)
    counts = dict.fromkeys(SIGNALS.values(), 0)
    for kind, count in matching(wanted, actor=actor).values_list("type").annotate(Count("id")):
        counts[SIGNALS[kind]] += count
    return listed(wanted, actor=actor, limit=limit, cursor=cursor, newest_first=True), counts


def chunks(wanted: EventFilter, *, actor: Actor) -> Iterator[list[Event]]:
    """All that match, oldest first, with only one chunk in memory."""
    return map(opening.events, paging.chunks(matching(wanted, actor=actor)))
