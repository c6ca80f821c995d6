"""Signing the log. It happens beside the write path, and never signs a log that has forked."""

from governance import clock
from governance.actions import tenants
from governance.actions.change import changing
from governance.errors import Damaged
from governance.models import KEYRING, Checkpoint, EventType, KeptCheckpoint, LedgerHead, Tenant
from governance.proofs import merkle, notes
from governance.queries.actors import ADMINS, Actor
from governance.storage import keyring, ledger, signing, transactions


def sign_checkpoint(*, actor: Actor) -> str:
    """A signed note for the log as it stands. It changes nothing that the log says, so any role may ask."""
    kept = _kept(actor.tenant)  # read first: the log can only have grown since
    head = LedgerHead.objects.get(tenant=actor.tenant)
    latest = Checkpoint.objects.filter(tenant=actor.tenant).first()
    if latest and kept.get(head.origin) == latest.note and latest.size == head.size:
        return latest.note
    ledger.grow(actor.tenant.id, head.size)
    note = signed_note(head, kept)
    keep(actor.tenant, note)
    return note


def signed_note(head: LedgerHead, kept: dict[str, str] | None = None) -> str:
    subtrees = ledger.subtrees(head.tenant_id)
    if last := (_kept(head.tenant) if kept is None else kept).get(head.origin):
        signed = notes.Checkpoint.parse(last)
        if signed.size > head.size or merkle.root(signed.size, subtrees) != signed.root:
            raise Damaged(
                f"The log no longer extends its signed checkpoint of {signed.size} events. "
                "If the database was put back from a backup, finish with `memdocket restore`.",
                code="log_forked",
            )
    checkpoint = notes.Checkpoint(head.origin, head.size, merkle.root(head.size, subtrees))
    return notes.sign(checkpoint.text, signing.key_name(), signing.current_key())


def keep(tenant: Tenant, note: str) -> None:
    """Store a note whose events are committed, unless a later one is there already."""
    signed = notes.Checkpoint.parse(note)
    with keyring.reachable(), transactions.writing(KEYRING):
        defaults = {"tenant_uid": tenant.uid, "size": signed.size, "note": note}
        KeptCheckpoint.objects.get_or_create(origin=signed.origin, defaults=defaults)
        KeptCheckpoint.objects.filter(origin=signed.origin, size__lte=signed.size).update(**defaults)
    with transactions.writing():
        defaults = {"size": signed.size, "note": note, "signed_at": clock.now()}
        Checkpoint.objects.get_or_create(tenant=tenant, defaults=defaults)
        Checkpoint.objects.filter(tenant=tenant, size__lte=signed.size).update(**defaults)


def _kept(tenant: Tenant) -> dict[str, str]:
    """Notes by origin, the oldest origin first."""
    with keyring.reachable():
        return dict(
            KeptCheckpoint.objects.filter(tenant_uid=tenant.uid).order_by("id").values_list("origin", "note")
        )


def restart_log(*, actor: Actor) -> None:
    """After a restore: go on under a new origin that cites the last checkpoint, so no signed log forks."""
    actor.require(ADMINS, "restart the log")
    kept = _kept(actor.tenant)
    with changing(actor=actor) as change:
        previous, change.head.origin = change.head.origin, tenants.new_origin(actor.tenant)
        Checkpoint.objects.filter(tenant=actor.tenant).delete()
        last = next(reversed(kept.values()), None)
        change.record(
            EventType.LOG_RESTARTED, origin=change.head.origin, restored=previous, last_checkpoint=last
        )
    sign_checkpoint(actor=actor)


def rotate_signing_key(*, actor_name: str) -> str:
    """For the operator: the key signs for every tenant, so each log records the change."""
    with keyring.reachable(), transactions.writing(KEYRING):
        public_key = signing.create_key()
    for tenant in Tenant.objects.order_by("id"):
        with changing(actor=Actor(tenant, actor_name, ADMINS[0])) as change:
            change.record(EventType.SIGNING_KEY_ROTATED, public_key=public_key)
    return public_key
