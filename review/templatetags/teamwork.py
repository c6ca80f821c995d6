"""What the includes under templates/teamwork read, so that a page needs only to include them."""

from django import template

from governance.models import Event, Review
from governance.queries import lag, teamwork
from governance.queries.actors import Actor
from governance.queries.paging import Page

register = template.Library()
_COMMENTS_SHOWN = 20


@register.simple_tag
def latest_comments(review: Review, actor: Actor) -> Page[Event]:
    """Newest first."""
    return teamwork.comments(review, actor=actor, limit=_COMMENTS_SHOWN, newest_first=True)


@register.simple_tag
def assignable(review: Review, actor: Actor) -> list[str]:
    return [name for name in teamwork.deciders(actor.tenant) if name != review.memory.source.name]


@register.simple_tag
def queue_lag(actor: Actor) -> lag.Lag:
    return lag.of(actor=actor)


@register.simple_tag
def assigned_count(actor: Actor) -> int:
    return teamwork.assigned_count(actor=actor)
