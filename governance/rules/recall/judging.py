"""Ranking the opened memories, and abstaining when the best of them is no answer."""

from collections.abc import Mapping, Sequence, Set
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal, NamedTuple

from governance.rules import names, text, wordlists
from governance.rules.recall import identifiers, owner, relevance, unconfirmed
from governance.rules.recall.focusing import Focus, Party
from governance.rules.recall.question import Query, is_light, related
from governance.rules.recall.why import Why

Code = Literal["unknown_subject", "unknown_predicate", "no_evidence"]

_MENTION = 0.7  # for a memory about someone else that names the party
TIE = 0.02  # the most that a memory's own score adds to its relevance
_LEAST = 0.15  # below this, nothing is an answer
_CONVINCING = 0.8  # from here on, it does not matter what is known of others
_OUTDONE = 1.1  # in between, someone else's memory that fits this much better has the question's facts
_UNHEARD = 0.5  # it gains this much of the share of the question that names things new to the party
_COMPLETE = 0.9  # beside such an answer, context is shown only to say why or how
_OPENING = 4  # words, enough for "Ann Lee's sister"
KNOWN = 5


class Candidate(NamedTuple):
    record: int
    text: str
    labels: Sequence[str]  # its tags and category
    subjects: Sequence[str]
    score: float
    key: str | None = None
    is_owners: bool = False  # it tells of its scope's owner, whatever it names: "Works at Northwind Traders"
    is_anyones: bool = False  # every scope meets it, and it does not say whom it tells of: "Lives in Hull"


@dataclass(frozen=True)
class Abstention:
    code: Code
    reason: str
    advice: str  # to an agent
    known: list[str] = field(default_factory=list)  # the texts of the nearest memories, of the subject if any

    @property
    def message(self) -> str:
        return f"{self.reason} {self.advice}"


class Ranked(NamedTuple):
    record: int
    score: float  # from 0 to 1
    why: Why


class Ranking(NamedTuple):
    ranked: list[Ranked]
    abstention: Abstention | None = None


def rival_subjects(focused: Focus, candidates: Sequence[Candidate]) -> set[str]:
    """The other subjects whose records `judge` needs, by `names.key`."""
    filed = focused.filed
    return {_subject(each) for each in candidates if filed and each.subjects and each.record not in filed}


class Reading:
    """What words alone tell of the opened memories."""

    def __init__(
        self,
        focused: Focus,
        candidates: Sequence[Candidate],
        rivals: Mapping[str, Set[int]],
        *,
        by_words_alone: bool = False,
    ) -> None:
        self._by_words_alone = by_words_alone
        self._focused, filed, asked = focused, focused.filed, focused.query.identifiers
        self._held = {each.record: _held(focused.query, each) for each in candidates}
        self.met = {
            each.record: relevance.met_by(_terms(each).union(self._held[each.record]), focused.weights)
            for each in candidates
        }
        self.fit = _fit(focused, self.met, rivals)
        self._party = {each.record: _party_of(each, focused) for each in candidates}
        self.about = [each for each in candidates if not focused.parties or self._party[each.record]]
        self.others = [each for each in candidates if focused.parties and not self._party[each.record]]
        named = [
            each for each in self.about if each.subjects and not (each.is_owners and focused.is_about_owner)
        ]
        self.mentions = {each.record for each in named if filed and each.record not in filed}
        # The party's own name tells none of its memories from another.
        self._wanted = wanted = set(asked).difference(*(text.words(party.name) for party in focused.parties))
        holders = [each for each in self.about if wanted and self.has_identifiers(each)]
        if wanted and not holders and focused.query.has_identifiers_in_passing:
            holders = [each for each in self.about if not identifiers.among(text.words(each.text))]
        self.own = holders if wanted else self.about  # those that may answer
        self.lacking = [] if holders else [each for each in asked if each in wanted]

    @cached_property
    def unheard(self) -> float:
        """The share of the question that names things which no memory of the party does."""
        focused = self._focused
        records = focused.records & focused.met.keys() if focused.parties else focused.met
        heard = {term for record in records for term in focused.met[record]}
        return sum(focused.weights[term] for term in sorted(focused.things - heard))

    def has_identifiers(self, candidate: Candidate) -> bool:
        """One of the question's, if it has any."""
        return not self._wanted or not self._wanted.isdisjoint(self._held[candidate.record])

    def is_aside(self, candidate: Candidate) -> bool:
        """Whether it may tell of someone else, as "Bram lives in Hull" and "My sister lives in Hull" do."""
        focused = self._focused
        if self._may_be_anothers(candidate):
            return True
        opening = text.words(candidate.text)[:_OPENING]
        if owner.is_possessive(opening) and not owner.is_possessive(focused.query.words):
            return focused.asks_of_owner or bool(focused.parties)
        is_strangers = (
            focused.asks_of_owner and not candidate.is_owners and candidate.record not in focused.filed
        )
        return is_strangers or candidate.record in self.mentions

    def why(self, candidate: Candidate) -> Why:
        record, focused = candidate.record, self._focused
        why = Why(self.fit[record], identifiers=tuple(map(focused.query.spelling, self._held[record])))
        if focused.owner_as and self._may_be_anothers(candidate):
            return why._replace(unconfirmed=(focused.owner_as,))
        return why._replace(subject=self._party[record])

    def _may_be_anothers(self, candidate: Candidate) -> bool:
        """Whether a fact about the owner is asked for, and nothing makes this memory theirs."""
        focused = self._focused
        if not (focused.owner_as and focused.query.asks_for_fact):
            return False
        if candidate.is_anyones or not self._by_words_alone:  # the models can read whose it is
            return candidate.is_anyones
        if "who" in focused.query.words:  # the answer is someone else
            return False
        is_filed = candidate.record in focused.filed
        whom = owner.another_in(candidate.text, () if candidate.is_owners or is_filed else candidate.subjects)
        return bool(whom) and whom.union(*map(related, whom)).isdisjoint(focused.query.terms())

    def is_on_topic(self, candidate: Candidate) -> bool:
        met, weights = self.met[candidate.record], self._focused.weights
        if all(map(is_light, weights)):
            return bool(met) or not weights
        return not all(map(is_light, met))


def judge(
    focused: Focus, candidates: Sequence[Candidate], rivals: Mapping[str, Set[int]], limit: int
) -> Ranking:
    read = Reading(focused, candidates, rivals, by_words_alone=True)
    worth = {
        e.record: read.fit[e.record] * (_MENTION if e.record in read.mentions else 1) for e in read.about
    }
    why = {each.record: read.why(each) for each in read.about}
    score = {e: worth[e] * (unconfirmed.MOST_SCORE if why[e].unconfirmed else 1) for e in worth}

    def place(each: Candidate) -> tuple[int, float, int]:
        return len(why[each.record].identifiers), score[each.record] + TIE * each.score, each.record

    direct = {each.record for each in read.own if read.is_on_topic(each)}
    best = max((read.fit[record] for record in direct), default=0)
    covered = max((relevance.covered(read.met[record], focused.weights) for record in direct), default=0)
    if best < _LEAST or (max(best, covered) < _CONVINCING and _is_outdone(read, max(worth.values()))):
        known = [each.text for each in sorted(read.about, key=place, reverse=True)[:KNOWN]]
        return Ranking([], abstention(focused, known, read.lacking))
    with_context = focused.filed and (best < _COMPLETE or focused.query.wants_account())
    shown = [e for e in read.own if (worth[e.record] if with_context else e.record in direct)]
    return Ranking(
        [
            Ranked(each.record, round(score[each.record], 4), why[each.record].rounded())
            for each in sorted(shown, key=place, reverse=True)[:limit]
        ]
    )


def _party_of(candidate: Candidate, focused: Focus) -> str | None:
    for party in focused.parties:
        if _is_about(candidate, party) or (
            party.is_owner and (candidate.is_owners or not candidate.subjects)
        ):
            return party.name
    return None


def _held(query: Query, candidate: Candidate) -> tuple[str, ...]:
    if not query.identifiers:
        return ()
    return identifiers.held(query.identifiers, query.codes, "\n".join(_pieces(candidate)))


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


def _is_outdone(read: Reading, best: float) -> bool:
    """Whether the question's facts are someone else's. Less will do if it names what the party never had."""
    rival = max((read.fit[each.record] for each in read.others), default=0)
    return rival * (1 + _UNHEARD * read.unheard) > best * _OUTDONE


def _subject(candidate: Candidate) -> str:
    return names.key(candidate.subjects[0])


def _pieces(candidate: Candidate) -> tuple[str, ...]:
    return candidate.text, candidate.key or "", *candidate.labels, *candidate.subjects


def _terms(candidate: Candidate) -> set[str]:
    return text.filed_terms("\n".join(_pieces(candidate)))


def abstention(focused: Focus, known: list[str], lacking: Sequence[str]) -> Abstention:
    who = " or ".join(party.name for party in focused.parties)
    if lacking and (known or not who):
        missed = " or ".join(map(focused.query.with_code, lacking))
        return Abstention(
            "unknown_predicate" if who else "no_evidence",
            f"No memory {f'about {who} ' if who else ''}has {missed}.",
            "`known` holds the nearest. Check it, or write the fact once you have it.",
            known,
        )
    if not who:
        return Abstention(
            "no_evidence",
            "No memory answers this.",
            "Name whom it is about, ask in other words, or write the fact once you have it.",
            known,
        )
    if not known:
        return Abstention(
            "unknown_subject",
            f"Nothing is known about {who}.",
            "Check the spelling and the scope, ask without the name, or write a memory with that subject.",
        )
    return Abstention(
        "unknown_predicate",
        f"There are memories about {who}, but none answers this.",
        "`known` holds the nearest. Ask in their words, or write the fact once you have it.",
        known,
    )
