"""Reads of the index, over what an actor may see."""

import math
from collections.abc import Iterable, Mapping, Set
from dataclasses import dataclass, field

import numpy as np

from governance.queries import access
from governance.queries.actors import Actor
from governance.storage import index

LIST_LIMIT = 1000
_COMPLETED = 300


@dataclass
class Postings:
    records: dict[int, set[int]]  # by term
    among: Set[int] | None = None
    cut_probes: list[index.Probe] = field(default_factory=list)
    cut_short: set[int] = field(default_factory=set)  # terms with older records than were read
    _completed: set[int] = field(default_factory=set)

    def complete(self, terms: Iterable[int], most: int = _COMPLETED) -> None:
        """An old record that a rare term found may also hold a common one whose list was cut short."""
        if not self.cut_short:
            return
        whole = sorted((self.records[term] for term in terms if term not in self.cut_short), key=len)
        rare = dict.fromkeys(record for records in whole for record in sorted(records, reverse=True))
        self.complete_records(list(rare)[:most])

    def complete_records(self, records: Iterable[int]) -> None:
        due = set(records) - self._completed
        self._completed |= due
        for record, own in index.terms_of(due).items():
            for term in self.cut_short.intersection(own):
                self.records[term].add(record)

    def deepen(self, weights: Mapping[int, float]) -> None:
        """Read the rest of the long lists. Of their older records, keep those that hold the most."""
        parts: dict[int, list[int]] = {term: list(self.records[term]) for term in self.cut_short}
        for probe, records in index.newest(dict.fromkeys(self.cut_probes, index.ALL)).items():
            parts[probe[0]] += records if self.among is None else filter(self.among.__contains__, records)
        whole = {term: np.unique(np.array(each, np.int64)) for term, each in parts.items()}
        every = np.unique(np.concatenate(list(whole.values())))
        held = np.zeros(len(every))
        for term, own in whole.items():
            held[every.searchsorted(own)] += weights[term] * math.log(1 + len(every) / (len(own) + 1))
        best = every[np.argsort(held, kind="stable")[-LIST_LIMIT:]]
        kept = np.union1d(best, np.fromiter(set().union(*self.records.values()), np.int64))
        for term, own in whole.items():
            self.records[term].update(own[np.isin(own, kept)].tolist())


def read(
    limits: Mapping[int, int],
    shelves: list[int],
    actor: Actor,
    scope: str | None,
    among: Set[int] | None = None,
) -> Postings:
    """Up to its limit of the newest records for each term, from each list that the actor may see."""
    probes = {
        probe: limit for term, limit in limits.items() for probe in access.probes(actor, scope, term, shelves)
    }
    found = Postings({term: set() for term in limits}, among)
    for probe, records in index.newest(probes).items():
        found.records[probe[0]].update(records if among is None else filter(among.__contains__, records))
        if len(records) == probes[probe]:
            found.cut_probes.append(probe)
            found.cut_short.add(probe[0])
    return found
