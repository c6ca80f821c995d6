"""The sign bits of many vectors: enough to tell which few memories are worth opening."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass

import numpy as np

from governance.actions.judging.embedding import OWNER, Array, Embedded, unpack

_OF_SUBJECT, _OF_ANYONE = 32, 16  # a sentence's shortlist
_MOST = 256  # a memory's


@dataclass(frozen=True)
class Signs:
    """One row a sentence. Never changed in place, so that threads can share one."""

    records: Array
    subjects: Array
    bits: Array

    @classmethod
    def of(cls, packed: Mapping[int, bytes]) -> "Signs":
        if not packed:
            return NO_SIGNS
        rows = unpack(b"".join(packed.values()))
        counts = [len(each) // rows.itemsize for each in packed.values()]
        return cls(np.repeat(list(packed), counts), rows["subject"].copy(), _bits(rows))

    def __len__(self) -> int:
        return len(self.records)

    def __add__(self, other: "Signs") -> "Signs":
        if not (self and other):
            return self or other
        return Signs(*map(np.concatenate, zip(vars(self).values(), vars(other).values(), strict=True)))

    def without(self, records: Collection[int]) -> "Signs":
        if not records:
            return self
        kept = ~np.isin(self.records, list(records))
        return Signs(self.records[kept], self.subjects[kept], self.bits[kept])

    def nearest(self, new: Embedded) -> list[int]:
        """Its subject's memories have places of their own, or other people's would crowd them out."""
        if not self:
            return []
        subject = new.rows["subject"][0]
        everyone = np.arange(len(self))
        theirs = np.flatnonzero((self.subjects == subject) | (self.subjects == OWNER))
        best: dict[int, tuple[int, int]] = {}  # by record: its best rank and distance
        for bits in _bits(new.rows):
            distances = np.bitwise_count(self.bits ^ bits).sum(axis=1, dtype=np.uint16)
            for among, count in ((theirs, _OF_SUBJECT), (everyone, _OF_ANYONE)):
                for rank, row in enumerate(among[np.argsort(distances[among], kind="stable")[:count]]):
                    record, place = int(self.records[row]), (rank, int(distances[row]))
                    best[record] = min(best.get(record, place), place)
        return sorted(best, key=best.__getitem__)[:_MOST]


def _bits(rows: Array) -> Array:
    packed = np.packbits(rows["vector"] > 0, axis=1)
    return np.pad(packed, ((0, 0), (0, -packed.shape[1] % 8))).view(np.uint64)


NO_SIGNS = Signs(np.empty(0, np.int64), np.empty(0, np.uint32), np.empty((0, 0), np.uint64))
