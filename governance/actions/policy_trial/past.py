"""Stand-ins for what the pipeline reads under the lock: the tenant at a past moment, held in memory.

They hold no rule, and have no `Change` to write with.
"""

from collections import Counter, defaultdict, deque
from collections.abc import Sequence
from datetime import datetime, timedelta
from types import SimpleNamespace
from typing import Any, cast

from governance.actions.activation import Activation
from governance.actions.policy_trial.history import History, Recorded
from governance.actions.write.bursts import FixedLimit
from governance.actions.write.proposal import Proposal
from governance.actions.write.snapshot import REFUSALS_LAST, Snapshot
from governance.models import Memory, Provenance, Review, Rule, Source, Status, TrustEntry, TrustLedger
from governance.queries import paging, unseal
from governance.queries.actors import Actor
from governance.queries.learning import rules
from governance.queries.neighbours import Neighbours
from governance.rules.policy import AUTOMATIC, Settings
from governance.rules.reasons import Reason
from governance.storage import index, terms


class PastNeighbours(Neighbours):
    """Whatever stood at the start either stands today, or has an event since."""

    def __init__(self, proposals: Sequence[Proposal], now: datetime) -> None:
        super().__init__([each.lookups for each in proposals], now)
        self.today = list(self._rows.values())
        self._found = {}
        self._terms: dict[int, set[int]] = {}

    def go_to(self, moment: datetime) -> None:
        self._now = moment

    def post(self, memory: Memory, status: str) -> None:
        """With no status it is nowhere: not written yet, or not kept."""
        if memory.id in self._terms and memory.status:
            for term in self._terms[memory.id]:
                self._found[term, *index.position(memory)].remove(memory)
        memory.status = status
        if status:
            if memory.id not in self._terms:
                self._terms[memory.id] = set() if memory.is_erased else self._sought & terms.of(memory)
            self.remember(memory, self._terms[memory.id])


class PastActivation(Activation):
    def __init__(
        self, past: "Past", erased: dict[str, str], found: list[tuple[Memory, Reason]] | None
    ) -> None:
        self._change = cast(Any, SimpleNamespace(now=past.now, checked=set()))
        self._comparison = cast(Any, SimpleNamespace(judge=None, outdated_by=lambda _: found))
        self.neighbours, self.erased = past.neighbours, erased
        self._allowed, self._current = set(), past.by_uid


class Past(Snapshot):
    neighbours: PastNeighbours

    def __init__(self, history: History, proposals: Sequence[Proposal], *, actor: Actor) -> None:
        self.now = self._start = history.events[0].at
        self.change = cast(Any, None)
        self.neighbours = PastNeighbours(proposals, self.now)
        self.by_uid = {each.uid: each for each in (*self.neighbours.today, *history.memories.values())}
        named = {uid for each in proposals for uid in each.write.supersedes or ()} - self.by_uid.keys()
        others = paging.where(Memory.objects.filter(tenant=actor.tenant), "uid", named)
        self.by_uid |= {each.uid: each for each in unseal.memories(others)}
        first = {each.memory_id: each.old_status for each in reversed(history.moves)}
        for memory in sorted(self.by_uid.values(), key=lambda each: each.id):
            self.neighbours.post(memory, first.get(memory.id, memory.status))
        self.erased_rows, self.reservations = set(), {}
        self.reviews = defaultdict(Review)
        self.opened = Counter()  # against today's count
        for event in history.moves:
            source = history.memories[event.memory_id or 0].source_id
            self.opened[source] -= event.counts()["open_reviews"]
        self._rules = rules.opened(
            Rule.objects.filter(tenant=actor.tenant).exclude(ended_at__lt=self.now).order_by("id")
        )
        self._refused_at: dict[int, datetime] = {}
        self._stored: dict[int, deque[datetime]] = {}
        self._records: dict[int, tuple[TrustLedger, list[TrustEntry]]] = {}

    def go_to(self, moment: datetime) -> None:
        self.now = moment
        self.neighbours.go_to(moment)

    def move(self, memory: Memory, status: str) -> None:
        self.opened[memory.source_id] += (status == Status.PENDING) - (memory.status == Status.PENDING)
        self.neighbours.post(memory, status)

    def meet(self, proposal: Proposal, write: Recorded, by_model: list[tuple[Memory, Reason]]) -> None:
        """Get ready to judge one write. What no policy bears on is taken from its record."""

        def recorded(code: str) -> list[Reason]:
            return [Reason(code, "")] if code in write.codes else []

        erased = {proposal.memory.uid: "text"} if recorded("previously_erased") else {}
        self.activation = PastActivation(self, erased, None if recorded("not_judged") else by_model)
        self.scope_users = cast(Any, SimpleNamespace(check=lambda _: recorded("missing_scope")))
        settings, source = proposal.settings, proposal.memory.source
        if stays_automatic(settings, write.settings):
            self.bursts = cast(Any, SimpleNamespace(check=lambda _: recorded("burst")))
        else:
            over = self._over_fixed_limit(proposal, source)
            self.bursts = cast(Any, SimpleNamespace(check=lambda _: [Reason("burst", over)] if over else []))
        refused_at = self._refused_at.get(proposal.claim)
        lately = recorded("previously_refused") or (refused_at and refused_at > self.now - REFUSALS_LAST)
        self.refused = {proposal.claim} if lately else set()
        self.rules = [
            (each, each.terms)
            for each in self._rules
            if each.added_at <= self.now and not (each.ended_at and each.ended_at <= self.now)
        ]

    def note_refusal(self, proposal: Proposal) -> None:
        self._refused_at[proposal.claim] = self.now

    def note_stored(self, proposal: Proposal) -> None:
        self._stored_within(proposal.memory.source, proposal.settings).append(self.now)

    def _over_fixed_limit(self, proposal: Proposal, source: Source) -> str | None:
        limit, window = proposal.settings.burst_limit, proposal.settings.burst_window_seconds
        if limit in (0, AUTOMATIC):
            return None
        stored = len(self._stored_within(source, proposal.settings))
        return FixedLimit(int(limit), window, stored).check(proposal)

    def _stored_within(self, source: Source, settings: Settings) -> deque[datetime]:
        window, limit = timedelta(seconds=settings.burst_window_seconds), settings.burst_limit
        if source.id not in self._stored:
            earlier = Memory.objects.filter(
                source=source.id,
                provenance=Provenance.OBSERVED,
                stored_at__gt=self._start - window,
                stored_at__lt=self._start,
            )
            latest = earlier.order_by("-stored_at").values_list("stored_at", flat=True)
            self._stored[source.id] = deque(sorted(latest[: 0 if limit == AUTOMATIC else int(limit)]))
        moments = self._stored[source.id]
        while moments and moments[0] <= self.now - window:
            moments.popleft()
        return moments

    def reasons_held(self, review: Review) -> list[Reason]:
        return []

    def named_to_supersede(self, proposal: Proposal) -> list[Memory]:
        """Only those that are active: an agent names what it has read."""
        named = (self.by_uid.get(uid) for uid in dict.fromkeys(proposal.write.supersedes or ()))
        return [each for each in named if each and each.status_at(self.now) == Status.ACTIVE]

    def ledger(self, source: Source) -> TrustLedger:
        if source.id not in self._records:
            entries = TrustEntry.objects.filter(source=source.id).order_by("id")
            since = entries.filter(decided_at__gte=self._start)
            before = entries.exclude(decided_at__gte=self._start).last()
            today = TrustLedger.objects.get(source=source.id)
            self._records[source.id] = today, [*filter(None, [before]), *since]
        today, record = self._records[source.id]
        later = [each for each in record if each.decided_at and each.decided_at >= self.now]
        then = TrustLedger(
            wins=today.wins - sum(each.wins for each in later), open_reviews=today.open_reviews
        )
        if earlier := record[: len(record) - len(later)]:
            then.standing = earlier[-1].standing
        return then


def stays_automatic(ours: Settings, theirs: Settings) -> bool:
    """Then the record says whether a write was part of a burst."""
    same_window = ours.burst_window_seconds == theirs.burst_window_seconds
    return ours.burst_limit == theirs.burst_limit == AUTOMATIC and same_window
