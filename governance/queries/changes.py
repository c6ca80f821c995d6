"""What became of memories after a point in the ledger."""

from collections.abc import Collection
from typing import Any, NamedTuple

from django.db.models import Max

from governance.models import Event, EventType, LedgerHead, Memory, Status
from governance.models.base import row_range
from governance.queries import paging
from governance.storage import ledger, sql


class Place(NamedTuple):
    """Memories meet only within one."""

    scope: int
    audience: str

    @classmethod
    def of(cls, memory: Memory) -> "Place":
        return cls(memory.scope, memory.audience)


def position(tenant_id: int) -> int:
    [head] = sql.select(LedgerHead, "tenant_id = %s", [tenant_id])
    return head.size


def changed(tenant_id: int, since: int, places: Collection[Place]) -> set[int]:
    """The memories in those places that any later event is about."""
    return {record for record, *place in _later(tenant_id, since) if tuple(place) in places}


def since(tenant_id: int, position: int) -> dict[int, int]:
    """The memories that any later event is about, each with its scope."""
    return {record: scope for record, scope, _ in _later(tenant_id, position)}


def has_erased(tenant_id: int, since: int) -> bool:
    later = Event.objects.filter(id__gt=ledger.event_id(tenant_id, since), id__lte=row_range(tenant_id)[1])
    return later.filter(type__in=(EventType.ERASURE_APPLIED, EventType.ERASURE_CONTINUED)).exists()


def _later(tenant_id: int, position: int) -> list[tuple[Any, ...]]:
    return sql.query(
        f"SELECT m.id, m.scope, m.audience FROM {Event._meta.db_table} e "  # noqa: S608
        f"JOIN {Memory._meta.db_table} m ON m.id = e.memory_id WHERE e.id > %s AND e.id <= %s",
        [ledger.event_id(tenant_id, position), row_range(tenant_id)[1]],
    )


def last_activated(memories: Collection[Memory]) -> dict[int, int]:
    """By memory, the id of the event that last made it active."""
    return _last(memories, new_status=Status.ACTIVE)


def last_deactivated(memories: Collection[Memory]) -> dict[int, int]:
    return _last(memories, old_status=Status.ACTIVE)


def last_rejected(memories: Collection[Memory]) -> dict[int, int]:
    return _last(memories, new_status=Status.REJECTED)


def erasure_overridden(memories: Collection[Memory]) -> set[int]:
    """Those that were knowingly stored or accepted with an erased name in them."""
    return set(_last(memories, type=EventType.ERASURE_OVERRIDDEN)) if memories else set()


def _last(memories: Collection[Memory], **move: str) -> dict[int, int]:
    moves = Event.objects.filter(**move).values_list("memory").annotate(Max("id"))
    return dict(paging.where(moves, "memory", [each.id for each in memories]))
