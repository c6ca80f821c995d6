"""From a preview to its confirmation: what is confirmed is what was previewed."""

from collections.abc import Collection
from typing import Any

from governance import inputs
from governance.actions.erase import requests
from governance.errors import Conflict
from governance.models import Erasure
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


def confirm(
    previewed: Target,
    fingerprint: str,
    ticked: Collection[str],
    reason: str,
    *,
    actor: Actor,
    request: Erasure | None = None,
) -> requests.ErasureResult:
    """Approve the request that the preview was of, or else erase. A large erasure is left to the worker."""
    actor.require(ADMINS, "confirm an erasure")
    if not (fingerprint and was_previewed(previewed, ticked)):
        raise Conflict("This is not what was previewed. Preview it again.", code="preview_changed")
    target = inputs.parse(Target, previewed.model_dump() | {"reason": reason})
    if request:
        return requests.approve(request.uid, target, actor=actor, previewed=fingerprint, wait=False)
    return requests.erase(target, actor=actor, previewed=fingerprint, wait=False)
