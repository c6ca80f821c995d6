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
        declared = [(each.text, None, None) for each in self.memories]
        counts = Counter(
            None if owners.names_no_subject(e.subjects) else e.subjects[0] for e in self.memories
        )
        main = next((e for e in counts if owner.is_most(counts[e], counts[None], len(self.memories))), None)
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
        base, directions = models.unrelated, self._directions / np.sqrt(1 - models.unrelated)
        near = {
            each.record: recall.Near((float(cosine) - base) / (1 - base), 0, len(each.text), direction)
            for each, cosine, direction in zip(self.memories, cosines, directions, strict=True)
        }
        opened = self._open(focused, recall.shortlist_with_meaning(focused, near, 5))
        weighing = recall.Weighing(focused, *opened, near)
        if blend != "meaning":
            weighing.consult(models.rerank, models.answers if blend == "reader" else None)
        return weighing

    def focus(self, question: str) -> recall.Focus:
        return recall.focus(recall.read(question), self.found, by_meaning=True)

    def as_written(self, question: str, memory: recall.Candidate) -> str:
        """As the models are given it beside this question."""
        focused = self.focus(question)
        return rewording.as_written(memory.text, _with_owner(memory, focused), focused)

    def _open(
        self, focused: recall.Focus, records: list[int]
    ) -> tuple[list[recall.Candidate], dict[str, Any]]:
        opened = [_with_owner(self.memories[each], focused) for each in records]
        return opened, {key: self.found.subjects[key] for key in recall.rival_subjects(focused, opened)}


def _with_owner(memory: recall.Candidate, focused: recall.Focus) -> recall.Candidate:
    return memory._replace(is_owners=owner.tells_of(memory.text, memory.subjects, None, focused.owner_names))
