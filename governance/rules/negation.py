"""When one sentence is the plain denial of another: "eats meat" and "does not eat meat"."""

from typing import NamedTuple

from governance.rules import sentence, text
from governance.rules.sentence import Word, Words

_EMPTY = frozenset({"a", "an", "any", "anymore", "yet", "still", "currently", "now", "ever"})
_CLAUSES = frozenset({"and", "or", "but", "who", "which", "that", "because", "where", "while", ",", ";", '"'})


class Polarity(NamedTuple):
    matter: tuple[str, ...]  # equal for a sentence and its denial
    denial: tuple[str, ...]  # the words that deny it, as written


def read(words: Words) -> Polarity | None:
    """None unless the words are one clause, said outright, that any negator denies as a whole."""
    negators = [at for at, word in enumerate(words) if word.among("negators")]
    if len(negators) > 1 or not all(_denies_all(words, at) for at in negators):
        return None
    if any(word.form in _CLAUSES or word.among("hedges", "quantifiers") for word in words):
        return None
    return Polarity(matter(words), tuple(words[at].written for at in negators))


def matter(words: Words) -> tuple[str, ...]:
    """The words without their denial, and without what a denial changes: "did not sign" as "signed"."""
    found: list[str] = []
    padded, past = ("", *sentence.forms(words), ""), False
    for before, word, after in zip(padded, words, padded[2:], strict=False):
        if word.form in ("do", "does", "did") and after == "not":
            past = word.form == "did"
        elif not (word.among("negators") or word.form in _EMPTY or (before, word.form) == ("no", "longer")):
            found.append(stem(word) + "-ed" * (past or sentence.is_past(word)))
            past = False
    return tuple(found)


def stem(word: Word) -> str:
    is_grammar = word.among("stopwords") and not word.among("auxiliaries")
    if word.is_name or is_grammar or word.form.endswith(("ing", "er", "est", "ould")):
        return word.form
    return text.lemma(word.form)


def _denies_all(words: Words, at: int) -> bool:
    """Not so in "coffee with no sugar", "No I eat meat" and "tries not to smoke"."""
    after = words[at + 1 : at + 2]
    if words[at].form not in ("no", "not") or sentence.forms(after) == ("longer",):
        return True
    if at:
        return words[at - 1].among("auxiliaries")
    return words[0].form == "not" or not any(word.is_name or word.among("stopwords") for word in after)
