"""Saying that an erasure request will fall due, and that it has. No deadline erases anything."""

from datetime import datetime

from governance import clock
from governance.actions.change import changing
from governance.models import Erasure, Event, EventType
from governance.queries import deadlines
from governance.queries.actors import Actor

_PER_COMMIT = 500


def remind(*, actor: Actor) -> None:
    """Once for each request and due date. Webhooks pass the events on."""
    now = clock.now()
    for kind, by in ((EventType.ERASURE_DUE_SOON, now + deadlines.NOTICE), (EventType.ERASURE_OVERDUE, now)):
        while _not_yet_told(kind, by, actor):
            with changing(actor=actor) as change:
                for erasure in _not_yet_told(kind, by, actor)[:_PER_COMMIT]:
                    change.record(kind, erasure=erasure.uid, due_at=_due(erasure, actor))


def _due(erasure: Erasure, actor: Actor) -> str:
    return clock.rfc3339(deadlines.due_at(erasure, actor=actor))


def _not_yet_told(kind: str, by: datetime, actor: Actor) -> list[Erasure]:
    due = list(deadlines.due_by(by, actor=actor).only("uid", "requested_at").order_by("id"))
    if not due:
        return []
    events = Event.objects.filter(tenant=actor.tenant, type=kind).only("leaf")
    told = {(event.data["erasure"], event.data["due_at"]) for event in events.iterator()}
    return [each for each in due if (each.uid, _due(each, actor)) not in told]
