"""A sentence as words in one wording: lemmas, whole numbers and dates, and set phrases replaced."""

from dataclasses import dataclass, replace
from functools import lru_cache

import regex
from text_to_num import alpha2digit

from governance.rules import text, wordlists
from governance.rules.contradiction import vocabulary

_NUMBER_JOINERS = frozenset(".,:-/")
_SIGN = regex.compile(r"(?:(?<!\w)[-−])?\p{Sc}?[-−]?$")
_NUMBER_WITH_UNIT = regex.compile(r"(\d[\d.,:]*)(\p{L}+)")
_ORDINAL_ENDINGS = frozenset({"st", "nd", "rd", "th"})


@dataclass(slots=True)
class Word:
    form: str  # folded
    lemma: str
    written: str
    gap: str  # the punctuation before it
    capital: bool = False

    @property
    def is_number(self) -> bool:
        return self.form[0].isdigit()

    @property
    def is_content(self) -> bool:
        return self.form not in wordlists.words("stopwords") or self.written == "US"


def read(sentence: str) -> list[Word]:
    return _reworded(_with_spelled_numbers(_split(sentence)))


def _split(sentence: str) -> list[Word]:
    found: list[Word] = []
    position = 0
    for form, start, end in text.tokens(sentence):
        gap, written = sentence[position:start], sentence[start:end]
        position = end
        if not form:
            continue
        if not form[0].isdigit():
            lemma = form if written == "US" else _lemma(form)
            found.append(Word(form, lemma, written, gap.strip(), written[0].isupper()))
            continue
        if gap in _NUMBER_JOINERS and found and found[-1].is_number:
            before = found.pop()
            form, written, gap = before.form + gap + form, before.written + gap + written, before.gap
        elif sign := _SIGN.search(gap[-3:]):
            written = sign[0] + written
        if parts := _NUMBER_WITH_UNIT.fullmatch(form):
            found.append(Word(parts[1], parts[1], written, gap.strip()))
            if parts[2] not in _ORDINAL_ENDINGS:
                found.append(Word(parts[2], parts[2], written, ""))
        else:
            found.append(Word(form, form, written, gap.strip()))
    return found


@lru_cache(maxsize=16_384)
def _lemma(form: str) -> str:
    corrected = vocabulary.headings("lemmas").get(form)
    return corrected[0] if corrected else text.lemma(form)


@lru_cache(maxsize=16_384)
def _in_digits(phrase: str) -> str:
    return str(alpha2digit(phrase, "en", threshold=0))


def _with_spelled_numbers(words: list[Word]) -> list[Word]:
    found: list[Word] = []
    spelled = ""
    for word in words:
        if spelled and word.gap in ("", "-") and (digits := _in_digits(f"{spelled} {word.form}")).isdigit():
            spelled += f" {word.form}"
            written = (word.gap or " ").join([found[-1].written, word.written])
            found[-1] = replace(found[-1], form=digits, lemma=digits, written=written)
        elif word.form.isalpha() and (digits := _in_digits(word.form)).isdigit():
            spelled = word.form
            found.append(Word(digits, digits, word.written, word.gap))
        elif spelled.endswith(("hundred", "thousand")) and word.form == "and":
            continue
        else:
            spelled = ""
            found.append(word)
    return found


def _reworded(words: list[Word]) -> list[Word]:
    phrases = vocabulary.starting_with("phrases")
    found: list[Word] = []
    position = 0
    while position < len(words):
        first, length = words[position], 1
        rows = phrases.get(first.form, []) + (
            phrases.get(first.lemma, []) if first.lemma != first.form else []
        )
        for wording, phrase in rows:
            run = words[position : position + len(phrase)]
            if len(run) == len(phrase) and _says(run, phrase, opens_sentence=not position):
                length, written = len(run), _written(run)
                # A one-word replacement keeps its form, which carries the tense.
                inflected = length == 1 and first.form != phrase[0]
                found += [
                    Word(
                        first.form if inflected else each, text.lemma(each), written, "" if at else first.gap
                    )
                    for at, each in enumerate(wording.split())
                ]
                break
        else:
            found.append(first)
        position += length
    return found


def _says(run: list[Word], phrase: vocabulary.Phrase, opens_sentence: bool) -> bool:
    first = run[0]
    if first.capital and first.form != "i" and (not opens_sentence or first.form in ("don", "kitty")):
        return False  # a name
    if first.form in ("was", "were"):
        return False  # the replacement would lose the tense
    return all(each in (word.form, word.lemma) for word, each in zip(run, phrase, strict=True))


def _written(run: list[Word]) -> str:
    return run[0].written + "".join((word.gap or " ") + word.written for word in run[1:])
