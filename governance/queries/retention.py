"""The memories that have been inactive for longer than `retention_days`."""

from collections.abc import Iterator, Sequence
from datetime import datetime

from django.db.models import Exists, OuterRef, QuerySet

from governance.models import Event, Memory, Status
from governance.queries import legal_holds, paging, unseal
from governance.queries.actors import Actor

INACTIVE = (Status.SUPERSEDED, Status.REJECTED, Status.ARCHIVED, Status.DELETED, Status.EXPIRED)


def lapsed(cutoff: datetime, *, actor: Actor) -> QuerySet[Memory]:
    """Those whose status has not changed since the cutoff."""
    moved = Event.objects.filter(memory=OuterRef("pk"), at__gt=cutoff).exclude(new_status="")
    inactive = Memory.objects.filter(tenant=actor.tenant, status__in=INACTIVE, stored_at__lte=cutoff)
    return inactive.filter(~Exists(moved))


def unheld(memories: Sequence[Memory], *, actor: Actor) -> list[Memory]:
    """Opened, and without those that a legal hold covers."""
    held = legal_holds.held(unseal.rows(memories), actor=actor)
    return [memory for memory in memories if memory.uid not in held]


def batches(cutoff: datetime, size: int, *, actor: Actor) -> Iterator[list[int]]:
    """The ids of lapsed memories that no hold covers, oldest first. It needs no lock."""
    for chunk in paging.chunks(lapsed(cutoff, actor=actor), size):
        if free := unheld(chunk, actor=actor):
            yield [memory.id for memory in free]
