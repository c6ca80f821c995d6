"""Plain statements that a sentence makes in passing."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

from governance.rules.grounding import cues, lexicon, scenes, verbs
from governance.rules.grounding.reading import Word, Words, marked, plain

_MOST = 8
_LONGEST_OPENING = 30
_LONGEST_SUBJECT = 8


def _until_pause(words: Words, start: int) -> Words:
    end = next((at for at in range(start + 1, len(words)) if words[at].after_pause), len(words))
    return marked(words[start:end], "")


def _name_before(words: Words, end: int) -> Words:
    start = end
    while start and end - start < _LONGEST_SUBJECT and words[start - 1].is_name:
        start -= 1
        if words[start].marks:
            break
    # In "the mother of Noor, who is ill", it is unclear who is.
    return [] if start and words[start - 1].form in ("of", "and", "'s") else marked(words[start:end], "")


def _achieved(words: Words) -> Iterator[Words]:
    """She managed to leave, or did not fail to leave: she left."""
    for at in range(1, len(words) - 2):
        verb, denied = words[at], words[at - 1].form in ("not", "never")
        if words[at + 1].form != "to" or verb.article or verbs.is_passive(verb) or words[at + 2].article:
            continue
        if verb.lemma in (lexicon.FAILINGS if denied else lexicon.IMPLICATIVES):
            rest = words[at + 2 :]
            tense = "was" if verb.shape == "ed" else "is"
            if rest[0].form == "be":
                done = replace(rest[0], form=tense, key=tense)
            elif rest[0].form in ("have", "do"):
                done = replace(
                    rest[0], key={"was": "had", "is": "has"}[tense] if rest[0].form == "have" else "do"
                )
            elif (
                rest[0].shape in ("base", "be ed")
                and (rest[0].is_open or rest[0].form == "like")
                and not rest[0].is_name
            ):
                done = replace(rest[0], shape=verb.shape if rest[0].shape == "base" else f"{tense} ed")
            else:
                continue
            yield [*words[: at - denied], done, *rest[1:]]


def _appositions(words: Words) -> Iterator[Words]:
    """Edda Lund, the CEO, ...: Edda Lund is the CEO. Likewise "Edda Lund, who ..."."""
    for at, word in enumerate(words):
        if not (word.after_pause and (name := _name_before(words, at))):
            continue
        aside = _until_pause(words, at)
        end = at + len(aside)
        if word.form in ("who", "which"):
            yield name + aside[1:]
        elif len(name) == at and end < len(words) and (verbs.is_verb(words[end]) or words[end].form == "not"):
            if word.article:
                yield [*name, verbs.copula(words), *aside]
            elif word.shape == "participle":
                yield name + aside


def _opening_participle(words: Words) -> Iterator[Words]:
    """Born in Leeds, Edda ...: Edda was born in Leeds."""
    if words[0].shape == "participle":
        phrase = _until_pause(words, 0)
        subject = words[len(phrase) : len(phrase) + _LONGEST_SUBJECT]
        size = next((at for at, word in enumerate(subject) if not word.is_name or (at and word.marks)), 0)
        if size and subject[size].form != "'s" and not subject[size].marks:
            yield marked(subject[:size], "") + phrase


def _without_brackets(words: Words) -> Words:
    found: Words = []
    depth = 0
    for word in words:
        for mark in word.marks:
            depth = max(0, depth + (mark == "(") - (mark == ")"))
        if depth and cues.qualifies(word):
            return words
        if not depth:
            found.append(replace(word, marks=word.marks.rpartition(")")[2]) if ")" in word.marks else word)
    return found or words


def _birth(words: Words) -> Iterator[Words]:
    """Edda Lund (born 3 May 1970) ...: Edda Lund was born on 3 May 1970."""
    size = next((at for at, word in enumerate(words) if not word.is_name or (at and "(" in word.marks)), 0)
    if not size or "(" not in words[size].marks:
        return
    born = next(
        (at for at in range(size, min(size + _LONGEST_SUBJECT, len(words))) if words[at].form == "born"), 0
    )
    if born and words[born].marks:
        at = next((at for at in range(born + 1, len(words)) if not words[at].is_name), born)
        if words[at].is_number and ")" not in words[at].marks:
            yield [
                *words[:size],
                replace(plain("born"), shape="was ed"),
                plain("on"),
                *_until_pause(words, at),
            ]


def _onlookers(words: Words) -> Iterator[Words]:
    """They watch a boy doing a trick: a boy is doing a trick."""
    if any(word.form in lexicon.NEGATORS or word.form in lexicon.LIMITERS for word in words):
        return
    for at, word in enumerate(words):
        if at and word.article == "a":
            for verb in words[at + 1 : at + 4]:
                if verb.shape == "ing" and not verb.marks:
                    yield words[at:]
                if not verb.is_open or verb.shape != "base":
                    break


def with_pronoun(words: Words, pronoun: Word) -> Words:
    """The sentence with `pronoun` for its subject, where that is a plain noun phrase or a name."""
    starts = [0]
    if words[0].form in lexicon.PREPOSITIONS or words[0].shape == "participle":
        starts = [at for at, word in enumerate(words[:_LONGEST_OPENING]) if word.after_pause]
    for start in starts:
        end = _subject_end(words, start, pronoun)
        if end and not any(map(cues.qualifies, words[:end])):
            return [replace(pronoun, marks=""), *words[end:]]
    return words


def _subject_end(words: Words, start: int, pronoun: Word) -> int:
    owns = pronoun.form in lexicon.DETERMINERS
    for at in range(start, min(start + _LONGEST_SUBJECT, len(words) - 1)):
        word = words[at]
        if at > start and owns and word.form == "'s":
            return at + 1
        is_verb = verbs.is_finite(word) or (
            (verbs.is_verb(word) or word.shape == "ing") and not verbs.is_finite(words[at + 1])
        )
        if at > start and not owns and (is_verb or (word.after_pause and start == 0)):
            return at
        if word.after_pause and at > start:
            break
        if not (word.is_open or (word.form == "of" and pronoun.form in ("it", "they"))):
            break
    return 0


def of(words: Words) -> list[Words]:
    """The sentence itself, and what it implies."""
    bare = _without_brackets(words)
    found = [words, *([bare] if bare != words else []), *islice(_achieved(words), _MOST), *_birth(words)]
    if not any(cues.distances(word) for word in bare):
        for rule in (_appositions, _opening_participle, scenes.described, _onlookers):
            found += islice(rule(bare), _MOST)
    return found
