"""Fit recall's score and abstention on the rows in training/recall: python -m training.fit_recall"""

import json
import zlib
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from governance.judges import choice
from governance.rules import recall
from governance.rules.recall import blending
from training.recall_store import Store

_NAMES = [("Ilse", "Bram"), ("Noor Sato", "Omar Haddad")]
_LOST = {"enough": 0.04, "theirs": 0.13}  # the share of these answerable questions that each test may cost
_PENALTY = 0.02


class Asked(NamedTuple):
    store: Store
    question: str
    answer: int | None
    is_anothers: bool = False  # it has an answer, about the other person


class Models:
    """The pinned ones, asked once for each text."""

    def __init__(self) -> None:
        from governance.judges.networks.retrieval import Embedder, Reranker

        self._embedder = Embedder(choice.PINNED[choice.EMBEDDING_MODEL])
        self._reranker = Reranker(choice.PINNED[choice.RERANK_MODEL])
        self.unrelated = self._embedder.unrelated()
        self.known: dict[Any, Any] = {}

    def described(self) -> dict[str, dict[str, str | None]]:
        both = {
            "embedder": (choice.PINNED[choice.EMBEDDING_MODEL], self._embedder.network),
            "reranker": (choice.PINNED[choice.RERANK_MODEL], self._reranker.network),
        }
        return {
            role: {"model": pinned.source, "revision": pinned.revision, "id": network.id}
            for role, (pinned, network) in both.items()
        }

    def direction(self, text: str) -> Any:
        if text not in self.known:
            vector = self._embedder.vectors([text])[0].numpy().astype(np.float32)
            self.known[text] = vector / np.linalg.norm(vector)
        return self.known[text]

    def rerank(self, question: str, passages: Sequence[str]) -> list[float]:
        if new := [(question, each) for each in passages if (question, each) not in self.known]:
            self.known.update(zip(new, self._reranker.scores(new), strict=True))
        return [self.known[question, each] for each in passages]


def _groups(name: str) -> list[list[list[str]]]:
    written = (Path(__file__).parent / "recall" / f"{name}.tsv").read_text("utf-8")
    return [
        [line.split("\t") for line in group.splitlines() if not line.startswith("#")]
        for group in written.split("\n\n")
    ]


def _about_people(file: str, pair: tuple[str, str]) -> Iterator[Asked]:
    """Occasions are dealt to two people. Each question is asked of its own person, and of the other."""
    occasions = _groups(file)
    occasions.sort(key=lambda each: zlib.crc32(f"{each}{pair}".encode()))  # shuffled
    rows = [(pair[at % 2], pair[1 - at % 2], row) for at, each in enumerate(occasions) for row in each]
    for question, *wordings in _groups("everyone")[0]:
        rows += [(name, "", [each, question]) for name, each in zip(pair, wordings, strict=True)]
    store = Store((row[0].replace("@", name), [name]) for name, _, row in rows)
    for record, (name, other, (_, *asked)) in enumerate(rows):
        for question in asked[:1]:
            yield Asked(store, question.replace("@", name), record)
            yield from [Asked(store, question.replace("@", other), None, is_anothers=True)] if other else []
        yield from (Asked(store, each.replace("@", name), None) for each in asked[1:])


def _about_the_owner() -> Iterator[Asked]:
    for rows in _groups("owner"):
        store = Store((row[0], []) for row in rows)
        for record, (_, question, *unanswered) in enumerate(rows):
            yield Asked(store, question, record)
            yield from (Asked(store, each, None) for each in unanswered)


def questions() -> list[Asked]:
    stores = [_about_people(file, pair) for file in ("people", "recurring") for pair in _NAMES]
    return [each for store in (*stores, _about_the_owner()) for each in store]


def _logistic(values: Any, labels: Any) -> Any:
    """By Newton's method, with a penalty on standardised weights that spreads them over like features."""
    weights, penalty = np.zeros(values.shape[1]), _PENALTY * len(values) * np.diag(values.var(0) + 1e-6)
    for _ in range(30):
        chances = 1 / (1 + np.exp(-values @ weights))
        curve = (values.T * chances * (1 - chances)) @ values + penalty
        weights -= np.linalg.solve(curve, values.T @ (chances - labels) + penalty @ weights)
    return weights


def _fit_score(weighed: Sequence[tuple[Asked, recall.Weighing]]) -> list[float]:
    rows = [
        ([*values, 1], record == asked.answer)
        for asked, weighing in weighed
        for record, values in weighing.standing().items()
        if asked.answer is not None
    ]
    return [round(float(each), 3) for each in _logistic(*map(np.array, zip(*rows, strict=True)))]


def _fit_test(test: str, weighed: Sequence[tuple[Asked, recall.Weighing]]) -> list[float]:
    """The bar is where a set share of the answerable questions is lost."""
    rows = [
        ([*values, 1], asked.answer is not None)
        for asked, weighing in weighed
        if (values := weighing.tests().get(test)) and recall.read(asked.question).asks_for_fact
        if asked.answer is not None or asked.is_anothers == (test == "theirs")
    ]
    features, labels = map(np.array, zip(*rows, strict=True))
    weights = _logistic(features, labels)
    weights[-1] -= np.quantile(features[labels] @ weights, _LOST[test])
    print(
        f"  {test}: abstains on {np.mean(features[~labels] @ weights < 0):.0%} of {sum(~labels)} unanswerable"
    )
    return [round(float(each), 3) for each in weights]


def main(models: Models) -> None:
    asked, fitted = questions(), {}
    for blend in ("meaning", "reranker"):
        print(blend)
        weighed = [(e, e.store.weigh(e.question, models, rerank=blend == "reranker")) for e in asked]
        fitted[blend] = {"score": _fit_score(weighed)} | {test: _fit_test(test, weighed) for test in _LOST}
    blending.FILE.write_text(json.dumps(models.described() | {"heads": fitted}) + "\n")


if __name__ == "__main__":
    main(Models())
