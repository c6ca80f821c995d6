"""From a target to the records that it names. `following` adds what hangs on them. Nothing is changed."""

from collections.abc import Iterable
from dataclasses import replace

from governance.errors import Conflict, NotFound, Unavailable
from governance.models import (
    Document,
    Erasure,
    ErasureKind,
    ErasureStatus,
    Installation,
    Memory,
    Note,
    SealedRow,
    Sentence,
)
from governance.queries import documents, memories, unseal
from governance.queries.actors import OVERSEERS, Actor
from governance.queries.closure import following, mentions, offers, ownership, person, redaction
from governance.queries.closure.person import Person
from governance.queries.closure.result import Closure
from governance.queries.closure.target import Target
from governance.rules.clues import Clues
from governance.rules.names import Contacts, Matcher
from governance.storage import tenants, terms

UNDER_WAY = (ErasureStatus.APPLIED, ErasureStatus.PROBED)


def preview(target: Target, *, actor: Actor, request: Erasure | None = None) -> Closure:
    """`request` is the one that is being looked at, which is no part of its own closure."""
    actor.require(OVERSEERS, "preview an erasure")
    closure = gather(target, actor, request, suggest=True)
    unseal.memories([*closure.erased_of(Memory), *closure.bystanders.values()])
    return closure


def gather(target: Target, actor: Actor, request: Erasure | None = None, *, suggest: bool = False) -> Closure:
    if Installation.objects.get().index_version != terms.VERSION:
        raise Unavailable("The index is being rebuilt, so an erasure could miss records.", code="reindexing")
    closure = Closure(target)
    if target.kind == ErasureKind.SUBJECT:
        _gather_person(closure, actor, request)
    else:
        if target.kind == ErasureKind.SCOPE:
            closure.scope = tenants.scope_digest(actor.tenant, target.scope)
            closure.erase(*_others_than(request, mentions.in_scope(actor.tenant.id, closure.scope)))
        else:
            _take_record(closure, actor)
        following.follow(closure, actor.tenant)
    offers.settle(closure)
    held = any(
        not isinstance(row, Erasure) or row.status != ErasureStatus.REQUESTED for row in closure.touched
    )
    if not (held or (suggest and closure.possible)):
        raise NotFound(f"Nothing is held on this {target.kind}.", code=f"unknown_{target.kind}")
    return closure


def _gather_person(closure: Closure, actor: Actor, request: Erasure | None) -> None:
    """What is surely theirs is settled first, so that no tick changes what else is offered for a clue."""
    tenant_id = actor.tenant.id
    closure.person = found = person.resolve(closure.target, actor.tenant)
    closure.scope, named = found.scope, _others_than(request, found.mentions)
    hinting = offers.with_clues(found, named, tenant_id)
    offers.attach_documents([*named, *hinting])
    for row in named:
        if _is_theirs(row, found):
            _take(closure, row, found.matcher)
    scope = ownership.read_scope(found, hinting, tenant_id)
    unnamed = [each for each in scope.unnamed() if each.memory.id not in closure.erased]
    for memory, why, sure in unnamed:
        if sure:
            closure.erase(memory)
            closure.why[memory.uid] = why
    contacts = offers.contacts_in(closure.erased_of(Memory))
    sharing = offers.with_contacts(contacts, found.scope, tenant_id)
    offers.attach_documents(sharing)

    closure.on_a_tick = Clues(found.names, found.others, contacts)
    hinting = list({row.id: row for row in (*scope.memories, *hinting)}.values())
    for row in (*hinting, *sharing):
        if closure.is_ticked(offers.offered_as(row)):
            _take(closure, row, closure.on_a_tick, ticked=True)
    for memory, why, sure in unnamed:
        if not sure:
            closure.offer(memory, why, memory.content.text)
            closure.erase(*filter(closure.is_ticked, [memory]))
    closure.in_own_scope = scope.documents()
    following.follow(closure, actor.tenant)
    offers.offer_for_clues(closure, hinting)
    offers.offer_for_contacts(closure, sharing, Contacts(contacts))


def _others_than(request: Erasure | None, rows: Iterable[SealedRow]) -> list[SealedRow]:
    """An erasure under way needs its copy of the name for its probe, and then drops it by itself."""
    return [
        row for row in rows if not (isinstance(row, Erasure) and (row == request or row.status in UNDER_WAY))
    ]


def _is_theirs(row: SealedRow, found: Person) -> bool:
    """A request or a reason that belongs to no scope is theirs if nobody else bears the name."""
    if isinstance(row, Erasure) and Target.of(row.content).scope is None:
        return not found.has_namesakes
    return row.scope == found.scope or (isinstance(row, Note) and row.general and not found.has_namesakes)


def _take(closure: Closure, row: SealedRow, matcher: Matcher, *, ticked: bool = False) -> None:
    if isinstance(row, Sentence):
        closure.documents.setdefault(row.document_id, row.document)
    elif isinstance(row, Erasure) and not any(
        matcher.names(name or "") for name in (row.content.subject, row.content.scope)
    ):  # a request about someone else, which stays open
        aliases = [alias for alias in row.content.aliases if not matcher.names(alias)]
        closure.reseal(row, replace(redaction.without_names(row.content, matcher), aliases=aliases))
    elif mentions.is_about(row, matcher) or (
        ticked and any(matcher.names(piece) for _, piece in row.content.texts("searched", "noted"))
    ):
        closure.erase(row)
    elif isinstance(row, Document):
        closure.documents.setdefault(row.id, row)
    elif not isinstance(row, Memory):
        closure.reseal(row, redaction.without_names(row.content, matcher))
    elif mentions.names_in(row, matcher):
        closure.bystanders[row.id] = row


def _take_record(closure: Closure, actor: Actor) -> None:
    target, scope = closure.target, closure.target.scope
    row: SealedRow
    if target.memory:
        row = memories.find(target.memory, actor=actor, scope=scope)
    else:
        row = documents.find(str(target.document), actor=actor, scope=scope)
    if row.is_erased:
        raise Conflict(f"This {target.kind} is erased already.", code="already_erased")
    closure.scope = row.scope
    closure.erase(row)
