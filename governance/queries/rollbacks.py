"""Writes that a rollback passed over, because they were not in use at that moment."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime

from governance.models import Event, EventType, Memory, Status, Tenant


def covered(memories: Sequence[Memory], tenant: Tenant) -> set[str]:
    """The ids of those that a rollback of their source has covered since they were last active."""
    if not memories:
        return set()
    rollbacks = defaultdict(list)
    for event in Event.objects.filter(tenant=tenant, type=EventType.SOURCE_ROLLED_BACK):
        rollbacks[event.source].append(event)
    return {
        memory.uid
        for memory in memories
        for rollback in rollbacks[memory.source.name]
        if datetime.fromisoformat(rollback.data["since"]) <= memory.stored_at <= rollback.at
        and not memory.events.filter(id__gt=rollback.id, new_status=Status.ACTIVE).exists()
    }
