"""All that a batch is judged against, read under the lock and kept true as its writes land."""

from collections import Counter
from collections.abc import Sequence
from datetime import timedelta
from functools import cached_property

from django.db.models import Q

from governance.actions.activation import Activation
from governance.actions.change import Change
from governance.actions.judging.comparison import Comparison
from governance.actions.write.bursts import Bursts
from governance.actions.write.missing_scope import ScopeUsers
from governance.actions.write.proposal import Proposal, compared
from governance.errors import Invalid
from governance.models import (
    Event,
    Finding,
    Memory,
    Refusal,
    Reservation,
    Review,
    ReviewStatus,
    Rule,
    Source,
    Status,
    StatusGroup,
    TrustLedger,
)
from governance.queries import access, actors, markers, memories, unseal
from governance.queries.learning import rules
from governance.rules.learning import Terms
from governance.rules.reasons import Reason
from governance.storage import index, ledger, sql

REFUSALS_LAST = timedelta(days=1)


class Snapshot:
    def __init__(self, change: Change, proposals: Sequence[Proposal], comparison: Comparison) -> None:
        self.change, self.now = change, change.now
        self.activation = Activation(change, comparison, [each.lookups for each in proposals])
        self.comparison, self.neighbours = comparison, self.activation.neighbours
        if comparison.judge:
            self.activation.confirm([each.memory for each in compared(proposals, self.neighbours)])
        proposed, lengths = [each.memory for each in proposals], change.head.marker_lengths
        self.erased = self.activation.erased
        self.erased_rows = markers.erased_rows(proposed, change.tenant, lengths)
        self.refused_rows: list[tuple[Proposal, list[Reason]]] = []
        known = index.newest({probe: 1 for each in proposals for probe in each.subjects})
        self.known_subjects = {probe for probe, records in known.items() if records}
        self.refused = self._recent_refusals([e.claim for e in proposals if not e.evidence.lifts_refusal])
        self.new_refusals: set[int] = set()
        self.bursts = Bursts(proposals, self.now)
        self.opened: Counter[int] = Counter()  # reviews in this batch, by source
        self.landed: dict[str, Memory] = {}
        self.scope_users = ScopeUsers(proposals, self.landed)
        self._ledgers: dict[int, TrustLedger] = {}
        self._proposals = proposals
        self.reviews = self._open_reviews()  # by their memory's uid
        self.held_for: dict[int | None, list[Reason]] = {}
        digests = [
            actors.token_digest(each.write.reservation) for each in proposals if each.write.reservation
        ]
        self.reservations = Reservation.objects.in_bulk(digests) if digests else {}
        self._named: dict[tuple[int, str | None], dict[str, Memory]] = {}

    @cached_property
    def rules(self) -> list[tuple[Rule, Terms]]:
        """Read only once a write would be held."""
        return [(rule, rule.terms) for rule in rules.active(self.change.tenant)]

    def _recent_refusals(self, claims: list[int]) -> set[int]:
        if not claims:
            return set()
        condition, parameters = sql.among("digest", claims)
        since = sql.timestamp(self.now - REFUSALS_LAST)
        return {each.digest for each in sql.select(Refusal, f"{condition} AND at > %s", [*parameters, since])}

    def _open_reviews(self) -> dict[str, Review]:
        held = {
            twin.id: twin
            for each in self._proposals
            for twin in self.neighbours.held_duplicates(each.lookups)
        }
        reviews = Review.objects.filter(memory__in=held, status=ReviewStatus.OPEN) if held else []
        return {held[review.memory_id].uid: review for review in reviews}

    def reasons_held(self, review: Review) -> list[Reason]:
        if review.id not in self.held_for:
            waiting: dict[int | None, list[Reason]] = {
                each.id: [] for each in self.reviews.values() if each.id not in self.held_for
            }
            self.held_for.update(waiting)
            for finding in unseal.rows(Finding.objects.filter(review__in=waiting).order_by("id")):
                self.held_for[finding.review_id].append(finding.reason)
        return self.held_for[review.id]

    def ledger(self, source: Source) -> TrustLedger:
        if source.id not in self._ledgers:
            stored = sql.select(TrustLedger, "source_id = %s", [source.id])
            self._ledgers[source.id] = stored[0] if stored else TrustLedger()  # a preview makes no source
        return self._ledgers[source.id]

    def trust(self, source: Source) -> float:
        return self.ledger(source).standing.trust(self.now)

    def key_changed_since(self, proposal: Proposal, seq: int) -> bool:
        [(term, _, scope, audience)] = proposal.lookups.holders
        under_key = memories.posted_under(term, StatusGroup.values, [scope]).filter(audience=audience)
        later = Event.objects.filter(id__gt=ledger.event_id(self.change.tenant.id, seq), memory__in=under_key)
        return later.filter(Q(old_status=Status.ACTIVE) | Q(new_status=Status.ACTIVE)).exists()

    def named_to_supersede(self, proposal: Proposal) -> list[Memory]:
        if not proposal.write.supersedes:
            return []
        visible, memory = self._visible_to(proposal), proposal.memory
        found = []
        for uid in dict.fromkeys(proposal.write.supersedes):
            if (old := visible.get(uid)) is None:
                raise Invalid(f"supersedes: there is no memory {uid}")
            if old.scope != memory.scope or (
                old.audience != memory.audience and old.source_id != memory.source_id
            ):
                raise Invalid(f"supersedes: memory {uid} belongs to another scope or audience")
            found.append(old)
        return found

    def _visible_to(self, proposal: Proposal) -> dict[str, Memory]:
        actor, scope = proposal.actor, proposal.write.scope
        if (id(actor), scope) not in self._named:
            uids = {
                uid
                for each in self._proposals
                if each.actor is actor and each.write.scope == scope
                for uid in each.write.supersedes or ()
            }
            rows = unseal.memories(access.memories(actor, scope).filter(uid__in=uids))
            self._named[id(actor), scope] = {row.uid: self.neighbours.shared(row) for row in rows}
        return self._named[id(actor), scope]
