"""Which words of the evidence a claim may leave out. What no check here allows must stay."""

from itertools import pairwise, takewhile

from governance.rules.grounding import lexicon, verbs
from governance.rules.grounding.reading import Word, Words

_RELATIVES = ("who", "which", "that")
_JOINERS = ("and", "but")
_CLAUSE_OPENERS = (*_JOINERS, "then", "while", "because", "although", "though", "whereas", "where", "when")


def distances(word: Word) -> bool:
    return (
        word.lemma in lexicon.ATTITUDES
        and not word.article
        and not (word.is_name and word.shape == "base" and word.form not in lexicon.AUXILIARIES)
    )


def qualifies(word: Word) -> bool:
    return word.form in lexicon.NEGATORS or word.form in lexicon.LIMITERS or distances(word)


def _changes_meaning(words: Words) -> bool:
    return any(
        word.form in lexicon.NEGATORS or word.form in lexicon.LIMITERS or word.form in ("or", "either")
        for word in words
    )


def _denies(words: Words) -> bool:
    """Whether the words negate, offer alternatives to, or report what follows them."""
    return any(
        word.form in lexicon.NEGATORS or word.form in ("or", "either") or distances(word) for word in words
    )


def _has_own_subject(words: Words) -> bool:
    """ "... and Kito lives", "..., Kito in": a second clause has begun."""
    for before, word in pairwise(words):
        if word.is_name and (before.key == "and" or "," in word.marks or ";" in word.marks):
            return True
        if before.key == "and" and (word.article or word.form in lexicon.DETERMINERS):
            return any(each.shape in ("s", "ed") for each in words[words.index(word) + 1 :])
    return False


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
    return all(word.form in lexicon.ASIDES or word.form == "that" for word in gap)


def _modifiers(before: Word, gap: Words, after: Word) -> bool:
    """He has a [large, black] dog."""
    if not after.is_open or after.article or after.after_pause or gap[0].after_pause or _changes_meaning(gap):
        return False
    if after.is_number:  # only the finer part of a date
        return len(gap) <= 2 and (gap[-1].is_month or (after.is_month and len(gap) == 1))
    if not _are_modifiers(gap) or (before.is_number and any(word.is_number for word in gap)):
        return False
    if after.is_name and (gap[-1].form == "and" or gap[-1].is_name):  # New York is not York
        return False
    if gap[0].article or gap[0].is_number or not gap[0].is_open:
        return True
    if not before.is_open:
        return before.form not in lexicon.PRONOUNS and not (before.form == "to" and verbs.ongoing(after))
    # After a noun the gap could be its verb: "Noor [quit] smoking".
    if after.shape not in ("base", "s"):
        return False
    if before.indefinite or before.is_number:
        return not any(word.form == "and" for word in gap)
    return (bool(before.article) or (before.shape != "base" and not before.is_name)) and not any(
        map(verbs.is_verb, gap)
    )


def _are_modifiers(gap: Words) -> bool:
    return (
        all(word.is_open or word.form == "and" or word.form in lexicon.DETERMINERS for word in gap)
        and not any(
            word.form == "'s" or word.is_symbol or distances(word) or verbs.is_finite(word) for word in gap
        )
        and not any(word.article for word in gap[1:])
        and (gap[-1].form in lexicon.ASIDES or not verbs.is_adverb(gap[-1]))
    )


def _part_of(before: Word, gap: Words, after: Word) -> bool:
    """She lives in [the northern part of] Leeds."""
    return (
        len(gap) > 1
        and gap[-1].form == "of"
        and gap[-2].lemma in lexicon.PARTS | lexicon.SORTS
        and all(word.is_open for word in gap[:-1])
        and not _changes_meaning(gap)
        and (not before.is_open or before.shape != "base")
        and (before.form in lexicon.PREPOSITIONS or gap[-2].lemma in lexicon.SORTS)
    )


def _earlier_items(before: Word, gap: Words, after: Word) -> bool:
    """She is [a singer,] a poet and a nurse. He lives in [Leeds,] England."""
    return (
        "," in after.marks
        and after.is_open
        and (before.key in ("is", "was") or before.form in lexicon.PREPOSITIONS or before.shape == "s")
        and not gap[0].after_pause
        and all(word.is_open and not verbs.is_finite(word) and not distances(word) for word in gap)
        and not (_changes_meaning(gap) or after.is_number or _starts_phrase(after))
    )


def _rest_of_name(before: Word, gap: Words, after: Word) -> bool:
    """Ilse [Marten] joined."""
    return before.is_name and all(
        (word.is_name or word.form in ("de", "la", "van", "von"))
        and not word.after_pause
        and not word.article
        for word in gap
    )


def _aside(before: Word, gap: Words, after: Word) -> bool:
    """Ilse[, who runs the depot,] joined."""
    if "(" in gap[0].marks and ")" in after.marks:
        return not _changes_meaning(gap[:1])
    is_relative = gap[0].form in ("who", "which", "whose")
    return (
        gap[0].after_pause
        and after.after_pause
        and (after.shape != "base" or not after.is_open)
        and not any(";" in word.marks for word in [*gap, after])
        and (is_relative or not (_denies(gap) or _changes_meaning(gap[:1]) or any(map(verbs.is_finite, gap))))
        and not (is_relative and after.form in lexicon.PREPOSITIONS)
    )


def _phrase(before: Word, gap: Words, after: Word) -> bool:
    """A man [in a red coat] is waiting. She moved [with her son] to Leeds."""
    if after.form in lexicon.PREPOSITIONS and (
        # In "the car [made by Ford] in 2019" and "to Leeds [in 2019 and to York] in 2021", the year is another's.
        any(word.shape in ("participle", "ed") and not word.article for word in gap)
        or any(word.form == after.form for word in gap if any(each.key == "and" for each in gap))
        or (_has_own_subject(gap) and any(word.form == after.form for word in gap))
    ):
        return False
    return (
        (before.is_open or before.form in lexicon.PRONOUNS)
        and before.form not in lexicon.INCOMPLETE
        and gap[-1].is_open
        and (gap[0].form in lexicon.PREPOSITIONS or gap[0].shape in ("ing", "past-ing", "participle"))
        and (not after.is_open or after.shape != "base" or before.shape == gap[-1].shape == "s")
        and after.form not in ("of", "'s")
        and not after.article
        and _is_one_phrase(gap)
        and not (_denies(gap) or _changes_meaning(gap[:1]))
    )


def _conjunct(before: Word, gap: Words, after: Word) -> bool:
    """Ilse [joined in 2021 and] runs the depot."""
    while len(gap) > 1 and gap[-1].form in lexicon.ASIDES:
        gap = gap[:-1]
    return (
        gap[-1].form in _JOINERS
        and gap[0].form != "'s"
        and not (gap[0].is_number and after.is_number)
        and _is_one_phrase(gap[1:-1])
        and not any(
            a.key == "and" and b.is_name and not c.is_name and c.is_open
            for a, b, c in zip(gap, gap[1:], gap[2:], strict=False)
        )
        and not (_denies(gap) or _changes_meaning(gap[:1]))
    )


def _description(before: Word, gap: Words, after: Word) -> bool:
    """Ilse [is a planner who] lives in Leeds. It [is a film by Roe,] made in Leeds."""
    start = 1 if gap[0].key in ("is", "was") else 0
    if not (start or before.key in ("is", "was")) or len(gap) == start or not gap[start].article:
        return False
    if len(gap) > start + 2 and gap[start + 1].form == "of" and gap[start].lemma in lexicon.SORTS:
        gap = gap[:start] + gap[start + 2 :]
    if _denies(gap) or any(word.form in ("of", "'s") for word in gap) or after.form == "of":
        return False
    if after.shape == "participle" and (after.after_pause or gap[-1].form == "and"):
        return _is_one_phrase(gap[start:])
    noun = gap[start:-1] if gap[-1].form in _RELATIVES else gap[start:]
    return (gap[-1].form in _RELATIVES or _starts_phrase(after)) and all(
        word.is_open or word.form == "and" for word in noun
    )


def _relative(before: Word, gap: Words, after: Word) -> bool:
    """She has a cat [that is] named Biscuit. She sang and [she] danced."""
    if before.key == "and" and len(gap) == 1:
        return gap[0].key in ("is", "was") or (
            gap[0].form in lexicon.PREPOSITIONS and gap[0].form in ("in", "to", "of")
        )
    if len(gap) == 1 and gap[0].key in ("is", "was"):
        return after.form in lexicon.PREPOSITIONS and before.indefinite
    return gap[0].form in _RELATIVES and all(word.key in ("is", "was") for word in gap[1:])


def _meanwhile(before: Word, gap: Words, after: Word) -> bool:
    """A man [sits on a bench while] reading."""
    return (
        verbs.ongoing(after)
        and (
            gap[-1].form == "while"
            or (gap[-1].form == "by" and verbs.is_verb(gap[0]))
            or (
                gap[0].lemma in ("sit", "stand")
                and gap[-1].is_open
                and not any(word.lemma in lexicon.PEOPLE for word in gap)
            )
        )
        and _is_one_phrase(gap[1:-1])
        and not _changes_meaning(gap)
        and not any(map(distances, gap))
    )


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


def _rest_of_subject(before: Word, gap: Words, after: Word) -> bool:
    """The depot [that Edda opened in 2019] has closed. Daag[: A Poem] is a film."""
    is_relative = (
        gap[0].key == "which" and not gap[0].marks and len(gap) > 2 and sum(map(verbs.is_finite, gap)) <= 1
    )
    is_phrase = (
        _is_one_phrase(gap) and (_starts_phrase(gap[0]) or gap[0].after_pause) and gap[0].shape != "ed"
    )
    return (
        before.is_open
        and verbs.is_finite(after)
        and (is_phrase or (is_relative and not any(word.form in lexicon.CONNECTIVES for word in gap[1:])))
        and gap[-1].is_open
        and not (_denies(gap) or _has_own_subject(gap) or ";" in gap[0].marks)
    )


def _other_name(before: Word, gap: Words, after: Word) -> bool:
    """The depot [, or warehouse,] is shut."""
    return gap[0].after_pause and after.after_pause and _renames(gap)


def _renames(words: Words) -> bool:
    return (
        words[0].form == "or"
        and len(words) > 1
        and all(word.is_open and not word.is_name for word in words[1:3])
        and not _denies(words[1:])
    )


def _denied_alternative(gap: Words) -> bool:
    """She has no cat [or dog]."""
    return 1 < len(gap) <= 4 and "or" in (gap[0].form, gap[-1].form) and sum(not w.is_open for w in gap) == 1


_BETWEEN = (
    _rest_of_subject,
    _meanwhile,
    _part_of,
    _earlier_items,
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
    if len(lead) == 2 and lead[0].form in ("this", "there") and lead[1].key in ("is", "was"):
        return True
    if '"' in first.marks and first.after_pause:  # someone's words
        return False
    if lead[-1].form == "but":
        return True
    if _denies(lead) or _changes_meaning(lead[:1]) or _changes_meaning(_last_clause(lead)):
        return False
    if (
        first.after_pause
        or lead[-1].form in _CLAUSE_OPENERS
        or all(word.form in lexicon.ASIDES for word in lead)
    ):
        return True
    lead = _last_clause(lead)
    if len(lead) > 1 and lead[-1].form == "of" and lead[-2].lemma in lexicon.SORTS:
        lead = lead[:-1]
    return not first.article and all(
        (word.is_open or word.form in lexicon.DETERMINERS)
        and word.form != "'s"
        and (
            at == 0
            or (
                not word.article
                and (
                    word.shape in ("base", "ing")
                    or (
                        word.shape == "ed"
                        and not (first.is_name or lead[at - 1].is_name or verbs.ongoing(first))
                    )
                )
            )
        )
        for at, word in enumerate(lead)
    )


def may_end(last: Word, rest: Words, binder: str) -> bool:
    """Whether the statement is whole at `last`, without the words that follow."""
    if not rest:
        return True
    following = rest[0]
    if _is_attributed(rest) or following.form in ("'s", "than") or following.is_symbol:
        return False
    if following.form == "or":
        return binder in lexicon.NEGATORS or (following.after_pause and not binder and _renames(rest))
    if _changes_meaning(rest[:1]):
        return False
    if following.after_pause:
        listed = takewhile(lambda word: word.is_open or word.form == "or", rest[:12])
        return not any(word.form == "or" for word in listed)
    if binder:
        new_clause = following.form == "and" and any(map(verbs.is_finite, rest[1:3]))
        return following.form in ("but", "although", "while") or (
            new_clause and binder not in lexicon.BINDERS
        )
    if following.is_number:
        return last.is_month
    if last.form in lexicon.INCOMPLETE or verbs.is_finite(following):
        return False
    if following.key == "and" and len(rest) > 2 and rest[1].is_number and last.lemma in lexicon.MEASURES:
        return False
    if following.form == "of" and last.is_name and rest[-1] is not following and rest[1].is_name:
        return False
    return (
        not following.is_open
        or bool(following.article)
        or _starts_phrase(following)
        or following.form in lexicon.ASIDES
    )


def _is_attributed(rest: Words) -> bool:
    """ "..., the head of support said", "..., I think"."""
    tail = _last_clause(rest)
    return (
        tail[0].after_pause
        and tail[0].key not in ("and", "which")
        and any(distances(word) and word.form not in lexicon.AUXILIARIES for word in (*tail[:3], *tail[-2:]))
    )
