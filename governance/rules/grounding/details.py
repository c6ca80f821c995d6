"""Omissions within one phrase. Each check takes the gap and the words on either side of it."""

from itertools import dropwhile

from governance.rules.grounding import lexicon, verbs
from governance.rules.grounding.cues import changes_meaning, distances, is_title, takes_back
from governance.rules.grounding.reading import Word, Words


def adverbs(before: Word, gap: Words, after: Word) -> bool:
    """She [also] sings."""
    return all(word.form in lexicon.ASIDES or word.form == "that" for word in gap)


def modifiers(before: Word, gap: Words, after: Word) -> bool:
    """He has a [large, black] dog."""
    if not after.is_open or after.article or after.after_pause or gap[0].after_pause or changes_meaning(gap):
        return False
    if after.is_number:  # only the finer part of a date
        return len(gap) <= 2 and (gap[-1].is_month or (after.is_month and len(gap) == 1))
    if not _are_modifiers(gap) or (before.is_number and any(word.is_number for word in gap)):
        return False
    if after.is_name and (gap[-1].form == "and" or gap[-1].is_name):  # New York is not York
        return False
    joined = dropwhile(lambda word: word.key != "and", [before, *gap])
    if any(verbs.is_verb(word) and not word.article for word in joined):  # "likes tea and [hates] coffee"
        return False
    if gap[0].article or gap[0].is_number or not gap[0].is_open:
        return True
    if not before.is_open:
        return before.form not in lexicon.PRONOUNS and not (before.form == "to" and verbs.ongoing(after))
    # After a noun the gap could be its verb: "Noor [quit] smoking".
    if after.shape not in ("base", "s"):
        return False
    is_singular = before.shape == "base" and not before.is_name
    if before.indefinite or before.is_number or (is_singular and all(word.shape == "base" for word in gap)):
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


def part_of(before: Word, gap: Words, after: Word) -> bool:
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


def rest_of_name(before: Word, gap: Words, after: Word) -> bool:
    """Ilse [Marten] joined."""
    return before.is_name and all(
        (word.is_name or word.form in lexicon.NAME_PARTICLES) and not word.after_pause and not word.article
        for word in gap
    )


def title(before: Word, gap: Words, after: Word) -> bool:
    """She met [the jazz singer] Edda Lund."""
    return (
        (after.is_name or bool(after.article) or '"' in after.marks)
        and not (after.after_pause or gap[0].after_pause)
        and (not before.is_open or verbs.is_verb(before))
        and before.key not in ("is", "was", "as")
        and is_title(gap)
    )


def owner(before: Word, gap: Words, after: Word) -> bool:
    """She sat in [Bram's] chair."""
    return (
        before.form in lexicon.PREPOSITIONS
        and len(gap) > 1
        and gap[-1].form == "'s"
        and all(word.is_name or (word.is_open and word.article) for word in gap[:-1])
        and after.is_open
        and not (
            changes_meaning(gap)
            or after.is_name
            or after.form in lexicon.BINDING
            or after.key in lexicon.ANIMATE
        )
    )


def ordinal(before: Word, gap: Words, after: Word) -> bool:
    """It is [the second studio] album by Edda."""
    return (
        gap[0].form in ("second", "third", "fourth", "fifth")
        and after.lemma in lexicon.LABELS
        and before.form not in lexicon.DETERMINERS
        and bool(gap[0].article)
        and all(word.is_open for word in gap)
        and not changes_meaning(gap[1:])
    )


def compass(before: Word, gap: Words, after: Word) -> bool:
    """She lives in [the north of] England."""
    is_quarter = len(gap) == 2 and gap[0].key in ("north", "south", "east", "west") and gap[1].form == "of"
    return before.form == "in" and is_quarter and bool(gap[0].article)


def link(before: Word, gap: Words, after: Word) -> bool:
    """The city [of] Hull. Born [on] 3 May. In [the year] 2019. She stayed [for] two weeks."""
    if len(gap) > 1:
        return False
    return (
        (gap[0].form == "of" and before.lemma in lexicon.PLACES and after.is_name)
        or (gap[0].form == "best" and after.lemma == "know")
        or (gap[0].form == "on" and after.is_number and before.form == "born")
        or (gap[0].key == "year" and gap[0].article == "the" and after.is_number)
        or (
            gap[0].form == "for"
            and before.lemma in lexicon.LASTING
            and (after.is_number or after.key == "several")
        )
        or (
            gap[0].form in ("early", "late", "mid")
            and before.form in ("in", "during")
            and (after.is_number or after.is_month)
        )
    )


def brackets(before: Word, gap: Words, after: Word) -> bool:
    """Ilse [(née Roe)] joined."""
    return "(" in gap[0].marks and ")" in after.marks and not takes_back(gap)
