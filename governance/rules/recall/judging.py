"""Ranking the opened memories, and abstaining when the best of them is no answer."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from governance.rules import text
from governance.rules.recall.focusing import RELATED, Focus
from governance.rules.recall.question import is_light, related

Code = Literal["unknown_subject", "unknown_predicate", "no_evidence"]

_MENTION = 0.7  # for a memory about someone else that names the party
_TIE = 0.02  # the most that a memory's own score adds to its relevance
_LEAST = 0.15
_CONVINCING = 0.6
_OUTDONE = 1.3
_KNOWN = 5


class Candidate(NamedTuple):
    record: int
    text: str
    labels: Sequence[str]  # its key, tags and category
    subjects: Sequence[str]
    score: float


@dataclass(frozen=True)
class Abstention:
    code: Code
    message: str
    known: list[str] = field(default_factory=list)  # the texts of the subject's nearest memories


class Verdict(NamedTuple):
    ranked: list[tuple[int, float]]  # records with their relevance, from 0 to 1
    abstention: Abstention | None = None


class _Rated(NamedTuple):
    candidate: Candidate
    relevance: float
    on_topic: bool


def judge(focused: Focus, candidates: Sequence[Candidate], limit: int) -> Verdict:
    records, filed = focused.records, focused.filed
    own, others = [], []
    for candidate in candidates:
        rated = _rate(candidate, focused)
        if focused.parties and candidate.record not in records:
            others.append(rated)
        elif filed and candidate.subjects and candidate.record not in filed:
            own.append(rated._replace(relevance=rated.relevance * _MENTION))
            others.append(rated)
        else:
            own.append(rated)
    own.sort(
        key=lambda rated: (rated.relevance + _TIE * rated.candidate.score, rated.candidate.record),
        reverse=True,
    )
    answers = [rated for rated in own if rated.on_topic]
    if answers and _is_convincing(answers, others):
        return Verdict([(rated.candidate.record, round(rated.relevance, 4)) for rated in answers[:limit]])
    return Verdict([], _abstention(focused, [rated.candidate.text for rated in own[:_KNOWN]]))


def _rate(candidate: Candidate, focused: Focus) -> _Rated:
    """The share of the question, by weight, that the memory speaks to."""
    held = {
        term
        for piece in (candidate.text, *candidate.labels, *candidate.subjects)
        for term in text.terms(piece)
    }
    met = {
        term: 1 if term in held else RELATED
        for term in focused.weights
        if term in held or not held.isdisjoint(related(term))
    }
    relevance = sum(focused.weights[term] * share for term, share in met.items())
    if not focused.weights:
        return _Rated(candidate, 1, True)
    return _Rated(candidate, relevance, not all(map(is_light, met)) or all(map(is_light, focused.weights)))


def _is_convincing(answers: list[_Rated], others: list[_Rated]) -> bool:
    best = max(rated.relevance for rated in answers)
    rival = max((rated.relevance for rated in others), default=0)
    return best >= _CONVINCING or (best >= _LEAST and rival <= best * _OUTDONE)


def _abstention(focused: Focus, known: list[str]) -> Abstention:
    who = " or ".join(party.name for party in focused.parties)
    if not who:
        return Abstention(
            "no_evidence",
            "No memory answers this. Name whom it is about, ask in other words, or write the fact once you have it.",
        )
    if not known:
        return Abstention(
            "unknown_subject",
            f"Nothing is known about {who}. Check the spelling and the scope, ask without the name, "
            "or write a memory with that subject.",
        )
    return Abstention(
        "unknown_predicate",
        f"There are memories about {who}, but none answers this; `known` holds the nearest. "
        "Ask in their words, or write the fact once you have it.",
        known,
    )
