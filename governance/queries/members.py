"""The people who hold a role in a tenant."""

from governance.models import Membership
from governance.queries import paging
from governance.queries.actors import OVERSEERS, Actor
from governance.queries.paging import Page


def listed(*, actor: Actor, limit: int = paging.DEFAULT_LIMIT, cursor: str | None = None) -> Page[Membership]:
    actor.require(OVERSEERS, "list users")
    return paging.by_id(Membership.objects.filter(tenant=actor.tenant).select_related("user"), limit, cursor)
