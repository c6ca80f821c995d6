"""Saying that the queue has fallen behind, once for each time that it does."""

from governance.actions.change import changing
from governance.models import EventType
from governance.queries import lag
from governance.queries.actors import Actor


def announce(*, actor: Actor) -> None:
    """Webhooks pass the events on."""
    if not lag.of(actor=actor.refreshed()).is_news:
        return
    with changing(actor=actor) as change:
        found = lag.of(actor=actor.refreshed())  # another worker may have come first
        if found.is_news:
            change.record(
                EventType.QUEUE_FELL_BEHIND if found.is_behind else EventType.QUEUE_CAUGHT_UP,
                open_reviews=found.open_reviews,
                oldest_seconds=round(found.oldest.total_seconds()),
            )
