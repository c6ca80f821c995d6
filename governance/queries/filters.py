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
    """The ids of all active memories that the actor may see and that pass. None if nothing is filtered."""
    if not wanted.narrows:
        return None
    rows = access.memories(actor, scope).filter(status=Status.ACTIVE)
    return set(narrowed(rows, wanted, [StatusGroup.ACTIVE], actor, scope).values_list("id", flat=True))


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
        first, last = wanted.date_from or date.min, wanted.date_to or date.max
        days = index.posted(terms.days(first, last))
        made = Q(
            created_at__range=(datetime.combine(first, time.min, UTC), datetime.combine(last, time.max, UTC))
        )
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
