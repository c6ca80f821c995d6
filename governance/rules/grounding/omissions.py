"""Which words of the evidence a claim may leave out. What no check here allows must stay."""

from governance.rules.grounding import lexicon, verbs
from governance.rules.grounding.reading import Word, Words

_RELATIVES = ("who", "which", "that")
_JOINERS = ("and", "but")
_CLAUSE_OPENERS = (*_JOINERS, "while", "because", "although", "though", "whereas", "where", "when")


def distances(word: Word) -> bool:
    return (
        word.lemma in lexicon.ATTITUDES
        and not word.article
        and not (word.is_name and word.shape == "base" and word.form not in lexicon.AUXILIARIES)
    )


def _changes_meaning(words: Words) -> bool:
    return any(
        word.form in lexicon.NEGATORS or word.form in lexicon.LIMITERS or word.form in ("or", "either")
        for word in words
    )


def _is_one_phrase(words: Words) -> bool:
    return not any(
        verbs.is_finite(word)
        or word.form in lexicon.PRONOUNS
        or (word.form in lexicon.CONNECTIVES and word.form != "and")
        for word in words
    )


def _starts_phrase(word: Word) -> bool:
    return word.form in lexicon.PREPOSITIONS or (
        word.shape in ("ing", "past-ing", "ed", "participle") and not word.is_name
    )


def _adverbs(before: Word, gap: Words, after: Word) -> bool:
    """She [also] sings."""
    return all(verbs.is_adverb(word) or word.form == "that" for word in gap) and not _changes_meaning(gap)


def _modifiers(before: Word, gap: Words, after: Word) -> bool:
    """He has a [large, black] dog."""
    if not after.is_open or after.article or _changes_meaning(gap):
        return False
    if after.is_number:  # only the finer part of a date
        return gap[-1].key.endswith("(month)") or (after.key.endswith("(month)") and len(gap) == 1)
    if after.is_name and gap[-1].form == "and":
        return False
    if not all(word.is_open or word.form == "and" or word.form in lexicon.DETERMINERS for word in gap):
        return False
    if any(word.article or word.form == "'s" for word in gap[1:]) or gap[0].form == "'s":
        return False
    if any(distances(word) or verbs.is_finite(word) for word in gap) or gap[0].marks or after.after_pause:
        return False
    if gap[0].article or not before.is_open or gap[0].is_number or not gap[0].is_open:
        return before.form not in lexicon.PRONOUNS or bool(gap[0].article)
    return all(word.shape == "base" and not word.is_name for word in gap)


def _rest_of_name(before: Word, gap: Words, after: Word) -> bool:
    """Ilse [Marten] joined."""
    return before.is_name and all(word.is_name and not word.marks and not word.article for word in gap)


def _aside(before: Word, gap: Words, after: Word) -> bool:
    """Ilse[, who runs the depot,] joined."""
    if "(" in gap[0].marks and ")" in after.marks:
        return not _changes_meaning(gap[:1])
    return (
        gap[0].after_pause
        and after.after_pause
        and (verbs.is_finite(after) or after.shape != "base" or not after.is_open)
        and not any(word.marks.count(";") or distances(word) for word in gap)
        and not _changes_meaning(gap)
    )


def _phrase(before: Word, gap: Words, after: Word) -> bool:
    """A man [in a red coat] is waiting. She moved [with her son] to Leeds."""
    return (
        (before.is_open or before.form in lexicon.PRONOUNS)
        and gap[-1].is_open
        and (gap[0].form in lexicon.PREPOSITIONS or gap[0].shape in ("ing", "past-ing", "participle"))
        and (not after.is_open or after.shape != "base")
        and after.form not in ("of", "'s")
        and not after.article
        and _is_one_phrase(gap)
        and not _changes_meaning(gap)
        and not any(map(distances, gap))
    )


def _conjunct(before: Word, gap: Words, after: Word) -> bool:
    """Ilse [joined in 2021 and] runs the depot."""
    while len(gap) > 1 and verbs.is_adverb(gap[-1]):
        gap = gap[:-1]
    return (
        gap[-1].form in _JOINERS
        and gap[0].form != "'s"
        and not (gap[0].is_number and after.is_number)
        and _is_one_phrase(gap[1:-1])
        and not _changes_meaning(gap)
        and not any(map(distances, gap))
    )


def _description(before: Word, gap: Words, after: Word) -> bool:
    """Ilse [is a planner who] lives in Leeds. It is [a film] made in Leeds."""
    start = 1 if gap[0].key in ("is", "was") else 0
    return (
        (start == 1 or before.key in ("is", "was"))
        and len(gap) > start
        and bool(gap[start].article)
        and (gap[-1].form in _RELATIVES or _starts_phrase(after))
        and after.form != "of"
        and all(word.is_open or word.form == "and" for word in gap[start:-1])
        and not _changes_meaning(gap)
    )


def _relative(before: Word, gap: Words, after: Word) -> bool:
    """She has a cat [that is] named Biscuit."""
    return gap[0].form in _RELATIVES and all(word.key in ("is", "was") for word in gap[1:])


def _further_conjunct(before: Word, gap: Words, after: Word) -> bool:
    """She met Bram [and Edda] in Leeds."""
    return (
        gap[0].form == "and"
        and len(gap) > 1
        and all(word.is_open and not verbs.is_finite(word) for word in gap[1:])
        and (not after.is_open or after.shape != "base")
        and (not any(word.shape == "ed" for word in gap) or before.shape == "ed")
        and not _changes_meaning(gap)
        and not any(map(distances, gap))
    )


def _other_name(before: Word, gap: Words, after: Word) -> bool:
    """The depot [, or warehouse,] is shut."""
    return gap[0].form == "or" and gap[0].after_pause and after.after_pause and _is_one_phrase(gap[1:])


def _denied_alternative(gap: Words) -> bool:
    """She has no cat [or dog]."""
    return 1 < len(gap) <= 4 and "or" in (gap[0].form, gap[-1].form) and sum(not w.is_open for w in gap) == 1


_BETWEEN = (
    _adverbs,
    _modifiers,
    _rest_of_name,
    _aside,
    _phrase,
    _conjunct,
    _further_conjunct,
    _description,
    _relative,
    _other_name,
)


def may_skip(before: Word, gap: Words, after: Word, binder: str) -> bool:
    """Whether `before` and `after` still belong together without the words between them."""
    if binder:
        return (
            ("(" in gap[0].marks and ")" in after.marks and not _changes_meaning(gap[:1]))
            or (binder in lexicon.NEGATORS and _denied_alternative(gap))
            or all(word.form in lexicon.PADDING or word.form == "that" for word in gap)
        )
    return any(check(before, gap, after) for check in _BETWEEN)


def _last_clause(words: Words) -> Words:
    start = max((at for at, word in enumerate(words) if word.after_pause or word.form == "but"), default=0)
    return words[start:]


def _vouches(lead: Words) -> bool:
    """Whether words that end before a "that" leave what follows it true."""
    verb, rest = lead[-1], _last_clause(lead)[:-1]
    if any(map(distances, rest)) or any(word.form == "that" for word in lead):
        return False
    # "I don't know that it is" is doubt, where "she doesn't know that it is" is not.
    if verb.lemma in lexicon.FACTIVES and (
        verb.shape == "ed" or not any(w.form in ("i", "we") for w in rest)
    ):
        return True
    return verb.lemma in lexicon.FACTIVES | lexicon.FINDINGS and not _changes_meaning(rest)


def may_start(lead: Words, first: Word) -> bool:
    """Whether what begins at `first` is asserted, after the words that lead up to it."""
    if not lead:
        return True
    if lead[-1].form == "that" and len(lead) > 1:
        return _vouches(lead[:-1])
    if any(map(distances, lead)) or any(word.form == "that" for word in lead):
        return False
    if lead[-1].form == "but":
        return True
    if _changes_meaning(lead):
        return False
    if first.after_pause or lead[-1].form in _CLAUSE_OPENERS or all(map(verbs.is_adverb, lead)):
        return True
    lead = _last_clause(lead)
    if len(lead) > 1 and lead[-1].form == "of" and lead[-2].lemma in lexicon.GROUPS:
        lead = lead[:-1]
    return not first.article and all(
        (word.is_open or word.form in lexicon.DETERMINERS)
        and word.form != "'s"
        and (at == 0 or (word.shape in ("base", "ing") and not word.article))
        for at, word in enumerate(lead)
    )


def may_end(last: Word, rest: Words, binder: str) -> bool:
    """Whether the statement is whole at `last`, without the words that follow."""
    if not rest:
        return True
    following = rest[0]
    if following.form == "or":
        renames = following.after_pause and len(rest) > 1 and _is_one_phrase(rest[1:]) and not binder
        return binder in lexicon.NEGATORS or renames
    if _changes_meaning(rest[:1]) or following.form in ("'s", "than"):
        return False
    if following.after_pause:
        return not any(map(distances, rest[:4]))
    if binder:
        new_clause = following.form == "and" and any(map(verbs.is_finite, rest[1:3]))
        return following.form in ("but", "although", "while") or (
            new_clause and binder not in lexicon.BINDERS
        )
    if following.is_number:
        return last.key.endswith("(month)")
    if verbs.is_finite(following):
        return False
    return (
        not following.is_open
        or bool(following.article)
        or _starts_phrase(following)
        or verbs.is_adverb(following)
    )
