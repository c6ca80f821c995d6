"""From a preview to its confirmation: what is confirmed is what was previewed."""

from collections.abc import Collection
from typing import Any

from governance import inputs
from governance.actions.erase import requests
from governance.errors import Conflict
from governance.models import Erasure
from governance.queries import erasures
from governance.queries.actors import ADMINS, Actor
from governance.queries.closure import Target


def narrowed(target: Target, candidate: dict[str, Any]) -> Target:
    """To one of the candidates of an ambiguous name."""
    return target.model_copy(update={"subject_id": candidate["subject_id"], "scope": candidate["scope"]})


def with_ticks(previewed: Target, ticked: Collection[str]) -> Target:
    """What to preview next, with these of its possible matches."""
    return inputs.parse(Target, previewed.model_dump() | {"include": sorted(ticked)})


def was_previewed(previewed: Target, ticked: Collection[str]) -> bool:
    return set(ticked) == set(previewed.include)


def only_signs(target: Target, request: Erasure | None, *, actor: Actor) -> bool:
    """Whether this admin's confirmation would erase nothing yet, and wait for a second admin's."""
    if not actor.refreshed().policy.settings.second_admin:
        return False
    if request is None or request.decided_by in ("", actor.name):
        return True
    agreed = erasures.target_of(request)
    return agreed is None or agreed.model_dump(exclude={"reason"}) != target.model_dump(exclude={"reason"})


def confirm(
    previewed: Target, ticked: Collection[str], reason: str, *, actor: Actor, request: Erasure | None = None
) -> requests.ErasureResult:
    """Approve the request that the preview was of, or else erase."""
    actor.require(ADMINS, "confirm an erasure")
    if not was_previewed(previewed, ticked):
        raise Conflict("Other possible matches are ticked than in the preview. Preview it again.")
    target = inputs.parse(Target, previewed.model_dump() | {"reason": reason})
    return (
        requests.approve(request.uid, target, actor=actor) if request else requests.erase(target, actor=actor)
    )
