"""Erasure requests and certificates, for admins and auditors."""

import base64
import json
from collections.abc import Collection, Iterable
from datetime import datetime
from typing import NamedTuple

from django.db.models import Q, QuerySet

from governance.errors import NotFound
from governance.models import (
    Erasure,
    ErasureRecord,
    ErasureStatus,
    Event,
    EventType,
    LedgerHead,
    Marker,
    Note,
)
from governance.proofs import certificates, notes
from governance.queries import ledger, lifts, markers, paging, probe, unseal
from governance.queries.actors import OVERSEERS, Actor
from governance.queries.closure import Target
from governance.queries.paging import Page
from governance.queries.probe import Check
from governance.rules import names
from governance.storage import keyring, tenants
from governance.storage.ledger import event_id, leaf_mac
from governance.storage.plans import Plan

UNFINISHED = (ErasureStatus.APPLIED, ErasureStatus.PROBED, ErasureStatus.FAILED)


def _visible(actor: Actor, scope: str | None = None) -> QuerySet[Erasure]:
    actor.require(OVERSEERS, "read erasures")
    rows = Erasure.objects.filter(tenant=actor.tenant)
    return rows.filter(scope=tenants.scope_digest(actor.tenant, scope)) if scope else rows


def _with_id(uid: str, actor: Actor) -> QuerySet[Erasure]:
    """To anyone but an overseer, no id exists."""
    return _visible(actor).filter(uid=uid) if actor.role in OVERSEERS else Erasure.objects.none()


def _opened(rows: Iterable[Erasure]) -> list[Erasure]:
    rows = list(rows)
    unseal.rows([*rows, *unseal.attach(rows, "note", Note), *unseal.attach(rows, "first_note", Note)])
    return rows


def find(uid: str, *, actor: Actor) -> Erasure:
    """An erasure in any status. A certificate has the id of its erasure."""
    for erasure in _opened(_with_id(uid, actor)):
        return erasure
    raise NotFound("There is no such erasure.")


def listed(
    statuses: Collection[str] = (),
    *,
    actor: Actor,
    scope: str | None = None,
    limit: int = paging.DEFAULT_LIMIT,
    cursor: str | None = None,
) -> Page[Erasure]:
    """Newest first."""
    rows = _visible(actor, scope).defer("plan").select_related("lift")
    page = paging.by_id(
        rows.filter(status__in=statuses) if statuses else rows, limit, cursor, newest_first=True
    )
    return Page(_opened(page.items), page.next)


def waiting(*, actor: Actor) -> int:
    """Requests to decide, and erasures that have not reached their certificate."""
    return _visible(actor).filter(status__in=(ErasureStatus.REQUESTED, *UNFINISHED)).count()


def target_of(erasure: Erasure) -> Target | None:
    """What was asked for, while the request still holds it."""
    return None if erasure.is_erased else Target.of(erasure.content)


def reason_of(erasure: Erasure) -> str:
    """Why it was carried out or declined; until then, why it was asked for."""
    return erasure.note.content.text if erasure.note else erasure.content.reason


class Approval(NamedTuple):
    by: str
    at: datetime
    reason: str


def first_approval(erasure: Erasure) -> Approval | None:
    """That of the first of two admins."""
    by, at = erasure.first_approved_by, erasure.first_approved_at
    if erasure.status == ErasureStatus.REQUESTED:
        by, at = erasure.decided_by, erasure.decided_at
    reason = erasure.first_note.content.text if erasure.first_note else ""
    return Approval(by, at, reason) if by and at else None


def has_paperwork(erasure: Erasure) -> bool:
    """Whether a closed one still holds a reason or a name."""
    declined = erasure.status == ErasureStatus.DECLINED and not erasure.is_erased
    notes = [note for note in (erasure.note, erasure.first_note) if note and not note.is_erased]
    return erasure.status != ErasureStatus.REQUESTED and (declined or bool(notes))


def progress(erasure: Erasure) -> dict[str, int] | None:
    """Records done and in all, while a large erasure is being applied."""
    if erasure.status != ErasureStatus.APPLIED:
        return None
    erasing = LedgerHead.objects.get(tenant=erasure.tenant_id).erasing
    if not erasing or erasing["erasure"] != erasure.uid:
        return None
    return {"done": erasing["done"], "total": erasing["total"]}


def certified(
    name: str | None = None,
    *,
    actor: Actor,
    scope: str | None = None,
    limit: int = paging.DEFAULT_LIMIT,
    cursor: str | None = None,
) -> Page[Erasure]:
    """Newest first. `name` is a whole name, an alias, or a scope that was erased whole."""
    rows = _visible(actor, scope).filter(status=ErasureStatus.CERTIFIED).defer("plan")
    if name:
        marked = Marker.objects.filter(tenant=actor.tenant)
        whole_scope = marked.filter(
            digest__in=markers.digests(actor.tenant, [markers.WHOLE_SCOPE]),
            scope=tenants.scope_digest(actor.tenant, name),
        )
        by_name = marked.filter(digest__in=markers.digests(actor.tenant, names.forms(name)))
        marking = (by_name | whole_scope).values("erasure")
        rows = rows.filter(Q(id__in=marking) | Q(id__in=lifts.erasures_of(name, actor.tenant)))
    page = paging.by_id(rows, limit, cursor, newest_first=True)
    return Page(_opened(page.items), page.next)


def find_certified(uid: str, *, actor: Actor) -> Erasure:
    for erasure in _opened(_with_id(uid, actor).filter(status=ErasureStatus.CERTIFIED)):
        return erasure
    raise NotFound("There is no such certificate.")


def certificate_of(erasure: Erasure) -> certificates.Certificate:
    certificate: certificates.Certificate = json.loads(erasure.certificate)
    return certificate


def verify_live(erasure: Erasure, *, actor: Actor) -> list[Check]:
    """Check a certificate as a stranger would, and then against the store as it is now.

    `probe.MEANINGS` has a sentence for each check's name.
    """
    actor.require(OVERSEERS, "read erasures")
    checks = verify_certificate(erasure)
    if erasure.plan is not None:
        plan = Plan.of(erasure)
        checks += probe.of_plan(plan, erasure.tenant_id)
        named = [erasure.uid] if keyring.fetch([plan.own_key]).get(plan.own_key) else []
        checks.append(probe.check("request_destroyed", 1, named))
    return checks


def verify_certificate(erasure: Erasure) -> list[Check]:
    keys = [each["public_key"] for each in ledger.public_keys()]
    if _came_with_export(erasure):
        keys += _exporters_keys(erasure.tenant_id)
    try:
        certificate = certificates.parse(erasure.certificate)
        signed = certificates.verify(certificate, *map(base64.b64decode, keys))
    except ValueError as error:
        return [probe.check("signature_valid", 1, [str(error)])]
    stranger = [] if certificate["body"]["id"] == erasure.uid else ["It is another erasure's certificate."]
    return [probe.check("signature_valid", 1, stranger), *_in_ledger(erasure, certificate, signed)]


def _came_with_export(erasure: Erasure) -> bool:
    """The keyring has a record of every erasure made here, whatever is done to the database."""
    with keyring.reachable():
        return not ErasureRecord.objects.filter(tenant_uid=erasure.tenant.uid, uid=erasure.uid).exists()


def _exporters_keys(tenant_id: int) -> list[str]:
    """From the ledger, never from the certificate: anyone can sign one with a key of their own."""
    return [
        key
        for event in Event.objects.filter(tenant=tenant_id, type=EventType.EXPORT_LOADED)
        if bytes(event.mac) == leaf_mac(tenant_id, bytes(event.leaf))
        for key in event.data.get("public_keys", ())
    ]


def _in_ledger(
    erasure: Erasure, certificate: certificates.Certificate, signed: notes.Checkpoint
) -> list[Check]:
    """Nothing to check if the certificate belongs to a log that a restore or an export left behind."""
    if signed.origin != LedgerHead.objects.get(tenant=erasure.tenant_id).origin:
        return []
    inclusion = certificate["inclusion"]
    event = Event.objects.filter(id=event_id(erasure.tenant_id, inclusion["index"] + 1)).first()
    stands = event is not None and certificates.encode(bytes(event.leaf)) == inclusion["entry"]
    return [probe.check("in_ledger", 1, [] if stands else [erasure.uid])]
