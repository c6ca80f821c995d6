"""Reading memories: one by id, or a filtered list in order of score."""

from dataclasses import dataclass, field
from datetime import datetime

from django.db.models import OuterRef, Q, QuerySet, Subquery

from governance import clock
from governance.errors import NotFound
from governance.models import Event, Memory, Posting, Source, Status, StatusGroup
from governance.queries import access, filters, paging, search, unseal
from governance.queries.actors import Actor
from governance.queries.paging import Page
from governance.queries.score_order import ScoreOrder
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
    having: filters.Filter = field(default_factory=filters.Filter)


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
    if wanted.having.narrows:
        rows = filters.narrowed(rows, wanted.having, groups, actor, wanted.scope)
    if wanted.q:
        page = search.ranked(wanted.q, rows, groups, actor, wanted.scope, limit, cursor)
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
    column = "status"
    if wanted.as_of:
        column, now = "status_then", wanted.as_of
        moves = (
            Event.objects.filter(memory=OuterRef("pk"), at__lte=now).exclude(new_status="").order_by("-id")
        )
        rows = rows.filter(stored_at__lte=now).annotate(status_then=Subquery(moves.values("new_status")[:1]))
    if wanted.status == ANY_STATUS:
        return rows
    living, has_status = (Status.ACTIVE, Status.PENDING), Q(**{column: wanted.status})
    if wanted.status == Status.EXPIRED:
        return rows.filter(has_status | Q(**{f"{column}__in": living}, expires_at__lte=now))
    return rows.filter(has_status & unexpired(now) if wanted.status in living else has_status)


def _by_score(
    rows: QuerySet[Memory], scopes: list[int] | None, few: bool, actor: Actor, limit: int, cursor: str | None
) -> Page[Memory]:
    """Merge the pinned and the fading memories of each scope, each of which an index has in order."""
    if few and not cursor and len(found := list(rows[: limit + 1])) <= limit:  # the usual read by key
        fading = decay.fading(clock.now(), actor.policy.settings.half_life_days)
        return Page(sorted(found, key=lambda row: (row.rank - (0 if row.pinned else fading), row.id))[::-1])
    if cursor:
        *numbers, level, last = paging.numbers_in(cursor, 5)
        order, after = ScoreOrder.resumed(numbers, actor), (level, last)
    else:
        order, after = ScoreOrder.now(actor), None
    parts = [rows.filter(scope=scope) for scope in scopes] if scopes else [rows]
    best = order.best(parts, rows, after, limit + 1)
    following = paging.cursor_of(*order.numbers, *best[limit - 1][0]) if len(best) > limit else None
    return Page([memory for _, memory in best[:limit]], following)


def among(uids: list[str], *, actor: Actor) -> list[Memory]:
    """Those of these memories that the actor may see, oldest first."""
    return unseal.memories(access.memories(actor).filter(uid__in=uids).order_by("id"))
