"""Signs, in a run of words, that it bears on the words around it."""

from itertools import pairwise

from governance.rules.grounding import lexicon, verbs
from governance.rules.grounding.reading import Word, Words


def distances(word: Word) -> bool:
    """Whether the word makes what follows it said, wanted or possible, rather than so."""
    return word.lemma in lexicon.ATTITUDES and not word.is_noun


def qualifies(word: Word) -> bool:
    return word.form in lexicon.NEGATORS or word.form in lexicon.LIMITERS or distances(word)


def changes_meaning(words: Words) -> bool:
    return any(
        word.form in lexicon.NEGATORS or word.form in lexicon.LIMITERS or word.form in ("or", "either")
        for word in words
    )


def denies(words: Words) -> bool:
    """Whether the words negate, offer alternatives to, or report what follows them."""
    return any(
        word.form in lexicon.NEGATORS or word.form in ("or", "either") or distances(word) for word in words
    )


def has_own_subject(words: Words) -> bool:
    """ "... and Kito lives", "..., Kito in": a second clause has begun."""
    for before, word in pairwise(words):
        if word.is_name and (before.key == "and" or "," in word.marks or ";" in word.marks):
            return True
        if before.key == "and" and (word.article or word.form in lexicon.DETERMINERS):
            return any(each.shape in ("s", "ed") for each in words[words.index(word) + 1 :])
    return False


def is_one_phrase(words: Words) -> bool:
    return not any(
        verbs.is_finite(word)
        or word.form in lexicon.PRONOUNS
        or (word.form in lexicon.CONNECTIVES and word.form != "and")
        for word in words
    )


def starts_phrase(word: Word) -> bool:
    return word.form in lexicon.PREPOSITIONS or (
        word.shape in ("ing", "past-ing", "ed", "participle") and not word.is_name
    )


def renames(words: Words) -> bool:
    return (
        words[0].form == "or"
        and len(words) > 1
        and all(word.is_open and not word.is_name for word in words[1:3])
        and not denies(words[1:])
    )
