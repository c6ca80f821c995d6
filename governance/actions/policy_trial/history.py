"""The latest stretch of a tenant's ledger, and each write in it as it must have been sent."""

import datetime as dt
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

from django.db.models.functions import Length

from governance.actions.write.schema import Write
from governance.models import Event, EventType, Finding, Memory, Provenance, Status
from governance.models.review import CONTRADICTIONS
from governance.queries import ledger, paging, unseal
from governance.queries.actors import Actor
from governance.rules import subjects
from governance.rules.policy import Policy, Settings
from governance.rules.text import normalise
from governance.storage import sql
from governance.storage.ledger import event_id

MOST_EVENTS = 20_000
MOST_BYTES = 4_000_000  # of the writes' sealed text
_CHUNK = 500
_VERDICTS = (EventType.ADMITTED, EventType.QUARANTINED, EventType.OUTRANKED, EventType.REFUSED)


@dataclass
class Recorded:
    """A write that was stored."""

    event: Event
    memory: Memory
    then: Policy  # but with today's key prefixes and phrases, which the ledger does not hold
    findings: list[Finding]
    replaced: list[Memory] = field(default_factory=list)  # as it was admitted

    @property
    def codes(self) -> list[str]:
        return list(self.event.data.get("codes", ()))

    @property
    def settings(self) -> Settings:
        return self.then.for_source(self.event.source)

    @property
    def outdated(self) -> list[Memory]:
        """Those that it replaced for contradicting them."""
        if set(self.codes).isdisjoint(CONTRADICTIONS):
            return []
        if self.settings.contradictions != "own" and "rule" not in self.event.data:
            return []
        return [each for each in self.replaced if not self._shares_key(each)]

    def as_sent(self) -> Write:
        """A reservation, like a name in `supersedes`, shows only in what the write replaced."""
        memory, content = self.memory, self.memory.content
        read = subjects.read_subjects(content.text, content.speaker)
        lasts = (memory.expires_at - memory.stored_at).total_seconds() if memory.expires_at else None
        weighed = "trust" in self.event.data and self.then.for_key(content.key, self.event.source) != "trust"
        return Write.model_construct(
            **{name: getattr(content, name) for name in ("text", "key", "evidence", "speaker", "scope")},
            **{name: getattr(content, name) for name in ("category", "tags", "metadata", "source_kind")},
            subjects=None if list(read) == content.subjects else content.subjects,
            date=dt.date.fromisoformat(content.date) if content.date else None,
            document=memory.document.uid if memory.document else None,
            audience=memory.audience_name,
            ttl_seconds=lasts,
            supersedes=self._named(),
            arbitration="trust" if weighed else "manual" if self._asked_for_a_person() else None,
            acknowledge_erasure="previously_erased" in self.codes,
            dry_run=True,
        )

    def _named(self) -> list[str]:
        memory = self.memory
        if self.event.new_status == Status.PENDING:
            rivals = [each.other for each in self.findings if each.code == "key_conflict" and each.other]
            asked = [] if memory.admitted else memory.supersedes  # a decision overwrites it
            return [*asked, *(each.uid for each in rivals if not self._shares_key(each))]
        by_policy = "key_conflict" in self.codes or self.settings.own_updates == "supersede"
        return [
            each.uid
            for each in self.replaced
            if each not in self.outdated and not (by_policy and self._shares_key(each))
        ]

    def _asked_for_a_person(self) -> bool:
        """Policy would have settled the one thing that it was held for."""
        lenient = self.then.for_key(self.memory.content.key, self.event.source) != "manual"
        only_conflict = self.codes == ["key_conflict"] and not self.then.prefixes
        return self.event.new_status == Status.PENDING and lenient and only_conflict

    def _shares_key(self, other: Memory) -> bool:
        key = self.memory.content.key
        return bool(key) and normalise(key or "") == normalise(other.content.key or "")


class History:
    def __init__(self, since: dt.datetime, most_writes: int, *, actor: Actor) -> None:
        self.cut_short = False
        self.events = self._latest(since, most_writes, actor)  # oldest first
        self.moves = [each for each in self.events if each.memory_id and each.new_status]
        births = [each for each in self.moves if _is_verdict(each)]
        born = [each.memory_id for each in births if each.memory_id]
        findings = list(paging.where(Finding.objects.all(), "memory", born))
        found = defaultdict(list)
        for finding in unseal.rows(findings):
            found[finding.memory_id, finding.review_id, finding.at].append(finding)
        ids = {each.memory_id for each in self.moves} | {each.other_id for each in findings}
        self.memories = {each.id: each for each in unseal.memories(sql.by_id(Memory, {*filter(None, ids)}))}
        for finding in findings:
            finding.other = self.memories.get(finding.other_id or 0)
        self.writes: dict[int, Recorded] = {}  # by event id
        for event, then in self._with_policy(actor.policy):
            memory = self.memories.get(event.memory_id or 0)
            if memory and _is_verdict(event) and memory.provenance == Provenance.OBSERVED:
                self.writes[event.id] = Recorded(
                    event, memory, then, found[memory.id, event.review_id, event.at]
                )
        self.consequences = self._link_replacements()
        self.refusals = sum(_is_verdict(each) and not each.memory_id for each in self.events)

    def _latest(self, since: dt.datetime, most_writes: int, actor: Actor) -> list[Event]:
        kept: list[Event] = []
        writes = size = 0
        for event, weight in _newest_first(actor):
            if event.at < since:
                break
            writes, size = writes + _is_verdict(event), size + weight
            if writes > most_writes or size > MOST_BYTES or len(kept) == MOST_EVENTS:
                self.cut_short = True
                break
            kept.append(event)
        while kept and not _is_verdict(kept[-1]):
            kept.pop()
        return kept[::-1]

    def _with_policy(self, policy: Policy) -> Iterator[tuple[Event, Policy]]:
        """Backwards from today, taking back each change of policy on the way."""
        unseal.events(each for each in self.events if each.type == EventType.POLICY_CHANGED)
        for event in reversed(self.events):
            if event.type == EventType.POLICY_CHANGED and not (event.reason or "").startswith("Key prefix"):
                earlier, source = policy.model_dump(), event.data.get("for_source")
                layer = earlier["sources"].setdefault(source, {}) if source else earlier["tenant"]
                for name, (old, _) in event.data.get("settings", {}).items():
                    layer.pop(name, None)
                    layer.update({} if old is None else {name: old})
                policy = Policy(**earlier)
            yield event, policy

    def _link_replacements(self) -> dict[int, Recorded]:
        """By event id, the write whose admission superseded another memory."""
        by_uid, linked = {each.memory.uid: each for each in self.writes.values()}, {}
        for event in self.moves:
            write = by_uid.get(event.data.get("by", "")) if event.type == EventType.SUPERSEDED else None
            if write and write.event.new_status == Status.ACTIVE and write.event.at == event.at:
                write.replaced.append(self.memories[event.memory_id or 0])
                linked[event.id] = write
        return linked


def _is_verdict(event: Event) -> bool:
    """On a write. A reviewer's rewrite is part of a decision."""
    is_rewrite = event.type == EventType.ADMITTED and event.review_id is not None
    return event.type in _VERDICTS and not event.old_status and not is_rewrite


def _newest_first(actor: Actor) -> Iterator[tuple[Event, int]]:
    """With the size of what each one stored."""
    for last in range(ledger.head(actor=actor).size, 0, -_CHUNK):
        ids = [event_id(actor.tenant.id, seq) for seq in (max(last - _CHUNK + 1, 1), last)]
        for event in (
            Event.objects.filter(id__range=ids).annotate(size=Length("memory__sealed")).order_by("-id")
        ):
            yield event, (event.size or 0) if _is_verdict(event) else 0
