"""A sentence as the gate reads it: words with their keys, articles and punctuation."""

from dataclasses import dataclass, replace
from functools import lru_cache

import regex

from governance.rules import text
from governance.rules.grounding import lexicon

_PIECE = regex.compile(
    r"(?P<number>(?<![\w)-])[-−](?=\p{Sc}?\d)|(?<=\b\p{Lu}{1,2})[-−](?![\w-])|(?<!\w)\.\d++|\d++(?:[.,:/]\d++|(?<=\d{4})-\d\d-\d\d)*+)"
    r"|(?P<word>(?:\p{Lu}\.){2,}+|[ap]\.m\.|\p{L}[\p{L}\p{M}\p{N}\p{Cf}]*+(?:['’]\p{L}++)?|(?<=\s)['’]s\b)"
    r"|(?P<mark>[,;:()\[\]—–\"“”«»]|(?<=\s)-++(?=\s)|--++)"
    r"|(?P<symbol>[[\p{S}\p{N}%‰&#@]--`])",
    regex.V1,
)
_ARTICLES = ("a", "an", "the")
_PHRASE_STARTS = {phrase[0] for phrase in lexicon.PHRASES}
_DATA_UNIT = regex.compile(r"[kKMGT][bB](?:ps)?")  # bits are not bytes
_MARKS = str.maketrans("[]—–-“”«»", '(),,,""""')


@dataclass(frozen=True, slots=True)
class Word:
    written: str
    form: str  # folded
    key: str  # equal for words that say the same
    marks: str = ""  # the punctuation before it
    article: str = ""  # the article before it
    shape: str = ""  # tense and voice, see verbs.py
    lemma: str = ""
    is_noun: bool = False  # certainly one: the "plan" of "the Pro plan and"
    is_joined: bool = False  # to the word before it, by a hyphen
    is_common: bool = False  # has a capital only because it opens the sentence
    indefinite: bool = False  # inside a noun phrase that began with "a"

    @property
    def is_number(self) -> bool:
        return self.key[:1].isdigit() or self.key[:1] in "-." or self.form in lexicon.MAGNITUDES

    @property
    def is_month(self) -> bool:
        return self.key.endswith("(month)")

    @property
    def is_symbol(self) -> bool:
        return not self.form[:1].isalnum() and self.form != "'s" and self.key != "and"

    @property
    def is_open(self) -> bool:
        """A noun, verb, adjective, name or number, as against a word of grammar."""
        return self.form not in lexicon.GRAMMAR

    @property
    def is_name(self) -> bool:
        return self.written[:1].isupper() and self.is_open and not self.is_common

    @property
    def after_pause(self) -> bool:
        return bool(self.marks.strip('"'))


Words = list[Word]


def marked(words: Words, marks: str) -> Words:
    """The words, with other punctuation before the first."""
    return [replace(words[0], marks=marks), *words[1:]] if words else []


@lru_cache(maxsize=16_384)
def word(written: str, form: str = "") -> Word:
    form = form or text.fold(written).replace(".", "")
    # A comparative keeps its ending: "larger" is neither "large" nor "largest".
    whole = (
        form in lexicon.GRAMMAR
        or form.endswith(("er", "est"))
        or form in ("worse", "worst", "more", "most", "less", "least")
    )
    lemma = form if whole or not form.islower() else text.lemma(form)
    return Word(written, form, lexicon.SYNONYMS.get(lemma, lemma), lemma=lemma)


def plain(form: str) -> Word:
    """A word that a rule supplies."""
    return replace(word(form), shape="base")


def read(sentence: str) -> Words:
    words: Words = []
    marks = article = ""
    for piece in _PIECE.finditer(sentence):
        if piece.lastgroup == "mark":
            marks = marks[-3:] + piece[0][0].translate(_MARKS)
            continue
        for each in _spelled_out(piece[0]) if piece.lastgroup == "word" else [_sign(piece[0])]:
            # The "A" of "Plan A" is a name.
            if each.form in _ARTICLES and not article and not (each.written == "A" and words and not marks):
                article = "the" if each.form == "the" else "a"
                continue
            if sentence[piece.start() - 1 : piece.start()] == "-" and not marks:
                each = replace(each, is_joined=True)
            if each.form == "us" and article:
                each = word(each.written, "US")
            if each.form == "a":
                each = word(each.written, "A")
            elif words and words[-1].is_number and _DATA_UNIT.fullmatch(each.written):
                each = word(each.written, each.written[0].upper() + each.written[1:])
            words.append(replace(each, marks=marks, article=article) if marks or article else each)
            marks = article = ""
    return _shortened(_opened([*words, word(article)] if article else words))


def _opened(words: Words) -> Words:
    """The first word as it was meant: "Children" and "Young boy" name nobody, and "its a" is "it's a"."""
    if not words:
        return words
    first, second = words[0], words[1:2]
    if first.form == "its" and any(each.article for each in second):
        return _spelled_out("it's") + words[1:]
    is_plural = first.form != first.lemma or first.form in lexicon.PLURALS
    describes = first.form in lexicon.QUALITIES and any(
        each.key in lexicon.ANIMATE and each.written.islower() for each in second
    )
    is_noun = (is_plural and first.key in lexicon.ANIMATE) or first.form in (
        "man",
        "woman",
        "boy",
        "girl",
        "person",
    )
    return [replace(first, is_common=True), *words[1:]] if is_noun or describes else words


def _shortened(words: Words) -> Words:
    """Set phrases in their shortest form: "as well as" is "and"."""
    found: Words = []
    at = 0
    while at < len(words):
        first = words[at]
        phrases = (tuple(each.form for each in words[at : at + size]) for size in (4, 3, 2, 1))
        phrase = (
            next((each for each in phrases if each in lexicon.PHRASES), ())
            if first.form in _PHRASE_STARTS
            else ()
        )
        if phrase and not any(each.marks for each in words[at + 1 : at + len(phrase)]):
            written = " ".join(each.written for each in words[at : at + len(phrase)])
            short = [word(written, form) for form in lexicon.PHRASES[phrase]]
            found += [replace(short[0], marks=first.marks, article=first.article), *short[1:]]
            at += len(phrase)
        else:
            found.append(first)
            at += 1
    return found


def _sign(written: str) -> Word:
    form = written.replace("−", "-")
    return Word(written, form, lexicon.SYNONYMS.get(form, form))


def _spelled_out(written: str) -> Words:
    """ "isn't" as "is not", and "Noor's" as "Noor" and "'s"."""
    form = text.fold(written).replace("’", "'")
    if written in ("US", "U.S.", "UK", "U.K.", "IT", "WHO"):  # not "us", "it" and "who"
        return [word(written, written.replace(".", ""))]
    if form in lexicon.CONTRACTIONS:
        return [word(written, part) for part in lexicon.CONTRACTIONS[form]]
    for size in (3, 2):
        ending = form[-size:]
        if ending == "'s" or ("'" in ending and ending in lexicon.CONTRACTIONS):
            stem = [word(written[:-size])] if len(form) > size else []
            return stem + [word(written, part) for part in lexicon.CONTRACTIONS.get(ending, [ending])]
    return [word(written)]
