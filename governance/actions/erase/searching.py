"""Finding what goes before the lock is taken, and telling under the lock whether that still holds."""

from dataclasses import dataclass

from django.db.models import Q

from governance.actions.change import Change
from governance.actions.erase import applying, planning
from governance.models import SEALED_MODELS, Erasure, Event, EventType, LedgerHead, Memory
from governance.models.base import ROW_BITS, row_range
from governance.queries import closure, erasure_previews
from governance.queries.actors import Actor
from governance.queries.closure import Closure, Target
from governance.storage.ledger import event_id
from governance.storage.plans import Step

_CHANGE_REQUESTS = (EventType.ERASURE_APPROVED, EventType.ERASURE_DECLINED, EventType.ERASURE_APPLIED)


@dataclass
class Search:
    closure: Closure
    fingerprint: str
    head: LedgerHead  # as it stood when the search began
    steps: list[Step] | None = None  # made ahead if there are many

    @property
    def is_large(self) -> bool:
        return len(self.closure.erased) + len(self.closure.resealed) > applying.BATCH

    def still_holds(self, change: Change) -> bool:
        """A small search is simply made again. A large one stands if its scopes have been left alone."""
        if change.head.size == self.head.size:
            return True
        if not self.is_large or self.head.erasing:
            return False
        tenant, scopes = change.tenant.id, planning.scopes(self.closure)
        rows = (tenant << ROW_BITS) + self.head.rows + 1, row_range(tenant)[1]
        for model in SEALED_MODELS.values():
            if model._default_manager.filter(id__range=rows, scope__in=scopes).exists():
                return False
        cited = Memory.objects.filter(id__range=rows).exclude(document=None).values_list("document")
        if any(document in self.closure.documents for (document,) in cited):
            return False
        later = event_id(tenant, self.head.size + 1), event_id(tenant, change.head.size)
        events = Event.objects.filter(id__range=later)
        return not events.filter(Q(memory__scope__in=scopes) | Q(type__in=_CHANGE_REQUESTS)).exists()


def search(target: Target, actor: Actor, request: Erasure | None) -> Search:
    head = LedgerHead.objects.get(tenant=actor.tenant)
    found = closure.gather(target, actor, request)
    erasure_previews.require_choice(found, actor, request)
    made = Search(found, erasure_previews.fingerprint(found), head)
    if made.is_large:
        made.steps = planning.steps(found)
    return made
