"""What earlier imports left in the store."""

from collections.abc import Collection
from itertools import product

from governance.clients.mem0_ids import MEMORY_ID
from governance.models import (
    UNSCOPED,
    Event,
    EventType,
    Finding,
    Memory,
    MemoryContent,
    Source,
    Status,
    StatusGroup,
)
from governance.models.base import new_row
from governance.queries import markers, unseal
from governance.queries.actors import Actor
from governance.storage import index, sql
from governance.storage.terms import Terms

_NEWEST = 16


def rolled_back(memories: Collection[Memory]) -> set[int]:
    """The ids of those that a rollback took out. It says nothing against their rows, as a deletion does."""
    if not (deleted := [each.id for each in memories if each.status == Status.DELETED]):
        return set()
    moves = Event.objects.filter(memory__in=deleted).exclude(new_status="").order_by("id")
    last = dict(moves.values_list("memory", "type"))
    return {memory for memory, kind in last.items() if kind == EventType.ROLLED_BACK}


def stored_without_scope(
    import_ids: Collection[str], audiences: Collection[str], *, actor: Actor
) -> dict[str, str]:
    """The status of each row that is here without a scope, or was erased there."""
    if not import_ids:
        return {}
    rows, terms = [], Terms(actor.tenant.id)
    for import_id in import_ids:
        rows.append(row := new_row(Memory, tenant_id=actor.tenant.id, scope=UNSCOPED))
        row.content = MemoryContent(text="", import_id=import_id)
    posted = index.posted({term for row in rows for term in terms.imported(row.content)})
    probes = product(posted, StatusGroup.values, [UNSCOPED], map(index.audience_number, audiences))
    records = index.newest(dict.fromkeys(probes, _NEWEST))
    stored = unseal.memories(sql.by_id(Memory, {record for each in records.values() for record in each}))
    gone = rolled_back(stored)
    # One that was held for lack of a scope is waiting for just this.
    held = Finding.objects.filter(memory__in=stored, memory__admitted=False, code="missing_scope")
    gone.update(held.values_list("memory", flat=True))
    # One with mem0's id was read with its owner's ids, and had none: it is another row of the same text.
    found = {
        str(each.content.import_id): each.status
        for each in stored
        if each.id not in gone and MEMORY_ID not in each.content.metadata
    }
    erased = markers.erased_rows(rows, actor.tenant, [markers.ROW_LENGTH])
    return found | {str(row.content.import_id): Status.ERASED for row in rows if row.uid in erased}


def writes_in_scopes(source: Source) -> bool:
    return Memory.objects.filter(source=source, scope__gt=UNSCOPED).exists()
