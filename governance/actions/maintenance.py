"""What time does: expiries, overdue reviews, and forgetting what was kept only for a while."""

from datetime import timedelta

from django.db.models import QuerySet

from governance import clock
from governance.actions import tokens
from governance.actions.change import changing
from governance.actions.reviews.open import withdraw_reviews
from governance.actions.write.snapshot import REFUSALS_LAST
from governance.models import EventType, Memory, Refusal, Reservation, Review, ReviewStatus, Source, Status
from governance.queries import unseal
from governance.queries.actors import Actor
from governance.storage import key_partitions, spans, transactions

_PER_COMMIT = 500
_BLOCKS_AT_A_TIME = 256  # so that catching up after a large import holds up no other chore
_RESERVATIONS_KEPT = timedelta(days=1)  # so that a late write hears "expired", not "unknown"


def record_expiries(*, actor: Actor) -> int:
    """Of tokens and memories. Returns the number of memories."""
    tokens.revoke_expired(actor=actor)
    living = Memory.objects.filter(tenant=actor.tenant, status__in=(Status.ACTIVE, Status.PENDING))
    lapsed, count = living.filter(expires_at__lte=clock.now()), 0
    while lapsed.exists():
        with changing(actor=actor) as change:
            chunk = list(lapsed[:_PER_COMMIT])
            unseal.attach(chunk, "source", Source)
            reviews = withdraw_reviews(change, chunk)
            for memory in chunk:
                change.move(memory, Status.EXPIRED, EventType.EXPIRED, review=reviews.get(memory.id))
        count += len(chunk)
    return count


def mark_overdue(*, actor: Actor) -> None:
    """Overdue is only ever a notice: no time-out approves."""
    deadline = clock.now() - timedelta(hours=actor.settings.review_deadline_hours)
    late = Review.objects.filter(
        tenant=actor.tenant, status=ReviewStatus.OPEN, overdue=False, opened_at__lte=deadline
    )
    while late.exists():
        with changing(actor=actor) as change:
            for review in late.select_related("source")[:_PER_COMMIT]:
                review.overdue = True
                change.save(review)
                change.record(EventType.REVIEW_OVERDUE, source=review.source, review=review)


def sum_up_events(*, actor: Actor) -> None:
    """Derived data, so it leaves no event."""
    spans.extend(actor.tenant.id, _BLOCKS_AT_A_TIME)


def sweep() -> None:
    now = clock.now()
    stale: list[QuerySet[Refusal] | QuerySet[Reservation]] = [
        Refusal.objects.filter(at__lte=now - REFUSALS_LAST),
        Reservation.objects.filter(expires_at__lte=now - _RESERVATIONS_KEPT),
    ]
    for rows in stale:
        if rows.exists():
            with transactions.writing():
                rows.delete()


def divide_keys() -> None:
    key_partitions.divide()
