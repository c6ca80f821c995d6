"""What a description of a scene implies about its subject."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import takewhile

from governance.rules.grounding import cues, lexicon, verbs
from governance.rules.grounding.reading import Word, Words, plain

_LONGEST_SUBJECT = 8
_LONGEST_PHRASE = 20
_PLACES = ("in", "on", "at", "near", "beside", "outside", "inside", "under", "behind", "with")


def _subject(words: Words) -> Words:
    """The opening "a tall man" or "two dogs"; never a name."""
    first = words[0]
    if not (first.article == "a" or first.is_number or first.form in lexicon.PLURALS):
        return []
    for at, word in enumerate(words[1 : _LONGEST_SUBJECT + 1], 1):
        if not word.is_open or verbs.ongoing(word) or (word.shape == "s" and first.article == "a"):
            return words[:at]
    return []


def _brings_someone_else(word: Word) -> bool:
    is_person = word.lemma in lexicon.PEOPLE or word.form in lexicon.PLURALS or word.form in lexicon.PRONOUNS
    return is_person or (word.form in lexicon.CONNECTIVES and word.key != "and")


def described(words: Words) -> Iterator[Words]:
    """A tall man in a hat is rowing on a lake: he is tall, is wearing a hat, is on a lake, is outside."""
    subject = _subject(words)
    if not subject or any(map(cues.qualifies, words)):
        return
    be, end = verbs.copula(words), len(subject)
    for adjective in subject[:-1]:
        if not adjective.is_number:
            yield [subject[-1], be, replace(adjective, article="")]
    for at in range(end, len(words)):
        word = words[at]
        rest = [
            word,
            *takewhile(lambda each: not verbs.is_finite(each), words[at + 1 : at + _LONGEST_PHRASE]),
        ]
        if _brings_someone_else(word):
            return
        nouns = {each.lemma for each in rest[1:5]}
        if at == end and word.form == "in" and nouns & lexicon.CLOTHES:
            yield [*subject, replace(plain("wearing"), shape="ing"), *rest[1:]]
        if word.lemma == "wear" and word.shape.endswith("ing"):
            yield [*subject, be, plain("in"), *rest[1:]]
        if at == end and word.form == "with":
            yield [*subject, plain("has"), *rest[1:]]
        if word.form in _PLACES and words[at - 1].lemma not in ("look", "point", "aim", "stare"):
            yield [*subject, be, *rest]
            if word.form in ("in", "on", "at") and nouns & lexicon.OUTDOORS:
                yield [*subject, be, plain("outside")]
                yield [*words[:at], plain("outside")]
