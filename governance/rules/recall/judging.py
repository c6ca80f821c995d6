"""Ranking the opened memories, and abstaining when the best of them is no answer."""

from collections.abc import Mapping, Sequence, Set
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from governance.rules import names, text, wordlists
from governance.rules.recall import relevance
from governance.rules.recall.focusing import Focus, Party
from governance.rules.recall.question import is_light

Code = Literal["unknown_subject", "unknown_predicate", "no_evidence"]

_MENTION = 0.7  # for a memory about someone else that names the party
_TIE = 0.02  # the most that a memory's own score adds to its relevance
_LEAST = 0.15  # below this, nothing is an answer
_CONVINCING = 0.8  # from here on, it does not matter what is known of others
_OUTDONE = 1.1  # in between, someone else's memory that fits this much better has the question's facts
_UNHEARD = 0.5  # it gains this much of the share of the question that names things new to the party
_COMPLETE = 0.9  # beside such an answer, context is shown only to say why or how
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


class Ranking(NamedTuple):
    ranked: list[tuple[int, float]]  # records with their relevance, from 0 to 1
    abstention: Abstention | None = None


def rival_subjects(focused: Focus, candidates: Sequence[Candidate]) -> set[str]:
    """The other subjects whose records `judge` needs, by `names.key`."""
    filed = focused.filed
    return {_subject(each) for each in candidates if filed and each.subjects and each.record not in filed}


def judge(
    focused: Focus, candidates: Sequence[Candidate], rivals: Mapping[str, Set[int]], limit: int
) -> Ranking:
    met = {each.record: relevance.met_by(_terms(each), focused.weights) for each in candidates}
    fit = _fit(focused, met, rivals)
    filed = focused.filed
    own = [
        each for each in candidates if not focused.parties or any(_is_about(each, p) for p in focused.parties)
    ]
    mentions = {each.record for each in own if filed and each.subjects and each.record not in filed}
    worth = {each.record: fit[each.record] * (_MENTION if each.record in mentions else 1) for each in own}
    own.sort(key=lambda each: (worth[each.record] + _TIE * each.score, each.record), reverse=True)

    direct = {record for record in worth if _is_on_topic(met[record], focused)}
    best = max((fit[record] for record in direct), default=0)
    covered = max((relevance.covered(met[record], focused.weights) for record in direct), default=0)
    if best < _LEAST or (max(best, covered) < _CONVINCING and _is_outdone(focused, worth, fit)):
        return Ranking([], _abstention(focused, [each.text for each in own[:_KNOWN]]))
    with_context = filed and (best < _COMPLETE or focused.wants_account)
    shown = {record for record in worth if worth[record]} if with_context else direct
    return Ranking(
        [(each.record, round(worth[each.record], 4)) for each in own if each.record in shown][:limit]
    )


def _is_about(candidate: Candidate, party: Party) -> bool:
    """A name of common words must stand whole: "Wren Adler has hope" does not name Hope Adler."""
    if candidate.record in party.filed or candidate.record not in party.named:
        return candidate.record in party.filed
    words = text.words(party.name)
    if len(words) < 2 or wordlists.words("word-names").isdisjoint(words):
        return True
    return any(
        map(names.Matcher([party.name]).names, [candidate.text, *candidate.labels, *candidate.subjects])
    )


def _fit(
    focused: Focus, opened: Mapping[int, relevance.Met], rivals: Mapping[str, Set[int]]
) -> dict[int, float]:
    if not focused.weights:  # "What do you know about Ann?"
        return dict.fromkeys(opened, 1)
    fit = {record: relevance.alone(met, focused.weights) for record, met in opened.items()}
    met = {**focused.met, **opened}
    for records in [*(rivals[key] for key in sorted(rivals)), focused.filed]:
        fit |= relevance.in_context(records, met, focused.weights, wanted=opened.keys())
    return fit


def _is_outdone(focused: Focus, worth: Mapping[int, float], fit: Mapping[int, float]) -> bool:
    """Whether the question's facts are someone else's. Less will do if it names what the party never had."""
    rival = max((fit[record] for record in fit.keys() - worth), default=0)
    heard = {term for record in focused.records & focused.met.keys() for term in focused.met[record]}
    unheard = sum(focused.weights[term] for term in sorted(focused.things - heard))
    return rival * (1 + _UNHEARD * unheard) > max(worth.values()) * _OUTDONE


def _subject(candidate: Candidate) -> str:
    return names.key(candidate.subjects[0])


def _terms(candidate: Candidate) -> set[str]:
    pieces = candidate.text, *candidate.labels, *candidate.subjects
    return {term for piece in pieces for term in text.terms(piece)}


def _is_on_topic(met: relevance.Met, focused: Focus) -> bool:
    if all(map(is_light, focused.weights)):
        return bool(met) or not focused.weights
    return not all(map(is_light, met))


def _abstention(focused: Focus, known: list[str]) -> Abstention:
    who = " or ".join(party.name for party in focused.parties)
    if not who:
        return Abstention(
            "no_evidence",
            "No memory answers this. Name whom it is about, ask in other words, "
            "or write the fact once you have it.",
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
