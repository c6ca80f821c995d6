"""Fit recall's heads, score and abstention on training/recall: python -m training.fit_recall"""

import json
import zlib
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor

from governance.judges.networks import answering
from governance.rules import recall, subjects
from governance.rules.recall import abstaining, blending
from training import recall_rows
from training.recall_models import Models
from training.recall_rows import Asked

_FOLDS = 4
_NEAREST = {"reranker": 6, "reader": 2}  # memories of each question that a head learns from
_OWN_LINE, _BESIDE_A_REQUEST = 2.0, 0.3  # weights; more than one memory may bear on a request
_STRANGERS = ("Bram", "Noor Sato", "Ilse", "Omar Haddad")
_RELATIVES = (
    "User's cousin Lena",
    "My brother",
    "Grandmother",
    "The user's neighbour",
    "Son Emil",
    "User's boss",
)
_RIDGE, _PENALTY = 0.2, 0.02
# The share of these answerable questions that each test may cost. Among rivals, a question takes two tests.
_LOST = {"enough": 0.07, "enough_among_rivals": 0.01, "theirs": 0.1}
_SIGNS = (1, 1, 1, 1, 1, -1, 0)  # of the five signals, what is unheard of, and the bias

Weighed = Sequence[tuple[Asked, recall.Weighing]]


def _examples(role: str, asked: Asked, models: Models) -> Iterator[tuple[str, bool, float]]:
    """Passages, whether each answers, and its weight."""
    store, question, focused = asked.store, asked.question, asked.store.focus(asked.question)
    if role == "reader" and asked.kind == recall_rows.REQUEST:
        return
    read = {each.record: said for each, said in store.weigh(question, models, "meaning").passages().items()}
    is_open = focused.is_about_owner or not focused.parties
    records = [each for each in read if is_open or each in focused.records]
    if role == "reader":  # it is given what the reranker put first
        records = [e.record for e in store.weigh(question, models, "reranker").own if e.record in read]
    for record in records[: _NEAREST[role]]:
        if record != asked.line:
            yield read[record], False, _BESIDE_A_REQUEST if asked.kind == recall_rows.REQUEST else 1
    memory = store.memories[asked.line]
    yield store.as_written(question, memory), asked.answer is not None, _OWN_LINE
    opens_with_verb = not memory.subjects and memory.text.split()[0].endswith("s")
    if asked.kind == recall_rows.ANSWERED and focused.asks_of_owner and opens_with_verb:
        for people in (_STRANGERS, _RELATIVES):  # the same fact of someone else: "Bram lives in Tucson"
            who = people[zlib.crc32(question.encode()) % len(people)]
            said = f"{who} {memory.text[0].lower()}{memory.text[1:]}"
            theirs = memory._replace(text=said, subjects=subjects.read_subjects(said, None))
            yield store.as_written(question, theirs), False, 1


def _rows(role: str, questions: Sequence[Asked], models: Models) -> list[Tensor]:
    """Features, labels of 1 and -1, and weights."""
    rows = []
    for asked in questions:
        if examples := list(_examples(role, asked, models)):
            passages, labels, weights = zip(*examples, strict=True)
            features = models.features(role, asked.question, passages)
            rows.append((features, 2.0 * torch.tensor(labels) - 1, torch.tensor(weights)))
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
        for record, values in list(abstaining.standing(weighing).items())[:5]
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
        if (values := abstaining.tests(weighing).get(test)) and recall.read(asked.question).asks_for_fact
        if asked.answer is not None or _is_anothers(asked) == (test == "theirs")
    ]
    features, labels = map(np.array, zip(*rows, strict=True))
    weights = _logistic(features, labels)
    # Near misses are closer than answers in meaning, but a memory must never pass for being far from it.
    while test != "theirs" and (against := np.flatnonzero(weights * _SIGNS < -1e-6)).size:
        features[:, against] = 0
        weights = _logistic(features, labels)
    weights[-1] -= np.quantile(features[labels] @ weights, _LOST[test])
    print(
        f"  {test}: abstains on {np.mean(features[~labels] @ weights < 0):.0%} of {sum(~labels)} unanswerable"
    )
    return [round(float(each), 3) for each in weights]


def _stored(head: answering.Head) -> dict[str, Any]:
    return {"weights": [round(each, 6) for each in head.weights.tolist()], "bias": round(head.bias, 6)}


def main(models: Models) -> None:
    files = sorted((Path(__file__).parent / "recall").glob("*.tsv"))
    stores = [store for file in files for store in recall_rows.read(file)]
    folds = [[asked for store in stores[fold::_FOLDS] for asked in store] for fold in range(_FOLDS)]
    # A head is too sure of the rows that it was fitted on, so each fold is read by those of the others.
    of_others: list[dict[str, Any]] = [{} for _ in folds]
    whole, fitted = {}, {}
    for role in _NEAREST:
        rows = []
        for fold, heads in zip(folds, of_others, strict=True):
            models.heads = heads
            rows.append(_rows(role, fold, models))
        for at, heads in enumerate(of_others):
            heads[role] = _fit_head(rows[:at] + rows[at + 1 :])
        whole[role] = _fit_head(rows)
    for blend in ("meaning", "reranker", "reader"):
        print(blend)
        weighed = []
        for fold, heads in zip(folds, of_others, strict=True):
            models.heads = heads
            weighed += [(each, each.store.weigh(each.question, models, blend)) for each in fold]
        fitted[blend] = {"score": _fit_score(weighed)} | {test: _fit_test(test, weighed) for test in _LOST}
    described = models.described()
    answering.FILE.write_text(
        json.dumps({role: described[role] | _stored(whole[role]) for role in whole}) + "\n"
    )
    blending.FILE.write_text(json.dumps(described | {"heads": fitted}) + "\n")


if __name__ == "__main__":
    main(Models())
