"""Lifting an erasure's markers, when the person agrees to be remembered again. Nothing erased returns."""

from dataclasses import dataclass

from governance.actions.change import Change, changing
from governance.actions.privacy.legal_holds import decision
from governance.errors import Conflict, Invalid
from governance.models import ErasureStatus, EventType, Lift
from governance.queries import erasures, lifts
from governance.queries.actors import ADMINS, Actor
from governance.storage import kept_decisions, key_backup


@dataclass(frozen=True)
class Lifted:
    lift: Lift
    also_lifted: list[str]  # other erasures of the same names, in the same scope
    still_refused_by: list[str]  # erasures that share a name, and have others too


def lift(uid: str, reason: str, *, actor: Actor) -> Lifted:
    with changing(actor=actor) as change:
        erasure = erasures.find(uid, actor=actor)
        actor.require(ADMINS, "lift an erasure")
        if not reason.strip():
            raise Invalid("reason: must say how the person agreed")
        if lifts.of([erasure]):
            raise Conflict("The erasure is already lifted.", code="already_lifted")
        if erasure.status != ErasureStatus.CERTIFIED:
            raise Conflict(
                f"The erasure is {erasure.status}. Only a certified one can be lifted.", code="wrong_status"
            )
        if not (entries := lifts.blocked_by(erasure)):
            raise Conflict("This erasure turns no name or scope away.", code="nothing_to_lift")
        sharing = lifts.overlapping(actor.tenant, entries)
        made = {
            each.uid: without_markers(Lift(erasure=each, lifted_by=actor.name, lifted_at=change.now))
            for each, own in sharing.items()
            if own <= entries and each.status == ErasureStatus.CERTIFIED
        }
        note = change.note(reason)  # now that the markers are gone, it may name the person
        for each in made.values():
            each.note = note
            add(change, each)
        change.flush()
        for lifted in made:
            kept_decisions.keep(change.tenant, EventType.ERASURE_LIFTED, lifted, decision(change, note))
    key_backup.try_to_catch_up()
    return Lifted(made.pop(uid), list(made), [each.uid for each in sharing if each.uid not in (uid, *made)])


def without_markers(new: Lift) -> Lift:
    """Move the erasure's markers into the lift, where no write is checked against them."""
    found = lifts.liftable(new.erasure.tenant).filter(erasure=new.erasure)
    new.markers = sorted(Lift.entry(each.scope, each.digest) for each in found)
    found.delete()
    return new


def add(change: Change, new: Lift, *, replayed: bool = False) -> None:
    change.add(new)
    change.record(
        EventType.ERASURE_LIFTED,
        note=new.note,
        erasure=new.erasure.uid,
        markers=len(new.markers),
        replayed=replayed or None,
    )
