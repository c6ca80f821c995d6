"""What a clause says: its main verb, its tense, and whether it is denied."""

from dataclasses import replace

from governance.rules import text
from governance.rules.contradiction import vocabulary
from governance.rules.contradiction.clause import Clause, Tense
from governance.rules.contradiction.words import Word

_RELATIVES = frozenset({"who", "which", "where"})
_PAST_AUXILIARIES = frozenset({"was", "were", "did", "had", "formerly"})
_PRESENT_AUXILIARIES = frozenset({"am", "is", "are", "has", "have", "do", "does", "can"})


def is_verb(word: Word) -> bool:
    if word.capital or (word.form == "s" and word.gap):
        return False
    return word.lemma in vocabulary.words("verbs") or word.form in vocabulary.words("auxiliaries")


def read_predicate(clause: Clause, rest: list[Word]) -> None:
    negators, fillers = vocabulary.words("negators"), vocabulary.words("fillers")
    kept: list[Word] = []
    for word in rest:
        if word.form in _RELATIVES and len(kept) > 1 and word.gap == ",":
            break
        if word.form in negators and not clause.denial and _denies_verb(word, kept):
            clause.denial = word
        elif word.form == "formerly":
            clause.tense = "past"
        elif word.form == "also":
            clause.adds = True
        elif word.capital or word.form not in fillers:
            kept.append(word)
    if not kept:
        return
    if clause.tense == "present":
        clause.tense = _tense(kept[0])
    if len(kept) > 1 and kept[0].lemma == "have" and _is_experience(kept[1:]):
        clause.tense = "past"
    while len(kept) > 1 and _only_helps(kept[0], kept[1]):
        kept = kept[1:]
    if kept[0].lemma == "own" and not kept[-1].capital:  # a boat, not a company
        kept[0] = replace(kept[0], lemma="have")
    clause.predicate, clause.lemmas = kept, [word.lemma for word in kept]


def _denies_verb(negator: Word, before: list[Word]) -> bool:
    """A later "not", as in "likes tea, not coffee", denies only a part."""
    verbs = [word for word in before[:4] if word.form not in vocabulary.words("auxiliaries")]
    return len(verbs) <= 1 or text.is_spaceless(negator.form)


def _tense(first: Word) -> Tense:
    if first.form in ("will", "shall", "would"):
        return "future"
    if first.form in _PRESENT_AUXILIARIES:
        return "present"
    inflected = first.form != first.lemma and not first.form.endswith(("s", "ing"))
    return (
        "past" if inflected or first.form in _PAST_AUXILIARIES | vocabulary.words("past-forms") else "present"
    )


def _is_participle(word: Word) -> bool:
    """Inflected, and unlike "children" or "older" a verb."""
    return not word.capital and _tense(word) == "past" and (word.form.endswith("ed") or is_verb(word))


def _is_experience(words: list[Word]) -> bool:
    """As in "has lived in York", unlike "has lived there since May" and "has been living there"."""
    ongoing = any(word.form in ("since", "for") for word in words) or (
        len(words) > 1 and words[1].form.endswith("ing")
    )
    return _is_participle(words[0]) and not ongoing


def _only_helps(word: Word, following: Word) -> bool:
    """Whether a word is the auxiliary of the next: "does like", "has moved", "is working"."""
    if word.form in ("will", "shall", "would"):
        return True
    if not (following.is_content or following.lemma in ("be", "have", "do")) or following.is_number:
        return False
    if word.lemma == "do":
        return True
    if word.lemma == "have":
        return _is_participle(following)
    return word.lemma == "be" and following.form.endswith("ing") and is_verb(following)
