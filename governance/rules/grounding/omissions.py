"""Which words of the evidence a claim may leave out. What no check here allows must stay."""

from governance.rules.grounding import lexicon, verbs
from governance.rules.grounding.cues import (
    changes_meaning,
    denies,
    distances,
    has_own_subject,
    is_one_phrase,
    renames,
    starts_phrase,
)
from governance.rules.grounding.reading import Word, Words

_RELATIVES = ("who", "which", "that")
_JOINERS = ("and", "but")


def _adverbs(before: Word, gap: Words, after: Word) -> bool:
    """She [also] sings."""
    return all(word.form in lexicon.ASIDES or word.form == "that" for word in gap)


def _modifiers(before: Word, gap: Words, after: Word) -> bool:
    """He has a [large, black] dog."""
    if not after.is_open or after.article or after.after_pause or gap[0].after_pause or changes_meaning(gap):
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
        and not changes_meaning(gap)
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
        and not (changes_meaning(gap) or after.is_number or starts_phrase(after))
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
        return not changes_meaning(gap[:1])
    is_relative = gap[0].form in ("who", "which", "whose")
    return (
        gap[0].after_pause
        and after.after_pause
        and (after.shape != "base" or not after.is_open)
        and not any(";" in word.marks for word in [*gap, after])
        and (is_relative or not (denies(gap) or changes_meaning(gap[:1]) or any(map(verbs.is_finite, gap))))
        and not (is_relative and after.form in lexicon.PREPOSITIONS)
    )


def _phrase(before: Word, gap: Words, after: Word) -> bool:
    """A man [in a red coat] is waiting. She moved [with her son] to Leeds."""
    if after.form in lexicon.PREPOSITIONS and (
        # In "the car [made by Ford] in 2019" the year belongs to the words left out.
        any(word.shape in ("participle", "ed") and not word.article for word in gap)
        or any(word.form == after.form for word in gap if any(each.key == "and" for each in gap))
        or (has_own_subject(gap) and any(word.form == after.form for word in gap))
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
        and is_one_phrase(gap)
        and not (denies(gap) or changes_meaning(gap[:1]))
    )


def _conjunct(before: Word, gap: Words, after: Word) -> bool:
    """Ilse [joined in 2021 and] runs the depot."""
    while len(gap) > 1 and gap[-1].form in lexicon.ASIDES:
        gap = gap[:-1]
    return (
        gap[-1].form in _JOINERS
        and gap[0].form != "'s"
        and not _excepts(gap)
        and not (gap[0].is_number and after.is_number)
        and is_one_phrase(gap[1:-1])
        and not any(
            a.key == "and" and b.is_name and not c.is_name and c.is_open
            for a, b, c in zip(gap, gap[1:], gap[2:], strict=False)
        )
        and not (denies(gap) or changes_meaning(gap[:1]))
    )


def _description(before: Word, gap: Words, after: Word) -> bool:
    """Ilse [is a planner who] lives in Leeds. It [is a film by Roe,] made in Leeds."""
    start = 1 if gap[0].key in ("is", "was") else 0
    if not (start or before.key in ("is", "was")) or len(gap) == start or not gap[start].article:
        return False
    if len(gap) > start + 2 and gap[start + 1].form == "of" and gap[start].lemma in lexicon.SORTS:
        gap = gap[:start] + gap[start + 2 :]
    if denies(gap) or any(word.form in ("of", "'s") for word in gap) or after.form == "of":
        return False
    if after.shape == "participle" and (after.after_pause or gap[-1].form == "and"):
        return is_one_phrase(gap[start:])
    noun = gap[start:-1] if gap[-1].form in _RELATIVES else gap[start:]
    return (gap[-1].form in _RELATIVES or starts_phrase(after)) and all(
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
        and is_one_phrase(gap[1:-1])
        and not changes_meaning(gap)
        and not any(map(distances, gap))
    )


def _excepts(gap: Words) -> bool:
    """In "anything but meat", "but" denies."""
    return gap[-1].form == "but" and any(word.form in lexicon.SWEEPING for word in gap)


def _further_conjunct(before: Word, gap: Words, after: Word) -> bool:
    """She met Bram [and Edda] in Leeds."""
    return (
        gap[0].form == "and"
        and len(gap) > 1
        and all(word.is_open and not verbs.is_finite(word) for word in gap[1:])
        and (not after.is_open or after.shape != "base")
        and (not any(word.shape == "ed" for word in gap) or before.shape == "ed")
        and not changes_meaning(gap)
        and not any(map(distances, gap))
    )


def _rest_of_subject(before: Word, gap: Words, after: Word) -> bool:
    """The depot [that Edda opened in 2019] has closed. Daag[: A Poem] is a film."""
    is_relative = (
        gap[0].key == "which" and not gap[0].marks and len(gap) > 2 and sum(map(verbs.is_finite, gap)) <= 1
    )
    is_phrase = is_one_phrase(gap) and (starts_phrase(gap[0]) or gap[0].after_pause) and gap[0].shape != "ed"
    return (
        before.is_open
        and verbs.is_finite(after)
        and (is_phrase or (is_relative and not any(word.form in lexicon.CONNECTIVES for word in gap[1:])))
        and gap[-1].is_open
        and not (denies(gap) or has_own_subject(gap) or ";" in gap[0].marks)
    )


def _other_name(before: Word, gap: Words, after: Word) -> bool:
    """The depot [, or warehouse,] is shut."""
    return gap[0].after_pause and after.after_pause and renames(gap)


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
            ("(" in gap[0].marks and ")" in after.marks and not changes_meaning(gap[:1]))
            or (binder in lexicon.NEGATORS and _denied_alternative(gap))
            or (
                binder in lexicon.SWEEPING
                and verbs.is_finite(after)
                and gap[0].after_pause
                and _aside(before, gap, after)
            )
            or all(word.form in lexicon.PADDING or word.form == "that" for word in gap)
        )
    return any(check(before, gap, after) for check in _BETWEEN)
