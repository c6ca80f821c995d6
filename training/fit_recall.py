"""Fit the reranker's head, and then recall's score and abstention: python -m training.fit_recall"""

import json
import zlib
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor

from governance.judges.networks import answering
from governance.rules import recall
from governance.rules.recall import blending
from training import recall_rows
from training.recall_models import Models
from training.recall_rows import Asked

_FOLDS = 4
_NEAREST = 6  # memories of each question that the head learns from
_OWN_LINE, _BESIDE_A_REQUEST = 2.0, 0.3  # weights; more than one memory may bear on a request
_STRANGERS = ("Bram", "Noor Sato", "Ilse", "Omar Haddad")
_RIDGE, _PENALTY = 0.2, 0.02
# The share of these answerable questions that each test may cost. Among rivals, a question takes two tests.
_LOST = {"enough": 0.08, "enough_among_rivals": 0.02, "theirs": 0.1}

Weighed = Sequence[tuple[Asked, recall.Weighing]]


def _examples(asked: Asked, models: Models) -> Iterator[tuple[str, bool, float]]:
    """Passages, whether each answers, and its weight."""
    store, question, focused = asked.store, asked.question, asked.store.focus(asked.question)
    read = store.weigh(question, models, rerank=False).passages()
    is_open = focused.is_about_owner or not focused.parties
    for record in [each for each in read if is_open or each in focused.records][:_NEAREST]:
        if record != asked.line:
            yield read[record], False, _BESIDE_A_REQUEST if asked.kind == recall_rows.REQUEST else 1
    yield store.as_written(question, asked.line), asked.answer is not None, _OWN_LINE
    memory = store.memories[asked.line]
    is_owners = (focused.is_about_owner or focused.query.is_personal) and not memory.subjects
    if asked.kind == recall_rows.ANSWERED and is_owners and memory.text.split()[0].endswith("s"):
        stranger = _STRANGERS[zlib.crc32(question.encode()) % len(_STRANGERS)]
        yield f"{stranger} {memory.text[0].lower()}{memory.text[1:]}", False, 1  # "Bram lives in Tucson"


def _rows(questions: Sequence[Asked], models: Models) -> list[Tensor]:
    """Features, labels of 1 and -1, and weights."""
    rows = []
    for asked in questions:
        passages, labels, weights = zip(*_examples(asked, models), strict=True)
        rows.append(
            (models.read(asked.question, passages)[1], 2.0 * torch.tensor(labels) - 1, torch.tensor(weights))
        )
    return [torch.cat(each) for each in zip(*rows, strict=True)]


def _fit_head(parts: Sequence[list[Tensor]]) -> answering.Head:
    """Ridge regression on standardised features."""
    features, labels, weights = (torch.cat(each).double() for each in zip(*parts, strict=True))
    weights = weights / weights.sum()
    middle, usual = weights @ features, weights @ labels
    spread = (weights @ (features - middle) ** 2).sqrt()
    plain = (features - middle) / spread
    curve = (plain.T * weights) @ plain + _RIDGE * torch.eye(len(middle))
    fitted = torch.linalg.solve(curve, (plain.T * weights) @ (labels - usual)) / spread
    return answering.Head(fitted.float(), float(usual - middle @ fitted))


def _logistic(values: Any, labels: Any) -> Any:
    """By Newton's method, with a penalty on standardised weights that spreads them over like features."""
    weights, penalty = np.zeros(values.shape[1]), _PENALTY * len(values) * np.diag(values.var(0) + 1e-6)
    for _ in range(30):
        chances = 1 / (1 + np.exp(-values @ weights))
        curve = (values.T * chances * (1 - chances)) @ values + penalty
        weights -= np.linalg.solve(curve, values.T @ (chances - labels) + penalty @ weights)
    return weights


def _fit_score(weighed: Weighed) -> list[float]:
    rows = [
        ([*values, 1], record == asked.answer)
        for asked, weighing in weighed
        for record, values in list(weighing.standing().items())[:5]
    ]
    return [round(float(each), 3) for each in _logistic(*map(np.array, zip(*rows, strict=True)))]


def _is_anothers(asked: Asked) -> bool:
    """Whether it is asked of one person, beside a memory about another."""
    focused = asked.store.focus(asked.question)
    return bool(focused.parties) and not focused.is_about_owner and asked.line not in focused.records


def _fit_test(test: str, weighed: Weighed) -> list[float]:
    """The bar is where a set share of the answerable questions is lost."""
    rows = [
        ([*values, 1], asked.answer is not None)
        for asked, weighing in weighed
        if (values := weighing.tests().get(test)) and recall.read(asked.question).asks_for_fact
        if asked.answer is not None or _is_anothers(asked) == (test == "theirs")
    ]
    features, labels = map(np.array, zip(*rows, strict=True))
    weights = _logistic(features, labels)
    weights[-1] -= np.quantile(features[labels] @ weights, _LOST[test])
    print(
        f"  {test}: abstains on {np.mean(features[~labels] @ weights < 0):.0%} of {sum(~labels)} unanswerable"
    )
    return [round(float(each), 3) for each in weights]


def main(models: Models) -> None:
    files = sorted((Path(__file__).parent / "recall").glob("*.tsv"))
    stores = [store for file in files for store in recall_rows.read(file)]
    folds = [[asked for store in stores[fold::_FOLDS] for asked in store] for fold in range(_FOLDS)]
    rows, fitted = [_rows(fold, models) for fold in folds], {}
    weighed: dict[str, list[tuple[Asked, recall.Weighing]]] = {"meaning": [], "reranker": []}
    for at, fold in enumerate(folds):  # a head is too sure of the rows that it was fitted on
        models.head = _fit_head(rows[:at] + rows[at + 1 :])
        for blend, found in weighed.items():
            found += [(e, e.store.weigh(e.question, models, rerank=blend == "reranker")) for e in fold]
    for blend, found in weighed.items():
        print(blend)
        fitted[blend] = {"score": _fit_score(found)} | {test: _fit_test(test, found) for test in _LOST}
    models.head = head = _fit_head(rows)
    stored = {"weights": [round(each, 6) for each in head.weights.tolist()], "bias": round(head.bias, 6)}
    answering.FILE.write_text(json.dumps(models.described()["reranker"] | stored) + "\n")
    blending.FILE.write_text(json.dumps(models.described() | {"heads": fitted}) + "\n")


if __name__ == "__main__":
    main(Models())
