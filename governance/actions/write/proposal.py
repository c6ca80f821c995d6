"""A write on its way to judgement: parsed, and its evidence checked, without the lock."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from governance import inputs
from governance.actions.write import evidence
from governance.actions.write.cited_tripwires import in_cited_sentences
from governance.actions.write.citing import DocumentCache
from governance.actions.write.evidence import Evidence, Treatment
from governance.actions.write.schema import ImportedRow, Write
from governance.errors import Forbidden
from governance.models import Grounding, Memory, MemoryContent, Provenance, Status
from governance.models.base import new_row
from governance.queries import access
from governance.queries.actors import Actor
from governance.queries.neighbours import Lookups, Neighbours
from governance.rules.policy import Settings
from governance.rules.reasons import Reason
from governance.storage import keyring, records, tenants
from governance.storage.index import Probe

Given = Write | ImportedRow | Any  # anything else is parsed as a `Write`
_DETAILS = ("date", "category", "tags", "metadata")


@dataclass
class Proposal:
    actor: Actor
    write: Write
    imported: ImportedRow | None
    settings: Settings
    memory: Memory  # not stored yet
    evidence: Evidence
    cited_hits: list[Reason] = field(default_factory=list)  # tripwires in the document's sentences
    retry_key: bytes | None = None  # the same for every copy of its request
    is_prepared: bool = False  # `preparing` fills in what follows
    tripped: list[Reason] = field(init=False)
    lookups: Lookups = field(init=False)
    terms: set[int] = field(init=False)
    claim: int = field(init=False)
    subjects: dict[Probe, str] = field(init=False)
    _key: bytes | None = None

    @property
    def is_live(self) -> bool:
        return not self.imported or self.imported.status in (Status.ACTIVE, Status.PENDING)

    @property
    def joins_holders(self) -> bool:
        """It will stand beside whatever holds its key, and can replace none of that unnamed."""
        write = self.write
        if (
            not write.key
            or write.reservation
            or write.arbitration
            or self.settings.own_updates == "supersede"
        ):
            return False
        return self.actor.policy.for_key(write.key, self.memory.source.name) == "keep_both"

    def repeats(self, neighbours: Neighbours, twins: list[Memory]) -> Memory | None:
        """The memory that it repeats: an active one, or one of its own source that is held."""
        # Some stores have no date but that of writing, and two rows written apart are not two events.
        written = self.imported and self.imported.created_at
        found = neighbours.imported(self.lookups, any_day=bool(written and written.date() == self.write.date))
        if self.imported and self.imported.one_of_several:
            found = [each for each in found if self._stands_for_it(each)]
        if self.is_live:
            # Its file gives it longer than an earlier reading did.
            found = [each for each in found if not neighbours.has_lapsed(each)]
            held = neighbours.held_duplicates(self.lookups)
            found += [each for each in twins if not self._corrects(each)]
            found += [each for each in held if each.source_id == self.memory.source_id]
        return found[0] if found else None

    def _stands_for_it(self, other: Memory) -> bool:
        """One without a key came in for all rows of its text, so its removal holds for them all."""
        if other.content.key:
            return other.content.key == self.write.key
        return other.content.category == self.write.category or other.status != Status.ACTIVE

    def news_for(self, twin: Memory) -> list[str]:
        """The details that it gives, and the twin has otherwise."""
        ours, theirs = vars(self.memory.content), vars(twin.content)
        changed = [name for name in _DETAILS if ours[name] and ours[name] != theirs[name]]
        return changed + ["grounding"] * self.verifies(twin)

    def verifies(self, twin: Memory) -> bool:
        """It brings the evidence that the twin was admitted without."""
        is_grounded = self.memory.grounding not in (Grounding.UNGROUNDED, Grounding.UNVERIFIED)
        return is_grounded and twin.grounding == Grounding.UNVERIFIED

    def _corrects(self, twin: Memory) -> bool:
        """A knowing replacement takes effect, however small the change."""
        write, named = self.write, twin.uid in (self.write.supersedes or ())
        own = twin.source_id == self.memory.source_id
        if own and self.verifies(twin):
            return True
        if named or (own and write.reservation):
            ours, theirs = vars(self.memory.content), vars(twin.content)
            return (
                any(ours[name] != theirs[name] for name in ours if name != "import_id")
                or ("importance" in write.model_fields_set and write.importance != twin.importance)
                or (named and write.ttl_seconds is not None)
            )
        plainly = write.key and self.settings.own_updates == "supersede" and not self.imported
        return bool(plainly and own and self.news_for(twin))

    def seal(self) -> None:
        if not self.write.dry_run:
            self._key = records.seal(self.memory)

    def release_key(self) -> None:
        """After the commit: a write that stored nothing has not used its key."""
        if self._key and self.memory.id is None:
            keyring.give_back(self.memory.key_id, self._key)
        self._key = None


def compared(proposals: Sequence[Proposal], neighbours: Neighbours) -> list[Proposal]:
    """Those that can get as far as their conflicts. The models are spared the others.

    A repeat can, if an earlier write of the batch may replace the memory that it repeats.
    """
    found: list[Proposal] = []
    at_risk, all_at_risk = set[str](), False
    for each in proposals:
        if each.evidence.treatment == Treatment.REFUSE or not each.is_live:
            continue
        twin = each.repeats(neighbours, neighbours.duplicates(each.lookups))
        if not twin or all_at_risk or twin.uid in at_risk:
            found.append(each)
            at_risk.update(each.write.supersedes or (), (e.uid for e in neighbours.holders(each.lookups)))
            all_at_risk |= each.settings.contradictions == "own"
    return found


def propose(given: Given, actor: Actor, document_cache: DocumentCache) -> Proposal:
    imported = given if isinstance(given, ImportedRow) else None
    write = given if isinstance(given, Write) else inputs.parse(Write, imported.fields if imported else given)
    if actor.scope:
        if write.shared:
            raise Forbidden("shared: this token is bound to one scope.", code="scope_bound")
        write = write.model_copy(update={"scope": actor.scope_for(write.scope)})
    source = imported.source if imported else actor.source
    assert source is not None
    settings = actor.policy.for_source(source.name)
    if write.arbitration == "trust" and not settings.write_arbitration:
        raise Forbidden(
            "arbitration: this tenant does not let writes ask for it.", code="arbitration_forbidden"
        )
    memory = new_row(
        Memory,
        tenant_id=actor.tenant.id,
        source_id=source.id,
        scope=tenants.scope_digest(actor.tenant, write.scope),
        audience=access.audience_to_write(actor, write.audience, source.name),
        by_person=actor.is_person and not imported,
        provenance=Provenance.SEED if imported else Provenance.OBSERVED,
        importance=write.importance,
        pinned=bool(imported and imported.pinned),
    )
    Memory.source.field.set_cached_value(memory, source)  # assigning would ask the database router twice
    memory.content = _content(write, imported)
    found = evidence.check(memory, write, settings, document_cache)
    cited_hits = in_cited_sentences(memory, write, document_cache, settings)
    return Proposal(actor, write, imported, settings, memory, found, cited_hits=cited_hits)


def _content(write: Write, imported: ImportedRow | None) -> MemoryContent:
    return MemoryContent(
        text=write.text,
        key=write.key,
        tags=write.tags or [],
        category=write.category,
        metadata=write.metadata or {},
        scope=write.scope,
        source_kind=write.source_kind,
        evidence=write.evidence,
        speaker=write.speaker,
        date=write.date.isoformat() if write.date else None,
        import_id=imported.import_id if imported else None,
    )
