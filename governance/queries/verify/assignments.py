"""Each review is assigned as the ledger says. Comments are reasons, which the first pass checks."""

from governance.models import Event, EventType, Review
from governance.queries import paging
from governance.queries.verify.audit import Audit


def check(audit: Audit) -> None:
    expected: dict[str, str] = {}
    kinds = (EventType.REVIEW_ASSIGNED, EventType.ASSIGNMENTS_ENDED)
    for chunk in paging.chunks(Event.objects.filter(tenant=audit.tenant, type__in=kinds)):
        for event in chunk:
            user = event.data.get("user", "")
            if event.type == EventType.REVIEW_ASSIGNED:
                expected[event.entry["review"]] = user
            else:
                expected = {uid: each for uid, each in expected.items() if each != user}
    assigned = Review.objects.filter(tenant=audit.tenant).exclude(assignee="")
    stored = dict(assigned.values_list("uid", "assignee"))
    for uid in sorted({*expected, *stored}):
        found, said = stored.get(uid) or "nobody", expected.get(uid) or "nobody"
        if stored.get(uid, "") != expected.get(uid, ""):
            audit.fail(f"review {uid}", f"it is assigned to {found}, but the ledger says {said}")
