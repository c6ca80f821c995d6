"""The memories nearest to a question, among those that the asker may see: by signs, then by whole vectors."""

import heapq
from collections import Counter
from collections.abc import Collection, Sequence, Set
from itertools import chain
from operator import itemgetter

import numpy as np

from governance.judges.base import ModelJudge
from governance.queries import access, changes, sign_cache
from governance.queries.actors import Actor
from governance.queries.signs import Signs
from governance.rules import recall as rules
from governance.rules.recall import owner
from governance.storage import vectors
from governance.storage.vectors import Array

_OWN, _OTHERS = 64, 12
_APART, _CROWD = 32, 1024  # memories that are unlike each other, from among so many sentences
_SAMPLE = 500  # sentences, from which a scope's main subject is told


class MeaningSearch:
    """First ask for the `nearest`, and then `measure` them."""

    def __init__(self, judge: ModelJudge, actor: Actor, scope: str | None, among: Set[int] | None) -> None:
        self._judge, self._label, self._among = judge, vectors.label(judge), among
        position, audiences = changes.position(actor.tenant.id), access.audiences(actor)
        scopes = [
            sign_cache.of(sign_cache.Key(actor.tenant.id, self._label, each), position)
            for each in access.scopes(actor, scope) or [None]  # type: ignore[list-item]
        ]
        own, *shared = (
            [e.signs[name] for name in e.signs if not audiences or name in audiences] for e in scopes
        )
        self._own, self._shared = own, list(chain(*shared))
        self.of_main_subject = _of_main_subject(own)
        lacking = [
            e.lacking[name] for e in scopes for name in e.lacking if not audiences or name in audiences
        ]
        self.unread = sum(len(each if among is None else among & set(each.tolist())) for each in lacking)

    def nearest(self, focused: rules.Focus, knows_parties: bool, limit: int, reranks: bool) -> set[int]:
        """The party's have places of their own. So have those behind a crowd, which only a reading lifts."""
        self._vector = np.frombuffer(self._judge.vectors([rules.to_embed(focused)])[0], np.int8)
        own: dict[int, int] = {}
        others: dict[int, int] = {}
        crowd: list[Signs] = []
        count = max(_OWN, 2 * limit)
        of_others = count if focused.is_about_owner else _OTHERS  # "Husband is named Grant" may answer
        for signs in self._own if focused.asks_who_the_owner_is else self._own + self._shared:
            distances = signs.distances(self._vector)
            allowed = None if self._among is None else signs.among(self._among)
            if focused.parties:
                theirs = _of_parties(signs, focused, knows_parties)
                others |= signs.closest(
                    distances, ~theirs if allowed is None else allowed & ~theirs, of_others
                )
                allowed = theirs if allowed is None else allowed & theirs
            own |= signs.closest(distances, allowed, count)
            if reranks:
                crowd.append(signs.around(distances, allowed, _CROWD))
        apart = Signs.joined(crowd).apart(self._vector, _APART) if len(own) >= count else ()
        return {*_least(own, count), *apart, *_least(others, of_others)}

    def measure(self, records: Collection[int]) -> dict[int, rules.Near]:
        """Of those that are active. A cosine is scaled so that unrelated texts have 0, with any model."""
        stored = vectors.of(self._label, records)
        found = {record: rules.Near(None, 0, rules.READ_WHOLE) for record in stored}
        if packed := {record: each for record, each in stored.items() if each}:
            rows, base, start = vectors.unpack(b"".join(packed.values())), self._judge.unrelated, 0
            theirs, ours = rows["vector"].astype(np.float32), self._vector.astype(np.float32)
            theirs /= np.linalg.norm(theirs, axis=1, keepdims=True).clip(min=1)
            cosines = theirs @ ours / np.linalg.norm(ours).clip(min=1)
            columns = (cosines - base) / (1 - base), rows["start"], rows["end"]
            near = list(zip(*(each.tolist() for each in columns), theirs / (1 - base) ** 0.5, strict=True))
            for record, each in packed.items():
                end = start + len(each) // rows.itemsize
                found[record], start = rules.Near(*max(near[start:end], key=itemgetter(0))), end
        return found


def _of_main_subject(signs: Sequence[Signs]) -> int | None:
    """A memory about the one whom most are about, if there is such a one."""
    step = sum(map(len, signs)) // _SAMPLE + 1
    sample: dict[int, int] = {
        record: subject
        for each in signs
        for record, subject in zip(each.records[::step].tolist(), each.subjects[::step].tolist(), strict=True)
    }
    counts = Counter(sample.values())
    for subject, count in counts.most_common(1):
        if owner.is_most(count, counts[vectors.OWNER], len(sample)):
            return max(record for record in sample if sample[record] == subject)
    return None


def _of_parties(signs: Signs, focused: rules.Focus, are_known: bool) -> Array:
    found = signs.among(focused.records)
    if not are_known:  # then any with the same first subject may be theirs too
        found |= np.isin(signs.subjects, np.unique(signs.subjects[signs.among(focused.filed)]))
    return found | (signs.subjects == vectors.OWNER) if focused.is_about_owner else found


def _least(distances: dict[int, int], count: int) -> list[int]:
    return heapq.nsmallest(count, distances, key=lambda record: (distances[record], -record))
