"""Erasing what an erasure itself has kept: its reasons, and the name in a declined request."""

import os
from datetime import timedelta

from governance import clock
from governance.actions.change import changing
from governance.actions.erase import applying, finishing, planning
from governance.errors import Conflict
from governance.models import Erasure, ErasureKind, ErasureStatus, Event, EventType, Note, SealedRow
from governance.queries import erasures, legal_holds
from governance.queries.actors import ADMINS, Actor
from governance.queries.closure import Closure, Target, mentions
from governance.rules.names import Matcher

DECLINED_KEPT = timedelta(days=90)


class _Paperwork(Target):
    @property
    def kind(self) -> ErasureKind:
        return ErasureKind.REQUEST


def erase_paperwork(uid: str, *, actor: Actor) -> Erasure:
    """It is an erasure of its own, so a restore repeats it and it has a certificate. Returns that one."""
    erasure = erasures.find(uid, actor=actor)
    actor.require(ADMINS, "erase an erasure's reasons")
    if erasure.status == ErasureStatus.REQUESTED:
        raise Conflict("The request is still open. Approve or decline it first.", code="wrong_status")
    approvals = Event.objects.filter(tenant=actor.tenant, type=EventType.ERASURE_APPROVED).exclude(note=None)
    notes = {erasure.note_id, *(each.note_id for each in approvals if each.data["erasure"] == uid)}
    declined = {erasure.id} if erasure.status == ErasureStatus.DECLINED else set()
    if done := _erase(declined, set(filter(None, notes)), actor):
        return done
    raise Conflict("It holds no name and no reason any more.", code="already_erased")


def expire_declined(*, actor: Actor) -> None:
    """The name goes. Why it was declined stays, unless that names them too."""
    declined = Erasure.objects.filter(tenant=actor.tenant, status=ErasureStatus.DECLINED)
    due = declined.filter(decided_at__lte=clock.now() - DECLINED_KEPT).exclude(sealed=None)
    requests = mentions.opened(Erasure, list(due.values_list("id", flat=True)))
    naming = {
        each.id: note
        for each in requests
        for note in mentions.opened(Note, [each.note_id] if each.note_id else [])
        if mentions.names_in(note, Matcher(filter(None, [each.content.subject, *each.content.aliases])))
    }
    # A hold on either keeps both, and must not stop the rest of the batch.
    held = legal_holds.held([*requests, *naming.values()], actor=actor)
    kept = {request for request, note in naming.items() if note.uid in held}
    free = [each.id for each in requests if each.uid not in held and each.id not in kept]
    if batch := set(free[: applying.BATCH // 2]):
        _erase(batch, {naming[each].id for each in batch & naming.keys()}, actor)


def _erase(requests: set[int], notes: set[int], actor: Actor) -> Erasure | None:
    with changing(actor=actor) as change:
        found = Closure(_Paperwork.model_construct())
        rows: list[SealedRow] = [*mentions.opened(Erasure, requests), *mentions.opened(Note, notes)]
        found.erase(*rows)
        if not rows:
            return None
        erasure = Erasure(tenant=actor.tenant, requested_by=actor.name, requested_at=change.now)
        applying.apply(change, erasure, planning.plan(change, erasure, found, os.urandom(32)))
    return finishing.finish(erasure.uid, actor)
