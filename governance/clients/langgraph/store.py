"""LangGraph's `BaseStore`, with every `put` a proposal."""

import asyncio
from collections.abc import Callable, Iterable, Iterator
from datetime import UTC, datetime, timedelta
from functools import cached_property
from itertools import takewhile

from langgraph.store.base import (
    BaseStore,
    GetOp,
    InvalidNamespaceError,
    Item,
    ListNamespacesOp,
    Op,
    PutOp,
    Result,
    SearchItem,
    SearchOp,
    TTLConfig,
)

from ..client import Client
from ..errors import ApiError, MemdocketError
from ..values import Hit, Memory, Outcome, WriteResult
from . import matching, records
from .records import MARK, Namespace, Record

_ATTEMPTS = 10  # at a key that other writers keep changing
_MOST_RANKED = 500  # the server's limits on a recall
_QUERY_BYTES = 2048
_USUALLY_RANKED = 50
_WORTH_REFRESHING = 0.01  # of a life, so that a run of reads is no run of writes


class NotStored(MemdocketError):
    """A `put` did not take effect, and the item is as it was. `result` has the verdict."""

    code = "not_stored"

    def __init__(self, namespace: Namespace, key: str, result: WriteResult) -> None:
        super().__init__(namespace, key, result)
        self.namespace, self.key, self.result = namespace, key, result

    def __str__(self) -> str:
        fate = f"waits for review {self.result.review}" if self.result.review else f"is {self.result.outcome}"
        reasons = " ".join(f"{each.code}: {each.message}" for each in self.result.reasons)
        return f"The item is not stored: it {fate}. {reasons}"


class WriteHeld(NotStored):
    """It waits for a person, and is stored if they accept it. `Client.wait(result)` follows it."""

    code = "held"


class MemdocketStore(BaseStore):
    """Without `client`, it reads MEMDOCKET_URL and MEMDOCKET_TOKEN. Threads and event loops may share one.

    A `put` that is held raises `WriteHeld`, unless `on_held` is there to be told instead.
    """

    supports_ttl = True

    def __init__(
        self,
        client: Client | None = None,
        *,
        ttl: TTLConfig | None = None,
        on_held: Callable[[WriteHeld], object] | None = None,
    ) -> None:
        self.client = client or Client()
        self.ttl_config = ttl
        self._on_held = on_held

    def batch(self, ops: Iterable[Op]) -> list[Result]:
        """As in LangGraph's own stores, reads see none of the batch's puts, and a key's last put wins.

        A put that is not stored stops no other: the first such is raised at the end.
        """
        ops = list(ops)
        results = [None if isinstance(op, PutOp) else self._read(op) for op in ops]
        failures = []
        for put in {(op.namespace, op.key): op for op in ops if isinstance(op, PutOp)}.values():
            try:
                self._delete(put) if put.value is None else self._put(put)
            except NotStored as failure:
                if self._on_held and isinstance(failure, WriteHeld):
                    self._on_held(failure)
                else:
                    failures.append(failure)
        if failures:
            for other in failures[1:]:
                failures[0].add_note(f"Likewise {other.key!r} in {other.namespace}: {other}")
            raise failures[0]
        return results

    async def abatch(self, ops: Iterable[Op]) -> list[Result]:
        # A store outlives event loops, and an asynchronous pool of connections does not.
        return await asyncio.to_thread(self.batch, list(ops))

    # Where items are

    @cached_property
    def _only_scope(self) -> str | None:
        """A client or token that keeps to one scope has all its namespaces there."""
        return self.client.scope or self.client.me().scope

    def _scope_of(self, namespace: Namespace) -> str:
        return self._only_scope or records.path_of(namespace)

    def _at(self, namespace: Namespace) -> Client:
        return self.client.scoped(self._scope_of(namespace))

    def _scopes_under(self, prefix: Namespace) -> list[str]:
        if self._only_scope:
            return [self._only_scope]
        if not all(prefix):
            return []
        path = records.path_of(prefix)
        return [path, *self.client.scopes(f"{path}/")] if prefix else list(self.client.scopes())

    def _record(self, memory: Memory) -> Record | None:
        """Only from its namespace's scope, or a token bound to one user could put items in another's."""
        record = Record.of(memory)
        return record if record and memory.scope == self._scope_of(record.namespace) else None

    def _items(self, memories: Iterable[Memory]) -> list[Record]:
        """One for each key. Where a reviewer kept two, it is the newer."""
        found = filter(None, map(self._record, sorted(memories, key=lambda each: each.created_at)))
        return list({(each.namespace, each.key): each for each in found}.values())

    def _in_scope(self, scope: str) -> Iterator[Memory]:
        return self.client.scoped(scope).memories(metadata=MARK)

    # Reading

    def _read(self, op: Op) -> Result:
        if isinstance(op, GetOp):
            return self._get(op)
        if isinstance(op, SearchOp):
            return self._search(op)
        if isinstance(op, ListNamespacesOp):
            return self._namespaces(op)
        raise ValueError(f"Unknown operation type: {type(op)}")

    def _get(self, op: GetOp) -> Item | None:
        for found in self._items(self._under_key(op.namespace, op.key, "active")):
            if op.refresh_ttl:
                self._refresh(found)
            times = {"created_at": found.created_at, "updated_at": found.memory.created_at}
            return Item(namespace=found.namespace, key=found.key, value=found.value, **times)
        return None

    def _under_key(self, namespace: Namespace, key: str, status: str) -> list[Memory]:
        if not _can_hold_items(namespace):
            return []
        found = self._at(namespace).memories(key=records.key_of(namespace, key), status=status)
        return [each for each in found if self._record(each)]

    def _search(self, op: SearchOp) -> list[SearchItem]:
        scopes, end = self._scopes_under(op.namespace_prefix), op.offset + op.limit
        hits = self._hits(op, scopes)
        scores = {hit.memory.id: hit.score for hit in hits}
        found = self._passing(op, (hit.memory for hit in hits))
        if len(found) < end:  # what does not answer the query fills the page
            found = self._passing(op, (memory for scope in scopes for memory in self._in_scope(scope)))
        page = sorted(found, key=lambda each: -scores.get(each.memory.id, -1))[op.offset : end]
        for each in page if op.refresh_ttl else ():
            self._refresh(each)
        return [
            SearchItem(
                e.namespace, e.key, e.value, e.created_at, e.memory.created_at, scores.get(e.memory.id)
            )
            for e in page
        ]

    def _passing(self, op: SearchOp, memories: Iterable[Memory]) -> list[Record]:
        found = [each for each in self._items(memories) if _is_under(each, op.namespace_prefix)]
        return [each for each in _in_order_of_arrival(found) if matching.passes(each.value, op.filter)]

    def _hits(self, op: SearchOp, scopes: list[str]) -> list[Hit]:
        if not (query := (op.query or "").encode()[:_QUERY_BYTES].decode(errors="ignore").strip()):
            return []
        # The first pages are cut from one ranking, so that they neither skip nor repeat.
        narrows = op.filter or self._only_scope
        limit = _MOST_RANKED if narrows or op.offset + op.limit > _USUALLY_RANKED else _USUALLY_RANKED
        indexed = {**MARK, "indexed": True}
        return [
            hit
            for scope in scopes
            for hit in self.client.scoped(scope).recall(query, limit=limit, metadata=indexed).results
        ]

    def _namespaces(self, op: ListNamespacesOp) -> list[Namespace]:
        conditions = op.match_conditions or ()
        start = next((each.path for each in conditions if each.match_type == "prefix"), ())
        found: set[Namespace] = set()
        for scope in self._scopes_under(tuple(takewhile(lambda label: label != "*", start))):
            if self._only_scope:
                found.update(each.namespace for each in self._items(self._in_scope(scope)))
            else:  # one item shows that the scope is a namespace
                sample = self.client.scoped(scope).memories(metadata={**MARK, "namespace": scope}, limit=1)
                found.update(each.namespace for each in self._items(sample))
        met = (each for each in found if all(matching.meets(each, condition) for condition in conditions))
        return sorted({each[: op.max_depth] for each in met})[op.offset : op.offset + op.limit]

    # Writing

    def _put(self, op: PutOp) -> None:
        if not _can_hold_items(op.namespace):
            raise InvalidNamespaceError(f"A namespace and its labels cannot be empty. Got {op.namespace}")
        client = self._at(op.namespace)
        for _ in range(_ATTEMPTS):
            # With a reservation, the loser of a race tries again, where a plain write would be held.
            reserved = client.reserve(records.key_of(op.namespace, op.key))
            before = next((each.created_at for each in self._items(reserved.current)), None)
            write = records.write_of(op, before)
            write["reservation"], write["supersedes"] = reserved.token, [each.id for each in reserved.current]
            result = client.write(**write)
            if result.outcome in (Outcome.ADMITTED, Outcome.DUPLICATE):
                return
            if result.outcome != Outcome.STALE:
                break
        raise (WriteHeld if result.outcome == Outcome.QUARANTINED else NotStored)(
            op.namespace, op.key, result
        )

    def _delete(self, op: PutOp) -> None:
        """Its held puts go too, or a reviewer could bring it back."""
        for status in ("pending", "active"):
            for memory in self._under_key(op.namespace, op.key, status):
                try:
                    self._at(op.namespace).delete(memory.id)
                except ApiError as error:
                    if error.code != "wrong_status":  # another writer has removed or replaced it since
                        raise

    def _refresh(self, found: Record) -> None:
        """To repeat a memory is to extend its life."""
        memory, seconds = found.memory, found.ttl_seconds
        if not (seconds and memory.expires_at and memory.key and memory.text):
            return
        if memory.expires_at > datetime.now(UTC) + timedelta(seconds=seconds * (1 - _WORTH_REFRESHING)):
            return
        client = self._at(found.namespace)
        try:
            reserved = client.reserve(memory.key)  # so that one which is deleted meanwhile stays so
        except ApiError as error:
            if error.status == 403:  # a token that may only read
                return
            raise
        if [each.id for each in reserved.current] == [memory.id]:
            client.write(
                memory.text,
                key=memory.key,
                metadata=memory.metadata,
                ttl_seconds=seconds,
                reservation=reserved.token,
            )


def _can_hold_items(namespace: Namespace) -> bool:
    return bool(namespace) and all(namespace)


def _is_under(record: Record, prefix: Namespace) -> bool:
    return record.namespace[: len(prefix)] == tuple(prefix)


def _in_order_of_arrival(found: list[Record]) -> list[Record]:
    """Namespace by namespace, as `InMemoryStore` has them. An update keeps an item's place."""
    by_namespace: dict[Namespace, list[Record]] = {}
    for each in sorted(found, key=lambda each: each.created_at):
        by_namespace.setdefault(each.namespace, []).append(each)
    return [each for group in by_namespace.values() for each in group]
