"""The burst tripwire for one batch: counts are read under the lock, and kept true as writes are stored."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from datetime import datetime, timedelta
from functools import cached_property

from governance.actions.write.proposal import Proposal
from governance.models import Memory, Source, Status
from governance.models.base import row_range
from governance.queries import bursts, unseal
from governance.rules.policy import AUTOMATIC
from governance.rules.reasons import Reason
from governance.rules.tripwires import burst
from governance.storage import sql

_HINT = "If this is normal for the source, a reviewer can accept it, or an admin can set its `burst_limit`."
_PRECEDENTS_OPENED = 64
_RECORD_READ = 500
_HISTORY_READ = 5000


class Bursts:
    """Ask `check` about a write before it is stored, and tell `count` once it is. Imports are exempt."""

    def __init__(self, proposals: Sequence[Proposal], now: datetime) -> None:
        by_source: defaultdict[int, list[Proposal]] = defaultdict(list)
        for proposal in proposals:
            if not proposal.imported:
                by_source[proposal.memory.source_id].append(proposal)
        self._watches: dict[int, FixedLimit | _Automatic] = {}
        for source, own in by_source.items():
            limit = own[0].settings.burst_limit
            if limit == AUTOMATIC:
                self._watches[source] = _Automatic(own, now)
            elif limit:
                window = own[0].settings.burst_window_seconds
                stored = bursts.count_within(own[0].memory.source, now, timedelta(seconds=window), int(limit))
                self._watches[source] = FixedLimit(int(limit), window, stored)

    def check(self, proposal: Proposal) -> list[Reason]:
        watch = None if proposal.imported else self._watches.get(proposal.memory.source_id)
        message = watch.check(proposal) if watch else None
        return [Reason("burst", message, hint=_HINT)] if message else []

    def count(self, proposal: Proposal) -> None:
        if not proposal.imported and (watch := self._watches.get(proposal.memory.source_id)):
            watch.count(proposal.memory)


class FixedLimit:
    """So many writes a window from the source, wherever they go."""

    def __init__(self, limit: int, window_seconds: int, stored: int) -> None:
        self._limit, self._window, self._stored = limit, window_seconds, stored

    def check(self, proposal: Proposal) -> str | None:
        if self._stored < self._limit:
            return None
        return f"The source has sent more than {self._limit} writes in {self._window} seconds."

    def count(self, memory: Memory) -> None:
        self._stored += 1


class _Automatic:
    """One source's traffic at the batch's scopes, and its `burst.History`."""

    def __init__(self, proposals: Sequence[Proposal], now: datetime) -> None:
        self._source: Source = proposals[0].memory.source
        self._now, self._window = now, proposals[0].settings.burst_window_seconds
        window = timedelta(seconds=self._window)
        self._period = window * burst.WINDOWS_A_PERIOD
        coming = Counter(each.memory.scope for each in proposals)
        self._counts = bursts.counts_by_scope(self._source, coming, now, window, self._period)
        self._traffic = {scope: burst.Traffic() for scope in coming}
        for scope, counts in self._counts.items():
            self._traffic[scope] = burst.Traffic(counts.in_window, counts.in_period)
        # Most scopes are too quiet to trip anything, and nothing more is read about them.
        self._busy = {
            scope for scope in coming if self._traffic[scope].in_window + coming[scope] > burst.AT_ONE_KEY
        }
        for memory in bursts.latest(self._source, self._busy & {*self._counts}, now, window, burst.COMPARED):
            if not memory.is_erased:
                self._traffic[memory.scope].latest.append(_sent(memory))
        self._admitted_now: Counter[int] = Counter()  # by scope
        self._flooded_now: set[int] = set()

    def check(self, proposal: Proposal) -> str | None:
        memory, scope = proposal.memory, proposal.memory.scope
        why = burst.flood(_sent(memory), scope, self._traffic[scope], self, self._window)
        if why and not proposal.write.dry_run:
            self._flooded_now.add(scope)
        return why

    def count(self, memory: Memory) -> None:
        self._traffic[memory.scope].add(_sent(memory))
        self._admitted_now[memory.scope] += memory.admitted

    @cached_property
    def precedents(self) -> list[burst.Precedent]:
        decided = [each for each in self._holds if each.status not in (Status.PENDING, Status.ERASED)]
        spread = decided[:: len(decided) // _PRECEDENTS_OPENED + 1]
        return [
            # A rollback deletes what was accepted, and so takes the acceptance back.
            burst.Precedent(_sent(each), each.scope, each.admitted and each.status != Status.DELETED)
            for each in unseal.rows(sql.by_id(Memory, {each.memory for each in spread}))
        ]

    @cached_property
    def usual_peak(self) -> int:
        return burst.peak(self._settled, self._window)

    def is_stranger_at(self, scope: int) -> bool:
        if scope not in self._established:
            return False
        elsewhere = sum(
            count
            for other, count in (self._admitted_lately + self._admitted_now).items()
            if other != scope and other not in self._flooded_now
        )
        return elsewhere < burst.ESTABLISHED_SOURCE and not self._settled

    @cached_property
    def _established(self) -> set[int]:
        _, no_write_yet = row_range(self._source.tenant_id)
        arrival = {
            scope: self._counts[scope].first if scope in self._counts else no_write_yet
            for scope in self._busy
        }
        return bursts.established_by_others(self._source, arrival, burst.ESTABLISHED_SCOPE)

    @cached_property
    def _admitted_lately(self) -> Counter[int]:
        return Counter(scope for scope, _ in self._record(self._now, _RECORD_READ))

    @cached_property
    def _settled(self) -> list[tuple[int, datetime]]:
        return self._record(self._now - max(burst.SETTLED, self._period), _HISTORY_READ)

    def _record(self, until: datetime, at_most: int) -> list[tuple[int, datetime]]:
        """Without the scopes that it flooded: the part of a flood that got in must teach nothing."""
        balance: Counter[int] = Counter()
        for hold in self._holds:
            balance[hold.scope] += 1 if hold.admitted else -1
        return [each for each in bursts.admitted(self._source, until, at_most) if balance[each[0]] >= 0]

    @cached_property
    def _holds(self) -> list[bursts.Hold]:
        return bursts.holds(self._source)


def _sent(memory: Memory) -> burst.Sent:
    return burst.Sent(memory.content.text, memory.content.key)
