"""From a target to the records that it names. `following` adds what hangs on them. Nothing is changed."""

from collections.abc import Iterable
from dataclasses import replace

from governance.errors import Conflict, Invalid, NotFound, Unavailable
from governance.models import (
    UNSCOPED,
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
from governance.queries.closure import following, mentions, person, redaction
from governance.queries.closure.person import Person
from governance.queries.closure.result import Closure, Possible
from governance.queries.closure.target import Target
from governance.rules.names import Matcher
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
    closure, doubtful = Closure(target), []
    if target.kind == ErasureKind.SUBJECT:
        closure.person = found = person.resolve(target, actor.tenant)
        closure.scope, named = found.scope, _others_than(request, found.mentions)
        unseal.attach([row for row in named if isinstance(row, Sentence)], "document", Document)
        if suggest or target.include:
            doubtful = _doubtful(closure, found, named, actor)
        for row in named:
            if _is_theirs(row, found):
                _take(closure, row, found.matcher)
        for row in doubtful:
            if _offered_as(row).uid in target.include:
                _take(closure, row, found.loose)
    elif target.kind == ErasureKind.SCOPE:
        closure.scope = tenants.scope_digest(actor.tenant, target.scope)
        closure.erase(*_others_than(request, mentions.in_scope(actor.tenant.id, closure.scope)))
    else:
        _take_record(closure, actor)
    following.follow(closure, actor.tenant)
    _offer(closure, doubtful)
    held = any(
        not isinstance(row, Erasure) or row.status != ErasureStatus.REQUESTED for row in closure.touched
    )
    if not (held or (suggest and closure.possible)):
        raise NotFound(f"Nothing is held on this {target.kind}.", code=f"unknown_{target.kind}")
    return closure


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


def _take(closure: Closure, row: SealedRow, matcher: Matcher) -> None:
    if isinstance(row, Sentence):
        closure.documents.setdefault(row.document_id, row.document)
    elif isinstance(row, Erasure) and not any(
        matcher.names(name or "") for name in (row.content.subject, row.content.scope)
    ):  # a request about someone else, which stays open
        aliases = [alias for alias in row.content.aliases if not matcher.names(alias)]
        closure.reseal(row, replace(redaction.without_names(row.content, matcher), aliases=aliases))
    elif mentions.is_about(row, matcher):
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


def _doubtful(closure: Closure, found: Person, named: list[SealedRow], actor: Actor) -> list[SealedRow]:
    rows = {row.id: row for row in named if row.scope in (found.scope, UNSCOPED)}
    for model in (Memory, Document, Sentence, Note):
        near, cut_short = mentions.with_parts(actor.tenant.id, model, found.matcher.parts, found.scope)
        rows |= {row.id: row for row in near if row.id not in rows and mentions.names_in(row, found.loose)}
        closure.possible_cut_short |= cut_short
    unseal.attach([row for row in rows.values() if isinstance(row, Sentence)], "document", Document)
    return [row for row in rows.values() if isinstance(row, Memory | Document | Sentence | Note | Erasure)]


def _offered_as(row: SealedRow) -> SealedRow:
    return row.document if isinstance(row, Sentence) else row


def _offer(closure: Closure, doubtful: list[SealedRow]) -> None:
    """What was included stays on the list, so that a preview can show it ticked."""
    offers, include = {each.id: each for each in closure.possible}, set(closure.target.include)
    for row in doubtful:
        assert closure.person is not None
        offered, loose = _offered_as(row), closure.person.loose
        left = closure.resealed[row.id][1] if row.id in closure.resealed else row.content
        pieces = [piece for _, piece in left.texts() if loose.names(piece)]
        if offered.uid in include or (pieces and row.id not in closure.erased):
            why = "part_of_name" if row.scope == closure.scope else "unscoped"
            shown = getattr(row.content, "text", None) or next(piece for _, piece in row.content.texts())
            offers.setdefault(offered.uid, Possible(offered.uid, str(offered._meta.model_name), shown, why))
    if unknown := include - set(offers):
        raise Invalid(f"include: {min(unknown)} is not among the possible matches. Preview again.")
    closure.possible = list(offers.values())
