"""A sentence as the gate reads it: words with their keys, articles and punctuation."""

from dataclasses import dataclass, replace

import regex

from governance.rules import text
from governance.rules.grounding import lexicon

_PIECE = regex.compile(
    r"(?P<number>(?:(?<![\w)-])[-−](?=\p{Sc}?\d))|(?<!\w)\.\d++|\d++(?:[.,:/]\d++|(?<=\d{4})-\d\d-\d\d)*+)"
    r"|(?P<word>(?:\p{Lu}\.){2,}+|[ap]\.m\.|\p{L}[\p{L}\p{M}\p{N}\p{Cf}]*+(?:['’]\p{L}++)?|(?<=\s)['’]s\b)"
    r"|(?P<mark>[,;:()\[\]—–\"“”«»]|(?<=\s)-++(?=\s)|--++)"
    r"|(?P<symbol>[[\p{S}\p{N}%‰&#@]--`])",
    regex.V1,
)
_ARTICLES = ("a", "an", "the")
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

    @property
    def is_number(self) -> bool:
        return self.key[:1].isdigit() or self.key[:1] in "-."

    @property
    def is_open(self) -> bool:
        """A noun, verb, adjective, name or number, as against a word of grammar."""
        return self.form not in lexicon.GRAMMAR

    @property
    def is_name(self) -> bool:
        return self.written[:1].isupper() and self.is_open

    @property
    def after_pause(self) -> bool:
        return bool(self.marks.strip('"'))


Words = list[Word]


def marked(words: Words, marks: str) -> Words:
    """The words, with other punctuation before the first."""
    return [replace(words[0], marks=marks), *words[1:]] if words else []


def word(written: str, form: str = "") -> Word:
    form = form or text.fold(written).replace(".", "")
    lemma = form if form in lexicon.GRAMMAR else text.lemma(form)
    return Word(written, form, lexicon.SYNONYMS.get(lemma, lemma), lemma=lemma)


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
            words.append(replace(each, marks=marks, article=article) if marks or article else each)
            marks = article = ""
    return [*words, word(article)] if article else words


def _sign(written: str) -> Word:
    form = written.replace("−", "-")
    return Word(written, form, lexicon.SYNONYMS.get(form, form))


def _spelled_out(written: str) -> Words:
    """ "isn't" as "is not", and "Noor's" as "Noor" and "'s"."""
    form = text.fold(written).replace("’", "'")
    if written in ("US", "U.S.", "IT", "WHO"):
        return [Word(written, written.replace(".", ""), written.replace(".", ""))]
    if form in lexicon.CONTRACTIONS:
        return [word(written, part) for part in lexicon.CONTRACTIONS[form]]
    for size in (3, 2):
        ending = form[-size:]
        if ending == "'s" or ("'" in ending and ending in lexicon.CONTRACTIONS):
            stem = [word(written[:-size])] if len(form) > size else []
            return stem + [word(written, part) for part in lexicon.CONTRACTIONS.get(ending, [ending])]
    return [word(written)]
