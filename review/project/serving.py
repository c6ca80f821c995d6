"""What `serve` puts between Granian's threads and Django."""

import re
import threading
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

from django.core.wsgi import get_wsgi_application
from django.db import connections
from django.db.backends.base.base import BaseDatabaseWrapper

AT_ONCE = 12  # requests, and so connections to each database
WRITES_AT_ONCE = 8  # so that reads have room while writes wait for a lock
# These store nothing, so they do not queue behind writes.
_READS_BY_POST = re.compile(
    r"/api/v1/(recall|receipts/verify|tokens/narrow|people/lookup|policy/(backtest|trial))"
    r"|/(search/\w+|erasures/people|erasures/certificates/\w+)/"
)


class Application:
    """Gives requests their turns, lends each the connections used last, and sends a reply in one piece.

    Granian's threads take turns, and SQLite drops a connection's page cache whenever another has written.
    With a connection per thread, every write would start cold.
    """

    def __init__(self) -> None:
        self._django = get_wsgi_application()
        self._idle: deque[list[BaseDatabaseWrapper]] = deque()
        self._requests = threading.Semaphore(AT_ONCE)
        self._writes = threading.Semaphore(WRITES_AT_ONCE)

    def __call__(self, environ: dict[str, Any], start_response: Any) -> Iterable[bytes]:
        path = environ["PATH_INFO"]
        with ExitStack() as held:
            if environ["REQUEST_METHOD"] not in ("GET", "HEAD") and not _READS_BY_POST.fullmatch(path):
                held.enter_context(self._writes)
            if path != "/healthz":  # it needs no database, so it needs no turn
                held.enter_context(self._turn())
            response: Any = self._django(environ, start_response)
            held.callback(response.close)
            if getattr(response, "streaming", True):
                return _Stream(response, held.pop_all())
            return [response.content]

    @contextmanager
    def _turn(self) -> Iterator[None]:
        with self._requests:
            try:
                lent = self._idle.pop()
            except IndexError:
                lent = [connections.create_connection(alias) for alias in connections]
                for connection in lent:
                    connection.inc_thread_sharing()
            for connection in lent:
                connections[connection.alias] = connection
            try:
                yield
            finally:
                self._idle.append(lent)
                for connection in lent:
                    del connections[connection.alias]


class _Stream:
    """A reply that reads on, and so keeps its turn and connections until the server closes it."""

    def __init__(self, response: Iterable[bytes], held: ExitStack) -> None:
        self._response, self.close = response, held.close

    def __iter__(self) -> Iterator[bytes]:
        return iter(self._response)
