"""What reviewers say to each other about a review, and who can be given one."""

from governance.errors import NotFound
from governance.models import Event, EventType, Membership, Review, ReviewStatus, Tenant
from governance.queries import access, paging, unseal
from governance.queries.actors import DECIDERS, STAFF, Actor
from governance.queries.paging import Page


def review(uid: str, *, actor: Actor, scope: str | None = None) -> Review:
    """With its memory, unopened."""
    found = access.reviews(actor, scope).filter(uid=uid).select_related("memory__source").first()
    if found is None:
        raise NotFound("There is no such review.")
    return found


def comments(
    on: Review,
    *,
    actor: Actor,
    limit: int = paging.DEFAULT_LIMIT,
    cursor: str | None = None,
    newest_first: bool = False,
) -> Page[Event]:
    actor.require(STAFF, "read comments")
    rows = Event.objects.filter(memory=on.memory_id, review=on, type=EventType.REVIEW_COMMENTED)
    page = paging.by_id(rows, limit, cursor, newest_first=newest_first)
    return Page(unseal.events(page.items), page.next)


def deciders(tenant: Tenant) -> list[str]:
    """The console users who may decide."""
    members = Membership.objects.filter(tenant=tenant, role__in=DECIDERS)
    return sorted(members.values_list("user__username", flat=True))


def assigned_count(*, actor: Actor) -> int:
    """How many open reviews are the actor's."""
    theirs = access.reviews(actor).exclude(assignee="").filter(assignee=actor.name)
    return theirs.filter(status=ReviewStatus.OPEN).count()
