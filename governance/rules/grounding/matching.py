"""Which word of a claim may stand for a word of the evidence, and which a claim may add."""

from itertools import takewhile

from governance.rules.grounding import lexicon, verbs
from governance.rules.grounding.cues import changes_meaning
from governance.rules.grounding.reading import Words

_PLACING = ("in", "at", "on")
_LONGEST_PHRASE = 8
_ADDABLE = lexicon.GRAMMAR | lexicon.PADDING | {"approximately", "kind", "type", "form", "wear", "year", "&"}


def stands_for(sentence: Words, at: int, claim: Words, index: int, binder: str = "") -> bool:
    said, claimed = sentence[at], claim[index]
    if binder and {said.form, claimed.form} == {"and", "but"}:
        return False
    if said.key == claimed.key:
        if said.shape == "ing" and said.form != claimed.form and _follow_one_verb(sentence, at, claim, index):
            return False  # who likes training may not like trains
        # Mr Little is not Mr Small.
        return verbs.allows(said, claimed) and (
            said.lemma == claimed.lemma or not (said.is_name and claimed.is_name)
        )
    if said.form in _PLACING and claimed.form in _PLACING and _is_dated(sentence, at):
        return not binder or _is_dated(claim, index)
    if binder or (said.is_name and claimed.is_name):  # "no dog" is not "no animal"
        return False
    if claimed.form in lexicon.IMPLIED.get(said.form, ()):
        return " " not in said.shape + claimed.shape or said.shape == claimed.shape or verbs.ongoing(said)
    if said.form == "in" and claimed.form == "wearing":
        is_worn = any(word.lemma in lexicon.CLOTHES for word in sentence[at + 1 : at + 4])
        return is_worn and claimed.shape == "ing" and sentence[at - 1].key in lexicon.ANIMATE
    if said.key in lexicon.MANNERS.get(claimed.key, ()):
        return not (said.article or claimed.article) and verbs.allows(said, claimed)
    return (
        said.key in lexicon.KINDS.get(claimed.key, ())
        and (said.shape == claimed.shape or claimed.key == "clothing")
        and not (index and claim[index - 1].form in lexicon.APPRAISALS)
        and not said.is_name
        and _is_particular(sentence, at)
    )


def _follow_one_verb(sentence: Words, at: int, claim: Words, index: int) -> bool:
    before = sentence[at - 1]
    is_verb = verbs.is_verb(before) or before.shape == "present"
    return (
        bool(at and index)
        and is_verb
        and before.key == claim[index - 1].key
        and before.key not in lexicon.ANIMATE
        and before.lemma not in lexicon.CLOTHES
    )


def _is_particular(sentence: Words, at: int) -> bool:
    """A bare noun names a class: who hates dogs may not hate animals. Who is feeding some, feeds animals."""
    for word in sentence[max(0, at - _LONGEST_PHRASE) : at + 1][::-1]:
        if word.article or word.is_number or word.form in lexicon.DETERMINERS or verbs.ongoing(word):
            return True
        if not word.is_open or (word is not sentence[at] and verbs.is_verb(word)):
            break
    return any(word.shape in ("ing", "is ing", "was ing") for word in sentence[1:_LONGEST_PHRASE])


def _is_dated(words: Words, at: int) -> bool:
    return any(word.is_month for word in words[at + 1 : at + 3])


def could_cover(sentence: Words, claim: Words) -> bool:
    """A quick test that spares the search: each word of substance has a possible source."""
    keys = {word.key for word in sentence}
    implied = {weaker for word in sentence for weaker in lexicon.IMPLIED.get(word.form, ())}
    return all(
        word.key in keys
        or word.form in implied
        or word.form in _ADDABLE
        or word.key in _ADDABLE
        or word.form in lexicon.DOERS
        or word.form in lexicon.DOERS.values()
        or not keys.isdisjoint(lexicon.KINDS.get(word.key, ()))
        or not keys.isdisjoint(lexicon.MANNERS.get(word.key, ()))
        for word in claim
    )


def adds_nothing(claim: Words, at: int, binder: str) -> bool:
    """Whether the claim says no more with this word than without it."""
    if claim[at].form in lexicon.PADDING:
        return True
    if at + 1 == len(claim):
        return False
    return _repeats(claim, at) or _spells_out(claim, at) or (not binder and _loosens(claim, at))


def _repeats(claim: Words, at: int) -> bool:
    """Grammar that only repeats: "a cat [that is] named", "in Leeds and [in] York"."""
    before, word, following = claim[at - 1 : at + 2]
    if word.key == "which":
        is_reduced = verbs.is_passive(following) or following.key in ("is", "was") or verbs.ongoing(following)
        return is_reduced or (word.form == "that" and before.lemma in lexicon.ATTITUDES)
    if word.key in ("is", "was") and before.key == "which":
        return True
    if before.key != "and":
        return False
    if word.form in lexicon.PREPOSITIONS or word.key in ("is", "was"):
        return any(each.form == word.form for each in claim[max(0, at - _LONGEST_PHRASE) : at])
    return word.form == claim[0].form and word.form in lexicon.PRONOUNS


def _spells_out(claim: Words, at: int) -> bool:
    """ "[On] 3 May", "in [the year] 2019", "stayed [for] two weeks", "helped [to] pay"."""
    before, word, following = claim[at - 1 : at + 2]
    if word.form == "for":
        is_span = any(each.lemma in lexicon.SPANS for each in claim[at + 2 : at + 3])
        return is_span and before.lemma in lexicon.LASTING
    return (
        (word.form == "on" and following.is_number and _is_dated(claim, at))
        or (word.key == "year" and word.article == "the" and following.is_number)
        or (word.form == "to" and before.lemma == "help" and not (following.article or before.is_noun))
    )


def _loosens(claim: Words, at: int) -> bool:
    """ "[About] 40", "[some] apples": vaguer than the evidence, and so no less true."""
    word, following = claim[at : at + 2]
    return (word.key == "approximately" and following.is_number) or (
        word.form == "some" and following.is_open and not following.is_number
    )


def gloss(claim: Words, sentence: Words) -> range:
    """Where "(2011 film)" stands in "Harbour (2011 film) is ...", if the sentence says that it is one."""
    start = next((at for at, word in enumerate(claim[:_LONGEST_PHRASE]) if "(" in word.marks), 0)
    end = next((at for at in range(start, len(claim)) if ")" in claim[at].marks), 0) if start else 0
    if end <= start or claim[end - 1].lemma not in lexicon.LABELS:
        return range(0)
    at = next((at for at, word in enumerate(sentence) if verbs.is_finite(word)), len(sentence))
    noun = list(takewhile(lambda word: word.is_open, sentence[at + 1 : at + _LONGEST_PHRASE]))
    is_class = bool(noun) and sentence[at].key == "is" and not changes_meaning(noun)
    is_said = is_class and {word.key for word in claim[start:end]} <= {word.key for word in noun}
    return range(start, end) if is_said else range(0)
