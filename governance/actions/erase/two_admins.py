"""With `second_admin`: one request for one erasure, and whether an admin's word is the first or the last."""

from enum import StrEnum

from governance.models import Erasure, ErasureStatus
from governance.queries import admins, erasure_previews, erasures, unseal
from governance.queries.actors import Actor
from governance.queries.closure import Closure, Target
from governance.rules import names


class Turn(StrEnum):
    """What an admin's confirmation would do."""

    ERASES = "erases"
    SIGNS = "signs"  # as the first of two
    HAS_SIGNED = "has_signed"  # nothing: it is another admin's turn


def required(actor: Actor) -> bool:
    return actor.refreshed().policy.settings.second_admin


def turn(found: Closure, request: Erasure | None, *, actor: Actor) -> Turn:
    if not required(actor):
        return Turn.ERASES
    if request is None or not request.decided_by or not _approved_the_same(request, found):
        return Turn.SIGNS
    return Turn.HAS_SIGNED if admins.counts_as(request.decided_by, actor=actor) else Turn.ERASES


def _approved_the_same(request: Erasure, found: Closure) -> bool:
    """An admin who saw a preview agreed to its records. One who saw none agreed to the target."""
    agreed, target = Target.of(request.content), found.target
    if not request.previewed:
        return _essence(agreed) == _essence(target)
    same_names = set(map(names.key, agreed.aliases)) == set(map(names.key, target.aliases))
    return same_names and request.previewed == erasure_previews.fingerprint(found)


def _essence(target: Target) -> dict[str, object]:
    return target.model_dump(exclude={"reason"}) | {
        "subject": target.subject and names.key(target.subject),
        "aliases": set(map(names.key, target.aliases)),
        "include": set(target.include),
    }


def open_request_for(found: Closure, *, actor: Actor) -> Erasure | None:
    """The request that a newly started erasure joins, so that two admins do not wait for each other."""
    if not required(actor):
        return None
    waiting = Erasure.objects.filter(tenant=actor.tenant, status=ErasureStatus.REQUESTED)
    target, fingerprint = _essence(found.target), erasure_previews.fingerprint(found)
    for each in unseal.rows(waiting.filter(kind=found.target.kind).order_by("-decided_by", "id")):
        theirs = _essence(Target.of(each.content))
        same_record = all(theirs[name] == target[name] for name in ("memory", "document", "subject_id"))
        same_thing = same_record and (theirs["subject"], theirs["scope"]) == (
            target["subject"],
            target["scope"],
        )
        if same_thing or each.previewed == fingerprint or (found.person and each.id in found.erased):
            return erasures.find(each.uid, actor=actor)
    return None
