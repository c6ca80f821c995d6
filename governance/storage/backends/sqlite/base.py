"""SQLite, where every write waits for the home's file lock: ours, and those of Django and its apps.

SQLite's own wait for a writer sleeps and retries; a file lock wakes the next in line at once. And up to
3.51.2, a commit that resets the log while another connection starts a checkpoint can corrupt the database
(sqlite.org/wal.html#walresetbug). A checkpoint is part of a commit, so under the lock the two never meet.
"""

import re
import sqlite3
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from django.db.backends.sqlite3 import base

from governance import home

_WRITES = re.compile(r"\s*(INSERT|UPDATE|DELETE|REPLACE|CREATE|ALTER|DROP|ANALYZE|VACUUM)\b", re.IGNORECASE)


class _Cursor(base.SQLiteCursorWrapper):
    """Takes the lock for a write outside a transaction, which commits once its last row is fetched."""

    alias: str
    _held: ExitStack | None = None

    def execute(self, query: str, params: Any = None) -> Any:
        with self._lock_for(query) as held:
            super().execute(query, params)
            if self.description:
                self._held = held.pop_all()
        return self

    def executemany(self, query: str, param_list: Any) -> Any:
        with self._lock_for(query):
            return super().executemany(query, param_list)

    def close(self) -> None:
        with self._held or ExitStack():
            super().close()

    def _lock_for(self, query: str) -> ExitStack:
        held = self._held.pop_all() if self._held else ExitStack()
        if not self.connection.in_transaction and _WRITES.match(query):
            held.enter_context(home.lock(self.alias))
        return held


class DatabaseWrapper(base.DatabaseWrapper):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self._held = ExitStack()

    def get_new_connection(self, conn_params: dict[str, Any]) -> Any:
        """There are three files, and SQLite does not say which one it cannot open."""
        try:
            return super().get_new_connection(conn_params)
        except sqlite3.DatabaseError as error:
            raise sqlite3.OperationalError(f"{Path(self.settings_dict['NAME']).name}: {error}") from error

    def create_cursor(self, name: str | None = None) -> Any:
        cursor = self.connection.cursor(factory=_Cursor)
        cursor.alias = self.alias
        return cursor

    def _start_transaction_under_autocommit(self) -> None:
        with ExitStack() as held:
            held.enter_context(home.lock(self.alias))
            super()._start_transaction_under_autocommit()  # type: ignore[misc]
            self._held = held.pop_all()

    def _set_autocommit(self, autocommit: bool) -> None:
        """`atomic` ends with this after its commit or rollback, or else with closing the connection."""
        with self._held:
            super()._set_autocommit(autocommit)  # type: ignore[misc]

    def _close(self) -> None:
        with self._held:
            super()._close()  # type: ignore[misc]
