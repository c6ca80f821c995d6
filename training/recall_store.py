"""Recall's rules over a list of memories, without a database."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from governance.rules import names, owners, passages, recall, subjects, text
from governance.rules.recall import owner, rewording


class Store:
    """Memories of (text, subjects), filed as the keyed index files them."""

    def __init__(self, memories: Iterable[tuple[str, Sequence[str]]]) -> None:
        self.memories: list[recall.Candidate] = []
        self._directions: Any = None
        terms, filed, parts = (defaultdict[str, set[int]](set) for _ in range(3))
        for record, (written, about) in enumerate(memories):
            self.memories.append(recall.Candidate(record, written, (), about, 0.5))
            for term in text.filed_terms(" ".join([written, *about])):
                terms[term].add(record)
            for subject in about:
                filed[names.key(subject)].add(record)
                for part in names.parts(subject) if " " in names.key(subject) else ():
                    parts[part].add(record)
        declared = [name for each in self.memories if (name := owners.any_name(each.text, None, None))]
        counts = Counter(each.subjects[0] for each in self.memories if each.subjects)
        main = next((name for name in counts if owner.is_most(counts[name], len(self.memories))), None)
        self._by_words = recall.Found(terms, filed, parts, owner.names_of(None, declared, None))
        self.found = recall.Found(terms, filed, parts, owner.names_of(None, declared, main))

    def ask(self, question: str, limit: int = 5) -> recall.Ranking:
        """By words."""
        focused = recall.focus(recall.read(question), self._by_words)
        return recall.judge(focused, *self._open(focused, recall.shortlist(focused, limit)), limit)

    def weigh(self, question: str, models: Any, blend: str) -> recall.Weighing:
        """`blend` is the last of "meaning", "reranker" and "reader" that has a part."""
        focused = self.focus(question)
        if self._directions is None:
            texts = [passages.without_names(e.text, [subjects.USER, *e.subjects]) for e in self.memories]
            self._directions = np.array([*map(models.direction, texts)])
        cosines = self._directions @ models.direction(recall.to_embed(focused))
        near = {
            each.record: recall.Near(
                (float(cosine) - models.unrelated) / (1 - models.unrelated), 0, len(each.text)
            )
            for each, cosine in zip(self.memories, cosines, strict=True)
        }
        opened = self._open(focused, recall.shortlist_with_meaning(focused, near, 5))
        weighing = recall.Weighing(focused, *opened, near)
        if blend != "meaning" and (read := weighing.passages()):
            weighing.take(dict(zip(read, models.rerank(question, list(read.values())), strict=True)))
            if blend == "reader" and (best := weighing.in_doubt()):
                answers = models.answers(question, [read[each] for each in best])
                weighing.take_close_reading(dict(zip(best, answers, strict=True)))
        return weighing

    def focus(self, question: str) -> recall.Focus:
        return recall.focus(recall.read(question), self.found, by_meaning=True)

    def as_written(self, question: str, record: int) -> str:
        """A memory as the reranker is given it beside this question."""
        focused = self.focus(question)
        [candidate], _ = self._open(focused, [record])
        return rewording.as_written(candidate.text, candidate, focused)

    def _open(
        self, focused: recall.Focus, records: list[int]
    ) -> tuple[list[recall.Candidate], dict[str, Any]]:
        opened = [
            each._replace(is_owners=owner.tells_of(each.text, each.subjects, None, focused.owner_names))
            for each in map(self.memories.__getitem__, records)
        ]
        return opened, {key: self.found.subjects[key] for key in recall.rival_subjects(focused, opened)}
