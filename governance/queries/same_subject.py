"""For new memories, the active ones on their subjects that are worth a model's look."""

import heapq
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence

from governance import clock
from governance.models import Memory, Shelf, Status
from governance.queries import opening, postings
from governance.rules import text
from governance.storage import index, sql
from governance.storage.index import Probe
from governance.storage.terms import Terms

SHORTLIST = 16  # the newest, and as many again that share the rarest words
_SUBJECTS, _WORDS = 4, 32

Lists = Mapping[Probe, Sequence[int]]


class Topic:
    """Where the index files a memory's subjects and words, within its audience and scope."""

    def __init__(self, memory: Memory) -> None:
        terms, content = Terms(memory.tenant_id), memory.content
        place = int(Shelf.ACTIVE), memory.scope, index.audience_number(memory.audience)
        words = list(dict.fromkeys(text.terms(content.text)))[:_WORDS] if content.subjects else []
        self.memory = memory
        self.subjects: list[Probe] = [(terms.subject(name), *place) for name in content.subjects[:_SUBJECTS]]
        self.words: list[Probe] = [(terms.word(word), *place) for word in words]

    def shortlist(self, lists: Lists) -> list[int]:
        """Of the numbers under its subjects, where a higher one is newer."""
        about = {record for probe in self.subjects for record in lists.get(probe, ())}
        newest = heapq.nlargest(SHORTLIST, about)
        older = about.difference(newest)
        shared: defaultdict[int, float] = defaultdict(float)
        for probe in self.words if older else ():
            for record in older.intersection(lists.get(probe, ())):
                shared[record] += 1 / len(lists[probe])
        return newest + heapq.nlargest(SHORTLIST, shared, key=lambda record: (shared[record], record))

    def beside(self, others: Iterable[Memory]) -> list[Memory]:
        return [other for other in others if other.audience == self.memory.audience]


def stored(topics: Sequence[Topic]) -> list[list[Memory]]:
    """For each topic its shortlist, opened. It takes no lock, so any of them may have changed since."""
    limit, now = postings.LIST_LIMIT, clock.now()
    lists = index.newest({probe: limit for each in topics for probe in each.subjects})
    crowded = [each for each in topics if sum(len(lists[probe]) for probe in each.subjects) > SHORTLIST]
    lists |= index.newest({probe: limit for each in crowded for probe in each.words})
    shortlists = [each.shortlist(lists) for each in topics]
    rows = sql.by_id(Memory, {record for records in shortlists for record in records})
    active = {row.id: row for row in opening.memories(m for m in rows if m.status_at(now) == Status.ACTIVE)}
    return [
        topic.beside(active[record] for record in records if record in active)
        for topic, records in zip(topics, shortlists, strict=True)
    ]


class Unstored:
    """The same look-up among the earlier writes of a batch, which the index does not know yet."""

    def __init__(self) -> None:
        self._memories: list[Memory] = []
        self._lists: defaultdict[Probe, list[int]] = defaultdict(list)

    def add(self, topic: Topic) -> None:
        for probe in topic.subjects + topic.words:
            self._lists[probe].append(len(self._memories))
        self._memories.append(topic.memory)

    def near(self, topic: Topic) -> list[Memory]:
        return topic.beside(self._memories[number] for number in topic.shortlist(self._lists))
