"""The people who hold a role in a tenant."""

from django.db.models import Exists, OuterRef, QuerySet

from governance.models import Authenticator, AuthenticatorKind, Membership
from governance.queries import accounts, paging
from governance.queries.actors import OVERSEERS, Actor
from governance.queries.paging import Page


def listed(*, actor: Actor, limit: int = paging.DEFAULT_LIMIT, cursor: str | None = None) -> Page[Membership]:
    actor.require(OVERSEERS, "list users")
    theirs = Authenticator.objects.filter(user=OuterRef("user"))
    found: QuerySet[Membership] = Membership.objects.filter(tenant=actor.tenant).annotate(
        has_factor=Exists(theirs.filter(kind__in=accounts.FACTORS)),
        from_provider=Exists(theirs.filter(kind=AuthenticatorKind.PROVIDER)),
    )
    return paging.by_id(found.select_related("user"), limit, cursor)
