"""What `serve` puts between Granian's threads and Django."""

import threading
from collections import deque
from collections.abc import Iterable
from typing import Any

from django.core.wsgi import get_wsgi_application
from django.db import DEFAULT_DB_ALIAS, connections
from django.db.backends.base.base import BaseDatabaseWrapper


class Application:
    """Lends each request the connection that was used last, and hands over a whole reply in one piece.

    Granian's threads take turns, and SQLite drops a connection's page cache whenever another has written.
    With a connection per thread, every write would start cold.
    """

    def __init__(self) -> None:
        self._django = get_wsgi_application()
        self._idle: deque[BaseDatabaseWrapper] = deque()
        self._thread = threading.local()

    def __call__(self, environ: dict[str, Any], start_response: Any) -> Iterable[bytes]:
        self._borrow()
        response: Any = self._django(environ, start_response)
        if getattr(response, "streaming", True):
            return response  # type: ignore[no-any-return]  # it reads on, so the thread keeps the connection
        content = response.content
        response.close()
        self._give_back()
        return [content]

    def _borrow(self) -> None:
        if hasattr(self._thread, "connection"):
            return
        try:
            connection = self._idle.pop()
        except IndexError:
            connection = connections.create_connection(DEFAULT_DB_ALIAS)
            connection.inc_thread_sharing()
        self._thread.connection = connections[DEFAULT_DB_ALIAS] = connection

    def _give_back(self) -> None:
        del connections[DEFAULT_DB_ALIAS]
        self._idle.append(vars(self._thread).pop("connection"))
