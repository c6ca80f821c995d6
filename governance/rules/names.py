"""Finding a person's name in text: by whole words, whatever the case, accents or separators.

Words are those of `frozen`, since the forms of an erased name become its markers.
"""

import re
from bisect import bisect_left
from collections.abc import Collection, Iterable, Iterator, Sequence
from difflib import SequenceMatcher
from itertools import accumulate

from governance.rules import doubts, frozen, phones, spellings, subjects, text, wordlists
from governance.rules.spellings import Reading

Words = tuple[str, ...]
Span = tuple[int, int]  # of words
REDACTED = "[redacted]"
_LONG_WORD = 8  # letters
_ALIKE, _ALIKE_IN_SOUND = 0.75, 0.5  # the share of letters that two spellings have in common
_GENERATIONS = frozenset({"jr", "sr"})
_SUFFIX = re.compile(r"-[a-z]+\b")  # "Tanaka-san", "Berg-owned"
_INSIDE_A_NAME = frozenset("-‐‑'’._,")


key = frozen.name_key


def forms(name: str) -> set[Words]:
    """A name as given, without its title, surname first, run together, and in Latin letters."""
    found = _forms(name)
    if not name.isascii() and len(frozen.words(name)) > 1:
        found |= _forms(" ".join("-".join(spellings.in_latin(each)) for each in name.split()))
    return found


def _forms(name: str) -> set[Words]:
    given = tuple(frozen.words(name))
    if not given or any(map(frozen.is_spaceless, given)):
        return {given} - {()}
    untitled = given[1:] if len(given) > 2 and given[0] in wordlists.words("titles") else given
    found = {given, untitled}
    # "O'Neill" and "Anne-Marie" are one name each, which people also write as one word.
    closed = tuple(filter(None, ("".join(frozen.words(each)) for each in name.split())))
    if len(closed) > 1 and len(untitled) < len(given):
        closed = closed[1:]
    if _all_distinctive(closed):
        found |= {order for each in (untitled, closed) for order in _orders(each)}
        found.add(("".join(closed),))
    elif len(untitled) > 1 and _all_distinctive(untitled):
        found |= {(untitled[-1], *untitled[:-1]), ("".join(untitled),)}
    return found


def _all_distinctive(words: Words) -> bool:
    return len(words) > 1 and parts(" ".join(words)) == set(words)


def _orders(words: Words) -> list[Words]:
    """With each word first in turn, since a surname may have several."""
    return [words[first:] + words[:first] for first in range(len(words))]


def parts(name: str) -> set[str]:
    """The words of a name that could stand for the person on their own."""
    common = wordlists.words("stopwords") | wordlists.words("titles")
    return {word for word in frozen.words(name) if len(word) > 1 and word.isalpha() and word not in common}


def spelt_out(name: str) -> set[Words]:
    """A person's own names, given name first, as written and in Latin letters. None for an address."""
    surname, comma, given = name.partition(",")
    if comma and parts(given):
        name = f"{given} {surname}"
    words = frozen.words(name)
    if "@" in name or not all(map(str.isalpha, words)):
        return set()
    if any(map(frozen.is_spaceless, words)):  # the family name comes first, and is mostly one character
        divided = name.split() if " " in name.strip() else [words[0], "".join(words[1:])]
        return {tuple(filter(None, map(spellings.romanised, reversed(divided))))}
    closed = ["".join(frozen.words(each)) for each in name.split()]
    titles = wordlists.words("titles")
    return {
        tuple(word for word in each if word and word not in titles)
        for each in (words, closed, spellings.in_latin(name))
    }


def is_like(word: str, own: str) -> bool:
    """As an initial, a short form or a slip is like a name: "T", "Tom" and "Thomas" for "Tomas"."""
    word, own = spellings.romanised(word), spellings.romanised(own)
    if min(len(word), len(own)) <= 1:
        return word[:1] == own[:1]
    likeness = SequenceMatcher(None, word, own)
    shared = likeness.find_longest_match().size
    return (
        likeness.ratio() >= _ALIKE
        or (shared >= 3 and shared >= min(len(word), len(own)) - 1)
        or (word[:2] == own[:2] and min(len(word), len(own)) <= 4)
        or (spellings.sound(word) == spellings.sound(own) and len(spellings.sound(own)) > 1)
        or (likeness.ratio() >= _ALIKE_IN_SOUND and spellings.sound(word) == spellings.sound(own))
    )


def may_be(other: str, name: str) -> bool:
    """Whether a name that shares a word with this one could mean the same person. "Mr Berg" could."""
    if set(frozen.words(other)).issuperset(frozen.words(name)):
        return True
    theirs = frozen.words(other if other.islower() else _SUFFIX.sub("", other))
    return any(all(_fits(word, own) for word in theirs) for own in spelt_out(name))


def _fits(word: str, own: Iterable[str]) -> bool:
    """Whether a word could stand beside a part of their name without making it someone else's."""
    lists = ("titles", "name-leads", "name-particles", "stopwords", "calendar")
    if any(word in wordlists.words(each) for each in lists) and word not in wordlists.words("word-names"):
        return True
    return any(is_like(word, each) for each in own) or (len(word) > 1 and text.is_ordinary(word))


def sought_forms(passage: str, lengths: Collection[int]) -> Iterator[Words]:
    """Every run of words and every number that could be the form of some name."""
    for reading, _ in spellings.decodings(passage):
        words = frozen.words(reading)
        yield from (run for _, run in frozen.runs(words, lengths))
        if not reading.isascii() and (latin := spellings.in_latin(reading)) != words:
            yield from (run for _, run in frozen.runs(latin, lengths) if _is_full(run))
        for number in phones.numbers(reading):
            if not phones.is_labelled_otherwise(reading, number):
                yield from ((mark,) for mark in number.sought)


def possible_forms(passage: str, lengths: Collection[int]) -> Iterator[Words]:
    """The runs of words in which every release has found a name, for when only the name's hash is left."""
    written, *decoded = frozen.readings(passage)
    yield from (run for _, run in frozen.runs(frozen.words(written), lengths))
    yield from (
        run for each in decoded for _, run in frozen.runs(frozen.words(each), lengths) if _is_full(run)
    )


def _is_full(form: Words) -> bool:
    """A marker cannot tell a name that was run together from a single one, except by its length."""
    return len(form) > 1 or (len(form) == 1 and len(form[0]) >= _LONG_WORD)


def is_another_party(longer: str, name: str) -> bool:
    """Whether `longer`, which holds `name`, means someone else: "Ann Lee" does, "Nurse Ann" does not.

    A full name stands whole beside any ordinary word. One word needs more, as "Ann Castle" shows.
    """
    return _is_extended(longer, name, by_any_word=len(frozen.words(name)) == 1)


def longer_names(passages: Iterable[str], known: Sequence[str]) -> set[str]:
    """Others whom a name would match, though they are no subject: "We met Mary Ann Lee at Ann Lee Hall"."""
    matcher = Matcher(known)
    return {
        longer
        for passage in passages
        if matcher.names(passage)
        for longer in subjects.full_names(passage)
        if matcher.names(longer)
        and all(_is_extended(longer, name, by_any_word=False, in_prose=_is_prose(passage)) for name in known)
    }


def _is_prose(passage: str) -> bool:
    """In a heading every word has a capital, so one more says nothing."""
    return any(word.isalpha() and word.islower() for word in passage.split())


def _is_extended(longer: str, name: str, *, by_any_word: bool, in_prose: bool = False) -> bool:
    """Whether, wherever `name` stands in `longer`, a word beside it belongs to the same name."""
    tokens = frozen.tokens(longer)
    common = wordlists.words("stopwords") | wordlists.words("titles")
    days = {word for line in wordlists.lines("calendar") for word in line.split()[:1]} - wordlists.words(
        "word-names"
    )

    def extends(at: int, after: bool) -> bool:
        if not 0 <= at < len(tokens):
            return False
        word, left = tokens[at].word, at - after
        gap = longer[tokens[left].end : tokens[left + 1].start]
        if not _INSIDE_A_NAME.issuperset("".join(gap.split())):  # as the "@" of an address
            return False
        if after and word in _GENERATIONS:
            return True
        if word in common or word in days or (not after and word in wordlists.words("name-leads")):
            return False
        if (
            not by_any_word
            and len(word) <= 3
            and longer[tokens[at].end - 1].isupper()
            and not longer.isupper()
        ):
            return len(word) == 1  # an initial, but not "CEO" or "PhD"
        goes_on = (gap == "-" or (after and in_prose)) and longer[tokens[at].start].isupper()
        return by_any_word or goes_on or not text.is_ordinary(word)

    spans = _spans([each.word for each in tokens], forms(name))
    return all(extends(start - 1, after=False) or extends(end, after=True) for start, end in spans)


class _Trie(dict[str, "_Trie"]):
    """Names by their words, so that looking for many costs what looking for the longest does."""

    def __init__(self, names: Iterable[Words] = ()) -> None:
        self.ends_a_name = False
        for name in names:
            node = self
            for word in name:
                node = node.setdefault(word, _Trie())
            node.ends_a_name = True

    def end_of_longest(self, words: Sequence[str], start: int) -> int:
        """Of the names that begin at `start`, or 0."""
        node, end = self, 0
        for at in range(start, len(words)):
            if words[at] not in node:
                break
            node = node[words[at]]
            if node.ends_a_name:
                end = at + 1
        return end


class Matcher:
    """Finds `names`, except where that is doubtful or only a part of the name of one of the `others`."""

    def __init__(self, names: Iterable[str], others: Iterable[str] = (), *, firms: bool = False) -> None:
        """With `firms`, "Hale & Weiss" counts even if the name was given without its "&"."""
        names = list(names)
        self._may_be_a_firm = firms or any(sign in name for name in names for sign in "&/")
        self.numbers = [number for name in names if (number := phones.parse(name))]
        self._marks = {mark for number in self.numbers for mark in number.marks}
        self.word_forms = {form for name in names for form in forms(name)}
        self.forms = self.word_forms | {(mark,) for mark in self._marks}
        self._full = {
            form for name in names for form in forms(name) if _is_full(form) or len(frozen.words(name)) > 1
        }
        self.parts = {part for name in names if len(frozen.words(name)) > 1 for part in parts(name)}
        self._own = {word for name in names for words in spelt_out(name) for word in words}
        self._others = _Trie({tuple(frozen.words(name)) for name in others} - self.forms - {()})

    def names(self, passage: str) -> bool:
        return any(map(self._hits, spellings.readings(passage)))

    def is_divided(self, one: str, following: str) -> bool:
        """Whether a line break between two sentences divides the name."""
        return not (self.names(one) or self.names(following)) and self.names(one + following)

    def names_in_part(self, passage: str) -> bool:
        reading = next(spellings.readings(passage))
        return any(
            not doubts.Run(passage, reading.tokens, *span).is_doubtful()
            and not self._is_another_persons(reading, span[0])
            for span in self._uncovered(reading.words, _spans(reading.words, {(p,) for p in self.parts}))
        )

    def without_names(self, passage: str) -> str:
        """Where decoding shows more of the name, the text comes back decoded."""
        readings = list(spellings.readings(passage))
        best = max(readings, key=lambda each: len(self._hits(each))).text
        places = sorted(
            (each.tokens[start].start, each.tokens[end - 1].end)
            for each in readings
            if each.text == best
            for start, end in [*self._hits(each), *self._any_form_or_part(each)]
        )
        kept, position = [], 0
        for start, end in places:
            if start >= position:
                kept += [best[position:start], REDACTED]
            position = max(position, end)
        return "".join([*kept, best[position:]])

    def _any_form_or_part(self, reading: Reading) -> list[Span]:
        wanted = self.word_forms | {(part,) for part in self.parts}
        spans = self._uncovered(reading.words, _spans(reading.words, wanted))
        return spans + self._numbers(reading, in_any_country=True)

    def _whole(self, reading: Reading) -> list[Span]:
        return _spans(reading.words, self._full if reading.full_names_only else self.word_forms)

    def _hits(self, reading: Reading) -> list[Span]:
        found = [
            span
            for span in self._uncovered(reading.words, self._whole(reading))
            if not (run := doubts.Run(reading.text, reading.tokens, *span)).is_doubtful()
            and (self._may_be_a_firm or not run.is_a_pair())
            and not self._follows_a_country_code(reading, span)
        ]
        return found + self._numbers(reading, in_any_country=False)

    def _follows_a_country_code(self, reading: Reading, span: Span) -> bool:
        """The groups of a phone alias are words too, but there only the whole number decides."""
        abroad = (each for each in phones.numbers(reading.text) if each.national) if self._marks else ()
        return any(start < span[0] < end for start, end in (span_of(each, reading) for each in abroad))

    def _numbers(self, reading: Reading, *, in_any_country: bool) -> list[Span]:
        return [
            span_of(number, reading)
            for number in (phones.numbers(reading.text) if self._marks else ())
            if self._marks & (number.sought_in_any_country if in_any_country else number.sought)
            and not phones.is_labelled_otherwise(reading.text, number)
        ]

    def _uncovered(self, words: Sequence[str], hits: list[Span]) -> list[Span]:
        if not hits or not self._others:
            return hits
        ends = [self._others.end_of_longest(words, start) for start in range(hits[-1][0] + 1)]
        reached = [0, *accumulate(ends, max)]  # by the longer names that start before each word
        return [(start, end) for start, end in hits if reached[start] < end and ends[start] <= end]

    def _is_another_persons(self, reading: Reading, at: int) -> bool:
        """Whether a part of the name stands in a full name that cannot be theirs, as in "Kenji Sato"."""
        run = doubts.Run(reading.text, reading.tokens, at, at + 1)
        beside = [near for near in (at - 1, at + 1) if run.is_capital(near) and run.gap(max(at, near)) == " "]
        words = [run.word(near) for near in beside]
        if not run.is_capital(at) or run.nearby.isupper() or self._own.intersection(words):
            return False
        return any(len(word) > 1 and word.isascii() and not _fits(word, self._own) for word in words)

    def about(self, sentences: Sequence[str | None]) -> set[int]:
        """The sentences that name the person, or go on about them. None stands for a redacted one."""
        found: set[int] = set()
        if not any(sentence and self.names(sentence) for sentence in sentences):
            return found
        topic = False
        for position, sentence in enumerate(sentences):
            if sentence is None:
                continue
            if self.names(sentence) or self.names_in_part(sentence):
                topic = True
            elif introduces_someone(sentence):
                topic = False
                continue
            elif not (topic and wordlists.words("pronouns") & set(frozen.words(sentence))):
                continue
            found.add(position)
        return found


class Contacts(Matcher):
    """Finds numbers and addresses that lead only to an offer, so a number without a country code fits any."""

    def _hits(self, reading: Reading) -> list[Span]:
        return sorted({*super()._hits(reading), *self._numbers(reading, in_any_country=True)})


def span_of(number: phones.Number, reading: Reading) -> Span:
    first, last = (bisect_left(reading.tokens, at, key=lambda token: token.start) for at in number[2:])
    return min(first, last - 1), last


def _spans(words: Sequence[str], wanted: set[Words]) -> list[tuple[int, int]]:
    lengths = {len(form) for form in wanted}
    return sorted((start, start + len(run)) for start, run in frozen.runs(words, lengths) if run in wanted)


def introduces_someone(sentence: str) -> bool:
    """Opens with another full name or a speaker's label, so later pronouns mean somebody else."""
    opening = frozen.tokens(sentence)[:2]
    ordinary = wordlists.words("stopwords") | wordlists.words("pronouns")
    if len(opening) < 2 or opening[0].word in ordinary or not sentence[opening[0].start].isupper():
        return False
    between = sentence[opening[0].end : opening[1].start].strip()
    if between == ":":
        return opening[1].word not in wordlists.words("third-person")
    return not between and opening[1].word not in ordinary and sentence[opening[1].start].isupper()
