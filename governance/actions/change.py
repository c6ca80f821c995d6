"""The unit of work of every action: the tenant's lock, the rows, and their events, in one transaction."""

import secrets
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime
from itertools import chain
from typing import Any, TypeVar

from django.db import transaction
from django.db.models import Model

from governance import clock, limits
from governance.errors import Invalid, Unavailable
from governance.inputs import checked_text
from governance.models import (
    UNSCOPED,
    Erasure,
    Event,
    LedgerHead,
    Memory,
    Note,
    NoteContent,
    Review,
    SealedRow,
    Source,
    Status,
    Tally,
    Tenant,
    TenantRow,
    TrustLedger,
)
from governance.models.base import ROW_BITS
from governance.models.event import LEAF_VERSION
from governance.models.ledger import Erasing
from governance.queries import markers
from governance.queries.actors import Actor
from governance.storage import (
    index,
    key_backup,
    ledger,
    records,
    revocations,
    sent_forms,
    sql,
    terms,
    transactions,
    vectors,
)

RowT = TypeVar("RowT", bound=TenantRow)

_INCREMENTS = ", ".join(f"{name} = {name} + %s" for name in TrustLedger.COUNTS)
_COUNT = f"UPDATE {TrustLedger._meta.db_table} SET {_INCREMENTS} WHERE source_id = %s"
_TALLY = (
    f"INSERT INTO {Tally._meta.db_table} AS tally (tenant_id, hour, source, name, count) "
    "VALUES (%s, %s, %s, %s, %s) "
    "ON CONFLICT (tenant_id, hour, source, name) DO UPDATE SET count = tally.count + excluded.count"
)


@contextmanager
def changing(*, actor: Actor) -> Iterator["Change"]:
    """Hold the tenant's lock for the block, and commit durably at its end. Read what you change inside."""
    with transactions.writing():
        change = Change(actor)
        yield change
        change.flush()
        if change.revoking:
            revocations.keep(change.tenant, change.revoking)
    if change.revoking:
        key_backup.try_to_catch_up()


def under_way(erasing: Erasing) -> Unavailable:
    return Unavailable(
        "A large erasure is at work here. Nothing was changed: send the request again.",
        code="erasure_under_way",
        retry_after=5,
    )


def stands_apart(row: SealedRow) -> bool:
    """Requests and general reasons have a scope, but nothing in it hangs on them."""
    return isinstance(row, Erasure) or (isinstance(row, Note) and row.general)


class Change:
    """Rows are gathered and written together, so a batch costs a fixed number of statements."""

    def __init__(self, actor: Actor) -> None:
        lock = "" if sql.is_sqlite() else " FOR UPDATE"
        [self.head] = sql.select(LedgerHead, f"tenant_id = %s{lock}", [actor.tenant.id])
        self.actor = actor
        self.tenant = actor.tenant
        self.now = clock.now()
        self.checked: set[str] = set()  # the memories that `Activation.check` has seen
        self.revoking: list[Event] = []
        self.erases = False  # it carries out an erasure's plan
        self._size_at_start = self.head.size
        self._clear()

    def _clear(self) -> None:
        self._new: defaultdict[type[Model], list[Model]] = defaultdict(list)
        self._changed: defaultdict[type[Model], dict[Any, Model]] = defaultdict(dict)
        self._unindexed: list[tuple[SealedRow, Collection[int]]] = []
        self._vectors: list[tuple[Memory, str, bytes]] = []
        self._moved: dict[int, Memory] = {}
        self._counts: defaultdict[int, Counter[str]] = defaultdict(Counter)
        self._tallies: Counter[tuple[datetime, str, str]] = Counter()

    def add(self, row: RowT, row_terms: Collection[int] | None = None) -> RowT:
        """Stage a new row. One with `content` is sealed and indexed, unless the caller did that ahead."""
        self.head.rows += 1
        row.id, row.tenant_id = (self.tenant.id << ROW_BITS) + self.head.rows, self.tenant.id
        if isinstance(row, SealedRow):
            if row.key_id is None:
                records.seal(row)
            if not row.is_erased:
                self.head.newest_key = max(self.head.newest_key, row.key_id)
                self._unindexed.append((row, terms.of(row) if row_terms is None else row_terms))
        self._new[type(row)].append(row)
        return row

    def draw_ids(self, count: int) -> int:
        """The first of so many consecutive ids, for rows that the caller inserts itself."""
        self.head.rows += count
        return (self.tenant.id << ROW_BITS) + self.head.rows - count + 1

    def add_vectors(self, memory: Memory, embedder: str, packed: bytes) -> None:
        self._vectors.append((memory, embedder, packed))

    def save(self, row: Model) -> None:
        """Stage the changes to a row that was read under this lock."""
        if isinstance(row, SealedRow) and row.sealed is not None:  # it may have been sealed anew
            self.head.newest_key = max(self.head.newest_key, row.key_id)
        if not row._state.adding:
            self._changed[type(row)][row.pk] = row

    def refuse_erased_names(self, rows: Sequence[SealedRow]) -> None:
        for field in markers.erased_in(rows, self.tenant, self.head.marker_lengths).values():
            field = "reason" if isinstance(rows[0], Note) else field
            raise Invalid(f"{field}: names someone who was erased", code="previously_erased")

    def note(self, reason: str, about: Memory | None = None) -> Note | None:
        if not checked_text("reason", reason, limits.REASON, blank=True).strip():
            return None
        note = Note(general=about is None, scope=about.scope if about else UNSCOPED)
        note.content = NoteContent(reason)
        self.refuse_erased_names([note])
        return self.add(note)

    def move(self, memory: Memory, status: str, kind: str, **details: Any) -> Event:
        """Change a stored memory's status."""
        old, memory.status = memory.status, status
        memory.revision += 1
        if not memory._state.adding:
            self._moved[memory.id] = memory
        return self.touch(memory, kind, old_status=old, new_status=status, **details)

    def touch(self, memory: Memory, kind: str, **details: Any) -> Event:
        """Save a change to a memory, with its event. A vote, a pin or a longer life ends no undo."""
        self.save(memory)
        return self.record(kind, memory=memory, **details)

    def record(
        self,
        kind: str,
        *,
        memory: Memory | None = None,
        review: Review | None = None,
        note: Note | None = None,
        source: Source | None = None,
        old_status: str = "",
        new_status: str = "",
        commitment: str = "",
        actor: str = "",
        **data: Any,
    ) -> Event:
        """Append an event. `data` goes into the ledger for good: ids, codes and numbers, never user text."""
        if new_status == Status.ACTIVE and memory and memory.uid not in self.checked:
            raise RuntimeError("No memory becomes active without the activation check.")
        source = source or (memory.source if memory else None)
        entry = {
            "v": LEAF_VERSION,
            "tenant": self.tenant.name,
            "seq": self.head.size + 1,
            "at": clock.rfc3339(self.now),
            "type": str(kind),
            "actor": actor or self.actor.name,
            "source": source and source.name,
            "memory": memory and memory.uid,
            "review": review and review.uid,
            "old": str(old_status),
            "new": str(new_status),
            "commitment": commitment,
            # Proofs hand leaves' hashes to strangers, who must not be able to test a guess at one.
            "salt": None if memory and commitment else secrets.token_hex(16),
            "reason": note and {"id": note.uid, "commitment": getattr(note, "commitment", None)},
            "data": {name: value for name, value in data.items() if value is not None},
        }
        event = self.append(
            {name: value for name, value in entry.items() if value},
            source_id=source.id if source else None,
            memory_id=memory.id if memory else None,
            review_id=review.id if review else None,
            note_id=note.id if note else None,
        )
        if kind in revocations.EVENTS:
            self.revoking.append(event)
        return event

    def append(self, entry: dict[str, Any], *, source_id: int | None, **links: int | None) -> Event:
        """Stage the next ledger entry, with the counts that follow from it."""
        self.head.size += 1
        event = ledger.event_from(self.tenant.id, entry, **links)
        self._new[Event].append(event)
        if source_id:
            self._counts[source_id].update(event.counts())
        for hour, name, amount in event.tallies():
            self._tallies[hour, event.source, name] += amount
        return event

    def abandon(self) -> None:
        """End as if nothing had been done, for a preview that takes the real path."""
        self._clear()
        self.revoking.clear()
        transaction.set_rollback(True)

    def flush(self) -> None:
        """Write what is staged, so that later reads in this transaction see it."""
        if not self._new and not self._changed:
            return
        if self.head.size == self._size_at_start:
            raise RuntimeError("No change without its event.")
        sent_forms.note()
        if self.head.erasing and not self.erases:
            self._keep_out_of(self.head.erasing)
        for changed in self._changed.values():
            sql.update(list(changed.values()))
        if self._unindexed:
            self._require_current_marker_key()
        for new in self._new.values():
            sql.insert(new)
        index.regroup(self._moved.values())
        index.add(self._unindexed)
        vectors.add(self._vectors)
        counts = [
            [*(each[name] for name in TrustLedger.COUNTS), source] for source, each in self._counts.items()
        ]
        sql.execute_many(_COUNT, counts)
        tallies = [
            (self.tenant.id, sql.timestamp(hour), *rest, n) for (hour, *rest), n in self._tallies.items()
        ]
        sql.execute_many(_TALLY, tallies)
        sql.update([self.head])
        self._clear()

    def _keep_out_of(self, erasing: Erasing) -> None:
        """Its plan is made, and would miss what is added to its records or sealed anew."""
        scopes, documents = set(erasing["scopes"]), set(erasing["documents"])
        for row in chain(*self._new.values(), *(each.values() for each in self._changed.values())):
            if not isinstance(row, SealedRow) or stands_apart(row):
                continue
            if row.scope in scopes or getattr(row, "document_id", None) in documents:
                raise under_way(erasing)

    def _require_current_marker_key(self) -> None:
        """Loading an export replaces it, and text checked with the old one would miss every marker."""
        statement = f"SELECT sealed_marker_key FROM {Tenant._meta.db_table} WHERE id = %s"
        [(stored,)] = sql.query(statement, [self.tenant.id])
        if bytes(stored) != bytes(self.tenant.sealed_marker_key):
            raise Unavailable("An export was loaded meanwhile. Send the request again.", code="tenant_loaded")
