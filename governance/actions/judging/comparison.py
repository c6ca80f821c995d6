"""Setting memories against those that are active, so that the answer still holds under the lock.

Models are slow, so they are asked before the lock, and the ledger's position is noted. Under the lock,
`confirm` looks at what has become active since. If that raises a new question, the transaction is dropped,
the question asked, and the work run again.
"""

import time
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import takewhile
from typing import TypeVar

from governance import clock, limits
from governance.actions.change import Change, changing
from governance.actions.judging import embedding, matching, places
from governance.actions.judging.embedding import Embedded
from governance.judges.base import ModelJudge, Pair, Saying, TooSlow
from governance.models import Memory, Status
from governance.queries import changes
from governance.queries.actors import Actor
from governance.queries.changes import Place
from governance.queries.signs import NO_SIGNS, Signs
from governance.rules import passages
from governance.rules.reasons import Reason
from governance.storage import vectors

T = TypeVar("T")

ATTEMPTS = 4
# The last attempt asks under the lock, or writers at one scope could overtake each other for ever.
_PATIENCE_UNDER_LOCK = 3.0
_SAYS_MORE = " That memory may say more, and would be replaced whole: a rewrite can keep the rest."


class _Stale(Exception):
    def __init__(self, catch_up: Callable[[], None]) -> None:
        self.catch_up = catch_up


@dataclass(eq=False)
class _Entry:
    new: Embedded
    replaced: Sequence[str]
    stored: list[Embedded] = field(default_factory=list)  # its shortlist
    pairs: dict[tuple[str, Pair], Memory] = field(default_factory=dict)  # by the other's id and the pair

    def meet(self, others: list[Embedded]) -> None:
        """They compete with the stored ones for places, but take none away: they may never become active."""
        found = matching.matches(self.new, self.stored + others, self.replaced)
        self.pairs |= {(each.old.memory.uid, each.pair): each.old.memory for each in found}


class Comparison:
    """Without a judge it asks nothing and finds nothing."""

    def __init__(
        self, judge: ModelJudge | None, actor: Actor, seconds: float | None = limits.JUDGING_SECONDS
    ) -> None:
        self.judge, self._actor = judge, actor
        self.deadline = None if seconds is None else time.monotonic() + seconds
        self._position = changes.position(actor.tenant.id) if judge else 0
        self._entries: dict[str, _Entry] = {}
        self._answers: dict[Pair, Reason | None] = {}
        self._opened: dict[int, Embedded] = {}
        self._signs: dict[Place, Signs] = {}
        self._landing: list[_Entry] = []  # consulted, and expected to become active in that order
        self._landing_signs: defaultdict[Place, Signs] = defaultdict(lambda: NO_SIGNS)
        self._made: dict[str, bytes] = {}  # vectors for arrivals that came without
        self._unjudged: set[str] = set()
        self._is_last_attempt = False

    def run(self, work: Callable[[Change], T]) -> T:
        """`work` runs under the lock, and calls `confirm` before it changes anything but rows."""
        for _ in range(ATTEMPTS - 1):
            try:
                with changing(actor=self._actor) as change:
                    return work(change)
            except _Stale as stale:
                stale.catch_up()
        self._is_last_attempt = True
        with changing(actor=self._actor) as change:
            return work(change)

    def consult(
        self,
        memories: Sequence[Memory],
        *,
        replaced: Mapping[str, Sequence[str]] | None = None,
        staying_out: Collection[str] = (),
    ) -> None:
        """Before the lock. Each meets what is stored, but for what it replaces, and those before it."""
        if not (self.judge and memories):
            return
        entries = [
            _Entry(each, (replaced or {}).get(each.memory.uid, ()))
            for each in embedding.embed(self.judge, memories)
        ]
        shortlists = [
            self._stored_signs(Place.of(each)).nearest(e.new.rows)
            for each, e in zip(memories, entries, strict=True)
        ]
        self._open({record for each in shortlists for record in each})
        earlier: dict[_Entry, list[_Entry]] = {}
        for entry, shortlist in zip(entries, shortlists, strict=True):
            memory = entry.new.memory
            entry.stored = [self._opened[each] for each in shortlist if each in self._opened]
            entry.meet([])
            earlier[entry] = [
                self._landing[at] for at in self._landing_signs[Place.of(memory)].nearest(entry.new.rows)
            ]
            entry.meet([each.new for each in earlier[entry]])
            self._entries[memory.uid] = entry
            if memory.uid not in staying_out:
                self._landing_signs[Place.of(memory)] += Signs.of({len(self._landing): entry.new.packed})
                self._landing.append(entry)
        # One that outdates something will probably be held, and must not hide the next closest.
        while self._ask(entries):
            for entry in entries:
                entry.meet([each.new for each in earlier[entry] if not self._found(each)])

    def confirm(self, change: Change, memories: Sequence[Memory]) -> None:
        """Under the lock: make sure that these have met everything that is active now."""
        if not self.judge:
            return
        if unknown := [each for each in memories if each.uid not in self._entries]:
            if not self._is_last_attempt:
                raise _Stale(partial(self.consult, unknown))
            memories = [each for each in memories if each.uid in self._entries]
        entries = [self._entries[each.uid] for each in memories]
        changed = changes.changed(change.tenant.id, self._position, {Place.of(each) for each in memories})
        changed -= self._met_already({each.uid for each in memories})
        if not changed and not self._unanswered(entries):
            return
        stored = vectors.of(vectors.label(self.judge), changed)
        arrivals = [(e, stored[e.id] or self._made.get(e.uid)) for e in embedding.open_memories(stored)]
        for entry in entries:  # what has gone makes room for the next closest
            if any(each.memory.id in changed for each in entry.stored):
                entry.stored = [each for each in entry.stored if each.memory.id not in changed]
        if all(packed for _, packed in arrivals):
            self._meet_arrivals(entries, arrivals)
            if not self._unanswered(entries):
                return
        if not self._is_last_attempt:
            raise _Stale(partial(self._catch_up, entries, arrivals))
        self.judge.patience = _PATIENCE_UNDER_LOCK
        try:
            self._catch_up(entries, arrivals)
        except TooSlow:
            unread = {Place.of(memory) for memory, packed in arrivals if not packed}
            self._unjudged |= {each.uid for each in memories if Place.of(each) in unread}

    def outdated_by(self, memory: Memory) -> list[tuple[Memory, Reason]] | None:
        """The others as they were read, the surest first. None if the judge has not had its say."""
        if not self.judge:
            return []
        entry = self._entries.get(memory.uid)
        if entry is None or memory.uid in self._unjudged or self._unanswered([entry]):
            return None
        return self._found(entry)

    def keep_vectors(self, change: Change, memory: Memory) -> None:
        """For a memory that is being stored."""
        if self.judge and (entry := self._entries.get(memory.uid)):
            change.add_vectors(memory, vectors.label(self.judge), entry.new.packed)

    def _met_already(self, uids: set[str]) -> set[int]:
        """Those that were consulted before all of these."""
        before = takewhile(lambda each: each.uid not in uids, (each.new.memory for each in self._landing))
        return {each.id for each in before}

    def _found(self, entry: _Entry) -> list[tuple[Memory, Reason]]:
        found = [
            (other, pair, update)
            for (_, pair), other in entry.pairs.items()
            if (update := self._answers.get(pair))
        ]
        surest: dict[str, tuple[Memory, Reason]] = {}
        for other, pair, update in sorted(found, key=lambda each: -(each[2].model_score or 0)):
            ours, theirs = _part(pair.new, entry.new.memory), _part(pair.old, other)
            message = update.message + ("" if passages.is_one_fact(other.content.text) else _SAYS_MORE)
            surest.setdefault(
                other.uid, (other, replace(update, message=message, words=ours, other_words=theirs))
            )
        return list(surest.values())

    def _stored_signs(self, place: Place) -> Signs:
        assert self.judge is not None
        if place not in self._signs:
            self._signs[place] = places.signs(self.judge, self._actor.tenant.id, place, self.deadline)
        return self._signs[place]

    def _open(self, records: set[int]) -> None:
        assert self.judge is not None
        stored, now = vectors.of(vectors.label(self.judge), records - self._opened.keys()), clock.now()
        for memory in embedding.open_memories(stored):
            if (packed := stored[memory.id]) and memory.status_at(now) == Status.ACTIVE:
                self._opened[memory.id] = Embedded(memory, packed)

    def _catch_up(self, entries: list[_Entry], arrivals: list[tuple[Memory, bytes | None]]) -> None:
        assert self.judge is not None
        made = embedding.embed(self.judge, [memory for memory, packed in arrivals if not packed])
        self._made |= {each.memory.uid: each.packed for each in made}
        self._meet_arrivals(
            entries, [(memory, packed or self._made[memory.uid]) for memory, packed in arrivals]
        )
        self._ask(entries)

    def _meet_arrivals(self, entries: list[_Entry], arrivals: Iterable[tuple[Memory, bytes | None]]) -> None:
        by_place: defaultdict[Place, dict[int, Embedded]] = defaultdict(dict)
        for memory, packed in arrivals:
            assert packed is not None
            by_place[Place.of(memory)][memory.id] = Embedded(memory, packed)
        signs = {place: Signs.of({at: e.packed for at, e in own.items()}) for place, own in by_place.items()}
        for entry in entries:
            place = Place.of(entry.new.memory)
            entry.meet([by_place[place][each] for each in signs.get(place, NO_SIGNS).nearest(entry.new.rows)])

    def _unanswered(self, entries: Iterable[_Entry]) -> list[Pair]:
        return list(
            dict.fromkeys(pair for each in entries for _, pair in each.pairs if pair not in self._answers)
        )

    def _ask(self, entries: list[_Entry]) -> bool:
        assert self.judge is not None
        if pairs := self._unanswered(entries):
            self._answers.update(zip(pairs, self.judge.updates(pairs), strict=True))
        return bool(pairs)


def _part(sentence: Saying, memory: Memory) -> list[str]:
    """Where in a longer text a reviewer should look."""
    return [] if sentence.text == memory.content.text.strip() else [sentence.text]
