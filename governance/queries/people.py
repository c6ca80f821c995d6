"""All that is held on one person, who is known by a name or is simply a scope."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Self

from pydantic import Field, model_validator

from governance import inputs
from governance.errors import NotFound
from governance.models import (
    UNSCOPED,
    Document,
    Erasure,
    ErasureStatus,
    LegalHold,
    Memory,
    SealedRow,
    Source,
    Subject,
)
from governance.queries import closure, erasure_previews, erasures, legal_holds, memories, unseal
from governance.queries.actors import OVERSEERS, Actor
from governance.queries.closure import Closure, Possible, Target, mentions
from governance.queries.closure.target import Name
from governance.storage import tenants

_CERTIFICATES = 100


class Who(inputs.Input):
    subject: Name | None = Field(None, description="The person's whole name.")
    aliases: list[Name] = Field([], max_length=64)
    subject_id: inputs.Id | None = Field(None, description="One of the candidates of an ambiguous name.")
    scope: inputs.LabelOrBlank | None = Field(
        None, description='Alone, the person whose scope it is. With a name, where to look ("" for unscoped).'
    )

    @model_validator(mode="after")
    def _names_someone(self) -> Self:
        if not (self.subject or self.subject_id or (self.scope and not self.aliases)):
            raise ValueError("give `subject`, `subject_id` or `scope`")
        return self

    @property
    def target(self) -> Target:
        """What erasing them would ask for."""
        return Target(**self.model_dump(), whole_scope=not (self.subject or self.subject_id))


@dataclass
class PersonFile:
    """Records are what an erasure would take, redact or offer. Lists are newest first."""

    name: str | None
    scope: str | None
    memories: list[Memory] = field(default_factory=list)
    documents: list[Document] = field(default_factory=list)
    mentioned_in: list[Memory] = field(default_factory=list)  # other people's memories
    possible: list[Possible] = field(default_factory=list)
    requests: list[Erasure] = field(default_factory=list)
    holds: list[LegalHold] = field(default_factory=list)
    certified: list[Erasure] = field(default_factory=list)
    other_scopes: list[str] = field(default_factory=list)
    subject_id: str | None = None

    @property
    def written_by(self) -> dict[str, int]:
        """Memories and documents by source, the busiest first."""
        written: list[Memory | Document] = [*self.memories, *self.documents]
        return dict(Counter(each.source.name for each in written).most_common())

    @property
    def has_records(self) -> bool:
        return bool(self.memories or self.documents or self.mentioned_in or self.possible)

    @property
    def is_empty(self) -> bool:
        return not (self.has_records or self.requests or self.holds or self.certified)


def file_on(who: Who, *, actor: Actor) -> PersonFile:
    """Raises `Conflict` with candidates if the name fits several people."""
    actor.require(OVERSEERS, "look a person up")
    file, known = PersonFile(who.subject, who.scope), list(filter(None, [who.subject, *who.aliases]))
    scope = None if who.scope is None else tenants.scope_digest(actor.tenant, who.scope)
    covering = []
    if found := _closure(who, actor):
        _add_records(file, found)
        file.other_scopes = erasure_previews.other_scopes(found, actor)
        covering = legal_holds.against(found, actor=actor)
        if found.person:
            file.name, file.scope = found.person.names[0], found.person.scope_name
            known = list(dict.fromkeys([*found.person.names, *known]))
        scope = found.scope if file.has_records else scope
    placed = legal_holds.placed_on(known, scope, {each.uid for each in file.memories}, actor=actor)
    file.holds = sorted({*covering, *placed}, key=lambda hold: -hold.id)
    file.requests = _requests(known, scope, actor)
    file.certified = _certified(known, file.scope, scope, actor)
    return file


def _closure(who: Who, actor: Actor) -> Closure | None:
    try:
        return closure.preview(who.target, actor=actor)
    except NotFound:
        if who.subject_id:
            raise
        return None


def _add_records(file: PersonFile, found: Closure) -> None:
    file.memories = found.erased_of(Memory)[::-1]
    file.documents = sorted(
        {*found.documents.values(), *found.erased_of(Document)}, key=lambda each: -each.id
    )
    unseal.attach(file.documents, "source", Source)
    file.mentioned_in = [each for each in found.bystanders.values() if each.id in found.resealed][::-1]
    file.possible = found.possible
    if found.person:
        name = found.person.names[0].casefold()
        subjects = (each.uid for each in found.erased_of(Subject) if each.content.name.casefold() == name)
        file.subject_id = next(subjects, None)


def _requests(known: list[str], scope: int | None, actor: Actor) -> list[Erasure]:
    """Those that still hold the name or scope: a certified erasure has dropped both."""
    rows: list[SealedRow] = mentions.naming(actor.tenant.id, known) if known else []
    found = {
        row
        for row in rows
        if isinstance(row, Erasure) and (scope in (None, row.scope) or Target.of(row.content).scope is None)
    }
    if scope:
        in_scope = Erasure.objects.filter(tenant=actor.tenant, scope=scope).exclude(sealed=None)
        found.update(
            row
            for row in unseal.rows(in_scope.defer("plan"))
            if not known or Target.of(row.content).whole_scope
        )
    return sorted(found, key=lambda each: -each.id)


def _certified(known: list[str], scope_name: str | None, scope: int | None, actor: Actor) -> list[Erasure]:
    if known:
        pages = [
            erasures.certified(name, actor=actor, limit=_CERTIFICATES)
            for name in filter(None, [*known, scope_name])
        ]
    else:
        pages = [erasures.certified(actor=actor, scope=scope_name, limit=_CERTIFICATES)]
    found = {each for page in pages for each in page.items if each.status == ErasureStatus.CERTIFIED}
    return sorted((each for each in found if scope in (None, each.scope)), key=lambda each: -each.id)


def reached_from(kind: str, uid: str, *, actor: Actor) -> Who:
    """Whom a record is about, so that a page's address needs only the record's id."""
    actor.require(OVERSEERS, "look a person up")
    given: dict[str, object] = {}
    if kind == "subject":
        given = {"subject_id": uid}
    elif kind == "scope":  # of a memory
        given = {"scope": memories.find(uid, actor=actor).content.scope}
    elif kind == "request" and (target := erasures.target_of(erasures.find(uid, actor=actor))):
        given = {} if target.memory or target.document else target.model_dump(include=set(Who.model_fields))
    elif kind == "hold":
        hold = legal_holds.find(uid, actor=actor)
        scope = "" if hold.held_scope == UNSCOPED else hold.content.scope_name
        given = {"subject": hold.content.subject, "aliases": hold.content.aliases, "scope": scope}
    if not any(given.values()):
        raise NotFound("This record no longer says whom it is about. Look them up by name or scope.")
    return inputs.parse(Who, given)


def address_of(who: Who, file: PersonFile) -> tuple[str, str] | None:
    """A record from which `reached_from` leads to the same file, if there is one."""
    if who.aliases:
        return None
    if file.name is None:
        return ("scope", file.memories[0].uid) if file.memories else None
    return ("subject", file.subject_id) if file.subject_id else None
