"""What stands in a memory's place now, however often it has been replaced."""

from collections.abc import Collection
from datetime import datetime

from governance.models import Memory, Status, Tenant
from governance.queries import paging, unseal
from governance.storage import sql

_STARTS_A_QUERY = 500
# UNION visits a link once, so chains that meet cost no more than one, and a loop ends.
_LINKS = """
WITH RECURSIVE link(uid, heir) AS (
    SELECT CAST(uid AS text), CAST(superseded_by AS text) FROM {table} WHERE {left} AND uid IN ({starts})
    UNION
    SELECT heir, (SELECT CAST(superseded_by AS text) FROM {table} WHERE {left} AND uid = link.heir)
    FROM link WHERE heir <> ''
)
SELECT uid, heir FROM link WHERE heir <> ''
"""


def active(uids: Collection[str], tenant: Tenant, now: datetime) -> dict[str, Memory]:
    """Each of these memories if it is active, or else the active end of its chain of replacements."""
    heirs = _heirs(list(uids), tenant)
    ends = {uid: _end(uid, heirs) for uid in uids}
    rows = paging.where(Memory.objects.filter(tenant=tenant), "uid", set(ends.values()))
    living = {row.uid: row for row in unseal.memories(e for e in rows if e.status_at(now) == Status.ACTIVE)}
    return {uid: living[end] for uid, end in ends.items() if end in living}


def _heirs(uids: list[str], tenant: Tenant) -> dict[str, str]:
    """Every link of the chains that start at these. The database walks them, and no text is opened."""
    found: dict[str, str] = {}
    left = f"tenant_id = %s AND status <> '{Status.ACTIVE}'"
    for at in range(0, len(uids), _STARTS_A_QUERY):
        starts = uids[at : at + _STARTS_A_QUERY]
        statement = _LINKS.format(
            table=Memory._meta.db_table, left=left, starts=",".join(["%s"] * len(starts))
        )
        found.update(sql.query(statement, [tenant.id, *starts, tenant.id]))
    return found


def _end(uid: str, heirs: dict[str, str]) -> str:
    """It points all that it passes at the end, so that the next walk along this chain takes one step."""
    passed = set()
    while uid in heirs and uid not in passed:
        passed.add(uid)
        uid = heirs[uid]
    heirs.update(dict.fromkeys(passed, uid))
    return uid
