"""The sign bits of many vectors: enough to tell which few memories are worth opening."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from governance.storage.vectors import OWNER, Array, unpack

_OF_SUBJECT, _OF_ANYONE = 32, 16  # a new sentence's shortlist
_MUCH_CLOSER = 1 / 16  # of the bits
_MOST = 256  # a new memory's


@dataclass(frozen=True)
class Signs:
    """One column a sentence. Never changed in place, so that threads can share one."""

    records: Array
    subjects: Array
    bits: Array  # a row for each 64 dimensions, so that a scan is a few passes over plain arrays

    @classmethod
    def of(cls, packed: Mapping[int, bytes]) -> "Signs":
        if not packed:
            return NO_SIGNS
        rows = unpack(b"".join(packed.values()))
        counts = [len(each) // rows.itemsize for each in packed.values()]
        return cls(np.repeat(list(packed), counts), rows["subject"].copy(), _bits(rows["vector"]).T.copy())

    @classmethod
    def joined(cls, parts: Sequence["Signs"]) -> "Signs":
        if len(parts := [each for each in parts if each]) < 2:
            return parts[0] if parts else NO_SIGNS
        return cls(
            *(np.concatenate(own, axis=-1) for own in zip(*(vars(e).values() for e in parts), strict=True))
        )

    def __len__(self) -> int:
        return len(self.records)

    def __add__(self, other: "Signs") -> "Signs":
        return Signs.joined([self, other])

    @property
    def size(self) -> int:
        """In bytes."""
        return int(self.records.nbytes + self.subjects.nbytes + self.bits.nbytes)

    def among(self, records: Collection[int]) -> Array:
        """For each sentence, whether it is of one of these."""
        return np.isin(self.records, np.fromiter(records, np.int64, len(records)))

    def without(self, records: Collection[int]) -> "Signs":
        if not records or (kept := ~self.among(records)).all():
            return self
        return Signs(self.records[kept], self.subjects[kept], self.bits.compress(kept, axis=1))

    def distances(self, vector: Array) -> Array:
        """Hamming's, from each sentence."""
        found = np.zeros(len(self), np.uint16)
        for row, word in zip(self.bits, _bits(vector[None])[0], strict=True):
            found += np.bitwise_count(row ^ word)
        return found

    def closest(self, distances: Array, allowed: Array | None, count: int) -> dict[int, int]:
        """So many memories, with their distances, in order. Among equals, the newest."""
        rows = None if allowed is None else np.flatnonzero(allowed)
        own = distances if rows is None else distances[rows]
        within, wanted = np.bincount(own).cumsum(), count
        while True:
            near = np.flatnonzero(own <= within.searchsorted(wanted))
            records = self.records[near if rows is None else rows[near]]
            found: dict[int, int] = {}
            for at in np.lexsort((-records, own[near])):
                found.setdefault(int(records[at]), int(own[near[at]]))
                if len(found) == count:
                    return found
            if len(near) == len(own):
                return found
            wanted *= 4  # a long text took many of the places

    def around(self, distances: Array, allowed: Array | None, count: int) -> "Signs":
        """About so many of the nearest sentences."""
        within = np.bincount(distances if allowed is None else distances[allowed]).cumsum()
        is_near = distances <= within.searchsorted(count)
        rows = np.flatnonzero(is_near if allowed is None else is_near & allowed)
        return Signs(self.records[rows], self.subjects[rows], self.bits[:, rows])

    def apart(self, vector: Array, count: int) -> set[int]:
        """The nearest memories, passing over each that is much closer to one of them than to the vector."""
        if not self:
            return set()
        distances, found = self.distances(vector).astype(np.int32), set[int]()
        left, slack = np.lexsort((-self.records, distances)), len(vector) * _MUCH_CLOSER
        while len(left) and len(found) < count:
            first, rest = left[0], left[1:]
            found.add(int(self.records[first]))
            between = np.bitwise_count(self.bits[:, rest] ^ self.bits[:, first, None]).sum(0)
            left = rest[between > distances[rest] - slack]
        return found

    def nearest(self, new: Array) -> list[int]:
        """To a new memory's rows. Its subject's have places of their own, or others would crowd them out."""
        if not self:
            return []
        theirs = (self.subjects == new["subject"][0]) | (self.subjects == OWNER)
        best: dict[int, tuple[int, int]] = {}  # by record: its best rank and distance
        for distances in map(self.distances, new["vector"]):
            for allowed, count in ((theirs, _OF_SUBJECT), (None, _OF_ANYONE)):
                for rank, (record, distance) in enumerate(self.closest(distances, allowed, count).items()):
                    best[record] = min(best.get(record, (rank, distance)), (rank, distance))
        return sorted(best, key=best.__getitem__)[:_MOST]


def _bits(vectors: Array) -> Array:
    packed = np.packbits(vectors > 0, axis=1)
    padded = np.zeros((len(packed), packed.shape[1] + -packed.shape[1] % 8), np.uint8)
    padded[:, : packed.shape[1]] = packed
    return padded.view(np.uint64)


NO_SIGNS = Signs(np.empty(0, np.int64), np.empty(0, np.uint32), np.empty((0, 0), np.uint64))
