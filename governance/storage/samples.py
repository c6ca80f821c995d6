"""One memory of each scope, by stepping from scope to scope in the index, however many each has."""

from governance.models import Memory, Posting, StatusGroup
from governance.storage import sql

_MEMORIES = Memory._meta.db_table
_FIRST_AFTER = (
    f"(SELECT record FROM {Posting._meta.db_table} WHERE term = %s AND shelf = {StatusGroup.ACTIVE:d} "
    "AND scope > {} ORDER BY scope LIMIT 1)"
)
_WALK = f"""
    WITH RECURSIVE walk (id, scope) AS (
        SELECT id, scope FROM {_MEMORIES} WHERE id = {_FIRST_AFTER.format("%s")}
        UNION ALL
        SELECT m.id, m.scope FROM walk JOIN {_MEMORIES} m ON m.id = {_FIRST_AFTER.format("walk.scope")}
    )
    SELECT scope, id FROM walk LIMIT %s
"""


def of_scopes(term: int, after: int, count: int) -> dict[int, int]:
    """By digest, for the next scopes that have an active memory under the term."""
    return dict(sql.query(_WALK, [term, after, term, count]))
