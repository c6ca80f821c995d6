"""Pieces of the queue's pages: `{% load reviewing %}`."""

from datetime import timedelta

from django import template
from django.template.defaultfilters import pluralize
from django.utils.html import format_html
from django.utils.safestring import SafeString

from governance import clock
from governance.models import Memory, Review, ReviewStatus
from governance.queries import queue
from governance.queries.bulk_decisions import BulkDecision
from governance.queries.reviews import Case
from review import marking
from review.oversight.common import link
from review.templatetags.console import duration
from review.views.filters import QueueFilters

register = template.Library()
register.filter(marking.spelled_out)
register.filter(marking.visible)

_OUTCOMES = {
    "new": "Kept the new",
    "old": "Kept the old",
    "both": "Kept both",
    "neither": "Kept neither",
    "edit": "Rewritten",
}
_UNOPPOSED = {"new": "Accepted", "both": "Accepted", "old": "Rejected", "neither": "Rejected"}


@register.simple_tag(takes_context=True)
def filtered(context: template.Context, name: str, *path: str, **more: str) -> str:
    """An address that keeps the queue's filters."""
    filters: QueueFilters = context["filters"]
    return filters.link(name, *path, **more)


@register.simple_tag
def age(review: Review, deadline: timedelta) -> SafeString:
    """Amber from half the deadline, red past it."""
    waited = clock.now() - review.opened_at
    if waited >= deadline:
        return format_html('<span class="badge bad">{} · overdue</span>', duration(waited))
    tone, left = "warn" if waited >= deadline / 2 else "plain", duration(deadline - waited)
    return format_html('<span class="badge {}" title="Due in {}">{}</span>', tone, left, duration(waited))


@register.filter
def outcome(review: Review) -> str:
    names = _OUTCOMES if review.rivals else _OUTCOMES | _UNOPPOSED
    return names.get(review.choice) or review.get_status_display()


@register.filter
def old_side(review: Review) -> str:
    """Only a decided review shows the past."""
    return "Old" if review.status == ReviewStatus.DECIDED else "Old · read by agents"


@register.filter
def bulk_outcome(decision: BulkDecision) -> str:
    sources = decision.first.source.name if decision.sources == 1 else f"{decision.sources} sources"
    writes = f"{decision.size:,} write{pluralize(decision.size)}"
    return f"{_UNOPPOSED[decision.first.choice]} {writes} from {sources}"


@register.filter
def contested(against: str) -> str:
    return {queue.OWN: " against its own memories", queue.OTHERS: " against other sources’ memories"}.get(
        against, ""
    )


@register.filter
def codes(case: Case) -> list[str]:
    return list(dict.fromkeys(finding.code for finding in case.findings))


@register.filter
def key_history(memory: Memory) -> str:
    return link("key-history", key=memory.content.key, scope=memory.content.scope)
