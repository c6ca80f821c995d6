"""Reading memories: one by id, or a filtered list in order of score."""

from dataclasses import dataclass
from datetime import datetime

from django.db.models import OuterRef, Q, QuerySet, Subquery

from governance import clock
from governance.errors import NotFound
from governance.models import Event, Memory, Posting, Source, Status, StatusGroup
from governance.queries import access, paging, search, unseal
from governance.queries.actors import Actor
from governance.queries.paging import Page
from governance.rules import decay
from governance.storage import index
from governance.storage.terms import Terms

ANY_STATUS = "any"


@dataclass(frozen=True)
class MemoryFilter:
    key: str | None = None
    subject: str | None = None
    source: str | None = None
    status: str = Status.ACTIVE
    q: str | None = None
    as_of: datetime | None = None
    scope: str | None = None


def find(uid: str, *, actor: Actor, scope: str | None = None) -> Memory:
    found = unseal.memories(access.memories(actor, scope).filter(uid=uid))
    if not found:
        raise NotFound("There is no such memory.")
    return found[0]


def score(memory: Memory, actor: Actor, now: datetime) -> float:
    half_life = actor.policy.settings.half_life_days
    return decay.score(memory.weight, memory.created_at, now, half_life, memory.pinned)


def unexpired(now: datetime) -> Q:
    return Q(expires_at=None) | Q(expires_at__gt=now)


def posted_under(term: int, groups: list[int], scopes: list[int] | None) -> QuerySet[Posting, dict[str, int]]:
    postings = Posting.objects.filter(term=term, shelf__in=groups)
    return (postings if scopes is None else postings.filter(scope__in=scopes)).values("record")  # type: ignore[return-value]


def listed(
    wanted: MemoryFilter, *, actor: Actor, limit: int = paging.DEFAULT_LIMIT, cursor: str | None = None
) -> Page[Memory]:
    """Best score first; with `q`, most relevant first; for a past moment or mixed statuses, newest first."""
    now, groups = clock.now(), _groups(wanted)
    rows = _with_status(access.memories(actor, wanted.scope), wanted, now)
    terms, scopes = Terms(actor.tenant.id), access.scopes(actor, wanted.scope)
    narrowing = [terms.key(wanted.key)] if wanted.key else []
    narrowing += [terms.subject(wanted.subject)] if wanted.subject else []
    for term in narrowing:
        rows = rows.filter(id__in=posted_under(term, groups, scopes))
    if wanted.source:
        rows = rows.filter(source=Source.objects.filter(tenant=actor.tenant, name=wanted.source).first())
    if wanted.q:
        page = search.ranked(wanted.q, rows, narrowing, groups, actor, wanted.scope, limit, cursor)
    elif wanted.as_of or wanted.status in (ANY_STATUS, Status.EXPIRED):
        page = paging.by_id(rows, limit, cursor, newest_first=True)
    else:
        page = _by_score(rows, None if narrowing else scopes, bool(narrowing), actor, limit, cursor)
    unseal.memories(page.items)
    return page


def _groups(wanted: MemoryFilter) -> list[int]:
    if wanted.as_of or wanted.status in (ANY_STATUS, Status.EXPIRED):
        return list(StatusGroup.values)
    return [index.status_group_of(wanted.status)]


def _with_status(rows: QuerySet[Memory], wanted: MemoryFilter, now: datetime) -> QuerySet[Memory]:
    field = "status"
    if wanted.as_of:
        field, now = "status_then", wanted.as_of
        moves = (
            Event.objects.filter(memory=OuterRef("pk"), at__lte=now).exclude(new_status="").order_by("-id")
        )
        rows = rows.filter(stored_at__lte=now).annotate(status_then=Subquery(moves.values("new_status")[:1]))
    if wanted.status == ANY_STATUS:
        return rows
    living, has_status = (Status.ACTIVE, Status.PENDING), Q(**{field: wanted.status})
    if wanted.status == Status.EXPIRED:
        return rows.filter(has_status | Q(**{f"{field}__in": living}, expires_at__lte=now))
    return rows.filter(has_status & unexpired(now) if wanted.status in living else has_status)


def _by_score(
    rows: QuerySet[Memory], scopes: list[int] | None, few: bool, actor: Actor, limit: int, cursor: str | None
) -> Page[Memory]:
    """Merge the pinned and the fading memories of each scope, each of which an index has in order."""
    fading = decay.fading(clock.now(), actor.policy.settings.half_life_days)
    level = last = None
    if cursor:
        fading, level, last = paging.numbers_in(cursor, 3)
    found: list[Memory] = []
    if few and not cursor:  # the usual read by key: one query finds them all
        found = list(rows[: limit + 1])
    if not few or cursor or len(found) > limit:
        found = []
        for part in [rows.filter(scope=scope) for scope in scopes] if scopes else [rows]:
            for pinned, offset in ((True, 0), (False, fading)):
                stream = part.filter(pinned__in=[pinned])  # a bare boolean would not use the index
                if level is not None:
                    stream = stream.filter(rank__lte=level + offset).exclude(
                        rank=level + offset, id__gte=last
                    )
                found += stream.order_by("-rank", "-id")[: limit + 1]

    def place(memory: Memory) -> tuple[int, int]:
        return memory.rank - (0 if memory.pinned else fading), memory.id

    found.sort(key=place, reverse=True)
    return Page(
        found[:limit], paging.cursor_of(fading, *place(found[limit - 1])) if len(found) > limit else None
    )


def among(uids: list[str], *, actor: Actor) -> list[Memory]:
    """Those of these memories that the actor may see, oldest first."""
    return unseal.memories(access.memories(actor).filter(uid__in=uids).order_by("id"))
