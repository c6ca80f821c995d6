"""Asking for an erasure, and deciding on it."""

import os
from dataclasses import dataclass, replace

from governance.actions.change import Change, changing
from governance.actions.erase import applying, finishing, planning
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
from governance.queries import closure, erasures, markers
from governance.queries.actors import ADMINS, WRITERS, Actor
from governance.queries.closure import Target, mentions
from governance.rules import names
from governance.storage import index, records, tenants, terms

NO_KEY = 0  # of a request that was never given any text


@dataclass(frozen=True)
class ErasureResult:
    erasure: Erasure
    subject_salt: str | None = None  # handed out once, and not kept

    @property
    def certificate(self) -> certificates.Certificate | None:
        """None while the erasure is only requested."""
        return erasures.certificate_of(self.erasure) if self.erasure.certificate else None


def erase(target: Target, *, actor: Actor) -> ErasureResult:
    """An admin's call is carried out, unless the tenant wants a second admin. Any other files a request."""
    if actor.role != Role.ADMIN:
        return ErasureResult(request(target, actor=actor))
    salt = os.urandom(32)
    with changing(actor=actor) as change:
        found = closure.gather(target, actor)
        if _needs_second_admin(change):
            erasure = _file(change, target)
            _sign_off(change, erasure)
            return ErasureResult(erasure)
        erasure = Erasure(tenant=actor.tenant, requested_by=actor.name, requested_at=change.now)
        applying.apply(change, erasure, planning.plan(change, erasure, found, salt))
    return _finish(erasure, salt, actor)


def request(target: Target, *, actor: Actor) -> Erasure:
    """Never refused for what the store holds or lacks, so it tells the caller nothing about that."""
    actor.require(WRITERS, "request an erasure")
    with changing(actor=actor) as change:
        limit = actor.settings.open_review_limit
        waiting = Erasure.objects.filter(tenant=actor.tenant, status=ErasureStatus.REQUESTED)
        if waiting.filter(requested_by=actor.name).count() >= limit:
            message = f"The source is at its limit of {limit} open erasure requests. Nothing was stored."
            raise Throttled(message, code="open_request_limit", retry_after=60)
        return _file(change, target, fulfilled=_erased_already(target, actor.tenant))


def approve(uid: str, amended: Target | None = None, *, actor: Actor) -> ErasureResult:
    """Carry out a request, as it was filed or as `amended` (with a scope, say, or ids to include)."""
    salt = os.urandom(32)
    with changing(actor=actor) as change:
        erasure = _open_request(uid, actor)
        filed = Target.of(erasure.content)
        target = amended or filed
        found = closure.gather(target, actor, erasure)
        if _needs_second_admin(change):
            changed = target.model_dump(exclude={"reason"}) != filed.model_dump(exclude={"reason"})
            if changed:  # the first admin agreed to something else
                _amend(change, erasure, target)
            elif erasure.decided_by == actor.name:
                raise Forbidden("This tenant needs a second admin to approve it.", code="second_admin")
            if changed or not erasure.decided_by:
                _sign_off(change, erasure)
                return ErasureResult(erasure)
        applying.apply(change, erasure, planning.plan(change, erasure, found, salt))
    return _finish(erasure, salt, actor)


def decline(uid: str, reason: str = "", *, actor: Actor) -> Erasure:
    with changing(actor=actor) as change:
        erasure = _open_request(uid, actor)
        erasure.status, erasure.note = ErasureStatus.DECLINED, change.note(reason)
        erasure.decided_by, erasure.decided_at = actor.name, change.now
        change.save(erasure)
        change.record(EventType.ERASURE_DECLINED, note=erasure.note, erasure=erasure.uid)
    return erasure


def _needs_second_admin(change: Change) -> bool:
    return change.actor.refreshed().policy.settings.second_admin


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


def _sign_off(change: Change, erasure: Erasure) -> None:
    """The first of two admins. Until the second, the request stays open with the first one's name on it."""
    erasure.decided_by, erasure.decided_at = change.actor.name, change.now
    change.save(erasure)
    change.record(EventType.ERASURE_APPROVED, erasure=erasure.uid)


def _amend(change: Change, erasure: Erasure, target: Target) -> None:
    content, earlier = _content(target, change), [*planning.earlier_keys(erasure), erasure.key_id]
    erasure.content = replace(content, target=content.target | {planning.EARLIER_KEYS: earlier})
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
