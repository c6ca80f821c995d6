"""Signs, in a run of words, that it bears on the words around it."""

from itertools import pairwise

from governance.rules.grounding import lexicon, verbs
from governance.rules.grounding.reading import Word, Words

_LONGEST_SUBJECT = 10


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
        or (word.form in lexicon.PRONOUNS and word.form not in ("me", "him", "us", "them"))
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


def is_title(words: Words) -> bool:
    """ "The jazz singer", "the 1815 novel": what stands before a name to say what it names."""
    return (
        (words[-1].lemma in lexicon.ROLES or words[-1].lemma in lexicon.LABELS)
        and words[-1].shape == "base"
        and all((word.is_open or word.form == "and") and word.shape == "base" for word in words[:-1])
        and not any(word.article or word.after_pause for word in words[1:])
        and not any(map(qualifies, words))
    )


def subject_end(words: Words) -> int:
    """Where the noun phrase that opens the words ends, at a verb or a pause; 0 if none does."""
    if words and words[0].form in lexicon.PRONOUNS:
        return int(len(words) > 1 and words[0].form != "there")
    for at, word in enumerate(words[:_LONGEST_SUBJECT]):
        following = words[at + 1 : at + 2]
        is_verb = verbs.is_finite(word) or (
            verbs.is_verb(word) and not word.article and not any(map(verbs.is_finite, following))
        )
        if at and (
            word.after_pause
            or ((is_verb or verbs.is_adverb(word) or word.form == "not") and words[at - 1].is_open)
        ):
            return at
        is_link = word.form in lexicon.DETERMINERS or (at and word.form in ("of", "&"))
        if (
            not (is_link or word.is_open)
            or qualifies(word)
            or verbs.is_adverb(word)
            or (not at and starts_phrase(word) and not word.article)
        ):
            break
    return 0


def takes_back(bracketed: Words) -> bool:
    """ "(not really)", "(until 2020)", "(Bram claims)"; not "(formerly Acme)" nor "(or Eddie)"."""
    renames_it = bracketed[0].form in ("or", "formerly", "previously", "originally") and bracketed[-1].is_name
    return (changes_meaning(bracketed[:1]) and not renames_it) or any(
        word.form in lexicon.NEGATORS or (distances(word) and word.shape != "participle")
        for word in bracketed
    )
