"""When erasure requests fall due."""

from collections.abc import Collection
from datetime import datetime, timedelta

from django.db.models import QuerySet

from governance import clock
from governance.models import Erasure, ErasureStatus, Note
from governance.queries import erasures, paging, unseal
from governance.queries.actors import OVERSEERS, Actor
from governance.queries.paging import Page
from governance.storage import tenants

OPEN = (ErasureStatus.REQUESTED, *erasures.UNFINISHED)
NOTICE = timedelta(days=7)


def _allowed(actor: Actor) -> timedelta:
    return timedelta(days=actor.policy.settings.erasure_deadline_days)


def due_at(erasure: Erasure, *, actor: Actor) -> datetime:
    """By today's setting, so that a corrected deadline holds for the requests that wait."""
    return erasure.requested_at + _allowed(actor)


def is_overdue(erasure: Erasure, *, actor: Actor) -> bool:
    return erasure.status in OPEN and due_at(erasure, actor=actor) <= clock.now()


def _open(actor: Actor) -> QuerySet[Erasure]:
    actor.require(OVERSEERS, "read erasures")
    return Erasure.objects.filter(tenant=actor.tenant, status__in=OPEN).defer("plan")


def due_by(moment: datetime, *, actor: Actor) -> QuerySet[Erasure]:
    return _open(actor).filter(requested_at__lte=moment - _allowed(actor))


def overdue(*, actor: Actor) -> int:
    return due_by(clock.now(), actor=actor).count()


def waiting(
    statuses: Collection[str] = (),
    *,
    actor: Actor,
    overdue: bool = False,
    scope: str | None = None,
    limit: int = paging.DEFAULT_LIMIT,
    cursor: str | None = None,
) -> Page[Erasure]:
    """In the order of their arrival, which is that of their due dates: the overdue first."""
    rows = due_by(clock.now(), actor=actor) if overdue else _open(actor)
    rows = rows.filter(scope=tenants.scope_digest(actor.tenant, scope)) if scope else rows
    page = paging.by_id(rows.filter(status__in=statuses or OPEN).select_related("lift"), limit, cursor)
    unseal.rows([*page.items, *unseal.attach(page.items, "note", Note)])
    return page
