"""A vector for each sentence of a memory: making them, and filling in those that are missing."""

import time
import zlib
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice

import numpy as np

from governance.errors import Unavailable
from governance.judges.base import ModelJudge, Saying
from governance.models import LedgerHead, Memory
from governance.queries import unseal
from governance.rules import names, passages, subjects, whom
from governance.storage import sql, transactions, vectors
from governance.storage.vectors import OWNER, Array

_MOST_SENTENCES = 256
PER_COMMIT = 64


@dataclass(eq=False)
class Embedded:
    memory: Memory
    packed: bytes

    @cached_property
    def rows(self) -> Array:
        return vectors.unpack(self.packed)

    @cached_property
    def directions(self) -> Array:
        found: Array = self.rows["vector"].astype(np.float32)
        found /= np.linalg.norm(found, axis=1, keepdims=True).clip(min=1)
        return found

    @cached_property
    def about(self) -> whom.About:
        content = self.memory.content
        return whom.about(content.text, content.judged_subjects, content.speaker)

    def sentence(self, at: int) -> Saying:
        row, whole = self.rows[at], self.memory.saying
        return Saying(whole.text[row["start"] : row["end"]], whole.subjects, whole.speaker)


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
        found.append(Embedded(memory, np.array(rows, vectors.layout(rows[0][0])).tobytes()))
    return found


def _subject_number(memory: Memory) -> int:
    named = [key for name in memory.content.judged_subjects if (key := names.key(name)) != subjects.USER]
    return zlib.crc32(named[0].encode()) if named else OWNER


def open_memories(records: Collection[int]) -> list[Memory]:
    return [each for each in unseal.memories(sql.by_id(Memory, records)) if each.content.text]


def fill_in(judge: ModelJudge, records: Sequence[int], deadline: float | None = None) -> dict[int, bytes]:
    """Make and store vectors for memories of one tenant. Derived data, so it leaves no event."""
    filled: dict[int, bytes] = {}
    for start in range(0, len(records), PER_COMMIT):
        if start and deadline and time.monotonic() > deadline:
            raise Unavailable(
                f"The models have yet to read {len(records) - start} memories of this scope. "
                "Nothing was stored. Send the request again.",
                code="semantic_unavailable",
            )
        if made := embed(judge, open_memories(records[start : start + PER_COMMIT])):
            with transactions.writing():
                LedgerHead.objects.select_for_update().get(tenant_id=made[0].memory.tenant_id)
                now = sql.by_id(Memory, [each.memory.id for each in made])
                keys = {each.key_id for each in now if not each.is_erased}  # an erasure may have come between
                vectors.add(
                    [(e.memory, vectors.label(judge), e.packed) for e in made if e.memory.key_id in keys]
                )
            filled |= {each.memory.id: each.packed for each in made}
    return filled
