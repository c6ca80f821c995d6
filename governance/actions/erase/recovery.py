"""After a crash or a restore: no erasure stays half done, and none is undone."""

import logging

from governance.actions.change import changing
from governance.actions.erase import applying, finishing
from governance.errors import Problem
from governance.models import Erasure, ErasureRecord, ErasureStatus, Tenant
from governance.models.base import ROW_BITS
from governance.queries import actors
from governance.queries.actors import Actor
from governance.queries.closure.gathering import UNDER_WAY
from governance.storage import key_partitions, keyring
from governance.storage.plans import Plan

logger = logging.getLogger(__name__)


def finish_under_way() -> None:
    """For the worker, often: unless one is under way it reads one index, and not the keyring."""
    if Erasure.objects.filter(status__in=UNDER_WAY).exists():
        finish_interrupted()


def finish_interrupted() -> None:
    """For every start, and the worker. One that cannot be finished now is logged and left for next time."""
    unfinished = {*Erasure.objects.filter(status__in=UNDER_WAY).values_list("tenant", "uid")}
    with keyring.reachable():
        uncopied = list(ErasureRecord.objects.filter(certificate="").values_list("uid", flat=True))
    certified = Erasure.objects.filter(status=ErasureStatus.CERTIFIED, uid__in=uncopied)
    unfinished.update(certified.values_list("tenant", "uid") if uncopied else ())
    for tenant_id, uid in sorted(unfinished):
        try:
            finishing.finish(uid, actors.system(Tenant.objects.get(id=tenant_id)))
        except Problem as problem:
            logger.warning("Erasure %s is not finished: %s", uid, problem.code)


def unrecorded() -> list[str]:
    """The erasures whose keys the database takes for destroyed, but that the keyring has never heard of."""
    done = Erasure.objects.filter(plan__isnull=False).exclude(status=ErasureStatus.APPLIED)
    uids = list(done.order_by("id").values_list("uid", flat=True))  # first: the keyring hears of one earlier
    with keyring.reachable():
        recorded = set(ErasureRecord.objects.values_list("uid", flat=True))
    return [uid for uid in uids if uid not in recorded]


def record_again() -> None:
    """In an older keyring that has to serve from now on, destroy what the later one had."""
    for uid in unrecorded():
        erasure = Erasure.objects.get(uid=uid, plan__isnull=False)
        plan = Plan.of(erasure)
        keys = [*plan.keys, plan.own_key] if erasure.is_erased else plan.keys
        finishing.destroy(erasure, erasure.tenant, keys)
        key_partitions.rewrite(keys)


def replay() -> int:
    """Apply, in their order, the erasures that the keyring knows and the database does not. Returns how many.

    It reads every erasure, so it is for a start or a restore. `finish_interrupted` then certifies them.
    """
    with keyring.reachable():
        recorded = list(ErasureRecord.objects.order_by("id").values_list("id", "tenant_uid", "uid"))
    if not recorded:
        return 0
    # Read second: an erasure is applied here before the keyring records it.
    applied = set(Erasure.objects.filter(plan__isnull=False).values_list("tenant__uid", "uid"))
    count = 0
    for record_id, tenant_uid, uid in recorded:
        if (tenant_uid, uid) not in applied and (tenant := Tenant.objects.filter(uid=tenant_uid).first()):
            count += _apply_again(record_id, actors.system(tenant))
    return count


def _apply_again(record_id: int, actor: Actor) -> bool:
    with keyring.reachable():
        record = ErasureRecord.objects.get(id=record_id)
    applying.go_on(actor)  # the database may be a copy made halfway through an earlier one
    with changing(actor=actor) as change:
        stored = Erasure.objects.filter(tenant=actor.tenant, uid=record.uid).first()
        if stored and stored.plan is not None:
            return False
        erasure = stored or Erasure(tenant=actor.tenant, uid=record.uid)
        erasure.sealed = None
        plan = Plan.model_validate(record.plan)
        # Rows of the restored database are older, and its next ones will take ids that the plan has seen.
        plan.last_row = min(plan.last_row, (actor.tenant.id << ROW_BITS) + change.head.rows)
        applying.apply(change, erasure, plan, replayed=True)
    return True
