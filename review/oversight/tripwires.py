"""The tripwire monitor: hits as they come, their numbers, and how often reviewers agreed."""

from datetime import timedelta
from typing import Any

from django.http import HttpRequest, HttpResponse

from governance import clock
from governance.errors import Invalid
from governance.models import TRIPWIRES, Finding
from governance.models.review import SUSPICIONS
from governance.queries import tripwires
from governance.queries.actors import Actor
from review import charts
from review.access import console, is_fragment
from review.oversight.common import PERIODS, link, page, period_of
from review.templatetags.console import label

_COLOURS = dict(
    zip(
        TRIPWIRES,
        (charts.BLUE, charts.AMBER, charts.RED, charts.INDIGO, charts.GREEN, charts.GREY),
        strict=True,
    )
)
_HITS_SHOWN, _SOURCES_SHOWN = 20, 10
_BEFORE, _AFTER = 80, 160  # characters around a match


def series_of_hits(counts: dict[str, list[int]], **query: Any) -> list[charts.Series]:
    return [
        charts.Series(label(kind), _COLOURS[kind], values, link("tripwires", kind=kind, **query))
        for kind, values in counts.items()
    ]


def excerpt(hit: Finding) -> str:
    """The part of the write around the match, from whichever field holds it."""
    content, match = hit.memory.content, next(iter(hit.content.words), "")
    pieces = (piece for field, piece in content.texts() if field == hit.content.field and match in piece)
    text = next(pieces, content.text)
    found = max(text.find(match), 0)
    start, end = max(found - _BEFORE, 0), found + len(match) + _AFTER
    return "…" * (start > 0) + text[start:end] + "…" * (end < len(text))


@console()
def monitor(request: HttpRequest, actor: Actor) -> HttpResponse:
    kind, source = request.GET.get("kind") or None, request.GET.get("source") or None
    if kind not in (None, *TRIPWIRES):
        raise Invalid(f"kind: must be one of {', '.join(TRIPWIRES)}")
    cursor = request.GET.get("cursor")
    feed = tripwires.feed(actor=actor, kind=kind, source=source, limit=_HITS_SHOWN, cursor=cursor)
    days, period = period_of(request)
    counts = tripwires.over_time(period, actor=actor, source=source)
    series = series_of_hits(
        {each: counts[each] for each in TRIPWIRES if kind in (None, each)}, days=days, source=source
    )
    by_source = tripwires.by_source(period, actor=actor, kind=kind)
    records = tripwires.records(period, actor=actor, source=source)
    of_model = tripwires.records(period, actor=actor, source=source, kinds=SUSPICIONS)
    # A poll that finds nothing new leaves the page, and the reader's selection in it, alone.
    decided = sum(hit.review.revision for hit in feed.items if hit.review)
    state = f"{feed.items[0].uid if feed.items else ''}-{decided}-{sum(each.hits for each in records)}"
    state += "".join(f"-{each.hits}.{each.upheld}.{each.overruled}" for each in of_model)
    if feed.items:  # or "just now" would stand for ever
        state += f"-{(clock.now() - feed.items[0].at) // timedelta(minutes=1)}"
    if is_fragment(request) and request.headers.get("X-Shown") == state:
        return HttpResponse(status=204)
    return page(
        request,
        "tripwires_live" if is_fragment(request) else "tripwires",
        state=state,
        kind=kind,
        kinds=TRIPWIRES,
        source=source,
        days=days,
        periods=PERIODS,
        feed=feed,
        hits=[(hit, excerpt(hit)) for hit in feed.items],
        series=series,
        chart=charts.bars("Tripwire hits", period.starts, series, hourly=period.hourly),
        by_source=[(name, hits.total(), hits.most_common()) for name, hits in by_source[:_SOURCES_SHOWN]],
        more_sources=len(by_source[_SOURCES_SHOWN:]),
        records=records,
        of_model=[each for each in of_model if each.hits],
    )
