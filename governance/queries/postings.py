"""Bounded reads of the index, over what an actor may see."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from governance.queries import access
from governance.queries.actors import Actor
from governance.storage import index

LIST_LIMIT = 1000
_COMPLETED = 300


@dataclass
class Postings:
    records: dict[int, set[int]]  # by term
    cut_short: set[int]  # terms with older records than were read

    def complete(self, terms: Iterable[int]) -> None:
        """An old record that a rare term found may also hold a common one whose list was cut short."""
        if not self.cut_short:
            return
        whole = sorted((self.records[term] for term in terms if term not in self.cut_short), key=len)
        rare = dict.fromkeys(record for records in whole for record in sorted(records, reverse=True))
        for record, own in index.terms_of(list(rare)[:_COMPLETED]).items():
            for term in self.cut_short.intersection(own):
                self.records[term].add(record)


def read(limits: Mapping[int, int], shelves: list[int], actor: Actor, scope: str | None) -> Postings:
    """Up to its limit of the newest records for each term, from each list that the actor may see."""
    probes = {
        probe: limit for term, limit in limits.items() for probe in access.probes(actor, scope, term, shelves)
    }
    found = Postings({term: set() for term in limits}, set())
    for probe, records in index.newest(probes).items():
        found.records[probe[0]].update(records)
        if len(records) == probes[probe]:
            found.cut_short.add(probe[0])
    return found
