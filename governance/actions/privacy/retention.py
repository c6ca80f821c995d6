"""Erasing memories that have been inactive for `retention_days`, by the same steps as any erasure."""

import os
from datetime import datetime, timedelta
from itertools import islice

from governance import clock
from governance.actions.change import changing
from governance.actions.erase import applying, finishing, planning
from governance.models import Erasure, ErasureKind, EventType, Memory
from governance.queries import legal_holds, retention
from governance.queries.actors import Actor
from governance.queries.closure import Closure, Target, following

REQUESTER = "system:retention"
_PER_ERASURE = 400  # with their reasons, about one transaction of an erasure
_ERASURES_AT_A_TIME = 25  # so that a backlog holds up no other chore for long


def seconds_between_runs(days: float) -> float:
    """Each run that finds something issues a certificate, so they are no more frequent than is useful."""
    return min(timedelta(days=days).total_seconds() / 24, 3600)


def enforce(*, actor: Actor) -> int:
    """Returns how many memories were erased."""
    if not (days := actor.refreshed().policy.settings.retention_days):
        return 0
    cutoff = clock.now() - timedelta(days=days)
    batches = islice(retention.batches(cutoff, _PER_ERASURE, actor=actor), _ERASURES_AT_A_TIME)
    return sum(_erase(ids, days, cutoff, actor) for ids in batches)


def _erase(ids: list[int], days: float, cutoff: datetime, actor: Actor) -> int:
    with changing(actor=actor) as change:
        # Asked again under the lock: the setting may have changed, a memory returned, or a hold been placed.
        if actor.refreshed().policy.settings.retention_days != days:
            return 0
        lapsed = retention.lapsed(cutoff, actor=actor).filter(id__in=ids).order_by("id")
        if not (memories := retention.unheld(list(lapsed), actor=actor)):
            return 0
        erasure = Erasure(tenant=actor.tenant, requested_by=REQUESTER, requested_at=change.now)
        plan = planning.plan(change, erasure, _closure(memories, actor), os.urandom(32))
        plan.kind = ErasureKind.RETENTION
        applying.apply(change, erasure, plan)
        change.record(EventType.RETENTION_APPLIED, erasure=erasure.uid, days=days, memories=len(memories))
    finishing.finish(erasure.uid, actor)
    return len(memories)


def _closure(memories: list[Memory], actor: Actor) -> Closure:
    """Their reasons, findings and subjects go too. Documents stay whole, since active memories cite them."""
    found = Closure(Target.model_construct(whole_scope=True))  # the kind of erasure that follows no citation
    found.erase(*memories)
    following.follow(found, actor.tenant)
    found.target = Target(memory=memories[0].uid)
    held = legal_holds.held([row for row in found.touched if not isinstance(row, Memory)], actor=actor)
    found.erased = {row_id: row for row_id, row in found.erased.items() if row.uid not in held}
    return found
