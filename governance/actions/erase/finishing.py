"""From an applied erasure to its certificate.

Every step can be done again, and each change of status is decided under the tenant's lock. So after a
crash anywhere, or with two processes at it, there is still exactly one certificate.
"""

import json
from typing import Any

from governance import clock
from governance.actions import checkpoint
from governance.actions.change import Change, changing, under_way
from governance.actions.erase import applying, stranded
from governance.errors import Conflict, Damaged
from governance.models import (
    KEYRING,
    Erasure,
    ErasureKind,
    ErasureRecord,
    ErasureStatus,
    EventType,
    LedgerHead,
    Tenant,
)
from governance.proofs import certificates, merkle, notes
from governance.queries import erasures, probe
from governance.queries.actors import ADMINS, Actor
from governance.queries.markers import ROW_LENGTH
from governance.storage import (
    index,
    kept_decisions,
    key_backup,
    key_partitions,
    keyring,
    ledger,
    signing,
    sql,
    transactions,
)
from governance.storage.plans import Plan

CIPHER = "AES-256-GCM, with a random key for each record"
# The leaf goes to strangers inside the certificate, so it does not name the admin. The leaves before it do.
CERTIFIER = "system:erasure"
_UNPROBED = (ErasureStatus.APPLIED, ErasureStatus.FAILED)
_KEYS_AT_ONCE = 2000


def resume(uid: str, *, actor: Actor) -> Erasure:
    """Go on with an erasure that was cut short, or probe a failed one again."""
    status = erasures.find(uid, actor=actor).status
    actor.require(ADMINS, "resume an erasure")
    if status not in erasures.UNFINISHED:
        raise Conflict(f"The erasure is {status}, so there is nothing to resume.", code="wrong_status")
    return finish(uid, actor)


def finish(uid: str, actor: Actor) -> Erasure:
    erasure = _probe(uid, actor)
    if erasure.status == ErasureStatus.FAILED:
        key_partitions.rewrite(Plan.of(erasure).keys)  # it may never get further
        failed = ", ".join(check["name"] for check in erasure.checks if not check["passed"])
        raise Damaged(
            f"Erasure {uid} has destroyed its records but failed its probe ({failed}), so it has no "
            "certificate. Run `memdocket verify --deep`, then resume it or erase again.",
            code="probe_failed",
            checks=erasure.checks,
        )
    if erasure.status == ErasureStatus.PROBED:
        destroy(erasure, actor.tenant, [erasure.key_id])
        stranded.destroy(erasure.key_id)
        key_partitions.rewrite([*Plan.of(erasure).keys, erasure.key_id])
        kept_decisions.clear_released_keys()
        backup_replaced = key_backup.try_to_catch_up()
        transactions.clear_journals()
        _certify(uid, actor, backup_replaced)
    erasure = erasures.find(uid, actor=actor)
    if erasure.certificate:
        keep_certificate(erasure, actor.tenant)
        key_backup.try_to_catch_up()
    return erasure


def destroy(erasure: Erasure, tenant: Tenant, keys: list[int]) -> None:
    """The record commits with the first keys, so a restore never meets destroyed keys without it."""
    for start in range(0, len(keys) or 1, _KEYS_AT_ONCE):
        with keyring.reachable(), transactions.writing(KEYRING):
            if not ErasureRecord.objects.filter(tenant_uid=tenant.uid, uid=erasure.uid).exists():
                ErasureRecord.objects.get_or_create(
                    tenant_uid=tenant.uid, uid=erasure.uid, defaults={"plan": erasure.plan}
                )
            keyring.destroy(keys[start : start + _KEYS_AT_ONCE])


def _destroy_and_probe(erasure: Erasure, actor: Actor) -> list[probe.Check]:
    # Other erasures' keys too: a document that one of them has redacted verifies only once they are gone.
    applied = list(Erasure.objects.filter(tenant=actor.tenant, status=ErasureStatus.APPLIED))
    erasing = LedgerHead.objects.get(tenant=actor.tenant).erasing  # second, so the others are whole
    for each in sorted({erasure, *applied}, key=lambda each: each.id):
        if not (erasing and erasing["erasure"] == each.uid):
            destroy(each, actor.tenant, Plan.of(each).keys)
    return probe.run(erasure, actor=actor)


def _probe(uid: str, actor: Actor) -> Erasure:
    """A probe that passes needs no lock. One that fails may only have met another change halfway."""
    erasure = Erasure.objects.get(tenant=actor.tenant, uid=uid)
    if erasure.status not in _UNPROBED:
        return erasure
    applying.go_on(actor)
    checks = _destroy_and_probe(erasure, actor)
    with changing(actor=actor) as change:
        erasure = Erasure.objects.get(tenant=actor.tenant, uid=uid)
        if erasure.status not in _UNPROBED:
            return erasure
        if not all(check["passed"] for check in checks):
            if change.head.erasing:
                raise under_way(change.head.erasing)
            checks = _destroy_and_probe(erasure, actor)
        erasure.checks = checks
        if failed := [check["name"] for check in erasure.checks if not check["passed"]]:
            erasure.status = ErasureStatus.FAILED
            change.record(EventType.ERASURE_FAILED, erasure=uid, checks=failed)
        else:
            erasure.status, erasure.sealed = ErasureStatus.PROBED, None
            index.remove([erasure.id])
            change.record(EventType.ERASURE_PROBED, erasure=uid)
        change.save(erasure)
    return erasure


def _certify(uid: str, actor: Actor, backup_replaced: bool) -> None:
    ledger.grow(actor.tenant.id, LedgerHead.objects.get(tenant=actor.tenant).size)
    with changing(actor=actor) as change:
        erasure = Erasure.objects.get(tenant=actor.tenant, uid=uid)
        if erasure.status != ErasureStatus.PROBED:
            return
        with keyring.reachable():
            earlier = ErasureRecord.objects.get(tenant_uid=actor.tenant.uid, uid=uid).certificate
        body = json.loads(earlier)["body"] if earlier else _body(erasure, change, backup_replaced)
        event = change.record(
            EventType.ERASURE_CERTIFIED,
            actor=CERTIFIER,
            certificate=uid,
            sha256=certificates.body_digest(body),
        )
        change.flush()
        # After a restore, the certificate that was handed out before it is the one.
        erasure.certificate = earlier or json.dumps(_issue(body, bytes(event.leaf), change))
        erasure.status = ErasureStatus.CERTIFIED
        change.save(erasure)


def _issue(body: dict[str, Any], leaf: bytes, change: Change) -> certificates.Certificate:
    """The checkpoint leaves this transaction only if it commits, so no signed log can lack its leaf."""
    size, key = change.head.size, signing.current_key()
    text = notes.Checkpoint.parse(checkpoint.signed_note(change.head)).text
    return certificates.issue(
        body,
        key,
        entry=leaf,
        index=size - 1,
        proof=merkle.inclusion_proof(size - 1, size, ledger.subtrees(change.tenant.id)),
        checkpoint=notes.sign(text, signing.key_name(), key),  # one key, even during a rotation
    )


def _body(erasure: Erasure, change: Change, backup_replaced: bool) -> dict[str, Any]:
    plan = Plan.of(erasure)
    return {
        "version": certificates.VERSION,
        "id": erasure.uid,
        "tenant": change.tenant.name,
        "kind": plan.kind,
        "requested_at": clock.rfc3339(plan.requested_at),
        "erased_at": clock.rfc3339(plan.decided_at),
        "issued_at": clock.rfc3339(change.now),
        "subject_commitment": plan.subject_commitment,
        "name_commitments": plan.name_commitments,
        "cipher": CIPHER,
        "counts": plan.counts,
        "checks": [
            {name: check[name] for name in ("name", "examined", "passed")} for check in erasure.checks
        ],
        "survives": _survivors(plan, backup_replaced),
    }


def _survivors(plan: Plan, backup_replaced: bool) -> list[str]:
    backups = "Backups of the keyring made before the erasure, with which a copy of the database can be read."
    if backup_replaced:
        backups += " The one that `memdocket backup` keeps is not among them: it has been replaced."
    found = [
        "Exports, receipts and answers that were handed out before the erasure.",
        backups,
        "Keyed hashes of words, in copies of the database made by other means than `memdocket backup`.",
        "Ledger entries and emptied records: ids, times, statuses, sizes and the names of sources and users.",
        "For up to a day, keyed hashes of claims that were refused.",
    ]
    if plan.kind == ErasureKind.SUBJECT:
        found.append("Any records in other scopes, and any possible matches that the admin did not tick.")
    if plan.spared:
        found.append(f"Records in which the name is only a part of another subject's: {len(plan.spared)}.")
    rows = 0 if plan.kind == ErasureKind.SCOPE else sum(length == ROW_LENGTH for _, length in plan.markers)
    if rows:
        found.append(f"Keyed hashes of imported rows, to turn them away if they are imported again: {rows}.")
    if len(plan.markers) > rows:
        found.append(
            "A keyed hash of the name or scope, to turn away later writes and to find this certificate."
        )
    if not sql.is_sqlite():
        found.append(
            "Ciphertext whose keys are destroyed, and keyed hashes of words, in PostgreSQL's table files "
            "until their space is used again, and in its write-ahead log and replicas."
        )
    if not sql.is_sqlite(KEYRING):
        found.append(
            "The destroyed keys, wrapped by the master secret, in the write-ahead log of the keyring's "
            "PostgreSQL server until that is recycled, in its archives, in a replica until it has replayed "
            "the erasure and recycled its own log, and in freed disk blocks. The table files that held them "
            "have been written anew without them."
        )
    return found


def keep_certificate(erasure: Erasure, tenant: Tenant) -> None:
    """Copy it and its checkpoint to the keyring, out of a restore's reach."""
    note = erasures.certificate_of(erasure)["inclusion"]["checkpoint"]
    with keyring.reachable():
        record = ErasureRecord.objects.filter(tenant_uid=tenant.uid, uid=erasure.uid, certificate="")
        if record.exists():
            checkpoint.keep(tenant, note)
            with transactions.writing(KEYRING):
                record.update(certificate=erasure.certificate)
