"""From index entries alone: whom a question is about, what it asks, and which records are worth opening."""

import heapq
import math
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence, Set
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

from governance.rules import names, text, wordlists
from governance.rules.recall import owner, relevance
from governance.rules.recall.question import Query, Span, is_light, related

_LIGHT = 0.5
_TYPICAL_STORE = 1000  # stands in for the number of memories, which would cost a count
_OWN, _OTHERS = 32, 8
_COMMON = 256  # records


@dataclass(frozen=True)
class Found:
    """The records, of those that the asker may see, under each of a query's look-ups."""

    terms: Mapping[str, Set[int]]
    subjects: Mapping[str, Set[int]]
    name_parts: Mapping[str, Set[int]]
    owner_names: Sequence[str] = ()


@dataclass(frozen=True)
class Party:
    """Someone or something that a question names."""

    name: str
    filed: Set[int]  # records that have it as a subject
    named: Set[int]  # records that hold the words of its name
    is_owner: bool  # of the scope, so that a memory with no subject is about them too


@dataclass(frozen=True)
class Focus:
    query: Query
    parties: list[Party]  # whom the question is about; none if it names nobody
    weights: dict[str, float]  # what it asks about them, adding up to 1
    met: Mapping[int, relevance.Met]  # by record, as far as the index was read
    things: Set[str]  # those of the weighted terms that name something
    exact: Set[int]  # records that hold one of its identifiers
    owner_names: Sequence[str]

    @cached_property
    def is_about_owner(self) -> bool:
        return any(party.is_owner for party in self.parties)

    @cached_property
    def asks_of_owner(self) -> bool:
        """By name, or as "I"."""
        return self.is_about_owner or (self.query.is_personal and not self.parties)

    @cached_property
    def owner_as(self) -> str | None:
        """What it calls the owner, if it asks for a fact and speaks of them: "Ilse", "user", "my"."""
        if not self.query.asks_for_fact:
            return None
        return next((party.name for party in self.parties if party.is_owner), self.query.asker)

    @cached_property
    def asks_for_all(self) -> bool:
        """As "What do you know about Ann?" does, but not "What does Ann do?", which has no rarer words."""
        is_framed = not wordlists.words("recall-framing").isdisjoint(self.query.terms())
        return not self.weights and (is_framed or not self.query.asks_for_fact)

    @cached_property
    def asks_who_the_owner_is(self) -> bool:
        """As "What do you know about me?" does. What all scopes share says nothing of that."""
        is_about_one = self.is_about_owner or bool(self.query.asker)
        return self.asks_of_owner and is_about_one and not self.weights

    @cached_property
    def filed(self) -> set[int]:
        return {record for party in self.parties for record in party.filed}

    @cached_property
    def records(self) -> set[int]:
        return {record for party in self.parties for record in (*party.filed, *party.named)}

    @cached_property
    def likely(self) -> dict[int, float]:
        """By record, its relevance as far as the index tells."""
        alone = {record: relevance.alone(met, self.weights) for record, met in self.met.items()}
        return alone | relevance.in_context(self.filed, self.met, self.weights, wanted=self.filed)


def focus(query: Query, found: Found, *, by_meaning: bool = False) -> Focus:
    about, spans = _about(query, found, by_meaning)
    framing = wordlists.words("recall-framing")
    asked = query.terms(without=[*spans, *query.the_user])
    weights = {term: _weight(term, found) for term in asked if term not in framing}
    total = sum(weights.values())
    shares = {term: weight / total for term, weight in weights.items()}
    things = {term for term in query.things() if term in weights and not is_light(term) and term.isalpha()}
    exact = {record for each in query.identifier_terms for record in found.terms.get(each, ())}
    return Focus(query, about, shares, _met(weights, found, about), things, exact, found.owner_names)


def parties(query: Query, found: Found, *, by_meaning: bool = False) -> list[Party]:
    return _about(query, found, by_meaning)[0]


def shortlist(focused: Focus, limit: int) -> list[int]:
    """The parties' likeliest records, and a few of other people's to set them against."""
    filed, own = focused.filed, focused.records
    fit, exact = focused.likely, focused.exact

    def best(records: Iterable[int], count: int) -> list[int]:
        return heapq.nlargest(
            count, records, key=lambda each: (each in exact, fit.get(each, 0), each in filed, each)
        )

    if not focused.parties:
        return best({*fit, *exact}, max(limit, _OWN + _OTHERS))
    return best(own, max(limit, _OWN)) + best(fit.keys() - own, _OTHERS)


def _about(query: Query, found: Found, by_meaning: bool) -> tuple[list[Party], list[Span]]:
    """Whom it is about, and the words that name them."""
    if query.subjects:
        given = {word for name in query.subjects for word in text.words(name)}
        spans = [(position, position + 1) for position, word in enumerate(query.words) if word in given]
        return [_party(name, found) for name in query.subjects], spans
    named = _named_parties(query, found, _naming_owner(query, found) if by_meaning else ())
    named = {
        span: each for span, each in named.items() if not _is_only_an_identifier(query, span, each, found)
    }
    if by_meaning:
        named = {span: party for span, party in named.items() if _is_surely_a_party(query, span, party)}
    spans = _asked_about(query, named)
    return [named[span] for span in spans], spans


def _naming_owner(query: Query, found: Found) -> list[Span]:
    """No memory need be filed under "the user", or under the owner's name."""
    return query.the_user + [
        (at, at + 1)
        for at, word in enumerate(query.words)
        if word.isalpha() and not text.is_ordinary(word) and owner.is_called(word, found.owner_names)
    ]


def _is_only_an_identifier(query: Query, span: Span, party: Party, found: Found) -> bool:
    """Its holders answer, however they spell it. It is a party if it is a subject and the only identifier."""
    start, end = query.without_identifiers(span)
    if (start, end) == span:  # "TP 1351" where "TP1351" was written
        joined = "".join(query.words[start : end + 1])
        return joined in query.identifier_terms and bool(found.terms[joined])
    is_label = end - start == 1 and text.is_ordinary(query.words[start])  # "Compare INV-2041"
    return (start == end or is_label) and (not party.filed or len(query.identifiers) > 1)


def _is_surely_a_party(query: Query, span: Span, party: Party) -> bool:
    """The models can tell what "Dad", "the EU" or "Portugal" has to do with a memory: those are words."""
    words = query.words[slice(*span)]
    is_plain = all(map(text.is_ordinary, words))
    if party.filed or party.is_owner:
        return party.is_owner or not (is_plain and query.quote(span).islower()) or query.is_topic(span)
    if is_plain:
        return False
    if not query.asks_for_fact:
        return not query.is_setting(span)
    return query.is_topic(span) or (len(words) > 1 and not query.is_personal)


def _met(asked: Iterable[str], found: Found, about: list[Party]) -> dict[int, relevance.Met]:
    """Other people's records that hold one common word and no other are all alike, so a few will do."""
    met: dict[int, dict[str, float]] = defaultdict(dict)
    lists = {term: {other: found.terms[other] for other in [*related(term), term]} for term in asked}
    theirs = [each for party in about for each in (party.filed, party.named)]
    for term, own in lists.items():
        for other, records in own.items():
            if about and len(records) > _COMMON:
                rest = [each for key in lists if key != term for each in lists[key].values()]
                newest = sorted(records)[-_OTHERS:]
                records = set(newest).union(*(records & each for each in (*theirs, *rest)))
            for record in records:
                met[record][term] = 1 if other == term else relevance.RELATED
    return dict(met)


def _weight(term: str, found: Found) -> float:
    rarity = math.log(1 + _TYPICAL_STORE / (len(found.terms[term]) + 1))
    return rarity * (_LIGHT if is_light(term) else 1)


def _party(name: str, found: Found) -> Party:
    key, terms = names.key(name), text.terms(name)
    filed = found.subjects.get(key) or _common(found.name_parts, key.split())
    named = _common(found.terms, terms)
    # A name's key has no signs, so "C", "C#" and "C++" are filed as one subject.
    may_be_signed = terms and len(key.rpartition(" ")[2]) <= text.LONGEST_SIGNED and key.isascii()
    return Party(
        name, filed & named if may_be_signed else filed, named, owner.is_called(name, found.owner_names)
    )


def _common(records: Mapping[str, Set[int]], keys: list[str]) -> set[int]:
    lists = [records.get(key, frozenset()) for key in keys]
    return set(lists[0]).intersection(*lists[1:]) if lists else set()


def _named_parties(query: Query, found: Found, sure: Iterable[Span]) -> dict[Span, Party]:
    """Known subjects and capitalised names. The longer wins, so "Ann Lee" is not taken for "Ann"."""
    known = {span for span, key in query.possible_subjects.items() if found.subjects[key]}.union(sure)
    spans = known | {span for span in query.possessors if _party(query.quote(span), found).filed}
    for run in query.capitalised:
        if not (span := _name_in(run, query, found, known)):
            continue
        # A sentence's first word has its capital anyway, so it takes more to make that a name.
        start, end = span
        shaped_like_a_name = (start + 1, end) not in known and (end - start > 1 or query.is_topic(span))
        if shaped_like_a_name or not query.opens_sentence(start) or _party(query.quote(span), found).filed:
            spans.add(span)
    taken: set[int] = set()
    kept = []
    for span in sorted(spans, key=lambda span: (span[0] - span[1], span)):
        if taken.isdisjoint(range(*span)):
            taken.update(range(*span))
            kept.append(span)
    return {span: _party(query.quote(span), found) for span in sorted(kept)}


def _name_in(run: Span, query: Query, found: Found, known: Set[Span]) -> Span | None:
    """Keywords set a name beside other capitals, as in "Pia Norr INV-2041" and "Tom Becker Slack"."""
    whole = _party(query.quote(run), found)
    if whole.filed:
        return run
    if query.is_heading(run):
        return None
    start, end = name = query.without_identifiers(run)
    if name != run and start < end and (end - start > 1 or _party(query.quote(name), found).filed):
        return name
    for first, last in sorted(known):  # a full name, if one of its own memories has the other words
        is_inside = run[0] <= first < last - 1 < run[1]
        if is_inside and not whole.named.isdisjoint(found.subjects[query.possible_subjects[first, last]]):
            return first, last
    return run


def _asked_about(query: Query, named: dict[Span, Party]) -> list[Span]:
    """The name that the grammar points to, or else the first known one, with any joined to it by "and"."""
    if not named:
        return []
    chosen = [min(named, key=lambda span: (not query.is_topic(span), not named[span].filed, span))]
    for first, second in pairwise(named):
        if first == chosen[-1] and query.are_joined(first, second):
            chosen.append(second)
    return chosen
