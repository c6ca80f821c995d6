"""Asking for an erasure, and deciding on it."""

import os
from dataclasses import dataclass, replace

from governance import inputs, limits
from governance.actions.change import Change, changing
from governance.actions.erase import applying, finishing, planning, reasons, searching, two_admins
from governance.actions.erase.searching import Search
from governance.actions.erase.two_admins import Turn
from governance.errors import Conflict, Forbidden, Problem, Throttled
from governance.models import (
    Erasure,
    ErasureContent,
    ErasureStatus,
    EventType,
    Marker,
    Note,
    NoteContent,
    Role,
    Tenant,
)
from governance.proofs import certificates
from governance.queries import access, erasure_previews, erasures, markers
from governance.queries.actors import ADMINS, WRITERS, Actor
from governance.queries.closure import Closure, Target, mentions
from governance.rules import names
from governance.storage import index, records, tenants, terms

NO_KEY = 0  # of a request that was never given any text
_SEARCHES = 3


@dataclass(frozen=True)
class ErasureResult:
    erasure: Erasure
    subject_salt: str | None = None  # handed out once, and not kept

    @property
    def certificate(self) -> certificates.Certificate | None:
        """None while the erasure is only requested, or is left to the worker."""
        return erasures.certificate_of(self.erasure) if self.erasure.certificate else None


def erase(target: Target, *, actor: Actor, previewed: str | None = None, wait: bool = True) -> ErasureResult:
    """An admin's call is carried out, unless the tenant wants a second admin. Any other files a request.

    `previewed` is a preview's fingerprint: exactly its records go, or none. Without `wait`, a large
    erasure returns after its first batch, and the worker goes on with it.
    """
    if actor.role != Role.ADMIN:
        return ErasureResult(request(target, actor=actor))
    return _decide(None, target, previewed, wait, actor)


def request(target: Target, *, actor: Actor) -> Erasure:
    """Never refused for what the store holds or lacks, so it tells the caller nothing about that."""
    actor.require(WRITERS, "request an erasure")
    if actor.scope:
        if target.subject_id or target.include:
            raise Forbidden(
                "subject_id, include: not for a token that is bound to a scope.", code="scope_bound"
            )
        access.require_in_own_scope(actor, target.memory, target.document)
    with changing(actor=actor) as change:
        limit = actor.settings.open_review_limit
        waiting = Erasure.objects.filter(tenant=actor.tenant, status=ErasureStatus.REQUESTED)
        if waiting.filter(requested_by=actor.name).count() >= limit:
            message = f"The source is at its limit of {limit} open erasure requests. Nothing was stored."
            raise Throttled(message, code="open_request_limit", retry_after=60)
        return _file(change, target, fulfilled=_erased_already(target, actor.tenant))


def approve(
    uid: str, amended: Target | None = None, *, actor: Actor, previewed: str | None = None, wait: bool = True
) -> ErasureResult:
    """Carry out a request, as it was filed or as `amended` (with a scope, say, or ids to include)."""
    return _decide(uid, amended, previewed, wait, actor)


def decline(uid: str, reason: str = "", *, actor: Actor) -> Erasure:
    with changing(actor=actor) as change:
        erasure = _open_request(uid, actor)
        known = filter(None, [erasure.content.subject, *erasure.content.aliases])
        erasure.status, erasure.note = (
            ErasureStatus.DECLINED,
            reasons.note(change, reason, erasure.scope, known),
        )
        _keep_first_admin(erasure)
        erasure.decided_by, erasure.decided_at = actor.name, change.now
        change.save(erasure)
        change.record(EventType.ERASURE_DECLINED, note=erasure.note, erasure=erasure.uid)
    return erasure


def _decide(
    uid: str | None, given: Target | None, previewed: str | None, wait: bool, actor: Actor
) -> ErasureResult:
    """The search runs before the lock, which on SQLite is every tenant's, unless it is overtaken."""
    salt = os.urandom(32)
    for searches_left in reversed(range(_SEARCHES)):
        found = _search(uid, given, previewed, actor)
        with changing(actor=actor) as change:
            if not found.still_holds(change):
                if found.is_large and searches_left:
                    continue
                found = _search(uid, given, previewed, actor)
            erasure = _open_request(uid, actor) if uid else _join(found, actor)
            turn = two_admins.turn(found.closure, erasure, actor=actor)
            if turn == Turn.HAS_SIGNED and uid:
                raise Forbidden(
                    "This tenant needs a second admin to approve it. "
                    "Tokens and accounts that an admin made count as that admin.",
                    code="second_admin",
                )
            if turn == Turn.SIGNS:
                own_reason = given.reason if given else ""
                erasure = _sign_off(change, erasure, found.closure, own_reason, previewed)
            elif turn == Turn.ERASES:
                erasure = _carry_out(change, erasure, found, salt)
        break
    assert erasure is not None
    if turn != Turn.ERASES:
        return ErasureResult(erasure)
    if found.is_large and not wait:
        return ErasureResult(erasure, certificates.encode(salt))
    return _finish(erasure, salt, actor)


def _search(uid: str | None, given: Target | None, previewed: str | None, actor: Actor) -> Search:
    if previewed and (done := erasure_previews.carried_out(previewed, actor)):
        message = f"What this preview showed has been erased already, by erasure {done}."
        raise Conflict(message, code="already_erased", erasure=done)
    erasure = _open_request(uid, actor) if uid else None
    target = given
    if erasure:
        filed = Target.of(erasure.content)
        target = given or filed
        if "reason" not in target.model_fields_set:
            target = target.model_copy(update={"reason": filed.reason})
    assert target is not None
    found = searching.search(target, actor, erasure)
    if previewed and previewed != found.fingerprint:
        message = "What would be erased has changed since the preview. Nothing was erased: preview it again."
        raise Conflict(message, code="preview_changed")
    return found


def _join(found: Search, actor: Actor) -> Erasure | None:
    """A request is no part of its own closure."""
    if erasure := two_admins.open_request_for(found.closure, actor=actor):
        found.closure.erased.pop(erasure.id, None)
        found.closure.resealed.pop(erasure.id, None)
        found.steps = found.steps and [step for step in found.steps if step.id != erasure.id]
    return erasure


def _carry_out(change: Change, erasure: Erasure | None, found: Search, salt: bytes) -> Erasure:
    erasure = erasure or Erasure(
        tenant=change.tenant, requested_by=change.actor.name, requested_at=change.now
    )
    _keep_first_admin(erasure)
    erasure.previewed = found.fingerprint
    applying.apply(change, erasure, planning.plan(change, erasure, found.closure, salt, found.steps))
    return erasure


def _keep_first_admin(erasure: Erasure) -> None:
    erasure.first_approved_by, erasure.first_approved_at = erasure.decided_by, erasure.decided_at


def _open_request(uid: str, actor: Actor) -> Erasure:
    erasure = erasures.find(uid, actor=actor)
    actor.require(ADMINS, "decide erasure requests")
    if erasure.status != ErasureStatus.REQUESTED:
        raise Conflict(f"The request is already {erasure.status}.", code=f"already_{erasure.status}")
    return erasure


def _file(change: Change, target: Target, *, fulfilled: bool = False) -> Erasure:
    erasure = Erasure(
        kind=target.kind,
        status=ErasureStatus.FULFILLED if fulfilled else ErasureStatus.REQUESTED,
        scope=tenants.scope_digest(change.tenant, target.scope),
        requested_by=change.actor.name,
        requested_at=change.now,
    )
    erasure.content = ErasureContent() if fulfilled else _content(target, change)
    if fulfilled:
        erasure.key_id = NO_KEY
    change.add(erasure)
    change.record(
        EventType.ERASURE_REQUESTED, source=change.actor.source, erasure=erasure.uid, target=str(target.kind)
    )
    return erasure


def _content(target: Target, change: Change) -> ErasureContent:
    """Other reasons are refused if they name the erased. A request must not be, so it loses its reason."""
    content = target.as_content()
    content.reason = inputs.fitted(reasons.without_secrets(content.reason), limits.REASON)
    notes = [Note(scope=tenants.scope_digest(change.tenant, scope)) for scope in {None, target.scope}]
    for note in notes:
        note.content = NoteContent(target.reason)
    if target.reason and markers.erased_in(notes, change.tenant, change.head.marker_lengths):
        content.reason = names.REDACTED
    return content


def _erased_already(target: Target, tenant: Tenant) -> bool:
    """If so, a request must not bring the name or the scope back into the store."""
    scope = None if target.scope is None else tenants.scope_digest(tenant, target.scope)
    whole = Marker.objects.filter(tenant=tenant, digest__in=markers.digests(tenant, [markers.WHOLE_SCOPE]))
    if scope and whole.filter(scope=scope).exists() and not mentions.in_scope(tenant.id, scope):
        return True
    if not target.subject:
        return False
    known = [target.subject, *target.aliases]
    marked = Marker.objects.filter(tenant=tenant, digest__in=markers.digests(tenant, names.forms(known[0])))
    if not (marked if scope is None else marked.filter(scope=scope)).exists():
        return False
    return not any(scope in (None, row.scope) for row in mentions.naming(tenant.id, known))


def _sign_off(
    change: Change, erasure: Erasure | None, found: Closure, reason: str, previewed: str | None
) -> Erasure:
    """The first of two admins. Until the second, the request stays open with the first one's name on it."""
    if erasure is None:
        erasure = _file(change, found.target)
    else:
        filed = Target.of(erasure.content)
        target = found.target.model_copy(update={"reason": filed.reason})
        if target.model_dump() != filed.model_dump():
            _amend(change, erasure, target)
    erasure.decided_by, erasure.decided_at, erasure.previewed = change.actor.name, change.now, previewed or ""
    erasure.first_note = reasons.note_on(change, found, reason)
    change.save(erasure)
    change.record(EventType.ERASURE_APPROVED, note=erasure.first_note, erasure=erasure.uid)
    return erasure


def _amend(change: Change, erasure: Erasure, target: Target) -> None:
    content, earlier = _content(target, change), [*erasure_previews.earlier_keys(erasure), erasure.key_id]
    erasure.content = replace(content, target=content.target | {erasure_previews.EARLIER_KEYS: earlier})
    erasure.kind, erasure.scope = target.kind, tenants.scope_digest(change.tenant, target.scope)
    records.seal(erasure)
    index.remove([erasure.id])
    index.add([(erasure, terms.of(erasure))])


def _finish(erasure: Erasure, salt: bytes, actor: Actor) -> ErasureResult:
    try:
        return ErasureResult(finishing.finish(erasure.uid, actor), certificates.encode(salt))
    except Problem as problem:
        # The certificate may still come, and this is the only chance to hand out its salt.
        problem.details |= {"erasure": erasure.uid, "subject_salt": certificates.encode(salt)}
        raise
