"""One score from words, meaning and the reranker, and the tests of whether the best is an answer.

The blend is set by hand. `make heads` fits blending.json on the rows in training/recall.
"""

import json
import math
import operator
from collections.abc import Mapping, Sequence
from pathlib import Path

from governance.rules.recall.why import Why

FILE = Path(__file__).with_suffix(".json")
# By blend ("meaning" or "reranker") and head, a weight for each value and then a bias.
WEIGHTS: dict[str, dict[str, list[float]]] = json.loads(FILE.read_bytes())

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


def log_odds(blend: str, head: str, values: Sequence[float]) -> float:
    return float(sum(map(operator.mul, [*values, 1], WEIGHTS[blend][head])))


def chance(log_odds: float) -> float:
    return 1 / (1 + math.exp(-max(min(log_odds, 20), -20)))
