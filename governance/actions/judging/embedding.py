"""A vector for each sentence of a memory: making them, and filling in those that are missing."""

import time
import zlib
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from typing import Any

import numpy as np

from governance.errors import Unavailable
from governance.judges.base import ModelJudge, Saying
from governance.models import LedgerHead, Memory
from governance.queries import unseal
from governance.rules import names, passages, subjects, whom
from governance.storage import sql, transactions, vectors

OWNER = 0  # the subject number of a memory about its scope's owner
_FORMAT = 1  # raise it when `embed` would give other bytes: all vectors are then made again
_MOST_SENTENCES = 256
_PER_COMMIT = 64

Array = np.ndarray[Any, Any]


@dataclass(eq=False)
class Embedded:
    memory: Memory
    packed: bytes

    @cached_property
    def rows(self) -> Array:
        return unpack(self.packed)

    @cached_property
    def directions(self) -> Array:
        found: Array = self.rows["vector"].astype(np.float32)
        found /= np.linalg.norm(found, axis=1, keepdims=True).clip(min=1)
        return found

    @cached_property
    def about(self) -> whom.About:
        content = self.memory.content
        return whom.about(content.text, content.subjects, content.speaker)

    def sentence(self, at: int) -> Saying:
        row, whole = self.rows[at], self.memory.saying
        return Saying(whole.text[row["start"] : row["end"]], whole.subjects, whole.speaker)


def label(judge: ModelJudge) -> str:
    """What stored vectors must have been made by."""
    return f"{_FORMAT}/{judge.embedder}"


def unpack(packed: bytes) -> Array:
    """One row a sentence. Several memories' bytes may be joined."""
    return np.frombuffer(packed, _layout(int.from_bytes(packed[:4], "little")))


def _layout(width: int) -> np.dtype[Any]:
    return np.dtype(
        [*((name, "<u4") for name in ("width", "subject", "start", "end")), ("vector", "i1", width)]
    )


def embed(judge: ModelJudge, memories: Sequence[Memory]) -> list[Embedded]:
    spans = [passages.spans(memory.content.text, _MOST_SENTENCES) for memory in memories]
    texts = [
        passages.without_names(memory.content.text[start:end], [subjects.USER, *memory.content.subjects])
        for memory, own in zip(memories, spans, strict=True)
        for start, end in own
    ]
    made, found = iter(judge.vectors(texts)), []
    for memory, own in zip(memories, spans, strict=True):
        subject = _subject_number(memory)
        rows = [
            (len(vector), subject, *span, np.frombuffer(vector, "i1"))
            for span, vector in zip(own, islice(made, len(own)), strict=True)
        ]
        found.append(Embedded(memory, np.array(rows, _layout(rows[0][0])).tobytes()))
    return found


def _subject_number(memory: Memory) -> int:
    named = [key for name in memory.content.subjects if (key := names.key(name)) != subjects.USER]
    return zlib.crc32(named[0].encode()) if named else OWNER


def open_memories(records: Collection[int]) -> list[Memory]:
    return [each for each in unseal.memories(sql.by_id(Memory, records)) if each.content.text]


def fill_in(judge: ModelJudge, records: Sequence[int], deadline: float | None = None) -> dict[int, bytes]:
    """Make and store vectors for memories of one tenant. Derived data, so it leaves no event."""
    filled: dict[int, bytes] = {}
    for start in range(0, len(records), _PER_COMMIT):
        if start and deadline and time.monotonic() > deadline:
            raise Unavailable(
                f"The models have yet to read {len(records) - start} memories of this scope. "
                "Nothing was stored. Send the request again.",
                code="semantic_unavailable",
            )
        if made := embed(judge, open_memories(records[start : start + _PER_COMMIT])):
            with transactions.writing():
                LedgerHead.objects.select_for_update().get(tenant_id=made[0].memory.tenant_id)
                now = sql.by_id(Memory, [each.memory.id for each in made])
                keys = {each.key_id for each in now if not each.is_erased}  # an erasure may have come between
                vectors.add([(e.memory, label(judge), e.packed) for e in made if e.memory.key_id in keys])
            filled |= {each.memory.id: each.packed for each in made}
    return filled
