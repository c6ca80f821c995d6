"""What a rollback covers: a source's writes, removals and votes between a moment and the rollback."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import datetime
from itertools import takewhile

from django.db.models import QuerySet

from governance.models import Event, EventType, Memory, Source, Status, Tenant
from governance.queries import unseal
from governance.rules import decay

_CHUNK = 500
_MOVES = (EventType.DELETED, EventType.ARCHIVED, EventType.RESTORED)
_VOTES = (EventType.IMPORTANT, EventType.UNIMPORTANT)
_PINS = (EventType.PINNED, EventType.UNPINNED)


def covered(memories: Sequence[Memory], tenant: Tenant) -> set[str]:
    """The ids of those that a rollback of their source has covered since they were last active."""
    if not memories:
        return set()
    rollbacks = _by_source(tenant)
    return {
        memory.uid
        for memory in memories
        for since, rollback in rollbacks[memory.source.name]
        if since <= memory.stored_at <= rollback.at
        and not memory.events.filter(id__gt=rollback.id, new_status=Status.ACTIVE).exists()
    }


def moved_by(source: Source, since: datetime) -> Iterator[tuple[Memory, Event]]:
    """Memories that stand where the source's deletes, archives and restores left them, with the first."""

    def is_own(move: Event) -> bool:  # a decision that archives is taken back by its undo
        return (
            move.actor == source.name
            and move.at >= since
            and move.type in _MOVES
            and "choice" not in move.data
        )

    for memory, history in _histories(source, since, _MOVES, Event.objects.exclude(new_status="")):
        # An earlier rollback, to a later moment, has taken back only a part.
        moves = [each for each in history if not each.data.get("rollback")]
        if (own := list(takewhile(is_own, reversed(moves)))) and own[-1].old_status != memory.status:
            yield memory, own[-1]


def weighed_by(source: Source, since: datetime, tenant: Tenant) -> Iterator[tuple[Memory, float, bool]]:
    """Memories that it voted on or pinned, with the importance and pin that all other feedback gives."""
    rollbacks = _by_source(tenant)

    def counts(event: Event) -> bool:
        undone = any(start <= event.at and event.id < each.id for start, each in rollbacks[event.actor])
        return not (undone or event.data.get("rollback"))

    feedback = Event.objects.filter(type__in=_VOTES + _PINS)
    for memory, history in _histories(source, since, _VOTES + _PINS, feedback):
        importance = next((each.old for each in history if each.type in _VOTES), memory.importance)
        pinned = next((each.old for each in history if each.type in _PINS), memory.pinned)
        for event in filter(counts, history):
            if event.type in _VOTES:
                importance = decay.voted(importance, up=event.type == EventType.IMPORTANT)
            else:
                pinned = event.new
        yield memory, importance, pinned


def _by_source(tenant: Tenant) -> defaultdict[str, list[tuple[datetime, Event]]]:
    """Each rollback, after the moment that it went back to."""
    found = defaultdict(list)
    for event in Event.objects.filter(tenant=tenant, type=EventType.SOURCE_ROLLED_BACK):
        found[event.source].append((datetime.fromisoformat(event.data["since"]), event))
    return found


def _histories(
    source: Source, since: datetime, acts: Sequence[str], events: QuerySet[Event]
) -> Iterator[tuple[Memory, list[Event]]]:
    """Each memory that the source did one of `acts` to, with its `events`. Not those that it wrote since."""
    done = Event.objects.filter(tenant=source.tenant_id, actor=source.name, type__in=acts, at__gte=since)
    rows = Memory.objects.exclude(status=Status.ERASED).exclude(source=source, stored_at__gte=since)
    ids = sorted(set(done.values_list("memory", flat=True)))
    for start in range(0, len(ids), _CHUNK):
        memories = unseal.memories(rows.filter(id__in=ids[start : start + _CHUNK]).order_by("id"))
        histories = defaultdict(list)
        for event in events.filter(memory__in=memories).order_by("id"):
            histories[event.memory_id].append(event)
        yield from ((memory, histories[memory.id]) for memory in memories)
