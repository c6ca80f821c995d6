"""One score from words, meaning and the two readings, and the tests of whether the best is an answer.

The blend is set by hand. `make heads` fits blending.json on the rows in training/recall. Its heads are good
for the weights of the models that it names, and are used with no others.
"""

import json
import math
import operator
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from governance.rules.recall.why import Reranked, Why

FILE = Path(__file__).with_suffix(".json")
FITTED: dict[str, Any] = json.loads(FILE.read_bytes())

Heads = Mapping[str, Sequence[float]]  # by name, a weight for each value and then a bias
# For any models. Enough is a meaning of 0.35, or less with some of the words. A question is someone else's
# if their memory fits much better, or less where more is asked. No reranker's scale counts for enough.
_ENOUGH = (0.5, 1, 0, 0, 0, -0.2, -0.35)
UNFITTED: Heads = {
    "score": (2, 2, 0, 0, 0, 1, -1),
    "enough": _ENOUGH,
    "enough_among_rivals": _ENOUGH,
    "theirs": (-4, -4, -2, 0, 0, 1),
}

_CONTEXT, _ANSWERS, _TOPIC, _READER = 0.3, 0.6, 0.03, 1  # beside words and meaning, which count 1 each
_STEEPNESS = 3
_COSINE_OF_WORDS = 0.7  # roughly what a memory with all of a question's words has
_LEAST_TOPIC = -10.0  # below this the reranker's order is noise


def meaning(why: Why) -> float:
    """A memory that has no vector yet is taken to mean what its words say."""
    return _COSINE_OF_WORDS * why.words if why.meaning is None else why.meaning


def share(answers: float) -> float:
    """A head's score, from 0 to 1."""
    return chance(_STEEPNESS * answers)


def rank(why: Why) -> float:
    return why.words + meaning(why) + _CONTEXT * why.context


def lifts(reranked: Sequence[Reranked]) -> list[float]:
    """What the reranker adds to each one's rank. None falls behind those that it did not read."""
    topics = [max(each.topic, _LEAST_TOPIC) for each in reranked]
    if answers := [each.answers for each in reranked if each.answers is not None]:
        mixed = [_ANSWERS * each + _TOPIC * topic for each, topic in zip(answers, topics, strict=True)]
        return [each - min(mixed) for each in mixed]
    # An unknown model's scale says little, but it is good at picking the best: they share one point.
    odds = [math.exp(each - max(topics)) for each in topics]
    return [each / sum(odds) for each in odds]


def close_lifts(answers: Sequence[float]) -> list[float]:
    return [_READER * (each - min(answers)) for each in answers]


def signals(why: Why, reranked: Reranked | None) -> tuple[float, ...]:
    """How well a memory fits on its own: by words, meaning, topic and answer, each from about 0 to 1 or 2."""
    topic, answers = reranked or (_LEAST_TOPIC, None)
    return why.words, meaning(why), max(1 - topic / _LEAST_TOPIC, 0), 0 if answers is None else 1 + answers


def heads(embedder: str, reranker: str | None, reader: str | None) -> Heads:
    """For the models that had a part in a ranking, by their ids."""
    if embedder != FITTED["embedder"]["id"] or reranker not in (None, FITTED["reranker"]["id"]):
        return UNFITTED
    blend = "meaning" if not reranker else "reader" if reader == FITTED["reader"]["id"] else "reranker"
    found: Heads = FITTED["heads"][blend]
    return found


def log_odds(head: Sequence[float], values: Sequence[float]) -> float:
    return float(sum(map(operator.mul, [*values, 1], head)))


def chance(log_odds: float) -> float:
    return 1 / (1 + math.exp(-max(min(log_odds, 20), -20)))
