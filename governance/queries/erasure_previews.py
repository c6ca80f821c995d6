"""What an admin is shown before an erasure, and what ties their confirmation to it."""

from datetime import timedelta
from typing import cast

from django.db.models import QuerySet

from governance import clock
from governance.errors import Conflict
from governance.models import UNSCOPED, Erasure, ErasureStatus, Marker, SealedRow
from governance.proofs.sealing import sha256
from governance.queries import closure, markers
from governance.queries.actors import Actor
from governance.queries.closure import Closure, Target
from governance.rules import names

EARLIER_KEYS = "earlier_keys"
_RECENT = timedelta(days=30)


def preview(target: Target, *, actor: Actor, request: Erasure | None = None) -> Closure:
    found = closure.preview(target, actor=actor, request=request)
    require_choice(found, actor, request)
    return found


def fingerprint(found: Closure) -> str:
    """Of the records that go or are redacted. It is made of ids, and so says nothing about anyone.

    Open requests for the same erasure come and go without changing what is lost.
    """
    fates = sorted(
        f"{row.label} {row.key_id} {row.id in found.erased}" for row in found.touched if not _is_open(row)
    )
    return sha256("\n".join([found.target.kind, *fates]).encode()).hex()[:32]


def _is_open(row: SealedRow) -> bool:
    return isinstance(row, Erasure) and row.status == ErasureStatus.REQUESTED


def earlier_keys(erasure: Erasure) -> list[int]:
    """Those of a request that was amended, and so sealed more than once."""
    return cast(list[int], erasure.content.target.get(EARLIER_KEYS, []))


def keys_of_requests(found: Closure, request: Erasure | None) -> list[int]:
    """The keys that go beside those of the closure's rows."""
    keys = [key for row in found.touched if isinstance(row, Erasure) for key in earlier_keys(row)]
    if request and request.key_id is not None:
        keys += [*earlier_keys(request), request.key_id]
    return keys


def counts(found: Closure, request: Erasure | None = None) -> dict[str, int]:
    """As the certificate will give them."""
    own = found.counts
    return own | {"keys_destroyed": own["keys_destroyed"] + len(keys_of_requests(found, request))}


def other_scopes(found: Closure, actor: Actor) -> list[str]:
    """An erasure covers one scope, so an admin must be told where else the name stands."""
    return found.person.other_scopes() if found.person and not actor.scope else []


def erased_lately(found: Closure, actor: Actor, request: Erasure | None = None) -> QuerySet[Erasure]:
    """Erasures of the same name in the last 30 days, or since the request was filed. Newest first."""
    if found.person is None:
        return Erasure.objects.none()
    given = filter(None, [found.person.names[0], found.target.subject])
    digests = markers.digests(actor.tenant, {form for name in given for form in names.forms(name)})
    marked = Marker.objects.filter(tenant=actor.tenant, digest__in=digests)
    since = min(clock.now() - _RECENT, request.requested_at if request else clock.now())
    rows = Erasure.objects.filter(id__in=marked.values("erasure"), decided_at__gte=since)
    return rows.defer("plan").order_by("-id")


def require_choice(found: Closure, actor: Actor, request: Erasure | None) -> None:
    """A name that fits one person only because another was just erased is as ambiguous as before."""
    if found.person is None or found.target.scope is not None or found.target.subject_id:
        return
    if earlier := erased_lately(found, actor, request).exclude(scope=found.scope).first():
        scope = "" if found.scope == UNSCOPED else found.person.scope_name
        raise Conflict(
            f"This name was just erased in another scope (erasure {earlier.uid}), so what is left may be a "
            "namesake's. Give its `scope` to erase that too.",
            code="ambiguous_subject",
            candidates=[{"subject_id": None, "name": found.person.names[0], "scope": scope}],
            just_erased=earlier.uid,
        )


def carried_out(previewed: str, actor: Actor) -> str | None:
    """The id of the erasure that has already taken what this preview showed."""
    done = Erasure.objects.filter(tenant=actor.tenant, previewed=previewed, plan__isnull=False)
    return done.values_list("uid", flat=True).first()
