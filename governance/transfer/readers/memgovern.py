"""memgovern's SQLite database."""

import json
import sqlite3
from contextlib import closing
from pathlib import Path
from typing import Any

from governance.errors import Invalid
from governance.models import Status
from governance.transfer import values
from governance.transfer.rows import BadRow, Draft, Extras, Rows, attempt

MAGIC = b"SQLite format 3\0"
_WRITE_AHEAD = b"\x02\x02"  # header bytes 18 and 19
_STATUSES: dict[str, str] = {"alive": Status.ACTIVE, "tombstoned": Status.DELETED}
_COLUMNS = {"id", "key", "text", "status", "source", "created_at"}
# Of a key's live rows memgovern reads the newest that has not expired, so a text lasts as long as its
# longest-lived row. Held rows follow that one, to meet the holder of their key, and the hidden ones are last.
_ROWS = """
    SELECT *, status = 'alive' AND coalesce(id < newest, 0) AS shadowed FROM (
        SELECT *,
            max(iif(status = 'alive' AND coalesce({end} > :now, 1), id, NULL)) OVER by_key AS newest,
            max(status = 'alive' AND {end} IS NULL) OVER by_text AS endless,
            max(iif(status = 'alive', {end}, NULL)) OVER by_text AS last_end
        FROM memories WINDOW by_key AS (PARTITION BY key), by_text AS (PARTITION BY key, text)
    ) ORDER BY shadowed, status = 'pending', id
"""


def read(database: Path | bytes, extras: Extras) -> Rows:
    if isinstance(database, bytes) and database[18:20] == _WRITE_AHEAD:
        extras.warnings.append(
            "The database uses a write-ahead log. If a -wal file lies beside it, its latest rows are missing "
            "here: stop memgovern and upload it again, or use `memdocket import`."
        )
    try:
        with closing(_open(database)) as connection:
            connection.row_factory = sqlite3.Row
            if not (columns := _columns(connection, "memories")) >= _COLUMNS:
                raise Invalid("The file is a SQLite database, but not one of memgovern's.")
            query = _ROWS.format(end="expires_at" if "expires_at" in columns else "NULL")
            for row in connection.execute(query, {"now": extras.now.timestamp()}):
                yield attempt(row["id"], _draft, dict(row))
            if _columns(connection, "source_stats"):
                counts = "SELECT source, conflicts_won, conflicts_lost FROM source_stats"
                for source, *record in connection.execute(counts):
                    if not all(isinstance(count, int) and 0 <= count < 2**31 for count in record):
                        raise Invalid("source_stats: wins and losses must be whole numbers from 0 up.")
                    extras.records[str(source)] = record[0], record[1]
    except sqlite3.Error as error:
        raise Invalid(f"The SQLite database cannot be read: {error}") from None


def _open(database: Path | bytes) -> sqlite3.Connection:
    if isinstance(database, Path):
        connection = sqlite3.connect(f"{database.resolve().as_uri()}?mode=ro", uri=True)
    else:
        connection = sqlite3.connect(":memory:")
        # A database in memory cannot have a write-ahead log.
        connection.deserialize(database[:18] + b"\x01\x01" + database[20:])
    connection.execute("PRAGMA trusted_schema = OFF")
    connection.execute("PRAGMA temp_store = MEMORY")  # or sorting would put readable text on the disk
    return connection


def _columns(connection: sqlite3.Connection, table: str) -> set[str]:
    """Of a real table: a view could run for ever."""
    columns = (
        "SELECT c.name FROM sqlite_master t, pragma_table_info(t.name) c WHERE t.type = ? AND t.name = ?"
    )
    return {name for (name,) in connection.execute(columns, ["table", table])}


def _draft(row: dict[str, Any]) -> Draft:
    try:
        tags = json.loads(row.get("tags") or "[]")
    except (TypeError, ValueError):
        raise BadRow("tags: must be a JSON list") from None
    created_at = values.moment(row["created_at"], "created_at")
    end = row.get("expires_at")
    if row["id"] == row["newest"]:
        end = None if row["endless"] else row["last_end"]
    fields = {
        "text": row["text"],
        "key": row["key"],
        "tags": tags,
        "category": values.label(row.get("polarity")),
        "importance": values.fraction(row.get("importance"), "importance"),
        "date": created_at and created_at.date(),
    }
    return Draft(
        fields,
        status=values.status(row["status"], _STATUSES),
        source=str(row["source"]),
        created_at=created_at,
        expires_at=values.moment(end, "expires_at"),
        reason=str(row.get("deleted_reason") or ""),
        former_id=str(row["id"]),
        shadowed=bool(row["shadowed"]),
    )
