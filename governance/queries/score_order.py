"""The order of scores as it stood when a list's first page was read.

Votes and pins move memories. Later pages take them back, from the ledger, so that no memory crosses the
cursor: none is skipped, and none comes twice.
"""

import zlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from django.db.models import Exists, OuterRef, QuerySet

from governance import clock
from governance.errors import Conflict
from governance.models import Event, EventType, LedgerHead, Memory
from governance.models.base import row_range
from governance.queries.actors import Actor
from governance.rules import decay
from governance.storage import sql

Place = tuple[int, int]  # a level, which rises with the score, and the row's id
_VOTES = (EventType.IMPORTANT, EventType.UNIMPORTANT)
_PINS = (EventType.PINNED, EventType.UNPINNED)


@dataclass(frozen=True)
class ScoreOrder:
    tenant_id: int
    half_life: float
    fading: int
    seq: int  # the ledger's size then

    @classmethod
    def now(cls, actor: Actor) -> "ScoreOrder":
        half_life = actor.policy.settings.half_life_days
        seq = _ledger_size(actor.tenant.id)
        return cls(actor.tenant.id, half_life, decay.fading(clock.now(), half_life), seq)

    @classmethod
    def resumed(cls, numbers: Sequence[int], actor: Actor) -> "ScoreOrder":
        mark, fading, seq = numbers
        order = cls(actor.tenant.id, actor.policy.settings.half_life_days, fading, min(max(seq, 0), 2**39))
        if mark != order.numbers[0]:
            raise Conflict(
                "cursor: the half-life has changed, and with it the order. Start from the first page.",
                code="order_changed",
            )
        return order

    @property
    def numbers(self) -> tuple[int, int, int]:
        """For a cursor."""
        return zlib.crc32(repr(float(self.half_life)).encode()), self.fading, self.seq

    def level(self, rank: int, pinned: bool) -> int:
        return rank - (0 if pinned else self.fading)

    def best(
        self, parts: Iterable[QuerySet[Memory]], rows: QuerySet[Memory], after: Place | None, count: int
    ) -> list[tuple[Place, Memory]]:
        """The next of `rows`, which `parts` divide into lists that an index has in order."""
        found: dict[int, tuple[Place, Memory]] = {}
        for part in parts:
            for pinned in (True, False):
                stream = part.filter(pinned__in=[pinned])  # a bare boolean would not use the index
                if after:
                    rank = after[0] + (0 if pinned else self.fading)
                    stream = stream.filter(rank__lte=rank).exclude(rank=rank, id__gte=after[1])
                found |= self._placed(stream.order_by("-rank", "-id"), count)
        # Read last, so that it has whatever moved while the streams were read.
        for memory, level in self.moved(rows).items():
            found[memory.id] = (level, memory.id), memory
        later = [each for each in found.values() if after is None or each[0] < after]
        return sorted(later, key=lambda each: each[0], reverse=True)[:count]

    def _placed(self, stream: QuerySet[Memory], count: int) -> dict[int, tuple[Place, Memory]]:
        unmoved = stream.exclude(id__in=self._moves().values("memory"))[:count]
        return {row.id: ((self.level(row.rank, row.pinned), row.id), row) for row in unmoved}

    def moved(self, rows: QuerySet[Memory]) -> dict[Memory, int]:
        """Those of `rows` that were voted on or pinned since, each with the level that it had."""
        if self.seq == _ledger_size(self.tenant_id):
            return {}
        moves = self._moves().filter(Exists(rows.filter(pk=OuterRef("memory")))).select_related("memory")
        then: dict[Memory, dict[str, float]] = {}
        for event in sorted(moves, key=lambda event: -event.id):
            assert event.memory
            then.setdefault(event.memory, {})["pinned" if event.type in _PINS else "importance"] = event.old
        levels = {}
        for memory, was in then.items():
            pinned = bool(was.get("pinned", memory.pinned))
            weight = Memory(
                importance=was.get("importance", memory.importance), grounding=memory.grounding
            ).weight
            levels[memory] = self.level(decay.rank(weight, memory.created_at, self.half_life, pinned), pinned)
        return levels

    def _moves(self) -> QuerySet[Event]:
        first, last = row_range(self.tenant_id)
        since = Event.objects.filter(tenant_id=self.tenant_id, id__range=(first + self.seq + 1, last))
        return since.filter(type__in=(*_VOTES, *_PINS))


def _ledger_size(tenant_id: int) -> int:
    return sql.select(LedgerHead, "tenant_id = %s", [tenant_id])[0].size
