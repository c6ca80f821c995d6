"""One score from words, meaning and the reranker, and the tests of whether the best is an answer.

The blend is set by hand. `make heads` fits blending.json on the rows in training/recall. Its heads are good
for the weights of the models that it names, and are used with no others.
"""

import json
import math
import operator
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from governance.rules.recall.why import Why

FILE = Path(__file__).with_suffix(".json")
FITTED: dict[str, Any] = json.loads(FILE.read_bytes())

Heads = Mapping[str, Sequence[float]]  # by name, a weight for each value and then a bias
# For any models. Enough is a meaning of 0.35, or less with some of the words. A question is someone else's
# if their memory fits twice as well, or less where more is asked. No reranker's scale counts for enough.
UNFITTED: Heads = {"score": (2, 0, -1.5), "enough": (0.5, 1, 0, -0.2, -0.35), "theirs": (-1, 0, 1)}

_CONTEXT, _RERANKER = 0.3, 0.5  # beside words and meaning, which count 1 each
_COSINE_OF_WORDS = 0.7  # roughly what a memory with all of a question's words has
_LEAST_LOG_ODDS = -10.0  # below this the reranker's order is noise


def meaning(why: Why) -> float:
    """A memory that has no vector yet is taken to mean what its words say."""
    return _COSINE_OF_WORDS * why.words if why.meaning is None else why.meaning


def reranked(why: Why) -> float:
    """From 0 to about 2."""
    if why.reranker is None:
        return 0
    return 1 - max(math.log(why.reranker / (1 - why.reranker)), _LEAST_LOG_ODDS) / _LEAST_LOG_ODDS


def rank(why: Why) -> float:
    return why.words + meaning(why) + _CONTEXT * why.context


def lifts(log_odds: Mapping[int, float]) -> dict[int, float]:
    """The reranker shares out one point. It is good at picking the best, and blind to context below that."""
    most = max([_LEAST_LOG_ODDS, *log_odds.values()])
    odds = {record: math.exp(max(each, _LEAST_LOG_ODDS) - most) for record, each in log_odds.items()}
    total = sum(odds.values())
    return {record: each / total for record, each in odds.items()}


def strength(why: Why) -> float:
    """How well a memory fits on its own, whatever else was found."""
    return max(why.words + meaning(why), 0) + _RERANKER * reranked(why)


def heads(embedder: str, reranker: str | None) -> Heads:
    """For the models that had a part in a ranking, by their ids."""
    if embedder != FITTED["embedder"]["id"] or reranker not in (None, FITTED["reranker"]["id"]):
        return UNFITTED
    found: Heads = FITTED["heads"]["reranker" if reranker else "meaning"]
    return found


def log_odds(head: Sequence[float], values: Sequence[float]) -> float:
    return float(sum(map(operator.mul, [*values, 1], head)))


def chance(log_odds: float) -> float:
    return 1 / (1 + math.exp(-max(min(log_odds, 20), -20)))
