"""Legal holds, and the records that they cover. Coverage is worked out when asked, so later records count."""

from collections.abc import Collection, Iterable, Iterator, Sequence

from django.db.models import Q, QuerySet

from governance.errors import Conflict, NotFound
from governance.models import (
    UNSCOPED,
    Erasure,
    ErasureKind,
    ErasureStatus,
    HoldKind,
    LegalHold,
    Note,
    SealedRow,
    Tenant,
)
from governance.queries import closure, paging, unseal
from governance.queries.actors import OVERSEERS, Actor
from governance.queries.closure import Closure, Target, mentions
from governance.queries.paging import Page
from governance.rules import frozen, names
from governance.storage import tenants


def name_digest(tenant: Tenant, name: str) -> int:
    """The same in any case, with any accents and in any order of its words."""
    return tenants.marker_hasher(tenant).number("held name\0" + " ".join(sorted(frozen.words(name))))


def _opened(rows: Iterable[LegalHold]) -> list[LegalHold]:
    rows = list(rows)
    unseal.rows([*rows, *unseal.attach(rows, "note", Note), *unseal.attach(rows, "release_note", Note)])
    return rows


def _visible(actor: Actor) -> QuerySet[LegalHold]:
    actor.require(OVERSEERS, "read legal holds")
    return LegalHold.objects.filter(tenant=actor.tenant)


def find(uid: str, *, actor: Actor) -> LegalHold:
    """To anyone but an overseer, no id exists."""
    for hold in _opened(_visible(actor).filter(uid=uid)) if actor.role in OVERSEERS else ():
        return hold
    raise NotFound("There is no such hold.")


def listed(
    status: str | None = None, *, actor: Actor, limit: int = paging.DEFAULT_LIMIT, cursor: str | None = None
) -> Page[LegalHold]:
    """Newest first. `status` is active or released."""
    rows = _visible(actor)
    rows = rows.filter(released_at__isnull=status == "active") if status else rows
    page = paging.by_id(rows, limit, cursor, newest_first=True)
    return Page(_opened(page.items), page.next)


def active(*, actor: Actor) -> list[LegalHold]:
    return _opened(_visible(actor).filter(released_at=None).order_by("id"))


def placed_on(
    known: Collection[str], scope: int | None, memories: Collection[str], *, actor: Actor
) -> list[LegalHold]:
    """Active or released: those placed on one of these names or memories, or in this scope."""
    digests = [name_digest(actor.tenant, name) for name in known]
    if scope is None:
        fits = Q(name_digest__in=digests)
    else:
        here = Q(held_scope=scope)
        fits = Q(name_digest__in=digests) & (here | Q(held_scope=None))
        fits |= here & Q(kind=HoldKind.SCOPE) if known else here
    found = _visible(actor).filter(fits | Q(kind=HoldKind.MEMORY)).order_by("id")
    return _opened(each for each in found if each.kind != HoldKind.MEMORY or each.memory_uid in memories)


def is_on(hold: LegalHold, target: Target, tenant: Tenant) -> bool:
    """Whether it names what the target does. A hint for lists, which opens no record: `against` decides."""
    if hold.kind == HoldKind.MEMORY:
        return hold.memory_uid == target.memory
    scope = None if target.scope is None else tenants.scope_digest(tenant, target.scope)
    if hold.kind == HoldKind.SCOPE:
        return hold.held_scope == scope
    named = hold.name_digest in {
        name_digest(tenant, name) for name in (target.subject or "", *target.aliases)
    }
    return named and (None in (scope, hold.held_scope) or scope == hold.held_scope)


def against(found: Closure, *, actor: Actor) -> list[LegalHold]:
    """The active holds that cover a record which this erasure would destroy or redact."""
    rows = [
        row for row in found.touched if not isinstance(row, Erasure) or row.status == ErasureStatus.DECLINED
    ]
    # What only may be the held person's is held too, unless it is plainly someone else's.
    plainly_theirs = {row.uid for row in rows} if found.target.kind == ErasureKind.SUBJECT else set()
    plainly_theirs -= set(found.target.include)
    return [hold for hold in active(actor=actor) if _covered(hold, rows, actor, plainly_theirs)]


def require_none(found: Closure, *, actor: Actor) -> None:
    """Call it under the tenant's lock, which placing a hold takes too."""
    if holds := [hold.uid for hold in against(found, actor=actor)]:
        raise Conflict(
            f"Legal hold {', '.join(holds)} covers records that this would erase or redact. "
            "Nothing was erased. Release the hold first.",
            code="legal_hold",
            holds=holds,
        )


def held(rows: Sequence[SealedRow], *, actor: Actor) -> set[str]:
    """The uids of those among these opened rows that any hold covers."""
    return {uid for hold in active(actor=actor) for uid in _covered(hold, rows, actor)}


def _covered(
    hold: LegalHold, rows: Sequence[SealedRow], actor: Actor, somebody_elses: Collection[str] = ()
) -> set[str]:
    if hold.kind == HoldKind.MEMORY:
        return {row.uid for row in rows if row.uid == hold.memory_uid}
    within = [row for row in rows if hold.held_scope in (None, row.scope)]
    content = hold.content
    if hold.kind == HoldKind.SCOPE or not content.subject:  # a hold whose key is lost covers all that it may
        return {row.uid for row in within}
    matcher = names.Matcher([content.subject, *content.aliases])
    theirs = {row.uid for row in within if mentions.names_in(row, matcher)}
    if within or any(row.scope == UNSCOPED for row in rows):  # a scope's memories may cite shared documents
        scope = "" if content.unscoped else content.scope_name
        target = Target(subject=content.subject, aliases=content.aliases, scope=scope)
        for found in _everyone_named(target, {UNSCOPED, *(row.scope for row in rows)}, actor):
            theirs.update(row.uid for row in found.touched)
            theirs.update(each.id for each in found.possible if each.id not in somebody_elses)
    return theirs & {row.uid for row in rows}


def _everyone_named(target: Target, scopes: Collection[int], actor: Actor) -> Iterator[Closure]:
    """Where an erasure would ask which of several people is meant, a hold covers them all."""
    try:
        yield closure.gather(target, actor, suggest=True)
    except NotFound:
        pass
    except Conflict as ambiguity:
        for each in ambiguity.details.get("candidates", ()):
            narrowed = target.model_copy(update={"subject_id": each["subject_id"], "scope": each["scope"]})
            if narrowed != target and tenants.scope_digest(actor.tenant, each["scope"]) in scopes:
                yield from _everyone_named(narrowed, scopes, actor)
