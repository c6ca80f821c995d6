"""The scopes in use. Their names are sealed, so each is read from one of its memories."""

from django.db.models import OuterRef, QuerySet, Subquery

from governance import clock
from governance.models import UNSCOPED, Memory, Status
from governance.queries import access, memories, paging, unseal
from governance.queries.actors import Actor
from governance.queries.paging import Page
from governance.storage import opened, samples
from governance.storage.terms import Terms

SCANNED = 5000  # scopes for one page
_AT_ONCE = 500


def listed(
    prefix: str = "", *, actor: Actor, limit: int = paging.DEFAULT_LIMIT, cursor: str | None = None
) -> Page[str]:
    """Those with an active memory that the actor may read. A page is sorted, and may be short of `limit`."""
    rows = Memory.objects.filter(memories.unexpired(clock.now()), tenant=actor.tenant, status=Status.ACTIVE)
    if (audiences := access.audiences(actor)) is not None:
        rows = rows.filter(audience__in=audiences)
    if bound := set(access.scopes(actor, None) or ()) - {UNSCOPED}:
        own = dict(rows.filter(scope__in=bound).values_list("scope", "id")[:1])
        return Page([name for name in _names(rows, own).values() if name.startswith(prefix)])
    terms, path = Terms(actor.tenant.id), prefix[: prefix.rfind("/") + 1]
    term = terms.scopes_under(path) if path else terms.everything()
    after = paging.numbers_in(cursor, 1, 2**63)[0] if cursor else 1 - 2**63
    found: dict[int, str] = {}
    for _ in range(0, SCANNED, _AT_ONCE):
        wanted = _AT_ONCE if prefix else min(limit + 1, _AT_ONCE)
        digests = samples.of_scopes(term, after, wanted)
        found |= {digest: name for digest, name in _names(rows, digests).items() if name.startswith(prefix)}
        if len(found) > limit:
            kept = sorted(found)[:limit]
            return Page(sorted(found[digest] for digest in kept), paging.cursor_of(kept[-1]))
        if len(digests) < wanted:
            return Page(sorted(found.values()))
        after = max(digests)
    return Page(sorted(found.values()), paging.cursor_of(after))


def _names(rows: QuerySet[Memory], sampled: dict[int, int]) -> dict[int, str]:
    """Of the scopes that have any of `rows`. A sample may be one that the actor may not read."""
    readable = rows.filter(scope=OuterRef("scope")).values("id")[:1]
    chosen = (
        Memory.objects.filter(id__in=sampled.values()).exclude(scope=UNSCOPED).values(one=Subquery(readable))
    )
    with opened.not_shown():
        found = unseal.rows(Memory.objects.filter(id__in=chosen))
    return {row.scope: row.content.scope for row in found if row.content.scope}
