"""What the passes over one tenant share."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any, NoReturn, TypeVar

from django.db.models import Model

from governance.errors import Damaged
from governance.models import Erasure, ErasureRecord, LedgerHead, Tenant
from governance.models.base import row_range
from governance.queries.closure.gathering import UNDER_WAY
from governance.storage import keyring, sql
from governance.storage.plans import Plan

Progress = Callable[[str, int, int], object]  # the stage, how much more of it is done, and its total
ModelT = TypeVar("ModelT", bound=Model)
_CHUNK = 500


@dataclass
class Summary:
    tenant: str
    events: int = 0
    checkpoints: int = 0
    records: int = 0
    receipts: int = 0
    certificates: int = 0
    lost: set[str] = field(default_factory=set)  # records without a key, of kinds that no erasure can name


@dataclass
class Audit:
    tenant: Tenant
    head: LedgerHead
    deep: bool
    progress: Progress
    summary: Summary
    # What the events add up to
    counts: defaultdict[str, Counter[str]] = field(default_factory=lambda: defaultdict(Counter))  # by source
    statuses: Counter[str] = field(default_factory=Counter)
    redacted: dict[str, dict[str, Any]] = field(default_factory=dict)  # by document
    markers: int = 0
    restarted_as: str | None = None

    def fail(self, what: str, cause: str) -> NoReturn:
        raise Damaged(f"Tenant {self.tenant.name}, {what}: {cause}.", code="verification_failed")

    def chunks(self, model: type[ModelT], stage: str) -> Iterator[list[ModelT]]:
        """All of the tenant's rows, oldest first."""
        last, end = row_range(self.tenant.id)
        total = model._default_manager.filter(pk__range=(last, end)).count()
        while rows := sql.select(model, f"id > %s AND id <= %s ORDER BY id LIMIT {_CHUNK}", [last, end]):
            yield rows
            last = rows[-1].pk
            self.progress(stage, len(rows), total)

    def erasures_under_way(self) -> list[Plan]:
        """The keyring is outside the snapshot, and an erasure changes the two one after the other."""
        erasures = Erasure.objects.filter(tenant=self.tenant)
        unsettled = erasures.filter(status__in=UNDER_WAY)
        applied = set(erasures.filter(plan__isnull=False).values_list("uid", flat=True))
        with keyring.reachable():
            records = ErasureRecord.objects.filter(tenant_uid=self.tenant.uid)
            later = [uid for uid in records.values_list("uid", flat=True) if uid not in applied]
            plans = [*records.filter(uid__in=later).values_list("plan", flat=True)]
        return [Plan.model_validate(plan) for plan in [*plans, *unsettled.values_list("plan", flat=True)]]
