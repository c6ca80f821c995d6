"""Whether a database could take a write. It is found out without one, which would wait for other writers."""

import tempfile
from pathlib import Path

from django.db import OperationalError, connections

from governance.storage import sql, transactions

_PROBE_BYTES = 256 * 1024  # about what one write adds to the log
_PROBE_ROWS = 20_000  # as many bytes


def require(alias: str) -> None:
    if sql.is_sqlite(alias):
        with tempfile.TemporaryFile(dir=Path(connections[alias].settings_dict["NAME"]).parent) as probe:
            probe.write(bytes(_PROBE_BYTES))
        return
    if sql.query("SHOW transaction_read_only", alias=alias) == [("on",)]:  # as hosted ones turn when full
        raise OperationalError("The database is read-only.")
    # These rows spill to a file beside the tables. Unlike a row, a file needs no room in the write-ahead
    # log, for want of which PostgreSQL would stop.
    with transactions.snapshot(alias):
        sql.query("SET LOCAL work_mem = '64kB'", alias=alias)
        sql.query("SELECT count(*) FROM generate_series(1, %s)", [_PROBE_ROWS], alias)
