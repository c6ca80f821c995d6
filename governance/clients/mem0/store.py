"""Finding and writing mem0's memories through the client."""

import json
from collections.abc import Iterator, Mapping
from contextlib import suppress
from datetime import UTC, date, datetime
from itertools import islice
from typing import Any

from ..client import Client
from ..errors import ApiError
from ..mem0_ids import MEMORY_ID, OWNERS, PREFIXES, end_of, owner_of, scope_of
from ..values import Hit, Memory, Outcome, Write, WriteResult
from . import filters as filtering
from . import shapes

_QUERY_BYTES, _MOST_RESULTS, _BATCH = 2048, 500, 1000  # the server's limits
_SCOPES_KEPT = 100_000


class Store:
    def __init__(self, client: Client) -> None:
        self.client = client
        self._scopes: dict[str, str] = {}  # of imported memories, whose ids do not say

    def listed(self, filters: Mapping[str, Any], limit: int) -> list[Memory]:
        owners, passes = (
            filtering.owners(filters),
            filtering.compiled({**filters, **filtering.owners(filters)}),
        )
        found = (
            memory
            for scope in self._scopes_of(owners)
            for memory in self._within(scope, metadata=_labels(owners, scope))
            if passes(shapes.payload(memory))
        )
        return list(islice(found, limit))

    def recalled(self, query: str, filters: Mapping[str, Any], limit: int) -> list[Hit]:
        owners, passes = (
            filtering.owners(filters),
            filtering.compiled({**filters, **filtering.owners(filters)}),
        )
        query = query.encode()[:_QUERY_BYTES].decode(errors="ignore")
        found: dict[str, Hit] = {}
        for scope in self._scopes_of(owners) if limit else ():
            client, labels = self.client.scoped(scope), _labels(owners, scope)
            exact = filtering.equalities({name: filters[name] for name in filters.keys() - OWNERS})
            # Ask for more only while memories that fail the filters, or unscoped ones, fill the answer.
            for size, metadata in ((limit, labels), (_MOST_RESULTS, labels), (_MOST_RESULTS, exact | labels)):
                size = min(size, _MOST_RESULTS)
                hits = client.recall(query, limit=size, metadata=metadata or None).results
                wanted = [h for h in hits if h.memory.scope == scope and passes(shapes.payload(h.memory))]
                found |= {hit.memory.id: hit for hit in wanted}
                if len(wanted) >= limit or len(hits) < size:
                    break
        best = sorted(found.values(), key=lambda hit: (hit.memory.grounding == "unverified", -hit.score))
        for hit in best[:limit]:
            self._note(hit.memory)
        return best[:limit]

    def related(self, text: str, owners: dict[str, str], limit: int) -> list[Memory]:
        """mem0's model is shown this many however little they fit, so that it does not repeat them."""
        found = (
            {hit.memory.id: hit.memory for hit in self.recalled(text, owners, limit)} if text.strip() else {}
        )
        if len(found) < limit:
            found |= {memory.id: memory for memory in self.listed(owners, limit)}
        return list(found.values())[:limit]

    def everywhere(self, owners: dict[str, str]) -> list[Memory]:
        """Held ones too, and without a user_id every user's."""
        passes = filtering.compiled(owners)
        scopes = {scope_of(owners) or "", *(() if "user_id" in owners else self.client.scopes())}
        return [
            memory
            for scope in scopes
            for status in ("pending", "active")
            for memory in self._within(scope, status=status, metadata=_labels(owners, scope))
            if passes(shapes.payload(memory))
        ]

    def versions(self, memory_id: str) -> list[Memory]:
        """All that was written under this id, oldest first."""
        first, scope = shapes.parts_of(memory_id := str(memory_id))
        known = scope or self._scopes.get(memory_id)
        for each in [known] if known else self.client.scopes():
            found = list(self._within(each, status="any", metadata={MEMORY_ID: memory_id}))
            if scope:
                found += self._one(first, scope)
            if found := [memory for memory in found if shapes.id_of(memory) == memory_id]:
                return sorted(found, key=lambda memory: memory.created_at)
        return []

    def write(self, writes: list[Write], labels_matter: bool) -> list[WriteResult]:
        """Memdocket keeps a text once in a scope, and mem0 once for each agent and run.

        So a text whose twin would not be found by the same filters goes again, under a key of its own.
        """
        results = self._send(writes)
        again = [at for at, result in enumerate(results) if _needs_key(writes[at], result, labels_matter)]
        keyed: list[Write] = [{**writes[at], "key": _key(writes[at])} for at in again]
        for at, result in zip(again, self._send(keyed), strict=True):
            results[at] = result
        return results

    def delete(self, memory: Memory) -> None:
        try:
            self.client.scoped(memory.scope).delete(memory.id)
        except ApiError as error:
            gone = error.code == "wrong_status"  # it expired, or another call came first
            if not gone or any(each.status == "active" for each in self.versions(shapes.id_of(memory))):
                raise

    def _send(self, writes: list[Write]) -> list[WriteResult]:
        batches = (writes[start : start + _BATCH] for start in range(0, len(writes), _BATCH))
        return [result for batch in batches for result in self.client.write_many(batch)]

    def _scopes_of(self, owners: Mapping[str, str]) -> list[str]:
        """Without a user_id no user's. A run's memories may lie with its agent's."""
        agents = self.client.scopes(PREFIXES["agent_id"].strip()) if owners.keys() == {"run_id"} else ()
        return [scope_of(owners) or "", *(scope for scope in agents if "agent_id" in owner_of(scope))]

    def _within(self, scope: str, **where: Any) -> Iterator[Memory]:
        for memory in self.client.scoped(scope).memories(**where):
            if memory.scope == scope and memory.text is not None:  # the server adds the unscoped
                self._note(memory)
                yield memory

    def _one(self, uid: str, scope: str) -> list[Memory]:
        try:
            memory = self.client.scoped(scope).memory(uid)
        except ApiError as error:
            if error.status != 404:
                raise
            return []
        return [memory] if memory.scope == scope and memory.text is not None else []

    def _note(self, memory: Memory) -> None:
        if memory.scope and not shapes.parts_of(memory_id := shapes.id_of(memory))[1]:
            if len(self._scopes) >= _SCOPES_KEPT:
                self._scopes.clear()
            self._scopes[memory_id] = memory.scope


def write_of(text: str, payload: Mapping[str, Any]) -> Write:
    metadata = {name: value for name, value in payload.items() if name not in ("user_id", *shapes.OWN_FIELDS)}
    write: Write = {"text": text, "scope": scope_of(payload), "metadata": metadata}
    with suppress(ValueError):  # as in mem0, what is no date ends nothing
        left = end_of(date.fromisoformat(str(metadata.get("expiration_date")))) - datetime.now(UTC)
        write["ttl_seconds"] = max(left.total_seconds(), 0.001)
    return write


def _labels(owners: Mapping[str, str], scope: str) -> dict[str, str]:
    """The ids that the scope does not settle."""
    return {name: value for name, value in owners.items() if name not in owner_of(scope)}


def _needs_key(write: Write, result: WriteResult, labels_matter: bool) -> bool:
    if result.outcome != Outcome.DUPLICATE or result.memory is None:
        return False
    wanted, had = write.get("metadata") or {}, result.memory.metadata
    names = wanted.keys() if labels_matter else wanted.keys() & OWNERS
    return any(had.get(name) != wanted[name] for name in names)


def _key(write: Write) -> str:
    """The same for the same write, so that sending it again stores nothing more."""
    said = json.dumps([write["text"], write.get("metadata")], sort_keys=True, default=str)
    return f"mem0.{shapes.digest(said)[:16]}"
