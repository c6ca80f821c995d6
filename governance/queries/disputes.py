"""Which active memories an open review or a flag contests."""

from collections.abc import Iterable

from django.db.models import Q

from governance import clock
from governance.models import Finding, Memory, ReviewStatus, Status, StatusGroup
from governance.queries import paging
from governance.storage import index, sql
from governance.storage.terms import Terms

_HELD_READ = 64  # a key's newest held writes, of which some may have been rejected


def among(memories: Iterable[Memory]) -> set[str]:
    """Their ids, in a number of queries that does not grow with them."""
    now = clock.now()
    active = {each.id: each for each in memories if each.id and each.status_at(now) == Status.ACTIVE}
    if not active:
        return set()
    found = _by_key(list(active.values())) | (_by_findings(active) if _may_have_findings(active) else set())
    return {each.uid for each in active.values() if each.uid in found}


def _may_have_findings(active: dict[int, Memory]) -> bool:
    """Few have, and building the queries that tell which would take a quarter of a recall's time."""
    if any(each.supersedes for each in active.values()):
        return True
    (contested, ids), (flagged, _) = sql.among("other_id", active), sql.among("memory_id", active)
    either = f"{contested} OR ({flagged} AND other_id IS NOT NULL)"
    return bool(sql.query(f"SELECT 1 FROM {Finding._meta.db_table} WHERE {either} LIMIT 1", ids * 2))  # noqa: S608


def _by_findings(active: dict[int, Memory]) -> set[str]:
    flags = Q(review=None, memory__status=Status.ACTIVE, other__status=Status.ACTIVE)
    standing = Finding.objects.filter(flags | Q(review__status=ReviewStatus.OPEN), other__isnull=False)
    found = set(paging.where(standing.values_list("other__uid", flat=True).distinct(), "other", active))
    found.update(
        paging.where(Finding.objects.filter(flags).values_list("memory__uid", flat=True), "memory", active)
    )
    # A review's rival is whatever has replaced the memory that it was held against.
    if heirs := {uid: each for each in active.values() for uid in each.supersedes}:
        tenant = next(iter(active.values())).tenant_id
        waiting = (
            standing.filter(other__tenant=tenant).exclude(review=None).values_list("other__uid", flat=True)
        )
        found.update(heirs[uid].uid for uid in paging.where(waiting.distinct(), "other__uid", heirs))
    return found


def _by_key(active: list[Memory]) -> set[str]:
    """A held write contests whatever holds its key, even what came after it."""
    probes = {
        each.uid: (Terms(each.tenant_id).key(key), int(StatusGroup.HELD), *index.position(each)[1:])
        for each in active
        if (key := each.content.key)
    }
    held = index.newest(dict.fromkeys(probes.values(), _HELD_READ))
    rows = sql.by_id(Memory, {record for records in held.values() for record in records})
    pending = {each.id for each in rows if each.status == Status.PENDING}
    return {uid for uid, probe in probes.items() if pending.intersection(held[probe])}
