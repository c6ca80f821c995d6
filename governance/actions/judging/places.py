"""The signs of a place's active memories, with the vectors made that they lack."""

from governance.actions.judging import embedding
from governance.judges.base import ModelJudge
from governance.queries import changes, sign_cache
from governance.queries.changes import Place
from governance.queries.signs import NO_SIGNS, Signs
from governance.storage import vectors


def signs(judge: ModelJudge, tenant_id: int, place: Place, deadline: float | None) -> Signs:
    label = vectors.label(judge)
    scope = sign_cache.of(sign_cache.Key(tenant_id, label, place.scope), changes.position(tenant_id))
    found = scope.signs.get(place.audience, NO_SIGNS)
    if place.audience not in scope.lacking:
        return found
    stored = vectors.of(label, scope.lacking[place.audience].tolist())
    made = embedding.fill_in(judge, sorted(record for record in stored if not stored[record]), deadline)
    return found + Signs.of({record: packed for record, packed in (stored | made).items() if packed})
