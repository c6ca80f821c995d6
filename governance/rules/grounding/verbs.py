"""Tense and voice. Auxiliaries are folded into their verb, as its `shape`."""

from dataclasses import replace
from itertools import pairwise

from governance.rules.grounding import lexicon
from governance.rules.grounding.reading import Word, Words, plain

_PLAIN = {"am": "is", "are": "is", "were": "was", "have": "has", "does": "do"}
_FOLDED = ("is", "was", "has", "had", "do", "did", "be", "been", "being")

# Shapes that say the same. Any other shape is only itself.
_SAME = {
    "do base": "base",
    "did base": "ed",
    "has ed": "ed",
    "had ed": "ed",
    "has been ed": "was ed",
    "had been ed": "was ed",
}
# What a shape in the evidence allows the claim to use.
_ALLOWS = {
    "base": ("is ing", "present", "ing"),
    "present": ("base", "s", "is ing"),
    "s": ("base", "present", "is ing", "ing"),
    "ing": ("is ing", "present", "s", "base", "past-ing"),
    "is ing": ("ing", "present", "s", "base"),
    "was ing": ("ed", "past-ing"),
    "past-ing": ("ed", "was ing", "ing"),
    "ed": ("was ing", "participle", "past-ing"),
    "participle": ("ed", "is ed", "was ed"),
    "was ed": ("participle",),
    "has been ing": ("is ing",),
    "is ed": ("was ed", "participle"),
    "is being ed": ("is ed",),
    "being ed": ("ed", "participle"),
}


def _ending(word: Word) -> str:
    if not word.is_open or not word.form.isalpha() or word.form in lexicon.UNINFLECTED:
        return "base"
    if word.form in lexicon.PLURALS:
        return "s"
    if word.form in lexicon.PARTICIPLES:
        return "ed"
    if word.form.endswith("ing") and len(word.form) > 4:
        return "ing"
    if word.lemma == word.form:
        return "ed" if word.form.endswith("ed") and not word.form.endswith("eed") else "base"
    return "s" if word.form.endswith("s") else "ed"


def shaped(words: Words) -> Words:
    found: Words = []
    for word in words:
        if (key := _PLAIN.get(word.form, word.form)) in _FOLDED:
            word = replace(word, key=key)
        ending = _ending(word)
        if found and word.is_name and ending != "s":  # Alfred, Beijing
            ending = "base"
        helpers = _take_helpers(found, ending) if word.is_open and not (word.article or word.marks) else []
        if word.form in lexicon.ING_NOUNS and not (helpers or (found and found[-1].key in lexicon.ANIMATE)):
            ending = "base"
        shape = " ".join([*(helper.key for helper in helpers), ending])
        marks = helpers[0].marks if helpers else word.marks
        continues = bool(found) and found[-1].indefinite and word.is_open and not helpers and ending != "s"
        indefinite = word.article == "a" or (
            continues and not (word.article or marks) and (ending == "base" or found[-1].is_name)
        )
        found.append(replace(word, indefinite=indefinite, marks=marks, shape=_SAME.get(shape, shape)))
    return _nouns(_present_verbs(_participles(found)))


def _nouns(words: Words) -> Words:
    determined = False
    for at, word in enumerate(words):
        following = words[at + 1] if at + 1 < len(words) else None
        determined = (
            bool(word.article)
            or word.form in lexicon.DETERMINERS
            or (determined and word.is_open and not word.marks and word.shape == "base")
        )
        closes = (
            following is None
            or following.key == "and"
            or is_finite(following)
            or following.form in ("of", "in", "for", "since")
        )
        if word.article or (determined and closes and word.is_open):
            words[at] = replace(word, is_noun=True)
    return words


def _present_verbs(words: Words) -> Words:
    """The "live" of "I live" may become "lives", which "son" may not become "sons"."""
    has_subject = expects_verb = False
    for at, word in enumerate(words):
        if (
            expects_verb
            and word.shape == "base"
            and word.is_open
            and not (word.article or word.is_name or word.is_number or is_adverb(word))
        ):
            words[at] = replace(word, shape="present")
        has_subject = has_subject or word.form in ("i", "we", "they")
        is_transparent = is_adverb(word) or word.form in ("not", "never", "always")
        starts_predicate = (
            word.key == "and"
            and at + 2 < len(words)
            and (bool(words[at + 2].article) or words[at + 2].form in lexicon.PREPOSITIONS)
        )
        expects_verb = (
            word.form in ("i", "we", "they")
            or (expects_verb and is_transparent)
            or (has_subject and starts_predicate)
        )
    return words


def _participles(words: Words) -> Words:
    """Tell "a film made in Leeds" from "she made it", and give "living" the tense of its sentence."""
    past = any(
        word.shape.startswith("was") or word.key in ("was", "had") or _is_past_verb(before, word)
        for before, word in pairwise(words)
    )
    described = False
    for at, word in enumerate(words):
        following = words[at + 1].form if at + 1 < len(words) else ""
        if word.shape == "ing" and past:
            words[at] = replace(word, shape="past-ing")
        elif word.shape == "ed" and (following in lexicon.PREPOSITIONS or (described and following == "and")):
            has_subject = at and (words[at - 1].form in lexicon.PRONOUNS or words[at - 1].key == "which")
            if not has_subject and (described or at == 0 or following == "by" or word.form == "born"):
                words[at] = replace(word, shape="participle")
        described = word.key in ("is", "was") or is_passive(word) or (described and word.key != "which")
    return words


def _is_past_verb(before: Word, word: Word) -> bool:
    return (
        word.shape == "ed"
        and not (before.article or word.is_joined)
        and (before.is_name or before.form in lexicon.PRONOUNS)
        and not word.marks
    )


def _take_helpers(before: Words, ending: str) -> Words:
    """Remove and return the auxiliaries of the verb that comes next."""
    if ending == "s":
        return []
    wanted = {"base": ("do", "did"), "ing": _FOLDED[:2] + _FOLDED[6:], "ed": _FOLDED[:4] + _FOLDED[6:]}[
        ending
    ]
    helpers: Words = []
    for at in range(len(before) - 1, max(len(before) - 6, -1), -1):
        if before[at].key in wanted:
            wanted = ("has", "had", "is", "was") if before[at].key in ("been", "being") else ()
            helpers.insert(0, before.pop(at))
        elif not (
            is_adverb(before[at]) or before[at].form in ("not", "never", "first", "best", "once", "always")
        ):
            break
    return helpers


def is_adverb(word: Word) -> bool:
    return word.form in lexicon.ASIDES or (word.form.endswith("ly") and not word.is_name)


def is_passive(word: Word) -> bool:
    return word.shape.endswith(" ed")


def is_finite(word: Word) -> bool:
    """Certainly the main verb of a clause."""
    return " " in word.shape or word.form in lexicon.AUXILIARIES


def is_verb(word: Word) -> bool:
    """Could be the main verb of a clause."""
    return is_finite(word) or (word.shape in ("s", "ed", "participle") and not word.is_name)


def copula(words: Words) -> Word:
    """The "is" or "was" that fits the sentence, whose first sure verb sets the tense."""
    for before, word in pairwise(words):
        if word.key in ("was", "had") or word.shape.startswith("was") or word.shape == "past-ing":
            return plain("was")
        if (
            word.key in ("is", "has")
            or word.form in lexicon.MODALS
            or word.shape.startswith("is")
            or word.shape == "present"
        ):
            return plain("is")
        if word.shape == "ed" and not _is_adjective(before, word):
            return plain("was")
        if word.shape in ("ing", "s") and before.key in lexicon.ANIMATE and before.indefinite:
            return plain("is")
    return plain("is")


def _is_adjective(before: Word, word: Word) -> bool:
    """The "striped" of "a striped hat" and "in striped socks"."""
    return (
        bool(word.article)
        or word.is_joined
        or before.form in lexicon.PREPOSITIONS
        or before.form in lexicon.DETERMINERS - {"this"}
    )


def allows(said: Word, claimed: Word) -> bool:
    if said.shape == claimed.shape or (said.form == claimed.form and " " not in said.shape + claimed.shape):
        return True
    # "Roberts" is not "Robert", and "a cat" is not "cats".
    if (said.is_name and claimed.is_name) or (said.article and (claimed.shape == "s" or ongoing(said))):
        return False
    return claimed.shape in _ALLOWS.get(said.shape, ())


def ongoing(word: Word) -> bool:
    return word.shape.endswith("ing")
