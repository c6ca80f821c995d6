"""Which words of the evidence a claim may leave out. What no check here allows must stay."""

from collections.abc import Iterator
from itertools import dropwhile

from governance.rules.grounding import details, lexicon, verbs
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
_LONGEST_DETAIL = 6
_JOINERS = ("and", "but")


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


def _aside(before: Word, gap: Words, after: Word) -> bool:
    """Ilse[, who runs the depot,] joined."""
    if "(" in gap[0].marks and ")" in after.marks:  # `details.brackets` decides
        return False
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
        and not (before.is_number and after.form in lexicon.PREPOSITIONS)
        and is_one_phrase(gap[1:-1])
        and not any(
            a.key == "and" and b.is_name and not c.is_name and c.is_open
            for a, b, c in zip(gap, gap[1:], gap[2:], strict=False)
        )
        and not (denies(gap) or changes_meaning(gap[:1]))
    )


def _contrast(before: Word, gap: Words, after: Word) -> bool:
    """Ilse [did not call but] wrote. Ilse [wanted to stay, but] left."""
    first = 1 if gap[0].form in ("not", "never") else 0
    return (
        gap[-1].form == "but"
        and len(gap) > first + 1
        and (before.is_name or before.form in lexicon.PRONOUNS)
        and (verbs.is_verb(gap[first]) and gap[first].form not in lexicon.MODALS)
        and (after.shape == "ed" or verbs.is_finite(after))
        and not any(word.shape == "ed" or word.form in lexicon.BINDING for word in gap[first + 1 :])
        and is_one_phrase(gap[first + 1 : -1])
    )


def _description(before: Word, gap: Words, after: Word) -> bool:
    """Ilse [is a planner who] lives in Leeds. It [is a film by Roe,] made in Leeds."""
    start = 1 if gap[0].key in ("is", "was") else 0
    if not (start or before.key in ("is", "was")) or len(gap) == start or not gap[start].article:
        return False
    if len(gap) > start + 2 and gap[start + 1].form == "of" and gap[start].lemma in lexicon.SORTS:
        gap = gap[:start] + gap[start + 2 :]
    if denies(gap) or after.form == "of":
        return False
    if verbs.ongoing(after) and after.after_pause and start:
        return is_one_phrase(gap[start:]) and not any(
            word.key in lexicon.ANIMATE for word in gap if word.article and word is not gap[start]
        )
    if gap[-1].form == "that" and _ends_in_names(gap[start:-1]):
        return True
    if any(word.form in ("of", "'s") for word in gap):
        return False
    if after.shape == "participle" and (after.after_pause or gap[-1].form == "and"):
        return is_one_phrase(gap[start:])
    noun = gap[start:-1] if gap[-1].form in _RELATIVES else gap[start:]
    return (gap[-1].form in _RELATIVES or starts_phrase(after)) and all(
        word.is_open or word.form == "and" for word in noun
    )


def _ends_in_names(noun: Words) -> bool:
    """ "A depot in Leeds": a "that" after it cannot be about Leeds."""
    tail = list(dropwhile(lambda word: word.is_open or word.form == "and", noun))
    return bool(tail) and all(word.is_name or word.form in ("in", "from", "by", "at") for word in tail)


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
        and not (denies(gap) or changes_meaning(gap[:1]) or has_own_subject(gap) or ";" in gap[0].marks)
    )


def _other_name(before: Word, gap: Words, after: Word) -> bool:
    """The depot [, or warehouse,] is shut."""
    return gap[0].after_pause and after.after_pause and renames(gap)


def _denied_alternative(gap: Words) -> bool:
    """She has no cat [or dog]."""
    return 1 < len(gap) <= 4 and "or" in (gap[0].form, gap[-1].form) and sum(not w.is_open for w in gap) == 1


_LEADING = (details.adverbs, details.rest_of_name, details.brackets)
_TRAILING = (
    details.adverbs,
    details.modifiers,
    details.part_of,
    details.title,
    details.owner,
    details.ordinal,
    details.compass,
    details.link,
)
_BETWEEN = (
    *dict.fromkeys(_LEADING + _TRAILING),
    _rest_of_subject,
    _meanwhile,
    _earlier_items,
    _aside,
    _phrase,
    _conjunct,
    _contrast,
    _further_conjunct,
    _description,
    _relative,
    _other_name,
)


def may_skip(before: Word, gap: Words, after: Word, binder: str) -> bool:
    """Whether `before` and `after` still belong together without the words between them."""
    if binder:
        return (
            details.brackets(before, gap, after)
            or (binder in lexicon.NEGATORS and _denied_alternative(gap))
            or (
                binder in lexicon.SWEEPING
                and verbs.is_finite(after)
                and gap[0].after_pause
                and _aside(before, gap, after)
            )
            or all(word.form in lexicon.PADDING or word.form == "that" for word in gap)
        )
    return any(check(before, rest, after) for rest in _trimmed(before, gap, after) for check in _BETWEEN)


def _trimmed(before: Word, gap: Words, after: Word) -> Iterator[Words]:
    """The gap, and what is left of it without a detail at its start, its end or both."""
    yield gap
    edge = range(1, min(len(gap), _LONGEST_DETAIL + 1))
    starts = [at for at in edge if any(check(before, gap[:at], gap[at]) for check in _LEADING)]
    ends = [-at for at in edge if any(check(gap[-at - 1], gap[-at:], after) for check in _TRAILING)]
    if before.is_number or (before.is_open and not verbs.is_verb(before)):  # "a red [car and a blue] bike"
        ends = [end for end in ends if all(word.key != "and" for word in gap[end - 1 :])]
    ends = [end for end in ends if gap[end].key != "and"]
    for start in (0, *starts[-1:]):
        for end in (None, *ends[-1:]):
            if (start or end) and (rest := gap[start:end]):
                yield rest
