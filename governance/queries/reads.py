"""Who read what, for auditors."""

from collections.abc import Collection, Iterator
from contextlib import suppress
from datetime import datetime

from django.db import Error as DatabaseError
from django.db.models import QuerySet
from pydantic import Field

from governance import inputs
from governance.models import Memory, StatusGroup
from governance.models.reads import Read, Reader, ReadRecord
from governance.queries import access, memories, paging
from governance.queries.actors import OVERSEERS, Actor
from governance.queries.paging import Page
from governance.storage import read_log, tenants
from governance.storage.terms import Terms

_PER_QUERY = 500


class ReadFilter(inputs.Input):
    memory: inputs.Id | None = Field(None, description="Reads of this memory.")
    actor: inputs.Label | None = Field(None, description="Reads by this user or source.")
    subject: inputs.Label | None = Field(
        None, description="Reads of memories about this name, or in the scope of that name."
    )
    scope: inputs.Label | None = Field(None, description="Reads of memories in this scope.")
    reader: Reader | None = None


def listed(
    wanted: ReadFilter, *, actor: Actor, limit: int = paging.DEFAULT_LIMIT, cursor: str | None = None
) -> Page[Read]:
    """Newest first."""
    rows = _log(actor)
    if wanted.actor:
        rows = rows.filter(actor=wanted.actor)
    if wanted.memory or wanted.subject or wanted.scope:
        rows = rows.filter(reader=wanted.reader) if wanted.reader else rows
        return _of(dict(_memories(wanted, actor)), rows, limit, cursor)
    parts = [rows.filter(reader=reader) for reader in ([wanted.reader] if wanted.reader else Reader)]
    return paging.merged(
        [rows] if wanted.actor and not wanted.reader else parts, limit, cursor, newest_first=True
    )


def of_memories(
    found: Collection[Memory],
    readers: Collection[str],
    *,
    actor: Actor,
    limit: int = paging.DEFAULT_LIMIT,
    cursor: str | None = None,
) -> Page[Read]:
    """The reads of any of these, newest first."""
    return _of(
        {memory.uid: memory.stored_at for memory in found},
        _log(actor).filter(reader__in=readers),
        limit,
        cursor,
    )


def kept_since(*, actor: Actor) -> dict[str, datetime]:
    """The oldest read on record, for each kind of reader that has one."""
    oldest = (
        _log(actor).filter(reader=reader).order_by("id").only("at", "reader").first() for reader in Reader
    )
    return {read.reader: read.at for read in oldest if read}


def _log(actor: Actor) -> QuerySet[Read]:
    actor.require(OVERSEERS, "see who read what")
    with suppress(DatabaseError, OSError):  # what is stored can be read on a full disk too
        read_log.flush()
    return Read.objects.filter(tenant=actor.tenant.uid)


def _memories(wanted: ReadFilter, actor: Actor) -> Iterator[tuple[str, datetime]]:
    rows = access.memories(actor).values_list("uid", "stored_at")
    if wanted.memory:
        rows = rows.filter(uid=wanted.memory)
    if wanted.scope:
        rows = rows.filter(scope=tenants.scope_digest(actor.tenant, wanted.scope))
    if wanted.subject:
        term = Terms(actor.tenant.id).subject(wanted.subject)
        yield from rows.filter(id__in=memories.posted_under(term, StatusGroup.values, None))
        rows = rows.filter(scope=tenants.scope_digest(actor.tenant, wanted.subject))
    yield from rows


def _of(stored: dict[str, datetime], rows: QuerySet[Read], limit: int, cursor: str | None) -> Page[Read]:
    """`stored` says since when an export of everything has held each memory."""
    if not stored:
        return Page([])
    uids, parts = sorted(stored), [rows.filter(everything=True, at__gte=min(stored.values()))]
    for start in range(0, len(uids), _PER_QUERY):
        links = ReadRecord.objects.filter(uid__in=uids[start : start + _PER_QUERY])
        parts.append(rows.filter(id__in=links.values("read")))
    return paging.merged(parts, limit, cursor, newest_first=True)
