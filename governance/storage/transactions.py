"""Write transactions, and clearing what they leave in SQLite's journals."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

from django.db import DEFAULT_DB_ALIAS, connections, transaction

from governance import home
from governance.errors import Unavailable
from governance.models import KEYRING
from governance.storage import sql

_CLEARING_ATTEMPTS = 25
_CLEARING_WAIT_MS = 200


@contextmanager
def writing(alias: str = DEFAULT_DB_ALIAS) -> Iterator[None]:
    """A transaction that is durable when the block ends. Never nested, or that would be untrue."""
    if connections[alias].in_atomic_block:
        raise RuntimeError("A write transaction cannot be nested in another.")
    with transaction.atomic(alias):
        yield


@contextmanager
def snapshot(alias: str = DEFAULT_DB_ALIAS) -> Iterator[None]:
    """Read the database as it stood at one moment, without holding up writers."""
    connections[alias].ensure_connection()
    if sql.is_sqlite(alias):
        sql.query("BEGIN DEFERRED", alias=alias)
    else:
        # It holds no tenant's lock, so it may pause for as long as its reader does.
        patience = "SET LOCAL idle_in_transaction_session_timeout = 0"
        sql.query(f"BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY; {patience}", alias=alias)
    try:
        yield
    finally:
        sql.query("ROLLBACK", alias=alias)


def clear_journals() -> None:
    """Move SQLite's write-ahead logs, which hold old copies of pages, into the files and empty them.

    Not that of the record of reads: it has no text and no key, and its troubles must hold up no erasure.
    """
    for alias in filter(sql.is_sqlite, (DEFAULT_DB_ALIAS, KEYRING)):
        for _ in range(_CLEARING_ATTEMPTS):
            if _clear_journal(alias):
                break
            time.sleep(0.2)
        else:
            raise Unavailable(
                "A long read (a backup, export or verify) keeps the journal in use. "
                "The erasure finishes by itself when that ends.",
                code="journal_busy",
            )


def _clear_journal(alias: str) -> bool:
    """Writers wait while this waits for readers, so it gives up early."""
    [(usual,)] = sql.query("PRAGMA busy_timeout", alias=alias)
    sql.query(f"PRAGMA busy_timeout={_CLEARING_WAIT_MS}", alias=alias)
    try:
        with home.lock(alias):
            [(busy, _, _)] = sql.query("PRAGMA wal_checkpoint(TRUNCATE)", alias=alias)
    finally:
        sql.query(f"PRAGMA busy_timeout={usual}", alias=alias)
    return not busy
