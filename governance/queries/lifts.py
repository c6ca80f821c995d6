"""Which erasures still turn writes away, and which were lifted."""

from collections import defaultdict
from collections.abc import Collection

from django.db.models import Q, QuerySet

from governance.models import Erasure, Lift, Marker, Note, Tenant
from governance.queries import markers, paging, unseal
from governance.rules import names
from governance.storage import tenants


def liftable(tenant: Tenant) -> QuerySet[Marker]:
    """Markers of names and scopes. Those of imported rows stay, so that nothing erased returns."""
    whole_scope = markers.digests(tenant, [markers.WHOLE_SCOPE])
    return Marker.objects.filter(~Q(length=markers.ROW_LENGTH) | Q(digest__in=whole_scope), tenant=tenant)


def _entries(found: QuerySet[Marker]) -> dict[int, set[str]]:
    by_erasure = defaultdict(set)
    for erasure_id, scope, digest in found.values_list("erasure", "scope", "digest"):
        by_erasure[erasure_id].add(Lift.entry(scope, digest))
    return by_erasure


def blocked_by(erasure: Erasure) -> set[str]:
    return _entries(liftable(erasure.tenant).filter(erasure=erasure)).get(erasure.id, set())


def overlapping(tenant: Tenant, entries: Collection[str]) -> dict[Erasure, set[str]]:
    """The erasures that have one of these markers, each with all of its own."""
    digests = {Lift.digest_in(entry) for entry in entries}
    near = _entries(liftable(tenant).filter(digest__in=digests))
    ids = [erasure_id for erasure_id, own in near.items() if not own.isdisjoint(entries)]
    whole = _entries(liftable(tenant).filter(erasure__in=ids))
    return {each: whole[each.id] for each in Erasure.objects.filter(id__in=ids).defer("plan").order_by("id")}


def of(erasures: Collection[Erasure]) -> dict[int, Lift]:
    """By the erasure's id."""
    found = list(paging.where(Lift.objects.all(), "erasure", [each.id for each in erasures]))
    unseal.rows(unseal.attach(found, "note", Note))
    return {lift.erasure_id: lift for lift in found}


def erasures_of(name: str, tenant: Tenant) -> list[int]:
    """The ids of the lifted erasures that turned this name away, or the scope of this name."""
    [whole_scope] = markers.digests(tenant, [markers.WHOLE_SCOPE])
    as_scope = Lift.entry(tenants.scope_digest(tenant, name), whole_scope)
    as_name = markers.digests(tenant, names.forms(name))
    return [
        erasure_id
        for erasure_id, entries in Lift.objects.filter(tenant=tenant).values_list("erasure", "markers")
        if as_scope in entries or any(Lift.digest_in(entry) in as_name for entry in entries)
    ]
