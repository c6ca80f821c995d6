"""Plain statements that a sentence makes in passing."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice, pairwise, takewhile

from governance.rules.grounding import appositions, cues, lexicon, scenes, verbs
from governance.rules.grounding.reading import Word, Words, plain

_MOST = 8
_MOST_OF_A_SCENE = 48
_LONGEST_OPENING = 30
_LONGEST_SUBJECT = 8


def _tense(verb: Word) -> str:
    return "present" if verb.shape == "base" else verb.shape


def _achieved(words: Words) -> Iterator[Words]:
    """She managed to leave, or did not fail to leave: she left."""
    for at in range(1, len(words) - 2):
        verb, denied = words[at], words[at - 1].form in ("not", "never")
        if words[at + 1].form != "to" or verb.article or verbs.is_passive(verb) or words[at + 2].article:
            continue
        if words[at - 1].form == "would" or (verb.lemma == "use" and verb.shape != "ed"):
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
                done = replace(rest[0], shape=_tense(verb) if rest[0].shape == "base" else f"{tense} ed")
            else:
                continue
            yield [*words[: at - denied], done, *rest[1:]]


def _kept_doing(words: Words) -> Iterator[Words]:
    """She kept paying: she paid."""
    for at, (verb, action) in enumerate(pairwise(words)):
        is_aspect = at and verb.lemma in lexicon.ASPECTS and not (verb.article or verbs.is_passive(verb))
        if (
            is_aspect
            and verbs.ongoing(action)
            and not (action.article or action.marks or any(map(cues.qualifies, words[:at])))
        ):
            yield [*words[:at], replace(action, shape=_tense(verb)), *words[at + 2 :]]


def _served_as(words: Words) -> Iterator[Words]:
    """She worked as a nurse: she was a nurse."""
    for at, (verb, link) in enumerate(pairwise(words)):
        works_as = verb.lemma in ("serve", "work") and link.form == "as"
        is_role = works_as and any(word.lemma in lexicon.ROLES for word in words[at + 2 : at + 5])
        if is_role and verb.shape in ("ed", "s", "present", "is ing"):
            yield [*words[:at], plain("was" if verb.shape == "ed" else "is"), *words[at + 2 :]]


def _qualities(words: Words) -> Iterator[Words]:
    """Edda is a tall Swiss pilot: Edda is Swiss."""
    at = cues.subject_end(words)
    if not (at and words[at].key in ("is", "was")) or any(map(cues.qualifies, words[: at + 3])):
        return
    noun = list(
        takewhile(lambda word: word.is_open or word.form == "and", words[at + 1 : at + _LONGEST_SUBJECT])
    )
    if noun and noun[0].article == "a":
        for word, following in pairwise(noun):
            if word.form not in lexicon.QUALITIES:
                break
            if following.lemma in lexicon.ROLES or following.key in lexicon.ANIMATE:
                yield [*words[: at + 1], word]


def _one_of(words: Words) -> Iterator[Words]:
    """Hull is one of the oldest ports in England: Hull is a port in England."""
    at = cues.subject_end(words)
    if (
        not at
        or [word.key for word in words[at + 1 : at + 3]] != ["1", "of"]
        or words[at].key not in ("is", "was")
    ):
        return
    noun = list(takewhile(lambda word: word.is_open, words[at + 3 : at + 3 + _LONGEST_SUBJECT]))
    head = next((each for each, word in enumerate(noun) if word.shape == "s"), None)
    if head is not None and noun[0].article and not any(map(cues.qualifies, noun[: head + 1])):
        one = replace(noun[head], form=noun[head].lemma, shape="base", article="a")
        rest = words[at + 4 + head :]
        if not any(word.is_open and not word.marks for word in rest[:1]):
            yield [*words[: at + 1], one, *rest]


def _respective(words: Words) -> Iterator[Words]:
    """Noor and Kito live in Leeds and York respectively: Noor lives in Leeds; Kito lives in York."""
    joints = [at for at, word in enumerate(words) if word.form == "and"]
    if joints and any(word.form == "respectively" for word in words):
        yield from _before_lists(words, joints[0])
    if words[-1].form != "respectively" or len(joints) != 2 or any(word.marks for word in words[:-1]):
        return
    for keeps_first in (True, False):
        kept = words[:-1]
        for joint in reversed(joints):
            start, end = _item_span(kept, joint)
            kept = kept[:joint] + kept[end:] if keeps_first else kept[:start] + kept[joint + 1 :]
        yield kept


def _before_lists(words: Words, joint: int) -> Iterator[Words]:
    """The clause that is whole before the first list of a "respectively" begins."""
    end = joint
    if not any(map(verbs.is_verb, words[joint + 1 : joint + 2])) or words[joint + 1].shape == "s":
        end = next(
            (at for at in range(1, joint) if words[at].after_pause and words[at].shape == "participle"), 0
        )
    if any(map(verbs.is_finite, words[:end])):
        yield words[:end]


def _item_span(words: Words, joint: int) -> tuple[int, int]:
    """The two names, or else the two single words, around an "and"."""
    before = len(list(takewhile(lambda word: word.is_name, reversed(words[:joint]))))
    after = len(list(takewhile(lambda word: word.is_name, words[joint + 1 :])))
    return (joint - before, joint + 1 + after) if before and after else (max(0, joint - 1), joint + 2)


def _without_brackets(words: Words) -> Words:
    """The sentence without its brackets, unless one takes something back."""
    found: Words = []
    bracketed: list[Words] = []
    depth = 0
    for word in words:
        for mark in word.marks:
            depth = max(0, depth + (mark == "(") - (mark == ")"))
        if depth and "(" in word.marks:
            bracketed.append([word])
        elif depth:
            bracketed[-1].append(word)
        else:
            found.append(replace(word, marks=word.marks.rpartition(")")[2]) if ")" in word.marks else word)
    return found if found and not any(map(cues.takes_back, bracketed)) else words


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
    found = [words, *([bare] if bare != words else [])]
    for rule in (_achieved, _kept_doing, _served_as, _qualities, _one_of, _respective):
        found += islice(rule(bare), _MOST)
    if not any(cues.distances(word) and word.form not in lexicon.MODALS for word in bare):
        for rule in appositions.RULES:
            found += islice(rule(bare), _MOST)
    found += appositions.life_dates(words)
    found += islice(scenes.described(bare), _MOST_OF_A_SCENE)
    return [each for each in found if each]
