"""One spelling for each number and date."""

from dataclasses import replace
from functools import lru_cache
from itertools import pairwise

import regex
from text_to_num import text2num

from governance.rules.grounding import lexicon
from governance.rules.grounding.reading import Word, Words

_THOUSANDS = regex.compile(r"[1-9]\d{0,2}(?:,\d{3})+(?:\.\d+)?")
_ISO_DATE = regex.compile(r"(\d{4})-(0[1-9]|1[0-2])-(\d\d)")
_ORDINAL_ENDINGS = ("st", "nd", "rd", "th")
_LONGEST_NUMBER = 8


def respell(words: Words) -> Words:
    return _approximations(_dates(_numbers(words)))


def _approximations(words: Words) -> Words:
    """ "About 40" and "around 40" as "approximately 40"; not "a book about 1984"."""
    for at, (word, following) in enumerate(pairwise(words)):
        is_count = following.is_number and not (following.article or is_year(following))
        if word.form in ("about", "around") and is_count:
            words[at] = replace(word, key="approximately")
    return words


def is_year(word: Word) -> bool:
    return len(word.form) == 4 and word.form.isdecimal() and word.form[0] in "12"


def _value(words: Words) -> str | None:
    if any(word.marks for word in words[1:]) or words[-1].form == "and":
        return None
    return _spelled(" ".join(word.form for word in words))


@lru_cache(maxsize=16_384)
def _spelled(number: str) -> str | None:
    try:
        return str(text2num(number, "en"))
    except ValueError:
        return None


def _numbers(words: Words) -> Words:
    found: Words = []
    at = 0
    while at < len(words):
        word, size = words[at], 1
        if _THOUSANDS.fullmatch(word.form):
            word = replace(word, key=word.form.replace(",", ""))
        elif word.form.isalpha() and word.form not in ("o", "oh") and _value([word]):
            for size in range(min(_LONGEST_NUMBER, len(words) - at), 0, -1):
                if value := _value(words[at : at + size]):
                    written = " ".join(each.written for each in words[at : at + size])
                    word = replace(word, written=written.lower(), form=value, key=value)
                    break
        found.append(word)
        at += size
    return found


def _is_day(word: Word) -> bool:
    return len(word.key) <= 2 and word.key.isdecimal()


def _date(first: Word, day: Word | None, month: Word, number: int) -> Words:
    month = Word(month.written.lower(), f"month {number}", f"{number} (month)")
    parts = [month] if day is None else [Word(day.written, day.form, str(int(day.key))), month]
    return [replace(parts[0], marks=first.marks), *parts[1:]]


def _dates(words: Words) -> Words:
    """Every date as day, month, year."""
    found: Words = []
    at = 0
    while at < len(words):
        word = words[at]
        at += 1
        if iso := _ISO_DATE.fullmatch(word.form):
            year, month, day = (Word(word.written, part, part) for part in iso.groups())
            found += [*_date(word, day, month, int(month.key)), year]
        elif word.form in lexicon.MONTHS and (date := _named_date(found, words, at)):
            parts, at = date
            found += parts
        else:
            found.append(word)
    return found


def _named_date(before: Words, words: Words, at: int) -> tuple[Words, int] | None:
    """The date around the month just before `at`, and where it ends. Takes its day off `before`."""
    month = words[at - 1]
    first, day = month, None
    back = 1
    for link in (("of",), _ORDINAL_ENDINGS):
        back += len(before) > back and before[-back].form in link
    if before and not month.marks and _is_day(before[-back]):
        first = day = before[-back]
        del before[-back:]
    elif at < len(words) and _is_day(words[at]) and not words[at].marks:
        day = words[at]
        at += 1 + (at + 1 < len(words) and words[at + 1].form in _ORDINAL_ENDINGS)
    year = words[at : at + 1] if at < len(words) and regex.fullmatch(r"\d{4}", words[at].form) else []
    if not (day or year or (before and before[-1].form == "in")):
        return None
    date = _date(first, day, month, lexicon.MONTHS[month.form])
    return date + [replace(each, marks="") for each in year], at + len(year)
