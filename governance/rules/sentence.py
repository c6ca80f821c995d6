"""A sentence as the gate and the contradiction rules compare it: words, marks and figures."""

import re
from collections.abc import Callable, Iterator
from functools import cache
from typing import NamedTuple

from governance.rules import figures, text, wordlists
from governance.rules.figures import Figure

LONGEST = 60  # words; a longer sentence can be quoted, but is not reasoned about
_VALUE_WORDS, _VALUE_CHARACTERS = 4, 120
_MARK = re.compile(r"\S")
_MARKS = str.maketrans("“”«»„’‘—–？", '"""""\'\'--?')
_NEGATIVE = re.compile(r"(?<![\w)])[-−–](?=[$€£¥]?\d)")
_BITS = re.compile(r"\d*[kKMGT]b(?:ps)?")  # which folding would turn into bytes
_STOPS = frozenset(".!;,。、।")


class Word(NamedTuple):
    form: str  # equal for two spellings of one word, mark or figure
    written: str
    is_name: bool = False  # so the "Hope" of "Hope Adler" hopes nothing
    figure: Figure | None = None

    def among(self, *lists: str) -> bool:
        return not self.is_name and self.form in wordlists.words(*lists)

    def lemma_among(self, wordlist: str) -> bool:
        return not self.is_name and text.lemma(self.form) in wordlists.words(wordlist)


Words = list[Word]


def read(sentence: str) -> Words:
    """Without the words that only open it, and its full stop. Empty if it has nothing but marks."""
    words = _merged(_merged(_with_names(list(_pieces(sentence))), _number), _figure)
    start, end = 0, len(words)
    while start < end - 1 and (words[start].among("fillers") or words[start].form in (",", "-", "•", "*")):
        start += 1
    while end > start and words[end - 1].form in _STOPS:
        end -= 1
    return words[start:end] if text.words(sentence) else []


def forms(words: Words) -> tuple[str, ...]:
    return tuple([word.form for word in words])


def is_past(word: Word) -> bool:
    if word.is_name or word.among("stopwords"):
        return word.form in ("was", "were", "had", "did")
    return text.lemma(word.form) != word.form and not word.form.endswith(("s", "ing", "er", "est"))


def is_bare_value(written: str) -> bool:
    """A few words with no verb, which say something only beside their key."""
    if len(written) > _VALUE_CHARACTERS:
        return False
    words = [word for word in read(written) if word.figure or word.form.isalnum()]
    has_verb = any(word.among("auxiliaries") or word.lemma_among("verbs") for word in words)
    return len(words) == 1 or (len(words) <= _VALUE_WORDS and not has_verb)


def is_label(words: Words, at: int) -> bool:
    """Whether the figure here says which one, as in "ticket 8812" and "Python 3.10", and not how many."""
    return at > 0 and (
        words[at - 1].is_name or words[at - 1].among("numbered-things") or words[at - 1].form == "#"
    )


def is_bounded(words: Words, at: int) -> bool:
    """Whether the figure here is a limit or an estimate."""
    near = words[max(at - 3, 0) : at] + [
        word for word in words[at + 1 : at + 3] if word.form in ("or", "+", "ish")
    ]
    return any(word.among("bounds") for word in near)


def _pieces(sentence: str) -> Iterator[Word]:
    tokens, position = text.tokens(sentence), 0
    for at, (form, start, end) in enumerate(tokens):
        if start < position:  # the end of a contraction
            continue
        gap = sentence[position:start]
        if gap != " " and not (at and gap == "-" and form.isalpha()):  # "full-time" is "full time"
            yield from _marks(sentence, position, start)
        if at + 1 < len(tokens) and sentence[end : tokens[at + 1].start] in ("'", "’"):
            form, end = f"{form}'{tokens[at + 1].word}", tokens[at + 1].end
        written, position = sentence[start:end], end
        if _BITS.fullmatch(written) or written in ("US", "IT"):
            form = written
        elif not written.isascii() and any(each.isnumeric() and not each.isdecimal() for each in written):
            form = text.normalise(written)  # folded, 2² would be 22
        for part in _spelled_out(form):
            yield Word(part, written)
    yield from _marks(sentence, position, len(sentence))


def _marks(sentence: str, start: int, end: int) -> Iterator[Word]:
    for mark in _MARK.finditer(sentence, start, end):
        is_minus = _NEGATIVE.match(sentence, mark.start())
        yield Word("−" if is_minus else mark[0].translate(_MARKS), mark[0])


def _spelled_out(form: str) -> list[str]:
    """ "isn't" as "is not", and "noor's" as "noor" and "'s"."""
    known = _contractions()
    if form in known or "'" not in form:
        return known.get(form, [form])
    for ending in (form[-3:], form[-2:]):
        if form != ending and (ending == "'s" or ("'" in ending and ending in known)):
            return [form.removesuffix(ending), *known.get(ending, [ending])]
    return [form]


@cache
def _contractions() -> dict[str, list[str]]:
    return {short: full for short, *full in map(str.split, wordlists.lines("contractions"))}


def _with_names(words: Words) -> Words:
    named = [
        word.written.istitle() and word.form.isalpha() and not word.among("stopwords", "negators")
        for word in words
    ]
    if words and named[0]:
        named[0] = _opens_name(words[0], before_name=any(named[1:2]))
    return [Word(*word[:2], True) if name else word for word, name in zip(words, named, strict=True)]


def _opens_name(first: Word, *, before_name: bool) -> bool:
    """A first word has its capital anyway, so: "Hope Adler" and "Ilse", but not "Uses Python"."""
    if first.among("sentence-openers", "never-names", "fillers", "hedges"):
        return before_name and first.among("word-names")
    if first.lemma_among("verbs") and not first.among("verbs"):
        return False
    return before_name or not (text.is_ordinary(first.form) or first.among("word-names"))


def _merged(words: Words, merge: Callable[[Words, str], tuple[Word, int] | None]) -> Words:
    """`merge` sees the words ahead and the form before them, and may make one word of the first few."""
    found: Words = []
    at = 0
    while at < len(words):
        before = found[-1].form if found else ""
        made = figures.may_start(words[at].form) and merge(words[at : at + figures.LONGEST], before)
        word, size = made or (words[at], 1)
        found.append(word)
        at += size
    return found


def _number(ahead: Words, _before: str) -> tuple[Word, int] | None:
    if ahead[0].is_name or not (found := figures.in_digits(forms(ahead))):
        return None
    digits, size = found
    return Word(digits, _written(ahead[:size])), size


def _figure(ahead: Words, before: str) -> tuple[Word, int] | None:
    if not (found := figures.read(forms(ahead), before)):
        return None
    figure, size = found
    if any(word.written == "may" for word in ahead[:size]):  # "3 may leave"
        return None
    return Word(figure.spelling, _written(ahead[:size]), figure=figure), size


def _written(words: Words) -> str:
    """As near as can be to how the text has them, so that a review page can mark them."""
    return re.sub(r"(?<=[-−–$€£¥.]) | (?=[,.%])", "", " ".join(word.written for word in words))
