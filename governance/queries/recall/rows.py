"""Opening the records that the index or the vectors gave."""

from collections.abc import Collection

from governance import clock
from governance.models import Memory, Status
from governance.queries import access, unseal
from governance.queries.actors import Actor
from governance.storage import sql


def readable(records: Collection[int], actor: Actor, scope: str | None) -> dict[int, Memory]:
    """The rows have the last word on whether they are active, and on who may see them."""
    now, scopes, audiences = clock.now(), access.scopes(actor, scope), access.audiences(actor)
    rows = [
        row
        for row in sql.by_id(Memory, records)
        if row.status_at(now) == Status.ACTIVE
        and row.tenant_id == actor.tenant.id
        and (scopes is None or row.scope in scopes)
        and (audiences is None or row.audience in audiences)
    ]
    return {each.id: each for each in unseal.memories(rows) if each.content.text}
