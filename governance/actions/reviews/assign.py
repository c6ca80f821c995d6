"""Giving a review to one person. The others are no longer handed it, but may still decide it."""

from governance.actions.change import Change, changing
from governance.errors import Conflict, Invalid
from governance.models import Claim, EventType, Review, ReviewStatus
from governance.queries import teamwork
from governance.queries.actors import DECIDERS, Actor


def assign(uid: str, user: str | None, *, actor: Actor, scope: str | None = None) -> None:
    """To nobody, if there is no `user`."""
    actor.require(DECIDERS, "assign reviews")
    with changing(actor=actor) as change:
        review = teamwork.review(uid, actor=actor, scope=scope)
        if review.status != ReviewStatus.OPEN:
            raise Conflict(f"The review is {review.status}, so it cannot be assigned.", code="not_open")
        if user and user not in teamwork.deciders(actor.tenant):
            raise Invalid("user: is no reviewer or admin in this tenant's console", code="unknown_user")
        if user == review.memory.source.name:
            raise Invalid("user: made this write, and so may not decide it", code="own_write")
        if review.assignee == (user or ""):
            return
        review.assignee = user or ""
        change.save(review)
        change.record(EventType.REVIEW_ASSIGNED, memory=review.memory, review=review, user=user or None)
        if user:  # or whoever handed it over would keep them out for minutes
            Claim.objects.filter(review=review).exclude(holder=user).delete()


def end_lapsed(change: Change) -> None:
    """Free the reviews of all who may no longer decide. Closed ones too, since an undo can reopen them."""
    assigned = Review.objects.filter(tenant=change.tenant).exclude(assignee="")
    lapsed = assigned.exclude(assignee__in=teamwork.deciders(change.tenant))
    for user in sorted(set(lapsed.values_list("assignee", flat=True).distinct())):
        count = assigned.filter(assignee=user).update(assignee="")
        change.record(EventType.ASSIGNMENTS_ENDED, user=user, reviews=count)
