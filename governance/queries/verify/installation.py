"""The order of the passes, and the checkpoints that they start from."""

import base64
from collections.abc import Iterator, Sequence

from governance.errors import Damaged, Invalid
from governance.models import Event, EventType, KeptCheckpoint, LedgerHead, Tenant
from governance.proofs import notes
from governance.queries import ledger
from governance.queries.verify import assignments, counts, grants, learning, log, privacy, rows
from governance.queries.verify.audit import Audit, Progress, Summary
from governance.storage import keyring, transactions


def _quietly(stage: str, done: int, total: int) -> None:
    pass


def verify(
    checkpoints: Sequence[str] = (),
    *,
    tenant: Tenant | None = None,
    deep: bool = False,
    progress: Progress = _quietly,
) -> Iterator[Summary]:
    """For the operator: one tenant, or all. Raises `Damaged` at the first bad event or row."""
    with keyring.reachable():
        owners = dict(KeptCheckpoint.objects.values_list("origin", "tenant_uid"))
    tenants = [tenant] if tenant else list(Tenant.objects.order_by("id"))
    given: dict[str, list[notes.Checkpoint]] = {each.uid: [] for each in tenants}
    owners |= dict(LedgerHead.objects.values_list("origin", "tenant__uid"))
    for note in checkpoints:
        signed = _opened(note)
        if owners.get(signed.origin) not in given:
            raise Damaged(f"The checkpoint is of the log {signed.origin}, which is not among those checked.")
        given[owners[signed.origin]].append(signed)
    lost = [origin for origin, uid in owners.items() if uid not in given]
    # A backup from before a tenant was made rightly lacks it, and a restore says so in the log.
    if (
        lost
        and not tenant
        and not Event.objects.filter(tenant__in=tenants, type=EventType.LOG_RESTARTED).exists()
    ):
        raise Damaged(f"The log {lost[0]} has a signed checkpoint, but its tenant is gone.")
    for each in tenants:
        yield verify_tenant(each, given[each.uid], deep=deep, progress=progress)


def _opened(note: str) -> notes.Checkpoint:
    keys = [base64.b64decode(each["public_key"]) for each in ledger.public_keys()]
    try:
        return notes.Checkpoint.parse(notes.open_note(note, *keys))
    except notes.BadNote as error:
        raise Invalid(f"The checkpoint is not one that this installation signed. {error}") from None


def verify_tenant(
    tenant: Tenant,
    given: Sequence[notes.Checkpoint] = (),
    *,
    deep: bool = False,
    progress: Progress = _quietly,
) -> Summary:
    with keyring.reachable():  # read first: the log can only have grown since
        stored = KeptCheckpoint.objects.filter(tenant_uid=tenant.uid).order_by("id")
        kept = [_opened(note) for note in stored.values_list("note", flat=True)]
    with transactions.snapshot():
        head = LedgerHead.objects.get(tenant=tenant)
        audit = Audit(tenant, head, deep, progress, Summary(tenant.name))
        granted = log.check(audit, [*given, *(each for each in kept if each.origin == head.origin)])
        just_restarted = audit.restarted_as == head.origin and all(
            each.origin != head.origin for each in kept
        )
        if kept and kept[-1].origin != head.origin and not just_restarted:
            audit.fail("the log", f"it is not {kept[-1].origin}, the one last signed. {log.AFTER_A_RESTORE}")
        rows.check(audit)
        privacy.check(audit)
        learning.check(audit)
        assignments.check(audit)
        counts.check(audit)
        grants.check(audit, granted)
    return audit.summary
