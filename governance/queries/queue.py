"""The reviewers' queue."""

from django.db.models import Sum

from governance.models import TrustLedger
from governance.queries.actors import STAFF, Actor


def open_count(*, actor: Actor) -> int:
    actor.require(STAFF, "see the queue")
    return TrustLedger.objects.filter(tenant=actor.tenant).aggregate(n=Sum("open_reviews"))["n"] or 0
