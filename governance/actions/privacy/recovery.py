"""After a restore or a crash, holds stand, and what was released or lifted stays so."""

from datetime import datetime

from governance.actions.change import Change, changing
from governance.actions.privacy import legal_holds, lifts
from governance.models import Erasure, ErasureStatus, EventType, KeptDecision, LegalHold, Lift, Note, Tenant
from governance.queries import actors
from governance.storage import kept_decisions, keyring


def replay() -> None:
    """Carry out, in their order, the decisions that the keyring knows and the database does not.

    Call it after erasures are replayed: a lift needs its erasure.
    """
    with keyring.reachable():
        kept = list(KeptDecision.objects.order_by("id"))
    holds = LegalHold.objects.values_list("tenant__uid", "uid")
    done: dict[str, set[tuple[str, str]]] = {
        EventType.HOLD_PLACED: set(holds),
        EventType.HOLD_RELEASED: set(holds.exclude(released_at=None)),
        EventType.ERASURE_LIFTED: set(Lift.objects.values_list("tenant__uid", "erasure__uid")),
    }
    for each in kept:
        if (each.tenant_uid, each.uid) not in done[each.type] and (
            tenant := Tenant.objects.filter(uid=each.tenant_uid).first()
        ):
            with changing(actor=actors.system(tenant)) as change:
                _again(change, each)


def _again(change: Change, kept: KeptDecision) -> None:
    """Reads again under the lock: a running server may have committed it since."""
    details = kept.details
    by, at = details["by"], datetime.fromisoformat(details["at"])
    hold = LegalHold.objects.filter(tenant=change.tenant, uid=kept.uid).first()
    if kept.type == EventType.HOLD_PLACED and hold is None:
        hold = LegalHold(tenant=change.tenant, placed_by=by, placed_at=at, **details["columns"])
        hold.note = _note(change, details["note"])
        legal_holds.add(change, kept_decisions.unpacked(hold, details["hold"]), replayed=True)
    elif kept.type == EventType.HOLD_RELEASED and hold and not hold.released_at:
        legal_holds.end(change, hold, by, at, _note(change, details["note"]), replayed=True)
    elif kept.type == EventType.ERASURE_LIFTED:
        standing = Erasure.objects.filter(tenant=change.tenant, status=ErasureStatus.CERTIFIED, lift=None)
        if erasure := standing.filter(uid=kept.uid).first():
            new = Lift(erasure=erasure, lifted_by=by, lifted_at=at, note=_note(change, details["note"]))
            lifts.add(change, lifts.without_markers(new), replayed=True)


def _note(change: Change, kept: kept_decisions.Packed | None) -> Note | None:
    """None if an erasure has taken the reason since."""
    if kept is None:
        return None
    note = kept_decisions.unpacked(Note(tenant=change.tenant, general=True), kept)
    if note.is_erased:
        return None
    shared = Note.objects.filter(tenant=change.tenant, key_id=note.key_id).first()  # by several lifts
    return shared or change.add(note)
