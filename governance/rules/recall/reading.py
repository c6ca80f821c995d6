"""What words alone tell of the opened memories: whom each is about, and how well it fits."""

from collections.abc import Mapping, Sequence, Set
from functools import cached_property
from typing import NamedTuple

from governance.rules import names, text, wordlists
from governance.rules.recall import identifiers, owner, relevance
from governance.rules.recall.focusing import Focus, Party
from governance.rules.recall.question import Query, is_light
from governance.rules.recall.why import Why

_OPENING = 4  # words, enough for "Ann Lee's sister"


class Candidate(NamedTuple):
    record: int
    text: str
    labels: Sequence[str]  # its tags and category
    subjects: Sequence[str]
    score: float
    key: str | None = None
    is_owners: bool = False  # it tells of its scope's owner, whatever it names: "Works at Northwind Traders"
    is_anyones: bool = False  # every scope meets it, and it does not say whom it tells of: "Lives in Hull"


def rival_subjects(focused: Focus, candidates: Sequence[Candidate]) -> set[str]:
    """The other subjects whose records `judge` needs, by `names.key`."""
    filed = focused.filed
    return {_subject(each) for each in candidates if filed and each.subjects and each.record not in filed}


class Reading:
    def __init__(
        self, focused: Focus, candidates: Sequence[Candidate], rivals: Mapping[str, Set[int]]
    ) -> None:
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
        if candidate.is_anyones and focused.owner_as:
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
        held = tuple(map(focused.query.spelling, self._held[record]))
        why = Why(self.fit[record], identifiers=held, subject=self._party[record])
        return why.doubting(focused.owner_as) if candidate.is_anyones else why

    def is_on_topic(self, candidate: Candidate) -> bool:
        met, weights = self.met[candidate.record], self._focused.weights
        if all(map(is_light, weights)):
            return bool(met) or not weights
        return not all(map(is_light, met))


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


def _subject(candidate: Candidate) -> str:
    return names.key(candidate.subjects[0])


def _pieces(candidate: Candidate) -> tuple[str, ...]:
    return candidate.text, candidate.key or "", *candidate.labels, *candidate.subjects


def _terms(candidate: Candidate) -> set[str]:
    return text.filed_terms("\n".join(_pieces(candidate)))
