"""The console's shared pieces: `{% load console %}`."""

from collections.abc import Iterable
from datetime import datetime, timedelta
from typing import Any

from django import template
from django.utils import dateformat, timezone
from django.utils.html import format_html
from django.utils.safestring import SafeString

from governance import clock
from governance.queries.paging import Page
from review import marking

register = template.Library()

_TONES = {
    "good": "active admitted accepted restored certified fulfilled grounded_verbatim grounded_resolved new "
    "grounded_model",
    "warn": "pending quarantined open requested stale burst newcomer review_overdue outranked disputed "
    "unverified not_judged review_contested",
    "bad": "rejected refused failed suspended injection secret previously_rejected previously_erased "
    "previously_refused rolled_back erasure_failed personal_data erasure_overdue",
    "info": "key_conflict contradiction duplicate both edit pinned applied probed admin "
    "model_contradiction model_paraphrase",
}
_TONE_OF = {code: tone for tone, codes in _TONES.items() for code in codes.split()}
_LABELS = {
    "pending": "Held",
    "quarantined": "Held",
    "grounded_verbatim": "Verbatim",
    "grounded_resolved": "Grounded",
    "grounded_model": "Grounded by a model",
    "model_unsupported": "Model finds no support",
    "model_contradiction": "Likely update",
}
_UNITS = ((86_400, "d"), (3600, "h"), (60, "min"))


@register.filter
def label(code: str) -> str:
    """A code as words: key_conflict is "Key conflict"."""
    return _LABELS.get(str(code)) or str(code).replace("_", " ").capitalize()


@register.filter
def usertext(text: Any, highlight: Iterable[str] = ()) -> SafeString:
    """Anything that a user or an agent wrote, with its invisible characters shown."""
    text = "" if text is None else str(text)
    html = marking.marked(text, hit=marking.occurrences(text, highlight or ()))
    return format_html('<bdi class="text">{}</bdi>', html)


@register.filter
def duration(span: timedelta | float | None) -> str:
    """In its largest unit, such as "3 h"."""
    if span is None:
        return "–"
    seconds = max(span.total_seconds() if isinstance(span, timedelta) else span, 0)
    size, unit = next((each for each in _UNITS if seconds >= each[0]), (1, "s"))
    return f"{int(seconds // size)} {unit}"


@register.filter
def number(value: int | None) -> str:
    return f"{value or 0:,}"


@register.simple_tag
def when(moment: datetime | None) -> str:
    """The date and time in the reader's zone."""
    return _time(moment, dateformat.format(timezone.localtime(moment), "j M Y, H:i")) if moment else "–"


@register.simple_tag
def ago(moment: datetime | None) -> str:
    if not moment:
        return "–"
    span = clock.now() - moment
    if abs(span) < timedelta(minutes=1):
        return _time(moment, "just now")
    return _time(moment, f"{duration(span)} ago" if span > timedelta() else f"in {duration(-span)}")


def _time(moment: datetime, shown: str) -> SafeString:
    exact = dateformat.format(timezone.localtime(moment), "D j M Y, H:i:s T")
    return format_html('<time datetime="{}" title="{}">{}</time>', moment.isoformat(), exact, shown)


@register.simple_tag
def badge(code: str, text: str = "", tone: str = "") -> SafeString:
    """Tones are good, warn, bad, info and plain. Statuses and reasons have their own."""
    return format_html(
        '<span class="badge {}">{}</span>', tone or _TONE_OF.get(code, "plain"), text or label(code)
    )


@register.simple_tag
def icon(name: str) -> SafeString:
    """One of partials/icons.html."""
    return format_html('<svg class="icon" aria-hidden="true"><use href="#icon-{}"/></svg>', name)


@register.simple_tag
def trust(score: float) -> SafeString:
    return format_html(
        '<span class="trust"><meter value="{0}" low="0.4" high="0.6" optimum="1" aria-label="Trust"></meter>'
        "{0}</span>",
        f"{score:.2f}",
    )


@register.inclusion_tag("partials/pager.html", takes_context=True)
def pager(context: template.RequestContext, page: Page[Any], parameter: str = "cursor") -> dict[str, Any]:
    """Links to the first and the next page, keeping the other parameters."""
    request = context["request"]
    query = request.GET.copy()
    first = f"{request.path}?{query.urlencode()}" if query.pop(parameter, None) else None
    query[parameter] = page.next
    return {"first": first, "next": page.next and f"{request.path}?{query.urlencode()}"}


@register.inclusion_tag("partials/empty.html")
def empty(title: str, advice: str, url: str = "", action: str = "", icon: str = "queue") -> dict[str, str]:
    """What a list says when it has nothing: why, and what to do next."""
    return {"title": title, "advice": advice, "url": url, "action": action, "icon_name": icon}


@register.filter
def leads_to(section: str, path: str) -> bool:
    return path == section or (len(section) > 1 and path.startswith(section))
