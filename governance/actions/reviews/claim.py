"""Claims keep reviewers out of each other's way. They are advice, not state, so they leave no event."""

from datetime import timedelta

from django.db.models import Q

from governance.actions.change import Change, changing
from governance.models import Claim, Review, ReviewStatus
from governance.queries import access, queue
from governance.queries.actors import DECIDERS, Actor

LASTS = timedelta(minutes=5)


def take(uid: str, *, actor: Actor, take_over: bool = False) -> None:
    """Claim an open review, unless another reviewer has it and is to keep it."""
    actor.require(DECIDERS, "claim reviews")
    with changing(actor=actor) as change:
        decidable = access.reviews(actor).filter(status=ReviewStatus.OPEN).exclude(source__name=actor.name)
        if review := decidable.filter(uid=uid).first():
            claim = queue.claim_on(review)
            if take_over or claim is None or claim.holder == actor.name:
                _move_claim(change, review)


def take_next(wanted: queue.QueueFilter, after: str = "", *, actor: Actor) -> Review | None:
    """Found and claimed under one lock, so that two reviewers never get the same."""
    actor.require(DECIDERS, "claim reviews")
    with changing(actor=actor) as change:
        review = queue.next_free(wanted, after, actor=actor)
        _move_claim(change, review)
    return review


def _move_claim(change: Change, review: Review | None) -> None:
    """A reviewer holds one claim at most."""
    Claim.objects.filter(Q(tenant=change.tenant, holder=change.actor.name) | Q(review=review)).delete()
    if review:
        Claim.objects.create(
            review=review, tenant=change.tenant, holder=change.actor.name, until=change.now + LASTS
        )
