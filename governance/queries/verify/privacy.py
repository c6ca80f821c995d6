"""Legal holds, lifts and retention, against the ledger. The events themselves are checked by now."""

from collections import defaultdict
from collections.abc import Iterator
from datetime import timedelta

from governance.models import Erasure, ErasureKind, Event, EventType, HoldKind, LegalHold, Lift, Status
from governance.queries import lifts, paging, retention
from governance.queries.verify import rows
from governance.queries.verify.audit import Audit
from governance.storage import tenants


def check(audit: Audit) -> None:
    standing = _check_holds(audit)
    _check_lifts(audit)
    runs = _check_retention(audit)
    if audit.deep and (standing or runs):
        replayed = {
            each.data["erasure"]
            for each in _events(audit, EventType.ERASURE_APPLIED)
            if each.data.get("replayed")
        }
        erased = Event.objects.filter(tenant=audit.tenant, type=EventType.ERASED).select_related("memory")
        for chunk in paging.chunks(erased):
            # A restore repeats erasures whose keys are gone, whatever holds the older database has.
            first_time = [event for event in chunk if event.data["erasure"] not in replayed]
            _check_not_held(audit, first_time, standing)
            _check_lapsed(audit, [event for event in first_time if event.data["erasure"] in runs], runs)


def _events(audit: Audit, kind: str) -> Iterator[Event]:
    for chunk in paging.chunks(Event.objects.filter(tenant=audit.tenant, type=kind)):
        yield from chunk


def _check_holds(audit: Audit) -> list[tuple[LegalHold, range]]:
    """Gives each hold with the numbers of the events during which it stood."""
    placed = {event.data["hold"]: event for event in _events(audit, EventType.HOLD_PLACED)}
    released = {event.data["hold"]: event.seq for event in _events(audit, EventType.HOLD_RELEASED)}
    holds, standing = list(LegalHold.objects.filter(tenant=audit.tenant).order_by("id")), []
    for hold in holds:
        if hold.uid not in placed:
            audit.fail(hold.label, "no event accounts for it")
        if (hold.released_at is not None) != (hold.uid in released):
            audit.fail(
                hold.label, f"it was {'released' if hold.released_at else 'put back'} without an event"
            )
        event = placed[hold.uid]
        rows.compare(
            audit, hold, {"kind": event.data["target"], "memory_uid": event.data.get("held_memory", "")}
        )
        standing.append((hold, range(event.seq, released.get(hold.uid, audit.head.size + 1))))
    if missing := placed.keys() - {hold.uid for hold in holds}:
        audit.fail(f"legalhold {min(missing)}", "it is missing")
    for hold in holds:
        if not hold.is_erased and rows.opened(audit, [hold]):
            expected = {"commitment": placed[hold.uid].entry.get("commitment")}
            rows.compare(audit, hold, expected)
            rows.compare(audit, hold, {"held_scope": _scope_of(audit, hold)}, "its sealed text")
    return standing


def _scope_of(audit: Audit, hold: LegalHold) -> int | None:
    content = hold.content
    return (
        tenants.scope_digest(audit.tenant, content.scope_name)
        if content.scope_name or content.unscoped
        else None
    )


def _check_lifts(audit: Audit) -> None:
    recorded = {
        each.data["erasure"]: each.data["markers"] for each in _events(audit, EventType.ERASURE_LIFTED)
    }
    lifted = Lift.objects.filter(tenant=audit.tenant)
    stored = {uid: len(entries) for uid, entries in lifted.values_list("erasure__uid", "markers")}
    for uid in sorted({*recorded, *stored}):
        if stored.get(uid) != recorded.get(uid):
            cause = (
                "its lift is not the one that the ledger records"
                if uid in recorded
                else "it was lifted without an event"
            )
            audit.fail(f"erasure {uid}", cause)
    if marker := lifts.liftable(audit.tenant).filter(erasure__in=lifted.values("erasure")).first():
        audit.fail(f"erasure {marker.erasure.uid}", "it is lifted, but still has a marker")


def _check_retention(audit: Audit) -> dict[str, timedelta]:
    """Gives the period of each run of retention, by its erasure."""
    runs = {
        each.data["erasure"]: timedelta(days=each.data["days"])
        for each in _events(audit, EventType.RETENTION_APPLIED)
    }
    stored = Erasure.objects.filter(tenant=audit.tenant, kind=ErasureKind.RETENTION)
    if runs and (odd := runs.keys() - set(stored.values_list("uid", flat=True))):
        audit.fail(f"erasure {min(odd)}", "the ledger says that retention made it, but its row does not")
    return runs


def _check_not_held(audit: Audit, erased: list[Event], standing: list[tuple[LegalHold, range]]) -> None:
    """Erased text cannot be read again, so whom it was about cannot be checked: only its id and scope."""
    for hold, during in standing:
        for event in erased:
            memory = event.memory
            assert memory is not None
            covered = memory.uid == hold.memory_uid or (
                hold.kind == HoldKind.SCOPE and memory.scope == hold.held_scope
            )
            if covered and event.seq in during:
                audit.fail(memory.label, f"it was erased while legal hold {hold.uid} covered it")


def _check_lapsed(audit: Audit, erased: list[Event], runs: dict[str, timedelta]) -> None:
    moves = defaultdict(list)
    earlier = Event.objects.exclude(new_status__in=("", Status.ERASED)).only("memory", "at")
    for move in paging.where(earlier, "memory", [event.memory_id or 0 for event in erased]):
        moves[move.memory_id].append(move.at)
    for event in erased:
        since = max(moves[event.memory_id])
        if event.old_status not in retention.INACTIVE or since > event.at - runs[event.data["erasure"]]:
            audit.fail(f"memory {event.entry['memory']}", "retention erased it before its time")
