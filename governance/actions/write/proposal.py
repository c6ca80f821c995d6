"""A write on its way to judgement: parsed, and its evidence checked, without the lock."""

from dataclasses import dataclass, field
from typing import Any

from governance import inputs
from governance.actions.holding import Reason
from governance.actions.write import screening
from governance.actions.write.cited_tripwires import in_cited_sentences
from governance.actions.write.citing import Library
from governance.actions.write.request import Seed, Write
from governance.errors import Forbidden
from governance.models import Memory, MemoryContent, Provenance
from governance.models.base import new_row
from governance.queries import access
from governance.queries.actors import Actor
from governance.queries.neighbours import Bearings
from governance.rules.policy import Settings
from governance.storage import keyring, records, tenants
from governance.storage.index import Probe

Given = Write | Seed | Any  # anything else is parsed as a `Write`


@dataclass
class Proposal:
    actor: Actor
    write: Write
    seed: Seed | None
    settings: Settings
    memory: Memory  # not stored yet
    ungrounded: list[Reason] = field(default_factory=list)
    suspicions: list[Reason] = field(default_factory=list)  # a model's, which can only hold a write
    cited_hits: list[Reason] = field(default_factory=list)  # tripwires in the document's sentences
    is_prepared: bool = False  # `preparing` fills in what follows
    tripped: list[Reason] = field(init=False)
    bearings: Bearings = field(init=False)
    terms: set[int] = field(init=False)
    claim: int = field(init=False)
    subjects: dict[Probe, str] = field(init=False)
    _key: bytes | None = None

    @property
    def paraphrased(self) -> bool:
        """The gate refuses it, and a model asks that a person look instead."""
        return any(not each.other for each in self.suspicions)

    def seal(self) -> None:
        if not self.write.dry_run:
            self._key = records.seal(self.memory)

    def release_key(self) -> None:
        """After the commit: a write that stored nothing has not used its key."""
        if self._key and self.memory.id is None:
            keyring.give_back(self.memory.key_id, self._key)
        self._key = None


def propose(given: Given, actor: Actor, library: Library) -> Proposal:
    seed = given if isinstance(given, Seed) else None
    write = given if isinstance(given, Write) else inputs.parse(Write, seed.fields if seed else given)
    source = seed.source if seed else actor.source
    assert source is not None
    settings = actor.policy.for_source(source.name)
    if write.arbitration == "trust" and not settings.write_arbitration:
        raise Forbidden(
            "arbitration: this tenant does not let writes ask for it.", code="arbitration_forbidden"
        )
    memory = new_row(
        Memory,
        tenant_id=actor.tenant.id,
        scope=tenants.scope_digest(actor.tenant, write.scope),
        audience=access.audience_to_write(actor, write.audience, source.name),
        by_person=actor.is_person and not seed,
        provenance=Provenance.SEED if seed else Provenance.OBSERVED,
        importance=write.importance,
        pinned=bool(seed and seed.pinned),
    )
    memory.source, memory.content = source, _content(write, seed)
    ungrounded = screening.missing_evidence(write, settings) + screening.ground(memory, write, library)
    cited_hits = in_cited_sentences(memory, write, library, settings)
    return Proposal(actor, write, seed, settings, memory, ungrounded, cited_hits=cited_hits)


def _content(write: Write, seed: Seed | None) -> MemoryContent:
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
        import_id=seed.import_id if seed else None,
    )
