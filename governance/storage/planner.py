"""Fixed statistics for SQLite's query planner.

Without any, it takes every indexed column to be selective, and would walk all of a tenant's active
memories to find forty by id. Fixed ones also give a small store the plans of a large one.
"""

from django.db import transaction

from governance.storage import sql

_ROWS = 1_000_000
# How many values a column is taken to have. Any other is taken to be nearly unique.
_VALUES = {
    "tenant_id": 1,
    "status": 2,
    "pinned": 1,
    "provenance": 1,
    "shelf": 1,
    "audience": 1,
    "level": 2,
    "scope": 4,
    "code": 4,
    "type": 8,
    "actor": 8,
    "source_id": 8,
    "term": 20_000,
}


@transaction.atomic
def fix_statistics() -> None:
    sql.query("ANALYZE sqlite_master")  # makes the statistics table
    sql.query("DELETE FROM sqlite_stat1")
    for (table,) in sql.query(
        "SELECT name FROM sqlite_master WHERE type = 'table' AND name GLOB 'governance_*'"
    ):
        for (index,) in sql.query("SELECT name FROM pragma_index_list(%s)", [table]):
            matching = [_ROWS]
            for (column,) in sql.query("SELECT name FROM pragma_index_info(%s) ORDER BY seqno", [index]):
                matching.append(max(matching[-1] // _VALUES.get(column, _ROWS), 1))
            name = table if table == "governance_posting" else index  # a table without rowid is its own index
            sql.query(
                "INSERT INTO sqlite_stat1 VALUES (%s, %s, %s)", [table, name, " ".join(map(str, matching))]
            )
    sql.query("ANALYZE sqlite_master")  # loads it
