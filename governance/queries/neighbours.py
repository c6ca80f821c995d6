"""The memories that a write repeats, displaces or contradicts, found for many writes at once."""

from collections.abc import Collection, Iterable
from datetime import datetime

from governance.judges.base import Pair
from governance.judges.rules import RULES
from governance.models import Memory, Status, StatusGroup
from governance.models.learning import RULE_ACTOR
from governance.queries import imported_rows, unseal
from governance.rules import lookalikes, repeats
from governance.rules.reasons import Reason
from governance.rules.text import normalise
from governance.storage import index, sql
from governance.storage.index import Probe
from governance.storage.terms import Terms

CANDIDATES = 16  # per anchor, so that a well-known subject slows no write
MOST_CANDIDATES = 128  # for all anchors of one text, which share them
HOLDERS_JOINED = 64  # the newest, of a key that any number may hold
_HELD_TWINS = 256
_ACTIVE, _HELD = int(StatusGroup.ACTIVE), int(StatusGroup.HELD)


class Lookups:
    """Where in the index a memory's neighbours are."""

    def __init__(
        self,
        memory: Memory,
        *,
        subjects_were_read: bool = False,
        joins_holders: bool = False,
        returns: bool = False,
    ) -> None:
        terms, content = Terms(memory.tenant_id), memory.content
        place = memory.scope, index.audience_number(memory.audience)
        identical, self.same_text = terms.same_text(content, subjects_were_read)
        self.memory = memory
        self.holders = [(terms.key(content.key), _ACTIVE, *place)] if content.key else []
        self.duplicates = [(term, _ACTIVE, *place) for term in identical]
        self.held_twins = [(term, _HELD, *place) for term in self.same_text]
        self.clashes = [
            (terms.anchor(anchor), _ACTIVE, *place) for anchor in sorted(memory.statement.looks_for)
        ]
        self.candidates = min(CANDIDATES, MOST_CANDIDATES // max(len(self.clashes), 1))
        self.most_holders = HOLDERS_JOINED if joins_holders else index.ALL
        self.fellows: list[
            Probe
        ] = []  # of a memory that an undo or a rollback returns: who is about the same
        if returns:
            about = terms.subject(content.subjects[0]) if content.subjects else terms.everything()
            self.fellows = [(about, _ACTIVE, *place)]
        self.imports: list[Probe] = [
            (term, shelf, *place) for term in terms.imported(content) for shelf in StatusGroup.values
        ]

    def limits(self) -> dict[Probe, int]:
        return (
            dict.fromkeys(self.clashes, self.candidates)
            | dict.fromkeys(self.imports + self.fellows, CANDIDATES)
            | dict.fromkeys(self.held_twins, _HELD_TWINS)
            | dict.fromkeys(self.holders, self.most_holders)
            | dict.fromkeys(self.duplicates, index.ALL if self.holders else CANDIDATES)
        )


class Neighbours:
    def __init__(self, lookups: Iterable[Lookups], now: datetime) -> None:
        self._now, imports = now, set[Probe]()
        limits: dict[Probe, int] = {}
        for each in lookups:
            imports.update(each.imports)
            for probe, limit in each.limits().items():
                limits[probe] = max(limit, limits.get(probe, 0))
        self._sought = {probe[0] for probe in limits}
        posted = index.posted(self._sought)
        records = index.newest({probe: limit for probe, limit in limits.items() if probe[0] in posted})
        rows = sql.by_id(Memory, {record for each in records.values() for record in each})
        self._rows = {memory.id: memory for memory in unseal.memories(rows)}
        self._found = {
            probe: [self._rows[record] for record in reversed(each) if record in self._rows]
            for probe, each in records.items()
        }
        self._rolled_back = imported_rows.rolled_back([m for e in imports for m in self._found.get(e, ())])

    def shared(self, memory: Memory) -> Memory:
        """The one object for a row, so that a change to it is seen by every later write of the batch."""
        return self._rows.setdefault(memory.id, memory)

    def remember(self, memory: Memory, terms: Collection[int]) -> None:
        """Let later writes of the batch meet a memory that is not stored yet."""
        position = index.position(memory)
        for term in self._sought.intersection(terms):
            self._found.setdefault((term, *position), []).append(memory)

    def holders(self, of: Lookups) -> list[Memory]:
        return self._under(of, of.holders, Status.ACTIVE, newest=of.most_holders)

    def duplicates(self, of: Lookups) -> list[Memory]:
        return _twins(of.memory, self._under(of, of.duplicates, Status.ACTIVE))

    def held_duplicates(self, of: Lookups) -> list[Memory]:
        return _twins(of.memory, self._under(of, of.held_twins[: len(of.duplicates)], Status.PENDING))

    def rejected(self, of: Lookups) -> list[Memory]:
        """By a person."""
        found = self._under(of, of.held_twins, Status.REJECTED)
        return [each for each in found if not each.removed_by.startswith(RULE_ACTOR)]

    def imported(self, of: Lookups, any_day: bool) -> list[Memory]:
        kept = [each for each in self._under(of, of.imports, None) if each.id not in self._rolled_back]
        return _twins(of.memory, kept, any_day)

    def has_lapsed(self, memory: Memory) -> bool:
        ended = memory.expires_at is not None and memory.expires_at <= self._now
        return ended and memory.status_at(self._now) == Status.EXPIRED

    def contradicted(self, of: Lookups) -> list[tuple[Memory, Reason]]:
        """By rule, and under other keys: what holds the same key is a rival anyway."""
        key = normalise(of.memory.content.key or "")
        near = self._under(of, of.clashes, Status.ACTIVE, newest=of.candidates)
        others = [other for other in near if not key or normalise(other.content.key or "") != key]
        updates = RULES.updates([Pair(other.saying, of.memory.saying) for other in others])
        return [(other, update) for other, update in zip(others, updates, strict=True) if update]

    def lookalikes(self, of: Lookups) -> list[tuple[Memory, Reason]]:
        others = self._under(of, of.fellows, Status.ACTIVE, newest=CANDIDATES)
        doubts = [(other, lookalikes.doubt(of.memory.content.text, other.content.text)) for other in others]
        return [(other, doubt) for other, doubt in doubts if doubt and other not in self.holders(of)]

    def _under(
        self, of: Lookups, probes: Iterable[Probe], status: str | None, newest: int = 0
    ) -> list[Memory]:
        found = {other.uid: other for probe in probes for other in self._found.get(probe, ())[-newest:]}
        if not found:
            return []
        found.pop(of.memory.uid, None)
        return [
            other
            for other in found.values()
            if other.audience == of.memory.audience and status in (None, other.status_at(self._now))
        ]


def _twins(memory: Memory, alike: list[Memory], any_day: bool = False) -> list[Memory]:
    """The same words about another day are another event. A key has one value, whatever the day."""
    ours = memory.content
    day = None if ours.key or any_day else ours.date
    return [
        other
        for other in alike
        if not (day and other.content.date and day != other.content.date)
        and repeats.same_text(ours.text, other.content.text)
    ]
