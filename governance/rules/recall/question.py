"""A question as words: those to look up, and the runs of them that may be a name."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import groupby, pairwise, product

from governance.rules import frozen, names, subjects, text, wordlists
from governance.rules.recall import identifiers

Span = tuple[int, int]  # of tokens

_TOKENS = 64
_NAME_TOKENS = 6
_ONE_ASKER = frozenset({"i", "me", "my", "myself"})
_ASKER = _ONE_ASKER | {"we", "us", "our"}
_ADVICE = frozenset(
    [*product(("should", "shall", "can", "could"), ("i", "we")), ("for", "me"), ("for", "us")]
)
_POLITE = frozenset(product(("can", "could", "would", "will"), ("you",)))
_POINTING = frozenset({"it", "its", "this", "that", "these", "those", "they", "them", "their", "there"})
_CLAUSE_ENDS = re.compile(r"[.!?;,]\s")
_BEFORE_A_SETTING = frozenset({"in", "at", "to", "near", "like", "a", "an"})


@dataclass(frozen=True)
class Query:
    written: str
    tokens: list[text.Token]
    subjects: Sequence[str]  # given beside the question

    @cached_property
    def words(self) -> list[str]:
        return [token.word for token in self.tokens]

    @cached_property
    def possible_subjects(self) -> dict[Span, str]:
        """Every short run of words, as `names.key` would spell it."""
        common = wordlists.words("stopwords")
        return {
            (start, start + len(run)): " ".join(run)
            for start, run in frozen.runs([*map(names.key, self.words)], range(1, _NAME_TOKENS + 1))
            if not common.issuperset(run)
        }

    @cached_property
    def capitalised(self) -> list[Span]:
        """Runs of words that are written as a name is."""
        if self.written.isupper():
            return []
        spans: list[Span] = []
        for position in filter(self._is_capitalised, range(len(self.tokens))):
            joins = spans and spans[-1][1] == position and self._before(position) in (" ", "-", "'", "’")
            spans.append((spans.pop()[0] if joins else position, position + 1))
        return spans

    @cached_property
    def possessors(self) -> list[Span]:
        return [(position, position + 1) for position, after in enumerate(self.words[1:]) if after == "s"]

    @cached_property
    def identifiers(self) -> list[str]:
        names_ends = {end - 1 for _, end in self.capitalised}
        codes = {at for at in names_ends if len(self.words[at]) > 1 and self.quote((at, at + 1)).isupper()}
        return identifiers.among(self.words, names_ends, codes)

    @cached_property
    def codes(self) -> dict[str, set[str]]:
        return identifiers.codes_before(self.written)

    @cached_property
    def identifier_terms(self) -> set[str]:
        """The ways in which the index may have its identifiers."""
        coded = (code + each for each in self.identifiers for code in self.codes.get(each, ()))
        return {*self.identifiers, *map(identifiers.plain, self.identifiers), *coded}

    @cached_property
    def is_personal(self) -> bool:
        return not _ASKER.isdisjoint(self.words)

    @cached_property
    def the_user(self) -> list[Span]:
        pairs = enumerate(pairwise(["", *self.words]))
        return [(at, at + 1) for at, pair in pairs if pair == ("the", subjects.USER)]

    @cached_property
    def asker(self) -> str | None:
        """Its word for the one who asks, as spelled. "We" may be anyone, and "tell me" is only a frame."""
        framing = wordlists.words("recall-framing")
        spans = [
            (at, at + 1)
            for at, (before, word) in enumerate(pairwise(["", *self.words]))
            if word in _ONE_ASKER and not (word == "me" and before in framing)
        ]
        return next(map(self.quote, [*self.the_user, *spans]), None)

    @cached_property
    def asks_for_fact(self) -> bool:
        """A fact is known or not. A request or a topic ("diet") wants whatever bears on it."""
        words = self.words[2:] if tuple(self.words[:2]) in _POLITE else self.words
        if not words or not _ADVICE.isdisjoint(pairwise(words)) or words[0] == "any":
            return False
        return (
            _asks(words)
            or ("?" in self.written and _POLITE.isdisjoint(pairwise(self.words)))
            or (not self.is_personal and bool(self.possessors))  # "Ann's salary"
            or (words[0] in ("my", "our") and wordlists.words("stopwords").isdisjoint(words[1:]))
        )

    @cached_property
    def has_identifiers_in_passing(self) -> bool:
        """As "Help me with C#" and "I'm in room 12. What am I allergic to?" do: they ask about the asker."""
        if not self.asks_for_fact:
            return self.is_personal
        asking = [words for words in map(text.words, _CLAUSE_ENDS.split(self.written)) if _asks(words)]
        return bool(asking) and all(
            not _ASKER.isdisjoint(words) and _POINTING.union(self.identifiers).isdisjoint(words)
            for words in asking
        )

    @cached_property
    def is_latin(self) -> bool:
        letters = [each for each in "".join(self.words) if each.isalpha()]
        return 2 * sum(each < "\u0250" for each in letters) >= len(letters)

    def subject_keys(self) -> set[str]:
        return {*self.possible_subjects.values(), *map(names.key, self.subjects)}

    def name_parts(self) -> set[str]:
        return {
            word
            for name in [*map(self.quote, self.capitalised + self.possessors), *self.subjects]
            for word in frozen.words(name)
        }

    def lookups(self) -> set[str]:
        """Every index term that may bear on the answer."""
        own = self.terms()
        given = {term for name in self.subjects for term in text.terms(name)}
        return {
            *own,
            *given,
            *self.identifier_terms,
            *(other for term in own for other in related(term)),
        }

    def terms(self, without: Sequence[Span] = ()) -> list[str]:
        """Index terms in order. Where a script has no spaces, its characters count alone and in pairs."""
        skipped = {position for span in without for position in range(*span)}
        found: list[str] = []
        for is_skipped, run in groupby(range(len(self.tokens)), skipped.__contains__):
            if not is_skipped:
                positions = list(run)
                found += text.terms(self.quote((positions[0], positions[-1] + 1)))
        return list(dict.fromkeys(found))

    def things(self) -> set[str]:
        """The terms of noun phrases: "to the city library", "her bicycle". An answer seldom rewords them."""
        openers, common = wordlists.words("recall-noun-openers"), wordlists.words("stopwords")
        found, inside = set(), False
        for before, word in pairwise(self.words):
            inside = word not in common and (inside or before in openers)
            if inside:
                found.add(text.lemma(word))
        return found

    def wants_account(self) -> bool:
        """Whether it asks "why" or "how did", which the memories around an event answer. Not "how many"."""
        auxiliaries = wordlists.words("recall-auxiliaries")
        return "why" in self.words or any(a == "how" and b in auxiliaries for a, b in pairwise(self.words))

    def quote(self, span: Span) -> str:
        return self.written[self.tokens[span[0]].start : self.tokens[span[1] - 1].end]

    def spelling(self, word: str) -> str:
        position = self.words.index(word)
        return self.quote((position, position + 1))

    def with_code(self, identifier: str) -> str:
        return " ".join([*map(str.upper, sorted(self.codes.get(identifier, ()))), self.spelling(identifier)])

    def opens_sentence(self, position: int) -> bool:
        if position and self.words[position - 1] in wordlists.words("titles"):
            return False
        return position == 0 or any(stop in self._before(position) for stop in ".!?:\n")

    def is_topic(self, span: Span) -> bool:
        """Whether the question's grammar is about this name: "did Ann", "Ann's"."""
        before, after = self.words[: span[0]][-1:], self.words[span[1] :][:1]
        return after == ["s"] or not wordlists.words("recall-auxiliaries").isdisjoint(before)

    def is_setting(self, span: Span) -> bool:
        """Whether a name only sets the scene of a request: "a hotel in Paris", "a book like Dune"."""
        describes = not _BEFORE_A_SETTING.isdisjoint(self.words[: span[0]][-1:])
        return not self.asks_for_fact and not self.is_topic(span) and (describes or self.is_personal)

    def is_heading(self, span: Span) -> bool:
        """Whether the capitals are those of a title: "Dietary Restrictions"."""
        return span == (0, len(self.words)) and all(map(text.is_ordinary, self.words))

    def without_identifiers(self, span: Span) -> Span:
        """Less those at its ends, as in "Pia Norr INV-2041". It may be left empty."""
        start, end = span
        while start < end and self.words[end - 1] in self.identifiers:
            end -= 1
        while start < end and self.words[start] in self.identifiers:
            start += 1
        return start, end

    def are_joined(self, first: Span, second: Span) -> bool:
        between = self.words[first[1] : second[0]]
        if between:
            return between in (["and"], ["or"], ["s", "and"])
        are_alike = len({self.words[end - 1] in self.identifiers for _, end in (first, second)}) == 1
        return are_alike and self._before(second[0]) != " "  # "Ann, Bram" is a list; "Ann, INV-7" is none

    def _before(self, position: int) -> str:
        return self.written[self.tokens[position - 1].end : self.tokens[position].start]

    def _is_capitalised(self, position: int) -> bool:
        word, start, _ = self.tokens[position]
        ordinary = ["stopwords", "titles", "calendar"]
        if self.opens_sentence(position):
            ordinary += ["never-names", "sentence-openers", "recall-framing", "recall-light-words"]
        return self.written[start].isupper() and not any(word in wordlists.words(name) for name in ordinary)


def read(question: str, subjects: Sequence[str] = ()) -> Query:
    return Query(question, text.tokens(question)[:_TOKENS], subjects)


def _asks(words: Sequence[str]) -> bool:
    opens = not wordlists.words("recall-auxiliaries").isdisjoint(words[:1])
    return opens or not wordlists.words("recall-question-words").isdisjoint(words)


def is_light(term: str) -> bool:
    """Whether a term says too little to make a memory an answer."""
    return term in wordlists.words("recall-light-words") or term in wordlists.words("calendar")


def related(term: str) -> frozenset[str]:
    return _related().get(term, frozenset())


@cache
def _related() -> dict[str, frozenset[str]]:
    found: dict[str, frozenset[str]] = defaultdict(frozenset)
    for line in wordlists.lines("recall-related"):
        asked, _, met_by = line.partition(":")
        for word in asked.split():
            found[word] |= frozenset((met_by or asked).split()) - {word}
    return dict(found)
