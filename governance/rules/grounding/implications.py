"""Plain statements that a sentence makes in passing."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

from governance.rules.grounding import lexicon, omissions, verbs
from governance.rules.grounding.reading import Word, Words, marked

_MOST = 8
_LONGEST_SUBJECT = 8
_PLACES = ("in", "on", "at", "near", "outside", "inside", "under", "behind", "with")


def _be(words: Words) -> Word:
    """ "is" or "was", as the sentence has it."""
    past = any(
        word.key in ("was", "had") or word.shape in ("ed", "past-ing") or word.shape.startswith("was")
        for word in words
    )
    form = "was" if past else "is"
    return Word(form, form, form, shape="base")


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
            elif rest[0].shape in ("base", "be ed") and rest[0].is_open and not rest[0].is_name:
                done = replace(rest[0], shape=verb.shape if rest[0].shape == "base" else f"{tense} ed")
            else:
                continue
            yield [*words[: at - denied], done, *rest[1:]]


def _appositions(words: Words) -> Iterator[Words]:
    """Edda Lund, the CEO, ...: Edda Lund is the CEO. Likewise "Edda Lund, who ..."."""
    for at, word in enumerate(words):
        if word.after_pause and (name := _name_before(words, at)):
            aside = _until_pause(words, at)
            following = words[at + len(aside) : at + len(aside) + 1]
            if word.form in ("who", "which"):
                yield name + aside[1:]
            elif word.article and len(name) == at and following and verbs.is_verb(following[0]):
                yield [*name, _be(words), *aside]


def _opening_participle(words: Words) -> Iterator[Words]:
    """Born in Leeds, Edda ...: Edda was born in Leeds."""
    if words[0].shape == "participle":
        phrase = _until_pause(words, 0)
        subject = words[len(phrase) : len(phrase) + _LONGEST_SUBJECT]
        size = next((at for at, word in enumerate(subject) if not word.is_name or (at and word.marks)), 0)
        if size and subject[size].form != "'s" and not subject[size].marks:
            yield marked(subject[:size], "") + phrase


def _situation(words: Words) -> Iterator[Words]:
    """A tall man in a boat ...: a man is in a boat, and the man is tall."""
    if not (words[0].article or words[0].is_number):
        return
    end = next(
        (at for at, word in enumerate(words) if at and (not word.is_open or word.shape.endswith("ing"))), 0
    )
    if 0 < end <= _LONGEST_SUBJECT and words[end].form in _PLACES and words[end - 1].shape != "ed":
        yield [*words[:end], _be(words), *words[end:]]
    if (
        verbs.ongoing(words[end])
        and words[end].lemma in ("sit", "stand", "lie", "walk", "play", "run")
        and end
    ):
        yield [*words[:end], _be(words), *words[end + 1 :]]
    if 1 < end <= 4 and words[end - 1].shape in ("base", "s"):
        noun = end - 1 - (end > 2 and words[end - 1].shape == "s" and words[0].article == "a")
        for adjective in words[:noun]:
            if not (_qualifies(adjective) or adjective.is_number):
                yield [words[noun], _be(words), replace(adjective, article="")]


def _without_brackets(words: Words) -> Words:
    found: Words = []
    depth = 0
    for word in words:
        for mark in word.marks:
            depth = max(0, depth + (mark == "(") - (mark == ")"))
        if depth and _qualifies(word):
            return words
        if not depth:
            found.append(replace(word, marks=word.marks.rpartition(")")[2]) if ")" in word.marks else word)
    return found or words


def _qualifies(word: Word) -> bool:
    return word.form in lexicon.NEGATORS or word.form in lexicon.LIMITERS or omissions.distances(word)


def _birth(words: Words) -> Iterator[Words]:
    """Edda Lund (born 3 May 1970) ...: Edda Lund was born on 3 May 1970."""
    size = next((at for at, word in enumerate(words) if not word.is_name or (at and "(" in word.marks)), 0)
    if size and "(" in words[size].marks:
        for at in range(size, min(size + 2 * _LONGEST_SUBJECT, len(words) - 1)):
            if words[at].form == "born" and words[at].marks and words[at + 1].is_number:
                on = Word("on", "on", "on", shape="base")
                yield [
                    *words[:size],
                    replace(words[at], shape="was ed", marks=""),
                    on,
                    *_until_pause(words, at + 1),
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
    start = 0
    if words[0].form in lexicon.PREPOSITIONS or words[0].shape == "participle":
        start = next((at for at, word in enumerate(words) if word.after_pause and _subject_end(words, at)), 0)
    end = _subject_end(words, start)
    if not end or any(map(_qualifies, words[:end])):
        return words
    return [replace(pronoun, marks=""), *words[end:]]


def _subject_end(words: Words, start: int) -> int:
    for at in range(start, min(start + _LONGEST_SUBJECT, len(words))):
        word = words[at]
        if (
            at > start
            and not word.marks
            and (
                verbs.is_finite(word)
                or (
                    word.shape in ("ed", "s")
                    and not word.is_name
                    and not any(map(verbs.is_finite, words[at + 1 : at + 2]))
                )
            )
        ):
            return at
        if not word.is_open or (at > start and word.after_pause):
            break
    return 0


def of(words: Words) -> list[Words]:
    """The sentence itself, and what it implies."""
    plain = _without_brackets(words)
    found = [words, *([plain] if plain != words else []), *islice(_achieved(words), _MOST), *_birth(words)]
    if not any(omissions.distances(word) for word in plain):
        for rule in (_appositions, _opening_participle, _situation, _onlookers):
            found += islice(rule(plain), _MOST)
    return found
