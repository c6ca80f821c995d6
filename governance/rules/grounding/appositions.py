"""What a sentence says in passing about a name. It holds even if the sentence is negative."""

from collections.abc import Iterator
from dataclasses import replace

from governance.rules.grounding import cues, lexicon, verbs
from governance.rules.grounding.reading import Word, Words, marked, plain

_LONGEST_NAME = 8
_LONGEST_ASIDE = 40
_LONGEST_TITLE = 6


def _until_pause(words: Words, start: int) -> Words:
    last = min(len(words), start + _LONGEST_ASIDE)
    end = next((at for at in range(start + 1, last) if words[at].after_pause), len(words))
    return marked(words[start:end], "") if end <= last else []


def _name_before(words: Words, end: int) -> Words:
    start = end
    while start and end - start < _LONGEST_NAME and words[start - 1].is_name:
        start -= 1
        if words[start].marks:
            break
    # In "the mother of Noor, who is ill", it is unclear who is.
    return [] if start and words[start - 1].form in ("of", "and", "'s") else marked(words[start:end], "")


def _name_at(words: Words, start: int) -> Words:
    end = start
    while end < min(len(words), start + _LONGEST_NAME) and words[end].is_name:
        if end > start and (words[end].marks or words[end].article):
            break
        end += 1
    is_whole = end == len(words) or words[end].form not in ("'s", "of")
    return marked(words[start:end], "") if is_whole else []


def _is_predicate(word: Word) -> bool:
    return verbs.is_verb(word) or verbs.is_adverb(word) or word.form in ("not", "never")


def _described(name: Words, aside: Words, be: Word) -> Iterator[Words]:
    head = next((at for at, word in enumerate(aside) if not verbs.is_adverb(word)), 0)
    if aside[0].form in ("who", "which"):
        yield name + aside[1:]
    elif aside[head].shape == "participle":
        yield name + aside
    elif aside[0].written.split()[0] in ("located", "situated"):
        yield [*name, be, *aside]
    elif aside[head].key == "name" and aside[head].shape == "ed":
        yield [*name, *aside[:head], replace(aside[head], shape="participle"), *aside[head + 1 :]]
    elif (aside[0].article or aside[0].lemma in lexicon.ROLES) and not any(map(verbs.is_finite, aside[:4])):
        yield [*name, be, *aside]


def after_subject(words: Words) -> Iterator[Words]:
    """Edda Lund, the CEO, left: Edda Lund was the CEO. Edda, known as Ed, left: Ed left."""
    at = cues.subject_end(words)
    if not (at and "," in words[at].marks and (aside := _until_pause(words, at))):
        return
    subject, rest = words[:at], marked(words[at + len(aside) :], "")
    if not (rest and _is_predicate(rest[0])):
        return
    if aside[0].key != "which" or not any(word.form in ("of", "'s") for word in subject):
        yield from _described(subject, aside, verbs.copula(words))
    if aside == _name_at(aside, 0) and (subject[0].article or not subject[-1].is_name):
        yield [*aside, verbs.copula(words), *subject]
    called = next((at for at, word in enumerate(aside[:3]) if word.key == "name"), len(aside))
    if (
        (alias := aside[called + 1 :])
        and not any(map(cues.qualifies, aside))
        and all(word.is_open for word in alias)
    ):
        yield alias + rest


def without_first_name(words: Words) -> Iterator[Words]:
    """Mary Edda Lund is a pilot: Edda Lund is a pilot."""
    size = cues.subject_end(words)
    is_long_name = size > 2 and all(word.is_name for word in words[:size])
    is_person = any(word.lemma in lexicon.ROLES for word in words[size : size + _LONGEST_TITLE])
    if is_long_name and is_person and words[size].key in ("is", "was"):
        yield words[1:]


def after_name(words: Words) -> Iterator[Words]:
    """She hired Bram, who lives in Leeds. She hired Bram, a pilot."""
    be = verbs.copula(words)
    for at, word in enumerate(words):
        if not (
            word.after_pause and (name := _name_before(words, at)) and (aside := _until_pause(words, at))
        ):
            continue
        is_last = at + len(aside) == len(words) and all(each.key != "and" for each in aside)
        is_role = word.article == "a" and is_last and any(each.lemma in lexicon.ROLES for each in aside[:3])
        follows_place = at > len(name) and words[at - len(name) - 1].form in lexicon.PREPOSITIONS
        if word.form in ("who", "which") or (is_role and len(name) < at and not follows_place):
            yield from _described(name, aside, be)


def _title_before(words: Words, end: int) -> int:
    """Where the title that ends at `end` begins; `end` if there is none, or it is qualified."""
    start = end - 1
    while start and end - start < _LONGEST_TITLE and not (words[start].article or words[start].marks):
        if not words[start - 1].is_open or words[start - 1].shape != "base":
            break
        start -= 1
    is_whole = not start or words[start].article or words[start - 1].form in lexicon.PREPOSITIONS
    return start if is_whole and cues.is_title(words[start:end]) else end


def before_name(words: Words) -> Iterator[Words]:
    """The jazz singer Edda Lund: Edda Lund is a jazz singer."""
    be = verbs.copula(words)
    for at, word in enumerate(words[1:], 1):
        if not word.is_name or word.after_pause or word.article or words[at - 1].is_name:
            continue
        start, name = _title_before(words, at), _name_at(words, at)
        # In "the teacher Bram likes", Bram is the subject of a clause about the teacher.
        following = words[at + len(name) : at + len(name) + 2]
        if start < at and name and sum(map(verbs.is_verb, following)) <= (start == 0):
            yield [*name, be, *marked(words[start:at], "")]


def opening_participle(words: Words) -> Iterator[Words]:
    """Born in Leeds, Edda ...: Edda was born in Leeds."""
    if words[0].shape != "participle":
        return
    for at, word in enumerate(words[:_LONGEST_ASIDE]):
        size = cues.subject_end(words[at : at + _LONGEST_ASIDE]) if at and word.after_pause else 0
        if size and not words[at + size].marks:
            if all(
                each.form not in ("'s", "of") and each.form not in lexicon.DETERMINERS
                for each in words[at : at + size]
            ):
                yield marked(words[at : at + size], "") + words[:at]
            return


def _date_at(words: Words, at: int) -> Words:
    date = words[at : at + 3]
    return (
        marked(date, "")
        if len(date) == 3 and date[1].is_month and date[0].is_number and date[2].is_number
        else []
    )


def life_dates(words: Words) -> Iterator[Words]:
    """Edda (born 3 May 1970), or Edda (3 May 1970 - 9 June 2020): Edda was born on 3 May 1970."""
    size = cues.subject_end(words)
    if not size or "(" not in words[size].marks:
        return
    name, born = words[:size], replace(plain("born"), shape="was ed")
    for at in range(size, min(size + _LONGEST_NAME, len(words) - 1)):
        if words[at].form == "born" and words[at].marks:
            day = next((day for day in range(at + 1, len(words)) if not words[day].is_name), at)
            if words[day].is_number and ")" not in words[day].marks:
                yield [*name, born, plain("on"), *_until_pause(words, day)]
            return
        birth, death = _date_at(words, at), _date_at(words, at + 3)
        is_person = any(word.lemma in lexicon.ROLES for word in words[at + 6 : at + 6 + _LONGEST_NAME])
        if birth and death and words[at].marks and is_person:
            yield [*name, born, plain("on"), *birth]
            yield [*name, replace(plain("died"), shape="ed"), plain("on"), *death]
            return


RULES = (after_subject, after_name, before_name, without_first_name, opening_participle)
