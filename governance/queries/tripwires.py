"""The tripwire monitor: the latest hits, their numbers, and what reviewers made of them."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from django.db.models import Sum

from governance.models import TRIPWIRES, Finding, Memory, Review, Source
from governance.queries import paging, tallies, unseal
from governance.queries.actors import STAFF, Actor
from governance.queries.paging import Page
from governance.queries.tallies import Period

_HITS = {f"reason:{kind}": kind for kind in TRIPWIRES}


@dataclass(frozen=True)
class Record:
    """How one kind of tripwire did. A hit is upheld when the text, as it was sent, is kept out."""

    kind: str
    hits: int
    upheld: int
    overruled: int

    @property
    def decided(self) -> int:
        return self.upheld + self.overruled

    @property
    def percent_upheld(self) -> int | None:
        return round(100 * self.upheld / self.decided) if self.decided else None


def feed(
    *,
    actor: Actor,
    kind: str | None = None,
    source: str | None = None,
    limit: int = paging.DEFAULT_LIMIT,
    cursor: str | None = None,
) -> Page[Finding]:
    """Newest first, each with its memory and review."""
    actor.require(STAFF, "watch the tripwires")
    rows = Finding.objects.filter(tenant=actor.tenant)
    if source:
        rows = rows.filter(source=Source.objects.filter(tenant=actor.tenant, name=source).first())
    parts = [rows.filter(code=each) for each in TRIPWIRES if kind in (None, each)]
    page = paging.merged(parts, limit, cursor, newest_first=True)
    unseal.memories(unseal.attach(unseal.rows(page.items), "memory", Memory))
    unseal.attach(page.items, "review", Review)
    return page


def over_time(period: Period, *, actor: Actor, source: str | None = None) -> dict[str, list[int]]:
    counts = tallies.over_time(period, _HITS, actor=actor, source=source)
    return {kind: counts[name] for name, kind in _HITS.items()}


def by_source(period: Period, *, actor: Actor, kind: str | None = None) -> list[tuple[str, Counter[str]]]:
    """Each source's hits by kind, the source with the most first."""
    names = [name for name, each in _HITS.items() if kind in (None, each)]
    rows = tallies.within(period, names, actor=actor).values_list("source", "name").annotate(Sum("count"))
    hits: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for source, name, count in rows:
        hits[source][_HITS[name]] = count
    return sorted(hits.items(), key=lambda each: (-each[1].total(), each[0]))


def records(
    period: Period, *, actor: Actor, source: str | None = None, kinds: Sequence[str] = TRIPWIRES
) -> list[Record]:
    """For the hits of the period, whenever they were decided."""
    figures = ("reason", "upheld", "overruled")
    names = [f"{figure}:{kind}" for figure in figures for kind in kinds]
    counts = dict(
        tallies.within(period, names, actor=actor, source=source).values_list("name").annotate(Sum("count"))
    )
    return [Record(kind, *(counts.get(f"{figure}:{kind}", 0) for figure in figures)) for kind in kinds]
