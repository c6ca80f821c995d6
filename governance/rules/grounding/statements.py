"""The statements of a text: its sentences, each with who "I" and "she" stand for."""

from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import pairwise

import regex
import simplemma

from governance.rules import text
from governance.rules.grounding import lexicon, quantities, verbs
from governance.rules.grounding.reading import Words, marked, plain, read

_QUESTION = regex.compile(r"[?？؟][\W]{0,8}$|^\W{0,8}¿")
_LABEL = regex.compile(r"\s*+(\p{Lu}[\w.'’-]{0,30}(?: [\w.'’-]{1,30}){0,3}):\s++(?=\S)")
_BRACKETED = regex.compile(r"\([^()]*+\)|\[[^\[\]]*+\]")
_COMMON_WORD = regex.compile(r"(?<![\w'’])[\p{Ll}\p{Lo}][\p{L}\p{M}]++")
_LONGEST_NAME = 6
_LONGEST_RETRACTION = 6


@dataclass(frozen=True)
class Statement:
    verbatim: tuple[str, ...]
    words: Words
    readings: list[Words]  # the words, and the words with pronouns resolved
    doubts: list[str]  # the words that keep it from being asserted
    english: bool  # the rules know no other grammar
    withdrawn: bool = False  # by a sentence next to it


def _analysed(sentence: str) -> Words:
    words = verbs.shaped(quantities.respell(read(sentence)))
    start = next((at for at, each in enumerate(words) if each.form not in lexicon.FILLERS), 0)
    return marked(words[start:], "") if start else words


def _named(words: Words, name: Words) -> Words:
    """The words with the speaker's name for "I", "me" and "my"."""
    found: Words = []
    for each in words:
        if each.form in ("i", "me", "my"):
            found += marked(name, each.marks) + [plain("'s")] * (each.form == "my")
        else:
            found.append(each)
    return found


def _sole_name(words: Words) -> Words:
    """The name that opens a sentence, unless a later "she" could mean someone else in it."""
    size = next((at for at, each in enumerate(words) if not each.is_name or (at and each.marks)), 0)
    if size > _LONGEST_NAME or not size or words[size].form in ("'s", "and"):
        return []
    for before, each in pairwise(words[size:]):
        is_place = before.form in ("in", "at") or before.lemma in lexicon.INSTITUTIONAL or before.is_name
        is_own_role = each.article and before.key in ("is", "was", "as")
        if (each.is_name and not is_place) or (each.lemma in lexicon.PEOPLE and not is_own_role):
            return []
    return words[:size]


def _doubts(words: Words, asks: bool) -> list[str]:
    # "When" is a condition, unless it tells of the past.
    past = any(each.shape == "ed" or each.shape.startswith("was") or each.key == "was" for each in words)
    conditions = () if past else ("when", "whenever", "once")
    return [each.written for each in words if each.form in lexicon.DOUBTS or each.form in conditions] + [
        "?"
    ] * asks


def _is_english(sentence: str) -> bool:
    known = [
        _is_known(text.fold(each))
        for each in _COMMON_WORD.findall(_BRACKETED.sub("", _BRACKETED.sub("", sentence)))
    ]
    return known.count(False) < 2 or known.count(True) > known.count(False)


@lru_cache(maxsize=16_384)
def _is_known(form: str) -> bool:
    return form in lexicon.GRAMMAR or (form.isascii() and simplemma.is_known(form, "en"))


def _verbatim(sentence: str, words: Words, voice: Words, asks: bool) -> tuple[str, ...]:
    """Equal for two sentences that differ only in case, spacing and the full stop."""
    is_spoken = any(each.form in ("i", "me", "my") for each in words)
    cased = [each.form for each in words if each.form.endswith(("b", "bps")) and not each.form.islower()]
    return (text.canonical(sentence) + "?" * asks, *cased, *(each.key for each in voice if is_spoken))


def _takes_back(words: Words) -> bool:
    return len(words) <= _LONGEST_RETRACTION and any(each.form in lexicon.RETRACTIONS for each in words)


def _frames(sentence: str, words: Words) -> bool:
    """ "The following is false:", "Imagine this.": the rest of the paragraph is not asserted."""
    is_heading = sentence.rstrip().endswith(":") and any(
        each.form in lexicon.DOUBTS or each.form in lexicon.NEGATORS or each.lemma in lexicon.ATTITUDES
        for each in words
    )
    return is_heading or words[0].form in ("imagine", "suppose", "pretend", "hypothetically")


def statements(source: str, speaker: str | None) -> list[Statement]:
    found: list[Statement] = []
    given = voice = _analysed(speaker or "")[:_LONGEST_NAME]
    topic: Words = []
    framed = False
    for sentence in text.sentences(source):
        if not (words := _analysed(sentence)):
            continue
        body = words
        if (label := _LABEL.match(sentence)) and (rest := _analysed(sentence[label.end() :])):
            voice, body = (
                given if given and text.fold(label[1]) in lexicon.UNNAMED else _analysed(label[1]),
                rest,
            )
        readings = [words]
        quotes_someone = any('"' in each.marks for each in body[1:])
        if voice and not quotes_someone and (spoken := _named(body, voice)) != body:
            readings.append(spoken)
        if topic and body[0].form in ("he", "she"):
            readings.append(topic + body[1:])
        topic = _sole_name(readings[-1] if body[0].form in ("he", "she") else body)
        if found and _takes_back(words):
            found[-1] = replace(found[-1], withdrawn=True)
        asks = bool(_QUESTION.search(sentence.strip()))
        verbatim = _verbatim(sentence, words, voice, asks)
        found.append(
            Statement(verbatim, words, readings, _doubts(words, asks), _is_english(sentence), framed)
        )
        framed = _frames(sentence, words) or (framed and sentence.count("\n") < 2)
    return found
