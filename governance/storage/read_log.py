"""Storing reads, without any tenant's lock: at once, or gathered for a second and written together."""

import logging
import os
import threading
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from django.db import Error as DatabaseError
from django.db import connections

from governance.models.reads import READS, Read, ReadRecord
from governance.storage import dumps, sql, transactions

logger = logging.getLogger(__name__)
GATHERING_SECONDS = 1.0
MOST_WAITING = 500_000  # by weight: what a process keeps while the log cannot be written
_TABLES = (Read, ReadRecord)
_RECORDS = ReadRecord._meta.db_table


class _Waiting:
    """The reads of this process that are not stored yet."""

    def __init__(self) -> None:
        self.guard = threading.Lock()
        self.storing = threading.Lock()
        self.reads: list[Read] = []
        self.weight = self.dropped = 0
        self.has_writer = False


_waiting = _Waiting()
os.register_at_fork(after_in_child=lambda: _Waiting.__init__(_waiting))


def create_tables() -> None:
    connection = connections[READS]
    existing = connection.introspection.table_names()
    if missing := [model for model in _TABLES if model._meta.db_table not in existing]:
        with connection.schema_editor() as editor:
            for model in missing:
                editor.create_model(model)


def add_now(read: Read) -> None:
    """Durable on return. If the log cannot be written, the read waits, and the reader is not turned away."""
    add_soon(read)
    with suppress(DatabaseError, OSError):
        flush()


def add_soon(read: Read) -> None:
    with _waiting.guard:
        if _waiting.reads and _waiting.weight + read.weight > MOST_WAITING:
            _waiting.dropped += 1
            return
        _waiting.reads.append(read)
        _waiting.weight += read.weight
        if not _waiting.has_writer:
            # No daemon, so that a process which is asked to stop stores what waits.
            threading.Thread(target=_keep_storing, name="read log", daemon=False).start()
            _waiting.has_writer = True


def flush() -> None:
    """Store what waits in this process. After a failure it still waits."""
    with _waiting.storing:
        if not (batch := _waiting.reads.copy()):
            return
        _insert(batch)
        with _waiting.guard:
            del _waiting.reads[: len(batch)]
            _waiting.weight -= sum(read.weight for read in batch)
            dropped, _waiting.dropped = _waiting.dropped, 0
    if dropped:
        logger.error("read log: %d reads were not recorded", dropped)


def _keep_storing() -> None:
    main, failing = threading.main_thread(), False
    while True:
        main.join(GATHERING_SECONDS)
        with _waiting.guard:
            if not _waiting.reads:
                _waiting.has_writer = False
                break
        try:
            flush()
            failing = False
        except Exception as error:
            connections[READS].close()
            if not failing:
                logger.error("read log: cannot be written", exc_info=error)
            failing = True
            if not main.is_alive():
                break
    connections[READS].close()


def _insert(reads: Sequence[Read]) -> None:
    for read in reads:
        read.pk = None  # an attempt that failed may have left one
    with transactions.writing(READS):
        Read.objects.bulk_create(reads, 500)
        sql.insert_values(_RECORDS, ("uid", "read"), _links(reads), READS)


def _links(reads: Sequence[Read]) -> list[tuple[str, int]]:
    return sorted({(uid, read.id) for read in reads for uid in (*read.memories, *read.documents)})


def remove(reads: Sequence[Read]) -> None:
    with transactions.writing(READS):
        sql.execute_many(f'DELETE FROM {_RECORDS} WHERE uid = %s AND "read" = %s', _links(reads), READS)
        Read.objects.filter(id__in=[read.id for read in reads]).delete()


def back_up(folder: Path) -> None:
    with transactions.snapshot(READS):
        for model in _TABLES:
            dumps.write(model, [model._default_manager.all()], folder)


def restore(folder: Path) -> None:
    """A log that is in place knows more than the backup's, and stays. Older backups have none."""
    create_tables()
    if (folder / dumps.file_name(Read)).exists() and not Read.objects.exists():
        with transactions.writing(READS):
            for model in _TABLES:
                dumps.load(model, dumps.read(model, folder))
