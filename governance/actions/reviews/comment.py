"""Comments on a review. Each is an event's reason, so it is sealed, exported and erased as reasons are."""

from governance import inputs, limits
from governance.actions.change import changing
from governance.actions.memory_guards import screened_note
from governance.errors import Conflict, Invalid
from governance.models import Event, EventType
from governance.queries import teamwork
from governance.queries.actors import DECIDERS, Actor


def comment(uid: str, text: str, *, actor: Actor, scope: str | None = None) -> Event:
    """On a review of any status. It leaves the version alone, and so turns nobody's decision away."""
    actor.require(DECIDERS, "comment on reviews")
    inputs.checked_text("text", text, limits.REASON)
    with changing(actor=actor) as change:
        review = teamwork.review(uid, actor=actor, scope=scope)
        if review.memory.is_erased:  # no later erasure would come for the comment
            raise Conflict("The write was erased, so nothing more is kept about it.", code="erased")
        try:
            note = screened_note(change, text, review.memory, scope)
        except Invalid as refusal:
            raise Invalid(refusal.message.replace("reason: ", "text: ", 1), code=refusal.code) from None
        event = change.record(EventType.REVIEW_COMMENTED, memory=review.memory, review=review, note=note)
    event.note = note
    return event
