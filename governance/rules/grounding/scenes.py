"""What a description of a scene implies about those in it."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

from governance.rules.grounding import cues, lexicon, verbs
from governance.rules.grounding.reading import Word, Words, marked, plain

_LONGEST_SUBJECT = 8
_LONGEST_SCENE = 60
_PLACES = ("in", "on", "at", "near", "beside", "outside", "inside", "under", "behind", "with")
_POSTURES = ("wear", "hold", "carry", "sit", "stand", "walk", "recline", "kneel", "crouch", "lean", "smile")
_WEARING = replace(plain("wearing"), shape="ing")


def _is_action(words: Words, at: int) -> bool:
    """Whether the word is surely a verb, and not the "building" of "a tall building"."""
    word, before = words[at], words[at - 1]
    if verbs.is_finite(word):
        return True
    if (
        word.article
        or word.is_name
        or before.form in lexicon.PREPOSITIONS
        or before.form in lexicon.DETERMINERS
    ):
        return False
    if word.shape == "base":  # "two dogs run"
        return (
            word.is_open
            and before.shape == "s"
            and before.key in lexicon.ANIMATE
            and not (word.marks or verbs.is_adverb(word))
        )
    if verbs.ongoing(word):
        return (
            before.form not in lexicon.QUALITIES - lexicon.COLOURS and before.form not in lexicon.APPRAISALS
        )
    ends_noun = (before.key in lexicon.ANIMATE and before.indefinite) or (
        before.lemma in lexicon.CLOTHES - lexicon.COLOURS and word.lemma not in lexicon.CLOTHES
    )
    following = words[at + 1 : at + 2]
    takes_more = any(each.article or not each.is_open for each in following) and before.indefinite
    return word.shape == "s" and (ends_noun or takes_more)


def _subject(words: Words) -> Words:
    """The opening "a tall man", "two dogs" or "a man and a woman"; never a name."""
    first = words[0]
    is_bare = (
        first.key in lexicon.ANIMATE or first.form in lexicon.QUALITIES or first.form in lexicon.APPRAISALS
    )
    if not (
        first.article
        or first.is_number
        or first.form in ("several", "some", "many")
        or (is_bare and not first.is_name)
    ):
        return []
    for at, word in enumerate(words[1 : _LONGEST_SUBJECT + 1], 1):
        before = words[at - 1]
        if (
            word.form == "and"
            or before.form == "and"
            or (word.form == "of" and before.lemma in lexicon.SORTS)
        ):
            continue
        if (
            not word.is_open
            or _is_action(words, at)
            or (before.key in lexicon.ANIMATE and before.shape == "s")
        ):
            return [replace(first, article=first.article or "a"), *words[1:at]]
    return []


def _brings_someone_else(word: Word) -> bool:
    is_someone = word.key in lexicon.ANIMATE or word.form in lexicon.PRONOUNS or word.form == "another"
    return is_someone or (word.form in lexicon.CONNECTIVES and word.form not in ("and", "while"))


def _phrase(words: Words, start: int) -> Words:
    """The words from `start` to the next verb."""
    end = next((at for at in range(start + 1, len(words)) if _is_action(words, at)), len(words))
    return marked(words[start:end], "")


def _appearance(subject: Words, phrase: Words, is_next: bool) -> Iterator[Words]:
    """A man in a red coat is wearing a coat, is in a coat, has a coat and is wearing red."""
    link, worn = phrase[0], phrase[1:]
    is_clothing = any(word.lemma in lexicon.CLOTHES for word in worn[:4]) or (
        bool(worn) and worn[0].form in lexicon.COLOURS and not worn[0].article
    )
    if worn and (link.lemma == "wear" or (link.form in ("in", "with") and is_clothing and is_next)):
        yield [*subject, _WEARING, *worn]
        yield [*subject, plain("is"), plain("in"), *worn]
        yield [*subject, plain("has"), plain("on"), *worn]
        if worn[0].form in lexicon.COLOURS:
            yield [*subject, _WEARING, worn[0]]
    if worn and (link.lemma in ("wear", "hold", "carry") or (link.form == "with" and is_next)):
        yield [*subject, plain("has"), *worn]
        yield [*subject, plain("with"), *worn]


def _whereabouts(subject: Words, words: Words, at: int) -> Iterator[Words]:
    """A man rowing on a lake is on a lake, and outside."""
    phrase, be = _phrase(words, at), verbs.copula(words)
    link = phrase[0]
    if link.lemma == "ride" and any(word.article for word in phrase[1:2]):
        yield [*subject, be, plain("on"), *phrase[1:]]
    if link.form in ("outside", "outdoors", "inside", "indoors"):
        yield [*subject, be, *phrase]
    if (
        link.form not in (*_PLACES, "down", "along", "through", "across")
        or words[at - 1].lemma in lexicon.AIMING
    ):
        return
    yield [*subject, be, *phrase]
    if link.form in ("down", "along", "across", "through"):
        yield [*subject, be, plain("in" if link.form == "through" else "on"), *phrase[1:]]
    if link.form != "with" and _head(phrase[1:]) in lexicon.OUTDOORS:
        yield [*subject, be, plain("outside")]
        yield [*words[:at], plain("outside")]


def _head(phrase: Words) -> str:
    """The lemma of the last word of the noun phrase that opens the words."""
    head = ""
    for word in phrase:
        if not (word.is_open or word.form in lexicon.DETERMINERS) or (head and word.article):
            break
        head = word.lemma
    return head


def _main_verb(subject: Words, words: Words, start: int) -> Iterator[Words]:
    """A man with a child on his back is rowing: the "is" is the man's, whoever comes between."""
    if any(
        verbs.is_finite(word) or (word.shape == "s" and _is_action(words, at))
        for at, word in enumerate(words[:start])
        if at
    ):
        return
    for at in range(start, len(words)):
        if words[at].form in lexicon.CONNECTIVES or words[at].form in lexicon.PRONOUNS or words[at].marks:
            return
        if verbs.is_finite(words[at]):
            if words[len(subject)].form in lexicon.PREPOSITIONS or words[len(subject)].lemma in _POSTURES:
                yield subject + words[at:]
            return


def _about_subject(words: Words) -> Iterator[Words]:
    if not (subject := _subject(words)):
        return
    be = verbs.copula(words)
    is_one = all(word.form != "and" for word in subject)
    if subject[0].article != "the" and subject[-1].key in lexicon.ANIMATE and any(map(verbs.ongoing, words)):
        yield [plain("there"), be, *subject]
    for adjective in subject[:-1]:
        if (
            is_one
            and adjective.is_open
            and not adjective.is_number
            and adjective.lemma not in lexicon.SORTS | lexicon.APPRAISALS
        ):
            quality = [be, replace(adjective, article="")]
            is_doing = adjective.shape == "ing" and adjective.lemma in _POSTURES
            yield [replace(subject[-1], article="the"), *quality[is_doing:]]
    yield subject + words[len(subject) :]
    yield from _doings(subject, words)


def _doings(subject: Words, words: Words) -> Iterator[Words]:
    """What the subject does, wears and where it is, until someone else comes in."""
    be = verbs.copula(words)
    is_still = True  # nothing so far has an object that a later verb could belong to
    for at in range(len(subject), len(words)):
        word = words[at]
        if _brings_someone_else(word) or ";" in word.marks:
            yield from _main_verb(subject, words, at)
            return
        if _is_action(words, at):
            if is_still or words[at - 1].form in ("while", "and"):
                yield subject + marked(words[at:], "")
                yield subject + _phrase(words, at)
            is_still = is_still and word.lemma in _POSTURES
        if be.form == "is":
            yield from _appearance(subject, _phrase(words, at), at == len(subject))
        # Who is investing in China need not be there.
        is_bodily = subject[-1].key in lexicon.ANIMATE and not any(
            each.is_name for each in words[at : at + 2]
        )
        if at == len(subject) or is_bodily:
            yield from _whereabouts(subject, words, at)


def _together(words: Words) -> Iterator[Words]:
    """A man and a woman are rowing: two people are rowing."""
    subject = _subject(words)
    people = [word for word in subject if word.key in lexicon.KINDS["person"]]
    joints = [at for at, word in enumerate(subject) if word.form == "and"]
    if len(joints) == 1 and subject[joints[0] - 1] in people and subject[-1] in people:
        is_pair = all(word.shape == "base" for word in people)
        count = [Word("two", "2", "2", shape="base")] * is_pair
        yield [*count, replace(plain("people"), shape="s"), *words[len(subject) :]]


def _as_group(words: Words) -> Iterator[Words]:
    """Five people, a crowd of people: a group of people, several people."""
    if words[0].key.isdecimal() and words[0].key not in ("0", "1", "2") and len(words[0].key) < 3:
        rest = words[1:]
    elif words[0].form in ("group", "crowd") and len(words) > 2 and words[1].form == "of":
        rest = words[2:]
    else:
        return
    if any(word.key in lexicon.ANIMATE and word.shape == "s" for word in rest[:3]):
        yield [replace(plain("group"), article="a"), plain("of"), *rest]
        yield [plain("several"), *rest]


def _is_seen(words: Words, at: int) -> bool:
    is_dressed = words[at].form == "in" and words[at - 1].key in lexicon.ANIMATE
    return words[at].shape == "ing" or (is_dressed and any(word.shape in ("ing", "is ing") for word in words))


def _starts(words: Words) -> Iterator[int]:
    """Where a scene begins: the sentence, a further clause, or someone who is seen doing something."""
    yield 0
    for at, (before, word) in enumerate(pairwise(words), 1):
        opens_clause = (
            before.form in ("while", "as")
            or ";" in word.marks
            or (before.key == "is" and words[at - 2].form == "there")
        )
        if word.article == "a" or word.is_number or (opens_clause and word.key in lexicon.ANIMATE):
            subject = _subject(words[at:])
            is_sought = before.form == "for" or before.lemma == "seek"
            if subject and not is_sought and (opens_clause or _is_seen(words, at + len(subject))):
                yield at


def _attributes(words: Words) -> Iterator[Words]:
    """... sees a red bird: the bird is red."""
    for at, (adjective, noun) in enumerate(pairwise(words)):
        is_head = (
            at + 2 == len(words)
            or not words[at + 2].is_open
            or words[at + 2].marks
            or _is_action(words, at + 2)
        )
        if adjective.form in lexicon.QUALITIES and adjective.article and noun.is_open and is_head:
            yield [
                replace(noun, article="the"),
                verbs.copula(words),
                replace(adjective, article="", marks=""),
            ]


def _asserted(words: Words) -> Words:
    """The words before any negation, condition or report; none if one could reach back over them."""
    for at, word in enumerate(words):
        is_particle = word.form in ("off", "away", "out", "both", "between")
        if not is_particle and (cues.qualifies(word) or word.form in lexicon.BINDERS or word.form == "or"):
            reaches_back = word.form == "or" or word.form in lexicon.BINDERS or word.form in lexicon.MODALS
            has_paused = any(each.after_pause for each in words[: at + 1])
            return [] if reaches_back or has_paused else words[:at]
    return words


def described(sentence: Words) -> Iterator[Words]:
    """A tall man in a hat is rowing on a lake: he is tall, is wearing a hat, is on a lake, is outside."""
    words = _asserted(sentence) if len(sentence) <= _LONGEST_SCENE else []
    if not words or not (
        words[0].article == "a"
        or words[0].is_number
        or words[0].form == "there"
        or any(word.shape in ("ing", "is ing") for word in sentence)
    ):
        return
    for group in (*_together(words), *_as_group(words)):
        yield from _about_subject(group)
    for start in _starts(words):
        yield from _about_subject(marked(words[start:], ""))
    yield from _attributes(words)
