"""Filters on a memory's sealed labels and its day, answered from the keyed index without opening a row."""

from collections.abc import Collection, Sequence
from datetime import UTC, date, datetime, time
from typing import Self

from django.db.models import Exists, OuterRef, Q, QuerySet, Subquery
from pydantic import Field, model_validator

from governance import inputs
from governance.models import IndexEntry, Memory, Posting, Status, StatusGroup
from governance.queries import access
from governance.queries.actors import Actor
from governance.storage import index
from governance.storage.terms import Terms

FEW = 1000  # so many matches are fetched by id; of more, each row that is met is asked whether it is one


class Filter(inputs.Input):
    """A memory passes if it meets all that is given."""

    tags: inputs.Labels | None = Field(None, description="It has every one of these tags.")
    category: inputs.Label | None = None
    metadata: inputs.Metadata | None = Field(None, description="Its metadata has each of these values.")
    date_from: inputs.Day | None = Field(
        None, description="Its `date`, or without one the UTC day of `created_at`, is this day or later."
    )
    date_to: inputs.Day | None = Field(None, description="The same day is this one or earlier.")

    @model_validator(mode="after")
    def _in_order(self) -> Self:
        if self.date_from and self.date_to and self.date_from > self.date_to:
            raise ValueError("date_from: is after date_to")
        return self

    @property
    def narrows(self) -> bool:
        return bool(self.tags or self.category or self.metadata or self.date_from or self.date_to)


def passing(wanted: Filter, actor: Actor, scope: str | None) -> set[int] | None:
    """The ids of the active memories that pass, in the lists that the actor may see. None if none is asked.

    Where many pass, whole lists are read: that is far cheaper than asking each row.
    """
    if not wanted.narrows:
        return None
    terms, shelves = Terms(actor.tenant.id), [StatusGroup.ACTIVE]
    labels = terms.labels(wanted.tags or (), wanted.category, wanted.metadata or {})
    found = _labelled(labels, actor, scope) if labels else None
    if not (wanted.date_from or wanted.date_to):
        return found
    first, last, made = _period(wanted)
    rows = access.memories(actor, scope).filter(made, status=Status.ACTIVE).values_list("id", flat=True)
    is_few = found is not None and len(found) <= FEW
    within = set(rows.filter(id__in=found) if is_few else rows)
    within -= _having({terms.dated()}, within, actor, scope)
    days = index.posted(terms.days(first, last))
    within = within.union(*posted(days, index.ALL, shelves, actor, scope).values())
    return within if found is None else within & found


def _labelled(labels: set[int], actor: Actor, scope: str | None) -> set[int]:
    lists = posted(labels, FEW + 1, [StatusGroup.ACTIVE], actor, scope)
    rarest = min(lists, key=lambda term: len(lists[term]))
    if len(lists[rarest]) > FEW:
        lists = posted([rarest], index.ALL, [StatusGroup.ACTIVE], actor, scope)
    return _having(labels - {rarest}, lists[rarest], actor, scope)


def _having(terms: set[int], records: set[int], actor: Actor, scope: str | None) -> set[int]:
    """Those of some active records that are posted under every one of these."""
    if terms and len(records) <= FEW:
        return {record for record, own in index.terms_of(records).items() if terms.issubset(own)}
    return records.intersection(*posted(terms, index.ALL, [StatusGroup.ACTIVE], actor, scope).values())


def _period(wanted: Filter) -> tuple[date, date, Q]:
    """Its first and last day, and that a memory was made in it."""
    first, last = wanted.date_from or date.min, wanted.date_to or date.max
    span = datetime.combine(first, time.min, UTC), datetime.combine(last, time.max, UTC)
    return first, last, Q(created_at__range=span)


def narrowed(
    rows: QuerySet[Memory], wanted: Filter, shelves: Sequence[int], actor: Actor, scope: str | None
) -> QuerySet[Memory]:
    """Those of `rows`, which lie on these shelves, that pass."""
    terms = Terms(actor.tenant.id)
    labels = terms.labels(wanted.tags or (), wanted.category, wanted.metadata or {})
    lists = list(posted(labels, FEW + 1, shelves, actor, scope).items())
    short = [records for _, records in lists if len(records) <= FEW]
    long = [term for term, records in lists if len(records) > FEW]
    conditions: list[Q] = [holds([term], shelves) for term in long]
    if wanted.date_from or wanted.date_to:
        first, last, made = _period(wanted)
        days = index.posted(terms.days(first, last))
        conditions.append(holds(days, shelves) | (made & ~holds([terms.dated()], shelves)))
        if not short:
            some = set(access.memories(actor, scope).filter(made).values_list("id", flat=True)[: FEW + 1])
            some = some.union(*posted(days, FEW + 1, shelves, actor, scope).values())
            short += [some] if len(some) <= FEW else []
    if short:
        rows = rows.filter(id__in=set.intersection(*short))
    return rows.filter(*conditions)


def posted(
    terms: Collection[int], limit: int, shelves: Sequence[int], actor: Actor, scope: str | None
) -> dict[int, set[int]]:
    """Each term's records, among the lists that the actor may see. Fewer than `limit` are all of them."""
    probes = {probe: limit for term in terms for probe in access.probes(actor, scope, term, shelves)}
    found: dict[int, set[int]] = {term: set() for term in terms}
    for probe, records in index.newest(probes).items():
        found[probe[0]].update(records)
    return found


def holds(terms: Collection[int], shelves: Sequence[int]) -> Q:
    """That a memory is posted under any of these terms. It names whole keys, so no list is read."""
    audience = IndexEntry.objects.filter(record=OuterRef(OuterRef("pk"))).values("audience")
    own = Posting.objects.filter(scope=OuterRef("scope"), audience=Subquery(audience), record=OuterRef("pk"))
    return Q(Exists(own.filter(term__in=terms, shelf__in=shelves)))
